"""The main job from an empty folder; then every other command, as a whole process and through Python.

python benchmarks/commands.py DATA/scientific-python
python benchmarks/commands.py demo

A star marks a time in Python that was taken inside the command's own process, which saves a second run.
"""

import argparse
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

from graphdb_app import Workspace
from graphdb_app.cli.example import write_example

Call = Callable[[], object] | None
MIDDLE = "MATCH (t:Task) RETURN toString(date(datetime({epochSeconds: toInteger(avg(t.created.epochSeconds))}))) AS day"
BUSIEST = "MATCH (n:{}) RETURN n.id AS id ORDER BY COUNT {{ (n)--() }} DESC, id LIMIT 1"


@dataclass
class Timing:
    seconds: float
    inside: str
    """Of those, the seconds in the Python API."""
    python: float
    neo4j: float
    """Peak gigabytes of the two processes."""
    output: str
    failed: bool


def timed(workspace: Workspace, line: str, limit: float, stopwatch: bool = False) -> Timing:
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith(("NEO4J_", "PYTHOND"))
    }
    start = [str(Path(__file__).with_name("stopwatch.py"))] if stopwatch else ["-m", "graphdb_app"]
    program = [sys.executable, *start, "-C", str(workspace.folder), "--quiet", *shlex.split(line)]
    environment["STOPWATCH"] = str(inside := workspace.folder / "stopwatch.txt")
    inside.write_text("")
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(program, stdout=output, stderr=output, env=environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            if time.perf_counter() - began > limit:
                process.kill()
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        output.seek(0)
        said = output.read(10_000) or f"stopped after {limit:g} s"
    server = psutil.Process(pid).memory_info().rss if (pid := workspace.server.pid) else 0
    return Timing(seconds, inside.read_text(), peak / 1e9, server / 1e9, said, process.returncode != 0)


def main_job(workspace: Workspace, data: Path) -> dict[str, Call]:
    return {"--help": None, f"init '{data}'": None, "sync": workspace.sync}


def questions(w: Workspace, target: str) -> dict[str, Call]:
    """Each command line, with the same call in Python."""
    [project], [skill] = (w.query(BUSIEST.format(label))["id"] for label in ("Project", "Skill"))
    [person] = w.query("top-people", {"top": 1})["id"]
    [middle] = w.query(MIDDLE)["day"]
    known = w.folder / "known.csv"  # made-up classes, since only the time matters
    w.query("MATCH (p:Project) RETURN p.id AS id ORDER BY id").eval("value = index % 2").to_csv(
        known, index=False
    )
    return {
        "status": w.status,
        "runs": w.runs,
        "query top-people": partial(w.query, "top-people"),
        f"similar '{person}'": partial(w.similar, person),
        "rank": w.rank,
        "communities": w.communities,
        f"links '{person}'": partial(w.links, person),
        "stakeholders": w.stakeholders,
        f"what-if --leaves '{person}'": partial(w.what_if, [person]),
        f"plan '{project}'": partial(w.plan, project),
        f"experts '{skill}'": partial(w.experts, skill),
        f"assign --title Fix --project '{project}'": partial(w.assign, title="Fix", project=project),
        f"team --join '{project}'": partial(w.team, join=project),
        f"classify --target {target}": partial(w.classify, target),
        "embed --format csv": w.embed,
        "spread": w.spread,
        "profile": w.profile,
        f"changes --after {middle}": partial(w.changes, after=middle),
        "people duplicates": w.duplicates,
        "evaluate links": w.evaluate_links,
        "evaluate assign": w.evaluate_assign,
        "evaluate team": w.evaluate_team,
        f"evaluate classify --target {target}": partial(w.evaluate_classify, target),
        f"evaluate labels --target {target}": partial(w.evaluate_labels, target=target),
        f"evaluate clusters --target {target}": partial(w.evaluate_clusters, target=target),
        "evaluate reconstruction": w.evaluate_reconstruction,
        "report": w.report,
        f"export --out '{w.folder / 'all.parquet'}'": partial(w.export, w.folder / "all.parquet"),
        "export": w.export,
        "subgraphs embed": w.subgraphs_embed,
        f"subgraphs classify --folds 2 --known '{known}'": partial(
            w.subgraphs_classify, folds=2, known=known
        ),
        f"evaluate subgraphs --folds 3 --known '{known}'": partial(
            w.evaluate_subgraphs, folds=3, known=known
        ),
    }


def endings(workspace: Workspace, data: Path) -> dict[str, Call]:
    """Commands that cannot be run twice alike. One new tie makes the sync replace every result."""
    [person] = workspace.query(BUSIEST.format("Person"))["id"]
    backup, more = workspace.folder / "backup.zip", workspace.folder / "more.csv"
    pd.DataFrame({"source": [person], "target": "newcomer"}).to_csv(more, index=False)
    lines = [
        "db browser --no-open",
        f"load '{more}'",
        f"sync --threads {os.cpu_count()}",
        f"db backup '{backup}'",
        f"db restore '{backup}' --replace",
        "clean",
        f"forget '{person}'",
        f"unload '{data}'",
    ]
    return dict.fromkeys([*lines, "db stop", "db start"])


def measure(workspace: Workspace, commands: dict[str, Call], given: argparse.Namespace) -> None:
    for line, call in commands.items():
        if not line.startswith(tuple(given.only or [""])) or line.startswith(tuple(given.skip)):
            continue
        first, again = timed(workspace, line, given.limit, stopwatch=line != "--help"), ""
        in_python = f"{first.inside}*"
        if first.failed:
            print(f"| `{line}` | {first.seconds:.1f}: {first.output.strip()[-300:]} |", flush=True)
            continue
        if call and first.seconds < given.repeat_under:
            again = f"{timed(workspace, line, given.limit).seconds:.2f}"
        if call and float(again or "inf") < given.repeat_under:
            for _ in range(2 if float(again) < 3 else 1):  # imports are much of a quick first call
                began = time.perf_counter()
                call()
                in_python = f"{time.perf_counter() - began:.2f}"
        row = f"{first.seconds:.2f} | {again} | {in_python} | {first.python:.2f} | {first.neo4j:.2f}"
        print(f"| `{line}` | {row} |", first.output if line.startswith("sync") else "", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a folder with people, tasks and interactions; or `demo`")
    parser.add_argument("--target", default="role", help="a property to classify")
    parser.add_argument("--only", action="append", help="only commands that start with this; repeatable")
    parser.add_argument("--skip", action="append", default=[], help="none that start with this; repeatable")
    parser.add_argument("--repeat-under", type=float, default=30, help="seconds; slower commands run once")
    parser.add_argument("--limit", type=float, default=float("inf"), help="seconds; stop a command then")
    parser.add_argument("--keep", type=Path, help="a workspace to use, and to leave loaded and running")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(given.keep or folder, environment={}) as workspace,
    ):
        workspace.folder.mkdir(exist_ok=True)
        data = workspace.folder / "data" if given.data == "demo" else Path(given.data).resolve()
        if given.data == "demo":
            write_example(data)
        print("| Command | First | Again | In Python | Python, GB | Neo4j, GB |\n|---|--:|--:|--:|--:|--:|")
        try:
            measure(workspace, main_job(workspace, data), given)
            measure(workspace, questions(workspace, given.target), given)
            if given.only or not given.keep:
                measure(workspace, endings(workspace, data), given)
        finally:
            if not given.keep:
                workspace.db_stop()


if __name__ == "__main__":
    main()

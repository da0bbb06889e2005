"""The first sync of a generated organisation, and then syncs after 1% more events: seconds by step, and peak memory.

python -m benchmarks.updates FOLDER 100000
python -m benchmarks.updates FOLDER 100000 --agreement

FOLDER becomes the workspace, and must be new. Each sync is a whole process, as a scheduler would start it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.generated import SPAN, START, edge_list, write_organisation
from graphdb_app import Workspace

SCORES = "MATCH (p:Person) RETURN p.id AS id, p.pagerank AS pagerank, p.community AS community ORDER BY id"
SUGGESTED = "MATCH (p:Person)-[:SUGGESTED]->(q) WHERE p.id IN $ids RETURN p.id AS source, q.id AS target"
CHANGED = "MATCH (run:Run) WHERE run.current RETURN run.changed AS changed"
ASKED = 300


def timed_sync(workspace: Workspace, *options: str) -> dict[str, float]:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NEO4J_")}
    command = [sys.executable, "-m", "graphdb_app", "-C", str(workspace.folder), "--quiet", "sync", *options]
    began, python, neo4j = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen([*command, "--format", "json"], stdout=output, env=environment)
        server = None
        while process.poll() is None:
            with suppress(psutil.Error):
                server = server or ((pid := workspace.server.pid) and psutil.Process(pid))
                python = max(python, process.memory_info().rss)
                neo4j = max(neo4j, server.memory_info().rss if server else 0)
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        steps = {step["step"]: step["seconds"] for step in json.load(output)}
    changed = [json.loads(each) for each in workspace.query(CHANGED)["changed"]]
    return {
        **steps,
        "start, snapshot and preparing": seconds - sum(steps.values()),
        "the whole sync": seconds,
        "Python's peak, GB": python / 1e9,
        "Neo4j's peak, GB": neo4j / 1e9,
        **{f"thousands written: {name}": n / 1e3 for each in changed for name, n in each.items() if n > 999},
    }


def add_events(data: Path, people: int, share: float, turn: int) -> None:
    """They follow the earlier ones in time, at the same pace. The seed is theirs, so the same people are busy."""
    count = round(10 * people * share)
    times = START + SPAN * (1 + share * (turn - 1 + np.arange(count) / count))
    events = edge_list(people, count * turn).tail(count).assign(time=times.astype(int))
    events.to_csv(data / "interactions.csv", mode="a", header=False, index=False)


def results(workspace: Workspace, ids: list[str]) -> tuple[pd.DataFrame, set[object], set[object], float]:
    similar = {(id, other) for id in ids for other in workspace.query("similar-people", {"person": id})["id"]}
    suggested = set(workspace.query(SUGGESTED, {"ids": ids}).itertuples(index=False, name=None))
    modularity = workspace.runs("communities").set_index("name")["value"]["modularity"]
    return workspace.query(SCORES), set(similar), set(suggested), float(modularity)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("people", type=int)
    parser.add_argument(
        "--share", type=float, default=0.01, help="of the events, added before each later sync"
    )
    parser.add_argument("--syncs", type=int, default=1, help="how many later ones")
    parser.add_argument("--agreement", action="store_true", help="compare the last with `sync --full`")
    given = parser.parse_args()
    given.folder.mkdir(parents=True)
    write_organisation(data := given.folder / "data", given.people)
    (given.folder / "graphdb.toml").write_text('own_server = true\n[[source]]\npath = "data"\n')
    with Workspace(given.folder, environment={}) as workspace:
        try:
            columns = {"first": timed_sync(workspace)}
            for turn in range(1, given.syncs + 1):
                add_events(data, given.people, given.share, turn)
                columns[f"update {turn}"] = timed_sync(workspace)
            print(pd.DataFrame(columns).round(1).to_string(na_rep=""), flush=True)
            if given.agreement:
                asked = np.random.default_rng(0).permutation(given.people)[:ASKED]
                updated = results(workspace, ids := [f"p{each}" for each in asked])
                print(f"sync --full: {timed_sync(workspace, '--full')['the whole sync']:.1f} s")
                fresh = results(workspace, ids)
                error = (updated[0]["pagerank"] - fresh[0]["pagerank"]).abs().sum()
                print(f"PageRank differs by {error:.1e}, summed.")
                print(f"Modularity is {updated[3]:.4f}, and afresh {fresh[3]:.4f}.")
                for name, ours, theirs in zip(("similar", "links"), updated[1:3], fresh[1:3], strict=True):
                    print(
                        f"{name}: the same people in {len(ours & theirs) / len(theirs):.1%} of top-ten places."
                    )
        finally:
            workspace.db_stop()


if __name__ == "__main__":
    main()

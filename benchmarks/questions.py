"""The everyday questions in a workspace that has just been synced: as whole commands, and in a running process.

python -m benchmarks.questions WORKSPACE [--asked 40]

Each time asks about another person, project, topic or file, drawn with a fixed seed, the busiest among them.
"""

import argparse
import shlex
import time
from pathlib import Path

import numpy as np

from benchmarks.commands import BUSIEST, timed
from graphdb_app import InputError, Workspace

COMMANDS = 3
SAMPLE = "MATCH (n:{}) WHERE COUNT {{ (n)--() }} > 0 RETURN n.id AS id LIMIT 100000"
QUESTIONS = {
    # The command, the label of what it is about, and the same in Python.
    "runs": ("Person", lambda w, id: w.runs()),
    "links {}": ("Person", lambda w, id: w.links(id)),
    "rank --from {}": ("Person", lambda w, id: w.rank(start=id)),
    "what-if --leaves {}": ("Person", lambda w, id: w.what_if(id)),
    "team --join {}": ("Project", lambda w, id: w.team(join=id)),
    "experts {}": ("Skill", lambda w, id: w.experts(id)),
    "experts  {}": ("File", lambda w, id: w.experts(id)),
    "reviewers --files {}": ("File", lambda w, id: w.reviewers(files=[id])),
    "stakeholders": ("Person", lambda w, id: w.stakeholders()),
    "stakeholders {}": ("Project", lambda w, id: w.stakeholders(id)),
}


def subjects(workspace: Workspace, label: str, count: int) -> list[str]:
    ids = np.sort(workspace.query(SAMPLE.format(label))["id"].to_numpy(str))
    if not len(ids):
        return []
    return [
        *workspace.query(BUSIEST.format(label))["id"],
        *map(str, np.random.default_rng(0).choice(ids, count)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument(
        "--asked", type=int, default=40, help="how often each is asked in the running process"
    )
    given = parser.parse_args()
    print("| Question | First command, s | Later ones | GB | In process: median, ms | 95th percentile |")
    with Workspace(given.workspace, environment={}) as workspace:
        drawn = {
            label: subjects(workspace, label, given.asked)
            for label in {each[0] for each in QUESTIONS.values()}
        }
        for line, (label, ask) in QUESTIONS.items():
            if not (ids := drawn[label]):
                continue
            runs = [timed(workspace, line.format(shlex.quote(id)), limit=600) for id in ids[-COMMANDS:]]
            seconds, refused = [], sum(run.failed for run in runs)
            for id in [ids[-1], *ids]:  # the first only warms the process
                began = time.perf_counter()
                try:
                    ask(workspace, id)
                    seconds.append(time.perf_counter() - began)
                except InputError:
                    refused += 1
            median, high = np.percentile(seconds[1:] or [np.nan], [50, 95]) * 1000
            later = np.mean([run.seconds for run in runs[1:]])
            figures = (
                f"{runs[0].seconds:.2f} | {later:.2f} | {runs[0].python:.1f} | {median:.0f} | {high:.0f}"
            )
            print(
                f"| `{line.format(label.upper())}` | {figures} |",
                f"{refused} refused" * bool(refused),
                flush=True,
            )


if __name__ == "__main__":
    main()

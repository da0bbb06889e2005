"""Loads of small changes to a generated organisation, each as a whole command.

python benchmarks/one_more_tie.py FOLDER 1000000

FOLDER becomes a workspace, with its tables in FOLDER/data. One that is loaded already is used again.
"""

import argparse
import time
from pathlib import Path

from commands import timed
from generated import SPAN, START, edge_list, write_organisation

from graphdb_app import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("people", type=int)
    parser.add_argument("--data", type=Path, help="the tables, if they are elsewhere; rows are added to them")
    parser.add_argument(
        "--roster", action="store_true", help="also add a person, which builds the whole graph"
    )
    given = parser.parse_args()
    data, now = (given.data or given.folder / "data").resolve(), int(time.time())
    if not data.exists():
        write_organisation(data, given.people)
    ties, small = data / "interactions.csv", data / f"more-{now}.csv"
    more = edge_list(given.people, given.people // 10, seed=now)
    changes = [
        ("First, or as it was left", data, ""),
        ("Nothing", data, ""),
        ("One tie, in a new file", small, f"source,target,time\np1,p2,{START + SPAN}\n"),
        ("One tie, appended", ties, f"p3,p4,{START + SPAN}\n"),
        ("One tie to a newcomer, appended", ties, f"p5,newcomer{now},{START + SPAN}\n"),
        ("1% more ties, appended", ties, more.to_csv(index=False, header=False)),
        *[("One more row of people.csv", data / "people.csv", f"hire{now},team-0,role-0,p0\n")]
        * given.roster,
    ]
    print("| Change | Seconds | Python, GB |\n|---|--:|--:|")
    with Workspace(given.folder, environment={}) as workspace:
        try:
            for name, file, rows in changes:
                if rows:
                    with file.open("a") as opened:
                        opened.write(rows)
                timing = timed(workspace, f"load '{data}'", limit=float("inf"))
                assert not timing.failed, timing.output
                print(f"| {name} | {timing.seconds:.1f} | {timing.python:.2f} |", flush=True)
        finally:
            workspace.db_stop()


if __name__ == "__main__":
    main()

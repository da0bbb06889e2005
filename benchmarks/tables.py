"""Seconds to read an edge list in each format, and other tables, and to build the wanted graph, at two sizes.

python benchmarks/tables.py [FILE ...] [--rows 100000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app.sources.catalog.core import Catalog


def events(rows: int) -> pd.DataFrame:
    chance = np.random.default_rng(0)
    ends = {
        end: np.char.add("p", chance.integers(rows // 10, size=rows).astype(str))
        for end in ("source", "target")
    }
    moments = chance.integers(1_500_000_000, 1_700_000_000, rows).astype("datetime64[s]")
    return pd.DataFrame({**ends, "type": chance.choice(["emailed", "met"], rows), "time": moments})


def staff(rows: int) -> pd.DataFrame:
    """Its id and manager columns are known only by their values."""
    number = pd.Series(range(rows)).astype("str")
    above = "E" + (pd.Series(range(rows)) // 8).astype("str")
    return pd.DataFrame(
        {
            "Badge": "E" + number,
            "Name": "Ann Ash" + number,
            "Job title": "Clerk",
            "parentId": above[1:],
            "Pay": 1,
        }
    )


def plan(rows: int) -> pd.DataFrame:
    number = pd.Series(range(1, rows + 1))
    people = "Ann Ash" + (number % 500).astype("str") + ", Bo Ek" + (number % 7).astype("str")
    due = pd.to_datetime(number % 3_000 + 17_000, unit="D").dt.strftime("%d/%m/%Y")
    before = (number // 2).astype("str")[1:] + "FS+1d"
    return pd.DataFrame(
        {"#": number, "Task name": "Dig", "Resources": people, "End": due, "Predecessors": before}
    )


def matrix(rows: int) -> pd.DataFrame:
    """With as many cells as the others have rows, and a tie in one of ten."""
    names = [f"p{n}" for n in range(int(rows**0.5))]
    ties = np.random.default_rng(0).random((len(names), len(names))) < 0.1
    return pd.DataFrame(ties.astype(int), names, names).reset_index(names="Name")


WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".parquet": lambda frame, path: frame.to_parquet(path),
    ".jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
FILES = {f"edges{suffix}": events for suffix in WRITERS} | {
    "staff.csv": staff,
    "plan.csv": plan,
    "matrix.csv": matrix,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=int, default=100_000, help="the smaller size; the other is ten times that"
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help=f"any of {', '.join(FILES)}; all by default")
    arguments = parser.parse_args()
    usual = arguments.rows
    print("| File | Rows | Read | Build |\n|---|--:|--:|--:|")
    for name in arguments.files or FILES:
        for rows in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                WRITERS[Path(name).suffix](FILES[name](rows), Path(folder, name))
                start = time.perf_counter()
                catalog = Catalog.open(Path(folder)).with_paths([name])
                read = time.perf_counter()
                assert len(catalog.wanted().edges) >= (rows / 20 if name == "matrix.csv" else rows - 1)
                print(
                    f"| {name} | {rows:,} | {read - start:.1f} | {time.perf_counter() - read:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

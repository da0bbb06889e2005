"""Seconds to read an edge list in each table format and to build the wanted graph, at two sizes.

python benchmarks/tables.py [--rows 100000]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app.sources.catalog.core import Catalog

WRITERS = {
    "edges.csv": lambda frame, path: frame.to_csv(path, index=False),
    "edges.parquet": lambda frame, path: frame.to_parquet(path),
    "edges.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    "edges.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def events(rows: int) -> pd.DataFrame:
    chance = np.random.default_rng(0)
    ends = {
        end: np.char.add("p", chance.integers(rows // 10, size=rows).astype(str))
        for end in ("source", "target")
    }
    moments = chance.integers(1_500_000_000, 1_700_000_000, rows).astype("datetime64[s]")
    return pd.DataFrame({**ends, "type": chance.choice(["emailed", "met"], rows), "time": moments})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rows", type=int, default=100_000, help="the smaller size; the other is ten times that"
    )
    usual = parser.parse_args().rows
    print("| File | Rows | Read | Build |\n|---|--:|--:|--:|")
    for name, write in WRITERS.items():
        for rows in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                write(events(rows), Path(folder, name))
                start = time.perf_counter()
                catalog = Catalog.open(Path(folder)).with_paths([name])
                read = time.perf_counter()
                assert len(catalog.wanted().edges) == rows
                print(
                    f"| {name} | {rows:,} | {read - start:.1f} | {time.perf_counter() - read:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

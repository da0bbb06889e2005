"""`evaluate reviewers` on the public review histories: python -m benchmarks.reviewers DATA_FOLDER"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app import Workspace


def main(data: Path) -> None:
    ratios = []
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, environment={}) as workspace:
        try:
            for tasks in sorted(data.resolve().glob("reviews-*/tasks.csv.gz")):
                workspace.load({"changes": pd.read_csv(tasks, dtype="str")}, table="tasks")
                began = time.perf_counter()
                rows = workspace.evaluate_reviewers().query("metric == 'mrr@10'").set_index("method")
                ratios.append(rows["value"]["auto"] / rows["value"].drop("auto").max())
                print(
                    f"\n{tasks.parent.name}: {time.perf_counter() - began:.1f} s\n{rows.round(3)}", flush=True
                )
        finally:
            workspace.db_stop()
    print(
        f"\nTimes the best baseline: {np.round(ratios, 3)}; geometric mean {np.exp(np.log(ratios).mean()):.3f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

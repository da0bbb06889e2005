"""How well `experts PATH` tells who changes a file next, beside its baselines; and how long the questions take.

    python benchmarks/ownership.py CLONE[=CUT,CUT...]...

Without cuts, a repository is tested on its last three periods of 180 days. The last row is the mean over the
repositories. Each is loaded into a temporary local Neo4j.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
from staffing import loaded

from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph


def measured(graph: Graph, cuts: list[str]) -> pd.DataFrame:
    for question in ("ownership", "what-if"):
        began = time.process_time()
        on_graph(question)(replace(graph))  # a copy, as after a new pull
        print(f"{question}: {time.process_time() - began:.2f} s of CPU on {graph.summary()}")
    rows = on_graph("evaluate-ownership")(graph, cuts=cuts)
    print(rows.round(3).to_string(index=False), end="\n\n", flush=True)
    return rows[rows["metric"] == "mrr@10"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="CLONE[=CUT,CUT...]")
    tables = []
    for given in parser.parse_args().repositories:
        clone, _, cuts = given.partition("=")
        print(clone)
        tables.append(measured(loaded(Path(clone).resolve()), cuts.split(",") if cuts else []))
    print("Mean MRR@10:", pd.concat(tables).groupby("method", sort=False)["value"].mean().round(3).to_dict())

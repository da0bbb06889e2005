"""PageRank from the stored graph to stored scores, beside Neo4j GDS on the same server.

python -m benchmarks.stored_pagerank [--people 1000000] [--ties 10000000] [--keep FOLDER]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.generated import edge_list
from benchmarks.peers.gds import gds_workspace
from graphdb_app import Workspace
from graphdb_app.algorithms.centrality.pagerank import pagerank
from graphdb_app.graph.core import Graph

ERROR = 1e-6
ROUNDS = 4
"""The first warms the server up."""
PROJECT = "CALL gds.graph.project('g', 'Person', {INTERACTED: $how}, {readConcurrency: 2}) YIELD nodeCount"
WRITE = "CALL gds.pageRank.write('g', $settings) YIELD ranIterations"
DROP = "CALL gds.graph.drop('g') YIELD graphName"


def steps_needed(graph: Graph, exact: np.ndarray) -> int:
    """The fewest of GDS's iterations that come within the error, once its scores are scaled to sum to 1."""
    weight = graph.adjacency.sum(axis=1)
    share = np.divide(0.85, weight, out=np.zeros(graph.size), where=weight > 0)
    total, change, steps = np.ones(graph.size), np.ones(graph.size), 1
    while np.abs(total / total.sum() - exact).sum() > ERROR:
        change = graph.adjacency.T @ (change * share)
        total, steps = total + change, steps + 1
    return steps


def gds(workspace: Workspace, steps: int, *, directed: bool, weighted: bool) -> None:
    how = {"orientation": "NATURAL" if directed else "UNDIRECTED", "properties": ["weight"] * weighted}
    settings = {"writeProperty": "gds", "maxIterations": steps, "tolerance": 0, "concurrency": 2}
    settings |= {"relationshipWeightProperty": "weight"} if weighted else {}
    for call in (PROJECT, WRITE, DROP):
        workspace.reading(lambda session: session.database).write(
            f"{call} RETURN 1", how=how, settings=settings
        )


def measure(workspace: Workspace, ties: pd.DataFrame, directed: bool) -> None:
    graph = Graph.from_edges(ties, directed=directed)
    exact = pd.Series(pagerank(graph, tolerance=1e-11), graph.nodes["id"])
    steps = steps_needed(graph, exact.to_numpy())
    del graph

    def ours(turn: int) -> None:
        # The server skips writing a value that it has, so each round's differ a little.
        workspace.rank(write=True, directed=directed, threads=2, settings={"tolerance": ERROR / 3**turn})

    contenders: dict[str, tuple[str, Callable[[int], None]]] = {
        "graphdb-app": ("pagerank", ours),
        "GDS": ("gds", lambda turn: gds(workspace, steps + turn, directed=directed, weighted=True)),
        "GDS, ignoring weights": (
            "gds",
            lambda turn: gds(workspace, steps + turn, directed=directed, weighted=False),
        ),
    }
    for name, (stored_as, run) in contenders.items():
        seconds = []
        for turn in range(ROUNDS):
            began = time.perf_counter()
            run(turn)
            seconds.append(f"{time.perf_counter() - began:.1f}")
        [row] = workspace.reading(lambda session: session.database).read(
            f"MATCH (n:Person) RETURN collect(n.id), collect(n.{stored_as})"
        )
        scores = pd.Series(row[1], row[0])
        error = (scores / scores.sum() - exact).abs().sum()
        print(
            f"| {'directed' if directed else 'undirected'} | {name} | {', '.join(seconds)} | {error:.0e} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    parser.add_argument("--ties", type=int, default=10_000_000)
    parser.add_argument("--keep", type=Path, help="a workspace to load once and use again")
    given = parser.parse_args()
    ties = edge_list(given.people, given.ties).drop_duplicates(["source", "target"])
    with tempfile.TemporaryDirectory() as folder, gds_workspace(given.keep or Path(folder)) as workspace:
        if not workspace.server.home.exists():
            workspace.load(ties)
        print(
            f"{len(ties):,} relationships.\n\n| Edges | Who | Seconds, each round | L1 error |\n|---|---|---|---|"
        )
        for directed in (True, False):
            measure(workspace, ties, directed)


if __name__ == "__main__":
    main()

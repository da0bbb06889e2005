"""PageRank from the stored graph to stored scores, and personalised, beside Neo4j GDS on the same server.

python -m benchmarks.stored_pagerank [--people 1000000] [--ties 10000000] [--keep FOLDER]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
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
"""The first finds nothing kept or stored. The others repeat it on an unchanged graph."""
ASKED = 3
PROJECT = "CALL gds.graph.project('g', 'Person', {INTERACTED: $how}, {readConcurrency: 2}) YIELD nodeCount"
WRITE = "CALL gds.pageRank.write('g', $settings) YIELD ranIterations"
NEAREST = """MATCH (p:Person {id: $id})
CALL gds.pageRank.stream('g', {sourceNodes: [p], maxIterations: $steps, tolerance: 0, concurrency: 2})
YIELD nodeId, score WITH nodeId, score ORDER BY score DESC LIMIT 10 RETURN gds.util.asNode(nodeId).id AS id"""
DROP = "CALL gds.graph.drop('g') YIELD graphName"


def steps_needed(graph: Graph, exact: np.ndarray, start: np.ndarray) -> int:
    """The fewest of GDS's iterations that come within the error, once its scores are scaled to sum to 1."""
    weight = graph.adjacency.sum(axis=1)
    share = np.divide(0.85, weight, out=np.zeros(graph.size), where=weight > 0)
    total, change, steps = start, start, 1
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


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def stored(workspace: Workspace, graph: Graph) -> None:
    exact, directed = pd.Series(pagerank(graph, tolerance=1e-11), graph.nodes["id"]), graph.directed
    steps = steps_needed(graph, exact.to_numpy(), np.ones(graph.size))
    ours = partial(workspace.rank, write=True, directed=directed, threads=2, settings={"tolerance": ERROR})
    contenders = {
        "graphdb-app": ("pagerank", ours),
        "GDS, ignoring weights": ("gds", partial(gds, workspace, steps, directed=directed, weighted=False)),
    }
    if not directed:
        contenders["GDS"] = ("gds", partial(gds, workspace, steps, directed=directed, weighted=True))
    for name, (stored_as, run) in contenders.items():
        rounds = ", ".join(f"{seconds(run):.1f}" for _ in range(ROUNDS))
        rows = workspace.query(
            f"MATCH (n:Person) RETURN collect(n.id) AS ids, collect(n.{stored_as}) AS scores"
        )
        scores = pd.Series(rows["scores"][0], rows["ids"][0])
        error = (scores / scores.sum() - exact).abs().sum()
        print(f"| stored, {'un' * (not directed)}directed | {name} | {rounds} | {error:.0e} |", flush=True)


def personalised(workspace: Workspace, graph: Graph) -> None:
    """Both already hold the graph, and both come within the same error."""
    workspace.query(PROJECT + " RETURN 1", {"how": {"orientation": "UNDIRECTED"}})
    times: dict[str, list[float]] = {"graphdb-app": [], "GDS": []}
    for node in np.random.default_rng(0).choice(np.flatnonzero(graph.connected), ASKED + 1):
        id, start = graph.nodes["id"][node], (np.arange(graph.size) == node).astype(float)
        steps = steps_needed(graph, pagerank(graph, np.array([node]), tolerance=1e-11), start)
        ours = partial(workspace.rank, start=id, top=10, threads=2, settings={"tolerance": ERROR})
        times["graphdb-app"].append(seconds(ours))
        times["GDS"].append(seconds(partial(workspace.query, NEAREST, {"id": id, "steps": steps})))
    for name, taken in times.items():
        print(
            f"| personalised | {name} | {', '.join(f'{each:.2f}' for each in taken)} | under {ERROR} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    parser.add_argument("--ties", type=int, default=10_000_000)
    parser.add_argument("--keep", type=Path, help="a workspace to load once and use again")
    parser.add_argument("--undirected", action="store_true", help="also store it on undirected edges")
    given = parser.parse_args()
    ties = edge_list(given.people, given.ties).drop_duplicates(["source", "target"])
    with tempfile.TemporaryDirectory() as folder, gds_workspace(given.keep or Path(folder)) as workspace:
        if not workspace.server.home.exists():
            workspace.load(ties)
        print(
            f"{len(ties):,} relationships.\n\n| Work | Who | Seconds, each round | L1 error |\n|---|---|---|---|"
        )
        for directed in (True, False)[: 1 + given.undirected]:
            stored(workspace, Graph.from_edges(ties, directed=directed))
        personalised(workspace, Graph.from_edges(ties))


if __name__ == "__main__":
    main()

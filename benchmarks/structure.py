"""Correctness, quality and speed of `rank`, `communities`, `spread` and `profile`.

    python benchmarks/structure.py DATA        the figures of docs/evidence/methods.md
    python benchmarks/structure.py --speed     every method on generated graphs

DATA holds ldbc-graphalytics/, and a folder per data set with edges.csv.gz and labels.csv.gz.
"""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from embeddings import organisation, show, with_classes

from graphdb_app.algorithms import centrality, communities, profile, spread
from graphdb_app.algorithms.centrality.pagerank import pagerank
from graphdb_app.algorithms.centrality.triangles import clustering
from graphdb_app.algorithms.communities.components import weak
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_clusters = on_graph("evaluate-clusters")

QUESTIONS = {"rank": centrality, "communities": communities, "spread": spread, "profile": profile}
LABELLED = ("aucs", "workplace-invs15", "email-eu-core", "cora")
COMPARED = ("leiden", "spectral", "kmeans", "overlapping")


def validation_graph(listing: Path, output: Path, directed: bool) -> tuple[Graph, np.ndarray]:
    """A line of the listing is a vertex and its neighbours; one of the output, a vertex and its value."""
    lines = [line.split() for line in listing.read_text().splitlines() if line.strip()]
    edges = pd.DataFrame([(line[0], end) for line in lines for end in line[1:]], columns=["source", "target"])
    graph = Graph.from_edges(edges, loners=[line[0] for line in lines], directed=directed, weighted=False)
    expected = dict(map(str.split, output.read_text().splitlines()))
    return graph, graph.nodes["id"].map(expected).to_numpy(float)


def graphalytics(folder: Path) -> bool:
    """Its PageRank stops after a set number of steps: only the runs of 14 and 26 are near the limit, not of 2."""

    def misplaced(graph: Graph, expected: np.ndarray) -> float:
        return float((pd.factorize(weak(graph))[0] != pd.factorize(expected)[0]).mean())

    checks = {
        "wcc": (misplaced, 0),
        "lcc": (lambda graph, expected: np.abs(clustering(graph) - expected).max(), 1e-6),
        "pr": (lambda graph, expected: np.abs(pagerank(graph) / expected - 1).max(), 1e-4),
    }
    passed = True
    show("Check", "Graphs", "Largest error", "Allowed")
    for name, (error, allowed) in checks.items():
        files = [
            (f"{name}/{kind}-input", f"{name}/{kind}-output", kind == "dir") for kind in ("dir", "undir")
        ]
        for kind in ("directed", "undirected") if name != "pr" else ():
            stem = f"example/example-{kind}"
            files.append((f"{stem}-input", f"{stem}-{name.upper()}", kind == "directed"))
        worst = max(error(*validation_graph(folder / a, folder / b, directed)) for a, b, directed in files)
        show(name, len(files), f"{worst:.1g}", f"{allowed:g}")
        passed &= worst <= allowed
    return passed


def recovery(data: Path) -> None:
    show("NMI (modularity)", *COMPARED, "shuffled")
    for name in LABELLED:
        rows = evaluate_clusters(with_classes(data / name), methods=COMPARED)
        value = rows.set_index(["method", "metric"])["value"]
        show(
            name, *(f"{value[m, 'nmi']:.2f} ({value[m, 'modularity']:.2f})" for m in (*COMPARED, "shuffled"))
        )


def jobs() -> Iterator[tuple[str, dict[str, Any]]]:
    for name, module in QUESTIONS.items():
        for method in module.METHODS.methods:
            if name == "spread" or method == "rwr":
                yield name, {"method": method, "start": ["0"]}
            if name == "spread":
                yield from ((name, {"method": method, "choose": what}) for what in ("seeds", "sensors"))
            elif method != "rwr":
                yield name, {"method": method}


def seconds(name: str, options: dict[str, Any], size: int) -> str:
    ask = partial(on_graph(name), organisation(size), **options)
    began = time.perf_counter()
    try:
        ask()
    except InputError:
        return "refused"
    return f"{time.perf_counter() - began:.2f} s"


def speed(sizes: list[int], cap: float) -> None:
    show("Method", *(f"{size:,} nodes" for size in sizes))
    for name, options in jobs():
        cells = []
        with multiprocessing.get_context("spawn").Pool(1) as process:
            process.apply(seconds, (name, options, 100))  # compiling does not count
            try:
                for size in sizes:
                    cells.append(process.apply_async(seconds, (name, options, size)).get(cap))
            except multiprocessing.TimeoutError:
                cells.append(f"stopped at {cap:g} s")
        show(f"{name} {options['method']} {options.get('choose', '')}".strip(), *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--cap", type=float, default=20, help="seconds for one method at one size")
    given = parser.parse_args()
    if given.speed:
        speed(given.sizes, given.cap)
    elif not given.data:
        parser.error("give the data folder, or --speed")
    else:
        passed = graphalytics(given.data / "ldbc-graphalytics")
        print()
        recovery(given.data)
        sys.exit(not passed)


if __name__ == "__main__":
    main()

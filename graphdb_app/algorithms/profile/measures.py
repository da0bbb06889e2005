"""The measures of a profile. They count edges, whatever their weight, and leave self-loops out."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from graphdb_app.algorithms.centrality import paths, searches
from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.algorithms.centrality.triangles import clustering
from graphdb_app.algorithms.profile import triads
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.graph.core import Graph, pair_keys

Measures = dict[str, float]
BOW_TIE = ("core", "in", "out", "tendril", "apart")


def simplified(graph: Graph) -> Graph:
    """One event per edge, with its net weight, which may be negative or zero; `adjacency` holds ones."""
    if graph.weighted:
        sizes = np.where(np.isfinite(graph.weight), np.abs(graph.weight), graph.weight)
        replace(graph, events=graph.events.assign(weight=sizes)).check_weights()
    real = (graph.source != graph.target) & (graph.weight != 0)
    keys, edge = np.unique(pair_keys(graph.source, graph.target, graph.directed)[real], return_inverse=True)
    net = np.bincount(edge, graph.weight[real]) if graph.weighted else np.ones(len(keys))
    source, target = np.array(np.divmod(keys, 1 << 32), np.int32)
    # An edge whose weights cancel is still an edge, and counts as positive.
    events = pd.DataFrame(
        {"source": source, "target": target, "weight": np.where(net, net, np.finfo(float).tiny)}
    )
    return Graph(graph.nodes, events, directed=graph.directed, weighted=False)


def measure(graph: Graph, samples: int | None, seed: int) -> dict[str, Measures]:
    """The sections of the profile of a `simplified` graph."""
    ties = mutual(graph)
    census = triads.census(graph.adjacency)
    closed = sum(census[name] for name in triads.CLOSED)
    unclosed = sum(census.values()) - closed
    sections = {
        "size": _size(graph, ties),
        "degree": _degrees(ties),
        "distribution": _distribution(np.diff(ties.indptr)),
        "components": _components(graph),
        "bow-tie": dict(zip(BOW_TIE, np.bincount(bow_tie(graph), minlength=5), strict=True))
        if graph.directed
        else {},
        "clustering": {"mean": clustering(graph).mean(), "transitivity": _share(3 * closed, unclosed)},
        "paths": _paths(graph, samples, seed),
        "triads": census if graph.directed else {"open": unclosed, "triangles": closed},
        "balance": _balance(graph) if (graph.weight < 0).any() else {},
    }
    return {name: {key: float(value) for key, value in found.items()} for name, found in sections.items()}


def bow_tie(graph: Graph) -> Ints:
    """Each node's place in `BOW_TIE`, around the largest strong component (Broder and others 2000)."""
    strong = connected_components(graph.adjacency, connection="strong")[1]
    weak = connected_components(graph.adjacency, connection="weak")[1]
    centre = int(np.lexsort((-np.bincount(weak)[weak], -np.bincount(strong)[strong]))[0])
    places = np.where(weak == weak[centre], BOW_TIE.index("tendril"), BOW_TIE.index("apart"))
    for name, matrix in (("in", graph.adjacency.T), ("out", graph.adjacency)):
        places[breadth_first_order(matrix, centre, return_predecessors=False)] = BOW_TIE.index(name)
    places[strong == strong[centre]] = BOW_TIE.index("core")
    return places


def _size(graph: Graph, ties: sparse.csr_array) -> dict[str, Any]:
    found = {
        "nodes": graph.size,
        "edges": len(graph.events),
        "loners": (~graph.connected).sum(),
        "density": graph.adjacency.nnz / (graph.size * (graph.size - 1)),
    }
    return found | ({"reciprocity": (ties.data == 2).sum() / len(graph.events)} if graph.directed else {})


def _degrees(ties: sparse.csr_array) -> dict[str, Any]:
    degree = np.diff(ties.indptr)
    here, there = degree[row_numbers(ties)].astype(float), degree[ties.indices]
    return {
        "mean": degree.mean(),
        "median": np.median(degree),
        "99th percentile": np.quantile(degree, 0.99, method="inverted_cdf"),
        "largest": degree.max(),
        "assortativity": ((here - here.mean()) * there).mean() / (here.var() or np.inf),
    }


def _distribution(degree: NDArray[Any]) -> dict[str, Any]:
    """How many nodes have degree 0, 1, 2-3, 4-7 and so on."""
    counts = np.bincount(np.frexp(degree)[1])
    return {
        f"degree {2**k // 2}" + (f"-{2**k - 1}" if k > 1 else ""): count for k, count in enumerate(counts)
    }


def _components(graph: Graph) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for kind in ("weak", "strong")[: 1 + graph.directed]:
        count, parts = connected_components(graph.adjacency, connection=kind)
        name = f"{kind} " if graph.directed else ""
        found |= {f"{name}count": count, f"{name}largest": np.bincount(parts).max()}
    return found


def _paths(graph: Graph, samples: int | None, seed: int) -> dict[str, Any]:
    """Over the pairs that have a path. From a sample, `longest` may fall short of the diameter."""
    sources = paths.choose_sources(graph, samples, seed, "path lengths")
    counts = paths.summed(searches.step_counts, graph.adjacency, sources, searches.AT_ONCE)
    return {
        "mean": (counts * np.arange(len(counts))).sum() / max(counts.sum(), 1),
        "90th percentile": np.searchsorted(np.cumsum(counts), 0.9 * counts.sum()),
        "longest": np.flatnonzero(counts).max(initial=0),
    }


def _balance(graph: Graph) -> dict[str, Any]:
    """A triangle is balanced when its signs multiply to + (Heider 1946). A pair's sign is that of its net weight."""
    signs = replace(graph, directed=False).matrix(graph.weight).sign()
    counts = triads.by_negative_ties(signs)
    return {
        "negative edges": (graph.weight < 0).sum(),
        **{f"triangles with {k} negative": count for k, count in enumerate(counts)},
        "balanced share": _share(counts[0] + counts[2], counts[1] + counts[3]),
    }


def _share(these: int, others: int) -> float:
    return these / max(these + others, 1)

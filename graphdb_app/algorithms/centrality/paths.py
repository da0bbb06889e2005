"""Measures built on shortest paths.

A weight is a strength, so a tie's length is 1/weight (Newman 2001): two ties of weight 2 are as long as
one of weight 1. Each measure searches from every node or, when that is too much work, from a sample.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import PositiveInt
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.centrality import searches
from graphdb_app.algorithms.centrality.ties import rescaled, without_loops
from graphdb_app.base import notes, progress
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph

EXACT_WORK, SAMPLE_WORK, MOST_WORK = 1e9, 2e8, 1e12
"""Nodes and ties visited by all searches together: the most for an exact default, a sample's, and the limit."""
FEWEST_SAMPLES = 64
BATCHES = 32


def betweenness(graph: Graph, *, samples: PositiveInt | None = None, seed: int = 0) -> Floats:
    """The share of the shortest paths between two other nodes that pass through each (Brandes 2001).

    From a sample of sources the estimate is unbiased (Brandes and Pich 2007).
    """
    ties = without_loops(graph)
    sources = choose_sources(graph, samples, seed, "betweenness")
    passing = summed(searches.node_dependencies, ties, sources)
    if not np.isfinite(passing).all():
        raise InputError("This graph has too many equally short paths to count. Use --method closeness.")
    pairs = max((graph.size - 1) * (graph.size - 2), 1)
    return passing * (int(graph.connected.sum()) / max(len(sources), 1) / pairs)


def closeness(graph: Graph, *, samples: PositiveInt | None = None, seed: int = 0) -> Floats:
    """1 / (mean distance from those who reach the node), times their share of all other nodes.

    The second factor keeps a small component from winning (Wasserman and Faust 1994). From a sample of
    sources, both are estimated (Eppstein and Wang 2004).
    """
    ties = without_loops(graph)
    sources = choose_sources(graph, samples, seed, "closeness")
    reached, distance = summed(searches.distance_sums, ties, sources)
    if graph.directed:
        others = len(sources) - np.isin(np.arange(graph.size), sources)
        reach = reached * (graph.connected.sum() - 1) / np.maximum(others, 1)
    else:
        component = connected_components(ties, directed=False)[1]
        reach = np.bincount(component)[component] - 1
    nearness = np.divide(reached, distance, out=np.zeros(graph.size), where=distance > 0)
    scores: Floats = nearness * ties.data.max(initial=0) * reach / max(graph.size - 1, 1)
    return scores


def choose_sources(graph: Graph, samples: int | None, seed: int, measure: str) -> Ints:
    """The nodes to search from: all that have a tie, or a sample of them."""
    nodes = np.flatnonzero(graph.connected)
    each = graph.size + graph.adjacency.nnz
    usual = len(nodes) if len(nodes) * each <= EXACT_WORK else max(int(SAMPLE_WORK / each), FEWEST_SAMPLES)
    count = min(len(nodes), samples or usual)
    if count * each > MOST_WORK:
        raise InputError(
            f"{measure} from {count:,} of {graph.size:,} nodes would take many hours. Leave out `samples` "
            f"for an estimate, or set it to at most {int(MOST_WORK / each):,}."
        )
    if count == len(nodes):
        return nodes
    notes.note(f"Estimating {measure} from {count:,} of {len(nodes):,} nodes; `samples` sets how many.")
    return np.sort(np.random.default_rng(seed).choice(nodes, count, replace=False))


def lengths(ties: sparse.csr_array) -> Floats:
    """The length of each tie, the heaviest having 1. Empty when all are equal, so that searches count steps."""
    weights = rescaled(ties).data
    return np.empty(0) if (weights == 1).all() else np.asarray(1 / weights)


def summed(kernel: Callable[..., Any], ties: sparse.csr_array, sources: Ints, at_once: int = 1) -> Floats:
    """The kernel's results over all sources, added up in an order that threads cannot change."""
    arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), lengths(ties)
    batches = chunks(len(sources), (len(sources) // at_once // BATCHES + 1) * at_once) or [slice(0)]
    results = parallel_map(lambda batch: kernel(*arrays, sources[batch]), batches)
    return np.asarray(sum(progress.track(results, "Following shortest paths", len(batches))))

"""Overlapping groups by Ball, Karrer and Newman's (2011) model, in which each tie belongs to one group."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from numba import njit
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.centrality.solvers import Steps, Tolerance
from graphdb_app.algorithms.centrality.ties import mutual, rescaled
from graphdb_app.algorithms.communities.leiden import Resolution, leiden
from graphdb_app.algorithms.communities.partitions import Cover, numbered
from graphdb_app.base import progress
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.parallel import parallel_map
from graphdb_app.errors import ConvergenceError
from graphdb_app.graph.core import Graph

CANDIDATES = 4
"""The most groups that a node can be in."""
BLOCK = 20_000
NEGLIGIBLE = 1e-9
"""A share below this is dropped for good, as in the paper, and costs no more work."""


def overlapping(
    graph: Graph,
    *,
    min_share: Annotated[float, Field(gt=0, le=1)] = 0.25,
    resolution: Resolution = 1.0,
    tolerance: Tolerance = 1e-4,
    max_steps: Steps = 2000,
    seed: int = 0,
) -> Cover:
    """Each node's main group, and every other that has at least `min_share` of its ties' weight.

    The expected weight of i–j is Σ over groups z of kᵢᶻ·kⱼᶻ/Σₙkₙᶻ, where kᵢᶻ is the weight of i's ties in z.
    Expectation-maximisation fits k, starting from Leiden's groups, until a step moves less than `tolerance`
    of all weight. A node chooses among the four groups that it has most ties to, so the cost is linear.
    """
    ties = rescaled(mutual(graph))
    strength = ties.sum(axis=1)[:, None]
    groups, weights = _candidates(ties, leiden(graph, resolution=resolution, seed=seed))
    arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), ties.data
    for _ in progress.track(iter(range(max_steps)), "Sharing out ties"):
        totals = np.maximum(np.bincount(groups.ravel(), weights.ravel()), 1e-300)
        step = partial(_share_out, *arrays, groups, weights / np.sqrt(totals)[groups])
        before, weights = weights, np.concatenate(list(parallel_map(step, range(0, graph.size, BLOCK))))
        weights[weights < NEGLIGIBLE * strength] = 0
        if np.abs(weights - before).sum() <= tolerance * strength.sum():
            return _cover(groups, weights, strength, min_share)
    raise ConvergenceError(f"The groups did not settle in {max_steps:,} steps. Raise max_steps or tolerance.")


def _candidates(ties: sparse.csr_array, home: Ints) -> tuple[Ints, Floats]:
    """For each node its `home` group, then those it is most tied to; and the weight that goes to each."""
    size = len(home)
    into = ties @ sparse.csr_array((np.ones(size), (np.arange(size), home)))
    into.sort_indices()
    rows = row_numbers(into)
    order = np.lexsort((-into.data, into.indices != home[rows], rows))
    place = np.arange(into.nnz) - into.indptr[rows]
    kept = place < CANDIDATES
    groups, weights = np.repeat(home[:, None], CANDIDATES, 1).astype(np.int32), np.zeros((size, CANDIDATES))
    groups[rows[kept], place[kept]] = into.indices[order[kept]]
    weights[rows[kept], place[kept]] = into.data[order[kept]]
    return groups, weights


def _cover(groups: Ints, weights: Floats, strength: Floats, min_share: float) -> Cover:
    shares = np.divide(weights, strength, out=np.zeros_like(weights), where=strength > 0)
    shares[strength[:, 0] == 0, 0] = 1
    order = np.argsort(-shares, axis=1, kind="stable")
    groups, shares = np.take_along_axis(groups, order, 1), np.take_along_axis(shares, order, 1)
    main, number = numbered(groups[:, 0]), np.full(groups.max() + 1, -1)
    number[groups[:, 0]] = main  # a group that is nobody's main one is dropped
    nodes, places = np.nonzero((shares >= min_share) & (number[groups] >= 0) | (np.arange(CANDIDATES) == 0))
    return Cover(main, nodes, number[groups[nodes, places]], shares[nodes, places])


@njit(cache=True, nogil=True)
def _share_out(indptr: Any, indices: Any, data: Any, groups: Any, pull: Any, first: int) -> Any:
    """Each tie's weight goes to the groups that both its ends are in, by the product of their `pull`."""
    last = min(first + BLOCK, len(groups))
    weights, odds = np.zeros((last - first, CANDIDATES)), np.empty(CANDIDATES)
    for node in range(first, last):
        for tie in range(indptr[node], indptr[node + 1]):
            other, total = np.uint32(indices[tie]), 0.0
            for mine in range(CANDIDATES):
                theirs = 0.0
                for place in range(CANDIDATES):
                    theirs += pull[other, place] * (groups[other, place] == groups[node, mine])
                odds[mine] = pull[node, mine] * theirs
                total += odds[mine]
            if total > 0:
                for mine in range(CANDIDATES):
                    weights[node - first, mine] += data[tie] * (odds[mine] / total)
    return weights

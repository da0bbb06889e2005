"""Carrying groups of high modularity over to a graph that has changed a little."""

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.communities.partitions import numbered
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import row_numbers


def updated(ties: sparse.csr_array, earlier: Ints, resolution: float) -> Ints:
    """Connected groups, starting from the `earlier` ones, which have -1 for nodes that are new.

    Nodes and then whole groups move while that raises modularity, as in the Louvain method (Blondel, Guillaume,
    Lambiotte and Lefebvre 2008). `ties` is symmetric.
    """
    size = ties.shape[0]
    start = numbered(np.where(earlier < 0, -1 - np.arange(size), earlier))
    groups = _connected(ties, _moved(ties, start, resolution))
    while True:
        count = groups.max() + 1
        members = sparse.csr_array((np.ones(size), groups, np.arange(size + 1)), shape=(size, count))
        merged = _moved(sparse.csr_array(members.T @ (ties @ members)), np.arange(count), resolution)
        if len(np.unique(merged)) == count:
            return _connected(ties, groups)
        groups = numbered(merged[groups])


def _connected(ties: sparse.csr_array, groups: Ints) -> Ints:
    inside = ties.copy()
    inside.data[groups[row_numbers(ties)] != groups[ties.indices]] = 0
    inside.eliminate_zeros()
    return numbered(connected_components(inside, connection="strong")[1])  # the same here, with no transpose


def _moved(ties: sparse.csr_array, groups: Ints, resolution: float) -> Ints:
    """Each node joins the group that suits it best, and then its neighbours are looked at again."""
    groups, degrees = groups.astype(np.int64), ties.sum(axis=1)
    arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), ties.data, degrees
    totals = np.bincount(groups, degrees).astype(float)
    towards, waiting = np.zeros(len(groups)), degrees > 0
    while waiting.any():
        _sweep(*arrays, resolution / degrees.sum(), groups, totals, towards, waiting)
    return groups


@njit(cache=True, nogil=True)
def _sweep(
    starts: Ints,
    ends: Ints,
    weights: Floats,
    degrees: Floats,
    scale: float,
    groups: Ints,
    totals: Floats,
    towards: Floats,
    waiting: Bools,
) -> None:
    """By group: `totals` is the sum of its degrees, and `towards` is room for one node's weight to it."""
    for node in range(len(groups)):
        if not waiting[node]:
            continue
        waiting[node] = False
        own, first, end = groups[node], starts[node], starts[node + 1]
        for edge in range(first, end):
            if ends[edge] != node:
                towards[groups[ends[edge]]] += weights[edge]
        totals[own] -= degrees[node]
        # Staying has a slight lead, so that rounding cannot move a node back and forth for ever.
        best, most = own, towards[own] - degrees[node] * (scale * totals[own] - 1e-9)
        for edge in range(first, end):
            group = groups[ends[edge]]
            gain = towards[group] - degrees[node] * scale * totals[group]
            if gain > most:
                best, most = group, gain
        groups[node] = best
        totals[best] += degrees[node]
        for edge in range(first, end):
            towards[groups[ends[edge]]] = 0
            if best != own and groups[ends[edge]] != best:
                waiting[ends[edge]] = True

"""Linear passes over a graph given as CSR arrays: longest paths, what lies downstream, and cut vertices."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints

REACHED_IN_ALL = 20_000_000
REACHED_BY_EACH = 100
"""However many rows there are, each may reach this many nodes."""
TOLERANCE = 1e-6


def longest_paths(before: Ints, after: Ints, gap: Floats, earliest: Floats) -> tuple[Floats, Ints, Ints]:
    """The least times with time[after] ≥ time[before] + gap and time ≥ earliest, on edges without a cycle.

    Also, for each node, the edge that holds it back (or -1), and the number of edges in the chain of those.
    """
    order = np.argsort(before, kind="stable")
    starts = np.searchsorted(before[order], np.arange(len(earliest) + 1))
    return _longest_paths(starts, order, after.astype(np.int64), gap.astype(float), earliest.astype(float))  # type: ignore[no-any-return]


def downstream(seeds: sparse.csr_array, edges: sparse.csr_array) -> tuple[sparse.csr_array, int]:
    """For each row, ones for the nodes one or more edges away from its seeds; and the most that a row may hold.

    The limit keeps the result linear in size. The nearest nodes are found first.
    """
    limit = max(REACHED_BY_EACH, REACHED_IN_ALL // max(int(np.count_nonzero(np.diff(seeds.indptr))), 1))
    arrays = [each.astype(np.int64) for each in (seeds.indptr, seeds.indices, edges.indptr, edges.indices)]
    starts, found = _downstream(arrays[0], arrays[1], arrays[2], arrays[3], limit)
    return sparse.csr_array((np.ones(len(found)), found, starts), shape=seeds.shape), limit


def cut_off_by(ties: sparse.csr_array) -> Ints:
    """How many others would lose every path to the largest remaining part of their component, without each node.

    One depth-first search with low points (Hopcroft and Tarjan 1973). `ties` is symmetric.
    """
    return np.asarray(_cut_off_by(ties.indptr.astype(np.int64), ties.indices.astype(np.int64)))


@njit(cache=True, nogil=True)
def _longest_paths(starts: Any, edges: Any, after: Any, gap: Any, time: Any) -> Any:
    waits = np.zeros(len(time), np.int64)
    for node in after:
        waits[node] += 1
    held_by, depth, queue = (
        np.full(len(time), -1),
        np.zeros(len(time), np.int64),
        np.empty(len(time), np.int64),
    )
    head = tail = 0
    for node in range(len(time)):
        if not waits[node]:
            queue[tail], tail = node, tail + 1
    while head < tail:
        node, head = queue[head], head + 1
        for edge in edges[starts[node] : starts[node + 1]]:
            other, then = after[edge], time[node] + gap[edge]
            # Of two chains that take as long, the one with more links tells more.
            if then > time[other] + TOLERANCE or (
                then > time[other] - TOLERANCE and depth[node] >= depth[other]
            ):
                time[other], held_by[other], depth[other] = then, edge, depth[node] + 1
            waits[other] -= 1
            if not waits[other]:
                queue[tail], tail = other, tail + 1
    return time, held_by, depth


@njit(cache=True, nogil=True)
def _downstream(seed_starts: Any, seeds: Any, starts: Any, targets: Any, limit: int) -> Any:
    seen = np.full(len(starts), -1)
    ends, found = np.zeros(len(seed_starts), np.int64), [np.int64(0) for _ in range(0)]
    for row in range(len(seed_starts) - 1):
        seed, head = seed_starts[row], len(found)
        while (seed < seed_starts[row + 1] or head < len(found)) and len(found) - ends[row] < limit:
            if seed < seed_starts[row + 1]:
                node, seed = seeds[seed], seed + 1
            else:
                node, head = found[head], head + 1
            for other in targets[starts[node] : starts[node + 1]]:
                if seen[other] != row:
                    seen[other] = row
                    found.append(other)
                    if len(found) - ends[row] == limit:
                        break
        ends[row + 1] = len(found)
    return ends, np.array(found)


@njit(cache=True, nogil=True)
def _cut_off_by(starts: Any, contacts: Any) -> Any:
    size = len(starts) - 1
    entered, low, below, split, largest, cut, path, visited = np.zeros((8, size), np.int64)
    following, clock = starts.copy(), 0
    for root in range(size):
        if entered[root]:
            continue
        first, depth, path[0] = clock, 0, root
        while depth >= 0:
            node = path[depth]
            if not entered[node]:
                visited[clock], clock = node, clock + 1
                entered[node], low[node], below[node] = clock, clock, 1
            if following[node] < starts[node + 1]:
                other = contacts[following[node]]
                following[node] += 1
                if entered[other]:
                    low[node] = min(low[node], entered[other])
                else:
                    depth += 1
                    path[depth] = other
                continue
            depth -= 1
            if depth >= 0:
                parent = path[depth]
                low[parent], below[parent] = min(low[parent], low[node]), below[parent] + below[node]
                if low[node] >= entered[parent]:
                    split[parent] += below[node]
                    largest[parent] = max(largest[parent], below[node])
        others = clock - first - 1
        for node in visited[first:clock]:
            cut[node] = others - max(largest[node], others - split[node])
    return cut

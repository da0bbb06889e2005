"""Compiled shortest-path searches over CSR arrays. With no `lengths`, every tie is one step."""

from typing import Any

import numpy as np
from numba import njit

SLACK = 1 + 1e-12
"""Paths whose lengths differ by less than this factor are equally short: 1/3 + 1/3 + 1/3 is 1."""
AT_ONCE = 64


@njit(cache=True, nogil=True)
def node_dependencies(indptr: Any, indices: Any, lengths: Any, sources: Any) -> Any:
    """For each node, how many shortest paths from the sources pass through it; equal paths share."""
    return _dependencies(indptr, indices, lengths, sources, np.empty(0))


@njit(cache=True, nogil=True)
def tie_dependencies(indptr: Any, indices: Any, lengths: Any, sources: Any) -> Any:
    """The same for each stored tie."""
    along = np.zeros(len(indices))
    _dependencies(indptr, indices, lengths, sources, along)
    return along


@njit(cache=True, nogil=True)
def distance_sums(indptr: Any, indices: Any, lengths: Any, sources: Any) -> Any:
    """Two rows: how many other sources reach each node, and the sum of their distances."""
    size = len(indptr) - 1
    sums, distance, paths = np.zeros((2, size)), np.full(size, np.inf), np.zeros(size)
    for source in sources:
        order = _search(indptr, indices, lengths, source, distance, paths)
        for node in order[1:]:
            sums[0, node] += 1
            sums[1, node] += distance[node]
        distance[order] = np.inf
    return sums


@njit(cache=True, nogil=True)
def step_counts(indptr: Any, indices: Any, lengths: Any, sources: Any) -> Any:
    """How many pairs of a source and a node lie at each number of steps.

    The searches share their steps, each with a bit of a word per node (Then and others 2014).
    """
    size = len(indptr) - 1
    counts, front, coming = np.zeros(size), np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    seen, nodes, reached = np.empty(size, np.uint64), np.empty(size, np.uint32), np.empty(size, np.uint32)
    for first in range(0, len(sources), AT_ONCE):
        count, steps = min(AT_ONCE, len(sources) - first), 0
        for bit in range(count):
            nodes[bit] = sources[first + bit]
            front[nodes[bit]] = np.uint64(1) << np.uint64(bit)
        seen[:] = front
        while count:
            found, steps = 0, steps + 1
            for node in nodes[:count]:
                for tie in range(indptr[node], indptr[node + 1]):
                    other = np.uint32(indices[tie])
                    new = front[node] & ~seen[other]
                    if new:
                        if not coming[other]:
                            reached[found], found = other, found + 1
                        coming[other] |= new
                        seen[other] |= new
                front[node] = 0
            for node in reached[:found]:
                counts[steps] += _ones(coming[node])
            nodes, reached, front, coming, count = reached, nodes, coming, front, found
    return counts


@njit(cache=True, nogil=True)
def _ones(word: Any) -> int:
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@njit(cache=True, nogil=True, error_model="numpy")
def _dependencies(indptr: Any, indices: Any, lengths: Any, sources: Any, along: Any) -> Any:
    size = len(indptr) - 1
    through, distance, paths = np.zeros(size), np.full(size, np.inf), np.zeros(size)
    onward = np.zeros(size)  # (1 + dependency) / paths; 0 until the node has had its turn
    for source in sources:
        order = _search(indptr, indices, lengths, source, distance, paths)
        for node in order[::-1]:
            total, here = 0.0, distance[node]
            for tie in range(indptr[node], indptr[node + 1]):
                other = np.uint32(indices[tie])
                shortest = here + (lengths[tie] if len(lengths) else 1.0) <= distance[other] * SLACK
                share = onward[other] if shortest else 0.0
                total += share
                if len(along):
                    along[tie] += paths[node] * share
            onward[node] = 1 / paths[node] + total
            if node != source:
                through[node] += paths[node] * total
        distance[order], onward[order] = np.inf, 0
    return through


@njit(cache=True, nogil=True)
def _search(indptr: Any, indices: Any, lengths: Any, source: Any, distance: Any, paths: Any) -> Any:
    """The nodes reached, nearest first. Fills in their `distance` and their number of shortest `paths`."""
    distance[source], paths[source] = 0, 1
    if len(lengths):
        return _dijkstra(indptr, indices, lengths, source, distance, paths)
    order = np.empty(len(distance), np.uint32)
    order[0], done, found = source, 0, 1
    while done < found:
        node = order[done]
        done += 1
        further, ways = distance[node] + 1, paths[node]
        for tie in range(indptr[node], indptr[node + 1]):
            other = np.uint32(indices[tie])
            if distance[other] > further:
                distance[other], paths[other], order[found] = further, ways, other
                found += 1
            elif distance[other] == further:
                paths[other] += ways
    return order[:found]


@njit(cache=True, nogil=True)
def _dijkstra(indptr: Any, indices: Any, lengths: Any, source: Any, distance: Any, paths: Any) -> Any:
    size = len(distance)
    order, place = np.empty(size, np.uint32), np.empty(size, np.int32)  # place in the heap; -1 once done
    heap, keys = np.empty(size, np.uint32), np.empty(size)
    heap[0], keys[0], done, waiting = source, 0, 0, 1
    while waiting:
        node = order[done] = heap[0]
        done, waiting = done + 1, waiting - 1
        _sink(heap, keys, place, waiting)
        place[node] = -1
        for tie in range(indptr[node], indptr[node + 1]):
            other, further = np.uint32(indices[tie]), distance[node] + lengths[tie]
            if further * SLACK < distance[other]:
                if distance[other] == np.inf:
                    place[other] = waiting
                    waiting += 1
                distance[other], paths[other] = further, paths[node]
                _rise(heap, keys, place, np.int64(place[other]), other, further)
            elif further <= distance[other] * SLACK and place[other] >= 0:
                paths[other] += paths[node]
    return order[:done]


@njit(cache=True, nogil=True)
def _rise(heap: Any, keys: Any, place: Any, at: Any, node: Any, key: Any) -> None:
    while at and keys[(at - 1) >> 1] > key:
        parent = (at - 1) >> 1
        heap[at], keys[at], place[heap[parent]] = heap[parent], keys[parent], at
        at = parent
    heap[at], keys[at], place[node] = node, key, at


@njit(cache=True, nogil=True)
def _sink(heap: Any, keys: Any, place: Any, last: Any) -> None:
    """Fill the hole at the top, and put the `last` entry where the hole ends up."""
    at, child = 0, 1
    while child < last:
        child += keys[child + 1] < keys[child]
        heap[at], keys[at], place[heap[child]] = heap[child], keys[child], at
        at, child = child, 2 * child + 1
    if at != last:
        _rise(heap, keys, place, at, heap[last], keys[last])

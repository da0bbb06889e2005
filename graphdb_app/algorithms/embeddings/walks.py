"""Random walks, first and second order. A walk depends on its seed and its number alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.embeddings.randomness import STEP, mix, seed_key, uniform
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks, parallel_map

END = -1
"""Fills the rest of a walk that met a dead end."""
TRIALS = 16
"""Rejections after which a step is worked out exactly. This bounds the cost of extreme p and q."""


class Edges(NamedTuple):
    starts: Ints
    targets: Ints
    """Sorted within each row."""
    before: Floats
    """The sum of the probabilities of all earlier edges, with one more entry for the end."""
    shared: Floats
    """For the edge u→v, the probability that a step from v reaches a neighbour of u; NaN until needed."""
    even: bool
    """All edges weigh the same."""


@dataclass(frozen=True)
class Walks:
    """`passes` walks from each of `origins`, in an order shuffled once. They are made when asked for."""

    edges: Edges
    origins: Ints
    passes: int
    length: int
    p: float
    q: float
    key: np.uint64
    nodes: Ints | None
    """If the walk moves among states, such as a node in a layer: the node that each state stands for."""

    @classmethod
    def on(
        cls,
        matrix: sparse.csr_array,
        passes: int,
        length: int,
        seed: int,
        *,
        p: float = 1.0,
        q: float = 1.0,
        origins: Ints | None = None,
        nodes: Ints | None = None,
    ) -> "Walks":
        steps = matrices.transitions(matrix).sorted_indices()
        edges = Edges(
            steps.indptr.astype(np.int64),
            steps.indices.astype(np.int32),
            np.concatenate([[0], np.cumsum(steps.data)]),
            np.full(steps.nnz if (p, q) != (1, 1) else 0, np.nan),
            bool(np.ptp(matrix.data) == 0),
        )
        origins = np.flatnonzero(np.diff(steps.indptr)) if origins is None else origins
        key = seed_key(seed)
        origins = np.random.default_rng(key).permutation(origins).astype(np.int32)
        return cls(edges, origins, passes, length, float(p), float(q), key, nodes)

    def __len__(self) -> int:
        return self.passes * len(self.origins)

    def __getitem__(self, numbers: slice) -> Ints:
        """These walks, a row each."""
        first, last, _ = numbers.indices(len(self))
        walks: Ints = _walk(self.edges, self.origins, first, last, self.length, self.p, self.q, self.key)
        return (
            walks if self.nodes is None else np.where(walks == END, END, self.nodes[walks]).astype(np.int32)
        )

    def visits(self, size: int) -> Floats:
        """How often each of `size` nodes occurs in the first pass, or in more on a small graph."""
        counts = np.zeros(size + 1)  # the last entry collects END
        sample = min(len(self), max(len(self.origins), 4096))
        for some in parallel_map(self.__getitem__, chunks(sample, 512)):
            np.add.at(counts, some, 1.0)
        return counts[:-1]


@njit(cache=True, nogil=True)
def _walk(
    edges: Edges, origins: Ints, first: int, last: int, length: int, p: float, q: float, key: np.uint64
) -> Ints:
    """node2vec's bias: 1/p to go back, 1 to stay next to the previous node, 1/q to move away.

    A first-order step is proposed and then accepted by its bias (Yang et al., KnightKing, SOSP 2019), so no
    table per pair of edges is built. All walks advance together, which lets their cache misses overlap.
    """
    starts, targets, before, _, even = edges
    walks = np.full((last - first, length), END, np.int32)
    states, taken = np.empty(len(walks), np.uint64), np.empty(len(walks), np.int64)
    for walk in range(len(walks)):
        walks[walk, 0] = origins[(first + walk) % len(origins)]
        states[walk] = mix(key + np.uint64(first + walk))
    ceiling, floor = max(1, 1 / q), min(1, 1 / q)
    for step in range(1, length):
        for walk in range(len(walks)):
            node, state = walks[walk, step - 1], states[walk] + STEP
            if node == END or starts[node] == starts[node + 1]:
                continue
            low, high = starts[node], starts[node + 1]
            if step == 1 or (p == 1 and q == 1):
                edge = _propose(before, even, low, high, uniform(state))
            else:
                previous = walks[walk, step - 2]
                # What the way back weighs above the ceiling is drawn apart, or it would raise the ceiling.
                back = _find(targets, low, high, previous) if 1 / p > ceiling else -1
                excess = (1 / p - ceiling) * (before[back + 1] - before[back]) if back >= 0 else 0.0
                for _trial in range(TRIALS):
                    edge = _propose(before, even, low, high, uniform(state))
                    height = uniform(state + STEP) * (ceiling + excess)
                    state += STEP + STEP
                    if height >= ceiling:
                        edge = back
                        break
                    if targets[edge] == previous:
                        bias = 1 / p
                    elif height < floor:  # accepted wherever it leads, so there is no need to look
                        break
                    else:
                        near = _find(targets, starts[previous], starts[previous + 1], targets[edge]) >= 0
                        bias = 1.0 if near else 1 / q
                    if height < bias:
                        break
                else:
                    edge = _exact_step(edges, previous, taken[walk], p, q, mix(state))
            walks[walk, step], taken[walk], states[walk] = targets[edge], edge, state
    return walks


@njit(cache=True, nogil=True, inline="always")
def _last_at_most(values: Floats | Ints, low: int, high: int, value: float) -> int:
    """Binary search without branches, since a random search would mispredict half of them."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * int(values[np.uint64(low + half)] <= value)
        size -= half
    return low


@njit(cache=True, nogil=True, inline="always")
def _find(targets: Ints, low: int, high: int, node: int) -> int:
    edge = _last_at_most(targets, low, high, node)
    return edge if low < high and targets[edge] == node else -1


@njit(cache=True, nogil=True, inline="always")
def _propose(before: Floats, even: bool, low: int, high: int, chance: float) -> int:
    if even:
        return low + int(chance * (high - low))
    return _last_at_most(before, low, high, before[low] + chance * (before[high] - before[low]))


@njit(cache=True, nogil=True)
def _exact_step(edges: Edges, previous: int, taken: int, p: float, q: float, state: np.uint64) -> int:
    """Choose among going back, staying near and moving away by their total weights, then an edge of the kind."""
    starts, targets, before, shared, _ = edges
    low, high = starts[targets[taken]], starts[targets[taken] + 1]
    if np.isnan(shared[taken]):  # threads that race here write the same number
        shared[taken] = _scan_near(edges, previous, low, high, np.inf)[1]
    back = _find(targets, low, high, previous)
    returning = before[back + 1] - before[back] if back >= 0 else 0.0
    near = shared[taken]
    away = max(before[high] - before[low] - returning - near, 0.0)
    chance = uniform(state) * (returning / p + near + away / q)
    if chance < returning / p:
        return back
    if chance < returning / p + near:
        return _scan_near(edges, previous, low, high, chance - returning / p)[0]
    for _trial in range(high - low):
        state += STEP
        point = before[low] + uniform(state) * (near + away)
        point += returning if back >= 0 and point >= before[back] else 0.0
        edge = _last_at_most(before, low, high, point)
        if edge != back and _find(targets, starts[previous], starts[previous + 1], targets[edge]) < 0:
            return edge
    remaining, chosen = uniform(state + STEP) * away, low
    for edge in range(low, high):
        if edge != back and _find(targets, starts[previous], starts[previous + 1], targets[edge]) < 0:
            remaining, chosen = remaining - (before[edge + 1] - before[edge]), edge
            if remaining < 0:
                break
    return int(chosen)


@njit(cache=True, nogil=True)
def _scan_near(edges: Edges, previous: int, low: int, high: int, enough: float) -> tuple[int, float]:
    """Add up the edges of a row that lead to neighbours of `previous`; stop at the one that passes `enough`.

    It goes through the shorter of the two rows, so a hub costs no more than the node beside it.
    """
    starts, targets, before, _, _ = edges
    first, last = starts[previous], starts[previous + 1]
    own, total, chosen = high - low <= last - first, 0.0, low
    for each in range(low, high) if own else range(first, last):
        found = (
            _find(targets, first, last, targets[each]) if own else _find(targets, low, high, targets[each])
        )
        if found >= 0:
            chosen = each if own else found
            total += before[chosen + 1] - before[chosen]
            if total > enough:
                break
    return chosen, total

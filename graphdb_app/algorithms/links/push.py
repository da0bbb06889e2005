"""Random walks with restart by local push (Andersen, Chung and Lang 2006), at a bounded cost per walk."""

from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.pairs import Pairs, structure
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import with_values

EXACT = 1e-12
"""A walk is finished when no node holds more unspent probability than this per edge."""


def transitions(weights: Pairs) -> Pairs:
    """In double precision, which the kernels are compiled for."""
    return matrices.transitions(with_values(weights, np.asarray(weights.data, float)))


def each_alone(sources: Ints, size: int) -> Pairs:
    """A restart vector for each source."""
    count = len(sources)
    entries = (np.ones(count), sources.astype(np.int32), np.arange(count + 1, dtype=np.int32))
    return sparse.csr_array(entries, shape=(count, size))


def restart_walks(steps: Pairs, restarts: Pairs, restart: float, effort: int) -> Pairs:
    """For each row r of `restarts`, which sums to 1, the p that solves p = restart·r + (1 − restart)·p·steps.

    The largest unspent probabilities are passed on first, in sweeps, until p is exact or a sweep ends with
    `effort` edges followed. A walk at a dead end restarts. No row of `steps` may hold a node twice.
    """
    return _pushed(steps, restarts, 1 - restart, effort, as_shares=True)


def walks_from(steps: Pairs, restart: float, effort: int, sources: Ints) -> Pairs:
    """`restart_walks` from each source alone."""
    return restart_walks(steps, each_alone(sources, steps.shape[0]), restart, effort)


def visits(steps: Pairs, starts: Pairs, onward: float, effort: int) -> Pairs:
    """For each row r of `starts`, the sum of r·(onward·steps)ᵏ over k = 0, 1, 2, ..., which must converge."""
    return _pushed(steps, starts, onward, effort, as_shares=False)


def _pushed(steps: Pairs, starts: Pairs, onward: float, effort: int, as_shares: bool) -> Pairs:
    size, walks = steps.shape[0], starts.shape[0]
    graph = (*structure(steps), np.asarray(steps.data, float))
    seeds = (*structure(starts), np.asarray(starts.data, float))
    ends, done = np.zeros(walks + 1, np.int32), 0
    nodes, values = np.empty(0, np.int32), np.empty(0)
    while done < walks:
        # How far the walks reach is not known beforehand, so the kernel stops when it may run out of room.
        room = size + 1 + max(ends[done], (walks - done) * min(size, effort))
        kept, found = slice(ends[done]), (np.empty(ends[done] + room), np.empty(ends[done] + room, np.int32))
        found[0][kept], found[1][kept] = values[kept], nodes[kept]
        values, nodes = found
        done = _push(graph, seeds, onward, effort, as_shares, done, (values, nodes, ends))
    return sparse.csr_array((values[: ends[-1]], nodes[: ends[-1]], ends), shape=starts.shape)


@njit(cache=True, nogil=True)
def _push(graph: Any, seeds: Any, onward: float, effort: int, as_shares: bool, done: int, found: Any) -> int:
    starts, targets, steps = graph
    seed_starts, seed_nodes, shares = seeds
    values, nodes, ends = found
    size = len(starts) - 1
    # A walk's nodes are numbered from 1 as it reaches them, so that its sweeps read adjacent memory.
    slot, reached, known = np.zeros(size, np.uint32), np.empty(size + 2, np.uint32), np.empty(size, np.uint32)
    spent, unspent, degree = np.empty(size + 2), np.empty(size + 2), np.empty(size + 2)
    for walk in range(done, len(ends) - 1):
        if ends[walk] + size > len(nodes):
            return walk
        count = 0
        for at in range(seed_starts[walk], seed_starts[walk + 1]):
            count += 1
            slot[seed_nodes[at]], reached[count] = count, seed_nodes[at]
            spent[count], unspent[count], degree[count] = (
                0,
                shares[at],
                0,
            )  # so that each is passed on at once
        work, threshold, moving = 0, 1.0, True
        while work < effort and moving:
            here, moving = 0, threshold > EXACT
            while here < count:
                here += 1
                if unspent[np.uint64(here)] <= threshold * degree[np.uint64(here)]:
                    continue
                first, last = starts[reached[here]], starts[reached[here] + 1]
                mass, moving, work = unspent[here] * onward, True, work + last - first
                spent[here] += unspent[here]
                unspent[here], degree[here] = 0, last - first if last - first <= effort else np.inf
                # The reads that miss the cache have loops of their own, in which they can overlap.
                for at in range(np.uint64(last - first)):
                    known[at] = slot[np.uint32(targets[np.uint64(first) + at])]
                before = count
                for at in range(np.uint64(last - first)):
                    target, new = np.uint32(targets[np.uint64(first) + at]), known[at] == 0
                    reached[np.uint64(count + 1)] = target
                    count += new
                    slot[target] = known[at] = known[at] + new * count
                for place in range(np.uint64(before + 1), np.uint64(count + 1)):
                    ties = starts[reached[place] + np.uint32(1)] - starts[reached[place]]
                    spent[place], unspent[place], degree[place] = 0, 0, ties if ties <= effort else np.inf
                for at in range(np.uint64(last - first)):
                    unspent[known[at]] += mass * steps[np.uint64(first) + at]
            threshold = max(threshold / 2, EXACT)
        # All visits, made or still due. What dead ends swallowed would have restarted, which only scales them.
        total = 0.0
        for here in range(1, count + 1):
            total += spent[here] + unspent[here] / (1 - onward)
        for here in range(1, count + 1):
            nodes[ends[walk] + here - 1] = reached[here]
            values[ends[walk] + here - 1] = (spent[here] + unspent[here]) / (total if as_shares else 1.0)
            slot[reached[here]] = 0
        ends[walk + 1] = ends[walk] + count
    return len(ends) - 1

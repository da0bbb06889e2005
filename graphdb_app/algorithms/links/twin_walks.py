"""The plain and the supervised restart walk of `auto`, pushed together, so that each tie is read only once."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.candidates import RESTART as PLAIN_RESTART
from graphdb_app.algorithms.links.candidates import closeness
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pairs import Pairs, structure
from graphdb_app.algorithms.links.simple import RESTART as LEARNED_RESTART
from graphdb_app.base.arrays import Floats, Ints

EFFORT = 1500
SETTLED = 1e-6
"""The walks are finished when no node holds more unspent probability than this per tie."""


class Walked(NamedTuple):
    plain: Pairs
    """For each source, the share of its time that the walk spends at each node that it reached."""
    learned: Floats
    """The same of the supervised walk, for each entry of `plain`."""


class TwinWalks:
    def __init__(self, history: History, learned_steps: Floats) -> None:
        self.starts, self.contacts = structure(history.ties)
        self.steps = np.empty((len(self.contacts), 2), np.float32)
        """For each tie and each walk, the chance of going on by it."""
        np.multiply(history.steps(closeness(history)), 1 - PLAIN_RESTART, out=self.steps[:, 0])
        np.multiply(learned_steps, 1 - LEARNED_RESTART, out=self.steps[:, 1])

    def __call__(self, sources: Ints) -> Walked:
        """As in `push.restart_walks`, the largest unspent probabilities are passed on first, in sweeps."""
        restarts = PLAIN_RESTART, LEARNED_RESTART
        given = self.starts, self.contacts, self.steps, restarts, EFFORT, sources.astype(np.int64)
        ends, nodes, plain, learned = _pushed(*given)
        return Walked(sparse.csr_array((plain, nodes, ends), (len(sources), len(self.starts) - 1)), learned)


@njit(cache=True, nogil=True)
def _pushed(starts: Any, contacts: Any, steps: Any, restarts: Any, effort: int, sources: Any) -> Any:
    size, one = len(starts) - 1, np.uint64(1)
    # A walk's nodes are numbered from 1 as it reaches them, so that its sweeps read adjacent memory.
    slot, reached = np.zeros(size, np.uint32), np.empty(size + 2, np.uint32)
    spent, unspent = np.empty((size + 2, 2), np.float32), np.empty((size + 2, 2), np.float32)
    degree = np.empty(size + 2, np.float32)  # 1 until it is looked up, for a node that might be due
    spent[1], unspent[1], degree[1], ready = (
        0,
        0,
        1,
        2,
    )  # the other rows are cleared when they are first needed
    ends, room = np.zeros(len(sources) + 1, np.int32), len(sources) * min(size, effort)
    nodes, plain, learned = np.empty(room, np.int32), np.empty(room), np.empty(room, np.float32)
    for walk in range(len(sources)):
        count, slot[sources[walk]], reached[1] = one, 1, sources[walk]
        unspent[1, 0] = unspent[1, 1] = 1
        work, threshold = 0, np.float32(1)
        while work < effort and threshold > SETTLED:
            here = np.uint64(0)
            while here < count:
                here += one
                mass, learned_mass = unspent[here, 0], unspent[here, 1]
                if mass + learned_mass <= threshold * degree[here]:
                    continue
                first, last = starts[reached[here]], starts[reached[here] + one]
                degree[here] = last - first if last - first <= effort else np.inf
                if work and mass + learned_mass <= threshold * degree[here]:
                    continue
                work += last - first
                while ready <= min(np.int64(count) + last - first, size):
                    spent[ready], unspent[ready], degree[ready] = 0, 0, 1
                    ready += 1
                spent[here, 0] += mass
                spent[here, 1] += learned_mass
                unspent[here, 0] = unspent[here, 1] = 0
                for at in range(np.uint64(first), np.uint64(last)):
                    node = np.uint32(contacts[at])
                    new = np.uint64(slot[node] == 0)
                    reached[count + one] = node
                    count += new
                    place = slot[node] = slot[node] + new * count
                    unspent[place, 0] += mass * steps[at, 0]
                    unspent[place, 1] += learned_mass * steps[at, 1]
            threshold /= np.float32(2)
        begin = np.uint64(ends[walk])
        ends[walk + 1] = begin + count
        if ends[walk + 1] > len(nodes):
            nodes, plain, learned = _doubled(nodes, count), _doubled(plain, count), _doubled(learned, count)
        here = np.uint64(0)
        for at in range(begin, begin + count):
            here += one
            nodes[at], slot[reached[here]], degree[here] = reached[here], 0, 1
            plain[at] = (spent[here, 0] + unspent[here, 0]) * restarts[0]
            learned[at] = (spent[here, 1] + unspent[here, 1]) * restarts[1]
            spent[here, 0] = spent[here, 1] = unspent[here, 0] = unspent[here, 1] = 0
    return ends, nodes[: ends[-1]], plain[: ends[-1]], learned[: ends[-1]]


@njit(cache=True, nogil=True)
def _doubled(values: Any, least: Any) -> Any:
    longer = np.empty(2 * len(values) + np.int64(least), values.dtype)
    longer[: len(values)] = values
    return longer

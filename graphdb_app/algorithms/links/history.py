"""What is known of each pair and each person: how much contact, how lately, and since when.

Ages are measured on the graph's own clock, as the share of its history that came later: 0 is now and 1 the
beginning. Ten days and thirty years of records then read alike, and neither a holiday nor a false date
in 1979 stretches the scale.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.pairs import Pairs, structure
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.graph.core import Graph, pair_keys

LATEST, RECENT, LASTING = 0.015, 0.06, 0.25
"""Half-lives, as shares of the history."""


class History:
    """A pair is two people who have met. `ties` holds each pair both ways, whatever its direction.

    Values are worked out for each pair, in float32, and `spread` gives them for each entry of `ties`.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.size = graph, graph.size
        self.real = (graph.source != graph.target) & (graph.weight != 0)
        """Which of the graph's events count. Values per event are for these alone."""
        self.source, self.target = graph.source[self.real], graph.target[self.real]
        self.time = np.fmax(graph.time[self.real], -np.inf)
        keys, self._pair = _numbered(pair_keys(self.source, self.target, False))
        self.pairs = len(keys)
        self.low, self.high = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
        """The two ends of each pair."""
        starts, self.far, self.pair_of_tie = _both_ways(self.low, self.high, self.size)
        self.ties: Pairs = sparse.csr_array(
            (np.ones(len(self.far), np.float32), self.far, starts), shape=(self.size, self.size)
        )
        self.degree: Ints = np.diff(starts)
        self._contact: dict[float, Floats] = {}

    @property
    def near(self) -> Ints:
        return row_numbers(self.ties)

    def spread(self, by_pair: Any) -> Any:
        return by_pair.take(self.pair_of_tie, axis=0)

    def by_pair(self, values: Floats | Bools) -> Floats:
        """A value per event, summed for each pair."""
        return np.bincount(self._pair, values, self.pairs).astype(float, copy=False)

    def by_tie(self, values: Floats) -> Floats:
        """A value per event, summed for each tie."""
        return np.asarray(self.spread(self.by_pair(values)))

    def by_node(self, values: Floats | Bools) -> Floats:
        """A value per pair, summed for each node."""
        return np.asarray(_summed_at_ends(self.low, self.high, np.asarray(values, np.float32), self.size))

    def least_by_node(self, values: Floats) -> Floats:
        """For values per pair of at most 1, which is what a loner gets."""
        least = np.ones(self.size, values.dtype)
        for end in (self.low, self.high):
            np.minimum.at(least, end, values)
        return least.astype(float)

    def steps(self, strengths: Floats) -> Floats:
        """For each tie, the chance that a walk at its near end takes it, from a strength per pair."""
        chances: Floats = self.spread(strengths)
        chances /= np.repeat(self.by_node(strengths).astype(chances.dtype), self.degree)
        return chances

    @cached_property
    def dated(self) -> bool:
        return bool(self.time.min(initial=np.inf) < self.time.max(initial=-np.inf))

    @cached_property
    def amount(self) -> Floats:
        """Each event's weight, in units of the median one."""
        if not self.graph.weighted or not len(self.time):
            return np.ones(len(self.time))
        self.graph.check_weights()
        weight = self.graph.weight[self.real]
        return np.asarray(np.clip(weight / np.median(weight), 1e-6, 1e6))

    @cached_property
    def moment(self) -> Ints:
        """For each event, how many different times came before its own."""
        return _numbered(self.time)[1]

    @cached_property
    def age(self) -> Floats:
        """For each event, the mean of the shares of events and of first meetings that came later."""
        events = np.bincount(self.moment)
        first = np.full(self.pairs, len(events), np.int32)
        np.minimum.at(first, self._pair, self.moment)
        meetings = np.bincount(first, minlength=len(events))
        passed = events.cumsum() / max(len(self.time), 1) + meetings.cumsum() / max(self.pairs, 1)
        return np.asarray((1 - passed / 2).astype(np.float32)[self.moment])

    @cached_property
    def first_age(self) -> Floats:
        """The age of each pair's first event."""
        oldest = np.zeros(self.pairs, np.float32)
        np.maximum.at(oldest, self._pair, self.age)
        return oldest

    @cached_property
    def last_age(self) -> Floats:
        latest = np.ones(self.pairs, np.float32)
        np.minimum.at(latest, self._pair, self.age)
        return latest

    def contact(self, half_life: float = np.inf) -> Floats:
        """The weight of each pair's events, each halved for every half-life of its age."""
        if half_life not in self._contact:
            sums = self.by_pair(self.amount * fading(self.age, half_life))
            self._contact[half_life] = sums.astype(np.float32)
        return self._contact[half_life]

    def newness(self, half_life: float) -> Floats:
        """1 for a pair that has just met, halved for every half-life since."""
        return fading(self.first_age, half_life)

    @cached_property
    def walkable(self) -> Bools:
        """The ties that lead from their near end to their far end."""
        if not self.graph.directed:
            return np.ones(len(self.far), bool)
        used = np.zeros((self.pairs, 2), bool)
        used[self._pair, (self.source > self.target).view(np.int8)] = True
        return np.asarray(used[self.pair_of_tie, (self.near > self.far).view(np.int8)])

    @cached_property
    def shared(self) -> Floats:
        """How many contacts each pair has in common."""
        return np.asarray(_shared_contacts(*structure(self.ties), self.pair_of_tie))

    def codes(self, name: str) -> Ints:
        """A number for each value of a property of the nodes; -1 where it is missing."""
        if name not in self.graph.nodes:
            return np.full(self.size, -1, np.int32)
        return np.asarray(pd.factorize(self.graph.nodes[name].astype("str"))[0], np.int32)


def _numbered(values: Any) -> tuple[Any, Ints]:
    """The distinct values in order, and the place of each value among them."""
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, places.astype(np.int32)


def fading(age: Floats, half_life: float) -> Floats:
    return np.asarray(np.exp(age * (-math.log(2) / half_life)))  # unlike exp2, it runs on vectors


def alike(codes: Ints, one: Ints, other: Ints) -> Bools:
    own = codes[one]
    return np.asarray((own == codes[other]) & (own >= 0))


@njit(cache=True, nogil=True)
def _both_ways(low: Any, high: Any, size: int) -> Any:
    """Where each node's ties start, their far ends and their pairs. Sorted pairs give sorted rows."""
    starts = np.zeros(size + 1, np.int32)
    for pair in range(len(low)):
        starts[low[pair] + 1] += 1
        starts[high[pair] + 1] += 1
    starts = starts.cumsum().astype(np.int32)
    free, far, pairs = starts.copy(), np.empty(2 * len(low), np.int32), np.empty(2 * len(low), np.int32)
    for pair in range(len(low)):
        for one, other in ((low[pair], high[pair]), (high[pair], low[pair])):
            far[free[one]], pairs[free[one]] = other, pair
            free[one] += 1
    return starts, far, pairs


@njit(cache=True, nogil=True)
def _summed_at_ends(low: Any, high: Any, values: Any, size: int) -> Any:
    sums = np.zeros(size)
    for pair in range(len(values)):
        sums[np.uint32(low[pair])] += values[pair]
        sums[np.uint32(high[pair])] += values[pair]
    return sums


@njit(cache=True, nogil=True)
def _shared_contacts(starts: Any, contacts: Any, pairs: Any) -> Any:
    # Each tie is counted once, from its better-known end, so that a hub's list is read only once.
    shared, marked = np.zeros(len(contacts) // 2, np.float32), np.zeros(len(starts), np.int32)
    for node in range(len(starts) - 1):
        for at in range(starts[node], starts[node + 1]):
            marked[contacts[at]] = node + 1
        for at in range(starts[node], starts[node + 1]):
            other = contacts[at]
            more = starts[node + 1] - starts[node] - (starts[other + 1] - starts[other])
            if more > 0 or (more == 0 and other < node):
                count = 0
                for third in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                    count += marked[np.uint32(contacts[third])] == node + 1
                shared[pairs[at]] = count
    return shared

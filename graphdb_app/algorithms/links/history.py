"""What is known of each tie and each person: how much contact, how lately, and since when.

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
from graphdb_app.base.matrices import row_numbers, with_values
from graphdb_app.graph.core import Graph, pair_keys

LATEST, RECENT, LASTING = 0.015, 0.06, 0.25
"""Half-lives, as shares of the history."""


class History:
    """Values per tie follow the entries of `ties`, which holds each pair both ways, whatever its direction.

    They are most of the memory that a method needs, so they are float32 and only those per pair are kept.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.size = graph, graph.size
        self.real = (graph.source != graph.target) & (graph.weight != 0)
        """Which of the graph's events count. Values per event are for these alone."""
        self.source, self.target = graph.source[self.real], graph.target[self.real]
        self.time = np.nan_to_num(graph.time[self.real], nan=-np.inf)
        keys, self._pair = _numbered(pair_keys(self.source, self.target, False))
        self._pairs = len(keys)
        low, high = (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
        # In this order each row comes out sorted.
        ends = (np.concatenate([high, low]), np.concatenate([low, high]))
        numbers = np.tile(np.arange(len(keys), dtype=np.int32), 2)
        numbered = sparse.csr_array((numbers, ends), shape=(self.size, self.size))
        self._pair_of_tie = numbered.data
        self._contact: dict[float, Floats] = {}
        self.ties: Pairs = with_values(numbered, np.ones(numbered.nnz, np.float32))
        self.near: Ints = row_numbers(numbered)
        self.far: Ints = numbered.indices
        self.degree: Ints = np.diff(numbered.indptr)

    def by_tie(self, values: Floats) -> Floats:
        """A value per event, summed for each tie."""
        return self._spread(np.bincount(self._pair, values, self._pairs).astype(float))

    def by_node(self, values: Floats) -> Floats:
        """A value per tie, summed for each node."""
        return self._reduced(np.add, values, 0)

    def least_by_node(self, values: Floats) -> Floats:
        """For values of at most 1, which is what a loner gets."""
        return self._reduced(np.minimum, values, 1)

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
        first = np.full(self._pairs, len(events), np.int32)
        np.minimum.at(first, self._pair, self.moment)
        meetings = np.bincount(first, minlength=len(events))
        passed = events.cumsum() / max(len(self.time), 1) + meetings.cumsum() / max(self._pairs, 1)
        return np.asarray((1 - passed / 2).astype(np.float32)[self.moment])

    @cached_property
    def first_age(self) -> Floats:
        """The age of each tie's first event."""
        oldest = np.zeros(self._pairs, np.float32)
        np.maximum.at(oldest, self._pair, self.age)
        return self._spread(oldest)

    @cached_property
    def last_age(self) -> Floats:
        latest = np.ones(self._pairs, np.float32)
        np.minimum.at(latest, self._pair, self.age)
        return self._spread(latest)

    def contact(self, half_life: float = np.inf) -> Floats:
        """The weight of each tie's events, each halved for every half-life of its age."""
        if half_life not in self._contact:
            sums = np.bincount(self._pair, self.amount * fading(self.age, half_life), self._pairs)
            self._contact[half_life] = sums.astype(np.float32)
        return self._spread(self._contact[half_life])

    def newness(self, half_life: float) -> Floats:
        """1 for a tie that has just begun, halved for every half-life since."""
        return fading(self.first_age, half_life)

    @cached_property
    def walkable(self) -> Bools:
        """The ties that lead from their near end to their far end."""
        if not self.graph.directed:
            return np.ones(len(self.far), bool)
        used = np.zeros((self._pairs, 2), bool)
        used[self._pair, (self.source > self.target).view(np.int8)] = True
        return np.asarray(used[self._pair_of_tie, (self.near > self.far).view(np.int8)])

    @cached_property
    def shared(self) -> Floats:
        """How many contacts the ends of each tie have in common."""
        return self._spread(_shared_contacts(*structure(self.ties), self._pair_of_tie))

    def codes(self, name: str) -> Ints:
        """A number for each value of a property of the nodes; -1 where it is missing."""
        if name not in self.graph.nodes:
            return np.full(self.size, -1, np.int32)
        return np.asarray(pd.factorize(self.graph.nodes[name].astype("str"))[0], np.int32)

    def _spread(self, by_pair: Floats) -> Floats:
        return np.asarray(by_pair[self._pair_of_tie])

    def _reduced(self, operation: np.ufunc, values: Floats, loners: float) -> Floats:
        result, tied = np.full(self.size, loners, float), self.degree > 0
        result[tied] = operation.reduceat(values, self.ties.indptr[:-1][tied])
        return result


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

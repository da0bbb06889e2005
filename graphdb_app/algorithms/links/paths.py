"""Paths of two and three steps between people, under several weightings of the ties at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import njit

from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pairs import Pairs
from graphdb_app.base.arrays import Floats, Ints

LANES = 8
"""Weightings that are followed together, as one vector operation per tie."""
WIDEST = 250
"""Paths follow only this many of a person's ties, the latest, so that a hub costs no more than that."""


class Paths:
    def __init__(self, history: History, weightings: Iterable[Floats]) -> None:
        """Each of up to `LANES` weightings gives every tie a weight, the same both ways."""
        wide = np.flatnonzero((history.degree > WIDEST)[history.near])
        by_age = wide[np.lexsort((history.last_age[wide], history.near[wide]))]
        kept = np.ones(len(history.far), bool)
        kept[by_age[wide - history.ties.indptr[history.near[wide]] >= WIDEST]] = False
        self.starts = np.append(0, np.minimum(history.degree, WIDEST).cumsum()).astype(np.uint64)
        self.contacts = history.far[kept].astype(np.uint32)
        self.weights = np.zeros((len(self.contacts), LANES), np.float32)
        for lane, weights in enumerate(weightings):
            self.weights[:, lane] = weights[kept]

    def between(self, sources: Ints, pairs: Pairs) -> Floats:
        """Entry [steps − 2, weighting, pair] sums, over the pair's paths, the product of their weights."""
        wanted = (sources.astype(np.int64), pairs.indptr.astype(np.int64), pairs.indices.astype(np.int64))
        return np.asarray(_between(self.starts, self.contacts, self.weights, *wanted))


@njit(cache=True, nogil=True, fastmath=True)
def _between(starts: Any, contacts: Any, weights: Any, sources: Any, pair_starts: Any, targets: Any) -> Any:
    found = np.empty((2, LANES, len(targets)), np.float32)
    # Nodes two steps away are numbered from 1 as they are reached. Row 0 stands for all others and stays 0.
    room = min(len(starts), WIDEST**2 + 1) + 1
    slot, reached = np.zeros(len(starts), np.uint32), np.empty(room, np.uint32)
    two, first, three = (
        np.zeros((room, LANES), np.float32),
        np.empty(LANES, np.float32),
        np.empty(LANES, np.float32),
    )
    places, ties = np.empty(WIDEST + 1, np.uint32), np.empty(WIDEST + 1, np.uint64)
    for row in range(len(sources)):
        count = 0
        for step in range(starts[sources[row]], starts[sources[row] + 1]):
            for lane in range(LANES):
                first[lane] = weights[step, lane]
            for at in range(starts[contacts[step]], starts[np.int64(contacts[step]) + 1]):
                node = contacts[at]
                new = slot[node] == 0
                reached[count + 1] = node
                count += new
                place = slot[node] = np.uint32(slot[node] + new * count)
                for lane in range(LANES):
                    two[place, lane] += first[lane] * weights[at, lane]
        for pair in range(pair_starts[row], pair_starts[row + 1]):
            for lane in range(LANES):
                three[lane] = 0
            # Most of a target's ties are on no path. They are sifted out first, without a branch.
            useful = np.uint64(0)
            for at in range(starts[targets[pair]], starts[targets[pair] + 1]):
                place = places[useful] = slot[contacts[at]]
                ties[useful] = at
                useful += np.uint64(place != 0)
            for each in range(useful):
                place, at = places[each], ties[each]
                for lane in range(LANES):
                    three[lane] += two[place, lane] * weights[at, lane]
            for lane in range(LANES):
                found[0, lane, pair], found[1, lane, pair] = two[slot[targets[pair]], lane], three[lane]
        for used in range(1, count + 1):
            slot[reached[used]] = 0
            for lane in range(LANES):
                two[used, lane] = 0
    return found

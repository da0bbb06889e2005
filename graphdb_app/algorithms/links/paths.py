"""Paths of two and three steps between people, under several weightings of the ties at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.extending import intrinsic

from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pairs import Pairs
from graphdb_app.base.arrays import Floats, Ints

LANES = 8
"""Weightings that are followed together, as one vector operation per tie."""
WIDEST = 250
"""Paths follow only this many of a person's ties, the latest, so that a hub costs no more than that.
Its square must fit 16 bits."""


class Paths:
    def __init__(self, history: History, weightings: Iterable[Floats]) -> None:
        """Each of up to `LANES` weightings gives every pair a weight, which is kept to three digits."""
        kept = _latest(history.ties.indptr, history.pair_of_tie, history.last_age)
        self.starts = np.append(0, np.minimum(history.degree, WIDEST).cumsum()).astype(np.uint64)
        self.contacts = history.far[kept].view(np.uint32)
        # The upper half of each float32 (bfloat16), since these weights are most of the memory that `auto` needs.
        by_pair = np.zeros((history.pairs, LANES), np.uint16)
        for lane, weights in enumerate(weightings):
            by_pair[:, lane] = (np.asarray(weights, np.float32).view(np.uint32) + 0x8000) >> 16
        self.weights = by_pair.take(history.pair_of_tie[kept], axis=0)

    def between(self, sources: Ints, pairs: Pairs) -> Floats:
        """Entry [steps − 2, weighting, pair] sums, over the pair's paths, the product of their weights."""
        wanted = (sources.astype(np.int64), pairs.indptr.astype(np.int64), pairs.indices.astype(np.int64))
        return np.asarray(_between(self.starts, self.contacts, self.weights, *wanted))


@njit(cache=True, nogil=True)
def _latest(starts: Any, pairs: Any, age: Any) -> Any:
    """Which ties are among the `WIDEST` latest of their near end."""
    kept = np.ones(len(pairs), np.bool_)
    for node in range(len(starts) - 1):
        if starts[node + 1] - starts[node] > WIDEST:
            for at in np.argsort(age[pairs[starts[node] : starts[node + 1]]], kind="mergesort")[WIDEST:]:
                kept[starts[node] + at] = False
    return kept


def _lane_product(typing: Any, sums: Any, sum: Any, factors: Any, factor: Any, weights: Any, tie: Any) -> Any:
    """sums[sum] += factors[factor] * weights[tie], on all lanes at once. Numba does not vectorise so short a loop."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        def row(at: int, of: Any) -> Any:
            array = context.make_array(signature.args[at])(context, builder, given[at])
            number = context.cast(builder, given[at + 1], signature.args[at + 1], types.int64)
            return builder.gep(builder.bitcast(array.data, ir.VectorType(of, LANES).as_pointer()), [number])

        floats, whole = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
        halves = builder.zext(builder.load(row(4, ir.IntType(16)), align=2), whole)
        weight = builder.bitcast(builder.shl(halves, ir.Constant(whole, [16] * LANES)), floats)
        product = builder.fmul(builder.load(row(2, ir.FloatType()), align=4), weight)
        total = row(0, ir.FloatType())
        builder.store(builder.fadd(builder.load(total, align=4), product), total, align=4)

    return types.void(sums, sum, factors, factor, weights, tie), emit


_add_product: Any = intrinsic(_lane_product)


@njit(cache=True, nogil=True)
def _between(starts: Any, contacts: Any, weights: Any, sources: Any, pair_starts: Any, targets: Any) -> Any:
    found = np.empty((2, LANES, len(targets)), np.float32)
    # Nodes two steps away are numbered from 1 as they are reached. Row 0 stands for all others and stays 0.
    room = min(len(starts), WIDEST**2 + 1) + 1
    slot, reached = np.zeros(len(starts), np.uint16), np.empty(room, np.uint32)
    two, ones = np.zeros((room, LANES), np.float32), np.ones((1, LANES), np.float32)
    first, three = np.empty((1, LANES), np.float32), np.empty((1, LANES), np.float32)
    places, ties = np.empty(WIDEST + 1, np.uint16), np.empty(WIDEST + 1, np.uint64)
    for row in range(len(sources)):
        count = 0
        for step in range(starts[sources[row]], starts[sources[row] + 1]):
            for lane in range(LANES):
                first[0, lane] = 0
            _add_product(first, 0, ones, 0, weights, step)
            for at in range(starts[contacts[step]], starts[np.int64(contacts[step]) + 1]):
                node = contacts[at]
                new = slot[node] == 0
                reached[np.uint64(count + 1)] = node
                count += new
                place = slot[node] = np.uint16(slot[node] + new * count)
                _add_product(two, place, first, 0, weights, at)
        for pair in range(pair_starts[row], pair_starts[row + 1]):
            for lane in range(LANES):
                three[0, lane] = 0
            # Most of a target's ties are on no path. They are sifted out first, without a branch.
            useful = np.uint64(0)
            for at in range(starts[targets[pair]], starts[targets[pair] + 1]):
                place = places[useful] = slot[contacts[at]]
                ties[useful] = at
                useful += np.uint64(place != 0)
            for each in range(useful):
                _add_product(three, 0, two, places[each], weights, ties[each])
            for lane in range(LANES):
                found[0, lane, pair], found[1, lane, pair] = two[slot[targets[pair]], lane], three[0, lane]
        for used in range(1, count + 1):
            slot[reached[used]] = 0
            for lane in range(LANES):
                two[used, lane] = 0
    return found

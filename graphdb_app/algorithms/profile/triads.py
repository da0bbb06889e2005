"""Connected threes of nodes, by kind."""

from itertools import product

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.centrality.triangles import triangles, upward
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import row_numbers

OUT, IN, BOTH = 1, 2, 3
"""A tie as one of its ends sees it."""
REVERSED = {OUT: IN, IN: OUT, BOTH: BOTH}
OPEN = {
    (OUT, OUT): "021D",
    (IN, IN): "021U",
    (OUT, IN): "021C",
    (IN, BOTH): "111D",
    (OUT, BOTH): "111U",
    (BOTH, BOTH): "201",
}
"""Holland and Leinhardt's (1976) name for a triad with two ties, by how its middle node sees them."""
CLOSED = ("030T", "030C", "120D", "120U", "120C", "210", "300")


def census(ties: sparse.csr_array) -> dict[str, int]:
    """How many there are of each of the 13 connected triads, in a matrix of ones with no diagonal.

    Open ones are never listed: they are each node's pairs of ties, less those that a triangle closes.
    """
    seen = sparse.csr_array(OUT * ties + IN * ties.T).astype(np.int8)
    held = {
        way: np.bincount(row_numbers(seen)[seen.data == way], minlength=ties.shape[0]) for way in REVERSED
    }
    counts = dict.fromkeys([*OPEN.values(), *CLOSED], 0)
    for (one, other), name in OPEN.items():
        counts[name] = int(
            (held[one] * (held[one] - 1) // 2 if one == other else held[one] * held[other]).sum()
        )
    found = _kinds(seen)
    for ab, bc, ac in product(REVERSED, repeat=3):
        ends = ((ab, ac), (REVERSED[ab], bc), (REVERSED[bc], REVERSED[ac]))
        corners = [OPEN[min(pair), max(pair)] for pair in ends]
        counts[_closed(corners)] += int(found[ab, bc, ac])
        for corner in corners:
            counts[corner] -= int(found[ab, bc, ac])
    return counts


def by_negative_ties(signs: sparse.csr_array) -> list[int]:
    """How many triangles of a symmetric matrix of ±1 have 0, 1, 2 and 3 negative ties."""
    negative = signs.astype(np.int8)
    negative.data = 1 + (negative.data < 0).astype(np.int8)
    found = _kinds(negative)[1:3, 1:3, 1:3]
    return [int(found[np.indices(found.shape).sum(axis=0) == count].sum()) for count in range(4)]


def _kinds(codes: sparse.csr_array) -> Ints:
    """Triangles counted by the codes, from 1 to 3, of their ties ab, bc and ac."""
    pairs, found = upward(codes), np.zeros(64, np.int64)
    for ab, bc, ac in triangles(pairs):
        found += np.bincount(16 * pairs.data[ab] + 4 * pairs.data[bc] + pairs.data[ac], minlength=64)
    return found.reshape(4, 4, 4)


def _closed(corners: list[str]) -> str:
    if "201" in corners:
        return "300" if corners.count("201") == 3 else "210"
    one_way = [corner for corner in corners if corner.startswith("021")]
    if len(one_way) == 1:
        return "120" + one_way[0][-1]
    return "030T" if "021D" in corners else "030C"

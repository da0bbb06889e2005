"""Who dealt with the same person at about the same time.

An occasion is a person in a period, such as the sender of one e-mail; those they dealt with took part.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.history import LASTING, History, fading
from graphdb_app.algorithms.links.pairs import Pairs, structure
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.graph.people import LARGEST_GROUP

SPELLS = 100
"""The history is cut into this many spells."""
LATEST = 200
"""Only so many of a person's occasions count, which bounds the cost."""


class Occasions(NamedTuple):
    took_part: Pairs
    """Ones, with a row for each person and a column for each occasion."""
    brought: Pairs
    """The same transposed, and weighted by the occasion's age and size."""
    total: Floats
    """The worth of all of a person's occasions."""

    def together(self, sources: Ints, pairs: Pairs) -> Floats:
        """The entries of `took_part[sources] @ brought` at those of `pairs`."""
        factors = *structure(self.took_part), *structure(self.brought), self.brought.data
        return np.asarray(_together(*factors, sources.astype(np.int64), *structure(pairs)))


def occasions(history: History) -> Iterator[tuple[str, Occasions]]:
    """With a moment as the period, and with a spell."""
    dealings = _dealings(history)
    age = np.zeros(dealings.shape[1], np.float32)
    age[history.moment] = history.age
    yield "moment", _within(dealings, dealings.indices, age)
    yield "spell", _within(dealings, ((1 - age) * SPELLS).astype(np.int8)[dealings.indices], age)


def _dealings(history: History) -> Pairs:
    """A row for each person, a column for each moment, and an entry for everyone whom they dealt with then."""
    # By way of columns, since that conversion sorts each row and adds nothing up.
    order = np.argsort(history.moment)
    ends = np.column_stack([history.source, history.target])[order]
    starts = np.append(0, 2 * np.bincount(history.moment).cumsum()).astype(np.int32)
    return sparse.csc_array(
        (ends[:, ::-1].ravel(), ends.ravel(), starts), (history.size, len(starts) - 1)
    ).tocsr()


def _within(dealings: Pairs, period: Ints, age: Floats) -> Occasions:
    begins = np.ones(dealings.nnz + 1, bool)
    begins[1:-1] = period[1:] != period[:-1]
    begins[dealings.indptr] = True
    # Nearly every moment has one dealing, which brings no two people together.
    shared = np.append(~(begins[:-1] & begins[1:]), True)
    starts = np.flatnonzero(begins[shared]).astype(np.int32)
    guests, moments = dealings.data[shared[:-1]], dealings.indices[shared[:-1]]
    present = sparse.csr_array(
        (np.ones(len(guests), bool), guests, starts.copy()), (len(starts) - 1, dealings.shape[0])
    )
    present.sum_duplicates()
    others, last = np.diff(present.indptr) - 1, moments[starts[1:] - 1]
    kept = np.flatnonzero((others > 0) & (others < LARGEST_GROUP))
    kept = kept[np.argsort(last[kept], kind="stable")]
    present, worth = present[kept], fading(age[last[kept]], LASTING)
    brought = with_values(present, np.repeat(worth / others[kept].astype(np.float32), others[kept] + 1))
    took_part = sparse.csr_array(present.T)
    total = took_part @ worth + 0.3
    from_end = np.repeat(took_part.indptr[1:], np.diff(took_part.indptr)) - np.arange(
        took_part.nnz, dtype=np.int32
    )
    took_part.data &= from_end <= LATEST
    took_part.eliminate_zeros()
    return Occasions(took_part, brought, total)


@njit(cache=True, nogil=True)
def _together(
    starts: Any,
    occasions: Any,
    firsts: Any,
    guests: Any,
    worth: Any,
    sources: Any,
    pair_starts: Any,
    targets: Any,
) -> Any:
    # Pairs are numbered from 1. Number 0 and those of earlier sources collect what is not asked for.
    number, sums = np.zeros(len(starts), np.uint32), np.zeros(len(targets) + 1, np.float32)
    found = np.empty(len(targets), np.float32)
    for row in range(len(sources)):
        for pair in range(pair_starts[row], pair_starts[row + 1]):
            number[targets[pair]] = pair + 1
        for occasion in occasions[starts[sources[row]] : starts[sources[row] + 1]]:
            for at in range(np.uint64(firsts[occasion]), np.uint64(firsts[occasion + 1])):
                sums[number[np.uint32(guests[at])]] += worth[at]
        for pair in range(pair_starts[row], pair_starts[row + 1]):
            found[pair] = sums[number[targets[pair]]]
    return found

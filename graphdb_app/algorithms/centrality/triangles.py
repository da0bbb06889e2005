"""Measures built on triangles, which are listed in batches so that a hub costs no degree-squared memory."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.centrality.ties import mutual, rescaled, without_loops
from graphdb_app.base import progress
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.parallel import chunks, parallel_map, thread_count
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph

BATCH_WORK, MOST_WORK = 4e6, 2e11
"""Two-step paths looked at: in one batch, and at most in all."""


def clustering(graph: Graph) -> Floats:
    """The share of the possible ties among a node's neighbours that exist (Watts and Strogatz 1998).

    Weights play no part. When directed, neighbours are those tied either way and a pair has two possible
    ties, as LDBC Graphalytics defines it.
    """
    ties = without_loops(graph).sign()
    pairs = upward(sparse.csr_array(ties + ties.T))
    low, high = row_numbers(pairs), pairs.indices
    among = np.zeros(graph.size)
    for ab, bc, ac in triangles(pairs):
        for corner, opposite in ((low[ab], bc), (high[ab], ac), (high[ac], ab)):
            np.add.at(among, corner, pairs.data[opposite])
    degree = np.diff(pairs.indptr) + np.bincount(high, minlength=graph.size)
    return np.asarray(among / np.maximum(degree * (degree - 1), 1))


def constraint(graph: Graph) -> Floats:
    """Burt's (1992) Σⱼ (pᵢⱼ + Σₖ pᵢₖ·pₖⱼ)², where pᵢⱼ is the share of i's weight that goes to j.

    It is low for a broker, whose contacts do not know each other. A loner gets 1, like someone with one contact.
    """
    ties = rescaled(mutual(graph))
    strength, pairs = ties.sum(axis=1), upward(ties)
    low, high, weight = row_numbers(pairs), pairs.indices, pairs.data
    invested = weight.copy()
    for ab, bc, ac in triangles(pairs):
        for tie, third, one, other in ((bc, low[ab], ab, ac), (ac, high[ab], ab, bc), (ab, high[ac], ac, bc)):
            np.add.at(invested, tie, weight[one] * weight[other] / strength[third])
    scores = sum(np.bincount(end, (invested / strength[end]) ** 2, graph.size) for end in (low, high))
    return np.where(strength > 0, scores, 1.0)


def upward(ties: sparse.csr_array) -> sparse.csr_array:
    """Each pair of a matrix with a symmetric pattern once, from the end with fewer ties.

    No node then has more than √(2·pairs) ties going out (Chiba and Nishizeki 1985).
    """
    order = np.diff(ties.indptr).astype(np.int64) << 32 | np.arange(ties.shape[0])
    pairs = ties.copy()
    pairs.data[order[row_numbers(ties)] > order[ties.indices]] = 0
    pairs.eliminate_zeros()
    return pairs


def triangles(pairs: sparse.csr_array) -> Iterator[Ints]:
    """Batches of triangles a→b→c, a→c of an `upward` matrix: three rows of positions in its data, ab, bc, ac."""
    indptr, indices = pairs.indptr.astype(np.int64), pairs.indices.astype(np.int32)
    work = np.append(0, np.cumsum(np.diff(indptr)[indices]))[indptr]
    if work[-1] > MOST_WORK:
        raise InputError(
            f"Listing the triangles of {pairs.nnz:,} such dense edges would take hours. "
            "Select fewer with --type, --since or --around."
        )
    cuts = np.unique([0, *np.searchsorted(work, np.arange(0, work[-1], BATCH_WORK)), pairs.shape[0]]).tolist()
    batches = [(first, last, int(work[last] - work[first])) for first, last in pairwise(cuts)]
    # A few batches at a time, or the threads would run ahead and hold every triangle at once.
    for group in progress.track(chunks(len(batches), 2 * thread_count.get()), "Listing triangles"):
        yield from parallel_map(lambda batch: _listed(indptr, indices, *batch), batches[group])


@njit(cache=True, nogil=True)
def _listed(indptr: Any, indices: Any, first: int, last: int, most: int) -> Any:
    found, count = np.empty((3, most), np.int32), 0
    tie_to = np.zeros(len(indptr) - 1, np.int32)  # position + 1 of the latest tie to each node
    for a in range(first, last):
        start = indptr[a]
        for ac in range(start, indptr[a + 1]):
            tie_to[indices[ac]] = ac + 1
        for ab in range(start, indptr[a + 1]):
            b = indices[ab]
            for bc in range(indptr[b], indptr[b + 1]):
                after = tie_to[np.uint32(indices[bc])]
                if after > start:
                    found[0, count], found[1, count], found[2, count] = ab, bc, after - 1
                    count += 1
    return found[:, :count]

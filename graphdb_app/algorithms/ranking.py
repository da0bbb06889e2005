"""How good a ranking is, one value per query. Methods use these to check themselves.

A ranking is given as `hits`: a row per query, a column per rank, true where the item at that rank was right.
`relevant` counts each query's right answers, including those that were never ranked.
"""

import numpy as np

from graphdb_app.base.arrays import Bools, Floats, Ints


def hit_matrix(queries: int, query: Ints, rank: Ints, right: Bools, depth: int) -> Bools:
    """`hits` from a row per ranked item. Ranks start at 1, and those beyond `depth` are left out."""
    hits = np.zeros((queries, depth), bool)
    kept = right & (rank <= depth)
    hits[query[kept], rank[kept] - 1] = True
    return hits


def ndcg(hits: Bools, relevant: Ints, k: int) -> Floats:
    """The sum of 1/log2(1 + rank) over hits in the first k, as a share of the best possible sum."""
    gain = 1 / np.log2(np.arange(2, k + 2))
    first = hits[:, :k]
    return np.asarray(first @ gain[: first.shape[1]] / np.cumsum(gain)[np.clip(relevant, 1, k) - 1])


def recall(hits: Bools, relevant: Ints, k: int) -> Floats:
    """The share of the right answers that are in the first k."""
    return np.asarray(hits[:, :k].sum(axis=1) / np.maximum(relevant, 1))


def precision(hits: Bools, k: int) -> Floats:
    """The share of the first k that are right."""
    return np.asarray(hits[:, :k].sum(axis=1) / k)


def reciprocal_rank(hits: Bools, k: int | None = None) -> Floats:
    """1/rank of the first hit in the first k, or 0. Its mean is the MRR."""
    first = hits[:, :k]
    return np.asarray((first / np.arange(1, first.shape[1] + 1)).max(axis=1, initial=0))


def average_precision(hits: Bools, relevant: Ints) -> Floats:
    """The precision at each right answer's rank (0 if unranked), averaged. Its mean is the MAP."""
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return np.asarray((precisions * hits).sum(axis=1) / np.maximum(relevant, 1))

"""Which stored vectors must give way to fresh ones. Any new edge moves nearly all of them, but most only a little.

Row i of `old` and of `fresh` is the same node, and the two face the same way.
"""

import numpy as np

from graphdb_app.algorithms.embeddings import linear
from graphdb_app.base.arrays import Bools, Floats, Ints

ROUNDING = 1e-5
FURTHEST = 0.1
"""No stored vector lies further from the fresh one than this share of its length: their cosine is 0.995 or more."""
TOP = 10
AGREEMENT = 0.965
"""95% are promised. The rest allows for the error of the sample, and for the half percent that an index misses."""
BETTER_AGREEMENT, CHEAP = 0.975, 5_000
"""Aimed for until that many vectors are replaced. Each further point takes several times the writing."""
SHARES = np.array([0, 0.01, 0.02, 0.04, 0.06, 0.08, *np.arange(0.1, 1, 0.025)])
CANDIDATES = 100
"""A node that is not among these nearest by the fresh vectors is taken to miss the top ten by the old ones."""
SAMPLE = 1_000


def differ(old: Floats, fresh: Floats, by: float = ROUNDING) -> Bools:
    return _distances(old, fresh) > by


def too_stale(old: Floats, fresh: Floats) -> Bools:
    """Those that moved most: as few as leave `AGREEMENT` of the top-ten places as the fresh vectors fill them.

    This compares with a fresh run each time, so errors cannot add up from one sync to the next.
    """
    distances = _distances(old, fresh)
    if len(old) > TOP + 1 and distances.max() > ROUNDING:
        asked = np.random.default_rng(0).permutation(len(old))[:SAMPLE]
        near, cosines = _neighbourhoods(linear.unit_rows(old), linear.unit_rows(fresh), asked)
        truth = cosines[1, 1]
        deserving = truth >= np.sort(truth, axis=1)[:, [-TOP]] - 1e-6  # of equals, any will do
        for limit in np.quantile(distances, 1 - SHARES):
            replaced: Bools = distances > np.clip(limit, ROUNDING, FURTHEST)
            as_seen = np.where(replaced[asked, None], cosines[1], cosines[0])
            top = np.argpartition(np.where(replaced[near], as_seen[1], as_seen[0]), -TOP, axis=1)[:, -TOP:]
            agreement = np.take_along_axis(deserving, top, axis=1).mean()
            if agreement >= (BETTER_AGREEMENT if replaced.sum() < CHEAP else AGREEMENT):
                return replaced
    return distances > ROUNDING


def _distances(old: Floats, fresh: Floats) -> Floats:
    def squares(rows: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", rows, rows))

    def block(rows: slice) -> Floats:
        return np.sqrt(squares(old[rows] - fresh[rows]) / np.maximum(squares(fresh[rows]), 1e-30))

    return np.concatenate(linear.by_blocks(block, len(old)))


def _neighbourhoods(old: Floats, fresh: Floats, asked: Ints) -> tuple[Ints, Floats]:
    """The nodes nearest to each asked one, and their cosines: by whether its vector is fresh, then theirs."""
    count = min(CANDIDATES, len(old) - 1)

    def block(rows: slice) -> tuple[Ints, Floats]:
        nodes = asked[rows]
        every = fresh[nodes] @ fresh.T
        every[np.arange(len(nodes)), nodes] = -np.inf
        near = np.array([np.argpartition(row, -count)[-count:].copy() for row in every])
        both = old, fresh
        return near, np.array([[np.einsum("qd,qnd->qn", a[nodes], b[near]) for b in both] for a in both])

    near, cosines = zip(*linear.by_blocks(block, len(asked), 64), strict=True)
    return np.concatenate(near), np.concatenate(cosines, axis=2)

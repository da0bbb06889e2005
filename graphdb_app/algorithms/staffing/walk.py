"""One random walk with restart, in NumPy alone: loading the compiled walk takes longer than all else in an answer."""

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Floats
from graphdb_app.base.matrices import counts, degrees

EXACT = 1e-12
"""A walk is finished when no node holds more unspent probability than this per edge."""


def restart_walk(weights: sparse.csr_array, start: sparse.csr_array, restart: float, effort: int) -> Floats:
    """As `links.push.restart_walks` for one row, except that each sweep passes on from all its nodes at once.

    A step is taken in proportion to `weights`.
    """
    degree = np.where(counts(weights) > effort, np.inf, np.maximum(counts(weights), 1))
    spent, unspent, moving = np.zeros(len(degree)), start.toarray()[0], start.indices
    work, threshold = 0, 1.0
    while len(moving) and work < effort:
        edges, mass = weights[moving], unspent[moving]
        spent[moving] += mass
        unspent[moving] = 0
        unspent += ((1 - restart) * mass / degrees(edges)) @ edges
        work += edges.nnz
        by_edge = unspent / degree
        threshold = max(min(threshold, by_edge.max()) / 2, EXACT)
        moving = np.flatnonzero(by_edge > threshold)
    # What dead ends swallowed would have restarted, which only scales the visits.
    return np.asarray((spent + unspent) / (spent.sum() + unspent.sum() / restart))

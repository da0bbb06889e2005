"""Turning new vectors to face the way that the old ones did."""

import numpy as np

from graphdb_app.algorithms.embeddings import linear
from graphdb_app.base.arrays import Floats


def align(new: Floats, old: Floats) -> Floats:
    """The orthogonal R that brings `new @ R` closest to `old` (orthogonal Procrustes, Schönemann 1966).

    Row i of both arrays is the same node. Applied to all new vectors, R changes no length and no cosine.
    Directions that the shared nodes do not pin down are turned as little as possible.
    """
    overlap = linear.inner(new, old)
    overlap += np.eye(len(overlap)) * 1e-9 * (np.abs(overlap).max() or 1)
    with linear.serial_blas():
        left, _, right = np.linalg.svd(overlap)
        rotation: Floats = (left @ right).astype(np.float32)
    return rotation

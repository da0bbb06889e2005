"""Boosted trees applied to a few rows in NumPy alone: loading the compiled code takes longer than a whole answer."""

import numpy as np

from graphdb_app.base.arrays import Floats
from graphdb_app.base.models import Model


def log_odds(model: Model, features: Floats) -> Floats:
    """As `boosting.predict`, for features that are never missing."""
    features, roots = features.astype(np.float32), model["starts"][:-1]
    rows, nodes = np.repeat(np.arange(len(features)), len(roots)), np.tile(roots, len(features))
    descending = np.flatnonzero(model["left"][nodes])
    while len(descending):
        at = nodes[descending]
        goes_left = features[rows[descending], model["feature"][at]] <= model["threshold"][at]
        nodes[descending] = np.where(goes_left, model["left"][at], model["right"][at])
        descending = descending[model["left"][nodes[descending]] > 0]
    return np.asarray(model["baseline"] + np.bincount(rows, model["value"][nodes], len(features)))

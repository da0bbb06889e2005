"""Gradient-boosted trees: fitted by scikit-learn, kept as plain arrays, and applied without it.

A model lists the nodes of all its trees, each parent before its children. Tree t owns the nodes from
`starts[t]` to `starts[t + 1]`; `left` and `right` are positions in the whole list, and 0 at a leaf.
"""

from typing import Any

import numpy as np
from numba import njit
from threadpoolctl import threadpool_limits

from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.models import Model

SPLITS = ("starts", "feature", "threshold", "missing_left", "left", "right", "value")
BLOCK = 256
"""Rows that go through the trees together: few enough to stay in the processor's nearest cache."""


def fit(
    features: Floats, labels: Bools, weights: Floats | None = None, seed: int = 0, **options: Any
) -> Model:
    """Trees for the log-odds of `labels`, which must hold both values. NaN is a missing feature.

    `options` are those of scikit-learn's `HistGradientBoostingClassifier`.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    booster = HistGradientBoostingClassifier(**{"early_stopping": False, "random_state": seed, **options})
    features = np.asarray(features, np.float32)
    # A column with no value at all cannot be binned; as a constant it is never split on.
    features = np.where(np.isnan(features).all(axis=0), np.float32(0), features)
    # Threads would add gradients in an order of their own, and a last digit can change a split.
    with threadpool_limits(1, "openmp"):
        booster.fit(features, labels, sample_weight=weights)
    return as_arrays(booster)


def as_arrays(booster: Any) -> Model:
    """The trees of a fitted two-class `HistGradientBoostingClassifier`."""
    trees = [tree.nodes for (tree,) in booster._predictors]
    nodes, sizes = np.concatenate(trees), [len(tree) for tree in trees]
    starts = np.cumsum([0, *sizes])
    offset = np.repeat(starts[:-1], sizes)
    left, right = (np.where(nodes["is_leaf"], 0, nodes[side] + offset) for side in ("left", "right"))
    value, count = nodes["value"].copy(), nodes["count"]
    for node in np.flatnonzero(left)[::-1]:
        children = [left[node], right[node]]
        value[node] = value[children] @ count[children] / count[node]
    # Features are float32, and rounding a threshold down leaves each of them on the same side of it.
    threshold = nodes["num_threshold"].astype(np.float32)
    above = threshold > nodes["num_threshold"]
    threshold[above] = np.nextafter(threshold[above], np.float32(-np.inf))
    return {
        "baseline": np.ravel(booster._baseline_prediction),
        "starts": starts.astype(np.int32),
        "feature": nodes["feature_idx"].astype(np.int32),
        "threshold": threshold,
        "missing_left": nodes["missing_go_to_left"].astype(bool),
        "left": left.astype(np.int32),
        "right": right.astype(np.int32),
        "value": value,
    }


def predict(model: Model, features: Floats) -> Floats:
    """The log-odds of each row. Column-major float32 features are read without a copy."""
    columns = np.ascontiguousarray(features.T, np.float32)
    return np.asarray(model["baseline"] + _leaf_sums(columns, *(model[name] for name in SPLITS)))


def contributions(model: Model, features: Floats, groups: Bools) -> Floats:
    """How far each group of features moved each row's log-odds from that of the average training row.

    `groups` and the result have a row for each group. Each split on a row's way to its leaf is credited with the
    change in the mean value (Saabas's method), so a leaf stands for a fixed credit to each group.
    """
    columns = np.ascontiguousarray(features.T, np.float32)
    credits = _credits(groups, model["feature"], model["left"], model["right"], model["value"])
    by_group = (model | {"value": each} for each in credits)
    return np.array([_leaf_sums(columns, *(valued[name] for name in SPLITS)) for valued in by_group])


@njit(cache=True, nogil=True)
def _leaf_sums(
    columns: Any,
    starts: Any,
    feature: Any,
    threshold: Any,
    missing_left: Any,
    left: Any,
    right: Any,
    value: Any,
) -> Any:
    # Testing every split on every row has no branch to mispredict and runs on vectors, which for
    # small trees is several times faster than following each row down.
    sums = np.zeros(columns.shape[1])
    at = np.empty(BLOCK, np.int32)
    for first in range(0, len(sums), BLOCK):
        base, rows = np.uint64(first), np.uint64(min(BLOCK, len(sums) - first))
        for tree in range(len(starts) - 1):
            for row in range(rows):
                at[row] = starts[tree]
            for node in range(starts[tree], starts[tree + 1]):
                here, column, limit, missing = (
                    np.int32(node),
                    feature[node],
                    threshold[node],
                    missing_left[node],
                )
                low, high = left[node], right[node]
                for row in range(rows if low else np.uint64(0)):
                    child = low if _goes_left(columns[column, base + row], limit, missing) else high
                    at[row] += (child - here) * np.int32(at[row] == here)  # a store under a condition is slow
            for row in range(rows):
                sums[base + row] += value[np.uint32(at[row])]
    return sums


@njit(cache=True, nogil=True, inline="always")
def _goes_left(value: Any, threshold: Any, missing_left: Any) -> Any:
    return (value <= threshold) | (missing_left & (value != value))


@njit(cache=True, nogil=True)
def _credits(groups: Any, feature: Any, left: Any, right: Any, value: Any) -> Any:
    """For each group and node, what the splits on the group's features have added on the way to that node."""
    credits = np.zeros((len(groups), len(value)))
    for group in range(len(groups)):
        for node in np.flatnonzero(left):
            for child in (left[node], right[node]):
                change = value[child] - value[node] if groups[group, feature[node]] else 0.0
                credits[group, child] = credits[group, node] + change
    return credits

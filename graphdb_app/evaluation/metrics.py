"""The measures of a backtest, one value per query, and how sure their mean is."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphdb_app.algorithms.ranking import (
    average_precision,
    hit_matrix,
    ndcg,
    precision,
    recall,
    reciprocal_rank,
)
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.parallel import chunks

__all__ = [
    "average_precision",
    "hit_matrix",
    "interval",
    "ndcg",
    "precision",
    "recall",
    "reciprocal_rank",
    "separation",
    "share_outranked",
    "summary",
]

COLUMNS = ["method", "metric", "value", "low", "high"]
RESAMPLES = 1000
DRAWN_AT_ONCE = 50_000


def share_outranked(right: Floats, wrong: Floats) -> Floats:
    """For each right score, the share of wrong scores below it, ties counting half. Its mean is the AUC."""
    wrong = np.sort(wrong)
    return (np.searchsorted(wrong, right, "left") + np.searchsorted(wrong, right, "right")) / (2 * len(wrong))


def separation(scores: Floats, truth: Bools, depth: int = 50) -> dict[str, Floats]:
    """Values whose means are the AUROC, the AUPRC and the average precision of the `depth` highest scores.

    For the last, equal scores rank in the order given.
    """
    right, everything = np.sort(scores[truth]), np.sort(scores)
    at_least = [len(values) - np.searchsorted(values, right) for values in (right, everything)]
    first = truth[np.argsort(-scores, kind="stable")[:depth]]
    precisions = (first.cumsum() / np.arange(1, len(first) + 1))[first]
    return {
        "auroc": share_outranked(right, scores[~truth]),
        "auprc": at_least[0] / at_least[1],
        f"ap@{depth}": np.pad(precisions, (0, min(depth, len(right)) - len(precisions))),
    }


def interval(values: Floats, seed: int = 0) -> tuple[float, float, float]:
    """The mean, and its 95% percentile bootstrap interval."""
    random, values = np.random.default_rng(seed), np.asarray(values)
    blocks = chunks(RESAMPLES, 1 + DRAWN_AT_ONCE // (1 + len(values)))
    draws = (random.integers(len(values), size=(block.stop - block.start, len(values))) for block in blocks)
    means = np.concatenate([values[drawn].mean(axis=1) for drawn in draws])
    low, high = np.quantile(means, [0.025, 0.975])
    return float(values.mean()), float(low), float(high)


def summary(results: Mapping[str, Mapping[str, Floats]], seed: int = 0) -> pd.DataFrame:
    """The table that `evaluate` prints, from `results[method][metric]`: a value per query."""
    rows = [
        (method, metric, *interval(values, seed))
        for method, metrics in results.items()
        for metric, values in metrics.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)

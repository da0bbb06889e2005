"""The backtest of `assign`: freeze the records at a cut, and rank people for the tasks that came next."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from graphdb_app.algorithms.staffing import assigning
from graphdb_app.algorithms.staffing.assigning import SIGNALS, Moment, Records, Shortlists
from graphdb_app.base.arrays import Bools, Floats, pooled
from graphdb_app.base.cluster import cluster_map
from graphdb_app.evaluation import metrics

MOST_TASKS = 3000
"""Tested after each cut."""
DEPTH = 10
BASELINES = {
    "similar-titles": ("close title", 2),
    "same-skills": ("skill", 1),
    "most-active-in-project": ("project", 1),
}
"""Each ranks by one signal at one half-life."""


def backtest(records: Records, periods: Sequence[tuple[float, float]], seed: int = 0) -> pd.DataFrame:
    """MRR@10 and hit rates over the tasks of each (cut, end), by a model trained up to that cut.

    Empty if nobody who was known at a cut took a task after it.
    """
    hits = pooled(cluster_map(partial(_hits, records), periods, map))
    rows = metrics.summary({name: measures(each) for name, each in hits.items()}, seed)
    rows.attrs = {"tasks": len(hits.get("auto", ()))}
    return rows


def _hits(records: Records, period: tuple[float, float]) -> dict[str, Bools]:
    """For each method, task by place: whether that person took the task."""
    cut, end = period
    tasks, takers = assigning.taken_between(records.ledger, cut, end, MOST_TASKS)
    if not len(tasks):
        return {}
    lists = Moment(records, cut).shortlists(records.wanted(tasks), tasks)
    right = assigning.took(takers, lists.people)
    weights, _ = assigning.train(records, cut, np.unique(lists.forms).tolist())
    return {
        name: np.take_along_axis(right, np.lexsort((lists.people, -scores, lists.people < 0))[:, :DEPTH], 1)
        for name, scores in _scores(lists, weights).items()
    }


def _scores(lists: Shortlists, weights: Floats) -> dict[str, Floats]:
    busy = 1e-9 * lists.evidence[:, :, SIGNALS.index("tasks"), 1].astype(float)  # breaks a baseline's ties
    simple = {
        name: lists.evidence[:, :, SIGNALS.index(kind), span] + busy
        for name, (kind, span) in BASELINES.items()
    }
    return {"auto": lists.probabilities(weights), **simple}


def measures(hits: Bools) -> dict[str, Floats]:
    return {
        f"mrr@{DEPTH}": metrics.reciprocal_rank(hits, DEPTH),
        "hit@1": hits[:, :1].any(axis=1).astype(float),
        "hit@5": hits[:, :5].any(axis=1).astype(float),
    }

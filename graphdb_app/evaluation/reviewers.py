"""The backtest of `reviewers`: freeze the history at a cut, and rank people for the changes that came next."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing import reviewing
from graphdb_app.algorithms.staffing.changes import Changes
from graphdb_app.base.arrays import Bools, Floats, Ints, pooled
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.matrices import counts, over, scaled
from graphdb_app.base.parallel import chunks
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.assign import DEPTH, measures


class Fold(NamedTuple):
    changes: Changes
    """With the reviews that were known at the cut."""
    known: Bools
    rows: Ints
    """The changes to rank people for."""
    truth: sparse.csr_array
    """Who reviewed each of those."""


def backtest(fold: Callable[[float], Fold], cuts: Sequence[float], seed: int = 0) -> pd.DataFrame:
    """MRR@10 and hit rates, over the changes with a reviewer who had written or reviewed one by the cut."""
    hits = pooled(cluster_map(lambda cut: _hits(fold(cut), seed), cuts, map))
    rows = metrics.summary({name: measures(each) for name, each in hits.items()}, seed)
    rows.attrs = {"changes": len(hits.get("auto", ()))}
    return rows


def _hits(fold: Fold, seed: int) -> dict[str, Bools]:
    """For each method, change by place: whether that person reviewed it."""
    changes, known = fold.changes, fold.known
    seen = (changes.reviewers + changes.authors)[np.flatnonzero(known)].sum(axis=0) > 0
    if not len(fair := np.flatnonzero(fold.truth @ seen > 0)):
        return {}
    model = reviewing.train(changes, seed, known)

    def of_batch(part: slice) -> dict[str, Bools]:
        rows, truth = fold.rows[fair[part]], fold.truth[fair[part]].toarray() > 0
        lists, at = (
            reviewing.shortlists(changes, known, changes.wanted(rows), seen),
            np.arange(len(rows))[:, None],
        )
        ours = np.zeros((len(rows), len(seen) + 1))  # the last column takes the padding
        ours[at, lists.people] = lists.chances(model)
        hits = {}
        for name, scores in (("auto", ours[:, :-1]), *_baselines(changes, np.flatnonzero(known), rows)):
            scores = scores * (changes.authors[rows].toarray() == 0)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :DEPTH]
            hits[name] = (truth & (scores > 0))[at, best]
        return hits

    return pooled(map(of_batch, chunks(len(fair), reviewing.CHANGES_PER_LESSON)))


def _baselines(changes: Changes, past: Ints, rows: Ints) -> Iterator[tuple[str, Floats]]:
    """Change by person. Half-lives are in changes, and recent reviews break ties."""

    def faded(people: sparse.csr_array, half_life: float) -> sparse.csr_array:
        return scaled(people[past], np.exp2(-np.arange(len(past))[::-1] / half_life))

    def shared(key: str, power: float) -> sparse.csr_array:
        keys = changes.keys(key).sign()
        return keys[rows] @ over(keys[past], counts(keys[past]) ** power).T

    recent = faded(changes.reviewers, 100).sum(axis=0)
    yield "recent-reviews", np.tile(recent, (len(rows), 1))
    for name, likeness, people in (
        ("similar-paths", shared("word", 0.5).power(2), faded(changes.reviewers, 300)),
        ("same-files", shared("file", 1), faded(changes.reviewers, 1000)),
        ("authors-of-the-files", shared("file", 1), faded(changes.authors, 1000)),
    ):
        yield name, (likeness @ people).toarray() + 1e-9 * recent

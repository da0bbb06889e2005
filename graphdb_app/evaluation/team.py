"""The backtest of `team --join`: at a cut, rank people for each project and area, and see who joined."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphdb_app.algorithms.staffing import METHODS
from graphdb_app.algorithms.staffing.joining import Scorer
from graphdb_app.algorithms.staffing.scenes import Period, Timeline, outsiders
from graphdb_app.base.arrays import Bools, highest, pooled
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track
from graphdb_app.evaluation import metrics

DEPTH = 10


def backtest(
    timeline: Timeline, spans: Sequence[tuple[float, float]], methods: Sequence[str], seed: int = 0
) -> pd.DataFrame:
    """Recall@10 and NDCG@10 of the known people who joined in each (cut, end), a value per group and cut.

    Every method gets the same candidates, and nothing from after the cut. Empty if nobody joined.
    """
    chosen = {name: METHODS.bind(name, seed=seed) for name in methods}

    def fold(span: tuple[float, float]) -> dict[str, NDArray[Any]]:
        if not (period := timeline.period(*span)):
            return {}
        hits = {name: _hits(period, method(period.past)) for name, method in chosen.items()}
        return {**hits, "joiners": period.joiners.sum(axis=1)}

    hits = pooled(track(cluster_map(fold, spans, map), "Testing on who joined next", len(spans)))
    relevant = hits.pop("joiners", np.empty(0, int))
    measures = {f"recall@{DEPTH}": metrics.recall, f"ndcg@{DEPTH}": metrics.ndcg}
    results = {
        name: {metric: measure(rows, relevant, DEPTH) for metric, measure in measures.items()}
        for name, rows in hits.items()
    }
    table = metrics.summary(results, seed)
    table.attrs = {"joins": int(relevant.sum()), "groups": len(relevant)}
    return table


def _hits(period: Period, scorer: Scorer) -> Bools:
    """Group by place: whether that person joined."""

    def of_group(row: int) -> Bools:
        team = period.teams[[row]]
        free = np.flatnonzero(outsiders(period.scene, team))
        first = free[highest(scorer.score(team)[free], DEPTH)]
        return np.pad(period.joiners[row, first], (0, DEPTH - len(first)))

    return np.array(list(parallel_map(of_group, range(len(period.joiners)))))

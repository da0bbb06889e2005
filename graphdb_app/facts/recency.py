"""The graph's own "now", and how much less an older event counts."""

import time
from dataclasses import dataclass

import numpy as np

from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph
from graphdb_app.graph.dates import dates

HALF_LIVES_IN_HISTORY = 8


@dataclass(frozen=True)
class Recency:
    now: float
    """The latest event, the finishing of a task included. Never after today; NaN when nothing is dated."""
    half_life: float
    """In seconds; infinite when all dates are alike."""

    @classmethod
    def of(cls, graph: Graph) -> "Recency":
        """The half-life is an eighth of the time that holds the middle 90% of the events."""
        done = dates(graph, "done")[
            graph.connected
        ]  # a task without events is of a source that is not selected
        times = np.concatenate([graph.time, done if graph.as_of is None else done[done <= graph.as_of]])
        times = times[times <= time.time()]  # later ones are slips or plans
        if not len(times):
            return cls(np.nan, np.inf)
        early, late = np.quantile(times, [0.05, 0.95])
        return cls(float(times.max()), float(late - early) / HALF_LIVES_IN_HISTORY or np.inf)

    @property
    def dated(self) -> bool:
        return not np.isnan(self.now)

    def weight(self, times: Floats) -> Floats:
        """1 now, halved for each half-life before, but never 0. What is undated holds now too."""
        age = np.nan_to_num(self.now - times, nan=0.0)
        return np.asarray(np.exp2(-np.clip(age / self.half_life, 0, 60)))

"""What every use of `team` shares: who may be picked, how people score for a team, and why."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing import METHODS
from graphdb_app.algorithms.staffing.joining import Scorer
from graphdb_app.algorithms.staffing.scenes import Scene, Timeline
from graphdb_app.algorithms.staffing.vectors import has_stored
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints, also_in
from graphdb_app.base.matrices import row
from graphdb_app.base.models import Model, learned
from graphdb_app.base.texts import Texts
from graphdb_app.base.wording import listing, sentence
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON
from graphdb_app.questions import checks

HALVING_LOAD = 10
"""A candidate with this many open tasks has half the score."""
BASELINES = ("ppr", "popularity")


@dataclass(frozen=True)
class Candidates:
    """People are numbered as in the scene. `nodes` gives their positions in the whole graph."""

    work: Work
    timeline: Timeline
    quarrels: sparse.csr_array
    """Person by person: who has an adverse tie, either way."""
    eligible: Bools
    """Who is here, and not ruled out by name or by load."""
    method: str
    seed: int

    @property
    def scene(self) -> Scene:
        return self.timeline.now

    @cached_property
    def nodes(self) -> Ints:
        return np.flatnonzero(self.work.labelled(PERSON))

    @cached_property
    def names(self) -> Texts:
        return self.work.names[self.nodes]

    @cached_property
    def load(self) -> Ints:
        return self.work.load[self.nodes]

    def as_team(self, members: Ints, shares: Floats | None = None) -> sparse.csr_array:
        shares = np.ones(len(members)) if shares is None else shares
        ends = (np.zeros(len(members), np.int32), members.astype(np.int32))
        return sparse.csr_array((shares / shares.sum(), ends), shape=(1, len(self.nodes)))

    def scorer(self) -> tuple[Scorer, dict[str, Any]]:
        """The method, trained, and the details of the answer: with a backtest if it learned anything."""
        timeline, method = self.timeline, self.method
        if method == "embedding" and not has_stored(timeline.graph):
            notes.note(
                "No stored embedding can be used, so one is made for this answer; see `embed --write`."
            )
        scorer: Scorer = METHODS.bind(method, seed=self.seed)(timeline)
        details = {"method": method, **scorer.details}
        if details.get("joins_learned_from") == 0:
            instead = "ties, skills and teams in common" if method == "auto" else "ties to the team"
            notes.note(
                "Too few people have joined a project at a known time to learn from, so these suggestions are "
                f"untested. They follow {instead}."
            )
        elif "joins_learned_from" in details:
            model = learned(
                "team-backtest", (timeline.key, method, self.seed), timeline.graph, self._backtest
            )
            details["backtest"] = checks.reported(model, "recall@10", "Recall@10 of the latest to join")
        return scorer, details

    def _backtest(self) -> Model:
        from graphdb_app.evaluation.team import backtest

        timeline = self.timeline
        return checks.packed(backtest(timeline, timeline.latest(1), [self.method, *BASELINES], self.seed))

    def unburdened(self, scores: Floats) -> Floats:
        return scores / (1 + self.load / HALVING_LOAD)

    def table(self, people: Ints, scores: Floats, reason: Callable[[int], str], beside: Ints) -> pd.DataFrame:
        """The rows of an answer, in this order, flagging adverse ties with anyone `beside` them."""
        beside = np.sort(beside)
        clashes = [also_in(row(self.quarrels, each), beside) for each in people]
        reasons = [
            sentence([f"ADVERSE TIE with {listing(self.names[others])}" if len(others) else "", reason(each)])
            for each, others in zip(people, clashes, strict=True)
        ]
        return pd.DataFrame(
            {
                "id": self.work.ids[self.nodes[people]],
                "name": self.names[people],
                "rank": np.arange(1, len(people) + 1),
                "score": scores,
                "reason": pd.array(reasons, "str"),
                "load": self.load[people],
                "adverse": np.array([len(others) > 0 for others in clashes], bool),
            }
        )

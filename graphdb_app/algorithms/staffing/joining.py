"""Who fits a team. Each method gives a `Scorer`, having learned what it needs from the timeline's past."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.staffing import choice
from graphdb_app.algorithms.staffing.fit import PRIOR, RESTART, Fit, busyness
from graphdb_app.algorithms.staffing.scenes import Period, Scene, Timeline, outsiders
from graphdb_app.base.arrays import Floats, Ints, highest
from graphdb_app.base.models import Model, learned
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track
from graphdb_app.graph.core import PERSON

LESSONS = 8
EFFORT = 4_000_000
"""Each lesson rebuilds the graph, so the lessons together read at most this many events, or are just one."""
RIVALS = 400
"""A model is trained on this many of the likeliest candidates for each team, by its prior weights."""
PENALTY = 5.0

Rivals = list[tuple[Ints, Floats]]
"""For each team of a period, its likeliest candidates and their features."""


class Verdict(NamedTuple):
    scores: Floats
    """0 or more for each person."""
    drivers: Callable[[Ints], list[dict[str, float]]]
    """For some people: how far `ties`, `skills`, `projects`, `teams` and `activity` raised each one's score."""


@dataclass(frozen=True)
class Scorer:
    judge: Callable[[sparse.csr_array], Verdict]
    """A team is one row of its members' shares."""
    details: dict[str, Any] = field(default_factory=dict)

    def score(self, team: sparse.csr_array) -> Floats:
        return self.judge(team).scores


def auto(timeline: Timeline) -> Scorer:
    """A conditional logit over `fit.Fit`'s features. Scores are the chances of being the next to join."""
    scene, prior = timeline.now, np.array(list(PRIOR.values()))

    def learn() -> Model:
        taught = [_choices(*each) for each in studied(timeline, LESSONS)]
        weights = choice.fit(choice.joined(taught), prior, PENALTY) if taught else prior
        return {"weights": weights, "joins": np.array(sum(each.picked.sum() for each in taught))}

    model, fit = learned_from("team-auto", timeline, learn), Fit.of(scene)
    weights, kinds = model["weights"], np.array([kind for kind, _ in PRIOR])

    def judge(team: sparse.csr_array) -> Verdict:
        features, rivals = fit.features(scene, team), outsiders(scene, team)

        def drivers(people: Ints) -> list[dict[str, float]]:
            raised = (features.of(people) - features.mean(rivals)) * weights
            return [
                {kind: each[kinds == kind].sum() for kind in dict.fromkeys(kinds.tolist())} for each in raised
            ]

        return Verdict(choice.shares(features.logits(weights), rivals), drivers)

    named = {name: float(weight) for (_, name), weight in zip(PRIOR, weights, strict=True)}
    return Scorer(judge, {"weights": named, "joins_learned_from": int(model["joins"])})


def ppr(timeline: Timeline) -> Scorer:
    """Where a walker who keeps returning to the members spends its time. Recent ties count for more."""
    return walking(timeline.now, RESTART, None)


def embedding(timeline: Timeline, *, seed: int = 0) -> Scorer:
    """(1 + the cosine with the members' mean vector) / 2; 0 for someone without a vector."""
    from graphdb_app.algorithms.embeddings.linear import unit_rows
    from graphdb_app.algorithms.staffing.vectors import unit_vectors

    whole = timeline.now.staging.whole
    vectors = unit_vectors(whole, seed)[whole.labelled(PERSON)]

    def score(team: sparse.csr_array) -> Floats:
        centre = unit_rows(team @ vectors)[0]
        return np.asarray((1 + (vectors * centre).sum(axis=1)) / 2 * vectors.any(axis=1) * centre.any())

    return Scorer(_driven_by(score, "ties", "skills", "projects", "teams"))


def popularity(timeline: Timeline) -> Scorer:
    contacts = timeline.now.degree.astype(float)
    return Scorer(_driven_by(lambda team: contacts, "contacts"))


def activity(timeline: Timeline) -> Scorer:
    busy = sum(busyness(timeline.now, haste=4))
    return Scorer(_driven_by(lambda team: np.asarray(busy), "activity"))


def studied(timeline: Timeline, most: int) -> Iterator[tuple[Period, Rivals]]:
    """The latest periods, with their rivals. Those take long to find, so the methods of a backtest share them."""
    spans = timeline.latest(int(np.clip(EFFORT // (len(timeline.whole.events) + 1), 1, most)))
    known = timeline.rivals
    for span in track(spans, "Learning who joins which team"):
        if period := timeline.period(*span):
            known[span] = known.get(span) or _rivals(period)
            yield period, known[span]


def learned_from(name: str, timeline: Timeline, learn: Callable[[], Model]) -> Model:
    """A backtest's models are used once, and would push out the ones worth keeping."""
    if timeline.is_cut:
        return learn()
    return learned(name, timeline.key, timeline.graph, learn, lambda old: bool(old["joins"]))


def _driven_by(
    score: Callable[[sparse.csr_array], Floats], *kinds: str
) -> Callable[[sparse.csr_array], Verdict]:
    """For a method that cannot tell what raised a score: the same kinds for everyone, the strongest first."""
    drivers = {kind: 1 / (1 + at) for at, kind in enumerate(kinds)}
    return lambda team: Verdict(score(team), lambda people: [drivers] * len(people))


def walking(scene: Scene, restart: float, steps: sparse.csr_array | None, **details: Any) -> Scorer:
    kinds = ["ties"] if steps is None else ["ties", "activity"]
    return Scorer(_driven_by(lambda team: scene.walk(team, restart, steps), *kinds), details)


def _rivals(period: Period) -> Rivals:
    scene, prior = period.scene, np.array(list(PRIOR.values()))
    fit = Fit.of(scene)

    def of_team(row: int) -> tuple[Ints, Floats]:
        team = period.teams[[row]]
        features, free = fit.features(scene, team), np.flatnonzero(outsiders(scene, team))
        rivals = free[highest(features.logits(prior)[free], RIVALS)]
        return rivals, features.of(rivals)

    return list(parallel_map(of_team, range(period.teams.shape[0])))


def _choices(period: Period, by_team: Rivals) -> choice.Choices:
    shape = (period.teams.shape[0], RIVALS)
    choices = choice.Choices(np.zeros((*shape, len(PRIOR))), np.zeros(shape, bool), np.zeros(shape, bool))
    for row, (rivals, features) in enumerate(by_team):
        place = (row, slice(len(rivals)))
        choices.features[place], choices.offered[place] = features, True
        choices.picked[place] = period.joiners[row, rivals]
    return choices

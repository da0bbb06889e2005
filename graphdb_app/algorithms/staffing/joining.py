"""Who fits a team. Each method gives a `Scorer`, having learned what it needs from the timeline's past."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.embeddings.linear import unit_rows
from graphdb_app.algorithms.links.edge_features import edge_features
from graphdb_app.algorithms.links.push import restart_walks
from graphdb_app.algorithms.links.srw import as_model, weights_of
from graphdb_app.algorithms.links.supervised import Lesson, Walk, learned_steps, train
from graphdb_app.algorithms.staffing import choice
from graphdb_app.algorithms.staffing.fit import PRIOR, RESTART, WALK_EFFORT, Fit, busyness
from graphdb_app.algorithms.staffing.scenes import Period, Scene, Timeline, outsiders
from graphdb_app.algorithms.staffing.vectors import unit_vectors
from graphdb_app.base.arrays import Floats, Ints, highest
from graphdb_app.base.models import Model, remembered
from graphdb_app.base.parallel import parallel_map
from graphdb_app.base.progress import track
from graphdb_app.graph.core import PERSON

LESSONS = 8
WALK_LESSONS = 3
EFFORT = 4_000_000
"""Each lesson rebuilds the graph, so the lessons together read at most this many events, or are just one."""
RIVALS = 400
"""A model is trained on this many of the likeliest candidates for each team, by its prior weights."""
PENALTY = 5.0
WALK = Walk(restart=0.15, penalty=0.02)

Rivals = list[tuple[Ints, Floats]]
"""For each team of a period, its likeliest candidates and their features."""


@dataclass(frozen=True)
class Scorer:
    score: Callable[[sparse.csr_array], Floats]
    """From a team, as one row of its members' shares, to a score of 0 or more for each person."""
    drivers: Callable[[sparse.csr_array], dict[str, Floats]]
    """From the same to how far `ties`, `skills`, `projects`, `teams` and `activity` raised each score."""
    details: dict[str, Any] = field(default_factory=dict)


def auto(timeline: Timeline) -> Scorer:
    """A conditional logit over `fit.Fit`'s features. Scores are the chances of being the next to join."""
    scene, prior = timeline.now, np.array(list(PRIOR.values()))

    def learn() -> Model:
        taught = [_choices(*each) for each in _studied(timeline, LESSONS)]
        weights = choice.fit(choice.joined(taught), prior, PENALTY) if taught else prior
        return {"weights": weights, "joins": np.array(sum(each.picked.sum() for each in taught))}

    model, fit = _remembered("team-auto", timeline, learn), Fit(scene)
    weights = model["weights"]

    def score(team: sparse.csr_array) -> Floats:
        return choice.shares(fit.features(team) @ weights, outsiders(scene, team))

    def drivers(team: sparse.csr_array) -> dict[str, Floats]:
        features, rivals = fit.features(team), outsiders(scene, team)
        raised = (features - features[rivals].sum(axis=0) / max(rivals.sum(), 1)) * weights
        kinds = np.array([kind for kind, _ in PRIOR])
        return {kind: raised[:, kinds == kind].sum(axis=1) for kind, _ in PRIOR}

    named = {name: float(weight) for (_, name), weight in zip(PRIOR, weights, strict=True)}
    return Scorer(score, drivers, {"weights": named, "joins_learned_from": int(model["joins"])})


def ppr(timeline: Timeline) -> Scorer:
    """Where a walker who keeps returning to the members spends its time. Recent ties count for more."""
    return _walking(timeline.now.steps, RESTART)


def srw(timeline: Timeline) -> Scorer:
    """The same walk, with tie strengths learned from who joined before (Backstrom and Leskovec 2011)."""
    scene = timeline.now

    def learn() -> Model:
        lessons = [_lesson(*each) for each in _studied(timeline, WALK_LESSONS)]
        joins = sum((lesson.candidates.data > 0).sum() for lesson in lessons)
        return as_model(train(lessons, WALK)) | {"joins": np.array(joins)}

    model = _remembered("team-srw", timeline, learn)
    if not model["joins"]:
        return _walking(scene.steps, RESTART, joins_learned_from=0)
    weights = weights_of(model)
    steps = learned_steps(scene.history.ties, _tie_features(scene), weights)
    return _walking(steps, WALK.restart, weights=weights, joins_learned_from=int(model["joins"]))


def embedding(timeline: Timeline, *, seed: int = 0) -> Scorer:
    """(1 + the cosine with the members' mean vector) / 2; 0 for someone without a vector."""
    scene = timeline.now
    vectors = unit_vectors(scene.whole, seed)[scene.whole.labelled(PERSON)]

    def score(team: sparse.csr_array) -> Floats:
        centre = unit_rows(team @ vectors)[0]
        return np.asarray((1 + (vectors * centre).sum(axis=1)) / 2 * vectors.any(axis=1) * centre.any())

    return Scorer(score, _driven_by(scene.people.size, "ties", "skills", "projects", "teams"))


def popularity(timeline: Timeline) -> Scorer:
    contacts = timeline.now.history.degree.astype(float)
    return Scorer(lambda team: contacts, _driven_by(len(contacts), "contacts"))


def activity(timeline: Timeline) -> Scorer:
    busy = sum(busyness(timeline.now, haste=4))
    return Scorer(lambda team: np.asarray(busy), _driven_by(timeline.now.people.size, "activity"))


def _studied(timeline: Timeline, most: int) -> Iterator[tuple[Period, Rivals]]:
    """The latest periods, with their rivals. Those take long to find, so the methods of a backtest share them."""
    spans = timeline.latest(int(np.clip(EFFORT // (len(timeline.whole.events) + 1), 1, most)))
    known = timeline.rivals
    for span in track(spans, "Learning who joins which team"):
        if period := timeline.period(*span):
            known[span] = known.get(span) or _rivals(period)
            yield period, known[span]


def _remembered(name: str, timeline: Timeline, learn: Callable[[], Model]) -> Model:
    """A backtest's models are used once, and would push out the ones worth keeping."""
    return learn() if timeline.is_cut else remembered(name, timeline.key, learn)


def _driven_by(size: int, *kinds: str) -> Callable[[sparse.csr_array], dict[str, Floats]]:
    return lambda team: {kind: np.full(size, 1 / (1 + at)) for at, kind in enumerate(kinds)}


def _walking(steps: sparse.csr_array, restart: float, **details: Any) -> Scorer:
    def score(team: sparse.csr_array) -> Floats:
        return np.asarray(restart_walks(steps, team, restart, WALK_EFFORT).toarray()[0])

    return Scorer(
        score, _driven_by(steps.shape[0], "ties", *(["activity"] * ("weights" in details))), details
    )


def _rivals(period: Period) -> Rivals:
    fit, prior = Fit(period.scene), np.array(list(PRIOR.values()))

    def of_team(row: int) -> tuple[Ints, Floats]:
        team = period.teams[[row]]
        features, free = fit.features(team), np.flatnonzero(outsiders(period.scene, team))
        rivals = free[highest((features @ prior)[free], RIVALS)]
        return rivals, features[rivals]

    return list(parallel_map(of_team, range(period.teams.shape[0])))


def _choices(period: Period, by_team: Rivals) -> choice.Choices:
    shape = (period.teams.shape[0], RIVALS)
    choices = choice.Choices(np.zeros((*shape, len(PRIOR))), np.zeros(shape, bool), np.zeros(shape, bool))
    for row, (rivals, features) in enumerate(by_team):
        place = (row, slice(len(rivals)))
        choices.features[place], choices.offered[place] = features, True
        choices.picked[place] = period.joiners[row, rivals]
    return choices


def _lesson(period: Period, by_team: Rivals) -> Lesson:
    answers = np.zeros(period.joiners.shape, np.int8)
    for row, (rivals, _) in enumerate(by_team):
        rivals = rivals[period.scene.history.degree[rivals] > 0]  # no walk can reach the others
        answers[row, rivals] = np.where(period.joiners[row, rivals], 1, -1)
    candidates = sparse.csr_array(answers).astype(float)
    return Lesson(period.scene.history.ties, _tie_features(period.scene), period.teams, candidates)


def _tie_features(scene: Scene) -> dict[str, Floats]:
    """Those of `links`, and how much work the person at the far end has had."""
    features = edge_features(scene.history)
    for name, haste in (("their recent work", 1), ("their latest work", 8)):
        work = np.log1p(scene.involvement(haste).sum(axis=1))[scene.history.far]
        if len(work) and work.std() > 1e-9:
            features[name] = ((work - work.mean()) / work.std()).astype(np.float32)
    return features

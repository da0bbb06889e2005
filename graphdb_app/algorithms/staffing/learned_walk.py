"""The method `srw`: a walk from the members, with tie strengths learned from who joined before."""

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.links.edge_features import edge_features
from graphdb_app.algorithms.links.srw import as_model, weights_of
from graphdb_app.algorithms.links.supervised import Lesson, Walk, learned_steps, train
from graphdb_app.algorithms.staffing.fit import RESTART
from graphdb_app.algorithms.staffing.joining import Rivals, Scorer, learned_from, studied, walking
from graphdb_app.algorithms.staffing.scenes import Period, Scene, Timeline
from graphdb_app.base.arrays import Floats
from graphdb_app.base.models import Model

WALK_LESSONS = 3
WALK = Walk(restart=0.15, penalty=0.02)


def srw(timeline: Timeline) -> Scorer:
    """As in Backstrom and Leskovec (2011)."""
    scene = timeline.now

    def learn() -> Model:
        lessons = [_lesson(*each) for each in studied(timeline, WALK_LESSONS)]
        joins = sum((lesson.candidates.data > 0).sum() for lesson in lessons)
        return as_model(train(lessons, WALK)) | {"joins": np.array(joins)}

    model = learned_from("team-srw", timeline, learn)
    if not model["joins"]:
        return walking(scene, RESTART, None, joins_learned_from=0)
    weights = weights_of(model)
    steps = learned_steps(scene.history.ties, _tie_features(scene), weights)
    return walking(scene, WALK.restart, steps, weights=weights, joins_learned_from=int(model["joins"]))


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
        work = np.log1p(scene.hasty_involvement(haste).sum(axis=1))[scene.history.far]
        if len(work) and work.std() > 1e-9:
            features[name] = ((work - work.mean()) / work.std()).astype(np.float32)
    return features

"""Train a supervised walk with 20 features, by our adjoint gradient and by the paper's."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.links import read
from benchmarks.peers.contest import OURS, Contender, Result
from benchmarks.peers.outside import timed
from graphdb_app.algorithms.links import srw, supervised
from graphdb_app.algorithms.links.candidates import Candidates
from graphdb_app.algorithms.links.edge_features import edge_features
from graphdb_app.algorithms.links.history import History
from graphdb_app.base.matrices import row_numbers, with_values
from graphdb_app.base.parallel import parallel_map

FEATURES, SOURCES, TOLERANCE = 20, 256, 1e-4


class ByFeature(supervised.Objective):
    """Backstrom and Leskovec 2011: the scores are differentiated by a solve for each feature.

    All else is ours: the parts of the graph, the tolerance, and starting each solve from its last answer.
    """

    def __init__(self, solve: Callable[..., None], *arguments: object) -> None:
        super().__init__(*arguments)
        self.solve = solve
        ((self.lesson, self.bundles),) = self.lessons
        self.slopes = [np.zeros((FEATURES, *bundle.scores.shape)) for bundle in self.bundles]

    def __call__(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        named = dict(zip(self.names, weights, strict=True))
        steps = supervised.learned_steps(self.lesson.edges, self.lesson.features, named)
        rows, onward = row_numbers(steps), (1 - self.walk.restart) * steps.data
        changes = [
            onward * (x - np.bincount(rows, steps.data * x)[rows]) for x in self.lesson.features.values()
        ]
        parts = parallel_map(lambda at: self._part(at, onward, changes), range(len(self.bundles)))
        loss, gradient = (sum(each) / self.walks for each in zip(*parts, strict=True))
        return loss + self.walk.penalty * (weights**2).sum(), gradient + 2 * self.walk.penalty * weights

    def _part(self, at: int, onward: np.ndarray, changes: list[np.ndarray]) -> tuple[float, np.ndarray]:
        bundle, into = self.bundles[at], self.bundles[at].into
        system = (into.indptr, into.indices, onward[into.data])
        loss, by_score = bundle.loss(system[2], self.walk, self.tolerance)
        for change, slope in zip(changes, self.slopes[at], strict=True):
            self.solve(*system, with_values(into, change[into.data]) @ bundle.scores, slope, self.tolerance)
        return loss, np.einsum("fnl,nl->f", self.slopes[at], by_score)


def power_iteration(starts, columns, values, constant: np.ndarray, x: np.ndarray, tolerance: float) -> None:
    """The solver of the paper's Algorithm 1, for as many walks at once as ours."""
    matrix = sparse.csr_array((values, columns, starts), (len(x), len(x)))
    while True:
        following = matrix @ x + constant
        change, x[:] = np.abs(following - x).sum(axis=0), following
        if (change <= tolerance * np.abs(x).sum(axis=0) + 1e-30).all():
            return


def training(data: Path) -> list[Contender]:
    """The real features of `collegemsg`, and noise to make up the number."""
    split, random = srw.training_split(read(data, "collegemsg"), 0), np.random.default_rng(0)
    history = History(split.before)
    features = edge_features(history)
    while len(features) < FEATURES:
        features[f"noise {len(features)}"] = random.standard_normal(len(history.far), np.float32)
    lesson = srw.lesson_of(split, history, Candidates(history), split.sources(SOURCES, 0), features)
    return [
        Contender(OURS, partial(_trained, supervised.Objective, lesson, "one adjoint solve")),
        Contender(
            "The paper's gradient",
            partial(
                _trained, partial(ByFeature, power_iteration), lesson, "a power iteration for each feature"
            ),
        ),
        Contender(
            "The same, on our solver",
            partial(
                _trained,
                partial(ByFeature, supervised._solve),
                lesson,
                "a Gauss-Seidel solve for each feature",
            ),
        ),
    ]


def _trained(kind: Callable[..., supervised.Objective], lesson: supervised.Lesson, setting: str) -> Result:
    def train() -> dict[str, float]:
        return supervised.minimised(kind([lesson], supervised.Walk(), TOLERANCE / 10), TOLERANCE)

    supervised.train([lesson], tolerance=1)  # compiles
    seconds, weights = timed(train)
    loss, _ = supervised.Objective([lesson], supervised.Walk(), 1e-9)(np.array(list(weights.values())))
    return Result(seconds, f"{loss:.4f}", setting)

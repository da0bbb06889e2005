"""Cross-validation of whole-graph classifiers. A fold's test graphs choose nothing, not even the epoch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphdb_app.algorithms.neural.whole_graphs import Collection, Options
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.progress import track

CHECKED_EVERY = 6
"""Of a fold's training graphs, one in this many is kept back to choose the epoch."""


@dataclass(frozen=True)
class Fold:
    trained: Ints
    """Class by class, so that a regular sample of them has each class in its share."""
    tested: Ints
    seed: int


Learner = Callable[[Collection, Ints, Fold], Floats]
"""The probability of each class for every graph. The classes are -1 where unknown."""


def folds(classes: Ints, count: int, seed: int) -> list[Fold]:
    """Stratified; one graph each, if there are fewer graphs than folds."""
    random = np.random.default_rng(seed)
    known = random.permutation(np.flatnonzero(classes >= 0))
    known = known[np.argsort(classes[known], kind="stable")]
    fold = np.arange(len(known)) % count
    seeds = random.integers(2**31, size=min(count, len(known))).tolist()
    return [Fold(known[fold != each], known[fold == each], seed) for each, seed in enumerate(seeds)]


def cross_validated(learner: Learner, graphs: Collection, classes: Ints, rounds: list[Fold]) -> Floats:
    """For a known graph, what the model that never saw it says. For any other, the mean of all the models."""
    said = np.zeros((len(classes), classes.max() + 1))
    results = cluster_map(partial(learner, graphs, classes), rounds, map)
    for fold, result in zip(rounds, track(results, "Cross-validating", len(rounds)), strict=True):
        said[fold.tested] = result[fold.tested]
        said[classes < 0] += result[classes < 0] / len(rounds)
    return said


def network(options: Options, graphs: Collection, classes: Ints, fold: Fold) -> Floats:
    from graphdb_app.algorithms.neural.whole_graphs_training import probabilities

    turn = np.random.default_rng(fold.seed).integers(min(CHECKED_EVERY, len(fold.trained)))
    checked = np.arange(len(fold.trained)) % CHECKED_EVERY == turn
    return probabilities(graphs, classes, fold.trained[~checked], fold.trained[checked], options, fold.seed)


def constant(graphs: Collection, classes: Ints, fold: Fold) -> Floats:
    """The shares of the classes among all that are known. A small fold's own would always lean the wrong way."""
    known = classes[classes >= 0]
    return np.tile(np.bincount(known) / len(known), (len(classes), 1))


def totals(graphs: Collection, classes: Ints, fold: Fold) -> Floats:
    """Logistic regression on the sums of the nodes' features: what there is to know without any network."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    said, seen = np.zeros((len(classes), classes.max() + 1)), np.unique(classes[fold.trained])
    said[:, seen] = 1
    if len(seen) > 1:
        sums = graphs.totals().arcsinh()
        sums = StandardScaler(with_mean=False).fit(sums[fold.trained]).transform(sums)
        model = LogisticRegression(max_iter=5000).fit(sums[fold.trained], classes[fold.trained])
        said[:, seen] = model.predict_proba(sums)
    return said


BASELINES: dict[str, Learner] = {"totals": totals, "constant": constant}

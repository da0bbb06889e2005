"""The model behind `auto`: the mean of boosted trees and a listwise linear model.

The trees find interactions, such as that newcomers go to the well-known. The linear model compares only
candidates of the same person, and orders smoothly the few at the top, where the trees have little data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from graphdb_app.algorithms import boosting
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.models import Model
from graphdb_app.errors import ConvergenceError

TREES: dict[str, Any] = {
    "max_iter": 100,
    "learning_rate": 0.1,
    "max_leaf_nodes": 6,
    "max_bins": 63,
    "min_samples_leaf": 50,
    "l2_regularization": 10,
    "max_features": 0.15,
}
WRONG_KEPT = 0.15
"""Training sees every right candidate and this share of the wrong ones, drawn evenly from the same shortlists."""
PENALTY = 0.02


@dataclass(frozen=True)
class Examples:
    features: Floats
    """A row for each feature, a column for each candidate."""
    right: Bools
    person: Ints
    """Whose candidate each is, in ascending order."""

    def sampled(self, lots: Floats) -> "Examples":
        """Those to train on, drawn by lot. A person with no right candidate says nothing about their order."""
        kept = self.right | (lots < WRONG_KEPT)
        kept &= np.bincount(self.person, self.right)[self.person] > 0
        return Examples(self.features[:, kept], self.right[kept], self.person[kept])


def fit(parts: Sequence[Examples], seed: int) -> Model:
    features = np.concatenate([part.features for part in parts], axis=1)
    right = np.concatenate([part.right for part in parts])
    keys = np.concatenate([np.int64(at) << 32 | part.person for at, part in enumerate(parts)])
    # Most features are heavy-tailed with many zeros, so the linear model reads log(value + a small offset).
    offset = (0.05 * features.mean(axis=1, keepdims=True) + 1e-12).astype(np.float32)
    logs = np.log(features + offset)
    mean, spread = logs.mean(axis=1, keepdims=True), logs.std(axis=1, keepdims=True) + np.float32(0.01)
    weights = _listwise((logs - mean) / spread, right, np.unique(keys, return_inverse=True)[1])
    linear = {"offset": offset, "mean": mean, "slope": weights[:, None] / spread}
    return boosting.fit(features.T, right, seed=seed, **TREES) | linear


def predict(model: Model, features: Floats) -> Floats:
    """Between 0 and 1, and higher for a likelier tie."""
    linear = model["baseline"] + _in_order(_linear_terms(model, features))
    log_odds = (boosting.predict(model, features.T) + linear) / 2 + np.log(WRONG_KEPT)
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def contributions(model: Model, features: Floats, groups: Bools) -> Floats:
    """How far each group of features moved the log-odds of each candidate from those of the average example."""
    terms = _linear_terms(model, features)
    linear = np.array([_in_order(terms[group]) for group in groups])
    return np.asarray((boosting.contributions(model, features.T, groups) + linear) / 2)


def _in_order(terms: Floats) -> Floats:
    """The sum of the rows. `sum` would add a single candidate's terms in another order than those of many."""
    return np.asarray(reduce(np.add, terms))


def _linear_terms(model: Model, features: Floats) -> Floats:
    terms = features + model["offset"]
    np.log(terms, out=terms)
    terms -= model["mean"]
    terms *= model["slope"]
    return np.asarray(terms)


def _listwise(features: Floats, right: Bools, person: Ints) -> Floats:
    """The weights under which a softmax over each person's candidates makes the right ones likeliest."""
    from scipy.optimize import minimize

    # Someone with many new ties counts for more than someone with one, but less than in proportion.
    wanted = right / np.bincount(person, right)[person] ** 0.3
    wanted /= wanted.sum()
    share = np.bincount(person, wanted)

    def loss(weights: Floats) -> tuple[float, Floats]:
        # einsum, unlike BLAS, adds in the same order at any thread count.
        scores = np.einsum("f,fn->n", weights.astype(np.float32), features).astype(float)
        odds = np.exp(scores)
        total = np.bincount(person, odds)
        excess = (odds * (share / total)[person] - wanted).astype(np.float32)
        value = (share * np.log(total)).sum() - (wanted * scores).sum() + PENALTY * (weights**2).sum()
        return value, np.einsum("fn,n->f", features, excess) + 2 * PENALTY * weights

    result = minimize(loss, np.zeros(len(features)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
    if result.status == 1:
        raise ConvergenceError("The ranker's linear weights did not settle.")
    return np.asarray(result.x, np.float32)

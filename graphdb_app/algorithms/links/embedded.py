"""Link prediction from node vectors, as in the node2vec paper (Grover and Leskovec 2016).

An operator joins two nodes' vectors into one, and a logistic regression on those learns to tell the
graph's ties from as many random pairs without one.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from graphdb_app.algorithms.links.candidates import Candidates, best_shortlisted
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pairs import Pairs, Predictor, ties
from graphdb_app.algorithms.links.splits import strangers
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.graph.core import Graph

Operator = Literal["hadamard", "average", "l1", "l2"]
OPERATORS: dict[Operator, Callable[[Floats, Floats], Floats]] = {
    "hadamard": np.multiply,
    "average": lambda one, other: (one + other) / 2,
    "l1": lambda one, other: np.abs(one - other),
    "l2": lambda one, other: (one - other) ** 2,
}
EXAMPLES = 50_000
"""At most this many ties are learned from."""


def embedded(
    graph: Graph, embed: Callable[[Graph], Floats], *, operator: Operator = "hadamard", seed: int = 0
) -> Predictor:
    vectors, join, tied = embed(graph), OPERATORS[operator], ties(graph)
    random, nodes = np.random.default_rng(seed), np.flatnonzero(graph.connected)
    chosen = random.permutation(tied.nnz)[:EXAMPLES]
    apart = strangers(nodes, nodes, tied[nodes], len(chosen), random)
    source = np.append(row_numbers(tied)[chosen], nodes[row_numbers(apart)])
    target = np.append(tied.indices[chosen], apart.indices)
    weights, bias = _regression(join(vectors[source], vectors[target]), len(chosen))
    score = partial(_log_odds, vectors, operator, weights, bias)
    return Predictor(
        partial(best_shortlisted, Candidates(History(graph)), score), score, rests_on=("placed", "shared")
    )


def _log_odds(
    vectors: Floats, operator: Operator, weights: Floats, bias: float, sources: Ints, pairs: Pairs
) -> Floats:
    joined = OPERATORS[operator](vectors[sources[row_numbers(pairs)]], vectors[pairs.indices])
    return np.asarray(np.einsum("nd,d->n", joined.astype(float), weights) + bias)


def _regression(features: Floats, right: int) -> tuple[Floats, float]:
    """The weights and the bias. The first `right` rows are ties."""
    from sklearn.linear_model import LogisticRegression

    if right == len(features):  # everyone knows everyone
        return np.zeros(features.shape[1]), 0.0
    # One scale for all dimensions: the penalty then means the same for long and for short vectors.
    centre = features.mean(axis=0)
    scale = float((features - centre).std()) or 1.0
    with threadpool_limits(1):
        model = LogisticRegression(max_iter=2000).fit(
            (features - centre) / scale, np.arange(len(features)) < right
        )
    weights = model.coef_[0].astype(float) / scale
    return weights, float(model.intercept_[0] - (weights * centre).sum())

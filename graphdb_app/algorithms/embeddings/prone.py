"""ProNE (Zhang, Dong, Wang, Tang and Ding, IJCAI 2019)."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Dim, Steps
from graphdb_app.algorithms.embeddings.linear import Operator
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats
from graphdb_app.base.parallel import chunks
from graphdb_app.graph.core import Graph

MU, THETA = 0.2, 0.5
FILTER_ERROR = 1e-3
STRIP = 32
"""Columns that are filtered together. The filter holds five copies of them."""


def prone(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    iterations: Steps = 3,
    mu: Annotated[float, Field(ge=0, le=2)] = MU,
    theta: Annotated[float, Field(gt=0, le=10)] = THETA,
) -> Floats:
    """Factorise `log P_ij - log N_j` on the edges alone, then smooth the factor with a band-pass filter.

    P holds the transition probabilities, and N is P's column sums to the power 0.75, normalised. Time and
    memory are linear in nodes and edges.
    """
    common.reserve(graph, "prone", dim, copies=4)
    ties = common.ties(graph)
    vectors = linear.factor(*_surprise(ties), common.sketch(graph, dim, seed), iterations)
    return common.finished(graph, filtered(ties, vectors, mu, theta))


def _surprise(ties: sparse.csr_array) -> tuple[Operator, Operator]:
    """The matrix to factorise, and its transpose."""
    steps = matrices.transitions(ties)
    noise = steps.sum(axis=0) ** 0.75
    surprise = matrices.with_values(steps, np.log(steps.data / noise[steps.indices] * noise.sum()))
    return linear.operator(surprise), linear.operator(surprise.T)


def filtered(ties: sparse.csr_array, vectors: Floats, mu: float = MU, theta: float = THETA) -> Floats:
    """`U √Σ` of `Â (I - exp(-θ ((L - μ)² / 2 - I))) X`, with `Â = A + I` and L its random-walk Laplacian.

    The rows of X, and those of the result, are scaled to length 1. The filter is a smooth function on L's
    spectrum, [0, 2], so a short Chebyshev series in `I - L` gives it. The result overwrites X.
    """
    looped = ties + sparse.eye_array(ties.shape[0], format="csr")
    series = linear.series_of(lambda x: 1 - np.exp(-theta * ((1 - x - mu) ** 2 / 2 - 1)), 60)
    series = series[: np.flatnonzero(np.abs(series) > FILTER_ERROR * np.abs(series).max())[-1] + 1]
    step, spread = linear.operator(matrices.transitions(looped)), linear.operator(looped)
    linear.unit_rows(vectors, out=vectors)
    for strip in chunks(vectors.shape[1], STRIP):
        vectors[:, strip] = spread(linear.chebyshev(step, series, np.ascontiguousarray(vectors[:, strip])))
    return linear.unit_rows(linear.balanced(vectors, 1 / 2, out=vectors), out=vectors)

"""Factorising the adjacency matrix or its Katz series. Time and memory are linear in nodes and edges."""

from typing import Annotated

import numpy as np
from numba import njit
from pydantic import Field

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Count, Dim, Positive, Steps
from graphdb_app.algorithms.embeddings.linear import Operator
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.progress import track
from graphdb_app.graph.core import Graph


def svd(graph: Graph, *, dim: Dim = 128, seed: int = 0, iterations: Steps = 5) -> Floats:
    """`U √Σ` of the adjacency matrix."""
    common.reserve(graph, "svd", dim, copies=5)
    apply = linear.operator(common.ties(graph))
    return common.finished(graph, linear.factor(apply, apply, common.sketch(graph, dim, seed), iterations))


def hope(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    decay: Annotated[float, Field(gt=0, lt=1)] = 0.5,
    steps: Steps = 6,
    iterations: Steps = 3,
) -> Floats:
    """Ou et al., KDD 2016: factorise the Katz matrix `Σ (βA)^k`, for k up to `steps` and `β = decay / |A|₂`.

    The first half of a vector is the node as a source and the second as a target: the strength of u→v is
    u's first half times v's second.
    """
    common.reserve(graph, "hope", dim, copies=5)
    ties = common.ties(graph, keep_direction=True)
    out, back = linear.operator(ties), linear.operator(ties.T)
    strongest = back(linear.subspace(out, back, np.ones((graph.size, 1), np.float32), 20))
    beta = np.float32(decay / np.sqrt(linear.inner(strongest, strongest).item()))

    def katz(step: Operator) -> Operator:
        def apply(vectors: Floats) -> Floats:  # divided by β, which keeps the scale of A
            total = step(vectors)
            for _ in range(steps - 1):
                total = step(vectors + beta * total)
            return total

        return apply

    basis = linear.subspace(katz(out), katz(back), common.sketch(graph, max(1, dim // 2), seed), iterations)
    image = katz(back)(basis)
    sources = linear.times(basis, linear.gram_power(image, 1 / 4))
    return common.finished(graph, common.widened(np.hstack([sources, linear.balanced(image, 1 / 2)]), dim))


def graph_factorisation(
    graph: Graph, *, dim: Dim = 128, seed: int = 0, penalty: Positive = 0.1, epochs: Count = 30
) -> Floats:
    """Ahmed et al., WWW 2013: gradient descent on `Σ_edges (w_ij - z_i·z_j)² + penalty Σ |z_i|²`.

    All nodes step at once, each by a bound on its own curvature, so there is no rate to choose.
    """
    common.reserve(graph, "gf", dim, copies=3)
    ties = common.ties(graph)
    edges = (ties.indices, ties.data.astype(np.float32))
    vectors: Floats = linear.unit_rows(common.sketch(graph, dim, seed)) / 2

    def descend(old: Floats) -> Floats:
        new, squares = np.empty_like(old), np.einsum("ij,ij->i", old, old)
        linear.by_blocks(
            lambda rows: _descend(ties.indptr, *edges, old, squares, penalty, rows.start, rows.stop, new),
            len(old),
        )
        return new

    for _ in track(range(epochs), "Factorising"):
        vectors = descend(vectors)
    return common.finished(graph, vectors)


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    starts: Ints,
    targets: Ints,
    weights: Floats,
    old: Floats,
    squares: Floats,
    penalty: float,
    first: int,
    last: int,
    new: Floats,
) -> None:
    for node in range(first, last):
        own, slope, curvature = old[node], new[node], penalty
        for k in range(len(own)):
            slope[k] = -penalty * own[k]
        for edge in range(starts[node], starts[node + 1]):
            other, error = old[targets[edge]], weights[edge]
            for k in range(len(own)):
                error -= own[k] * other[k]
            for k in range(len(own)):
                slope[k] += error * other[k]
            curvature += 2 * squares[targets[edge]] + abs(error)
        for k in range(len(own)):
            slope[k] = own[k] + slope[k] / curvature

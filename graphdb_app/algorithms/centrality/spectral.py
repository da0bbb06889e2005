"""Measures by which a node is central when central nodes point to it. Self-loops are left out."""

from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.centrality.solvers import Steps, Tolerance, fixed_point, leading, multiplying
from graphdb_app.algorithms.centrality.ties import rescaled, without_loops
from graphdb_app.base.arrays import Floats
from graphdb_app.errors import ConvergenceError, Unanswerable
from graphdb_app.graph.core import Graph

T = TypeVar("T")


def eigenvector(graph: Graph, *, tolerance: Tolerance = 1e-11, max_steps: Steps = 10_000) -> Floats:
    """The x of length 1 with Aᵀx = λx for the largest λ (Bonacich 1972). Lesser components score 0."""
    ties = rescaled(without_loops(graph))
    if graph.directed and connected_components(ties, connection="strong")[0] == graph.size:
        raise Unanswerable(
            "Eigenvector centrality needs a cycle, and this graph has none. Use --method katz."
        )
    with multiplying(ties, transposed=graph.directed) as flow:
        found = leading(flow, graph.connected.astype(float), tolerance, max_steps)
    return _converged(found, "Eigenvector centrality", max_steps)[1]


def hits(
    graph: Graph,
    *,
    side: Literal["authority", "hub"] = "authority",
    tolerance: Tolerance = 1e-11,
    max_steps: Steps = 10_000,
) -> Floats:
    """Kleinberg's (1999) authorities, the leading eigenvector of AᵀA, or hubs, that of AAᵀ. They sum to 1."""
    ties = rescaled(without_loops(graph))
    found = _authorities(ties if side == "authority" else sparse.csr_array(ties.T), tolerance, max_steps)
    scores = _converged(found, "HITS", max_steps)[1]
    return np.asarray(scores / scores.sum())


def katz(
    graph: Graph,
    *,
    attenuation: Annotated[float, Field(gt=0, lt=1)] = 0.85,
    tolerance: Tolerance = 1e-9,
    max_steps: Steps = 10_000,
) -> Floats:
    """x = a·Aᵀx + 1 (Katz 1953), scaled to length 1: the walks that end at a node, each step counting a.

    a is `attenuation` over the largest singular value of A, so the sum converges on any graph.
    """
    ties = rescaled(without_loops(graph))
    square = _converged(_authorities(ties, 1e-7, max_steps), "Katz centrality", max_steps)[0]
    factor, base = attenuation / np.sqrt(square), np.full(graph.size, graph.size**-0.5)
    with multiplying(ties, transposed=graph.directed) as flow:
        found = fixed_point(
            lambda x: factor * flow(x) + base, base, attenuation, tolerance, max_steps, norm=2
        )
        scores = _converged(found, "Katz centrality", max_steps)
        return np.asarray(scores / np.linalg.norm(scores))


def _authorities(ties: sparse.csr_array, tolerance: float, max_steps: int) -> tuple[float, Floats] | None:
    with multiplying(ties, transposed=True) as forward, multiplying(ties, transposed=False) as back:
        return leading(lambda x: forward(back(x)), ties.sum(axis=0), tolerance, max_steps)


def _converged(found: T | None, measure: str, max_steps: int) -> T:
    if found is None:
        raise ConvergenceError(
            f"{measure} did not converge in {max_steps:,} steps. Raise max_steps or use --method pagerank."
        )
    return found

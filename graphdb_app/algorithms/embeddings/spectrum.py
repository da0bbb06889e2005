"""The smoothest functions on a graph: Laplacian eigenmaps, LLE, and the eigenvectors that NetMF needs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Dim
from graphdb_app.algorithms.embeddings.linear import Operator
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.progress import track
from graphdb_app.errors import ConvergenceError
from graphdb_app.graph.core import Graph

TOLERANCE = 1e-3
"""The eigenvalues, which lie in [-1, 1], have settled when a round raises their mean by less than this."""
ROUNDS = 100
DEGREE, GAIN = 12, 1e3
"""Limits on a round's filter. A larger gain would push the weaker directions below float32's precision."""


@dataclass(frozen=True)
class Spectrum:
    """Leading eigenvectors, without the trivial one that each component has, which is `√mass` on it."""

    basis: Floats
    projected: Floats
    """The operator in that basis. Its eigenvalues are the leading ones."""
    component: Ints
    volume: Floats
    """The mass of each node's component."""


def leading(
    graph: Graph, ties: sparse.csr_array, apply: Operator, mass: Floats, rank: int, share: float, seed: int
) -> Spectrum:
    """Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky 2006).

    It finds `rank` eigenvectors, but at most `share` of all: the rest would tell neighbours apart.
    """
    count, component = connected_components(ties, directed=False)
    volume = np.bincount(component, mass)[component]
    trivial = sparse.csr_array((np.sqrt(mass / volume), (np.arange(graph.size), component)))
    spread, gather = linear.operator(trivial), linear.operator(trivial.T)
    vectors = common.sketch(graph, max(1, min(rank, int(share * (graph.size - count)))), seed)
    level = -np.inf
    for _ in track(iter(range(ROUNDS)), "Finding eigenvectors"):
        basis = linear.balanced(vectors - spread(gather(vectors)), 0)
        projected = linear.inner(basis, apply(basis))
        with linear.serial_blas():
            values = np.linalg.eigvalsh(projected)
        if values.mean() - level < TOLERANCE:
            return Spectrum(basis, projected, component, volume)
        level = values.mean()
        vectors = linear.chebyshev(apply, _filter(float(np.clip(values[0], -0.9, 0.99))), basis)
    raise ConvergenceError(f"The eigenvectors did not settle in {ROUNDS} rounds. Use --method prone.")


def _filter(cut: float) -> Floats:
    """The polynomial that stays within ±1 below `cut` and grows fastest above it."""
    degree = int(np.clip(np.arccosh(GAIN) / np.arccosh((3 - cut) / (1 + cut)), 1, DEGREE))
    return linear.series_of(np.polynomial.Chebyshev.basis(degree, domain=[-1, cut]), degree)


def normalised(ties: sparse.csr_array) -> Operator:
    """`D^-1/2 A D^-1/2`."""
    scale = matrices.degrees(ties) ** -0.5
    return linear.operator(matrices.scaled(ties, scale, scale))


def eigenmaps(graph: Graph, *, dim: Dim = 128, seed: int = 0) -> Floats:
    """Belkin and Niyogi 2003: minimise `Σ w_ij |y_i - y_j|²` subject to `YᵀDY = I`. Linear cost."""
    common.reserve(graph, "eigenmaps", dim, copies=7)
    ties = common.ties(graph)
    return _smoothest(graph, ties, normalised(ties), matrices.degrees(ties), dim, seed)


def lle(graph: Graph, *, dim: Dim = 128, seed: int = 0) -> Floats:
    """Roweis and Saul 2000, on a graph: minimise `Σ |y_i - Σ_j P_ij y_j|²`. Linear cost.

    The constraint is `YᵀBY = I`, where B is 1 plus P's column sums. With the paper's `YᵀY = I`, a hub would
    stretch the spectrum by its degree, and the iteration would slow down with it.
    """
    common.reserve(graph, "lle", dim, copies=8)
    ties = common.ties(graph)
    steps = matrices.transitions(ties)
    mass = 1 + steps.sum(axis=0)
    residual = matrices.scaled(
        sparse.eye_array(graph.size, format="csr") - steps, np.ones(graph.size), mass**-0.5
    )
    forward, backward = linear.operator(residual), linear.operator(residual.T)
    return _smoothest(graph, ties, lambda x: x - backward(forward(x)), mass, dim, seed)


def _smoothest(
    graph: Graph, ties: sparse.csr_array, apply: Operator, mass: Floats, dim: int, seed: int
) -> Floats:
    """Components do not take a dimension each, which could use them all; each is shifted at random."""
    found = leading(graph, ties, apply, mass, dim, 1 / 4, seed)
    first = np.unique(found.component, return_index=True)[1]
    shifts = linear.unit_rows(common.sketch(graph, dim, seed + 1)[first])[found.component]
    vectors = shifts * (found.volume**-0.5).astype(np.float32)[:, None]
    total = mass[graph.connected].sum()
    vectors -= linear.inner((mass * graph.connected / total)[:, None], vectors).astype(np.float32)
    vectors[:, : found.basis.shape[1]] += found.basis * (mass**-0.5).astype(np.float32)[:, None]
    return common.finished(graph, vectors * np.float32(np.sqrt(total / found.basis.shape[1])))

"""Linear algebra on tall float32 matrices, bit for bit the same at any thread count.

Work is cut into fixed blocks of rows, each done by one thread. Nothing here returns singular vectors, whose
signs, and whose order among equal values, are accidents of rounding. Results are instead functions of a Gram
matrix, `X (XᵀX)^p`: these equal the usual `U Σ^(2p+1)` up to a rotation, and move smoothly with the graph.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numba import njit
from scipy import sparse
from threadpoolctl import ThreadpoolController

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.base.progress import track

R = TypeVar("R")
Operator = Callable[[Floats], Floats]

BLOCK = 2048
NOISE = 1e-10
"""Eigenvalues of a Gram matrix this far below the largest are float32 rounding, and must not be magnified."""


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def serial_blas() -> Any:
    """A context in which BLAS adds in one order, because it runs on one thread."""
    return _libraries().limit(limits=1, user_api="blas")


def by_blocks(function: Callable[[slice], R], rows: int, size: int = BLOCK) -> list[R]:
    with serial_blas():
        return (
            [function(slice(0, rows))] if rows <= size else list(parallel_map(function, chunks(rows, size)))
        )


def operator(matrix: sparse.sparray) -> Operator:
    """The function `X -> matrix @ X`."""
    matrix = sparse.csr_array(matrix)
    starts, columns, values = matrix.indptr.astype(np.int64), matrix.indices, matrix.data.astype(np.float32)

    def apply(dense: Floats) -> Floats:
        dense = np.ascontiguousarray(dense, np.float32)
        out = np.empty((len(starts) - 1, dense.shape[1]), np.float32)
        by_blocks(lambda rows: _multiply(starts[rows.start :], columns, values, dense, out[rows]), len(out))
        return out

    return apply


@njit(cache=True, nogil=True, fastmath={"contract"})
def _multiply(starts: Ints, columns: Ints, values: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(out)):
        total = out[row]
        total[:] = 0
        edge, end = starts[row], starts[row + 1]
        while edge + 4 <= end:  # four rows at a time, so that their cache misses overlap
            a, b = dense[columns[edge]], dense[columns[edge + 1]]
            c, d = dense[columns[edge + 2]], dense[columns[edge + 3]]
            wa, wb, wc, wd = values[edge], values[edge + 1], values[edge + 2], values[edge + 3]
            for k in range(len(total)):
                total[k] += wa * a[k] + wb * b[k] + wc * c[k] + wd * d[k]
            edge += 4
        for last in range(edge, end):
            a, wa = dense[columns[last]], values[last]
            for k in range(len(total)):
                total[k] += wa * a[k]


def inner(left: Floats, right: Floats) -> Floats:
    """`leftᵀ right`, in double precision."""

    def part(rows: slice) -> Floats:
        block = left[rows].astype(float)
        return np.asarray(block.T @ (block if right is left else right[rows].astype(float)))

    total: Floats = np.sum(by_blocks(part, len(left), max(BLOCK, len(left) // 64)), axis=0)
    return total


def times(tall: Floats, small: Floats, out: Floats | None = None) -> Floats:
    """`tall @ small`. `out` may be `tall` itself."""
    small = small.astype(np.float32)
    out = np.empty((len(tall), small.shape[1]), np.float32) if out is None else out
    by_blocks(lambda rows: np.matmul(tall[rows], small, out=out[rows]), len(tall), 1024)
    return out


def matrix_function(symmetric: Floats, function: Operator) -> Floats:
    """The matrix with the same eigenvectors, and `function` of the eigenvalues."""
    with serial_blas():
        values, vectors = np.linalg.eigh(symmetric)
        return np.asarray((vectors * function(values)) @ vectors.T)


def gram_power(tall: Floats, power: float) -> Floats:
    """`(XᵀX)^power`, fading to 0 in the directions that hold nothing but rounding error."""

    def faded(values: Floats) -> Floats:
        largest = values.max() or 1.0
        share = np.maximum(values / largest, NOISE**2)
        result: Floats = (share * largest) ** power / (1 + (NOISE / share) ** 4)
        return result

    return matrix_function(inner(tall, tall), faded)


def balanced(tall: Floats, power: float, out: Floats | None = None) -> Floats:
    """`U Σ^power Vᵀ` for `tall = U Σ Vᵀ`. With power 0, the nearest orthonormal matrix."""
    return times(tall, gram_power(tall, (power - 1) / 2), out)


def subspace(forward: Operator, backward: Operator, start: Floats, iterations: int) -> Floats:
    """An orthonormal basis near the leading left singular vectors of the matrix that `forward` applies.

    Randomised subspace iteration (Halko, Martinsson and Tropp 2011). The number of iterations is part of a
    method's definition, not a limit: stopping early blends the directions around the cut-off, where an
    exact SVD would swap them at the slightest change of the graph.
    """
    basis = start
    for apply in track([forward, *[backward, forward] * iterations], "Factorising"):
        basis = apply(basis)
        balanced(basis, 0, out=basis)
    return basis


def factor(forward: Operator, backward: Operator, start: Floats, iterations: int) -> Floats:
    """`U √Σ` of a randomised truncated SVD, up to a rotation, with as many columns as `start`."""
    basis = subspace(forward, backward, start, iterations)
    return times(basis, gram_power(backward(basis), 1 / 4), out=basis)


def unit_rows(vectors: Floats, out: Floats | None = None) -> Floats:
    """Each row scaled to length 1; zero rows stay zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    lengths[lengths < 1e-30] = np.inf
    return np.asarray(np.multiply(vectors, (1 / lengths).astype(np.float32)[:, None], out=out))


def series_of(function: Callable[[Any], Any], degree: int) -> Floats:
    """The Chebyshev coefficients of the polynomial of this degree that follows `function` on [-1, 1]."""
    with serial_blas():
        return np.asarray(np.polynomial.chebyshev.chebinterpolate(function, degree))


def chebyshev(apply: Operator, series: Floats, vectors: Floats) -> Floats:
    """`Σ series[k] T_k(M) @ vectors`, where `apply` multiplies by a matrix M whose eigenvalues lie in [-1, 1]."""
    total = np.float32(series[0]) * vectors
    before, term = None, vectors
    for weight in series[1:].astype(np.float32):
        following = apply(term)
        if before is not None:
            following *= 2
            following -= before
        before, term = term, following
        total += weight * term
    return total

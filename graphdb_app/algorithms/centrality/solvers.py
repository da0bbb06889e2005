"""Iterations on a sparse matrix, bit for bit the same at any thread count.

They need only SciPy, whose products release the GIL, so a small graph does not wait for Numba to load.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphdb_app.base.arrays import Floats
from graphdb_app.base.parallel import thread_count

Tolerance = Annotated[float, Field(gt=0, lt=1)]
Steps = Annotated[int, Field(gt=0)]
Operator = Callable[[Floats], Floats]

BLOCK_TIES, MOST_BLOCKS = 1_000_000, 4
"""A product is cut into blocks by the graph's size alone. Transposed, each block costs a vector."""
REMEMBERED = 8
"""Steps between two extrapolations."""
KRYLOV = 20
"""Steps between two restarts of the search for an eigenvector."""


@contextmanager
def multiplying(matrix: sparse.csr_array, *, transposed: bool) -> Iterator[Operator]:
    """The function x → matrix·x or matrixᵀ·x, on threads. Meanwhile BLAS has one, and so adds in one order."""
    count = min(matrix.nnz // BLOCK_TIES, MOST_BLOCKS) // 2 * 2 or 1
    cuts = [0, *np.searchsorted(matrix.indptr, np.arange(1, count) * matrix.nnz // count), matrix.shape[0]]
    blocks = [(_block(matrix, *ends, transposed=transposed), slice(*ends)) for ends in pairwise(cuts)]
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count.get()) as pool:
        each = pool.map if count > 1 else map
        if not transposed:
            yield lambda x: np.concatenate(list(each(lambda block: block[0] @ x, blocks)))
        else:
            yield lambda x: reduce(iadd, each(lambda block: block[0] @ x[block[1]], blocks))


def _block(matrix: sparse.csr_array, first: int, last: int, *, transposed: bool) -> sparse.sparray:
    """Some rows, sharing the matrix's memory; SciPy's slices and constructors would copy it."""
    shape, ties = (last - first, matrix.shape[1]), slice(matrix.indptr[first], matrix.indptr[last])
    block = sparse.csc_array(shape[::-1]) if transposed else sparse.csr_array(shape)
    block.indptr = matrix.indptr[first : last + 1] - matrix.indptr[first]
    block.indices, block.data = matrix.indices[ties], matrix.data[ties]
    return block


def fixed_point(
    step: Operator, x: Floats, shrink: float, tolerance: float, max_steps: int, *, norm: int
) -> Floats | None:
    """The x = step(x), to within `tolerance` in the 1- or 2-norm; None if `max_steps` do not get there.

    `step` is affine and multiplies distances by at most `shrink`, so after a change c the distance still to
    go is at most c·shrink/(1 − shrink). Every few steps, x jumps to the mix of the last ones that changes
    least (reduced rank extrapolation, Eddy 1979), which saves most on graphs that mix slowly.
    """
    changes = np.empty((REMEMBERED, len(x)))
    for count in range(max_steps):
        before, x = x, step(x)
        change = np.linalg.norm(np.subtract(x, before, out=changes[count % REMEMBERED]), norm)
        if change * shrink <= tolerance * (1 - shrink):
            return x
        if count % REMEMBERED == REMEMBERED - 1:
            mix = _shortest_mix(changes)
            if np.linalg.norm(mix @ changes, norm) < change:
                x -= np.cumsum(mix[:-1]) @ changes[1:]
    return None


def _shortest_mix(rows: Floats) -> Floats:
    """The weights, adding up to 1, whose sum of the rows is shortest."""
    gram = rows @ rows.T
    scale = 1 / np.sqrt(gram.diagonal())
    mix = scale * np.linalg.solve(gram * np.outer(scale, scale) + 1e-12 * np.eye(len(rows)), scale)
    return np.asarray(mix / mix.sum())


def leading(apply: Operator, x: Floats, tolerance: float, max_steps: int) -> tuple[float, Floats] | None:
    """The largest eigenvalue λ of a non-negative matrix, and a unit vector with ‖Ax − λx‖ ≤ tolerance·λ.

    Restarted Arnoldi iteration. Unlike ARPACK it never leaves the space that the first `x` spans, so like
    components, which share the eigenvalue, get like scores.
    """
    basis, small = np.empty((KRYLOV + 1, len(x))), np.zeros((KRYLOV + 1, KRYLOV))
    for count in range(max_steps):
        if not (k := count % KRYLOV):
            basis[0], small[:] = x / np.linalg.norm(x), 0
        following = apply(basis[k])
        for _ in range(2):  # the second pass removes the first one's rounding
            along = basis[: k + 1] @ following
            following -= along @ basis[: k + 1]
            small[: k + 1, k] += along
        small[k + 1, k] = left = np.linalg.norm(following)
        values, vectors = np.linalg.eig(small[: k + 1, : k + 1])
        value, vector = values.real.max(), vectors[:, values.real.argmax()]
        done = left * abs(vector[-1]) <= tolerance * value
        if done or k == KRYLOV - 1:
            x = np.abs(vector.real @ basis[: k + 1])
        if done:
            return float(value), np.where(x > tolerance, x, 0)
        basis[k + 1] = following / left
    return None

"""Working with the rows and columns of a sparse matrix."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import SIGNIFICANT_DIGITS, Bools, Floats, Ints


def from_entries(
    rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | None = None
) -> sparse.csr_array:
    """Repeated entries are summed. Its indices have 32 bits, since a product of two widths copies one of them whole."""
    values = np.ones(len(rows)) if values is None else values
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def each_in_a_row(columns: Ints, width: int) -> sparse.csr_array:
    return from_entries(np.arange(len(columns)), columns, (len(columns), width))


def all_in_one_row(columns: Ints, width: int, values: Floats | None = None) -> sparse.csr_array:
    return from_entries(np.zeros(len(columns), int), columns, (1, width), values)


def distinct(numbers: Ints, limit: int) -> Ints:
    """`np.unique` for numbers from 0 to below `limit`, in far less time when they are many."""
    seen = np.zeros(limit, bool)
    seen[numbers] = True
    return np.flatnonzero(seen)


def narrowed(matrix: sparse.csr_array, columns: Ints) -> sparse.csr_array:
    """Only these columns, which must include all that have an entry."""
    place = np.empty(matrix.shape[1], matrix.indices.dtype)
    place[columns] = np.arange(len(columns))
    parts = matrix.data.copy(), place[matrix.indices], matrix.indptr.copy()
    return sparse.csr_array(parts, shape=(matrix.shape[0], len(columns)))


def through(left: sparse.csr_array, rows_of: Callable[[Ints], sparse.csr_array]) -> sparse.csr_array:
    """`left @ right`, where only the rows of `right` that count are worked out."""
    used = distinct(left.indices, left.shape[1])
    return sparse.csr_array(narrowed(left, used) @ rows_of(used))


def row(matrix: sparse.csr_array, number: int) -> Ints:
    """The columns of a row's entries."""
    return np.asarray(matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]])


def row_values(matrix: sparse.csr_array, number: int) -> Floats:
    return np.asarray(matrix.data[matrix.indptr[number] : matrix.indptr[number + 1]])


def largest_first(matrix: sparse.csr_array, number: int) -> Ints:
    columns = row(matrix, number)
    return columns[np.lexsort((columns, -row_values(matrix, number)))]


def entry(matrix: sparse.csr_array, number: int, column: int) -> float:
    """One value, far sooner than by indexing."""
    return float(row_values(matrix, number)[row(matrix, number) == column].sum())


def entries(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    if not len(rows):
        return np.empty(0)
    return np.asarray(matrix.sorted_indices()[rows, columns], float)


def counts(matrix: sparse.csr_array) -> Ints:
    """How many entries each row has."""
    return np.asarray(np.diff(matrix.indptr))


def flipped(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(matrix.T)


def row_max(matrix: sparse.csr_array) -> Floats:
    largest = np.zeros(matrix.shape[0])
    filled = counts(matrix) > 0
    largest[filled] = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][filled])
    return largest


def over(matrix: sparse.csr_array, divisors: Floats | Ints) -> sparse.csr_array:
    """Each row divided by its divisor."""
    return keep_rows(matrix, np.divide(1, divisors, out=np.zeros(len(divisors)), where=divisors > 0))


def shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to sum to 1."""
    return over(matrix, matrix.sum(axis=1))


def ranked(matrix: sparse.csr_array, top: int) -> tuple[Ints, Ints, Floats, Ints]:
    """Row, column, value and rank (from 1) of each row's `top` largest entries (0 means all), largest first."""
    rows, rank = row_numbers(matrix), places(matrix)
    order = np.lexsort((matrix.indices, -matrix.data.round(SIGNIFICANT_DIGITS), rows))
    keep = rank <= (top or matrix.nnz)
    return rows[keep], matrix.indices[order[keep]], matrix.data[order[keep]], rank[keep]


def largest(matrix: sparse.csr_array, top: int) -> sparse.csr_array:
    """Only the `top` largest entries of each row."""
    is_long = counts(matrix) > top
    if not is_long.any():
        return matrix
    long = np.flatnonzero(is_long)
    rows, columns, values, _ = ranked(matrix[long], top)
    shortened = from_entries(long[rows], columns, matrix.shape, values)
    return sparse.csr_array(keep_rows(matrix, ~is_long) + shortened).sorted_indices()


def keep_columns(matrix: sparse.csr_array, factors: Bools | Floats) -> sparse.csr_array:
    """Each column times its factor, without the entries that become 0."""
    kept = sparse.csr_array(matrix, copy=True)
    kept.data = kept.data * factors[kept.indices]
    kept.eliminate_zeros()
    return kept


def keep_rows(matrix: sparse.csr_array, factors: Bools | Floats) -> sparse.csr_array:
    """Each row times its factor, without the entries that become 0."""
    kept = sparse.csr_array(matrix, copy=True)
    kept.data = kept.data * np.repeat(factors, np.diff(kept.indptr))
    kept.eliminate_zeros()
    return kept


def first_in_row(matrix: sparse.csr_array) -> Ints:
    """The column of each row's first entry; -1 for an empty row."""
    return np.where(np.diff(matrix.indptr) > 0, np.append(matrix.indices, -1)[matrix.indptr[:-1]], -1)


def row_numbers(matrix: sparse.csr_array) -> Ints:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_values(matrix: sparse.csr_array, values: Floats | Ints | Bools) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def degrees(matrix: sparse.csr_array) -> Floats:
    """Row sums, with 1 for an empty row so that they can divide."""
    sums: Floats = matrix.sum(axis=1)
    return np.where(sums > 0, sums, 1.0)


def scaled(matrix: sparse.csr_array, rows: Floats, columns: Floats | None = None) -> sparse.csr_array:
    """`diag(rows) @ matrix @ diag(columns)`."""
    values = matrix.data * np.repeat(rows, np.diff(matrix.indptr))
    return with_values(matrix, values if columns is None else values * columns[matrix.indices])


def transitions(matrix: sparse.csr_array) -> sparse.csr_array:
    return scaled(matrix, 1 / degrees(matrix))


def places(matrix: sparse.csr_array) -> Ints:
    """The place of each entry in its row, from 1."""
    return np.asarray(np.arange(1, matrix.nnz + 1) - matrix.indptr[row_numbers(matrix)])

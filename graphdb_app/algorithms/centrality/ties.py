"""The views of a graph that measures of structure start from."""

import numpy as np
from scipy import sparse

from graphdb_app.base.matrices import row_numbers
from graphdb_app.graph.core import Graph


def without_loops(graph: Graph) -> sparse.csr_array:
    """A copy of the adjacency matrix without self-loops."""
    matrix = graph.adjacency.copy()
    matrix.data[row_numbers(matrix) == matrix.indices] = 0
    matrix.eliminate_zeros()
    return matrix


def mutual(graph: Graph) -> sparse.csr_array:
    """The same with direction set aside: a pair weighs the sum of its two ways."""
    matrix = without_loops(graph)
    return sparse.csr_array(matrix + matrix.T) if graph.directed else matrix


def rescaled(ties: sparse.csr_array) -> sparse.csr_array:
    """With the heaviest tie weighing 1, so that no product of weights overflows."""
    weights = np.maximum(ties.data / ties.data.max(initial=0), 1e-100)
    return sparse.csr_array((weights, ties.indices, ties.indptr), shape=ties.shape)

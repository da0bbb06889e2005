"""The k-core decomposition (Seidman 1983), by Batagelj and Zaveršnik's (2003) peeling in linear time."""

from typing import Any

import numpy as np
from numba import njit

from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph


def core_number(graph: Graph) -> Floats:
    """The largest k for which the node is in a group whose members all have k neighbours in it.

    Weights and direction play no part.
    """
    ties = mutual(graph)
    degree = np.diff(ties.indptr).astype(np.int64)
    order = np.argsort(degree, kind="stable")
    first = np.searchsorted(degree[order], np.arange(degree.max() + 1))
    _peel(
        ties.indptr.astype(np.int64), ties.indices.astype(np.int32), degree, order, np.argsort(order), first
    )
    return np.asarray(degree, float)


@njit(cache=True, nogil=True)
def _peel(indptr: Any, indices: Any, degree: Any, order: Any, place: Any, first: Any) -> None:
    """`order` stays sorted by the `degree` that is left; `first` is where each degree starts in it."""
    for turn in range(len(order)):
        node = order[turn]
        for other in indices[indptr[node] : indptr[node + 1]]:
            if degree[other] > degree[node]:
                here, front = place[other], first[degree[other]]
                swapped = order[front]
                order[here], order[front] = swapped, other
                place[swapped], place[other] = here, front
                first[degree[other]] += 1
                degree[other] -= 1

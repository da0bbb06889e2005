"""Graphlet degree vectors (Pržulj, Bioinformatics 2007), for graphlets of up to four nodes."""

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.centrality.triangles import MOST_WORK, triangles, upward
from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Dim
from graphdb_app.algorithms.embeddings.randomness import random_rows, seed_key
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph


def graphlets(graph: Graph, *, dim: Dim = 128, seed: int = 0) -> Floats:
    """The z-scores of `log(1 + count)` for the 15 orbits, then a 1, then zeros. Weights play no part.

    The 1 gives average nodes a direction. With fewer than 16 dimensions, it is a random projection of those.
    Memory is linear, and so is time unless the graph has a large dense core.
    """
    common.reserve(graph, "graphlets", dim, copies=1 + 150 / dim)
    logs = np.log1p(orbits(common.ties(graph)))
    scores = (logs - logs[graph.connected].mean(axis=0)) / np.maximum(logs[graph.connected].std(axis=0), 1e-6)
    vectors = np.column_stack([scores, np.ones(graph.size)]).astype(np.float32)
    if dim < 16:
        vectors = linear.times(vectors, random_rows(np.arange(16, dtype=np.uint64) ^ seed_key(seed), dim))
    return common.finished(graph, common.widened(vectors, dim))


def orbits(ties: sparse.csr_array) -> Ints:
    """How often each node has each of the 15 places in an induced subgraph, in Pržulj's numbering.

    Only triangles, 4-cycles and 4-cliques are searched for. The other counts follow from degrees, less the
    denser graphlets that contain the pattern (Ortmann and Brandes, Applied Network Science 2017).
    """
    order = np.argsort(np.diff(ties.indptr), kind="stable")
    edges = matrices.with_values(ties, np.ones(ties.nnz, np.int64))[order][:, order].sorted_indices()
    pairs = upward(edges)
    on_edge, tips, cliques = _around_triangles(pairs)
    closing = matrices.with_values(pairs, on_edge)
    closing, d = closing + closing.T, np.diff(edges.indptr).astype(np.int64)
    t, paths = closing.sum(axis=1) // 2, edges @ (d - 1)
    o = np.zeros((15, len(d)), np.int64)
    o[0], o[1], o[2], o[3], o[14] = d, paths - 2 * t, d * (d - 1) // 2 - t, t, cliques
    o[13] = (closing.multiply(closing) - closing).sum(axis=1) // 2 - 3 * o[14]
    o[12] = tips - 3 * o[14]
    o[11] = t * (d - 2) - 2 * o[13] - 3 * o[14]
    o[10] = closing @ (d - 2) - 2 * o[12] - 2 * o[13] - 6 * o[14]
    o[9] = edges @ t - 2 * t - 2 * o[12] - 3 * o[14]
    o[8] = _cycles(edges.indptr, edges.indices) - o[12] - o[13] - 3 * o[14]
    o[7] = d * (d - 1) // 2 * (d - 2) // 3 - o[11] - o[13] - o[14]
    o[6] = edges @ ((d - 1) * (d - 2) // 2) - o[9] - o[10] - 2 * o[12] - o[13] - 3 * o[14]
    o[5] = (d - 1) * paths - 2 * t - 2 * o[8] - o[10] - 2 * o[11] - 2 * o[12] - 4 * o[13] - 6 * o[14]
    o[4] = (
        edges @ paths - d * (d - 1) - 2 * t - 2 * o[8] - 2 * o[9] - o[10] - 4 * o[12] - 2 * o[13] - 6 * o[14]
    )
    return o.T[np.argsort(order)]


def _around_triangles(pairs: sparse.csr_array) -> tuple[Ints, Ints, Ints]:
    """Triangles on each edge; for each node, diamonds that it is a tip of, and 4-cliques."""
    low, high, fan = row_numbers(pairs), pairs.indices, np.diff(pairs.indptr)
    on_edge, work = np.zeros(pairs.nnz, np.int64), 0
    for sides in triangles(pairs):
        np.add.at(on_edge, sides.ravel(), 1)
        work += int(fan[high[sides[1]]].sum())
        if work > MOST_WORK:
            raise InputError(
                "Counting the 4-cliques of so dense a graph would take too long. Use --method wl."
            )
    tips, cliques = np.zeros((2, pairs.shape[0]), np.int64)
    for ab, bc, ac in triangles(pairs):
        _credit(pairs.indptr, low, high, ab, bc, ac, on_edge, tips, cliques)
    return on_edge, tips, cliques


@njit(cache=True, nogil=True)
def _credit(
    starts: Ints,
    low: Ints,
    high: Ints,
    ab: Ints,
    bc: Ints,
    ac: Ints,
    on_edge: Ints,
    tips: Ints,
    cliques: Ints,
) -> None:
    """Triangles come grouped by their first edge, and an edge between two of its third corners makes a clique."""
    closes, first = np.full(len(tips), -1, np.int32), 0
    for k in range(len(ab)):
        a, b, c = low[ab[k]], high[ab[k]], high[bc[k]]
        tips[a] += on_edge[bc[k]] - 1
        tips[b] += on_edge[ac[k]] - 1
        tips[c] += on_edge[ab[k]] - 1
        closes[c] = ab[k]
        if k + 1 == len(ab) or ab[k + 1] != ab[k]:
            for each in range(first, k + 1):
                c, count = high[bc[each]], 0
                for edge in range(starts[c], starts[c + 1]):
                    fourth = np.uint32(high[edge])
                    count += closes[fourth] == ab[k]
                    cliques[fourth] += closes[fourth] == ab[k]
                for corner in (a, b, c):
                    cliques[corner] += count
            first = k + 1


@njit(cache=True, nogil=True)
def _cycles(starts: Ints, targets: Ints) -> Ints:
    """4-cycles through each node, each found from its node of highest degree (Chiba and Nishizeki 1985)."""
    size = len(starts) - 1
    cycles, routes = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for top in range(size):
        for phase in range(3):  # count the two-step routes down to each node, credit their pairs, clear
            for side in targets[starts[top] : starts[top + 1]]:
                if side >= top:
                    break
                for far in targets[starts[side] : starts[side + 1]]:
                    if far >= top:
                        break
                    if phase == 0:
                        cycles[top] += routes[far]
                        cycles[far] += routes[far]
                        routes[far] += 1
                    elif phase == 1:
                        cycles[side] += routes[far] - 1
                    else:
                        routes[far] = 0
    return cycles

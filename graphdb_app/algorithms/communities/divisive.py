"""Girvan and Newman's (2002) division of a graph along the ties that most shortest paths cross."""

import numpy as np
from pydantic import PositiveInt
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.centrality import searches
from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.algorithms.communities.partitions import modularity, numbered
from graphdb_app.base import progress
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph, pair_keys

MOST_WORK = 1e10
"""Nodes times edges squared."""


def girvan_newman(graph: Graph, *, groups: PositiveInt | None = None) -> Ints:
    """The first division into at least `groups` groups, loners aside; by default, that of highest modularity.

    Paths count steps, and the tie cut next has the most betweenness per unit of weight (Newman 2004). With
    lengths of 1/weight, paths would favour the strongest ties, and those would be cut first.
    """
    nodes = np.flatnonzero(graph.connected)
    whole = mutual(graph)[nodes][:, nodes]
    _check(len(nodes), whole.nnz // 2, groups)
    ties, busy = whole.copy(), np.zeros(whole.nnz)
    count, parts = connected_components(ties, directed=False)
    best, changed = parts, np.ones(len(nodes), bool)
    with progress.step("Cutting ties", whole.nnz) as advance:
        while ties.nnz and (groups is None or count < groups):
            rows = row_numbers(ties)
            arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), np.empty(0)
            fresh = searches.tie_dependencies(*arrays, np.flatnonzero(changed)) / ties.data
            busy = np.where(changed[rows], fresh, busy)
            pairs, busiest = pair_keys(rows, ties.indices, directed=False), busy.argmax()
            changed, kept = parts == parts[rows[busiest]], pairs != pairs[busiest]
            ties.data[~kept], busy = 0, busy[kept]
            ties.eliminate_zeros()
            before, (count, parts) = count, connected_components(ties, directed=False)
            if count > before and (groups or modularity(whole, parts) > modularity(whole, best)):
                best = parts
            advance(2)
    found = len(nodes) + np.arange(graph.size)
    found[nodes] = best
    return numbered(found)


def _check(nodes: int, edges: int, groups: int | None) -> None:
    if nodes * edges**2 > MOST_WORK:
        raise InputError(
            f"girvan-newman on {nodes:,} nodes and {edges:,} edges would take too long: its work is nodes times "
            f"edges squared, and the limit is {MOST_WORK:.0e}. Use --method leiden, or select a part with --around."
        )
    if groups and groups > nodes:
        raise InputError(f"{nodes:,} nodes with edges cannot form {groups:,} groups. Ask for fewer.")

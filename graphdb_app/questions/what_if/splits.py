"""Who would be cut off if some people left, found without visiting everyone.

A spanning forest of the ties is kept. Whoever is not below a leaver in it still has a path to their tree's root, so
only those below need a look. The trees are grown breadth-first from the best connected, so few are below most people.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import (
    counts,
    distinct,
    from_entries,
    keep_columns,
    keep_rows,
    row,
    row_numbers,
)
from graphdb_app.facts.organisation import Organisation


class Forest(NamedTuple):
    children: sparse.csr_array
    tree: Ints
    """A number for each node's tree."""


def spanning_forest(org: Organisation) -> Forest:
    def grown() -> Forest:
        from scipy.sparse.csgraph import connected_components, dijkstra

        ties = org.closeness
        tree = connected_components(ties, connection="strong")[
            1
        ]  # the ties are symmetric, and this needs no copy
        by_contacts = np.argsort(-counts(ties), kind="stable")[: np.count_nonzero(counts(ties))]
        roots = by_contacts[np.unique(tree[by_contacts], return_index=True)[1]]
        parent = dijkstra(ties, indices=roots, unweighted=True, min_only=True, return_predecessors=True)[1]
        return Forest(org.matrix(parent[parent >= 0], np.flatnonzero(parent >= 0)), tree)

    return org.memo.once(("spanning forest", *org.key), grown)


def cut_off_groups(org: Organisation, leaving: Bools) -> list[Ints]:
    """Where a component falls apart, every piece but the largest; from the largest of those down."""
    # People who are back for the question are leavers too, so the forest of the others will do.
    usual = org.as_it_is if len(org.returned) else org
    forest = spanning_forest(usual if usual.only_reporting_lines == org.only_reporting_lines else org)
    in_doubt, level = leaving.copy(), np.flatnonzero(leaving)
    while len(level := forest.children[level].indices):
        level = level[~in_doubt[level]]
        in_doubt[level] = True
    doubted = np.flatnonzero(in_doubt)
    if leaving[doubted].all() and not len(org.returned):
        return []
    from scipy.sparse.csgraph import connected_components

    # A small graph has a point for each of those in doubt, and one for all the others of each tree.
    ties = org.closeness_of(doubted)
    trees = distinct(forest.tree[ties.indices[~in_doubt[ties.indices]]], len(leaving))
    size, of_tree = len(doubted) + len(trees), np.full(len(leaving), -1, np.int32)
    of_tree[trees] = np.arange(len(doubted), size)
    point = of_tree[forest.tree]
    point[doubted] = np.arange(len(doubted))
    small = from_entries(row_numbers(ties), point[ties.indices], (size, size))
    stays = np.append(~leaving[doubted], np.ones(len(trees), bool))
    before, after = (
        connected_components(each, directed=False)[1]
        for each in (small, keep_rows(keep_columns(small, stays), stays))
    )
    if len(np.unique(before[stays])) == len(np.unique(after[stays])):
        return []

    nodes = np.flatnonzero((point >= 0) & ~leaving)
    members = from_entries(after[point[nodes]], nodes, (size, len(leaving)))
    pieces = np.flatnonzero(counts(members))
    firsts = members.indices[members.indptr[pieces]]
    whole, earliest = before[point[firsts]], np.full(size, len(leaving))
    np.minimum.at(earliest, whole, firsts)
    order = np.lexsort((firsts, earliest[whole], -counts(members)[pieces]))
    cut_off = np.delete(pieces[order], np.unique(whole[order], return_index=True)[1])
    return [row(members, each) for each in cut_off.tolist()]

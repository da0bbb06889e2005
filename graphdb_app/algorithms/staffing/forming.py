"""A team that covers some skills at the least communication cost (Lappas, Liu and Terzi, KDD 2009).

The cost is the length of the minimum spanning tree over the members' shortest-path distances. Finding the
least is NP-hard. A beam search takes the skills rarest first, and is exhaustive when the choices are few.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from graphdb_app.base.arrays import Floats, Ints

APART = 50.0
"""The distance between people with no path, or none that is shorter."""
QUARREL = 1000.0
"""What the search adds for each adverse pair, so that one is chosen only where there is no other way."""
SEARCH_EFFORT = 200_000_000
"""Edges that the shortest-path searches may follow in all."""
BEAM_EFFORT = 4_000_000
"""Distances read for each skill."""


@dataclass(frozen=True)
class Formed:
    members: Ints
    cost: float
    distances: Floats
    """Member by member."""


def lengths(contact: sparse.csr_array) -> sparse.csr_array:
    """1 + 1/(1 + contact) for each tie: between 1 and 2, so two steps are never shorter than one."""
    return sparse.csr_array(
        (1 + 1 / (1 + contact.data), contact.indices, contact.indptr), shape=contact.shape
    )


def form(
    ties: sparse.csr_array,
    holders: Sequence[Ints],
    handicap: Floats,
    quarrels: sparse.csr_array,
    size: int | None = None,
) -> Formed | None:
    """One of each set of `holders`, at most `size` people in all; None if no such team was found.

    `ties` holds lengths. Between teams of equal cost, the lower summed `handicap` wins.
    """
    pool = _pool(ties, holders, handicap)
    distances = between(ties, pool)
    clashes = quarrels[pool][:, pool].toarray() > 0
    options = sorted((np.flatnonzero(np.isin(pool, each)) for each in holders), key=len)
    teams = np.empty((1, 0), np.int64)
    marks = np.random.default_rng(0).integers(2**62, size=len(pool))
    for step, choices in enumerate(options):
        teams = teams[: max(BEAM_EFFORT // (len(choices) * (step + 1) ** 2), 20)]
        teams = np.sort(np.column_stack([teams.repeat(len(choices), axis=0), np.tile(choices, len(teams))]))
        new = np.diff(teams, prepend=-1) != 0
        # The same people may have been reached by giving them other skills.
        distinct = np.unique((marks[teams] * new).sum(axis=1), return_index=True)[1]
        distinct = np.sort(distinct[new[distinct].sum(axis=1) <= (size or len(options))])
        teams, new = teams[distinct], new[distinct]
        if not len(teams):
            return None
        square = (teams[:, :, None], teams[:, None, :])
        quarrelling = (clashes[square] & new[:, :, None] & new[:, None, :]).sum(axis=(1, 2)) / 2
        costs = tree_lengths(distances[square]) + QUARREL * quarrelling
        teams = teams[np.lexsort(((handicap[pool][teams] * new).sum(axis=1), costs.round(9)))]
    best = np.unique(teams[0])
    apart = distances[np.ix_(best, best)]
    return Formed(pool[best], float(tree_lengths(apart[None])[0]), apart)


def between(ties: sparse.csr_array, people: Ints) -> Floats:
    """The distances among some people."""
    found = [dijkstra(ties, indices=each, limit=APART)[people] for each in people]
    return np.asarray(np.minimum(found, APART))


def tree_lengths(distances: Floats) -> Floats:
    """The length of the minimum spanning tree of each square matrix in a stack, by Prim's algorithm."""
    teams, count = np.arange(len(distances)), distances.shape[1]
    nearest, total = distances[:, 0].copy(), np.zeros(len(distances))
    joined = np.zeros(nearest.shape, bool)
    for _ in range(count):
        member = np.where(joined, np.inf, nearest).argmin(axis=1)
        total += nearest[teams, member]
        joined[teams, member] = True
        nearest = np.minimum(nearest, distances[teams, member])
    return total


def _pool(ties: sparse.csr_array, holders: Sequence[Ints], handicap: Floats) -> Ints:
    """All the holders or, if they are too many to compare, the best placed and their nearest of each skill."""
    everyone = np.unique(np.concatenate(holders))
    room = int(np.clip(SEARCH_EFFORT // (ties.nnz + 1), 2 * len(holders), 300))
    if len(everyone) <= room:
        return everyone
    searches = [dijkstra(ties, indices=each, min_only=True, return_predecessors=True) for each in holders]
    spread = sum(np.minimum(distance[everyone], APART) for distance, _, _ in searches)
    centres = everyone[np.lexsort((handicap[everyone], np.round(spread, 9)))]
    nearest = [
        np.where(source[centres] >= 0, source[centres], each[handicap[each].argmin()])
        for (_, _, source), each in zip(searches, holders, strict=True)
    ]
    ordered = np.column_stack([*nearest, centres]).ravel()
    return np.sort(ordered[np.sort(np.unique(ordered, return_index=True)[1])[:room]])

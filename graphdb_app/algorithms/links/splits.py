"""A graph split into what a method may see and the ties that it should then find.

A split parts pairs, whichever way their ties point: b→a gives a→b away wherever ties are mostly returned.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.links.pairs import Pairs, Rules, look_up, rules_of, ties
from graphdb_app.algorithms.ranking import hit_matrix
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import places, row_numbers
from graphdb_app.graph.core import Graph, pair_keys


@dataclass(frozen=True)
class Split:
    before: Graph
    after: Graph
    time: float | None
    """None when ties were hidden at random."""

    @cached_property
    def rules(self) -> Rules:
        """A pair with a tie either way is neither a tie to find nor a wrong answer."""
        rules = rules_of(self.before)
        if not self.before.directed:
            return rules
        return replace(rules, barred=rules.barred.maximum(rules.barred.T))

    @cached_property
    def new(self) -> Pairs:
        """Ones for the ties that `after` adds between strangers who take part in `before`."""
        added = sparse.coo_array(ties(self.after) > self.rules.barred)
        known = self.rules.open[added.row] & self.rules.open[added.col]
        return sparse.csr_array((np.ones(known.sum()), (added.row[known], added.col[known])), added.shape)

    @property
    def gaining(self) -> Ints:
        return np.flatnonzero(np.diff(self.new.indptr))

    def sources(self, most: int, seed: int) -> Ints:
        """Those who gain a tie; a random sample of them if there are more than `most`."""
        return np.sort(np.random.default_rng(seed).permutation(self.gaining)[:most])

    def hits(self, sources: Ints, ranked: Pairs, depth: int) -> tuple[Bools, Ints]:
        """Which of each source's first suggestions came true, and how many new ties it gained in all."""
        new = self.new[sources]
        hits = hit_matrix(len(sources), row_numbers(ranked), places(ranked), look_up(new, ranked) > 0, depth)
        return hits, np.diff(new.indptr)


def first_meetings(graph: Graph) -> Floats:
    """When each pair first met, in order. Pairs with an undated tie have always known each other."""
    real = (graph.source != graph.target) & (graph.weight != 0)
    times = pd.Series(np.nan_to_num(graph.time[real], nan=-np.inf))
    first = times.groupby(pair_keys(graph.source, graph.target, directed=False)[real], sort=False).min()
    return np.sort(first[first > -np.inf].to_numpy())


def time_when(meetings: Floats, share: float) -> float | None:
    """The time by which this share of the meetings had happened, but before the last; None if there is none."""
    earlier = np.searchsorted(meetings, meetings[-1]) if len(meetings) else 0
    return float(meetings[min(int(share * len(meetings)), earlier - 1)]) if earlier else None


def cut_at(graph: Graph, time: float) -> Split:
    return Split(graph.until(time), graph, time)


def hide_ties(graph: Graph, share: float, seed: int) -> Split:
    """Hide all ties of this share of the pairs, or of as many as leave each component connected."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    real = (graph.source != graph.target) & (graph.weight != 0)
    keys = pair_keys(graph.source, graph.target, directed=False)
    pairs, random = np.unique(keys[real]), np.random.default_rng(seed)
    ends = ((pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32))
    lots = sparse.csr_array((random.permutation(len(pairs)) + 1.0, ends), shape=(graph.size, graph.size))
    forest = minimum_spanning_tree(lots).tocoo()
    spare = np.setdiff1d(pairs, pair_keys(forest.row, forest.col, directed=False), assume_unique=True)
    hidden = random.permutation(spare)[: round(share * len(pairs))]
    return Split(graph.with_events(~np.isin(keys, hidden)), graph, None)


def strangers(sources: Ints, targets: Ints, taken: Pairs, count: int, random: np.random.Generator) -> Pairs:
    """Ones for `count` random pairs of a source and a target that are not `taken`, or for all there are.

    `taken` and the result have a row for each source.
    """
    possible = len(sources) * len(targets)
    draws = 2 * count * possible // max(possible - taken.nnz - len(sources), 1) + 100
    row, at = np.divmod(random.choice(possible, min(draws, possible), replace=False), max(len(targets), 1))
    free = ~np.isin(pair_keys(row, targets[at], True), pair_keys(row_numbers(taken), taken.indices, True))
    chosen = np.flatnonzero(free & (sources[row] != targets[at]))[:count]
    return sparse.csr_array((np.ones(len(chosen)), (row[chosen], targets[at[chosen]])), shape=taken.shape)

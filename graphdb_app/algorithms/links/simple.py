"""Link scores that need no training (Liben-Nowell and Kleinberg 2007). N(u) is the set of u's contacts.

Only `rwr` reads weights. In a directed graph a shared contact w is a path u → w → v.
"""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, Score, best_allowed, from_rows, ties
from graphdb_app.algorithms.links.push import transitions, walks_from
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers, with_values
from graphdb_app.graph.core import Graph

Restart = Annotated[float, Field(ge=0.05, lt=1)]
Count = Annotated[int, Field(gt=0)]
RESTART = 0.3
EFFORT = 50_000


def common_neighbours(graph: Graph) -> Predictor:
    """|N(u) ∩ N(v)|"""
    return _shared(ties(graph), np.ones(graph.size))


def adamic_adar(graph: Graph) -> Predictor:
    """The sum of 1 / ln |N(w)| over shared contacts w (Adamic and Adar 2003)."""
    tied = ties(graph)
    return _shared(tied, 1 / np.log(np.maximum(_contacts(graph, tied), 2)))


def resource_allocation(graph: Graph) -> Predictor:
    """The sum of 1 / |N(w)| over shared contacts w (Zhou, Lü and Zhang 2009)."""
    tied = ties(graph)
    return _shared(tied, 1 / np.maximum(_contacts(graph, tied), 1))


def jaccard(graph: Graph) -> Predictor:
    """|N(u) ∩ N(v)| / |N(u) ∪ N(v)|"""  # noqa: RUF002
    tied = ties(graph)
    return from_rows(partial(_overlaps, tied, tied.sum(axis=1), tied.sum(axis=0)))


def rwr(graph: Graph, *, restart: Restart = RESTART, effort: Count = EFFORT) -> Predictor:
    """The share of its time that a walk spends at v, if at each step it may restart from u."""
    return from_rows(partial(walks_from, transitions(graph.adjacency), restart, effort))


def popularity(graph: Graph) -> Predictor:
    """|N(v)|, whoever u is."""
    return _by_degree(ties(graph), np.ones(graph.size))


def preferential_attachment(graph: Graph) -> Predictor:
    """|N(u)| · |N(v)|"""
    tied = ties(graph)
    return _by_degree(tied, tied.sum(axis=1))


def _contacts(graph: Graph, tied: Pairs) -> Ints:
    return np.asarray(np.diff((tied + tied.T if graph.directed else tied).indptr))


def _shared(tied: Pairs, worth: Floats) -> Predictor:
    return from_rows(partial(_two_steps, tied, with_values(tied, worth[row_numbers(tied)])))


def _two_steps(tied: Pairs, onward: Pairs, sources: Ints) -> Pairs:
    return tied[sources] @ onward


def _overlaps(tied: Pairs, outgoing: Floats, incoming: Floats, sources: Ints) -> Pairs:
    both = tied[sources] @ tied
    either = outgoing[sources][row_numbers(both)] + incoming[both.indices] - both.data
    return with_values(both, both.data / either)


def _by_degree(tied: Pairs, factor: Floats) -> Predictor:
    degree = tied.sum(axis=0)
    score = partial(_products, factor, degree)
    order = np.argsort(-degree, kind="stable").astype(np.int32)
    return Predictor(partial(_first_allowed, order, score), score, rests_on=("known",))


def _products(factor: Floats, degree: Floats, sources: Ints, pairs: Pairs) -> Floats:
    return np.asarray(factor[sources][row_numbers(pairs)] * degree[pairs.indices])


def _first_allowed(order: Ints, score: Score, sources: Ints, rules: Rules, top: int) -> Pairs:
    pairs = best_allowed(sparse.csr_array((len(sources), len(order))), sources, rules, 0, order, top)
    return with_values(pairs, score(sources, pairs))

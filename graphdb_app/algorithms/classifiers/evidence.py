"""Simple estimates of a node's value, each of which leaves the node's own value out.

Since no estimator has seen the answer that it gives, how far to trust each can be learned from the known nodes
directly, with no folds. Values are rows of numbers: a number alone, or a 1 in the column of a class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphdb_app.algorithms.classifiers.traits import Traits, traits_of
from graphdb_app.algorithms.staffing.vectors import unit_vectors
from graphdb_app.base import memory
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.graph.core import Graph

T = TypeVar("T")
MOST_TEACHERS = 5000
"""Known nodes from which the estimators' weights are learned."""
RIDGES = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)

_kept: WeakKeyDictionary[Graph, dict[object, Any]] = WeakKeyDictionary()


def _once(graph: Graph, key: object, make: Callable[[], T]) -> T:
    """What depends on the graph alone is shared by all the folds of a test."""
    kept = _kept.setdefault(graph, {})
    if key not in kept:
        kept[key] = make()
    made: T = kept[key]
    return made


def peers(graph: Graph, known: Bools) -> Bools:
    """The nodes that share a label with a known one."""
    return graph.labelled(*graph.nodes["label"][known].unique())


def traits(graph: Graph, among: Bools) -> Traits:
    return _once(graph, among.tobytes(), lambda: traits_of(graph, among))


def contacts(graph: Graph) -> sparse.csr_array:
    """The square root of each pair's weight, in units of the mean, without self-loops."""

    def make() -> sparse.csr_array:
        weights = graph.weight if graph.weighted else np.ones(len(graph.events))
        ties = graph.matrix(weights * (graph.source != graph.target)).sqrt()
        ties = ties if graph.weighted else ties.sign()
        return sparse.csr_array(ties * (ties.nnz / ties.sum() if ties.nnz else 1))

    return _once(graph, "contacts", make)


@dataclass(frozen=True)
class Case:
    graph: Graph
    known: Bools
    values: sparse.csr_array
    """A row per node; empty where the value is not known."""
    seed: int

    @cached_property
    def teachers(self) -> Ints:
        return np.sort(
            np.random.default_rng(self.seed).permutation(np.flatnonzero(self.known))[:MOST_TEACHERS]
        )

    @cached_property
    def asked(self) -> Ints:
        return np.flatnonzero(peers(self.graph, self.known) & ~self.known)

    @cached_property
    def rows(self) -> Ints:
        """The nodes that each estimator speaks of: the teachers, then those asked about."""
        rows = np.concatenate([self.teachers, self.asked])
        work = f"Choosing among {self.values.shape[1]:,} values for {len(rows):,} nodes"
        memory.require(80 * len(rows) * self.values.shape[1], work, "Select a part of the graph.")
        return rows

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.values.sum(axis=0) / self.known.sum())

    def shrunk(self, sums: Floats, weight: Floats, doubt: float) -> Floats:
        """A weighted mean that `doubt` more weight pulls towards the overall mean."""
        return np.asarray((sums + doubt * self.mean) / (weight[:, None] + doubt))


def majority(case: Case) -> Floats:
    """Each neighbour has one vote; the overall mean decides ties."""
    near = contacts(case.graph)[case.rows].sign()
    return case.shrunk((near @ case.values).toarray(), near @ case.known, 0.5)


def close_neighbours(case: Case) -> Floats:
    """A neighbour counts for more the stronger the tie, and for less the more ties it has."""
    ties = contacts(case.graph)
    discount = 1 / np.sqrt(1 + ties.sum(axis=1))
    near = sparse.csr_array(ties[case.rows] * discount)
    return case.shrunk((near @ case.values).toarray(), near @ case.known, 0.1)


def second_neighbours(case: Case) -> Floats:
    """Where a walk of two steps ends, unless that is where it began. It passes through tasks and skills too."""
    ties = contacts(case.graph)
    first = ties[case.rows]
    onward = sparse.csr_array(first * (1 / np.maximum(ties.sum(axis=1), 1e-12)))
    back = (onward * first).sum(axis=1)
    sums = (onward @ (ties @ case.values)).toarray() - back[:, None] * case.values[case.rows].toarray()
    weight = onward @ (ties @ case.known) - back * case.known[case.rows]
    return case.shrunk(sums, weight, 0.1)


def by_traits(case: Case) -> Floats:
    return _ridge(case, traits(case.graph, peers(case.graph, case.known)).held)


def by_embedding(case: Case) -> Floats:
    vectors = _once(case.graph, ("vectors", case.seed), lambda: unit_vectors(case.graph, case.seed))
    return _ridge(case, vectors)


def _ridge(case: Case, features: Any) -> Floats:
    """Ridge regression, whose leave-one-out estimates have a closed form: y − (y − ŷ)/(1 − leverage).

    The penalty is the one that makes those estimates best.
    """
    known, count = features[case.known].astype(float), case.known.sum()
    with threadpool_limits(1):
        centre = known.sum(axis=0) / count
        spread, axes = np.linalg.eigh(_dense(known.T @ known) - count * np.outer(centre, centre))
        pull = axes.T @ (_dense(known.T @ case.values[case.known]) - count * np.outer(centre, case.mean))
        placed, truth = features[case.teachers] @ axes - centre @ axes, case.values[case.teachers].toarray()

        def left_out(penalty: float) -> Floats:
            leverage = placed**2 @ (1 / (spread + penalty)) + 1 / count
            fitted = case.mean + placed @ (pull / (spread + penalty)[:, None])
            return np.asarray(truth - (truth - fitted) / np.maximum(1 - leverage, 1e-9)[:, None])

        penalty = min(RIDGES, key=lambda each: float(((left_out(each) - truth) ** 2).sum()))
        weights = axes @ (pull / (spread + penalty)[:, None])
        return np.vstack([left_out(penalty), case.mean + features[case.asked] @ weights - centre @ weights])


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


VOTERS = (majority, close_neighbours, second_neighbours)
ESTIMATORS: dict[str, tuple[Callable[[Case], Floats], ...]] = {
    "auto": (*VOTERS, by_traits, by_embedding),
    "neighbours": (majority,),
    "properties": (by_traits,),
    "embedding": (by_embedding,),
}
"""Whom each method hears."""

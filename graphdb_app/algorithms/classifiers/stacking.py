"""Classes and numbers from several estimators, weighed by how right each was (stacking: Wolpert 1992).

No weight is negative. An estimate that leaves a node out leans slightly away from that node's value, and a
negative weight would turn this into knowledge that no unknown node offers.
"""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.classifiers.evidence import ESTIMATORS, VOTERS, Case, contacts, majority
from graphdb_app.algorithms.staffing import choice
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.graph.core import Graph

Known: TypeAlias = Ints | sparse.csr_array
PENALTY = 1.0
FLOOR = 0.01


def auto(graph: Graph, known: Known, *, seed: int = 0) -> Floats:
    return _stacked(_case(graph, known, seed), "auto")


def properties(graph: Graph, known: Known, *, seed: int = 0) -> Floats:
    return _stacked(_case(graph, known, seed), "properties")


def embedding(graph: Graph, known: Known, *, seed: int = 0) -> Floats:
    return _stacked(_case(graph, known, seed), "embedding")


def neighbours(graph: Graph, known: Known) -> Floats:
    """The majority, surer the more neighbours have voted."""
    case = _case(graph, known, 0)
    voters = contacts(graph)[case.asked].sign() @ case.known
    sureness = 2 * np.sqrt(voters + 0.5)[:, None]
    return _by_node(case, choice.shares(sureness * majority(case)[len(case.teachers) :]))


def regress(graph: Graph, known: Floats, method: str, seed: int = 0) -> Floats:
    """A number for each node whose `known` is NaN, from the same estimators, by non-negative least squares."""
    from scipy.optimize import nnls

    case = Case(graph, ~np.isnan(known), sparse.csr_array(np.nan_to_num(known)[:, None]), seed)
    said = np.hstack([estimator(case) - case.mean for estimator in ESTIMATORS[method]])
    taught, asked = np.split(said, [len(case.teachers)])
    weights = np.ones(1) if method == "neighbours" else nnls(taught, known[case.teachers] - case.mean)[0]
    estimates = np.clip(case.mean + asked @ weights, np.nanmin(known), np.nanmax(known))
    return _by_node(case, estimates[:, None])[:, 0]


def _case(graph: Graph, known: Known, seed: int) -> Case:
    values = as_rows(known)
    return Case(graph, np.diff(values.indptr) > 0, values, seed)


def as_rows(known: Known) -> sparse.csr_array:
    """Node by class."""
    if sparse.issparse(known):
        return known
    nodes = np.flatnonzero(known >= 0)
    return sparse.csr_array((np.ones(len(nodes)), (nodes, known[nodes])), shape=(len(known), known.max() + 1))


def _stacked(case: Case, method: str) -> Floats:
    """A conditional logit over the classes, whose features are what each estimator says of each class."""
    common = np.log(case.mean + 1e-6)
    said, prior = [np.broadcast_to(common, (len(case.rows), len(common)))], [1.0]
    for estimator in ESTIMATORS[method]:
        estimate = estimator(case)
        said.append(np.log((np.maximum(estimate, 0) + FLOOR) / (case.mean + FLOOR)))
        said.append(3 * (estimate - case.mean))
        prior += [0.3 if estimator in VOTERS else 0.1, 0.0]
    taught, asked = np.split(np.stack(said, axis=-1, dtype=np.float32), [len(case.teachers)])
    picked = case.values[case.teachers].toarray() > 0
    heard = np.arange(len(prior))
    while True:
        choices = choice.Choices(taught[..., heard], np.ones_like(picked), picked)
        weights = choice.fit(choices, np.array(prior)[heard], PENALTY)
        if (weights >= 0).all():
            break
        heard = heard[weights >= 0]
    everyone = np.zeros(len(prior), np.float32)
    everyone[heard] = weights
    return _by_node(case, choice.shares(asked @ everyone))


def _by_node(case: Case, asked: Floats) -> Floats:
    found = np.zeros((case.graph.size, asked.shape[1]), asked.dtype)
    found[case.asked] = asked
    return found

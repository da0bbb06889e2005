"""How much a set of vectors knows: about the nodes' labels, and about their ties."""

import warnings
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.embeddings import linear
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.graph.core import Graph

Closeness = Literal["cosine", "dot", "distance"]

MOST_LABELLED, MOST_CLASSES, MOST_SOURCES = 20_000, 1000, 1000
"""Beyond the first and the last of these, a random sample is judged."""


@dataclass(frozen=True)
class Labels:
    nodes: Ints
    truth: Bools
    """A row per node and a column per class."""


def labels_of(graph: Graph, target: str, among: Bools, seed: int) -> Labels:
    """The nodes `among` these that have the property, which may be a list of classes."""
    items = _values(graph, target)
    if left_out := items.index[~among[items.index]].nunique():
        notes.note(f"{left_out:,} nodes with a {target} have no edge or no vector, and are left out.")
    nodes = np.unique(items.index[among[items.index]])
    if len(nodes) > MOST_LABELLED:
        notes.note(f"Using a random {MOST_LABELLED:,} of the {len(nodes):,} nodes with a {target}.")
        nodes = np.sort(np.random.default_rng(seed).choice(nodes, MOST_LABELLED, replace=False))
    items = items[items.index.isin(nodes)]
    codes, classes = pd.factorize(items, sort=True)
    if len(classes) < 2 or len(classes) == len(items):
        raise Unanswerable(
            f"{target!r} cannot be learned: its {len(nodes):,} nodes have {len(classes):,} different values, "
            "and it takes two or more values, some of them shared. Choose another property with --target."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(f"{target!r} has {len(classes):,} different values; the limit is {MOST_CLASSES:,}.")
    truth = np.zeros((len(nodes), len(classes)), bool)
    truth[nodes.searchsorted(items.index), codes] = True
    return Labels(nodes, truth)


def without_answers(graph: Graph, target: str) -> Graph:
    """The graph without the property, and without ties that restate it, as MEMBER_OF does `team`."""
    items = _values(graph, target)
    answers = pd.DataFrame({"source": items.index, "value": items.array})
    named = pd.concat([graph.nodes["id"], graph.nodes["name"]]).str.casefold()
    named = named[named.isin(answers["value"].unique())]
    events = graph.events.loc[np.isin(graph.source, items.index), ["source", "target", "type"]]
    telling = events.reset_index().merge(pd.DataFrame({"target": named.index, "value": named.array}))
    telling = events.index.isin(telling.merge(answers)["index"])
    share = pd.Series(telling, events.index).groupby(events["type"], observed=True).mean()
    if types := list(share.index[share > 1 / 2]):
        notes.note(f"Leaving out {', '.join(types)}, which would give {target} away.")
        graph = graph.with_events(~graph.typed(*types))
    nodes = graph.nodes if target in ("id", "label", "name") else graph.nodes.drop(columns=target)
    return replace(graph, nodes=nodes, rebuild=None)


def _values(graph: Graph, target: str) -> pd.Series:
    if target not in graph.nodes:
        raise Unanswerable(f"{unknown('property', target, graph.nodes.columns)} Name one with --target.")
    return graph.nodes[target].explode().dropna().astype("str").str.casefold()


def f1_scores(
    vectors: Floats | sparse.csr_array | None, labels: Labels, labelled: float, seed: int
) -> tuple[float, float]:
    """Micro- and Macro-F1 on one random split, by the protocol of Tang and Liu (KDD 2009).

    One-vs-rest logistic regression learns from the `labelled` share, and each other node is given as many
    classes as it really has. Without vectors, those are the most frequent classes; given the
    adjacency matrix instead, the most frequent among the node's labelled neighbours.
    """
    order = np.random.default_rng(seed).permutation(len(labels.nodes))
    train, test = np.split(order, [np.clip(round(labelled * len(order)), 1, len(order) - 1)])
    known, truth = labels.truth[train], labels.truth[test]
    frequency = known.mean(axis=0)
    if vectors is None:
        scores = np.tile(frequency, (len(test), 1))
    elif isinstance(vectors, sparse.csr_array):
        scores = (
            vectors[labels.nodes[test]][:, labels.nodes[train]].sign() @ known.astype(float) + frequency / 2
        )
    else:
        scores = _logistic(vectors[labels.nodes[train]], known, vectors[labels.nodes[test]])
    given = np.argsort(np.argsort(-scores, kind="stable")) < truth.sum(axis=1, keepdims=True)
    right, counted = (given & truth).sum(axis=0), given.sum(axis=0) + truth.sum(axis=0)
    macro = np.mean(2 * right[counted > 0] / counted[counted > 0])
    return float(2 * right.sum() / counted.sum()), float(macro)


def _logistic(train: Floats, known: Bools, test: Floats) -> Floats:
    from scipy.linalg import LinAlgWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    train, test = train.astype(float), test.astype(float)
    scores = np.tile(np.where(known.all(axis=0), np.inf, -np.inf), (len(test), 1))
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", LinAlgWarning)  # says only that L-BFGS takes over
        for column in np.flatnonzero(known.any(axis=0) & ~known.all(axis=0)):
            model = LogisticRegression(solver="newton-cholesky").fit(train, known[:, column])
            scores[:, column] = model.decision_function(test)
    return scores


def sides(vectors: Floats, closeness: Closeness) -> tuple[Floats, Floats]:
    """Two arrays whose rows' dot products put each node's others in the order of this closeness."""
    if closeness == "distance":
        half_square = np.einsum("ij,ij->i", vectors, vectors) / 2
        return np.column_stack([vectors, np.ones_like(half_square)]), np.column_stack([vectors, -half_square])
    vectors = linear.unit_rows(vectors) if closeness == "cosine" else vectors
    return vectors, vectors


def retrieval(
    sources: Floats,
    targets: Floats,
    wanted: sparse.csr_array,
    barred: sparse.csr_array,
    among: Bools,
    seed: int,
) -> dict[str, Floats]:
    """Average precision and precision@10 of each node's ranking of all others, for the `wanted` pairs.

    `barred` pairs, the node itself and nodes not `among` are not ranked. Ties in score count half.
    """
    asked = np.sort(
        np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(wanted.indptr)))[:MOST_SOURCES]
    )

    def marks(rows: slice) -> list[tuple[float, float]]:
        found = []
        for node, scores in zip(asked[rows], sources[asked[rows]] @ targets.T, strict=True):
            right = wanted.indices[wanted.indptr[node] : wanted.indptr[node + 1]]
            wrong = among.copy()
            wrong[right] = wrong[node] = wrong[
                barred.indices[barred.indptr[node] : barred.indptr[node + 1]]
            ] = False
            others, own = np.sort(scores[wrong]), np.sort(scores[right])[::-1]
            ahead = len(others) - (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / 2
            hits = np.arange(1, len(own) + 1)
            found.append((np.mean(hits / (hits + ahead)), np.sum(hits + ahead <= 10) / 10))
        return found

    average, at_ten = np.concatenate(linear.by_blocks(marks, len(asked), 32)).T
    return {"map": average, "precision@10": at_ten}

"""How well vectors predict a property of the nodes, by the protocol of the DeepWalk and node2vec papers."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.embeddings.validation import Labels, f1_scores, labels_of, without_answers
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.progress import track
from graphdb_app.catalogue.embeddings import EvaluateLabels
from graphdb_app.errors import Unanswerable
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.contenders import Contenders
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph


@dataclass(frozen=True)
class Split:
    """Which nodes the data itself sets aside for what."""

    train: Bools
    validation: Bools
    test: Bools

    @classmethod
    def of(cls, graph: Graph, known: Bools) -> "Split":
        given = (
            graph.nodes.get("split", pd.Series("", graph.nodes.index))
            .astype("str")
            .str.strip()
            .str.casefold()
        )
        split = cls(
            *(known & given.str.startswith(part, na=False).to_numpy() for part in ("train", "val", "test"))
        )
        if not (split.train.any() and split.test.any()):
            raise Unanswerable(
                "--split needs nodes with a known value whose property `split` is train, and others where it is "
                "test. Load a table with the columns node and split."
            )
        return split

    def arranged(self, labels: Labels, seed: int) -> tuple[Labels, float]:
        """The labels in the order that `f1_scores` shuffles into this split, and the share to train on."""
        train, test = (np.flatnonzero(part[labels.nodes]) for part in (self.train, self.test))
        order = np.append(train, test)[
            np.argsort(np.random.default_rng(seed).permutation(len(train) + len(test)))
        ]
        return Labels(labels.nodes[order], labels.truth[order]), len(train) / len(order)


def evaluate_labels(facts: Facts, asked: EvaluateLabels) -> pd.DataFrame:
    """`method,metric,value,low,high`: Micro- and Macro-F1 over `repeats` splits, the same for every method.

    With `split`, the one split is the data's own.
    """
    graph, target, labelled, repeats, seed = (
        facts.graph,
        asked.target,
        asked.labelled,
        asked.repeats,
        asked.seed,
    )
    contenders = Contenders.of(
        without_answers(graph, target), asked.methods, asked.settings, asked.vectors or {}, seed
    )
    labels = labels_of(graph, target, contenders.shared, seed)
    if asked.split:
        given = Split.of(graph, np.isin(np.arange(graph.size), labels.nodes))
        (labels, labelled), repeats = given.arranged(labels, seed), 1
    nodes, classes = labels.truth.shape
    notes.note(
        f"Predicting {target} ({classes:,} classes, {nodes:,} nodes) from {labelled * 100:.3g}% labelled; "
        f"{repeats} splits, seed {seed}."
    )

    def marks(found: Floats | sparse.csr_array | None) -> dict[str, Floats]:
        scores = cluster_map(partial(f1_scores, found, labels, labelled), range(seed, seed + repeats), map)
        micro, macro = np.transpose(list(track(scores, "Classifying", repeats)))
        return {"micro-f1": micro, "macro-f1": macro}

    results = {name: marks(found) for name, _, found in contenders}
    ties = contenders.graph.adjacency
    results |= {"neighbours": marks(ties + ties.T), "most-frequent": marks(None)}
    rows = metrics.summary(results, seed)
    if repeats == 1:  # one split says nothing of the spread
        rows[["low", "high"]] = np.nan
    protocol = {"target": target, "labelled": labelled, "repeats": repeats, "seed": seed}
    rows.attrs = {**protocol, "nodes": nodes, "settings": contenders.settings()}
    return rows

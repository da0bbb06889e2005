"""Link prediction by Decagon, which scores each type of tie apart. Only training needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy import sparse

from graphdb_app.algorithms.links.candidates import Candidates
from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.pairs import Pairs, Predictor, Rules, best_allowed, ties
from graphdb_app.algorithms.neural import runtime
from graphdb_app.algorithms.neural.options import Device, Epochs, Few, Rate, Schedule, Share, Width
from graphdb_app.algorithms.neural.relational import Triples
from graphdb_app.base import memory
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.models import Model, remembered
from graphdb_app.graph.core import Graph

IMPOSSIBLE = -1e4
"""The score of a pair with a loner in it, or whose labels no such tie has ever joined."""


@dataclass(frozen=True)
class Scorer:
    graph: Graph
    relations: pd.DataFrame
    model: Model
    candidates: Candidates

    def scores(self, source: Ints, target: Ints, types: Sequence[str] | None = None) -> Floats:
        """The log-odds, up to a constant, of a tie of one of the `types` (of any, by default) in each pair."""
        table, connected = self.relations, self.graph.connected
        table = table[
            (table["forward"] | (not self.graph.directed)) & (types is None or table["type"].isin(types))
        ]
        scores, row = np.full(len(source), -np.inf), np.cumsum(connected) - 1
        vectors, matrices, bias = (self.model[name] for name in ("vectors", "matrices", "bias"))
        near, far = (self.graph.nodes["label"].array.take(end) for end in (source, target))
        for (one, other), alike in table.groupby(["near", "far"]):
            at = np.flatnonzero((near == one) & (far == other) & connected[source] & connected[target])
            askers, asker = np.unique(row[source[at]], return_inverse=True)
            asking, offered = vectors[askers].astype(float), vectors[row[target[at]]].astype(float)
            for relation in alike.index:  # einsum, unlike BLAS, gives a pair the same score in any batch
                queries = np.einsum("nd,de->ne", asking, matrices[relation].astype(float))
                score = np.einsum("nd,nd->n", queries[asker], offered) + bias[relation]
                scores[at] = np.logaddexp(scores[at], score)
        return scores.clip(IMPOSSIBLE)

    def predictor(self, type: str | None = None) -> Predictor:
        """Of new ties of that type, or of any. Those who have the most such ties join every shortlist."""
        graph, types = self.graph, None if type is None else [type]
        received = ties(graph if type is None else graph.with_events(graph.typed(type))).sum(axis=0)
        usual = np.argsort(-received, kind="stable")[: np.count_nonzero(received)]

        def score(sources: Ints, pairs: Pairs) -> Floats:
            return self.scores(sources[row_numbers(pairs)], pairs.indices, types)

        def suggest(sources: Ints, rules: Rules, top: int) -> Pairs:
            size, near = self.candidates.size, self.candidates(sources, rules)
            pairs = best_allowed(near, sources, rules, size, usual[rules.open[usual]], size // 3)
            scores = score(sources, pairs)
            at, starts = scores > IMPOSSIBLE, pairs.indptr
            possible = scores[at], pairs.indices[at], np.append(0, np.cumsum(at))[starts]
            return best_allowed(sparse.csr_array(possible, shape=pairs.shape), sources, rules, top)

        best, epochs = self.model["epochs"].tolist()
        details = {"relations": int(self.relations["forward"].sum()), "epochs": epochs, "best_epoch": best}
        return Predictor(suggest, score, rests_on=("placed", "shared"), details=details)


@dataclass(frozen=True, kw_only=True)
class TypedPredictor(Predictor):
    """A predictor of ties of any type, whose `scorer` can also tell the types apart."""

    scorer: Scorer


def decagon(
    graph: Graph,
    *,
    hidden: Width = 32,
    layers: Few = 2,
    dropout: Share = 0.3,
    half_life: Annotated[float, Field(ge=0.01, le=1000)] = 0.1,
    epochs: Epochs = 500,
    patience: Epochs = 50,
    rate: Rate = 0.01,
    decay: Share = 1e-3,
    shortlist: PositiveInt = 150,
    device: Device = "cpu",
    seed: int = 0,
) -> TypedPredictor:
    """`half_life` is a share of the history. One model serves every type, and is kept."""
    runtime.require()
    tied = graph.with_nodes(graph.connected)
    triples, schedule = Triples.of(tied), Schedule(epochs=epochs, patience=patience, rate=rate, decay=decay)
    settings = (hidden, layers, dropout), half_life, schedule, device, seed

    def train() -> Model:
        if not len(triples):
            return dict.fromkeys(("vectors", "matrices", "bias", "epochs"), np.zeros(2, int))
        memory.require(
            _bytes_needed(triples, hidden, layers),
            f"decagon on {len(triples):,} ties of {triples.relations['type'].nunique():,} types",
            "Select fewer with --type or --since, lower --set hidden, or use the default method.",
        )
        from graphdb_app.algorithms.neural.decagon_training import fit

        return fit(tied, triples, *settings)

    model = remembered("decagon", (tied.digest, settings), train)
    scorer = Scorer(graph, triples.relations, model, Candidates(History(graph), shortlist))
    return TypedPredictor(**vars(scorer.predictor()), scorer=scorer)


def _bytes_needed(triples: Triples, width: int, layers: int) -> float:
    relation, near, _ = triples.both_ways
    nodes = len(triples.labels)
    inboxes = len(pd.unique(relation * nodes + near))
    weights = (nodes + len(triples.relations) * width * (layers + 2)) * width
    negatives = 1200 * min(len(triples), 200_000)
    return negatives + 4 * (7 * weights + 5 * layers * (nodes + inboxes) * width) + 400 * len(triples)

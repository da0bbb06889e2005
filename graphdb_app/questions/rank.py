"""Who is central, overall or as seen from some nodes."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.centrality import LOWEST_FIRST, METHODS
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.catalogue.structure import Rank
from graphdb_app.errors import InputError
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import mark_absent
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import Names, find_all, matching
from graphdb_app.questions.answer import Answer, NodeValues, best

STORED_WITHIN = {"pagerank": 5e-7, "rwr": 5e-7}
"""A sync may leave stored scores that differ from the fresh ones by no more than this, summed."""


def rank(facts: Facts, asked: Rank) -> Answer:
    graph, method = facts.graph, asked.method
    score = METHODS.bind(method, asked.settings, seed=asked.seed)
    if asked.start or asked.where:
        if "start" not in inspect.signature(score).parameters:
            raise InputError(f"{method} cannot be personalised; --from and --where go with pagerank or rwr.")
        scores = score(graph, named(graph, asked.start, asked.where))
    else:
        scores = score(graph)
    note_loners(graph)
    order = np.where(graph.connected, -scores, -np.inf) if method in LOWEST_FIRST else scores
    first = best(pd.DataFrame({"node": np.arange(graph.size), "score": order}), asked.top)["node"].to_numpy()
    shown = graph.describe(first, score=scores[first])
    shown.attrs["absent"] = mark_absent(facts.work, shown)
    stored = graph.nodes[["label", "id"]].assign(**{asked.property or method.replace("-", "_"): scores})
    return Answer(shown, (NodeValues(stored, tolerance=STORED_WITHIN.get(method, 0)),))


def prepare(facts: Facts) -> None:
    rank(facts, Rank())


def named(graph: Graph, start: Names, where: Mapping[str, Any] | None) -> Ints:
    """The positions of the nodes in `start` and of those that match `where`."""
    chosen = np.flatnonzero(matching(graph, where)) if where else np.empty(0, int)
    return np.union1d(find_all(graph, start), chosen)


def note_loners(graph: Graph) -> None:
    if loners := int((~graph.connected).sum()):
        notes.note("1 node has no edges." if loners == 1 else f"{loners:,} nodes have no edges.")

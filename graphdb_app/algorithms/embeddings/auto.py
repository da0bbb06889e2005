"""Choosing a method by trying several on the graph at hand."""

import time
from collections.abc import Callable

import numpy as np

from graphdb_app.algorithms.embeddings import METHODS, common, validation
from graphdb_app.algorithms.embeddings.common import Dim, Positive
from graphdb_app.algorithms.links.splits import hide_ties
from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats
from graphdb_app.base.memory import WouldNotFit
from graphdb_app.graph.core import Graph

COSTS = {
    "prone": (20, 1),
    "fastrp": (5, 0.3),
    "graphlets": (5, 5),
    "netmf-filtered": (400, 8),
    "deepwalk": (600, 1),
}
"""Rough microseconds per node and per edge at 128 dimensions. Planning by these, and not by the clock, gives
the same choice on a busy machine as on an idle one."""
HIDDEN = 0.1


def auto(graph: Graph, *, dim: Dim = 128, seed: int = 0, budget: Positive = 60, target: str = "") -> Floats:
    """The vectors of the method that does best in `trials`."""
    vectors: Floats = METHODS.bind(best(trials(graph, dim, seed, budget, target)), dim=dim, seed=seed)(graph)
    return vectors


def best(scores: dict[str, float]) -> str:
    return max(scores, key=lambda name: round(scores[name], 4), default=METHODS.default)


def trials(graph: Graph, dim: int, seed: int, budget: float, target: str) -> dict[str, float]:
    """The score of each method that fits in `budget` seconds: Micro-F1 for `target`, or else MAP on hidden ties."""
    edges, deadline = common.ties(graph).nnz / 2, time.monotonic() + budget
    seen, judge = _by_labels(graph, target, seed) if target else _by_hidden_ties(graph, seed)
    if judge is None:
        notes.note(f"No tie can be hidden without cutting a node off, so the method is {METHODS.default}.")
        return {}
    scores: dict[str, float] = {}
    planned = 0.0
    for name, (per_node, per_edge) in COSTS.items():
        seconds = (per_node * graph.size + per_edge * edges) * 1e-6 * max(dim, 32) / 128
        # Twice, because the winner runs again on the whole graph.
        if (scores and planned + 2 * seconds > budget) or (name == "graphlets" and not target):
            continue
        if scores and time.monotonic() > deadline:
            notes.warn(f"The budget of {budget:g} s ran out before {name} was tried.")
            break
        try:
            scores[name] = judge(METHODS.bind(name, dim=dim, seed=seed)(seen))
        except WouldNotFit as refusal:
            notes.note(f"Not tried: {refusal}")
        planned += seconds
    listed = ", ".join(f"{name} {score:.3f}" for name, score in scores.items())
    notes.note(f"Chose {best(scores)}, which did best on this graph.")
    notes.log.debug(f"By {f'Micro-F1 for {target}' if target else 'MAP on hidden ties'}: {listed}.")
    return scores


def _by_labels(graph: Graph, target: str, seed: int) -> tuple[Graph, Callable[[Floats], float] | None]:
    seen = validation.without_answers(graph, target)
    labels = validation.labels_of(graph, target, seen.connected, seed)
    return seen, lambda vectors: float(
        np.mean([validation.f1_scores(vectors, labels, 0.5, seed + k)[0] for k in range(3)])
    )


def _by_hidden_ties(graph: Graph, seed: int) -> tuple[Graph, Callable[[Floats], float] | None]:
    seen = hide_ties(graph, HIDDEN, seed).before
    kept = common.ties(seen).sign()
    hidden = common.ties(graph).sign() - kept

    def judge(vectors: Floats) -> float:
        marks = validation.retrieval(
            *validation.sides(vectors, "cosine"), hidden, kept, graph.connected, seed
        )
        return float(marks["map"].mean())

    return seen, judge if hidden.nnz else None

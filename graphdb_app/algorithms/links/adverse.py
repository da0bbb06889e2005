"""Relationship types that mean friction. A pair with such a tie is not close, and is never suggested."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphdb_app.algorithms.links.pairs import Rules
from graphdb_app.base.arrays import Bools
from graphdb_app.graph.core import Graph, pair_keys
from graphdb_app.graph.lookup import Names


def hostile(graph: Graph, adverse: Names) -> Bools:
    """Which events are ties of one of the types, in any letter case."""
    if not (types := _types(graph, adverse)):
        return np.zeros(len(graph.events), bool)
    return graph.typed(*types) & (graph.weight > 0)


def peaceful(graph: Graph, adverse: Names) -> Graph:
    """Without any event between a pair that has an adverse one; at an earlier cut, that had one by then."""

    def derive() -> Graph | None:
        if not (bad := hostile(graph, types)).any():
            return None
        pairs = pair_keys(graph.source, graph.target, directed=False)
        kept = graph.with_events(~np.isin(pairs, pairs[bad]))
        return replace(kept, rebuild=partial(_peaceful_until, graph, adverse))

    types = _types(graph, adverse)
    return (graph.once(("peaceful", *adverse), derive) if types else None) or graph


def _peaceful_until(graph: Graph, adverse: Names, time: float) -> Graph:
    return peaceful(graph.until(time), adverse)


def _types(graph: Graph, adverse: Names) -> list[str]:
    named = set(map(str.casefold, adverse))
    return [name for name in graph.events["type"].cat.categories if str(name).casefold() in named]


def kept_apart(rules: Rules, graph: Graph, adverse: Names) -> Rules:
    """The rules, barring also each pair that has an adverse tie either way."""
    if not (bad := hostile(graph, adverse)).any():
        return rules
    quarrels = graph.matrix(bad.astype(float))
    return replace(rules, barred=(rules.barred + quarrels + quarrels.T).sign())

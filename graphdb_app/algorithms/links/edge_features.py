"""The features from which a supervised walk learns the strength of each tie."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links.history import LASTING, LATEST, RECENT, History, alike, fading
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.errors import unknown
from graphdb_app.graph.core import Graph

MOST_TYPES = 12
Named = Iterator[tuple[str, Floats]]


def edge_features(history: History, columns: Sequence[str] = (), near_end: bool = False) -> dict[str, Floats]:
    """By name, a value for each of `history.ties`, scaled to mean 0 and variance 1. Constants are left out.

    `columns` are numeric properties of events or of nodes. Features of the near end alone are optional
    because they cancel out of exponential strengths.
    """
    return dict(each_edge_feature(history, columns, near_end))


def each_edge_feature(history: History, columns: Sequence[str] = (), near_end: bool = False) -> Named:
    """`edge_features` one at a time, for a caller that need not hold them all."""
    for name, values in _unscaled(history, columns, near_end):
        if len(values):
            centred = values - float(values.mean(dtype=float))
            if (spread := float(np.einsum("i,i", centred, centred, dtype=float) / len(values)) ** 0.5) > 1e-9:
                centred /= spread
                yield name, centred.astype(np.float32, copy=False)


def check_columns(graph: Graph, columns: Sequence[str]) -> None:
    """For the graph as it is now. At an earlier cut a column may well be empty, and is then passed over."""
    known = [name for table in _numeric(graph) for name in table] if columns else []
    for name in columns:
        if name not in known:
            raise unknown("numeric column", name, known)


def _unscaled(history: History, columns: Sequence[str], near_end: bool) -> Named:
    yield from _of_ties(history)
    of_nodes = {name: values.astype(np.float32) for name, values in _of_nodes(history)}
    events, nodes = _numeric(history.graph)
    for name in columns:
        if name in events:
            values = events[name].to_numpy(float, na_value=np.nan)[history.real]
            known = np.isfinite(values)
            counts = history.by_tie(known.astype(float))
            yield (
                name,
                _filled(history.by_tie(np.where(known, values, 0)) / np.maximum(counts, 1), counts > 0),
            )
        elif name in nodes:
            values = nodes[name].to_numpy(float, na_value=np.nan)
            of_nodes[name] = values = _filled(values, np.isfinite(values) & (history.degree > 0))
            yield f"difference in {name}", np.abs(values[history.near] - values[history.far])
    for name, values in of_nodes.items():
        yield f"their {name}", values[history.far]
        if near_end:
            yield f"own {name}", values[history.near]


def _of_ties(history: History) -> Named:
    yield "amount of contact", np.log1p(history.contact())
    types = history.graph.events["type"][history.real]
    counts = types.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if (counts > 0).sum() > 1:
        for name in counts.index[:MOST_TYPES]:
            yield (
                f"{name} count",
                np.log1p(history.by_tie(np.asarray(types == name, float)), dtype=np.float32),
            )
    yield "shared contacts", np.log1p(history.shared)
    yield "same team", alike(history.codes("team"), history.near, history.far).astype(np.float32)
    if history.dated:
        yield "recent contact", np.log1p(history.contact(RECENT))
        yield "time since last contact", np.log(history.last_age + LATEST)
        yield "age of the tie", np.log(history.first_age + LATEST)


def _of_nodes(history: History) -> Named:
    yield "number of contacts", np.log1p(history.degree)
    if history.dated:
        yield "latest new ties", np.log1p(history.by_node(history.newness(LATEST)))
        yield "recent new ties", np.log1p(history.by_node(history.newness(RECENT)))
        yield "recent contacts", np.log1p(history.by_node(fading(history.last_age, LASTING)))
        yield "time since last active", np.log(history.least_by_node(history.last_age) + LATEST)
        yield "time since first seen", np.log(1 - history.least_by_node(1 - history.first_age) + LATEST)


def _numeric(graph: Graph) -> list[pd.DataFrame]:
    """The numeric properties that hold a value: of events, and of nodes."""
    tables = (graph.events.drop(columns=["source", "target", "time"]), graph.nodes)
    return [table.select_dtypes(["number", "bool", "boolean"]).dropna(axis=1, how="all") for table in tables]


def _filled(values: Floats, known: Bools) -> Floats:
    """The mean of the known values in place of the others."""
    return np.where(known, values, values[known].mean() if known.any() else 0)

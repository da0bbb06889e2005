"""The features from which a supervised walk learns the strength of each tie."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links.history import LASTING, LATEST, RECENT, History, alike, fading
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.errors import unknown
from graphdb_app.graph.core import Graph

MOST_TYPES = 12
Place = Literal["pair", "far", "near"]
"""What a feature has a value for: each pair, or each node at one end of a tie."""
Named = Iterator[tuple[str, Floats]]
Placed = Iterator[tuple[str, Place, Floats]]


def edge_features(history: History, columns: Sequence[str] = (), near_end: bool = False) -> dict[str, Floats]:
    """By name, a value for each of `history.ties`, scaled to mean 0 and variance 1. Constants are left out.

    `columns` are numeric properties of events or of nodes. Features of the near end alone are optional
    because they cancel out of exponential strengths.
    """
    scaled = _scaled(history, columns, near_end)
    return {name: _for_ties(history, place, values) for name, place, values in scaled}


def weighted_sum(
    history: History, columns: Sequence[str], weights: Mapping[str, float], near_end: bool = False
) -> Floats:
    """For each tie, the sum of its `edge_features` times their weights, without holding them all."""
    sums: dict[Place, Any] = {}
    for name, place, values in _scaled(history, columns, near_end):
        sums[place] = sums.get(place, 0) + values * weights.get(name, 0.0)
    total = np.zeros(len(history.far), np.float32)
    for place, values in sums.items():
        total += _for_ties(history, place, values)
    return total


def _for_ties(history: History, place: Place, values: Floats) -> Floats:
    if place == "near":
        return np.repeat(values, history.degree)
    return np.asarray(values.take(history.pair_of_tie if place == "pair" else history.far))


def _scaled(history: History, columns: Sequence[str], near_end: bool) -> Placed:
    """The mean and the variance are over ties, so a node counts once for each that it has."""

    def mean(values: Floats, place: Place) -> float:
        if place == "pair":
            return float(values.mean(dtype=float))
        return float((values * history.degree).sum() / len(history.far))

    for name, place, values in _unscaled(history, columns, near_end) if history.pairs else ():
        centred = values - mean(values, place)
        if (spread := mean(np.square(centred), place) ** 0.5) > 1e-9:
            centred /= spread
            yield name, place, centred.astype(np.float32, copy=False)


def check_columns(graph: Graph, columns: Sequence[str]) -> None:
    """For the graph as it is now. At an earlier cut a column may well be empty, and is then passed over."""
    known = [name for table in _numeric(graph) for name in table] if columns else []
    for name in columns:
        if name not in known:
            raise unknown("numeric column", name, known)


def _unscaled(history: History, columns: Sequence[str], near_end: bool) -> Placed:
    for name, values in _of_pairs(history):
        yield name, "pair", values
    of_nodes = {name: values.astype(np.float32) for name, values in _of_nodes(history)}
    events, nodes = _numeric(history.graph) if columns else (pd.DataFrame(), pd.DataFrame())
    for name in columns:
        if name in events:
            values = events[name].to_numpy(float, na_value=np.nan)[history.real]
            known = np.isfinite(values)
            sums, counts = history.by_pair(np.where(known, values, 0)), history.by_pair(known)
            yield name, "pair", _filled(sums / np.maximum(counts, 1), counts > 0)
        elif name in nodes:
            values = nodes[name].to_numpy(float, na_value=np.nan)
            of_nodes[name] = values = _filled(values, np.isfinite(values) & (history.degree > 0))
            yield f"difference in {name}", "pair", np.abs(values[history.low] - values[history.high])
    for name, values in of_nodes.items():
        yield f"their {name}", "far", values
        if near_end:
            yield f"own {name}", "near", values


def _of_pairs(history: History) -> Named:
    yield "amount of contact", np.log1p(history.contact())
    types = history.graph.events["type"].array
    codes = types.codes[history.real]
    counts = np.bincount(codes)
    if np.count_nonzero(counts) > 1:
        for code in np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_TYPES)]:
            yield (
                f"{types.categories[code]} count",
                np.log1p(history.by_pair(codes == code), dtype=np.float32),
            )
    yield "shared contacts", np.log1p(history.shared)
    yield "same team", alike(history.codes("team"), history.low, history.high).astype(np.float32)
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

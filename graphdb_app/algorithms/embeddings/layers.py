"""Splitting a graph into layers, and the hierarchy above them."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from graphdb_app.algorithms.embeddings import ROOT
from graphdb_app.base.arrays import Ints
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.core import Graph

MOST_LAYERS = 1000


@dataclass(frozen=True)
class Hierarchy:
    events: dict[str, Ints]
    """The positions of each layer's events."""
    parents: dict[str, str]
    """Of every level but the root, children first."""

    def find(self, name: str) -> str:
        return _spelled(name, [*self.parents, ROOT]) or _refuse("layer", name, [*self.parents, ROOT])


def hierarchy_of(graph: Graph, by: str, branches: Iterable[str]) -> Hierarchy:
    """`by` is `type`, or else the property or label of org units. `branches` are written `parent>child`.

    A unit's layer holds the ties that touch its members. A level without a parent hangs from the root.
    """
    real = np.flatnonzero((graph.source != graph.target) & (graph.weight != 0))
    if by.casefold() == "type":
        placed = pd.DataFrame({"event": real, "layer": graph.events["type"].iloc[real].astype("str").array})
    else:
        ends = pd.DataFrame(
            {"event": np.tile(real, 2), "node": np.r_[graph.source[real], graph.target[real]]}
        )
        placed = ends.merge(_units(graph, by), on="node")[["event", "layer"]].drop_duplicates()
    if not 0 < (count := placed["layer"].nunique()) <= MOST_LAYERS:
        raise InputError(f"{by!r} gives {count:,} layers with ties, and ohmnet takes 1 to {MOST_LAYERS:,}.")
    events = {name: np.sort(group.to_numpy()) for name, group in placed.groupby("layer")["event"]}
    given: dict[str, str] = {}
    for branch in branches:
        names = [name.strip() for name in branch.split(">")]
        if len(names) != 2 or not all(names) or names[1] == ROOT:
            raise InputError(f"Write each branch of the hierarchy as parent>child, not {branch!r}.")
        parent, child = (_spelled(name, [*events, *given, *given.values()]) or name for name in names)
        if given.setdefault(child, parent) != parent:
            raise InputError(f"The hierarchy gives {child!r} two parents: {given[child]!r} and {parent!r}.")
    if given and not events.keys() & given.keys():
        _refuse("layer", next(reversed(given)), events)
    parents: dict[str, str] = {}
    for level in events:  # so that branches without any layer are left out
        while level != ROOT and level not in parents:
            parents[level] = given.get(level, ROOT)
            level = parents[level]
    try:
        order = list(TopologicalSorter({child: [parent] for child, parent in parents.items()}).static_order())
    except CycleError as error:
        raise InputError(f"The hierarchy goes round in a circle: {' > '.join(error.args[1])}.") from None
    return Hierarchy(events, {level: parents[level] for level in reversed(order) if level != ROOT})


def _units(graph: Graph, by: str) -> pd.DataFrame:
    """Each `node` with each `layer` that it belongs to."""
    labels = list(graph.nodes["label"].unique())
    if by in graph.nodes:
        values = graph.nodes[by].explode().dropna().astype("str")
        return pd.DataFrame({"node": values.index, "layer": values.array})
    label = _spelled(by, labels) or _refuse("property or label", by, ["type", *labels, *graph.nodes.columns])
    joined = graph.labelled(label)[graph.target] & (graph.weight != 0)
    units = pd.DataFrame(
        {"node": graph.source[joined], "layer": graph.nodes["id"].array[graph.target[joined]]}
    )
    return units.drop_duplicates()


def _spelled(name: str, known: list[str]) -> str | None:
    return (
        name if name in known else next((each for each in known if each.casefold() == name.casefold()), None)
    )


def _refuse(kind: str, name: str, known: Iterable[str]) -> str:
    raise unknown(kind, name, known)

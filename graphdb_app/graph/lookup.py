"""Finding nodes by what users call them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.core import PERSON, Graph

Names = Annotated[Sequence[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
"""An option that takes several names, or just one."""

SUGGESTED_FROM_AT_MOST = 200_000
"""Looking for near misses is slow, so it stops at this many names."""
NAMING = ("aliases", "email", "emails", "former_ids", "name", "id")
"""The properties that a node can be called by, in the order in which they are tried."""


def find(graph: Graph, reference: str, *labels: str) -> int:
    """The position of the node with this id or else, ignoring case, alias, e-mail, name, `Label:id` or end of an id."""
    allowed = graph.labelled(*labels) if labels else np.ones(graph.size, bool)
    for candidates in _readings(graph, reference):
        if len(matches := np.unique(candidates[allowed[candidates]])):
            break
    else:
        known = graph.describe(np.flatnonzero(allowed)[:SUGGESTED_FROM_AT_MOST])
        kind = " or ".join(labels).lower() or "id or name"
        error = unknown(kind, reference, [*known["id"], *known["name"]])
        folded = graph.rebuild and not labels
        raise InputError(f"{error} Only people are in this graph; see --graph all.") if folded else error
    if len(matches) > 1:
        nodes = graph.describe(matches[:10])
        choices = ", ".join(nodes["label"] + ":" + nodes["id"])
        raise InputError(f"{reference!r} could be any of {choices}. Give one of those instead.")
    return int(matches[0])


def prepare(graph: Graph) -> None:
    for column in NAMING:
        _folded(graph, column)


def _readings(graph: Graph, reference: str) -> Iterator[Ints]:
    """The nodes that the reference may mean, the likeliest reading first."""
    ids, text = graph.nodes["id"], reference.strip().casefold()
    exact = np.flatnonzero(ids == reference)
    yield exact[graph.labelled(PERSON)[exact]]
    yield exact
    for column in NAMING:
        items = _folded(graph, column)
        yield items.index[items == text].to_numpy()
    label, _, id = reference.partition(":")
    yield np.flatnonzero(graph.labelled(label) & (ids == id))
    for column in ("id", "aliases"):  # without the prefix that an export's ids have
        items = _folded(graph, column)
        yield items.index[items.str.endswith(":" + text)].to_numpy()


def _folded(graph: Graph, column: str) -> pd.Series:
    """The column's texts in folded case, by node; a list gives one for each of its items."""

    def fold() -> pd.Series:
        items = graph.nodes[column] if column in graph.nodes else graph.nodes["id"][:0]
        items = (items.explode() if items.dtype == object else items).dropna()
        return items.astype("str").str.casefold()

    return graph.once(("folded", column), fold)


def find_all(graph: Graph, references: Iterable[str], *labels: str) -> Ints:
    """The distinct positions, sorted."""
    return np.unique(np.array([find(graph, each, *labels) for each in references], dtype=np.int64))


def matching(graph: Graph, conditions: Mapping[str, Any]) -> Bools:
    """Which nodes have all these property values, ignoring case. A list matches by any of its items."""
    keep = np.ones(graph.size, bool)
    for name, value in conditions.items():
        if name not in graph.nodes:
            raise unknown("property", name, graph.nodes.columns)
        holds = _holds(graph.nodes[name], str(value))
        if not holds.any():
            raise unknown(name, str(value), graph.nodes[name].explode().dropna().astype("str").unique())
        keep &= holds
    if not keep.any():
        raise InputError(f"No node has all of {', '.join(f'{k}={v}' for k, v in conditions.items())}.")
    return keep


def _holds(column: pd.Series, value: str) -> Bools:
    items = column.explode() if column.dtype == object else column
    if pd.api.types.is_numeric_dtype(items) and not pd.api.types.is_bool_dtype(items):
        equal = items == pd.to_numeric(value, errors="coerce")
    else:
        equal = items.astype("str").str.casefold() == value.strip().casefold()
    return np.asarray(column.index.isin(items.index[equal.fillna(False)]))

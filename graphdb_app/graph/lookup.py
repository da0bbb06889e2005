"""Finding nodes by what users call them."""

from collections.abc import Iterable, Mapping, Sequence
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


def find(graph: Graph, reference: str, *labels: str) -> int:
    """The position of the node with this id or else, ignoring case, alias, e-mail, name, `Label:id` or end of an id."""
    nodes = graph.nodes[graph.labelled(*labels)] if labels else graph.nodes
    matches = nodes[nodes["id"] == reference]
    if matches["label"].eq(PERSON).any():
        matches = matches[matches["label"] == PERSON]
    for column in ("aliases", "email", "emails", "former_ids", "name", "id"):
        if matches.empty and column in nodes:
            matches = nodes[_holds(nodes[column], reference)]
    if matches.empty:
        matches = nodes[nodes["label"] + ":" + nodes["id"] == reference]
    if matches.empty:  # without the prefix that an export's ids have
        matches = nodes[nodes["id"].str.casefold().str.endswith(":" + reference.strip().casefold())]
    if matches.empty and "aliases" in nodes:
        aliases = nodes["aliases"].explode().dropna().astype("str").str.casefold()
        matches = nodes.loc[aliases.index[aliases.str.endswith(":" + reference.strip().casefold())].unique()]
    if matches.empty:
        known = nodes.head(SUGGESTED_FROM_AT_MOST)
        kind = " or ".join(labels).lower() or "id or name"
        error = unknown(kind, reference, [*known["id"], *known["name"]])
        folded = graph.rebuild and not labels
        raise InputError(f"{error} Only people are in this graph; see --graph all.") if folded else error
    if len(matches) > 1:
        choices = ", ".join((matches["label"] + ":" + matches["id"]).head(10))
        raise InputError(f"{reference!r} could be any of {choices}. Give one of those instead.")
    return int(matches.index[0])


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

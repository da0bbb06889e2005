"""The two tables of an export, in columns that its format can hold. `graphs/exact.py` reads them back."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.graph.core import EVENT_COLUMNS, Graph
from graphdb_app.sources.graphs.assemble import DATES
from graphdb_app.sources.graphs.exact import EXACT, RESULTS, encoded
from graphdb_app.sources.systems.signatures import OWN_EDGES, OWN_NODES
from graphdb_app.sources.tables.properties import free_name, typed
from graphdb_app.sources.tables.values import from_seconds

Typing = Literal["stored", "declared", "guessed"]
"""How a reader knows a column's type: Parquet stores any, XML declares simple ones, and CSV has none."""
ROWS_AT_A_TIME = 100_000
UNPRINTABLE = "[\x00-\x1f\x7f\ufffe\uffff]"
SPECIAL = {
    "nodes": ("aliases", "label", "labelv"),
    "edges": ("kind", "label", "labele", "timestamp", "networkx_key"),
}
"""Names that would be taken for something else when the file is loaded."""


@dataclass(frozen=True)
class Export:
    graph: Graph
    results: pd.DataFrame
    """A row for each node, and a column for each stored result."""

    def nodes(self, typing: Typing) -> pd.DataFrame:
        own = self.graph.nodes
        keys = own[["id", "label", "name"]].set_axis(OWN_NODES, axis=1)
        properties = own.drop(columns=["id", "label", "name"])
        results = self.results.dropna(axis=1, how="all")
        shared = properties.columns.intersection(results.columns)
        results = results.rename(columns={name: free_name(name, [*properties, *results]) for name in shared})
        table = _table(keys, properties, SPECIAL["nodes"], typing)
        if not results.empty:
            listed = pd.Series("", results.index, dtype="str")
            for name, column in results.items():
                table[name] = _simple(column)[0]
                listed += np.where(column.notna(), f"{name};", "")
            table[RESULTS] = listed.str.removesuffix(";").replace("", None)
        return table

    def edges(self, typing: Typing) -> pd.DataFrame:
        """A row per event."""
        graph = self.graph
        source, target = graph.describe(graph.source), graph.describe(graph.target)
        events = graph.events
        keys = (source["id"], target["id"], events["type"].astype("str"), events["weight"])
        keys = pd.concat(
            [*keys, from_seconds(events["time"].dropna()), source["label"], target["label"]], axis=1
        )
        further = events.drop(columns=[*EVENT_COLUMNS, "origin"], errors="ignore").replace("", np.nan)
        return _table(keys.set_axis(OWN_EDGES, axis=1), further.infer_objects(), SPECIAL["edges"], typing)


def in_pieces(table: pd.DataFrame, text: Callable[[pd.DataFrame], str]) -> Iterator[bytes]:
    """The text of some rows at a time, since that of a whole graph may not fit in memory."""
    return parallel_map(lambda rows: text(table.iloc[rows]).encode(), chunks(len(table), ROWS_AT_A_TIME))


def as_text(column: pd.Series) -> pd.Series:
    """Missing values stay so."""
    if column.dtype.kind == "M":
        moments = column.to_numpy("datetime64[us]")
        text = pd.Series(np.datetime_as_string(moments, timezone="UTC"), column.index, dtype="str")
        return text.str.replace(".000000", "", regex=False).where(column.notna())
    return column.astype("str").str.lower() if column.dtype.kind == "b" else column.astype("str")


def _table(
    keys: pd.DataFrame, properties: pd.DataFrame, special: Collection[str], typing: Typing
) -> pd.DataFrame:
    plain, exact = {}, {}
    clashing = properties.columns.intersection([*keys, RESULTS])
    properties = properties.rename(columns={name: free_name(name, [*keys, *properties]) for name in clashing})
    for name, column in keys.join(properties.dropna(axis=1, how="all")).items():
        plain[name], inexact = (
            (column, column.isna() & False) if name == "weight" and name in keys else _simple(column)
        )
        if name not in keys:
            if name.lower() in special or name.lower() in keys or name.endswith(EXACT):
                del plain[name]
                inexact = column.notna()
            elif _mistaken(plain[name], name, typing):
                inexact = column.notna()
        if inexact.any():
            exact[name + EXACT] = pd.Series(
                map(encoded, column[inexact].tolist()), column.index[inexact], dtype="str"
            )
    return pd.DataFrame(plain | exact, index=keys.index)


def _simple(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The column as numbers, booleans, dates or one line of text; and which cells that changes."""
    cells = column.dropna()
    kind, inexact = pd.api.types.infer_dtype(cells), pd.Series(False, column.index)
    if column.dtype.kind == "M":
        return column, inexact
    if kind == "boolean":
        return column.astype("boolean"), inexact
    if kind in ("integer", "floating", "mixed-integer-float") and (abs(cells) < 2**53).all():
        # Whole numbers turn into floats in a table where other nodes lack them.
        return column.astype(float).astype("Int64" if (cells % 1 == 0).all() else float), inexact
    if kind != "string":
        words = cells.map(lambda cell: "; ".join(map(str, cell)) if isinstance(cell, list) else str(cell))
        inexact = (
            cells.map(lambda cell: not isinstance(cell, str))
            .astype(bool)
            .reindex(column.index, fill_value=False)
        )
        column = words.reindex(column.index)
    column = column.astype("str")
    line = column.str.replace(UNPRINTABLE, " ", regex=True).str.strip()
    if not line.str.isascii().all():
        line = line.str.normalize("NFC")
    changed = (line != column) | (line == "") | line.str.contains(r"_x[0-9A-Fa-f]{4}_")
    return line, inexact | (changed & column.notna())


def _mistaken(column: pd.Series, name: str, typing: Typing) -> bool:
    """Whether the column would load with another type."""
    if typing == "stored":
        return False
    if column.dtype.kind == "M":
        return name not in DATES
    return typing == "guessed" and (typed(as_text(column)).dtype == "str") != (column.dtype == "str")


def with_stated_weights(edges: pd.DataFrame) -> pd.DataFrame:
    """An empty cell would load as a weight of 1, so one that is no number is spelled out."""
    if np.isfinite(edges["weight"]).all():
        return edges
    return edges.assign(weight=edges["weight"].astype("str").fillna("NaN"))

"""Two conventions by which our own exports load back to the graph that they were made from.

A column `NAME:json` holds the exact value of any cell that `NAME` can only approximate in its format: a list,
`007` as text, a line break. A node's `graphdb_results` names those of its attributes that were computed.
"""

import json
import re
from typing import Any

import pandas as pd

from graphdb_app.errors import InputError

EXACT, RESULTS = ":json", "graphdb_results"
_TYPES = {"boolean": "boolean", "integer": "Int64", "floating": float, "mixed-integer-float": float}


def encoded(value: object) -> str:
    """JSON in ASCII, and without what a workbook would take for an escape such as _x000D_."""
    text = json.dumps(value, default=_described)
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", r"\\u005f", text).replace("\x7f", r"\u007f")


def take_exact(table: pd.DataFrame, where: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table without its `:json` columns, and their values under the plain names."""
    names = [name for name in table if str(name).endswith(EXACT)]
    exact = {name.removesuffix(EXACT): _decoded(table[name].dropna().astype("str"), where) for name in names}
    return table.drop(columns=names), pd.DataFrame(exact, index=table.index, dtype=object)


def with_exact(table: pd.DataFrame, exact: pd.DataFrame) -> pd.DataFrame:
    table = table.copy()
    for name, column in exact.reindex(table.index).dropna(axis=1, how="all").items():
        table[name] = _typed(
            column.where(column.notna(), table[name].astype(object)) if name in table else column
        )
    return table


def without_results(nodes: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Results are no facts: as properties they would feed later analyses, and stand in their results' way."""
    if RESULTS not in nodes:
        return nodes, []
    listed = nodes[RESULTS].dropna().astype("str").str.split(";").explode()
    nodes, names = nodes.drop(columns=RESULTS), sorted(set(listed) & set(nodes))
    for name in names:
        nodes[name] = nodes[name].mask(nodes.index.isin(listed.index[listed == name]))
    return nodes, names


def _described(value: Any) -> object:
    if isinstance(value, pd.Timestamp):
        return {"datetime": value.isoformat()}
    return value.item() if hasattr(value, "item") else str(value)


def _decoded(column: pd.Series, where: str) -> pd.Series:
    def value(row: int, text: str) -> object:
        try:
            found = json.loads(text)
            return pd.to_datetime(found["datetime"], utc=True) if isinstance(found, dict) else found
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(
                f"{where}, row {row}, column {column.name!r}: {text[:60]!r} is not a value in JSON."
            ) from None

    return pd.Series([value(row, text) for row, text in column.items()], column.index, dtype=object)


def _typed(column: pd.Series) -> pd.Series:
    cells = column.dropna()
    kind = pd.api.types.infer_dtype(cells)
    if kind == "datetime":
        return pd.to_datetime(column, utc=True)
    if any(isinstance(cell, list) for cell in cells):
        return cells.map(lambda cell: cell if isinstance(cell, list) else [cell]).reindex(column.index)
    return column.astype(_TYPES.get(kind, "str"))

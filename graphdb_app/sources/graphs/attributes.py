"""Attributes, written as text, in the types that their file declares."""

from collections.abc import Mapping, Sequence

import pandas as pd

from graphdb_app.sources.tables import values

_INTEGERS = {"int", "integer", "long", "short", "byte"}
_FLOATS = {"float", "double", "bigdecimal"}
_TIMES = {"date", "datetime", "localdatetime"}


def numbered(rows: Sequence[Mapping[str, object]], dtype: object = "str") -> pd.DataFrame:
    """Rows count from 1, for messages."""
    return pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1), dtype=dtype)


def as_declared(column: pd.Series, kind: str, problems: values.Problems) -> pd.Series:
    kind, text = kind.lower(), column.dropna().str.strip()
    text = text[text != ""]
    if kind in _INTEGERS and text.str.fullmatch(r"-?[0-9]{1,19}").all():
        exact = pd.to_numeric(text)
        return exact.astype("Int64").reindex(column.index) if exact.dtype == "int64" else column
    if kind in _INTEGERS | _FLOATS:
        return values.numbers(text, problems).reindex(column.index)
    if kind == "boolean":
        return text.str.lower().isin(["true", "1"]).astype("boolean").reindex(column.index)
    if kind in _TIMES:
        return values.dates(values.calendar_days(text), problems).reindex(column.index)
    return column


def as_lists(column: pd.Series, kind: str, separator: str, problems: values.Problems) -> pd.Series:
    """Lists of numbers where the items are declared so, and otherwise of text."""
    items = values.items(column, separator)
    rows = items.index.tolist()
    if kind.lower() in _INTEGERS | _FLOATS:
        places = [
            f"{row}, item {at}" for row, at in zip(rows, items.groupby(level=0).cumcount() + 1, strict=True)
        ]
        items = as_declared(items.set_axis(places), kind, problems)
    lists: dict[int, list[object]] = {}
    for row, item in zip(rows, items.tolist(), strict=True):
        lists.setdefault(row, []).append(item)
    return pd.Series(lists, dtype=object).reindex(column.index)


def declared_table(
    rows: Sequence[Mapping[str, str]], kinds: Mapping[str, str], problems: values.Problems
) -> pd.DataFrame:
    """The attributes of an XML file. Weights stay text, so that a missing one differs from NaN."""
    table = numbered(rows)
    for name, column in table.items():
        kind = kinds.get(name, "string")
        if kind.startswith("list"):
            listed = column.str.strip("[]").str.replace(
                r"""["']?\s*[|,;]\s*["']?|^["']|["']$""", "|", regex=True
            )
            table[name] = as_lists(listed, kind.removeprefix("list"), "|", problems)
        elif name.lower() != "weight":
            table[name] = as_declared(column, kind, problems)
    return table

"""Table columns on their way into Cypher, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphdb_app.base.arrays import Ints
from graphdb_app.base.tables import EDGE_KEY
from graphdb_app.graph.core import one_array
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.schema import Cypher, entries


def row_hashes(table: pd.DataFrame) -> np.ndarray[Any, np.dtype[np.uint64]]:
    """A hash of each row's content, which neither column order nor a missing value changes."""
    total = np.zeros(len(table), np.uint64)
    for name, column in table.items():
        present = column.notna().to_numpy()
        values = column[present]
        if values.dtype == object:
            values = values.map(lambda value: repr(_plain(value)))
        elif isinstance(values.dtype, pd.DatetimeTZDtype):
            values = values.dt.as_unit("us")
        salt = pd.util.hash_array(np.array([name], object))
        total[present] += pd.util.hash_array(
            pd.util.hash_pandas_object(values, index=False).to_numpy() ^ salt
        )
    return total


def event_hashes(edges: pd.DataFrame) -> np.ndarray[Any, np.dtype[np.uint64]]:
    """Of what each event says beyond its ends and its type."""
    return row_hashes(edges.drop(columns=EDGE_KEY))


def property_map(table: pd.DataFrame) -> Cypher:
    """Map entries that read row `i` of the `$columns` which `property_bulk` sends."""
    return entries({name: cell(column, at) for at, (name, column) in enumerate(table.items())})


def cell(column: pd.Series, at: int = 0) -> Cypher:
    # Dates travel as text: the driver takes far longer to pack its own date type.
    return Cypher(f"datetime($columns[{at}][i])" if _is_dates(column) else f"$columns[{at}][i]")


def property_bulk(statement: str, table: pd.DataFrame, shared: Mapping[str, Any] = {}, **arrays: Any) -> Bulk:
    """Sends the table as `$columns`, beside further arrays of its length and `shared` parameters."""
    # Arrow joins the pieces of a column of text anew whenever rows are picked from it.
    whole = [_in_one_piece(column) if column.dtype == "str" else column for _, column in table.items()]

    def parameters(rows: Ints) -> dict[str, Any]:
        columns = [_values(column.iloc[rows]) for column in whole]
        return {
            **shared,
            "columns": columns,
            **{name: array[rows].tolist() for name, array in arrays.items()},
        }

    return Bulk(statement, len(table), parameters, batch=10_000)


def numbers(values: list[Any], dtype: type = np.int64) -> np.ndarray[Any, Any]:
    """A list from the driver as an array, in half of `np.array`'s time."""
    return np.fromiter(values, dtype, len(values))


def _in_one_piece(text: pd.Series) -> pd.Series:
    return pd.Series(one_array(text), dtype="str")


def _is_dates(column: pd.Series) -> bool:
    return bool(pd.api.types.is_datetime64_any_dtype(column))


def _values(column: pd.Series) -> list[Any]:
    present = column.notna().tolist()
    if _is_dates(column):
        values = np.datetime_as_string(column.to_numpy("datetime64[us]"), timezone="UTC").tolist()
    elif column.dtype == object:
        values = [_plain(value) for value in column]
    else:
        return pa.array(column).to_pylist()  # type: ignore[no-any-return]
    return [value if here else None for value, here in zip(values, present, strict=True)]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

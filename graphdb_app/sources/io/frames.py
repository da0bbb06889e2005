"""Parquet, JSON Lines and DataFrames as grids, so that they are read by the same rules as CSV."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphdb_app.errors import InputError
from graphdb_app.sources.io.files import read_text, suffix
from graphdb_app.sources.io.grid import Grid, tidy
from graphdb_app.sources.io.workbooks import cell_text
from graphdb_app.sources.options import SourceOptions

TYPED = {".parquet", ".jsonl", ".ndjson"}


def read_typed(path: Path, options: SourceOptions) -> Grid:
    if suffix(path) != ".parquet":
        return frame_grid(_json_lines(path, options), path.name, numbered=True)
    try:
        frame = pq.read_table(path).to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from None
    return frame_grid(frame, path.name)


def frame_grid(frame: pd.DataFrame, where: str, numbered: bool = False) -> Grid:
    """Rows count from 1, unless the index has them `numbered`. A named index is a column."""
    if not numbered:
        named = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(named).set_axis(pd.RangeIndex(1, len(frame) + 1))

    text, lists = {}, {}
    for at, (name, column) in enumerate(frame.items()):
        column = column.dropna().rename(str(name))
        if column.dtype == object and any(map(_is_list, column)):
            column = column.map(_as_list)
            lists[at] = column.reindex(frame.index)
        try:
            text[at] = _text(column).reindex(frame.index)
        except UnicodeError:
            raise InputError(f"{where}, column {name!r}: the text is not valid Unicode.") from None
    grid = tidy(where, [str(name) for name in frame], pd.DataFrame(text, index=frame.index), lists=lists)
    return replace(grid, is_typed=True)


def _json_lines(path: Path, options: SourceOptions) -> pd.DataFrame:
    rows = {}
    for number, line in enumerate(io.StringIO(read_text(path, options.encoding), newline=None), 1):
        if line.strip():
            try:
                rows[number] = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path.name}, line {number}: not JSON ({getattr(error, 'msg', error)})."
                ) from None
            if not isinstance(rows[number], dict):
                raise InputError(f"{path.name}, line {number}: each line must be a JSON object.")
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)


def _is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def _as_list(cell: object) -> list[object]:
    if isinstance(cell, np.ndarray):
        return list(cell.tolist())
    return list(cell) if isinstance(cell, list | tuple) else [cell]


def _text(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        moments = pd.to_datetime(column, utc=True).to_numpy("datetime64[us]")
        return pd.Series(np.datetime_as_string(moments, "auto", timezone="UTC"), column.index, dtype="str")
    if column.dtype.kind in "iu" or column.dtype == "str":
        return column.astype("str")

    def written(cell: object) -> str:
        if isinstance(cell, list):
            return ";".join(map(cell_text, cell))
        return (
            json.dumps(cell, default=str, ensure_ascii=False) if isinstance(cell, dict) else cell_text(cell)
        )

    return pd.Series([written(cell) for cell in column.tolist()], column.index, dtype="str")

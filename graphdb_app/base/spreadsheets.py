"""CSV in which users' text stays text when a spreadsheet opens it."""

import io
from collections.abc import Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from graphdb_app.base.parallel import parallel_map

ROWS_AT_A_TIME = 10_000
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"[+-]?\d+(?:\.\d+)?"


def guarded(text: pd.Series) -> pd.Series:
    """An apostrophe before each cell that a spreadsheet would run as a formula."""
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)


def unguarded(text: pd.Series) -> pd.Series:
    """The inverse of `guarded`."""
    return text.mask(text.str.match("'" + _FORMULA), text.str.slice(1))


def write_csv(rows: pd.DataFrame, to: IO[str], *, header: bool = True) -> None:
    words = {
        name: column if column.dtype == "str" else column.map(_cell).astype("str")
        for name, column in rows.select_dtypes(["object", "string", "category"]).items()
    }
    rows = rows.assign(**{name: guarded(column) for name, column in words.items()})
    names = header and guarded(pd.Series(rows.columns, dtype="str")).tolist()
    rows.to_csv(to, index=False, header=names, lineterminator="\n", date_format="%Y-%m-%dT%H:%M:%SZ")


def vector_lines(rows: pd.DataFrame) -> Iterator[bytes]:
    """The same for a table of vectors, piece by piece. Arrow prints numbers ten times as fast as pandas."""
    words = {name: guarded(column) for name, column in rows.select_dtypes("string").items()}
    table = pa.Table.from_pandas(rows.assign(**words), preserve_index=False)
    # Arrow quotes either all text or none.
    quoting = "needed" if any(column.str.contains('[",\r\n]').any() for column in words.values()) else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)

    def lines(batch: pa.RecordBatch) -> bytes:
        pyarrow.csv.write_csv(batch, text := io.BytesIO(), options)
        return text.getvalue()

    yield ",".join(rows.columns).encode() + b"\n"
    yield from parallel_map(lines, table.to_batches(ROWS_AT_A_TIME))


def _cell(value: object) -> object:
    return ";".join(map(str, value)) if isinstance(value, list) else value

"""CSV in which users' text stays text when a spreadsheet opens it."""

import io
from collections.abc import Callable, Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from graphdb_app.base.parallel import chunks, parallel_map

ROWS_AT_A_TIME = 10_000
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"[+-]?\d+(?:\.\d+)?"


def guarded(text: pd.Series) -> pd.Series:
    """An apostrophe before each cell that a spreadsheet would run as a formula."""
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)


def unguarded(text: pd.Series) -> pd.Series:
    """The inverse of `guarded`."""
    return text.mask(text.str.match("'" + _FORMULA), text.str.slice(1))


def csv_pieces(
    rows: pd.DataFrame, spell: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
) -> Iterator[bytes]:
    """The header, then some rows at a time, since the text of a large table may not fit in memory.

    `spell` may first turn some columns of each piece into text.
    """
    names = guarded(pd.Series(rows.columns, dtype="str")).tolist()
    yield rows[:0].to_csv(index=False, header=names, lineterminator="\n").encode()
    yield from parallel_map(lambda part: _lines(spell(rows.iloc[part])), chunks(len(rows), ROWS_AT_A_TIME))


def _lines(rows: pd.DataFrame) -> bytes:
    words = {
        name: guarded(column if column.dtype == "str" else column.map(_cell).astype("str"))
        for name, column in rows.select_dtypes(["object", "string", "category"]).items()
    }
    rows, numbers = rows.assign(**words), rows.dtypes.drop(list(words))
    if (
        len(numbers) and (numbers == "float32").all()
    ):  # vectors, which Arrow prints ten times as fast as pandas
        # Arrow quotes either all text or none.
        plain = not any(column.str.contains('[",\r\n]').any() for column in words.values())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none" if plain else "needed")
        pyarrow.csv.write_csv(pa.Table.from_pandas(rows, preserve_index=False), text := io.BytesIO(), options)
        return text.getvalue()
    return str(
        rows.to_csv(index=False, header=False, lineterminator="\n", date_format="%Y-%m-%dT%H:%M:%SZ")
    ).encode()


def _cell(value: object) -> object:
    return ";".join(map(str, value)) if isinstance(value, list) else value

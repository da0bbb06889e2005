"""Rows on standard output."""

import io
import math
import sys
from collections.abc import Iterable, Iterator
from datetime import date, time
from typing import TYPE_CHECKING, Any

from graphdb_app.base.parallel import chunks
from graphdb_app.cli.options import Format
from graphdb_app.cli.terminal import harmless, is_verbose, log

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 16
BRIEF_ROWS = 50
LONGEST_LIST = 8
ROWS_AT_A_TIME = 10_000
PROSE_COLUMNS = ("reason", "why", "note", "detail")


def show(
    rows: "pd.DataFrame", format: Format = "table", *, command: str | None = None, briefly: bool = False
) -> None:
    """A `command`'s table is put into words. `briefly` keeps rows that were stored from flooding a terminal."""
    if briefly and format == "table" and sys.stdout.isatty() and len(rows) > BRIEF_ROWS:
        log.info(f"Showing {BRIEF_ROWS} of {len(rows):,} rows; --format csv gives them all.")
        rows = rows.head(BRIEF_ROWS)
    if format != "table":
        write({"csv": _csv, "json": _json}[format](rows))
    elif "text" in rows.attrs:  # such as the file that `codeowners` drafts
        write([rows.attrs["text"]])
    else:
        write(_for_people(rows, command))


def write(pieces: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows would otherwise be in a legacy code page
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    for text in pieces:
        sys.stdout.write(harmless(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


def _for_people(rows: "pd.DataFrame", command: str | None) -> Iterator[str]:
    from graphdb_app.base.readable import readable

    if absent := rows.attrs.get("absent"):  # the other formats are for programs, which match on names
        marks = rows["id"].map(absent).astype("str").where(rows["label"] == "Person")
        rows = rows.assign(name=rows["name"] + (" (" + marks + ")").fillna(""))
        rows.attrs = {}  # pandas would copy them at each step
    if command and not is_verbose():
        rows = readable(rows, command)
    yield from _table(rows)
    if ending := rows.attrs.get("ending"):
        yield f"{_one_line(ending)}\n"


def _table(rows: "pd.DataFrame") -> Iterator[str]:
    """Aligned columns, with prose last so that it can run on."""
    if rows.empty:
        yield "No rows.\n" if len(rows.columns) else ""
        return
    if len(rows.columns) > MOST_COLUMNS:
        log.info(f"Showing {MOST_COLUMNS} of {len(rows.columns)} columns; --format csv gives them all.")
    names = sorted(rows.columns[:MOST_COLUMNS], key=lambda name: str(name).lower() in PROSE_COLUMNS)
    columns = [_aligned(rows[name], name == names[-1]) for name in names]
    for part in chunks(len(columns[0]), ROWS_AT_A_TIME):
        lines = zip(*(column[part] for column in columns), strict=True)
        yield "".join("  ".join(line).rstrip() + "\n" for line in lines)


def _aligned(column: "pd.Series", last: bool) -> list[str]:
    """The heading, its rule and the cells, all of one width."""
    from pandas.api.types import is_numeric_dtype
    from rich.cells import cell_len

    numeric = is_numeric_dtype(column)
    cells = list(map(_cell, _values(column)))
    cells = [_one_line(str(column.name)), *(cells if numeric else map(_one_line, cells))]
    lengths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    width, padded = max(lengths), str.rjust if numeric else str.ljust
    cells = [padded(cell, width + len(cell) - length) for cell, length in zip(cells, lengths, strict=True)]
    cells.insert(1, padded("-" * (min(width, 40) if last else width), width))
    return cells


def _one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def _values(column: "pd.Series") -> list[Any]:
    """A column as JSON can hold it."""
    import numpy as np

    values: list[Any] = column.tolist()
    numbers = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
    return values if numbers and np.isfinite(column.to_numpy()).all() else list(map(_plain, values))


def _cell(value: Any) -> str:
    match value:
        case float():
            return f"{value:.4g}" if abs(value) < 1_000 else f"{value:.0f}"
        case None:
            return ""
        case list():
            return ", ".join([*map(_cell, value[:LONGEST_LIST]), *["..."] * (len(value) > LONGEST_LIST)])
        case dict():
            return "{" + ", ".join(f"{key}: {_cell(item)}" for key, item in value.items()) + "}"
    return str(value)


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, str | int):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case float():
            return value if math.isfinite(value) else None
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    if value is None or str(value) in ("<NA>", "NaT"):
        return None
    if isinstance(value, date | time):
        return value.isoformat().replace("+00:00", "Z")
    return value if isinstance(value, int) else str(value)


def _csv(rows: "pd.DataFrame") -> Iterator[str]:
    from graphdb_app.base.spreadsheets import csv_pieces

    return map(bytes.decode, csv_pieces(rows))


def _json(rows: "pd.DataFrame") -> Iterator[str]:
    from pydantic_core import to_json

    names = list(map(str, rows.columns))
    yield "["
    for part in chunks(len(rows), ROWS_AT_A_TIME):
        records = zip(*(_values(column) for _, column in rows.iloc[part].items()), strict=True)
        lines = (to_json(dict(zip(names, record, strict=True))) for record in records)
        yield ",\n " * bool(part.start) + b",\n ".join(lines).decode()
    yield "]\n"

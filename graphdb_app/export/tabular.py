"""A table of nodes and a table of events, as CSV, Parquet or a workbook."""

import codecs
import io
from collections.abc import Iterable
from datetime import datetime
from itertools import chain

import pandas as pd

from graphdb_app.base.spreadsheets import csv_pieces
from graphdb_app.errors import InputError
from graphdb_app.export.columns import Export, as_text, with_stated_weights

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767
"""Of a sheet in Excel."""
FIRST_DATE = pd.Timestamp("1901-01-01", tz="UTC")


def csv(export: Export) -> list[Iterable[bytes]]:
    def spelled(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(
            **{name: as_text(column) for name, column in rows.items() if column.dtype.kind in "Mb"}
        )

    tables = (export.nodes("guessed"), with_stated_weights(export.edges("guessed")))
    # Without the mark, Excel garbles accents.
    return [chain([codecs.BOM_UTF8], csv_pieces(each, spelled)) for each in tables]


def parquet(export: Export) -> list[Iterable[bytes]]:
    tables = (export.nodes("stored"), with_stated_weights(export.edges("stored")))
    return [[table.to_parquet(index=False)] for table in tables]


def xlsx(export: Export) -> list[Iterable[bytes]]:
    """Text is written as cells of the type text, which no spreadsheet runs."""
    from xlsxwriter import Workbook

    tables = {"nodes": export.nodes("guessed"), "edges": with_stated_weights(export.edges("guessed"))}
    for name, table in tables.items():
        _check_size(name, table)
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(file := io.BytesIO(), options) as book:
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            writers = {
                str: sheet.write_string,
                bool: sheet.write_boolean,
                int: sheet.write_number,
                datetime: sheet.write_datetime,
                float: lambda row, at, value, sheet=sheet: sheet.write_number(row, at, _InFull(value)),
            }
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(table.columns) - 1, 20)
            for at, (header, column) in enumerate(table.items()):
                sheet.write_string(0, at, header, book.add_format({"bold": True}))
                cells = column.dropna()
                for row, value in zip((cells.index + 1).tolist(), _values(cells), strict=True):
                    writers[type(value)](row, at, value)
    return [[file.getvalue()]]


class _InFull(float):
    """XlsxWriter prints 16 digits, and a float may need 17."""

    def __format__(self, specification: str) -> str:
        return repr(self)


def _values(cells: pd.Series) -> list[object]:
    if cells.dtype.kind == "M":
        # A sheet's dates are not exact below a second, and do not reach back before 1900.
        if ((cells >= FIRST_DATE) & (cells.dt.microsecond == 0)).all():
            return list(cells.to_numpy("datetime64[us]").tolist())
        cells = as_text(cells)
    return list(cells.tolist())


def _check_size(name: str, table: pd.DataFrame) -> None:
    if len(table) > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise InputError(
            f"The {name} take {len(table):,} rows and {len(table.columns):,} columns, and a sheet holds "
            f"{MOST_ROWS:,} by {MOST_COLUMNS:,}. Select a part of the graph, or export it as .csv or .parquet."
        )
    for header, column in table.select_dtypes("str").items():
        if column.str.len().max() > LONGEST_CELL:
            raise InputError(
                f"A value of {header!r} is longer than the {LONGEST_CELL:,} characters that a cell holds. "
                "Export the graph as .csv or .parquet."
            )

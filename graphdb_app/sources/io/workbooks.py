"""The sheets of a workbook as rows of text."""

import re
import zipfile
import zlib
from datetime import date, time
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.io.files import check_archive, suffix

MOST_CELLS = 50_000_000
"""In the rectangle from A1 to a sheet's last value, all of which takes memory."""


def read_sheets(path: Path, only: str | None, rows: int | None = None) -> list[tuple[str, list[list[str]]]]:
    """The visible sheets by name, or `only` one; or some `rows` of the first."""
    try:
        check_archive(path)
        _check_extent(path)
        with CalamineWorkbook.from_path(path) as book:
            if only is not None and only not in book.sheet_names:
                raise unknown(f"sheet of {path.name}", only, book.sheet_names)
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            names = [only] if only else visible[: 1 if rows else None]
            return [(name, _cells(book, name, rows, merges=suffix(path) != ".ods")) for name in names]
    except (CalamineError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from None


def _cells(book: CalamineWorkbook, name: str, rows: int | None, merges: bool) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    cells = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False, nrows=rows)]
    # A cell that is merged down, such as a team beside its members, holds for each of those rows.
    for (top, column), (bottom, last) in sheet.merged_cell_ranges if merges else ():
        for row in cells[top + 1 : bottom + 1]:
            if column == last < len(row) and any(row):
                row[column] = cells[top][column]
    return cells


def cell_text(value: object) -> str:
    """A typed cell, as it would be written in a clean CSV file."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case date() | time():
            return value.isoformat()
    return str(value)


def _check_extent(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            filled = re.findall(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*><[^/]', archive.read(name))
            if filled:
                column = max({letters for letters, _ in filled}, key=lambda letters: (len(letters), letters))
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))
                if width * int(filled[-1][1]) > MOST_CELLS:
                    raise InputError(
                        f"{path.name} has values as far as column {column.decode()} and row {int(filled[-1][1]):,}, "
                        f"past the limit of {MOST_CELLS:,} cells a sheet. Delete stray cells, or save it as CSV."
                    )

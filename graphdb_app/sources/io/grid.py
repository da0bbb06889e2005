"""A table file as a header and columns of text, however it was saved."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from graphdb_app.errors import InputError
from graphdb_app.sources.io.files import decoded, read_bytes, read_text, suffix
from graphdb_app.sources.io.workbooks import read_sheets
from graphdb_app.sources.options import SourceOptions

DELIMITED = {".csv", ".tsv", ".tab", ".txt", ".psv"}
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
SEPARATORS = ",;\t|"
HEAD_BYTES, HEAD_ROWS = 2**18, 40
"""The header is looked for in this much of a file."""
LONGEST_CELL = 1_000_000


@lru_cache(maxsize=2**14)
def folded(header: str) -> str:
    """Headers are compared by their letters and digits: `Employee ID` is `employee_id`, and `Nº` is `no`."""
    header = re.sub(r"#\s*$", "number", header).replace("%", "percent")  # `% Done` is not `Done`
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", header).casefold())


@dataclass(frozen=True)
class Grid:
    where: str
    """The file, and the sheet if any, for messages."""
    header: list[str]
    """Repeats are kept."""
    cells: pd.DataFrame
    """Stripped text, missing where empty. Columns are positions; the index is the row number in the file."""
    sheet: str | None = None
    lists: dict[int, pd.Series] = field(default_factory=dict)
    """By position, the columns that a typed format holds as lists. In `cells` they are joined by `;`."""
    semicolons: bool = False
    """Spreadsheets separate cells with these where the comma is the decimal mark."""
    is_typed: bool = False
    """In a DataFrame or a typed file, the header cannot be a row of data."""

    def columns(self, *names: str) -> list[pd.Series]:
        """Every column under one of these headers, in the order of the names, each named by its header."""
        headers = [folded(each) for each in self.header]
        wanted = dict.fromkeys(map(folded, names))
        return [self.at(i) for name in wanted for i, header in enumerate(headers) if header == name]

    def column(self, *names: str) -> pd.Series:
        """The first of `columns`, or an empty column if there is none."""
        found = self.columns(*names)
        return found[0] if found else pd.Series(index=self.cells.index, dtype="str", name=names[0])

    def at(self, position: int) -> pd.Series:
        return self.cells[position].rename(self.header[position])

    def data_rows(self) -> tuple["Grid", int]:
        """Without repeats of the header, as joined files have, or a footer; and how many those were."""
        repeats = self.cells[self.cells[0] == self.header[0]].fillna("").eq(self.header).all(axis=1)
        rows = repeats.index[repeats].tolist() if len(self.header) > 1 else []
        if len(self.cells) > 1 and self.ends_like_a_footer():
            rows.append(self.cells.index[-1])
        lists = {at: column.drop(rows) for at, column in self.lists.items()}
        return (replace(self, cells=self.cells.drop(rows), lists=lists) if rows else self), len(rows)

    def ends_like_a_footer(self) -> bool:
        """A total, or a lone sentence such as `Exported on 3 May` under a column of single words."""
        cells = self.cells.iloc[-1].dropna().tolist()
        if re.fullmatch(r"(?i)(grand |sub)?totals?\b[:\s\d]*", cells[0]):
            return not any(re.search(r"[^\W\d]", cell) for cell in cells[1:])
        prose = cells[0].count(" ") > 1 and not self.cells[0].iloc[:-1].str.contains(" ").any()
        return len(cells) == 1 < len(self.header) and (prose or bool(re.fullmatch(r"[-=`*_]{3,}", cells[0])))


def read_grid(path: Path, options: SourceOptions, known: Collection[str] = ()) -> Grid:
    """The table in a file, or in a workbook's first sheet. `known` headers help to tell it from a title."""
    grids = read_grids(path, options, known)
    if not grids:
        raise InputError(f"{path.name} is empty.")
    return grids[0]


def read_grids(path: Path, options: SourceOptions, known: Collection[str] = ()) -> list[Grid]:
    """A grid for each visible sheet that holds anything; one for a text file."""
    names = set(map(folded, known))
    if suffix(path) in WORKBOOKS:
        return [
            _sheet_grid(f"{path.name}, sheet {sheet}", sheet, rows, names)
            for sheet, rows in read_sheets(path, options.sheet)
            if any(map(any, rows))
        ]
    text = read_text(path, options.encoding)
    return [_text_grid(path.name, text, names)] if text.strip() else []


def grids_under_header(path: Path, rows: bytes, options: SourceOptions, known: Collection[str]) -> list[Grid]:
    """As `read_grids`, if a text file had only these rows after its first line."""
    header = read_bytes(path, HEAD_BYTES).partition(b"\n")[0]
    if b"\0" in header or b"\r" in header[:-1]:  # UTF-16, or lines that end otherwise
        return []
    text = decoded(path, header + b"\n" + rows, options.encoding)
    return [_text_grid(path.name, text, set(map(folded, known)))]


def peek_header(path: Path, known: Collection[str] = (), encoding: str | None = None) -> list[str]:
    """The header of a table file, cheaply; nothing if it is not one or cannot be read."""
    names = set(map(folded, known))
    with suppress(InputError):
        if suffix(path) in WORKBOOKS:
            rows = next(iter(read_sheets(path, None, HEAD_ROWS)), ("", []))[1]
        elif suffix(path) in DELIMITED and path.is_file():
            rows = _head(read_text(path, encoding, HEAD_BYTES), names)[1]
        else:
            return []
        return [cell.strip() for cell in rows[_header_row(rows, names)]] if rows else []
    return []


def peek_grid(path: Path, known: Collection[str], encoding: str | None) -> Grid | None:
    """The first rows of a text file, however malformed they are."""
    names = set(map(folded, known))
    with suppress(InputError):
        if suffix(path) in DELIMITED and (rows := _head(read_text(path, encoding, HEAD_BYTES), names)[1]):
            width = len(rows[_header_row(rows, names)])
            return _sheet_grid(path.name, None, [(row + [""] * width)[:width] for row in rows], names)
    return None


def tidy(
    where: str,
    header: Sequence[str],
    cells: pd.DataFrame,
    sheet: str | None = None,
    lists: Mapping[int, pd.Series] = {},
) -> Grid:
    """Strip the text, and drop the rows and the unnamed columns that are empty."""
    names: list[str] = []
    columns, kept_lists = {}, {}
    for at, (name, (_, column)) in enumerate(zip(header, cells.items(), strict=True)):
        column = column.astype("str").str.strip()
        if not column.str.isascii().all():  # an é from a Mac is the é from Windows
            column = column.str.normalize("NFC")
        length = column.str.len()
        if length.max() > LONGEST_CELL:
            raise InputError(
                f"{where}, row {length.idxmax()}, column {name!r}: the cell is over the limit of "
                f"{LONGEST_CELL:,} characters. Is a closing quote missing?"
            )
        if name.strip() or length.max() > 0:
            columns[len(names)] = column.where(length > 0)
            if at in lists:
                kept_lists[len(names)] = lists[at]
            names.append(name.strip())
    cells = pd.DataFrame(columns, index=cells.index).dropna(how="all")
    return Grid(where, names, cells, sheet, {at: each[cells.index] for at, each in kept_lists.items()})


def _filled(row: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _known(row: Iterable[str], known: set[str]) -> int:
    """How many known headers a row has. One among other words could as well be a value."""
    count = len(known.intersection(map(folded, row)))
    return count if count > 1 or count == _filled(row) else 0


def _header_row(rows: list[list[str]], known: set[str]) -> int:
    """The first of the wide rows, unless another has more known headers. What is above it is a title."""
    widest = max(map(_filled, rows))
    first = next((i for i, row in enumerate(rows) if 2 * _filled(row) > widest), 0)
    to_beat = len(known.intersection(map(folded, rows[first])))
    best = max(range(len(rows)), key=lambda i: _known(rows[i], known))
    if best < first and _known(rows[best], known) >= max(to_beat, 1):
        return best
    could_be_title = not to_beat or _filled(rows[first]) < _filled(rows[best])
    return best if could_be_title and _known(rows[best], known) > to_beat else first


def _whole_header(rows: list[list[str]], top: int, known: set[str]) -> tuple[list[str], int]:
    """A header may take several rows, with `Dates` over `Start` and `End`. Its words, and its last row."""
    header = [cell.strip() for cell in rows[top]]
    first = list(header)
    if top and "" in header:  # cells that were merged down, and saved as CSV
        above = (rows[top - 1] + [""] * len(header))[: len(header)]
        if _known(above, known) > 1:
            header = [cell or upper.strip() for cell, upper in zip(header, above, strict=True)]
    ours = [at for at, cell in enumerate(header) if folded(cell) in known]
    for row in rows[top + 1 : top + 4] if len(ours) > 1 else ():
        row = [cell.strip() for cell in (row + [""] * len(header))[: len(header)]]
        lower = [at for at, cell in enumerate(row) if cell and cell != header[at]]
        repeats = any(row[at] == header[at] for at in ours)
        goes_on = repeats or not any(row) or any(not first[at] for at in lower)
        if not goes_on or any(at in ours and folded(row[at]) not in known for at in lower):
            break
        for at in lower:
            header[at] = row[at] if folded(row[at]) in known or not header[at] else header[at]
        top += 1
    return header, top


def _head(text: str, known: set[str]) -> tuple[str, list[list[str]]]:
    """The separator that makes the best table of the first rows, and those rows."""

    def rows_by(separator: str) -> list[list[str]]:
        rows: list[list[str]] = []
        lines = io.StringIO(text[:HEAD_BYTES], newline="")
        with suppress(csv.Error):  # a cell too long for this look ahead
            rows.extend(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS))
        return rows

    def merit(rows: list[list[str]]) -> tuple[int, int, int]:
        header = rows[_header_row(rows, known)] if rows else []
        even = sum(len(row) == len(header) > 1 for row in rows)
        return len(known.intersection(map(folded, header))), even, len(header)

    return max(((each, rows_by(each)) for each in SEPARATORS), key=lambda tried: merit(tried[1]))


def _text_grid(where: str, text: str, known: set[str]) -> Grid:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{where}, line {line}: a NUL character. The file is damaged, or is not text.")
    separator, head = _head(text, known)
    top = _header_row(head, known) if head else 0
    width = max(map(len, head), default=1)
    try:
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            names=range(width),
            dtype=pd.ArrowDtype(pa.large_string()),  # "str" would go by way of Python's strings
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).astype("str")
    except pd.errors.ParserError as error:
        raise _malformed(where, str(error)) from None
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    header, last = _whole_header(head, top, known) if head else (cells.iloc[0].fillna("").tolist(), 0)
    body, named = cells.iloc[last + 1 :], len(header)
    overflow = body.iloc[:, named:].fillna("").map(str.strip).ne("").any(axis=1)
    if overflow.any():
        raise _malformed(where, f"fields in line {overflow.idxmax()}")
    return replace(tidy(where, header + [""] * (width - named), body), semicolons=separator == ";")


def _malformed(where: str, complaint: str) -> InputError:
    if found := re.search(r"fields in line (\d+)", complaint):
        return InputError(
            f"{where}, row {found[1]}: more cells than the header has. "
            "Put quotes around any cell that contains the separator."
        )
    if found := re.search(r"inside string starting at row (\d+)", complaint):
        return InputError(
            f"{where}, row {int(found[1]) + 1}: a quote is never closed. Is the file cut short?"
        )
    return InputError(f"{where} is not a readable table: {complaint.strip()}")


def _sheet_grid(where: str, sheet: str | None, rows: list[list[str]], known: set[str]) -> Grid:
    header, top = _whole_header(rows, _header_row(rows[:HEAD_ROWS], known), known)
    index = pd.RangeIndex(top + 2, len(rows) + 1)
    cells = pd.DataFrame(rows[top + 1 :], index=index, columns=range(len(rows[top])), dtype="str")
    return tidy(where, header, cells, sheet)

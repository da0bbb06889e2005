"""Telling a text table that stops in the middle of a row from one that only lacks its final line end."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.merge import history

SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".edgelist", ".edges")
SEPARATORS, HEAD_ROWS = ",;\t| ", 40
SHORTEST_DATE = 8


def may_be_cut(path: Path) -> bool:
    """Whether it is plain text without a final line end. A packed file that is cut short cannot be read at all."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4, 0))
        return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def is_cut(path: Path, encoding: str | None, new: Tables, old: Tables | None, had_line_end: bool) -> bool:
    """For a file that `may_be_cut`. `new` is what it gives, and `old` what its previous version gave."""
    text = read_text(path, encoding)
    rows = _rows(text)
    if len(rows) < 2:
        return False
    *others, last = rows
    body = others[1:] or others[: int(had_line_end)]
    if body and len(last) < min(map(len, body[-HEAD_ROWS:])) and not _is_footer(last, body):
        return True
    if old is None or text.endswith('"'):
        return False
    cell = last[-1].strip()
    column = {row[-1].strip() for row in others[1:] if len(row) == len(last)}
    before, now = _starting_with(old, cell), _starting_with(new, cell)
    if had_line_end and cell not in column and not (cell and before[cell]):
        # What wrote the file ends its lines, and here is half of a value or of a date.
        shapes = {_shape(each) for each in column}
        if cell and (before or any(each.startswith(cell) for row in others[1:] for each in row)):
            return not any(cell in row for row in others)
        if len(shapes) == 1 and len(shape := shapes.pop()) >= SHORTEST_DATE and "0" in shape:
            return shape != _shape(cell) and shape.startswith(_shape(cell))
    # A longer value has gone, and the last row is the only one that is new.
    shortened = any(now[value] < count for value, count in before.items() if value != cell)
    return shortened and (bool(cell) or (had_line_end and "" not in column)) and _new_rows(new, old) == 1


def _rows(text: str) -> list[list[str]]:
    def read(separator: str, most: int | None = None) -> list[list[str]]:
        with suppress(csv.Error):  # a cell too long for this look
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            return list(islice(filter(None, rows), most))
        return []

    def even_rows(separator: str) -> int:
        return max(
            Counter(len(row) for row in read(separator, HEAD_ROWS) if len(row) > 1).values(), default=0
        )

    return read(max(SEPARATORS, key=even_rows))


def _is_footer(last: list[str], body: list[list[str]]) -> bool:
    """A total, a comment or a rule; or a sentence under a column of single words."""
    sentence = last[0].count(" ") > 1 and not any(" " in row[0] for row in body)
    return sentence or bool(re.match(r"(?i)(grand |sub)?totals?\b|[#%]|[-=`*_]{3}", last[0]))


def _shape(cell: str) -> str:
    return re.sub(r"\d", "0", cell)


def _starting_with(tables: Tables, start: str) -> Counter[str]:
    """How often the tables hold each value that starts like this."""
    counts: Counter[str] = Counter()
    for table in (tables.edges, *tables.nodes.values()):
        for name in table.columns.intersection(
            ["id", "source", "target", "weight", "time", *history.columns(tables)]
        ):
            text = table[name].dropna().astype("str").str.removesuffix(".0")
            counts.update(text[text.str.startswith(start)].tolist())
    return counts


def _new_rows(new: Tables, old: Tables) -> int:
    """The most rows that any one table has and the old version lacks."""
    most = 0
    pairs = [(table, old.nodes.get(label, table[:0])) for label, table in new.nodes.items()]
    for table, earlier in [(new.edges, old.edges), *pairs]:
        now, before = (
            pd.util.hash_pandas_object(each.reindex(columns=table.columns).astype("str"), index=False)
            for each in (table, earlier)
        )
        most = max(most, int(now.value_counts().sub(before.value_counts(), fill_value=0).clip(0).sum()))
    return most

"""What the values of a column look like."""

import re
from functools import cached_property
from typing import Literal

import pandas as pd

from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.merge.names import ADDRESS
from graphdb_app.sources.tables import layouts, values

Shape = Literal["empty", "flags", "dates", "numbers", "addresses", "names", "codes", "text"]
SAMPLE = 200
MOST = 0.8
"""A column is what this share of its values are."""

_WORD = r"[^\W\d_][^\W\d_.'’-]*(?:[.'’-][^\W\d_]*)*"
_DATE = re.compile(
    r"(?:[^\W\d]+[.,]* +)?(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/] ?\d\d?[-/] ?\d{2,4}|\d\d?\. ?\d\d?\. ?(?:\d{4}|\d\d)"
    r"|\d\d?(?:st|nd|rd|th|\.)?(?: de |[ /.-])[^\W\d]{3,10}[.,]?(?: de |[ /.-])\d{2,4}"
    r"|[^\W\d]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})(?:[ ,T].{0,70})?"
)
_COUNTED_TIME = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?|(?:19|20)\d\d[01]\d[0-3]\d|\d{9,19}(?:\.\d+)?")
_SHAPES: dict[Shape, re.Pattern[str]] = {
    "dates": _DATE,
    "numbers": re.compile(r"[+−-]?[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)? ?%?"),
    "addresses": re.compile(rf"(?:[^<>]{{0,100}}<)?{ADDRESS}>?(?:[,;] ?.+)?"),
    "codes": re.compile(r"(?=\D*\d)\S{1,64}"),
}
_NAME = re.compile(rf"{_WORD}(?:,? +{_WORD}){{1,3}}")


def shape_of(cell: str) -> Shape:
    cell = cell[:300]
    if shape := next((each for each, pattern in _SHAPES.items() if pattern.fullmatch(cell)), None):
        return shape
    first = re.split(r"[;\n]", cell)[0]
    is_name = (
        len(first) < 60 and first[:1].isupper() and _NAME.fullmatch(first) and first.split()[-1][0].isupper()
    )
    return "names" if is_name else "text"


def truth(cell: str) -> bool | None:
    """Whether a cell says yes or no, if it says either."""
    word = folded(cell) or cell
    if word in layouts.words("any", "yes") or word in "✓✔☑":
        return True
    return False if word in layouts.words("any", "no") or word == "☐" else None


class Column:
    """The evidence is gathered when it is first asked for, and mostly from a sample."""

    def __init__(self, grid: Grid, at: int) -> None:
        self.grid, self.at, self.header = grid, at, grid.header[at]

    @cached_property
    def cells(self) -> pd.Series:
        return self.grid.at(self.at).dropna()

    @cached_property
    def sample(self) -> list[str]:
        """From all over the column, without the words for nothing."""
        spread = self.cells.iloc[:: max(1, len(self.cells) // SAMPLE)].tolist()
        return [cell for cell in spread if cell.lower() not in values.NOTHING]

    @cached_property
    def shape(self) -> Shape:
        if not self.sample:
            return "empty"
        distinct = set(self.sample)
        # `x` and `y` alone may be ids.
        if all(truth(cell) is not None for cell in distinct) and (
            any(len(cell) > 1 for cell in distinct) or {cell.lower() for cell in distinct} == {"y", "n"}
        ):
            return "flags"
        shapes = {cell: shape_of(cell) for cell in distinct}
        found = [shapes[cell] for cell in self.sample]
        commonest = max(sorted(set(found)), key=found.count)
        return commonest if found.count(commonest) >= MOST * len(found) else "text"

    @cached_property
    def dated_share(self) -> float:
        """How many of the values are dates, or numbers that count days or seconds to one."""
        return sum(map(is_date, self.sample)) / max(len(self.sample), 1)

    @cached_property
    def distinct_share(self) -> float:
        return float(self.cells.nunique() / max(len(self.cells), 1))

    @cached_property
    def is_key(self) -> bool:
        """Whether each row has a value of its own, but for headings, which have one cell."""
        cells = self.grid.cells
        is_full = len(self.cells) == len(cells) or (cells[cells[self.at].isna()].count(axis=1) <= 1).all()
        return bool(is_full) and self.distinct_share == 1


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell) or _COUNTED_TIME.fullmatch(cell))


def overlap(first: Column, second: Column) -> float:
    """Of the column with fewer different values, the share that the other has too."""
    few, many = sorted((first.cells.drop_duplicates(), second.cells.drop_duplicates()), key=len)
    return float(values.among(few, many).mean()) if len(few) else 0.0

"""The CSV exports of trackers, which words/trackers.toml describes: tables of tasks with their own ways."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise

import pandas as pd

from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.tables.words import phrases, word_list


@dataclass(frozen=True)
class Tracker:
    """The keys are explained in the word list."""

    name: str
    signs: list[str]
    columns: dict[str, str]
    extract: dict[str, list[str]] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=dict)
    hours: float = 1
    prefix: str = ""
    lists_people: bool = False

    def status_of(self, state: str) -> str | None:
        return next(
            (ours for ours, words in self.states.items() if folded(state) in map(folded, phrases(words))),
            None,
        )

    def prepared(self, grid: Grid) -> tuple[Grid, dict[str, list[int]]]:
        """The grid with a further column for each value that is extracted, and our names for its columns."""
        headers, found = list(map(folded, grid.header)), {}
        for name, listed in self.columns.items():
            choices = (
                [at for at, each in enumerate(headers) if each == folded(word)] for word in phrases(listed)
            )
            if positions := next((each for each in choices if grid.cells[each].count().any()), None):
                found[name] = positions
        derived = _outline(grid, found)
        for name, (header, pattern) in self.extract.items():
            columns = [each.dropna().str.findall(pattern).str.join(";") for each in grid.columns(header)]
            if columns and name not in found:
                derived[name] = [each[each != ""] for each in columns]
        for name, columns in derived.items():
            found[name] = list(range(len(grid.header), len(grid.header) + len(columns)))
            cells = pd.DataFrame(dict(zip(found[name], columns, strict=True)), grid.cells.index, dtype="str")
            grid = replace(
                grid, header=[*grid.header, *(each.name for each in columns)], cells=grid.cells.join(cells)
            )
        return grid, found


@cache
def trackers() -> list[Tracker]:
    return [Tracker(name, **entry) for name, entry in word_list("trackers").items()]


def tracker_of(header: list[str]) -> Tracker | None:
    present = set(map(folded, header))
    return next(
        (
            each
            for each in trackers()
            if any(present.issuperset(map(folded, phrases(sign))) for sign in each.signs)
        ),
        None,
    )


def _outline(grid: Grid, found: dict[str, list[int]]) -> dict[str, list[pd.Series]]:
    """A tree is exported with each level's titles in a column of their own: `Title 1`, `Title 2`."""
    levels = [grid.at(at) for at, header in enumerate(grid.header) if re.fullmatch(r"Title \d+", header)]
    if not levels:
        return {}
    ids, title, parent = grid.column("ID"), levels[0], grid.column("Parent")
    for upper, level in pairwise(levels):
        title = title.fillna(level)
        parent = parent.fillna(ids.where(upper.notna()).ffill().where(level.notna()))
    return {"title": [title], "parent": [parent.rename("Title 1, 2, ...")]}

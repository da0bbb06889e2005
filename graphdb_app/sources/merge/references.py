"""From what a cell says (an id, a name, an e-mail address) to the node that it means."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import pandas as pd

from graphdb_app.sources.merge.names import NOBODY, addresses, name_key, short_key
from graphdb_app.sources.systems.accounts import not_a_person
from graphdb_app.sources.tables.values import NOTHING

SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda text: " ".join(unicodedata.normalize("NFKC", text).casefold().split()),
    name_key,
    short_key,
)
"""From strict to loose."""


class Directory:
    """The nodes of one label, to be found by name.

    `rows` has each node's `id`, what it is known by (`known`), and whether that `is_name` or an id.
    """

    def __init__(self, rows: pd.DataFrame, people: bool) -> None:
        self.rows = rows.dropna()
        self.spellings = SPELLINGS if people else SPELLINGS[:1]

    def by_name(self, text: str) -> set[str]:
        """The ids of those with this name, by the strictest spelling that finds any."""
        for spelling, index in zip(self.spellings, self._names, strict=True):
            if spelling(text) in index:
                return index[spelling(text)]
        return set()

    def by_anything(self, text: str) -> set[str]:
        """Also by an id in another case, or without the leading zeros that spreadsheets drop."""
        return self.by_name(text) or self._ids.get(_loose_id(text), set())

    @cached_property
    def _names(self) -> list[dict[str, set[str]]]:
        return [_index(self.rows[self.rows["is_name"]], spelling) for spelling in self.spellings]

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        return _index(self.rows[~self.rows["is_name"]], _loose_id)


def _loose_id(text: str) -> str:
    return text.lstrip("0") if text.isdigit() else text.casefold()


def _index(rows: pd.DataFrame, spelling: Callable[[str], str]) -> dict[str, set[str]]:
    index = defaultdict(set)
    for known, id in zip(rows["known"].tolist(), rows["id"].tolist(), strict=True):
        index[spelling(known)].add(id)
    return dict(index)


def is_machine(ids: pd.Series) -> pd.Series:
    """Which of these ends of an edge list are no people. `NA` and `null` are ids like any other."""
    found = addresses(ids)
    automatic = found.index[[bool(not_a_person(email=each)) for each in found.tolist()]]
    return ids.str.fullmatch(f"(?i:{NOBODY})") | ids.index.isin(automatic)


def is_placeholder(cells: pd.Series, people: bool) -> pd.Series:
    """Which of these references, none of which is a known id, stand for nothing."""
    nothing = cells.str.lower().isin(NOTHING - {"na"})
    if not people:
        return nothing
    return (
        nothing
        | is_machine(cells)
        | cells.index.isin([at for at, each in cells.items() if not_a_person(each)])
    )

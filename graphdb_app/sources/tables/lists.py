"""Cells that list people, skills or tasks, as a row for each item under the row number of its cell."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.recognition import pointers
from graphdb_app.sources.tables.recognition.pointers import Pointer

_BETWEEN_PEOPLE = r"\s*(?:,|/|&|\+|\|)\s*|\s+(?:and|und|et)\s+"
_SUFFIX = re.compile(r"(?i)(jr|sr|ii|iii|iv|ph\.?d|md|esq|inc|ltd)\.?")


def unbracketed(cells: pd.Series) -> pd.Series:
    """`[a, b]` and `['a', 'b']`, as programs write lists, become `a;b`."""
    listed = cells[cells.str.startswith("[")]
    listed = listed[listed.str.fullmatch(r"\[[^\[\]]*\]")]
    if listed.empty:
        return cells
    items = listed.str.slice(1, -1).str.replace(r"""['"]?\s*,\s*['"]?|^['"]|['"]$""", ";", regex=True) + ";"
    return items.reindex(cells.index).fillna(cells).rename(cells.name)


def people(cells: pd.Series, always: bool) -> pd.Series:
    """A comma may part two people or a surname from its first name. `always` says that it is the former."""
    if not cells.drop_duplicates().str.contains(rf"[\[\n;]|{_BETWEEN_PEOPLE}").any():
        return cells.dropna()
    # Planning tools add each person's share: Ida[50%].
    cells = cells.str.replace(r" ?\[[0-9.,]+ ?%\]", "", regex=True).str.replace("\n", ";", regex=False)
    named = values.items(unbracketed(cells))
    several = named.str.contains(_BETWEEN_PEOPLE)
    alone = set(named[~several].unique().tolist()) if several.any() else set()

    def split(cell: str) -> list[str]:
        parts = [part for part in re.split(_BETWEEN_PEOPLE, cell) if part]
        if "@" in cell:
            parts = re.split(r"\s*,\s*", cell)
            return parts if all("@" in part for part in parts) else [cell]
        if cell.lower() in values.NOTHING or any(_SUFFIX.fullmatch(part) for part in parts):
            return [cell]
        is_whole = [" " in part or part in alone or any(map(str.isdigit, part)) for part in parts]
        is_list = always or cell.count(",") > 1 or all(is_whole) or bool(alone.intersection(parts))
        return parts if is_list else [cell]

    return _exploded(named, several, split)


def tasks(
    cells: pd.Series, ids: pd.Series, known: Callable[[], Mapping[str, str]], prefix: str | None
) -> pd.DataFrame:
    """The `id` of each task named, with the `link` and `lag` of a predecessor.

    `known` gives the id of each row by what names it. A tracker's cells hold only ids, which take its `prefix`.
    """
    named = values.items(unbracketed(cells))
    unknown = ~values.among(named, ids)
    index = known() if unknown.any() else {}

    def elsewhere(text: str) -> Pointer:
        return Pointer(text if text.lower() in values.NOTHING else (prefix or "") + pointers.bare(text))

    def split(cell: str) -> list[Pointer]:
        found = pointers.pointers(cell, index)
        if prefix is None and not any(isinstance(each, Pointer) for each in found):
            return [Pointer(cell)]  # the title of a task in another file, perhaps
        return [elsewhere(each) if isinstance(each, str) else each for each in found]

    if not unknown.any():
        return named.to_frame("id")
    items = _exploded(named[unknown], unknown[unknown], split, object)
    rest = pd.DataFrame([vars(each) for each in items], items.index, ["id", "link", "lag"])
    rest = rest.astype({"id": "str", "link": "str", "lag": float})
    return pd.concat([named[~unknown].to_frame("id"), rest.dropna(axis=1, how="all")])


def _exploded(
    cells: pd.Series, chosen: pd.Series, split: Callable[[str], object], dtype: object = "str"
) -> pd.Series:
    """Each distinct cell is split once."""
    if not chosen.any():
        return cells.astype(dtype)
    parts = cells[chosen].astype(object).map({cell: split(cell) for cell in cells[chosen].unique()})
    return pd.concat([cells[~chosen].astype(dtype), parts.explode().dropna().astype(dtype)]).rename(
        cells.name
    )

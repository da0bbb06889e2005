"""Columns whose values name other rows of their own table, as a manager or a predecessor does."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from graphdb_app.sources.merge.names import short_key
from graphdb_app.sources.tables.values import among

LINKS = {"fs": "finish-start", "ss": "start-start", "ff": "finish-finish", "sf": "start-finish"}
_LINKS_ELSEWHERE = {"ea": "fs", "aa": "ss", "ee": "ff", "ae": "sf", "fd": "fs", "dd": "ss", "df": "sf"}
_LINKS_ELSEWHERE |= {"fc": "fs", "cc": "ss", "cf": "sf", "ti": "fs", "ii": "ss", "tt": "ff", "it": "sf"}
HOURS = {"m": 1 / 60, "h": 1, "d": 8, "t": 8, "j": 8, "w": 40}
"""Working hours in a unit, by its first letter; a day is also a Tag and a jour."""
_PREDECESSOR = re.compile(
    rf"(?P<id>.+?) *(?P<link>{'|'.join([*LINKS, *_LINKS_ELSEWHERE])})?"
    r"(?: *(?P<lag>[+-] *\d+(?:\.\d+)?) *e?(?P<unit>[^\W\d]+|%)\??\.?)?",
    re.IGNORECASE,
)
_DECORATED = re.compile(r"(?:[\w ]{0,30} )?#(\w+)(?::.*)?|(\d+)\.0", re.DOTALL)


@dataclass(frozen=True)
class Pointer:
    id: str
    link: str | None = None
    lag: float | None = None
    """In working hours."""


def index(keys: Iterable[pd.Series], ids: pd.Series) -> dict[str, str]:
    """The id of the row that has each value of these columns. Earlier columns lead."""
    found: dict[str, str] = {}
    for column in reversed(list(keys)):
        given = column[column.notna() & ids.reindex(column.index).notna()]
        for spelled in (given.str.removesuffix(".0"), given):
            found |= dict(zip(spelled.tolist(), ids[given.index].tolist(), strict=True))
    return found


def person_key(text: str) -> str:
    """As loose as the lookup of people is: any case, either order of names, no leading zeros."""
    text = text.removesuffix(".0")
    return text.lstrip("0") if text.isdigit() else short_key(text)


def _person_keys(cells: pd.Series) -> pd.Series:
    """As `person_key`, but only names take the slow way."""
    keys = cells.str.lower().str.removesuffix(".0").str.lstrip("0")
    names = cells.str.contains("[ ,]").to_numpy()
    return pd.concat([keys[~names], cells[names].map(short_key).astype("str")])


def parts(cell: str) -> list[str]:
    return [part for each in re.split(r"[,;|\n]", cell) if (part := each.strip(" \t\r[]'\""))]


def pointer(text: str, known: Mapping[str, str]) -> Pointer | None:
    """The row that `2`, `2.0`, `#2`, `Bug #2: Crash` or `2FS+3 days` means."""
    if text in known:
        return Pointer(known[text])
    if (found := _DECORATED.fullmatch(text)) and (bare := found[1] or found[2]) in known:
        return Pointer(known[bare])
    found = _PREDECESSOR.fullmatch(text) if len(text) < 100 else None
    if not found or found["id"] not in known:
        return None
    link = (found["link"] or "fs").lower()
    unit = (found["unit"] or "").lower()
    hours = 160 if unit.startswith("mo") else HOURS.get(unit[:1])
    lag = float(found["lag"].replace(" ", "")) * hours if hours else None
    return Pointer(known[found["id"]], LINKS[_LINKS_ELSEWHERE.get(link, link)], lag)


def bare(text: str) -> str:
    """The id in `Bug #2: Crash`, for a task that is in another file."""
    return found[1] or found[2] if (found := _DECORATED.fullmatch(text)) else text


def pointers(cell: str, known: Mapping[str, str]) -> list[Pointer | str]:
    """Each item of a list: the row that it means, or else its text."""
    if whole := pointer(cell, known):
        return [whole]
    if len(words := cell.split()) > 1 and all(word in known for word in words):
        return [Pointer(known[word]) for word in words]
    return [pointer(part, known) or part for part in parts(cell)]


def share(cells: list[str], keys: list[pd.Series], people: bool) -> float:
    """How many of these cells name a row by one of the `keys`; loosely, if they are `people`."""
    cells = [cell for cell in cells if cell not in ("0", "-1")]
    if not cells or not keys:
        return 0
    everything, asked = pd.concat(keys), pd.Series(cells, dtype="str")
    if among(asked, everything).all():
        return 1
    if people:
        has_names, unspaced = (
            asked.str.contains("[ ,]").mean() > 0.2,
            everything[~everything.str.contains("[ ,]")],
        )
        return float(among(_person_keys(asked), _person_keys(everything if has_names else unspaced)).mean())
    known = dict.fromkeys(everything.tolist(), "")
    return sum(any(isinstance(each, Pointer) for each in pointers(cell, known)) for cell in cells) / len(
        cells
    )

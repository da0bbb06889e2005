"""What the cells of a table's link columns name: people, tasks, skills and the rest."""

from collections.abc import Iterator

import pandas as pd

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.options import Link
from graphdb_app.sources.tables import lists, values
from graphdb_app.sources.tables.recognition import pointers
from graphdb_app.sources.tables.table import Table


def references(table: Table, ids: pd.Series) -> Iterator[tuple[Link, pd.DataFrame]]:
    """For each column of links, what its cells name: `id`, and any properties of the tie."""
    links = [
        (link, at)
        for name, link in table.assigned.layout.links.items()
        for at in table.found.get(name, [])
        if name != "files"
    ]
    for header, link in table.options.links.items():
        links += [(link, at) for at, each in enumerate(table.grid.header) if folded(each) == folded(header)]
    for link, at in links:
        cells = table.grid.at(at)
        if link.to in (PERSON, "Task"):
            cells = _without_nobody(table, cells, ids, own=link.to == table.label)
        if link.to == table.label == "Task":
            yield link, _other_tasks(table, at, cells, ids)
        elif link.to == table.label == PERSON:
            yield link, _other_people(table, at, values.items(cells), ids).to_frame("id")
        elif link.to == PERSON:
            yield (
                link,
                lists.people(cells, always=bool(table.tracker and table.tracker.lists_people)).to_frame("id"),
            )
        else:
            yield link, values.items(_skills(table, cells) if link.to == "Skill" else cells).to_frame("id")


def _without_nobody(table: Table, cells: pd.Series, ids: pd.Series, own: bool) -> pd.Series:
    """R writes NA for nobody, and a hierarchy may end in 0. But either can be an id, and NA can be initials."""
    if own:
        return cells.mask(
            values.among(cells, [word for word in ("NA", "0", "-1") if not (ids == word).any()])
        )
    others = cells[cells != "NA"].dropna().head(1_000)
    return cells if others.str.fullmatch("[A-Z]{2,3}").all() else cells.mask(cells == "NA")


def _other_tasks(table: Table, at: int, cells: pd.Series, ids: pd.Series) -> pd.DataFrame:
    def known() -> dict[str, str]:
        keys = table.assigned.points_at(table.assigned.columns[at])[1]
        # A title that several tasks have is left to be reported as such.
        return pointers.index(
            [each[~each.duplicated(keep=False) | (each == ids.reindex(each.index))] for each in keys], ids
        )

    return lists.tasks(cells, ids, known, table.tracker.prefix if table.tracker else None)


def _other_people(table: Table, at: int, named: pd.Series, ids: pd.Series) -> pd.Series:
    """Managers may be given as 7.0, or by a numbering beside the id, such as that of positions."""
    unknown = ~values.among(named, ids)
    if not unknown.any():
        return named
    whole = named.str.removesuffix(".0")
    named = named.mask(unknown & values.among(whole, ids), whole)
    column = table.assigned.columns[at]
    keys = table.assigned.points_at(column)[1] if column.shape in ("numbers", "codes") else []
    if len(keys) == 1 and keys[0].name not in [table[name].name for name in ("id", "name", "email")]:
        return whole.map(pointers.index(keys, ids)).astype("str").fillna(named)
    return named


def _skills(table: Table, cells: pd.Series) -> pd.Series:
    cells = lists.unbracketed(cells)
    if cells.str.contains(";").any() or not cells.str.contains(",").any():
        return cells
    if not table.tracker:
        table.notes.append(
            f"{table.grid.where}: column {cells.name!r} has no semicolons, so it was split on commas."
        )
    return cells.str.replace(r"(\([^()]*\))|,", lambda found: found[1] or ";", regex=True)

"""How a table was read, in words: for the summary, for warnings, and as entries of graphdb.toml."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from graphdb_app.graph.core import PERSON
from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Line
from graphdb_app.sources.tables import privacy
from graphdb_app.sources.tables.layouts import DATES
from graphdb_app.sources.tables.recognition import kinds
from graphdb_app.sources.tables.recognition.assigning import OWN_ROWS, Assignment
from graphdb_app.sources.tables.recognition.evidence import MOST, Column
from graphdb_app.sources.tables.recognition.kinds import Recognised

SHOWN = 40


def lines(table: Recognised, unused: list[str]) -> Iterator[Line]:
    """Which column became what, and which are merely stored."""
    assigned = table.assigned
    place = f"{table.grid.sheet}: " if table.grid.sheet else ""
    read = [
        name if folded(header) == folded(name) else f"{header} as {name}"
        for name in sorted(assigned.found, key=assigned.found.__getitem__)
        for header in dict.fromkeys(table.grid.header[at] for at in assigned.found[name])
    ]
    read += [f"{header} as {link.type.upper()}" for header, link in assigned.options.links.items()]
    if table.is_matrix:
        yield "columns", None, f"{place}each cell as a tie from its row's person to its column's"
        if table.beside_matrix:
            yield "unused", len(table.beside_matrix), f"{place}not stored: {listed(table.beside_matrix)}"
    else:
        yield "columns", len(read), place + ", ".join(read)
    if unused:
        yield "unused", len(unused), f"{place}stored as they are: {listed(unused)}"
    if others := [table.grid.header[at] for at in assigned.passed_over]:
        yield "unused", len(others), f"{place}another column names the managers better: {listed(others)}"


def warnings(table: Recognised, path: str) -> Iterator[str]:
    """What seems to have been missed, with the mapping that would read it. `path` is empty for a DataFrame."""
    assigned, doubts = table.assigned, []
    if assigned.kind not in OWN_ROWS or not len(table.grid.cells):
        return
    columns: dict[str, str] = {}
    links = []
    for column in () if table.tracker else assigned.pointing():
        doubts.append(f"column {column.header!r} is not used, but it names other rows of the table")
        name = "manager" if assigned.kind == "people" else "depends_on"
        if name in assigned or name in columns:
            links.append(
                f'{quoted(column.header)} = {{ type = "RELATED_TO", to = "{assigned.layout.label}" }}'
            )
        else:
            columns[name] = column.header
    if assigned.kind == "tasks":
        guessed = suggestions(assigned)
        if "assignee" not in assigned and all(link.to != PERSON for link in assigned.options.links.values()):
            doubts.append("no column says who has each task")
            columns["assignee"] = guessed.get("assignee", "HEADER")
        if not assigned.found.keys() & set(DATES) and ("created" in guessed or "assignee" in columns):
            doubts.append("no column is read as the tasks' `created`, `start`, `due` or `done` date")
            columns["created"] = guessed.get("created", "HEADER")
    if doubts:
        if any(header != "HEADER" for header in columns.values()):  # so that it can be pasted as it is
            columns = {name: header for name, header in columns.items() if header != "HEADER"}
        settings = [mapping(assigned.options.columns | columns)] * bool(columns)
        settings += [f"links = {{ {', '.join(links)} }}"] * bool(links)
        entry = [
            "[[source]]",
            f"path = {quoted(path)}",
            *[f"sheet = {quoted(table.grid.sheet or '')}"] * bool(table.grid.sheet),
        ]
        advice = ["To map it, put this in graphdb.toml:", *entry] if path else ["To map it, give `load`:"]
        yield f"{table.grid.where}: {'; '.join(doubts)}. " + "\n".join([*advice, *settings])


def suggestions(tasks: Assignment) -> dict[str, str]:
    """The first unused column of people, and that of dates."""
    free = [each for each in tasks.free.values() if not privacy.is_sensitive(each.header, "Task")]
    people = [each for each in free if each.shape in ("addresses", "names")]
    people.sort(key=lambda each: each.distinct_share)
    dates = [each for each in free if each.dated_share >= MOST]
    return {name: some[0].header for name, some in (("assignee", people), ("created", dates)) if some}


def guesses(grid: Grid, options: SourceOptions) -> list[tuple[str, dict[str, str]]]:
    """For a table that was not recognised: each kind and mapping that its values would support."""
    grid, options, _ = kinds.data_of(grid, options)
    columns = [each for each in kinds.columns_of(grid) if each.header]
    first = columns[0] if columns else None
    if first and first.is_key and len(columns) > 2:
        found = _lists_of_things(kinds.columns_of(grid), first, options)
        if found:
            return found
    plain = [each for each in columns if each.shape not in ("flags", "dates", "empty")]
    ends = kinds.likely_ends(columns) or (tuple(plain) if len(plain) == len(columns) == 2 else None)
    return [("edges", {"source": ends[0].header, "target": ends[1].header})] if ends else []


def _lists_of_things(
    columns: list[Column], first: Column, options: SourceOptions
) -> list[tuple[str, dict[str, str]]]:
    named = [
        each for each in columns if each is not first and each.header and each.shape in ("names", "text")
    ]
    name = next((each for each in named if each.distinct_share > MOST), None)
    found = []
    for kind, called, above in (("people", "name", "manager"), ("tasks", "title", "parent")):
        preset = {"id": [first.at]} | ({called: [name.at]} if name else {})
        assigned = Assignment(kind, columns, options, preset)
        more = {above: column.header} if (column := next(assigned.pointing(), None)) else {}
        if kind == "tasks" and len(proposed := suggestions(assigned)) == 2:
            more |= proposed
        if (more or above in assigned) and (kind == "tasks" or (name and name.shape == "names")):
            found.append((kind, {each: assigned[each].header for each in assigned.found} | more))
    return found


def mapping(columns: Mapping[str, str]) -> str:
    keys = (name if re.fullmatch(r"[a-z_]+", name) else quoted(name) for name in columns)
    pairs = (f"{key} = {quoted(header)}" for key, header in zip(keys, columns.values(), strict=True))
    return f"columns = {{ {', '.join(pairs)} }}"


def listed(headers: Sequence[str]) -> str:
    return ", ".join(f"{header:.60}" for header in headers[:SHOWN]) + ", ..." * (len(headers) > SHOWN)


def quoted(text: str) -> str:
    """A TOML string, on one line."""
    return re.sub("\x7f", r"\\u007f", json.dumps(text, ensure_ascii=False))

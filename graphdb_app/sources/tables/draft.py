"""`[[source]]` entries for graphdb.toml, drafted from the files, with comments on what to fill in."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.catalog import finding
from graphdb_app.sources.formats import TABLE, format_of, grids_of
from graphdb_app.sources.io.files import stem
from graphdb_app.sources.io.grid import Grid
from graphdb_app.sources.options import SourceOptions, TableKind
from graphdb_app.sources.tables import layouts, privacy
from graphdb_app.sources.tables.layouts import DATES
from graphdb_app.sources.tables.properties import typed
from graphdb_app.sources.tables.recognition import kinds
from graphdb_app.sources.tables.recognition.assigning import OWN_ROWS, Assignment
from graphdb_app.sources.tables.recognition.explaining import SHOWN, guesses, mapping, quoted, suggestions

_ANY_TABLE = f'# table = ""  # one of: {", ".join(get_args(TableKind))}'


def draft(workspace: Path, entries: Sequence[SourceOptions], configured: Sequence[SourceOptions]) -> str:
    """An entry for each export and table that is not `configured`. One that needs help is commented out."""
    blocks: list[list[str]] = []
    seen = set(finding.find(workspace, configured))
    for entry in entries:
        found = finding.find(workspace, [entry])
        if not found:
            raise InputError(f"{entry.path} does not exist, or is empty.")
        for place, each in found.items():
            if place in seen:
                continue
            seen.add(place)
            start = ["[[source]]", f"path = {quoted(place)}"]
            start += [
                f"{key} = {quoted(value)}" for key in ("encoding", "label") if (value := getattr(entry, key))
            ]
            format = format_of(each.path, entry)
            if format == TABLE:
                blocks += _tables(each.path, entry, start)
            elif format:
                blocks.append([f"# Recognised as {format}.", *start])
    return "".join("\n".join(block) + "\n\n" for block in blocks)


def _tables(path: Path, options: SourceOptions, start: list[str]) -> Iterator[list[str]]:
    try:
        grids = grids_of(path, options)
    except InputError as error:
        hint = ['# encoding = "cp1252"'] * ("--encoding" in str(error))
        yield [_comment(error), *(f"# {line}" for line in start), *hint]
        return
    for grid in filter(lambda each: each.header, grids):
        lines = start + [f"sheet = {quoted(grid.sheet)}"] * (len(grids) > 1) if grid.sheet else start
        try:
            table = kinds.recognise(grid, stem(path), options, len(grids) == 1)
        except InputError as error:
            yield [_comment(error), *(f"# {line}" for line in lines), _ANY_TABLE]
            continue
        if table and (table.tracker or table.is_matrix):
            yield [f"# Recognised: {table.format}.", *lines]
        elif table and not table.assigned.missing:
            yield [*lines, *_mapping(table.assigned)]
        else:
            yield list(_unrecognised(grid, options, lines))


def _unrecognised(grid: Grid, options: SourceOptions, lines: list[str]) -> Iterator[str]:
    """Only what the values support is proposed."""
    columns = kinds.columns_of(kinds.data_of(grid, options)[0])[:SHOWN]
    yield f"# Not recognised. Its columns are {', '.join(f'{quoted(each.header)} ({each.shape})' for each in columns)}."
    guessed = guesses(grid, options)
    for kind, named in guessed[1:]:
        yield f'# It could also be: table = "{kind}", {mapping(named)}'
    yield "# Say what it holds and which column is which, and remove the # signs."
    yield from (f"# {line}" for line in lines)
    yield f'# table = "{guessed[0][0]}"' if guessed else _ANY_TABLE
    yield f"# {mapping(guessed[0][1])}" if guessed else "# columns = {}"


def _mapping(assigned: Assignment) -> Iterator[str]:
    kind, label = assigned.kind, assigned.layout.label or assigned.options.label or PERSON
    rest = [each for each in assigned.free.values() if each.sample]
    private = [
        each.header for each in rest if privacy.is_private(kind, label, each.header, typed(each.cells))
    ]
    yield f"table = {quoted(kind)}"
    if properties := [each.header for each in rest if each.header not in private]:
        yield f"# These become properties: {_listed(properties)}."
        yield f"# ignore = [{quoted(properties[0])}]"
    if private:
        yield f"# These may be personal, and are stored only if you keep them: {_listed(private)}."
        yield "# keep = []"
    proposed = suggestions(assigned) if kind == "tasks" else {}
    if kind in OWN_ROWS:
        proposed |= {
            "manager" if kind == "people" else "depends_on": each.header for each in assigned.pointing()
        }
    yield "[source.columns]"
    for name in layouts.columns(kind):
        headers = {assigned.columns[at].header for at in assigned.found.get(name, ())}
        # A mapping names one column, and is stricter than a hint, so it is left to loading to find these again.
        if (
            len(headers) > 1
            or (name in assigned.hinted and name in DATES)
            or (name == "manager" and assigned.passed_over)
        ):
            yield f"# {name} is read from {_listed(sorted(headers))}."
        elif headers:
            yield f"{name} = {quoted(*headers)}"
        elif not name.endswith(("_label", "_name")):
            yield f"# {name} = {quoted(proposed.get(name, ''))}"


def _comment(error: InputError) -> str:
    return f"# {quoted(str(error))[1:-1]}"


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(map(quoted, headers[:SHOWN])) + ", ..." * (len(headers) > SHOWN)

"""`[[source]]` entries for graphdb.toml, drafted from the files, with comments on what to fill in."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import finding
from graphdb_app.sources.formats import TABLE, format_of, grids_of, kind_of
from graphdb_app.sources.io.files import stem
from graphdb_app.sources.io.grid import Grid
from graphdb_app.sources.options import SourceOptions, TableKind
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.privacy import is_sensitive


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
            start = ["[[source]]", f"path = {_quoted(place)}"]
            start += [
                f"{key} = {_quoted(value)}" for key in ("encoding", "label") if (value := getattr(entry, key))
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
        yield [f"# {_quoted(str(error))[1:-1]}", *(f"# {line}" for line in start), '# encoding = "cp1252"']
        return
    for grid in grids:
        lines = start + [f"sheet = {_quoted(grid.sheet)}"] * (len(grids) > 1) if grid.sheet else start
        kind = kind_of(grid, stem(path), options, len(grids) == 1)
        if kind and not layouts.missing_columns(kind, grid.header, options):
            yield [*lines, *_mapping(grid, kind, options)]
        else:
            yield [
                f"# Not recognised. Its columns are {_listed(grid.header)}.",
                "# Say what it holds and which column is which, and remove the # signs.",
                *(f"# {line}" for line in lines),
                f'# table = "edges"  # one of: {", ".join(get_args(TableKind))}',
                f"# columns = {{ source = {_quoted(grid.header[0])}, target = {_quoted(grid.header[-1])} }}",
            ]


def _mapping(grid: Grid, kind: str, options: SourceOptions) -> Iterator[str]:
    found = layouts.assign_columns(kind, grid.header, options)
    used = {at for positions in found.values() for at in positions}
    rest = [header for at, header in enumerate(grid.header) if header and at not in used]
    yield f"table = {_quoted(kind)}"
    if properties := [header for header in rest if not is_sensitive(header)]:
        yield f"# These become properties: {_listed(properties)}."
        yield f"# ignore = [{_quoted(properties[0])}]"
    yield "[source.columns]"
    for name in layouts.LAYOUTS[kind].columns:
        # Of several columns that name the manager, loading takes the one that fits the file best.
        if name in found and (name != "manager" or not any("manager" in each.lower() for each in rest)):
            yield f"{name} = {_quoted(grid.header[found[name][0]])}"
        elif not name.endswith(("_label", "_name")):
            yield f'# {name} = ""'
    for header in filter(is_sensitive, rest if kind in ("people", "nodes", "edges") else []):
        yield f"# {_quoted(header)} = {_quoted(header)}  # sensitive: left out unless you name it"


def _listed(headers: Sequence[str]) -> str:
    return ", ".join(map(_quoted, headers[:40])) + ", ..." * (len(headers) > 40)


def _quoted(text: str) -> str:
    """A TOML string, on one line."""
    return re.sub("\x7f", r"\\u007f", json.dumps(text, ensure_ascii=False))

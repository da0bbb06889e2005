"""From a path to a `Reading`: an export if one of them recognises it, else plain tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.io import seems
from graphdb_app.sources.io.files import stem, suffix
from graphdb_app.sources.io.frames import TYPED, frame_grid, read_typed
from graphdb_app.sources.io.grid import DELIMITED, WORKBOOKS, Grid, peek_grid, read_grids
from graphdb_app.sources.live import copies
from graphdb_app.sources.merge.clashes import kept_apart
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems import EXPORTS, FETCHED, READERS, from_networkx
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.plain import read_table
from graphdb_app.sources.tables.properties import stack
from graphdb_app.sources.tables.recognition import explaining, kinds

TABLE = "table"
LOOK_FIRST_BYTES = 20 * 2**20
"""A larger file that was found in a folder is read only if its start is a table of ours."""


class Unrecognised(InputError):
    """Not a table or export that we know. In a folder, such a file is passed over."""


def format_of(path: Path, options: SourceOptions) -> str | None:
    """A key of `EXPORTS`, or `TABLE` for a file that may hold tables."""
    if copies.is_copy(path):
        return "git" if path.suffix == copies.HISTORY else FETCHED
    if options.format not in (None, TABLE, *EXPORTS):
        raise unknown("format", str(options.format), [TABLE, *EXPORTS])
    if options.format in EXPORTS:  # a folder of such files is not itself one
        return options.format if path.is_file() or EXPORTS[options.format].recognises(path) else None
    if not (options.format or options.table or options.sheet):
        for name, export in EXPORTS.items():
            if export.recognises(path):
                return name
    told = (options.format or options.table) and Path(options.path).name == path.name
    return TABLE if path.is_file() and (told or suffix(path) in DELIMITED | WORKBOOKS | TYPED) else None


def read_path(
    path: Path, format: str | None, options: Sequence[SourceOptions], memo: bytes | None = None
) -> Reading:
    """There are several `options` where each names a sheet of one workbook."""
    if format is None:
        raise Unrecognised(seems.unreadable(path))
    if format != TABLE:
        return READERS[format].read(path, options[0], memo)
    first = options[0]
    is_named = Path(first.path).name == path.name
    if suffix(path) in DELIMITED and not is_named and path.stat().st_size > LOOK_FIRST_BYTES:
        _check_start(path, first)
    try:
        grids = [(grid, each) for each in options for grid in grids_of(path, each)]
    except InputError:
        if described := seems.disguised(path):
            raise Unrecognised(described) from None
        _check_start(path, first)  # a fault in a file that is no table of ours is no reason to stop
        raise
    try:
        return reading_of(stem(path), grids, path.name, first.path if is_named else path.as_posix())
    except Unrecognised as error:
        raise Unrecognised(seems.disguised(path) or str(error)) from None


def _check_start(path: Path, options: SourceOptions) -> None:
    start = peek_grid(path, layouts.known_headers(options), options.encoding)
    if start and start.header and not kinds.recognise(start, stem(path), options):
        raise _unrecognised(path.name, start, options)


def read_object(data: object, name: str | None, options: SourceOptions) -> tuple[str, tuple[Reading, bool]]:
    """The name of a DataFrame or NetworkX graph, its reading, and whether that is of a plain table."""
    if isinstance(data, pd.DataFrame):
        where = name or "The DataFrame"
        reading = reading_of(name or "", [(frame_grid(data, where), options)], where, "")
        return name or f"DataFrame ({reading.format})", (reading, True)
    import networkx as nx

    if not isinstance(data, nx.Graph):
        raise InputError(f"A source is a path, a DataFrame or a NetworkX graph, not a {type(data).__name__}.")
    return name or str(data.name or "NetworkX graph"), (from_networkx(data, options), False)


def grids_of(path: Path, options: SourceOptions) -> list[Grid]:
    if suffix(path) in TYPED:
        return [read_typed(path, options)]
    return read_grids(path, options, layouts.known_headers(options))


def reading_of(title: str, grids: list[tuple[Grid, SourceOptions]], where: str, path: str) -> Reading:
    grids = [(grid, options) for grid, options in grids if grid.header]
    if not grids:
        raise Unrecognised(f"{where} is empty.")
    readings, sheets, notes = [], [], []
    for grid, options in grids:
        if table := kinds.recognise(grid, title, options, len(grids) == 1):
            readings.append(read_table(table, path))
            sheets.append(grid.sheet or title)
        else:
            notes.append(f"{grid.where} was skipped: it is not a table that loads without a mapping.")
    if not readings:
        raise _unrecognised(where, *grids[0])
    apart, doubts = kept_apart({sheet: each.tables for sheet, each in zip(sheets, readings, strict=True)})
    readings = [replace(each, tables=apart[sheet]) for sheet, each in zip(sheets, readings, strict=True)]
    readings[0].lines.extend(("doubt", int(uses.sum()), what) for what, uses in doubts.items())
    labels = dict.fromkeys(label for each in readings for label in each.tables.nodes)
    nodes = {
        label: stack([each.tables.nodes[label] for each in readings if label in each.tables.nodes])
        for label in labels
    }
    return Reading(
        ", ".join(dict.fromkeys(each.format for each in readings)),
        Tables(nodes, stack([each.tables.edges for each in readings])),
        sum((each.skipped for each in readings), Counter({"unrecognised sheets": len(notes)})),
        [*notes, *(note for each in readings for note in each.notes)],
        tuple(dict.fromkeys(header for each in readings for header in each.left_out)),
        [line for each in readings for line in each.lines],
        row_by_row=len(grids) == 1 and readings[0].row_by_row,
    )


def _unrecognised(where: str, grid: Grid, options: SourceOptions) -> Unrecognised:
    readings = [
        f"{kind} ({', '.join(f'{header!r:.40} as {name}' for name, header in columns.items())})"
        for kind, columns in explaining.guesses(grid, options)
    ]
    guess = f" By its values it could be a table of {' or of '.join(readings)}." if readings else ""
    return Unrecognised(
        f"{where} is not a table that loads without a mapping: its columns are "
        f"{', '.join(grid.header[:12]):.300}.{guess} An edge list needs `source` and `target`. For another "
        "table, say what it holds with --table, or run `graphdb-app init PATH` to draft a mapping."
    )

"""From a path to a `Reading`: an export if one of them recognises it, else plain tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.io.files import stem, suffix
from graphdb_app.sources.io.frames import TYPED, frame_grid, read_typed
from graphdb_app.sources.io.grid import DELIMITED, WORKBOOKS, Grid, peek_header, read_grids
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems import EXPORTS, from_networkx
from graphdb_app.sources.tables import layouts
from graphdb_app.sources.tables.plain import read_table
from graphdb_app.sources.tables.properties import stack

TABLE = "table"


class Unrecognised(InputError):
    """Not a table or export that we know. In a folder, such a file is passed over."""


def format_of(path: Path, options: SourceOptions) -> str | None:
    """A key of `EXPORTS`, or `TABLE` for a file that may hold tables."""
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


def read_path(path: Path, format: str | None, options: Sequence[SourceOptions]) -> Reading:
    """There are several `options` where each names a sheet of one workbook."""
    if format is None:
        raise Unrecognised(
            f"{path.name} is not a table (CSV, TSV, xlsx, Parquet, JSON Lines) or a known export."
        )
    if format != TABLE:
        return EXPORTS[format].read(path, options[0])
    if suffix(path) in DELIMITED:  # look before reading it all
        header = peek_header(path, layouts.known_headers(options[0]), options[0].encoding)
        if header and not _kind(stem(path), header, options[0]):
            raise _unrecognised(path.name, header)
    return _read_grids(
        stem(path), [(grid, each) for each in options for grid in grids_of(path, each)], path.name
    )


def read_object(data: object, name: str | None, options: SourceOptions) -> tuple[str, tuple[Reading, bool]]:
    """The name of a DataFrame or NetworkX graph, its reading, and whether that is of a plain table."""
    if isinstance(data, pd.DataFrame):
        where = name or "The DataFrame"
        reading = _read_grids(name or "", [(frame_grid(data, where), options)], where)
        return name or f"DataFrame ({reading.format})", (reading, True)
    import networkx as nx

    if not isinstance(data, nx.Graph):
        raise InputError(f"A source is a path, a DataFrame or a NetworkX graph, not a {type(data).__name__}.")
    return name or str(data.name or "NetworkX graph"), (from_networkx(data, options), False)


def grids_of(path: Path, options: SourceOptions) -> list[Grid]:
    if suffix(path) in TYPED:
        return [read_typed(path, options)]
    return read_grids(path, options, layouts.known_headers(options))


def kind_of(grid: Grid, title: str, options: SourceOptions, alone: bool) -> str | None:
    """A file's name says what its table holds if that is `alone`; among several sheets, only those with ids."""
    if grid.sheet and layouts.named_kinds(grid.sheet):
        return _kind(grid.sheet, grid.header, options)
    kind = _kind(title, grid.header, options)
    if alone or (kind and "id" in layouts.assign_columns(kind, grid.header, options)):
        return kind
    return layouts.recognise("", grid.header, options)


def _kind(title: str, header: list[str], options: SourceOptions) -> str | None:
    """A table that is plainly called `tasks` is one, even without an id: that is an error to report."""
    plainly = title.lower() if title.lower() in (*layouts.LAYOUTS, "interactions") else None
    return layouts.recognise(title, header, options) or (plainly and plainly.replace("interactions", "edges"))


def _read_grids(title: str, grids: list[tuple[Grid, SourceOptions]], where: str) -> Reading:
    grids = [(grid, options) for grid, options in grids if grid.header]
    if not grids:
        raise Unrecognised(f"{where} is empty.")
    readings, notes = [], []
    for grid, options in grids:
        if kind := kind_of(grid, title, options, len(grids) == 1):
            readings.append(read_table(grid, kind, options))
        else:
            notes.append(f"{grid.where} was skipped: it is not a table that loads without a mapping.")
    if not readings:
        raise _unrecognised(where, grids[0][0].header)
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
    )


def _unrecognised(where: str, header: list[str]) -> Unrecognised:
    return Unrecognised(
        f"{where} is not a table that loads without a mapping: its columns are {', '.join(header[:12]):.300}. "
        "An edge list needs `source` and `target`. For another table, say what it holds with --table, or "
        "run `graphdb-app init PATH` to draft a mapping."
    )

"""The workspace's aliases.csv: each row says that an `alias` is the person with this `id`."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from graphdb_app.base.files import write_atomically
from graphdb_app.base.spreadsheets import csv_pieces, unguarded
from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import folded, read_grids
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables.properties import free_name
from graphdb_app.sources.tables.values import Problems

FILE = "aliases.csv"
COLUMNS = ["alias", "id"]
Aliases = tuple[tuple[str, str], ...]
"""Pairs of alias and id. Either may be an e-mail address."""


def read_aliases(workspace: Path) -> Aliases:
    return tuple(_table(workspace)[COLUMNS].itertuples(index=False, name=None))


def notes(workspace: Path) -> list[str]:
    """What the file's author wrote in further columns."""
    return [text for _, column in _table(workspace).drop(columns=COLUMNS).items() for text in column.dropna()]


def write_aliases(workspace: Path, aliases: Aliases, reworded: Callable[[str], str]) -> None:
    """Rows that stay keep their notes, each as it is `reworded`."""
    table = pd.DataFrame(list(aliases), columns=COLUMNS, dtype="str").drop_duplicates()
    table = table.merge(_table(workspace), how="left", on=COLUMNS)
    for name in table.columns.drop(COLUMNS):
        table[name] = table[name].map(reworded, "ignore")
    write_atomically(workspace / FILE, b"".join(csv_pieces(table)))


def _table(workspace: Path) -> pd.DataFrame:
    path = workspace / FILE
    grids = read_grids(path, SourceOptions(), COLUMNS) if path.exists() else []
    if not grids:
        return pd.DataFrame(columns=COLUMNS, dtype="str")
    columns: dict[str, pd.Series] = {}
    for at, header in enumerate(grids[0].header):
        name = folded(header) if folded(header) in COLUMNS else header
        columns[free_name(name, columns)] = unguarded(grids[0].at(at))
    if not columns.keys() >= set(COLUMNS):
        raise InputError(f"{FILE} needs the header alias,id.")
    problems = Problems(FILE)
    for name in COLUMNS:
        problems.add(columns[name][columns[name].isna()], "is empty")
    problems.check()
    return pd.DataFrame(columns)

"""The two files in which users correct who is who: aliases.csv and roster-marks.csv."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphdb_app.base.files import write_atomically
from graphdb_app.base.spreadsheets import csv_pieces, unguarded
from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import folded, read_grids
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables.properties import free_name
from graphdb_app.sources.tables.values import Problems

Rows = tuple[tuple[str, str], ...]
STATUSES = ("left", "present", "bot", "person")
APART = "apart"
"""The mark of an account that is joined to nobody by its name or login."""


@dataclass(frozen=True)
class Corrections:
    """A file of two columns. Further columns hold its author's notes."""

    name: str
    columns: tuple[str, str]
    choices: tuple[str, ...] = ()
    """What the second column may say, if not anything."""

    def read(self, workspace: Path) -> Rows:
        return tuple(self._table(workspace)[list(self.columns)].itertuples(index=False, name=None))

    def notes(self, workspace: Path) -> list[str]:
        further = self._table(workspace).drop(columns=list(self.columns))
        return [text for _, column in further.items() for text in column.dropna()]

    def write(self, workspace: Path, rows: Rows, reworded: Callable[[str], str]) -> None:
        """Rows that stay keep their notes, each as it is `reworded`."""
        table = pd.DataFrame(list(rows), columns=list(self.columns), dtype="str").drop_duplicates()
        table = table.merge(self._table(workspace), how="left", on=list(self.columns))
        for name in table.columns.drop(list(self.columns)):
            table[name] = table[name].map(reworded, "ignore")
        write_atomically(workspace / self.name, b"".join(csv_pieces(table)))

    def _table(self, workspace: Path) -> pd.DataFrame:
        path = workspace / self.name
        grids = read_grids(path, SourceOptions(), self.columns) if path.exists() else []
        if not grids:
            return pd.DataFrame(columns=list(self.columns), dtype="str")
        columns: dict[str, pd.Series] = {}
        for at, header in enumerate(grids[0].header):
            name = folded(header) if folded(header) in self.columns else header
            columns[free_name(name, columns)] = unguarded(grids[0].at(at))
        if not columns.keys() >= set(self.columns):
            raise InputError(f"{self.name} needs the header {','.join(self.columns)}.")
        problems = Problems(self.name)
        for name in self.columns:
            problems.add(columns[name][columns[name].isna()], "is empty")
        if self.choices:
            said = columns[self.columns[1]] = columns[self.columns[1]].str.lower()
            problems.add(
                said[said.notna() & ~said.isin(self.choices)], f"is none of {', '.join(self.choices)}"
            )
        problems.check()
        return pd.DataFrame(columns)


ALIASES = Corrections("aliases.csv", ("alias", "id"))
"""Each row says that an `alias` is the person with this `id`. Either may be an e-mail address."""
MARKS = Corrections("roster-marks.csv", ("id", "mark"), (*STATUSES, APART))
"""Each row overrules the automatic rules for one person. Of two rows that disagree, the later counts."""

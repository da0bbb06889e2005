"""What each person has done in some groups of files, in words that `git log` can confirm."""

import numpy as np

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import from_entries, row, row_numbers, row_values, with_values
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count
from graphdb_app.facts.ownership.knowledge import Knowledge

YEAR = 365 * DAY


class Record:
    """Only the history of the groups' files is read."""

    def __init__(self, knowledge: Knowledge, group_of: Ints) -> None:
        """`group_of` is by node; -1 for a file in no group."""
        files, groups = np.flatnonzero(group_of >= 0), int(group_of.max(initial=-1)) + 1
        members = from_entries(group_of[files], files, (groups, len(group_of))).astype(bool)
        rows, changes = (members @ knowledge.changes_to).sorted_indices(), knowledge.changes
        group, task = row_numbers(rows), changes["task"].to_numpy()[rows.indices]
        firsts = np.unique(group.astype(np.int64) << 32 | task, return_index=True)[1]
        group, counted = group[firsts], rows.indices[firsts]
        self.changes: Ints = np.bincount(group, minlength=groups)
        self.recent: Ints = np.bincount(group[changes["age"].to_numpy()[counted] <= YEAR], minlength=groups)
        self.last_change: Floats = np.full(groups, np.nan)
        np.fmax.at(self.last_change, group, changes["time"].to_numpy()[counted])
        self._parts = members @ knowledge.parts_in
        self._column = {name: knowledge.parts[name].to_numpy() for name in ("task", "wrote", "age", "time")}
        self._people = with_values(self._parts, knowledge.parts["person"].to_numpy()[self._parts.indices])

    @classmethod
    def of_files(cls, knowledge: Knowledge, files: Ints) -> "Record":
        """They are group 0."""
        group_of = np.full(knowledge.graph.size, -1, np.int8)
        group_of[files] = 0
        return cls(knowledge, group_of)

    def told(self, group: int, person: int) -> str:
        """`made 13 of its 14 changes (2 of the last year's 3), the latest on 2025-01-01`; empty if they did none."""
        if group >= len(self.changes):
            return ""
        column, own = (
            self._column,
            np.sort(row(self._parts, group)[row_values(self._people, group) == person]),
        )
        own = own[np.unique(column["task"][own], return_index=True)[1]]
        made = int(column["wrote"][own].sum())
        seen = len(own) - made
        if not len(done := own[column["wrote"][own] == bool(made)]):
            return ""
        number, recent, latest = (
            len(done),
            (column["age"][done] <= YEAR).sum(),
            np.fmax.reduce(column["time"][done]),
        )
        total = self.changes[group]
        verb = "made" if made else "reviewed or merged"
        part = "all" if number == total else f"{number:,.0f} of"
        told = f"{verb} {part} its {count(total, 'change')}" if total > 1 else f"{verb} its one change"
        if recent and self.recent[group] < total and number < total:
            told += f" ({recent:,.0f} of the last year's {self.recent[group]:,})"
        if not np.isnan(latest):
            told += f"{', the latest' if number > 1 else ''} on {day(latest)}"
        return told + (f", and reviewed or merged {seen:,}" if made and seen else "")

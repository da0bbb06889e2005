"""What each person has done in some groups of files, in words that `git log` can confirm."""

import numpy as np

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, from_entries, row, row_numbers, row_values, with_values
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.ownership.knowledge import Knowledge

YEAR = 365 * DAY


class Record:
    """Only the history of the groups' files is read."""

    def __init__(self, knowledge: Knowledge, group_of: Ints) -> None:
        """`group_of` is by node; -1 for a file in no group."""
        files, groups = np.flatnonzero(group_of >= 0), int(group_of.max(initial=-1)) + 1
        members = from_entries(group_of[files], files, (groups, len(group_of))).astype(bool)
        self._times, self._now = knowledge.changed_at, knowledge.work.recency.now
        self._graph = knowledge.graph
        self._tasks = tasks = members @ knowledge.changes_to
        group, times = row_numbers(tasks), self._times[tasks.indices]
        self.changes: Ints = counts(tasks)
        self.recent: Ints = np.bincount(group[self._is_recent(times)], minlength=groups)
        self.last_change: Floats = np.full(groups, np.nan)
        filled = self.changes > 0
        self.last_change[filled] = np.fmax.reduceat(times, tasks.indptr[:-1][filled])
        self._roles = members @ knowledge.roles_in
        self._task, person, self._wrote = (each.to_numpy() for _, each in knowledge.roles.items())
        self._people = with_values(self._roles, person[self._roles.indices])

    @classmethod
    def of_files(cls, knowledge: Knowledge, files: Ints) -> "Record":
        """They are group 0."""
        group_of = np.full(knowledge.graph.size, -1, np.int8)
        group_of[files] = 0
        return cls(knowledge, group_of)

    def noun(self, group: int) -> str:
        return noun_for(self._graph, row(self._tasks, group), "change")

    def told(self, group: int, person: int) -> str:
        """`made 13 of its 14 commits (2 of the last year's 3), the latest on 2025-01-01`; empty if they did none."""
        if group >= len(self.changes):
            return ""
        own = row(self._roles, group)[row_values(self._people, group) == person]
        made = int(self._wrote[own].sum())
        seen, times = len(own) - made, self._times[self._task[own[self._wrote[own] == bool(made)]]]
        if not len(times):
            return ""
        number, recent, latest = len(times), self._is_recent(times).sum(), np.fmax.reduce(times)
        total, noun = self.changes[group], self.noun(group)
        verb = "made" if made else "reviewed or merged"
        part = "all" if number == total else f"{number:,.0f} of"
        told = f"{verb} {part} its {count(total, noun)}" if total > 1 else f"{verb} its one {noun}"
        if recent and self.recent[group] < total and number < total:
            told += f" ({recent:,.0f} of the last year's {self.recent[group]:,})"
        if not np.isnan(latest):
            told += f"{', the latest' if number > 1 else ''} on {day(latest)}"
        return told + (f", and reviewed or merged {seen:,}" if made and seen else "")

    def _is_recent(self, times: Floats) -> Bools:
        """What is undated holds now too."""
        return ~(self._now - times > YEAR)

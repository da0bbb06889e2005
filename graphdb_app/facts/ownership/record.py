"""What each person has done in some groups of files, in words that `git log` can confirm."""

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count
from graphdb_app.facts.ownership.knowledge import Knowledge

YEAR = 365 * DAY


class Record:
    def __init__(self, knowledge: Knowledge, group_of: Ints) -> None:
        """`group_of` is by node; -1 for a file in no group."""
        changes = _grouped(knowledge.changes, group_of, ["task"])
        groups = group_of.max(initial=-1) + 1
        self.changes: Ints = np.bincount(changes["group"], minlength=groups)
        self.recent: Ints = np.bincount(changes["group"][changes["recent"]], minlength=groups)
        self.last_change: Floats = changes.groupby("group")["time"].max().reindex(range(groups)).to_numpy()
        parts = _grouped(knowledge.parts, group_of, ["task", "person"])
        done = parts.groupby(["group", "person", "wrote"]).agg(
            all=("task", "size"), recent=("recent", "sum"), latest=("time", "max")
        )
        self._done = dict(zip(done.index, done.to_numpy(float).tolist(), strict=True))

    @classmethod
    def of_files(cls, knowledge: Knowledge, files: Ints) -> "Record":
        """They are group 0."""
        group_of = np.full(knowledge.work.graph.size, -1)
        group_of[files] = 0
        return cls(knowledge, group_of)

    def told(self, group: int, person: int) -> str:
        """`made 13 of its 14 changes (2 of the last year's 3), the latest on 2025-01-01`; empty if they did none."""
        made, seen = (self._done.get((group, person, wrote)) for wrote in (True, False))
        if not (done := made or seen):
            return ""
        number, recent, latest = done
        total = self.changes[group]
        verb = "made" if made else "reviewed or merged"
        part = "all" if number == total else f"{number:,.0f} of"
        told = f"{verb} {part} its {count(total, 'change')}" if total > 1 else f"{verb} its one change"
        if recent and self.recent[group] < total and number < total:
            told += f" ({recent:,.0f} of the last year's {self.recent[group]:,})"
        if not np.isnan(latest):
            told += f"{', the latest' if number > 1 else ''} on {day(latest)}"
        return told + (f", and reviewed or merged {seen[0]:,.0f}" if made and seen else "")


def _grouped(rows: pd.DataFrame, group_of: Ints, distinct: list[str]) -> pd.DataFrame:
    rows = rows[group_of[rows["file"]] >= 0]
    rows = rows.assign(group=group_of[rows["file"]], recent=rows["age"] <= YEAR)
    return rows.drop_duplicates(["group", *distinct])

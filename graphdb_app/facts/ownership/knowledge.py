"""How well each person knows each file, from the changes that they made, reviewed and merged."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, keep_rows
from graphdb_app.base.times import DAY
from graphdb_app.facts.ownership.files import CHANGED, Files
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON

ROLES = {"ASSIGNED_TO": 1.0, "REVIEWED": 0.25, "MERGED": 0.1}
"""What a change teaches its author, a reviewer and whoever merged it."""
HALVING_AGE = 365 * DAY
"""A change of this age counts half, and one of twice the age a third: old knowledge fades ever more slowly."""
HALVING_CHANGES = 20
"""This many later changes to the file by others halve it too."""


class Knowledge:
    """Matrices are node by node. People who have left are in them; who may be named is the caller's matter."""

    def __init__(self, work: Work) -> None:
        self.work, self.files = work, Files(work)

    @classmethod
    def of(cls, work: Work) -> "Knowledge":
        if "knowledge" not in work.derived:
            work.derived["knowledge"] = cls(work)
        knowledge: Knowledge = work.derived["knowledge"]
        return knowledge

    @property
    def has_files(self) -> bool:
        return bool(self.files.all.any())

    def find(self, text: str) -> Ints:
        """The living files that a file, folder or glob means; none if it means none."""
        match = self.files.match(text)
        return match.files if match else np.empty(0, np.int64)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """`task`, `file`, `time`, `age` and `size` (the task's files) for all finished work, oldest first."""
        work, graph = self.work, self.work.graph
        events = graph.typed(CHANGED) & (graph.weight > 0)
        events &= work.finished[graph.source] & self.files.all[graph.target]
        task, done = graph.source[events], work.finished_at[graph.source[events]]
        time = np.where(np.isnan(done), graph.time[events], done)
        changes = pd.DataFrame({"task": task, "file": graph.target[events], "time": time})
        changes = changes.sort_values("time", kind="stable").drop_duplicates(["task", "file"])
        return changes.assign(
            age=np.nan_to_num(work.recency.now - changes["time"]).clip(0),
            size=counts(self.files.changed)[changes["task"]],
        ).reset_index(drop=True)

    @cached_property
    def parts(self) -> pd.DataFrame:
        """A row for each person's part in each change: its columns, `person`, `wrote` and what it is `worth` now."""
        work, changes = self.work, self.changes
        roles = [worth * work.ties(type, (PERSON,), ("Task",)) for type, worth in ROLES.items()]
        role = sparse.coo_array(roles[0].maximum(roles[1]).maximum(roles[2]))
        # Each of many files in one change gets less attention, except a new one, which had to be written.
        attention = np.where(changes["file"].duplicated(), changes["size"] ** -0.5, 1)
        parts = changes.assign(worth=attention / (1 + changes["age"] / HALVING_AGE)).merge(
            pd.DataFrame({"task": role.col, "person": role.row, "role": role.data}), on="task"
        )
        parts["wrote"] = parts["role"] == ROLES["ASSIGNED_TO"]

        # A day's work on a file counts once, so that the habit of making many small commits earns nothing.
        day = (parts["time"] // DAY).fillna(-parts["task"])
        worth = parts["worth"] * parts.pop("role")
        session = parts.groupby(["file", "person", "wrote", day], sort=False).ngroup()
        parts["worth"] = worth / np.bincount(session)[session]
        written = parts["wrote"] & ~session.duplicated()
        backwards = written[::-1].astype(int)
        later = backwards.groupby(parts["file"]).cumsum()
        own = backwards.groupby([parts["file"], parts["person"]]).cumsum()
        parts["worth"] *= np.exp2(-((later - own) / HALVING_CHANGES).clip(upper=60))
        return parts

    @cached_property
    def by_any_file(self) -> sparse.csr_array:
        """File by person, deleted files included: they still say who knows a neighbourhood."""
        return self.summed(self.parts, "file", "person")

    @cached_property
    def by_file(self) -> sparse.csr_array:
        """Living file by person. One fresh change to that file alone gives 1."""
        return keep_rows(self.by_any_file, self.files.living)

    @cached_property
    def living_parts(self) -> pd.DataFrame:
        return self.parts[self.files.living[self.parts["file"]]]

    @cached_property
    def churn(self) -> Floats:
        """How much each living file has changed, old changes and wide ones counting for less."""
        changes = self.changes
        weight = changes["size"] ** -0.5 * np.exp2(-(changes["age"] / HALVING_AGE).clip(upper=60))
        return np.asarray(np.bincount(changes["file"], weight, self.work.graph.size) * self.files.living)

    def summed(self, parts: pd.DataFrame, rows: str, columns: str) -> sparse.csr_array:
        return self.work.matrix(parts[rows].to_numpy(), parts[columns].to_numpy(), parts["worth"].to_numpy())

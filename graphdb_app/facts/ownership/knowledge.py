"""How well each person knows each file, from the changes that they made, reviewed and merged."""

from collections import Counter
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, flipped, from_entries, keep_rows
from graphdb_app.base.memo import kept
from graphdb_app.base.times import DAY
from graphdb_app.base.wording import count, listing
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.ownership.files import Files
from graphdb_app.facts.presence import roster
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import CHANGED, PERSON

ROLES = {"ASSIGNED_TO": 1.0, "REVIEWED": 0.25, "MERGED": 0.1}
"""What a change teaches its author, a reviewer and whoever merged it."""
HALVING_AGE = 365 * DAY
"""A change of this age counts half, and one of twice the age a third: old knowledge fades ever more slowly."""
HALVING_CHANGES = 20
"""This many later changes to the file by others halve it too."""
FEWEST_CHANGES = 10


class Knowledge:
    """Matrices are node by node. People who have left are in them; who may be named is the caller's matter."""

    def __init__(self, work: Work) -> None:
        self.work, self.graph, self.files = work, work.graph, Files(work)

    @property
    def has_files(self) -> bool:
        return bool(self.files.all.any())

    def require_files(self) -> None:
        if not self.has_files:
            raise Unanswerable(
                "No code is loaded. Run `graphdb-app load PATH` on a git repository, on pull requests, or on tasks "
                "with a `files` column."
            )

    def find(self, text: str) -> Ints:
        """The living files that a file, folder or glob means; none if it means none."""
        match = self.files.match(text)
        return match.files if match else np.empty(0, np.int64)

    @kept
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

    @kept
    def parts(self) -> pd.DataFrame:
        """A row for each person's part in each change: its columns, `person`, `wrote` and what it is `worth` now."""
        work, changes = self.work, self.changes
        roles = [worth * work.ties(type, (PERSON,), ("Task",)) for type, worth in ROLES.items()]
        # A coding agent that signs as co-author takes no share of what its user knows.
        role = keep_rows(reduce(sparse.csr_array.maximum, roles), ~roster(work).only_coauthor).tocoo()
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
        written = (parts["wrote"] & parts["time"].notna() & ~session.duplicated()).astype(int)

        def on_later_days(*keys: pd.Series) -> pd.Series:
            after = written[::-1].groupby(list(keys)).cumsum() - written
            return after.groupby([*keys, day]).transform("min")

        by_others = on_later_days(parts["file"]) - on_later_days(parts["file"], parts["person"])
        parts["worth"] *= np.exp2(-(by_others / HALVING_CHANGES).clip(upper=60))
        return parts

    @kept
    def changes_to(self) -> sparse.csr_array:
        """File by finished task."""
        return self.work.matrix(self.changes["file"].to_numpy(), self.changes["task"].to_numpy()).astype(bool)

    @kept
    def changed_at(self) -> Floats:
        """By task."""
        times = np.full(self.graph.size, np.nan)
        np.fmin.at(times, self.changes["task"].to_numpy(), self.changes["time"].to_numpy())
        return times

    @kept
    def roles_in(self) -> sparse.csr_array:
        """File by row of `roles`."""
        role = self.parts.groupby(["task", "person"], sort=False).ngroup().to_numpy()
        return from_entries(self.parts["file"].to_numpy(), role, (self.graph.size, len(self.roles))).astype(
            bool
        )

    @kept
    def roles(self) -> pd.DataFrame:
        """`task`, `person` and `wrote`: the `parts`, once for all the files of a change."""
        return self.parts[["task", "person", "wrote"]].drop_duplicates(["task", "person"], ignore_index=True)

    @kept
    def by_any_file(self) -> sparse.csr_array:
        """File by person, deleted files included: they still say who knows a neighbourhood."""
        return self.summed(self.parts, "file", "person")

    @kept
    def by_file(self) -> sparse.csr_array:
        """Living file by person. One fresh change to that file alone gives 1."""
        return keep_rows(self.by_any_file, self.files.living)

    @kept
    def by_folder(self) -> sparse.csr_array:
        """Folder by person: all that they know below it, deleted files included."""
        return (flipped(self.files.tree.within) @ self.by_any_file).sorted_indices()

    @kept
    def coded(self) -> Bools:
        """The finished tasks whose files are known. Those files say what they taught, in place of the tasks."""
        return np.asarray(self.work.finished & (counts(self.files.changed) > 0))

    @kept
    def folder_skills(self) -> Bools:
        """The skills that only stand for the top folders of commits. Areas and paths say the same more exactly."""
        commits = self.work.graph.nodes.reindex(columns=["kind"])["kind"].isin(["commit"]).to_numpy()
        return np.asarray((commits & self.coded) @ self.work.requires > 0)

    @kept
    def credit(self) -> sparse.csr_array:
        """Author by coded task: 1 if fresh, and less as it fades, is overwritten or is deleted."""
        parts = self.parts[self.parts["wrote"] & self.files.living[self.parts["file"]]]
        return self.summed(
            parts.assign(worth=parts["worth"] * parts["size"] ** -0.5), "person", "task"
        ).minimum(1)

    @kept
    def churn(self) -> Floats:
        """How much each living file has changed, old changes and wide ones counting for less."""
        changes = self.changes
        weight = changes["size"] ** -0.5 * self.fading(changes)
        return np.asarray(np.bincount(changes["file"], weight, self.work.graph.size) * self.files.living)

    @kept
    def too_little(self) -> dict[str, str]:
        """By project id: why a shallow clone cannot say who knows its code."""
        files, living = self.files, np.flatnonzero(self.files.living)
        shallow = self.work.graph.nodes.reindex(columns=["shallow"])["shallow"].isin([True]).to_numpy()
        reasons = {}
        for project in np.intersect1d(np.flatnonzero(shallow), files.project[living]):
            own = living[files.project[living] == project]
            changes, seen = self.changes_in[files.project_ids[own[0]]], np.count_nonzero(self.churn[own])
            if changes < FEWEST_CHANGES or seen < len(own) / 2:
                reasons[files.project_ids[own[0]]] = (
                    f"{self.work.graph.nodes['name'].iloc[project]} has too little history to say who knows its "
                    f"code: it is a shallow clone, with {count(changes, 'change')} to {seen:,} of its "
                    f"{count(len(own), 'file')}. Run `git fetch --unshallow` in it, and load it again."
                )
        return reasons

    @kept
    def changes_in(self) -> Counter[str]:
        """By project id."""
        files = self.files
        numbers = np.bincount(files.repository[self.changes.drop_duplicates("task")["file"]])
        return Counter(dict(zip(files.repositories, numbers.tolist(), strict=False)))

    @kept
    def untold(self) -> Bools:
        """The living files of the projects that have `too_little` history."""
        return np.asarray(self.files.living & pd.Series(self.files.project_ids).isin(self.too_little))

    @kept
    def telling(self) -> Ints:
        """The living files of the projects that have enough history."""
        # A path that only an open task names may not exist yet.
        real = (self.churn > 0) | self.files.on_branch
        return np.flatnonzero(self.files.living & real & ~self.untold)

    def warn_of_short_histories(self, files: Ints | None = None) -> None:
        """Of the projects of these files, or of all living code."""
        if files is None:
            living = self.files.living
            self.graph.once("short histories", lambda: self.warn_of_short_histories(np.flatnonzero(living)))
            return
        short = []
        for id, name in self.files.repositories_of(files).items():
            if id in self.too_little:
                notes.warn(self.too_little[id])
            elif self.changes_in[id] < FEWEST_CHANGES:
                short.append(name)
        if short:
            notes.warn(
                f"With under {FEWEST_CHANGES} changes on record, there is too little history to rely on for "
                f"{listing(short, 10)}."
            )

    @staticmethod
    def fading(changes: pd.DataFrame) -> Floats:
        """How much each change says of how the code is changing now."""
        return np.asarray(np.exp2(-(changes["age"] / HALVING_AGE).clip(upper=60)))

    def summed(self, parts: pd.DataFrame, rows: str, columns: str) -> sparse.csr_array:
        return self.work.matrix(parts[rows].to_numpy(), parts[columns].to_numpy(), parts["worth"].to_numpy())

"""Who is best placed to work on some files: by the files themselves, by their neighbours, and by being active."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    distinct,
    from_entries,
    keep_columns,
    narrowed,
    over,
    shares,
    through,
    with_values,
)
from graphdb_app.base.memo import kept
from graphdb_app.base.times import DAY
from graphdb_app.facts.ownership.knowledge import Knowledge

COMPANIONS, FOLDERS, ACTIVITY = 1.0, 0.5, 2.5
"""Beside 1 for the files themselves. Fixed once for everyone; docs/evidence/backtests.md says on which repositories."""
FIRST_HAND = 10
DOUBT = 0.5
"""Knowledge that is taken to belong to nobody, so that one faded change is not a full share."""
FOCUSED = 20
"""The files of a wider change than this are not companions for that."""
ACTIVITY_HALF_LIFE = 30 * DAY


class Signals(NamedTuple):
    """Each is question by person, and a share between 0 and 1."""

    people: Ints
    """The columns: those for whom any signal is above 0."""
    itself: Floats
    companions: Floats
    """Of the files that change together with them."""
    folders: Floats
    """Of the folders above them, the nearest counting most."""
    activity: Floats
    """Of the repository's recent changes."""

    @property
    def scores(self) -> Floats:
        """The more clearly one person knows the files, the less all else counts.

        Being active adds nothing to someone who knows neither the files nor a neighbour.
        """
        unclaimed = 1 - self.itself.max(axis=1, keepdims=True, initial=0) ** 2
        around = COMPANIONS * self.companions + FOLDERS * self.folders + ACTIVITY * self.activity
        near = self.itself + self.companions + self.folders > 0
        return np.asarray(near * (self.itself + unclaimed * around))

    @property
    def first_hand(self) -> Floats:
        """For who should teach or take over, which rests far more on knowing the files themselves."""
        return np.asarray(self.scores + FIRST_HAND * self.itself)


class Nearness:
    """Of the people who are `among` some. Only the history of the files around those asked about is read."""

    def __init__(self, knowledge: Knowledge, among: Bools) -> None:
        self.knowledge, self.graph, self.among = knowledge, knowledge.graph, among

    def signals(self, groups: sparse.csr_array) -> Signals:
        """`groups` is question by file. Within a group, a file counts by how much it changes."""
        knowledge, tree = self.knowledge, self.knowledge.files.tree
        asked = shares(with_values(groups, groups.data * (knowledge.churn[groups.indices] + 1e-9)))
        together, back, with_itself = self._companions
        companions = (asked @ together) @ back - keep_columns(asked, with_itself)
        folders, roots = (
            through(asked, self._folder_weights),
            keep_columns(asked @ tree.within, tree.parent < 0),
        )
        found = [
            through(asked, partial(self._shares, knowledge.by_any_file)),
            through(companions, partial(self._shares, knowledge.by_any_file)),
            through(folders, partial(self._shares, knowledge.by_folder)),
            through(roots, lambda rows: shares(keep_columns(self._activity[rows], self.among))),
        ]
        people = distinct(np.concatenate([each.indices for each in found]), self.graph.size)
        itself, beside, around, activity = (narrowed(each, people).toarray() for each in found)
        return Signals(people, itself, beside.round(12), around, activity)

    def _shares(self, known: sparse.csr_array, rows: Ints) -> sparse.csr_array:
        known = keep_columns(known[rows], self.among)
        return over(known, known.sum(axis=1) + DOUBT)

    @kept
    def _companions(self) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        """File by change and change by file, whose product weighs each file's companions; and its diagonal.

        The product itself could be far larger than the history, so it is never formed.
        """
        changes, work = self.knowledge.changes, self.knowledge.work
        changes = changes[changes["size"].between(2, FOCUSED)]
        file, task, size = (changes[name].to_numpy() for name in ("file", "task", "size"))
        weight = self.knowledge.fading(changes) / size
        totals = np.bincount(file, weight * (size - 1), work.graph.size) + DOUBT
        weight = weight / totals[file]
        with_itself = np.asarray(np.bincount(file, weight, work.graph.size), float)
        return work.matrix(file, task, weight), work.matrix(task, file), with_itself

    def _folder_weights(self, files: Ints) -> sparse.csr_array:
        """File by folder: the less there is to know in a folder, the more it says about each of its files."""
        tree = self.knowledge.files.tree
        rows, folders = tree.within[files].nonzero()
        counted = (tree.parent[folders] >= 0) | (
            folders == tree.folder_of[files][rows]
        )  # the root is next to nothing
        used, places = np.unique(folders[counted], return_inverse=True)
        weights = (keep_columns(self.knowledge.by_folder[used], self.among).sum(axis=1) + 2) ** -0.5
        return shares(
            from_entries(rows[counted], used[places], (len(files), len(tree.parent)), weights[places])
        )

    @kept
    def _activity(self) -> sparse.csr_array:
        """Folder by person, for the roots alone."""
        parts, tree = self.knowledge.parts, self.knowledge.files.tree
        written = parts[parts["wrote"]]
        weight = np.exp2(-(written["age"] / ACTIVITY_HALF_LIFE).clip(upper=60)) / written["size"]
        roots, shape = tree.root[tree.folder_of[written["file"]]], (len(tree.parent), self.graph.size)
        return from_entries(roots, written["person"].to_numpy(), shape, weight.to_numpy())

"""Who is best placed to work on some files: by the files themselves, by their neighbours, and by being active."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import flipped, keep_columns, over, shares
from graphdb_app.base.times import DAY
from graphdb_app.facts.ownership.knowledge import Knowledge

COMPANIONS, FOLDERS, ACTIVITY = 1.0, 0.5, 2.5
"""Beside 1 for the files themselves. Fixed once for everyone; docs/code.md says on which repositories."""
FIRST_HAND = 10
DOUBT = 0.5
"""Knowledge that is taken to belong to nobody, so that one faded change is not a full share."""
FOCUSED = 20
"""The files of a wider change than this are not companions for that."""
ACTIVITY_HALF_LIFE = 30 * DAY


class Signals(NamedTuple):
    """Each is question by person, and a share between 0 and 1."""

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
    """Of some `people`, who are the columns of every result."""

    def __init__(self, knowledge: Knowledge, people: Bools) -> None:
        self.knowledge, self.tree = knowledge, knowledge.files.tree
        self.people: Ints = np.flatnonzero(people)
        self._known = knowledge.by_any_file[:, self.people]

    def signals(self, groups: sparse.csr_array) -> Signals:
        """`groups` is question by file. Within a group, a file counts by how much it changes."""
        asked = shares(keep_columns(groups, self.knowledge.churn + 1e-9))
        own = _share_of(self._known)
        together, back, with_itself = self._companions
        companions = (asked @ together) @ (back @ own) - keep_columns(asked, with_itself) @ own
        roots = self.tree.parent < 0
        return Signals(
            (asked @ own).toarray(),
            companions.toarray().round(12),
            (asked @ self._folder_weights @ _share_of(flipped(self.tree.within) @ self._known)).toarray(),
            (keep_columns(asked @ self.tree.within, roots) @ self._activity).toarray(),
        )

    @cached_property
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

    @cached_property
    def _folder_weights(self) -> sparse.csr_array:
        """File by folder: the less there is to know in a folder, the more it says about each of its files."""
        tree, files = self.tree, np.flatnonzero(self.knowledge.files.all)
        own = sparse.csr_array((np.ones(len(files)), (files, tree.folder_of[files])), shape=tree.within.shape)
        above = own.maximum(keep_columns(tree.within, tree.parent >= 0))  # the root is next to nothing
        return shares(keep_columns(above, (self._known.sum(axis=1) @ tree.within + 2) ** -0.5))

    @cached_property
    def _activity(self) -> sparse.csr_array:
        """Folder by person; only the roots are read."""
        parts = self.knowledge.parts
        written = parts[parts["wrote"]]
        weight = np.exp2(-(written["age"] / ACTIVITY_HALF_LIFE).clip(upper=60)) / written["size"]
        by_file = self.knowledge.summed(written.assign(worth=weight), "file", "person")[:, self.people]
        return shares(flipped(keep_columns(self.tree.within, self.tree.parent < 0)) @ by_file)


def _share_of(known: sparse.csr_array) -> sparse.csr_array:
    return over(known, known.sum(axis=1) + DOUBT)

"""From the graph to the changes that `reviewers` learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.changes import Changes, Wanted
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import all_in_one_row, counts, first_in_row, flipped, keep_rows
from graphdb_app.base.memo import kept
from graphdb_app.facts.ownership.files import Files
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.dates import dates


@dataclass(frozen=True)
class NewChange:
    """One that is not in the graph."""

    paths: Sequence[str]
    project: str
    authors: Ints


class History:
    """The tasks that changed files, the oldest first. People are numbered by their place in `people`."""

    def __init__(self, work: Work, files: Files) -> None:
        self.graph, self.work, self.files = work.graph, work, files

    @kept
    def _in_order(self) -> tuple[Ints, Floats]:
        graph = self.graph
        times, changing = dates(graph, "created").copy(), graph.typed("CHANGED")
        np.fmin.at(times, graph.source[changing], graph.time[changing])
        tasks = np.flatnonzero(self.work.tasks & (counts(self.files.changed) > 0))
        tasks = tasks[np.argsort(np.nan_to_num(times[tasks], nan=-np.inf), kind="stable")]
        return tasks, times[tasks]

    @property
    def tasks(self) -> Ints:
        return self._in_order[0]

    @property
    def times(self) -> Floats:
        return self._in_order[1]

    @cached_property
    def people(self) -> Ints:
        return np.flatnonzero(self.work.labelled(PERSON))

    @cached_property
    def authors(self) -> sparse.csr_array:
        return self._who(self.work, "ASSIGNED_TO", "AUTHORED")

    @kept
    def load(self) -> Ints:
        """By node: the open tasks that each person has, or is to review."""
        work = self.work
        theirs = work.assigned + sum(
            work.ties(type, (PERSON,), ("Task",)) for type in ("REVIEWED", "ASKED_TO_REVIEW")
        )
        return np.asarray(theirs.sign() @ work.open.astype(float), int)

    def reviewers(self, work: Work) -> sparse.csr_array:
        """Change by person, as `work` knows them. Where no review is on record, whoever merged it has looked."""
        reviewed, merged = (self._without_authors(self._who(work, type)) for type in ("REVIEWED", "MERGED"))
        return sparse.csr_array(reviewed + keep_rows(merged, counts(reviewed) == 0))

    def repeats(self, work: Work) -> Bools:
        """The commits of a merged branch after its first: one person chose to merge them all."""
        merges = work.graph.events[work.graph.typed("MERGED")].drop_duplicates("target").set_index("target")
        merges = merges.reindex(self.tasks)[["source", "time"]]
        return np.asarray(merges.duplicated() & merges["time"].notna())

    @kept
    def changes(self) -> Changes:
        return self.changes_as_of(self.files)

    def changes_as_of(self, then: Files) -> Changes:
        """With the files as they stood `then`, so that later reviews and moves stay unknown."""
        files = self.files
        rows, touched = files.changed[self.tasks].nonzero()
        paths = pd.Series(then.paths[touched], rows).where(then.all[touched], files.paths[touched]).dropna()
        # Projects are numbered from 1, which leaves 0 for one that is not loaded.
        projects = files.repository[first_in_row(files.changed[self.tasks])].astype(np.int64) + 1
        return Changes.of(
            paths, projects, self.times, self.authors, self.reviewers(then.work), self.repeats(then.work)
        )

    def wanted_for(self, new: NewChange) -> Wanted:
        authors = all_in_one_row(np.searchsorted(self.people, np.unique(new.authors)), len(self.people))
        project = np.flatnonzero(self.files.repositories == new.project) + 1
        alone = Changes.of(
            pd.Series(new.paths, [0] * len(new.paths), dtype="str"),
            np.append(project, 0)[:1],
            np.array([np.nan]),
            authors,
            sparse.csr_array(authors.shape),
            np.array([False]),
        )
        return self.changes.wanted_for(alone)

    def _who(self, work: Work, *types: str) -> sparse.csr_array:
        ties = sum(work.ties(type, (PERSON,), ("Task",)) for type in types)
        return flipped(sparse.csr_array(ties)[self.people])[self.tasks].sign()

    def _without_authors(self, people: sparse.csr_array) -> sparse.csr_array:
        others = sparse.csr_array(people - people.multiply(self.authors))
        others.eliminate_zeros()
        return others

"""From the graph to the changes that `reviewers` learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.reviewing import Changes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, flipped, keep_rows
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
        graph, self.work, self.files = work.graph, work, files
        times, changing = dates(graph, "created").copy(), graph.typed("CHANGED")
        np.fmin.at(times, graph.source[changing], graph.time[changing])
        tasks = np.flatnonzero(work.tasks & (counts(files.changed) > 0))
        self.tasks: Ints = tasks[np.argsort(np.nan_to_num(times[tasks], nan=-np.inf), kind="stable")]
        self.times: Floats = times[self.tasks]
        self.people: Ints = np.flatnonzero(work.labelled(PERSON))
        self.authors = self._who(work, "ASSIGNED_TO", "AUTHORED")

    def reviewers(self, work: Work) -> sparse.csr_array:
        """Change by person, as `work` knows them. Where no review is on record, whoever merged it has looked."""
        reviewed, merged = (self._without_authors(self._who(work, type)) for type in ("REVIEWED", "MERGED"))
        return sparse.csr_array(reviewed + keep_rows(merged, counts(reviewed) == 0))

    def repeats(self, work: Work) -> Bools:
        """The commits of a merged branch after its first: one person chose to merge them all."""
        merges = work.graph.events[work.graph.typed("MERGED")].drop_duplicates("target").set_index("target")
        merges = merges.reindex(self.tasks)[["source", "time"]]
        return np.asarray(merges.duplicated() & merges["time"].notna())

    def changes(self, new: NewChange | None = None, then: Files | None = None) -> Changes:
        """With the `new` one last. With the files as they stood `then`, later reviews and moves stay unknown."""
        files, reviewers = self.files, self.reviewers(then.work if then else self.work)
        rows, touched = files.changed[self.tasks].nonzero()
        named = np.where(then.all, then.paths, files.paths) if then else files.paths
        paths = pd.Series(named[touched], rows, dtype="str").dropna()
        projects = files.project_ids[touched][np.unique(rows, return_index=True)[1]]
        authors, times, repeats = self.authors, self.times, self.repeats(then.work if then else self.work)
        if new:
            paths = pd.concat([paths, pd.Series(new.paths, [len(self.tasks)] * len(new.paths), dtype="str")])
            wrote = sparse.csr_array(np.isin(self.people, new.authors)[None].astype(float))
            authors = sparse.vstack([authors, wrote], format="csr")
            reviewers = sparse.vstack([reviewers, sparse.csr_array(wrote.shape)], format="csr")
            projects, times = np.append(projects, new.project), np.append(times, np.nan)
            repeats = np.append(repeats, False)
        return Changes.of(paths, pd.factorize(projects)[0], times, authors, reviewers, repeats)

    def _who(self, work: Work, *types: str) -> sparse.csr_array:
        ties = sum(work.ties(type, (PERSON,), ("Task",)) for type in types)
        return flipped(sparse.csr_array(ties)[self.people])[self.tasks].sign()

    def _without_authors(self, people: sparse.csr_array) -> sparse.csr_array:
        others = sparse.csr_array(people - people.multiply(self.authors))
        others.eliminate_zeros()
        return others

"""The part that knowing a task's files plays in who should take it."""

from functools import cache
from pathlib import PurePosixPath

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, each_in_a_row, row
from graphdb_app.base.parallel import chunks
from graphdb_app.base.wording import listing
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import Record

CODE_WEIGHT = 0.5
"""In the score of a task that has files; the chance that its title, skills and project give has the rest."""
TASKS_AT_ONCE = 100


def files_of(knowledge: Knowledge, tasks: Ints, titles: list[str]) -> sparse.csr_array:
    """Task by living file: those that it changes, and those whose paths its title gives. A new task is -1."""
    rows, files = [np.empty(0, int)], [np.empty(0, int)]
    find = cache(knowledge.find)
    for at, (task, title) in enumerate(zip(tasks, titles, strict=True) if knowledge.has_files else ()):
        found = [find(word) for word in _paths_in(title, knowledge.files.names)]
        found += [row(knowledge.files.changed, task)] if task >= 0 else []
        files += [each[knowledge.files.living[each]] for each in found]
        rows += [np.full(len(each), at) for each in files[len(rows) :]]
    ends = np.concatenate(rows), np.concatenate(files)
    return sparse.csr_array(
        (np.ones(len(ends[0])), ends), shape=(len(tasks), knowledge.work.graph.size)
    ).sign()


def _paths_in(title: str, names: set[str]) -> list[str]:
    words = (word.strip("`'\"()[],;:?!").rstrip(".") for word in title.split())
    return [
        word
        for word in words
        if ("/" in word or "." in word) and PurePosixPath(word.casefold()).name in names
    ]


class CodeEvidence:
    def __init__(self, knowledge: Knowledge, files: sparse.csr_array, allowed: Bools) -> None:
        self.knowledge, self.files = knowledge, files
        self._scores = sparse.csr_array(files.shape)
        if files.nnz:
            nearness, found = Nearness(knowledge, allowed), []
            for part in chunks(files.shape[0], TASKS_AT_ONCE):
                signals = nearness.signals(files[part])
                scores = sparse.csr_array(signals.scores)
                found.append(scores @ each_in_a_row(signals.people, files.shape[1]))
            self._scores = sparse.vstack(found, format="csr")

    def blended(self, rows: Ints, people: Ints, chances: Floats) -> Floats:
        """`people` and `chances` are task by place, and -1 pads the people."""
        if not self.files.nnz:
            return chances
        known = self._scores[np.repeat(rows, people.shape[1]), people.ravel().clip(0)].reshape(people.shape)
        known = known * (people >= 0)
        total = known.sum(axis=1, keepdims=True)
        return np.asarray(chances + CODE_WEIGHT * (total > 0) * (known / (total + 1e-300) - chances))

    def reasons(self, rows: Ints, people: Ints) -> list[str]:
        told = [""] * len(rows)
        for task in np.intersect1d(rows, np.flatnonzero(counts(self.files))):
            files = row(self.files, task)
            record, paths = (
                Record.of_files(self.knowledge, files),
                listing(self.knowledge.files.paths[files], 1),
            )
            for at in np.flatnonzero(rows == task):
                if done := record.told(0, people[at]):
                    told[at] = f"knows {paths}: {done}"
                elif self._scores[task, people[at]]:
                    told[at] = f"knows only the neighbours of {paths}"
        return told

"""Who knows about a skill, a project, or some words of titles and paths."""

import re
from functools import partial, reduce

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import all_in_one_row, distinct, row
from graphdb_app.base.texts import Words, words_of
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.errors import InputError, unknown
from graphdb_app.facts.experience import done_until, quoted
from graphdb_app.facts.nouns import counted, noun_for
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.record import Record
from graphdb_app.facts.work import Work, matching_skills
from graphdb_app.graph.core import FILE
from graphdb_app.questions.experts.found import Found

MENTION = 0.5
"""What a task counts for that only has the words in its title, when a skill or project matches as well."""
GAP = r"[^\pL\pN\pM+#]+"
"""What parts words. C++ and C# are words."""


class Topic:
    def __init__(self, knowledge: Knowledge, text: str) -> None:
        self.knowledge, self.text, work = knowledge, text, knowledge.work
        self.words = words_of(text, GAP)
        skills = _skills(knowledge, text, self.words) if self.words else np.empty(0, int)
        is_folder = knowledge.folder_skills[skills]
        self.skills, self.folders, self.projects = (
            skills[~is_folder],
            skills[is_folder],
            _projects(work, text),
        )

    @property
    def is_named(self) -> bool:
        """Whether it is a skill or a project. A slash or a wildcard makes it a path, unless a name has it too."""
        names = pd.Series(self.knowledge.work.names[self.skills]).str.casefold()
        is_word = not re.search(r"[/\\.*?]", self.text)
        exactly = (names == self.text.strip().casefold()).any()
        return bool(len(self.projects) or exactly or (is_word and len(names)))

    def found(self) -> Found:
        """score = log2(1 + the finished tasks that match, older ones counting for less), plus 1 if declared.

        Knowledge of the files whose paths match counts as such tasks do.
        """
        knowledge, text, words = self.knowledge, self.text, self.words
        work, graph = knowledge.work, knowledge.work.graph
        if not words:
            raise InputError("Say which skill, folder or topic to find experts in.")
        names, code, areas = work.names, knowledge.files, np.union1d(self.skills, self.projects)
        files = np.union1d(_holding(knowledge, FILE, words), _holding(knowledge, FILE, ["".join(words)]))
        files = files[code.living[files]]
        # A task that changed such a file counts through the file, and not again.
        through_files = code.changed_by[files].indices
        filed, titled = np.zeros((2, graph.size), bool)
        filed[work.required_by[areas].indices] = filed[work.tasks_in[areas].indices] = True
        titled[_holding(knowledge, "Task", words)] = True
        titled &= work.tasks
        finished = through_files[knowledge.coded[through_files]]
        filed[finished] = titled[finished] = False
        if not (len(areas) or len(files) or titled.any()):
            known = names[work.labelled("Skill", "Project")]
            where = f"any {noun_for(graph, work.tasks)}'s title" + " or file's path" * knowledge.has_files
            raise InputError(
                f"{unknown('skill', text, known)} Nor has {where} all of those words, so nothing in the history "
                "resembles it."
            )
        if len(areas):
            notes.note(f"{text!r} matches {listing(names[areas], 5)}.")
        if knowledge.has_files:
            paths = f"{count(len(files), 'path')} ({listing(knowledge.files.paths[files], 2)})"
            titles = f"the titles of {counted(graph, titled, 'other' * bool(len(files)))}"
            where = listing([paths] * bool(len(files)) + [titles] * bool(titled.any()))
            notes.note(f"Read {text!r} as a topic{f', whose words are in {where}' * bool(where)}.")

        tasks = np.flatnonzero(filed | titled)
        worth = np.where(filed[tasks], 1, MENTION if len(areas) or len(files) else 1.0)
        practice = all_in_one_row(tasks, graph.size, worth) @ work.credited
        if len(files):
            practice = practice + all_in_one_row(files, graph.size) @ knowledge.by_file
        declared = (all_in_one_row(areas, graph.size) @ work.declared_by).sign()
        scores = sparse.csr_array(practice.log1p() / np.log(2) + declared).sorted_indices()
        record = Record.of_files(knowledge, files) if len(files) else None

        def reason(person: int) -> str:
            in_code = record.told(0, person) if record else ""
            return sentence(
                [
                    f"in its code, {in_code}" * bool(in_code),
                    _reason(work, person, areas, filed, titled),
                ]
            )

        subjects = (self.projects, self.skills, self.folders, knowledge.files.standing_for(files))
        details = {"matched": names[areas].tolist(), "tasks": len(tasks)}
        return Found(scores, scores, reason, next((each for each in subjects if len(each)), files), details)


def words_in(knowledge: Knowledge, label: str) -> tuple[Ints, Words]:
    """The nodes with the label, and the words of their names or, for files, of their paths."""

    def indexed() -> tuple[Ints, Words]:
        work = knowledge.work
        nodes = np.flatnonzero(knowledge.files.all if label == FILE else work.labelled(label))
        return nodes, Words.of((knowledge.files.paths if label == FILE else work.names)[nodes], GAP)

    return knowledge.graph.once(("words", label), indexed)


def _holding(knowledge: Knowledge, label: str, words: list[str]) -> Ints:
    """The nodes with the label that have each word; a word of over three letters may run on, as in plurals."""
    nodes, index = words_in(knowledge, label)
    found = [distinct(index.holding(word, exactly=len(word) <= 3), len(nodes)) for word in words]
    return nodes[reduce(partial(np.intersect1d, assume_unique=True), found)]


def _skills(knowledge: Knowledge, text: str, words: list[str]) -> Ints:
    """By any part of the name, or else by its words, so that scipy/sparse finds scipy:sparse."""
    found = matching_skills(knowledge.graph, text)
    return found if len(found) else _holding(knowledge, "Skill", words)


def _projects(work: Work, text: str) -> Ints:
    projects = np.flatnonzero(work.labelled("Project"))
    same = [
        pd.Series(each[projects]).str.casefold() == text.strip().casefold() for each in (work.ids, work.names)
    ]
    return np.asarray(projects[same[0] | same[1]])


def _reason(work: Work, person: int, areas: Ints, filed: Bools, titled: Bools) -> str:
    names = work.names
    declared = [names[skill] for skill in row(work.declared, person) if skill in areas]
    tasks = row(work.credit, person)
    tasks = tasks[np.argsort(work.finished_at[tasks], kind="stable")]
    within, besides = tasks[filed[tasks]], tasks[titled[tasks] & ~filed[tasks]]
    where = names[areas[0]] if len(areas) == 1 else "those"
    clauses = [f"lists {listing(declared)} as {'skills' if declared[1:] else 'a skill'}"] if declared else []
    for done, which in ((within, f" in {where}" if len(areas) else ""), (besides, " with it in the title")):
        if len(done):
            clauses.append(done_until(work.graph, done, work.finished_at, "finished", which))
    if len(besides) and not len(within):
        clauses[-1] += f": {quoted(names[besides[-1]])}"
    return sentence(clauses)

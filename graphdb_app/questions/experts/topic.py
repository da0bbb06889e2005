"""Who knows about a skill, a project, or some words of titles and paths."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import row
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.errors import InputError, unknown
from graphdb_app.facts.experience import quoted, tasks_until
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.record import Record
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.questions.experts.found import Found

MENTION = 0.5
"""What a task counts for that only has the words in its title, when a skill or project matches as well."""
GAP = r"[^\pL\pN\pM+#]"
"""What parts words. C++ and C# are words."""


class Topic:
    def __init__(self, knowledge: Knowledge, text: str) -> None:
        self.knowledge, self.text, work = knowledge, text, knowledge.work
        self.words = re.findall(r"(?:[^\W_]|[+#])+", text.lower())
        skills = _skills(work, text, self.words) if self.words else np.empty(0, int)
        is_folder = knowledge.folder_skills[skills]
        self.skills, self.folders, self.projects = (
            skills[~is_folder],
            skills[is_folder],
            _projects(work, text),
        )

    @property
    def is_named(self) -> bool:
        """Whether it is a skill or a project. A slash or a wildcard makes it a path, unless a name has it too."""
        names = self.knowledge.work.graph.nodes["name"].iloc[self.skills].str.casefold()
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
        names = graph.nodes["name"].to_numpy(object)
        areas = np.zeros(graph.size)
        areas[self.skills] = areas[self.projects] = 1
        pathed = _holding(knowledge.files.paths, knowledge.files.living, words)
        pathed |= _holding(knowledge.files.paths, knowledge.files.living, ["".join(words)])
        # A task that changed such a file counts through the file, and not again.
        other = ~(knowledge.coded & (knowledge.files.changed @ pathed > 0))
        filed = (work.requires @ areas + work.in_project @ areas > 0) & other
        titled = _holding(names, work.tasks, words) & other
        if not (areas.any() or pathed.any() or titled.any()):
            known = names[work.labelled("Skill", "Project")]
            where = "any task's title or file's path" if knowledge.has_files else "any task's title"
            raise InputError(
                f"{unknown('skill', text, known)} Nor has {where} all of those words, so nothing in the history "
                "resembles it."
            )
        files = np.flatnonzero(pathed)
        if areas.any():
            notes.note(f"{text!r} matches {listing(names[areas > 0], 5)}.")
        if knowledge.has_files:
            paths = f"{count(len(files), 'path')} ({listing(knowledge.files.paths[files], 2)})"
            titles = f"the titles of {count(titled.sum(), 'other task' if len(files) else 'task')}"
            where = listing([paths] * bool(len(files)) + [titles] * bool(titled.any()))
            notes.note(f"Read {text!r} as a topic{f', whose words are in {where}' * bool(where)}.")

        worth = np.where(filed, 1, titled * (MENTION if areas.any() or pathed.any() else 1))
        practice = work.credit @ worth + (pathed @ knowledge.by_file if len(files) else 0)
        scores = np.log1p(practice) / np.log(2) + (work.declared @ areas > 0)
        record = Record.of_files(knowledge, files) if len(files) else None

        def reason(person: int) -> str:
            in_code = record.told(0, person) if record else ""
            return sentence(
                [
                    f"in its code, {in_code}" * bool(in_code),
                    _reason(work, names, person, areas, filed, titled),
                ]
            )

        subjects = (self.projects, self.skills, self.folders, knowledge.files.standing_for(files))
        details = {"matched": names[areas > 0].tolist(), "tasks": int((worth > 0).sum())}
        return Found(scores, scores, reason, next((each for each in subjects if len(each)), files), details)


def _skills(work: Work, text: str, words: list[str]) -> Ints:
    """By any part of the name, or else by its words, so that scipy/sparse finds scipy:sparse."""
    try:
        return find_skills(work.graph, text)
    except InputError:
        return np.flatnonzero(
            _holding(work.graph.nodes["name"].to_numpy(object), work.labelled("Skill"), words)
        )


def _projects(work: Work, text: str) -> Ints:
    projects = work.graph.nodes.loc[work.labelled("Project"), ["id", "name"]]
    same = [projects[column].str.casefold() == text.strip().casefold() for column in projects]
    return np.asarray(projects.index[same[0] | same[1]])


def _holding(texts: np.ndarray, among: Bools, words: list[str]) -> Bools:
    """Which of these nodes have each word in their text; a word of over three letters may run on, as in plurals."""

    nodes = np.flatnonzero(among)
    for word in words:
        pattern = f"(^|{GAP}){re.escape(word)}" + (f"($|{GAP})" if len(word) <= 3 else "")
        names = pa.array(texts[nodes], pa.large_string())
        nodes = nodes[np.asarray(pc.match_substring_regex(names, pattern, ignore_case=True), bool)]
    return np.isin(np.arange(len(texts)), nodes)


def _reason(work: Work, names: Floats, person: int, areas: Floats, filed: Bools, titled: Bools) -> str:
    declared = [names[skill] for skill in row(work.declared, person) if areas[skill]]
    tasks = row(work.credit, person)
    tasks = tasks[np.argsort(work.finished_at[tasks], kind="stable")]
    within, besides = tasks[filed[tasks]], tasks[titled[tasks] & ~filed[tasks]]
    where = names[areas.argmax()] if areas.sum() == 1 else "those areas"
    clauses = [f"lists {listing(declared)} as {'skills' if declared[1:] else 'a skill'}"] if declared else []
    for done, which in ((within, f" in {where}" if areas.any() else ""), (besides, " with it in the title")):
        if len(done):
            clauses.append(f"finished {tasks_until(len(done), work.finished_at[done[-1]], which)}")
    if len(besides) and not len(within):
        clauses[-1] += f": {quoted(names[besides[-1]])}"
    return sentence(clauses)

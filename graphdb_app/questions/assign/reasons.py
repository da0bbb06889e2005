"""Why someone is suggested for a task: a fact for each kind of evidence that raised their score the most."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.staffing.assigning import SIGNALS
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import flipped, row
from graphdb_app.base.wording import sentence
from graphdb_app.facts.experience import Experience, quoted
from graphdb_app.facts.nouns import WORDS, nouns
from graphdb_app.questions.assign.records import TaskRecords

TOPICS = {
    "title": ("title", "close title", "title and skill", "title and project"),
    "skill": ("skill", "same skills", "declared"),
    "project": ("project", "member"),
    "neighbour": ("neighbour",),
}
CLAUSES = 3
FILLERS = {"the", "and", "for", "with", "from", "are", "not"}


@dataclass(frozen=True)
class Tasks:
    """The tasks that people are wanted for. A task that is not in the graph is -1."""

    nodes: Ints
    titles: list[str]
    skills: sparse.csr_array
    projects: sparse.csr_array
    files: sparse.csr_array


def by_topic(drivers: Floats) -> Floats:
    return np.stack(
        [drivers[..., np.isin(SIGNALS, names)].sum(axis=-1) for names in TOPICS.values()], axis=-1
    )


def _words(title: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", title.lower())) - FILLERS


def reasons(
    source: TaskRecords,
    asked: Tasks,
    rows: Ints,
    people: Ints,
    examples: Ints,
    drivers: Floats,
    code: list[str],
) -> list[str]:
    """For each pair of a row of `asked` and a person, given their most alike task, drivers and `code` clause."""
    work, counted = source.work, source.work.tasks.copy()
    counted[asked.nodes[asked.nodes >= 0]] = False
    past, pointed_at = Experience(work, counted, "took"), flipped(source.points_at)
    names, ids = past.names, work.ids

    def noun(task: int) -> str:
        return WORDS[nouns(work.graph)[task] if task >= 0 else -1]

    def took(task: int, kind: str) -> str:
        return f"{'made' if noun(task) == 'commit' else 'took'} the {kind} {noun(task)}"

    def title(at: int, person: int, example: int) -> str:
        if example < 0 or not _words(names[example]) & _words(asked.titles[at]):
            return ""
        return f"{took(example, 'similar')} {quoted(names[example])}"

    def skill(at: int, person: int, example: int) -> str:
        skills = sorted(row(asked.skills, at), key=lambda each: -len(past.tasks(person, each)))
        return next(filter(None, (past.knows(person, each) for each in skills)), "")

    def project(at: int, person: int, example: int) -> str:
        for each in row(asked.projects, at):
            if told := past.told(person, each, "in") or f"works on {names[each]}" * (
                each in row(members, person)
            ):
                return told
        return ""

    def neighbour(at: int, person: int, example: int) -> str:
        if (task := asked.nodes[at]) < 0:
            return ""
        own = row(work.assigned, person)
        near = (row(pointed_at, other) for other in row(source.points_at, task))
        for others in (row(source.points_at, task), *near):
            if len(theirs := np.intersect1d(own, others[others != task])):
                return f"{took(theirs[-1], 'related')} {ids[theirs[-1]]}"
        return ""

    def facts(at: int, person: int, example: int, force: Floats) -> Iterator[str]:
        for topic in np.argsort(-force, kind="stable"):
            if force[topic] > max(force.max() / 10, 0):
                yield (title, skill, project, neighbour)[topic](at, person, example)

    def reason(at: int, person: int, example: int, force: Floats, in_code: str) -> str:
        told = [fact for fact in (in_code, *facts(at, person, example, force)) if fact][:CLAUSES]
        if not told or told == [title(at, person, example)]:
            told = [*(told or [f"nothing like this {noun(asked.nodes[at])} on record"]), past.told(person)]
        task = asked.nodes[at]
        return sentence([f"has this {noun(task)} already" * (task in row(work.assigned, person)), *told])

    members = work.ties("WORKS_ON", ("Person",), ("Project",))
    return [reason(*each) for each in zip(rows, people, examples, drivers, code, strict=True)]

"""Who knows about a skill, a folder, a project or a topic."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import row
from graphdb_app.base.wording import listing, sentence
from graphdb_app.catalogue.staffing import Experts
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.facts.core import Facts
from graphdb_app.facts.experience import quoted, tasks_until
from graphdb_app.facts.presence import listed, present
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.questions.answer import Answer, Ties, best

MENTION = 0.5
"""What a task counts for that only has the words in its title, when a skill or project matches as well."""
GAP = r"[^\pL\pN\pM+#]"
"""What parts words. C++ and C# are words."""


def experts(facts: Facts, asked: Experts) -> Answer:
    """score = log2(1 + the finished tasks that match, older ones counting for less), plus 1 if declared."""
    graph, work, text = facts.graph, facts.work, asked.text
    if not work.labelled("Skill", "Task").any():
        raise Unanswerable("The graph has no skills or tasks. Load people with a `skills` column, or tasks.")
    words = re.findall(r"(?:[^\W_]|[+#])+", text.lower())
    if not words:
        raise InputError("Say which skill, folder or topic to find experts in.")
    skills, projects = _skills(work, text, words), _projects(work, text)
    areas = np.zeros(graph.size)
    areas[skills] = areas[projects] = 1
    filed = work.requires @ areas + work.in_project @ areas > 0
    titled = _holding(graph, work.tasks, words)
    if not (areas.any() or titled.any()):
        known = graph.nodes["name"][work.labelled("Skill", "Project")]
        raise InputError(f"{unknown('skill', text, known)} Nor has any task's title all of those words.")
    names = graph.nodes["name"].to_numpy(object)
    if areas.any():
        notes.note(f"{text!r} matches {listing(names[areas > 0], 5)}.")

    worth = np.where(filed, 1, titled * (MENTION if areas.any() else 1))
    scores = np.log1p(work.credit @ worth) / np.log(2) + (work.declared @ areas > 0)
    knowing = (scores > 0) & listed(graph, asked.among)
    people = np.flatnonzero(knowing & present(work))
    if not len(people):
        gone = best(graph.describe(knowing, score=scores[knowing]), 0)["name"]
        notes.note(
            f"Those who knew it are gone: {listing(gone)}."
            if len(gone)
            else "Nobody lists it as a skill or has finished a task in it."
        )
    rows = best(graph.describe(people, score=scores[people], node=people, load=work.load[people]), asked.top)
    rows["reason"] = pd.array(
        [_reason(work, names, each, areas, filed, titled) for each in rows["node"]], "str"
    )
    ties = rows[["id", "score", "reason"]].rename(columns={"id": "source"}).assign(topic=text)
    stored = tuple(
        Ties(
            "EXPERT_IN",
            PERSON,
            label,
            ties.merge(graph.nodes["id"].iloc[nodes].rename("target"), how="cross"),
            about=("topic", text),
        )
        for label, nodes in (("Project", projects), ("Skill", skills))
        if len(nodes)
    )
    details = {"matched": names[areas > 0].tolist(), "tasks": int((worth > 0).sum())}
    return Answer(rows[["id", "name", "score", "reason", "load"]], stored[:1], details)


def _skills(work: Work, text: str, words: list[str]) -> Ints:
    """By any part of the name, or else by its words, so that scipy/sparse finds scipy:sparse."""
    try:
        return find_skills(work.graph, text)
    except InputError:
        return np.flatnonzero(_holding(work.graph, work.labelled("Skill"), words))


def _projects(work: Work, text: str) -> Ints:
    projects = work.graph.nodes.loc[work.labelled("Project"), ["id", "name"]]
    same = [projects[column].str.casefold() == text.strip().casefold() for column in projects]
    return np.asarray(projects.index[same[0] | same[1]])


def _holding(graph: Graph, among: Bools, words: list[str]) -> Bools:
    """Which of these nodes have each word in their name; a word of over three letters may run on, as in plurals."""

    nodes = np.flatnonzero(among)
    for word in words:
        pattern = f"(^|{GAP}){re.escape(word)}" + (f"($|{GAP})" if len(word) <= 3 else "")
        names = pa.array(graph.nodes["name"].iloc[nodes], pa.large_string())
        nodes = nodes[np.asarray(pc.match_substring_regex(names, pattern, ignore_case=True), bool)]
    return np.isin(np.arange(graph.size), nodes)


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

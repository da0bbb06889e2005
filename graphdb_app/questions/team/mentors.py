"""Who should guide a newcomer: someone who knows their work better than they do, is close by, and has time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import all_in_one_row, largest_first, row, shares
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.facts.experience import Experience
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import Record
from graphdb_app.facts.work import find_skills
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import Names
from graphdb_app.questions.answer import best
from graphdb_app.questions.team.candidates import Candidates
from graphdb_app.questions.team.reasons import Evidence

WEIGHTS = {"code": 3.0, "skills": 3.0, "projects": 2.0, "teams": 1.5, "ties": 1.0}


class Subject(NamedTuple):
    """What the newcomer has to learn, as node positions."""

    files: Ints
    skills: Ints
    projects: Ints


def mentors(pool: Candidates, newcomer: int, groups: Ints, texts: Names, top: int) -> pd.DataFrame:
    """score = the weighted mean of the kinds of evidence that there are, times a factor for experience.

    `groups` and `texts` name the projects, skills or paths to learn; without them, the newcomer's own work does.
    """
    work, scene, node = pool.work, pool.scene, pool.nodes[newcomer]
    knowledge = Knowledge(work)
    subject = _named(knowledge, groups, texts) if len(groups) or texts else _own(knowledge, node)
    free = pool.eligible & (pool.quarrels[[newcomer]].sum(axis=0) == 0)
    teams = work.ties("MEMBER_OF", (PERSON,), ("Team",))[pool.nodes]
    involved = scene.involvement
    kinds = {
        "code": _code(pool, knowledge, subject.files, free),
        "skills": work.strength[pool.nodes][:, subject.skills].sum(axis=1),
        "projects": involved[:, subject.projects].log1p().sum(axis=1),
        "teams": teams[:, row(teams, newcomer)].sum(axis=1),
        "ties": shares(scene.closeness[[newcomer]].power(2)).sqrt().sum(axis=0),
    }
    kinds = {kind: values / values[free].max() for kind, values in kinds.items() if values[free].any()}
    # Tasks or, where there are none, contacts.
    experience = np.log1p(work.credit.sum(axis=1)[pool.nodes] if work.credit.nnz else scene.degree)
    factor = (1 + experience) / (1 + experience[free].max(initial=0))
    factor = np.where(experience < experience[newcomer], factor / 2, factor)
    if kinds:
        fit = np.average(list(kinds.values()), axis=0, weights=[WEIGHTS[kind] for kind in kinds])
    else:
        fit = (experience > 0).astype(float)
        notes.note(
            f"Nothing ties {pool.names[newcomer]} or their work to anyone yet, so these are only the most "
            "experienced people. Say what there is to learn with --join or --skills."
        )
    scores = pool.unburdened(fit * factor)
    table = pd.DataFrame({"person": np.arange(len(scores)), "score": scores})[free & (scores > 0)]
    chosen = best(table, top)["person"].to_numpy(int)

    evidence = Evidence(pool, pool.as_team(np.array([newcomer])))
    words = _words(knowledge, subject, evidence.past)

    def reason(person: int) -> str:
        shared = np.intersect1d(row(teams, person), row(teams, newcomer))
        clauses = [
            *(told(pool.nodes[person]) for told in words),
            f"also in {listing(evidence.past.names[shared])}" if len(shared) else "",
            evidence.ties(person),
        ]
        return sentence(clauses) or evidence.past.told(pool.nodes[person]) or evidence.contacts(person)

    return pool.table(chosen, scores[chosen], reason, np.array([newcomer]))


def _own(knowledge: Knowledge, node: int) -> Subject:
    work = knowledge.work
    tasks = row(work.assigned, node)
    files = np.unique(knowledge.files.changed[tasks].indices)
    skills = np.unique(work.requires[tasks].indices)
    skills = skills[~knowledge.folder_skills[skills]] if len(skills) else row(work.declared, node)
    projects = np.union1d(
        work.in_project[tasks].indices, row(work.ties("WORKS_ON", (PERSON,), ("Project",)), node)
    )
    return Subject(files[knowledge.files.living[files]], skills, projects)


def _named(knowledge: Knowledge, groups: Ints, texts: Names) -> Subject:
    work = knowledge.work
    found = [
        knowledge.files.read(text).files if knowledge.files.is_path(text) else find_skills(work.graph, text)
        for text in texts
    ]
    nodes = np.unique(np.concatenate([groups, *found]))
    return Subject(*(nodes[work.labelled(label)[nodes]] for label in ("File", "Skill", "Project")))


def _code(pool: Candidates, knowledge: Knowledge, files: Ints, free: Bools) -> Floats:
    scores = np.zeros(len(free))
    if len(files):
        nearness = Nearness(knowledge, np.isin(np.arange(pool.work.graph.size), pool.nodes[free]))
        signals = nearness.signals(all_in_one_row(files, pool.work.graph.size))
        scores[np.searchsorted(pool.nodes, signals.people)] = signals.first_hand[0]
    return scores


def _words(knowledge: Knowledge, subject: Subject, past: Experience) -> list[Callable[[int], str]]:
    work = knowledge.work
    record = Record.of_files(knowledge, subject.files) if len(subject.files) else None
    members = work.ties("WORKS_ON", (PERSON,), ("Project",))

    def code(node: int) -> str:
        done = record.told(0, node) if record else ""
        return f"knows the code to learn ({count(len(subject.files), 'file')}): {done}" if done else ""

    def skills(node: int) -> str:
        own = largest_first(work.strength, node)
        return sentence([past.knows(node, skill) for skill in own[np.isin(own, subject.skills)][:1]])

    def projects(node: int) -> str:
        most = sorted(
            subject.projects, key=lambda each: (-len(past.tasks(node, each)), each not in row(members, node))
        )
        told = [
            past.told(node, each, "in") or f"works on {past.names[each]}" * (each in row(members, node))
            for each in most[:1]
        ]
        return sentence(told)

    return [code, skills, projects]

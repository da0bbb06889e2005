"""Forming a team that covers some skills."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import keep_columns, keep_rows, largest_first, row_max
from graphdb_app.base.wording import listing, people, sentence
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.experience import Experience
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.record import Record
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.lookup import Names
from graphdb_app.questions.team.candidates import HALVING_LOAD, Candidates
from graphdb_app.questions.team.reasons import Evidence

MOST_PARTS = 30
"""Skills and given members together."""
ENOUGH = 0.5
"""Someone who has not declared a skill holds it with this share of the strongest candidate's strength."""


@dataclass(frozen=True)
class Need:
    text: str
    skills: Ints
    """Any of these meets it."""
    strength: Floats
    holders: Bools
    record: Record | None = None
    """If the need is a path, and so is met by knowing its files."""

    @classmethod
    def of(cls, pool: Candidates, text: str, among: Bools) -> "Need":
        work, knowledge = pool.work, Knowledge(pool.work)
        if _is_path(knowledge, text):
            files = knowledge.files.read(text).files
            known = np.log1p(knowledge.by_file[files].sum(axis=0)[pool.nodes]) / np.log(2)
            strong = (known > 0) & (known >= ENOUGH * known[among].max(initial=0))
            return cls(text, files, known, among & strong, Record.of_files(knowledge, files))
        skills = find_skills(work.graph, text)
        if len(skills) > 1:
            notes.note(f"{text!r} is met by any of {listing(work.graph.nodes['name'].iloc[skills], 5)}.")
        strength = row_max(work.strength[pool.nodes][:, skills])
        declared = work.declared[pool.nodes][:, skills].sum(axis=1) > 0
        strong = (strength > 0) & (strength >= ENOUGH * strength[among].max(initial=0))
        return cls(text, skills, strength, among & (declared | strong))

    def told(self, past: Experience, node: int) -> str:
        """What shows that this person meets the need."""
        if self.record:
            return self.record.told(0, node)
        own = keep_columns(past.work.strength[[node]], np.isin(np.arange(past.work.graph.size), self.skills))
        return past.knows(node, largest_first(own, 0)[0])


def subjects_of(work: Work, texts: Names) -> Ints:
    """The skills that stored ties point at or, if only paths are named, their files' projects or those files."""
    knowledge = Knowledge(work)
    skills = [find_skills(work.graph, text) for text in texts if not _is_path(knowledge, text)]
    if skills:
        return np.unique(np.concatenate(skills))
    return knowledge.files.standing_for(np.concatenate([knowledge.find(text) for text in texts]))


def _is_path(knowledge: Knowledge, text: str) -> bool:
    """A bare word is a skill if there is one, as there is for each top folder."""
    skills = knowledge.work.graph.nodes["name"][knowledge.work.labelled("Skill")]
    return knowledge.files.is_path(text) and not (skills.str.casefold() == text.strip().casefold()).any()


def needs_of(pool: Candidates, texts: Names, among: Bools) -> list[Need]:
    """Those that someone `among` these can meet; the others are reported."""
    if len(texts) > MOST_PARTS:
        raise InputError(f"A team is formed for at most {MOST_PARTS} skills.")
    needs = [Need.of(pool, text, among) for text in dict.fromkeys(texts)]
    unmet = [
        f"{need.text} (known to {listing(pool.names[need.strength > 0])})"
        if need.strength.any()
        else need.text
        for need in needs
        if not need.holders.any()
    ]
    problem = f"Nobody who is here and can be picked has {listing(unmet, MOST_PARTS)}"
    if len(unmet) == len(needs):
        raise Unanswerable(f"{problem}.")
    if unmet:
        notes.warn(f"{problem}, so that is NOT covered.")
    return [need for need in needs if need.holders.any()]


def formed(
    pool: Candidates, texts: Names, given: Ints, size: int | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The cheapest cover around the `given` members, filled up to `size` with those who fit it best.

    A member's score is 1 / the distance to their nearest teammate, and 1 in a team of one.
    """
    from graphdb_app.algorithms.staffing import forming

    if len(given) > MOST_PARTS:
        raise InputError(f"A team is formed around at most {MOST_PARTS} people.")
    usable = pool.eligible.copy()
    usable[given] = True
    needs, reachable = needs_of(pool, texts, usable), usable | pool.scene.here
    ties = forming.lengths(keep_rows(keep_columns(pool.scene.contact(), reachable), reachable))
    expertise = sum(need.strength / need.strength.max() for need in needs)
    holders = [*given[:, None], *(np.flatnonzero(need.holders) for need in needs)]
    found = forming.form(ties, holders, pool.load / HALVING_LOAD - expertise, pool.quarrels, size)
    if found is None:
        raise InputError(f"No team of {people(size or 0)} was found that covers those skills. Raise --size.")
    members, details = _filled(pool, found.members, size or 0)

    distances = forming.between(ties, members)
    cost = float(forming.tree_lengths(distances[None])[0])
    if distances.max() >= forming.APART:
        notes.warn("No chain of contacts joins the whole team, so some of it was picked on skills alone.")
    notes.log.debug(f"A team of {people(len(members))} with a communication cost of {cost:.2f}.")
    closeness = 1 / np.where(distances > 0, distances, np.inf).min(axis=1) if len(members) > 1 else np.ones(1)
    covered = np.sum([need.holders[members] for need in needs], axis=0)
    order, evidence = np.lexsort((-closeness, -covered)), Evidence(pool, pool.as_team(members))

    def reason(person: int) -> str:
        node = pool.nodes[person]
        covers = [
            f"covers {need.text} ({need.told(evidence.past, node)})" for need in needs if need.holders[person]
        ]
        role = "named with --with" if person in given else "added to reach the size" * (not covers)
        return sentence([role, *covers, evidence.ties(person)])

    rows = pool.table(members[order], closeness[order], reason, members)
    rows["covers"] = [";".join(need.text for need in needs if need.holders[each]) for each in members[order]]
    uncovered = [text for text in texts if text not in [need.text for need in needs]]
    return rows, details | {"cost": cost, "uncovered": uncovered}


def _filled(pool: Candidates, members: Ints, size: int) -> tuple[Ints, dict[str, Any]]:
    if len(members) >= size:
        return members, {}
    scorer, details = pool.scorer()
    while len(members) < size:
        free = pool.eligible & (pool.quarrels[members].sum(axis=0) == 0)
        free[members] = False
        if not free.any():
            notes.warn(
                f"Nobody else can be picked without an adverse tie, so the team has fewer than {size}."
            )
            break
        scores = pool.unburdened(scorer.score(pool.as_team(members)))
        members = np.append(members, np.where(free, scores, -1).argmax())
    return members, details

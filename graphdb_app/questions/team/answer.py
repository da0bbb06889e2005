"""Who should join a team, form one, take someone's place or guide a newcomer."""

from dataclasses import replace as changed
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing import METHODS
from graphdb_app.algorithms.staffing.scenes import outsiders
from graphdb_app.algorithms.staffing.vectors import with_layer
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import all_in_one_row, largest_first, row, row_values
from graphdb_app.base.wording import count, listing, people, percent, sentence
from graphdb_app.catalogue.staffing import EvaluateTeam, Team
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.closeness import quarrels_among
from graphdb_app.facts.core import Facts
from graphdb_app.facts.nouns import nouns
from graphdb_app.facts.presence import listed
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import Names, find, find_all
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, Ties, best
from graphdb_app.questions.team.candidates import BASELINES, Candidates
from graphdb_app.questions.team.mentors import mentors
from graphdb_app.questions.team.reasons import Evidence
from graphdb_app.questions.team.skills import MOST_PARTS, formed, needs_of, subjects_of

SKILL_WEIGHT = 0.6
"""In the score of a replacement; ties to those who stay have the rest."""
TESTED_PERIODS = 3
Found = tuple[pd.DataFrame, dict[str, Any]]


def team(facts: Facts, asked: Team) -> Answer:
    graph, join, skills, replace, method = facts.graph, asked.join, asked.skills, asked.replace, asked.method
    if not (join or asked.members or skills or replace or asked.mentor):
        raise InputError(
            "Say which team: --join PROJECT, --with ID..., --skills a,b,c, --replace ID or --mentor ID."
        )
    if asked.mentor and (asked.members or replace or asked.size):
        raise InputError("--mentor goes with --join and --skills, but not with --with, --replace or --size.")
    METHODS.function(method)
    if asked.layer is not None:
        if method not in (METHODS.default, "embedding"):
            raise InputError(
                f"--layer compares vectors. To run {method} on one relationship type, use --type."
            )
        graph, method = with_layer(graph, asked.layer, asked.seed), "embedding"
        facts = changed(facts, graph=graph)
    work, line = facts.work, facts.timeline
    named, groups = find_all(graph, asked.members, PERSON), _groups(work, join)
    leaver, newcomer = (find_all(graph, [each] if each else [], PERSON) for each in (replace, asked.mentor))
    allowed = listed(graph, asked.among) & (
        work.load <= (np.inf if asked.max_load is None else asked.max_load)
    )
    allowed[find_all(graph, asked.exclude, PERSON)] = allowed[leaver] = allowed[newcomer] = False
    eligible = allowed[work.labelled(PERSON)] & line.now.here
    pool = Candidates(work, line, quarrels_among(graph, facts.adverse), eligible, method, asked.seed)
    given = np.searchsorted(pool.nodes, named)
    shares = line.now.teams(groups).sum(axis=0)
    shares[given] = shares.max() or 1
    subjects = next((each for each in (leaver, newcomer, groups) if len(each)), named)

    if join and not shares.any() and not (replace or asked.mentor):
        skills = skills or _skills_of_tasks(work, groups, join)
    details: dict[str, Any] = {}
    if asked.mentor:
        rows = mentors(pool, int(np.searchsorted(pool.nodes, newcomer[0])), groups, skills, asked.top)
    elif replace:
        rows, details = _replacements(
            pool, int(np.searchsorted(pool.nodes, leaver[0])), shares, skills, asked.top
        )
    elif skills and not (join and shares.any()):
        rows, details = formed(pool, skills, given, asked.size)
        subjects = groups if join else subjects_of(work, skills)
    else:
        rows, details = _joiners(
            pool, _team(pool, shares), skills, _places(pool, shares, asked.size) or asked.top
        )
    if rows.empty:
        notes.note(
            "There is nobody to suggest: all others are gone, ruled out, or out of this method's reach."
        )
    given_as = {
        "join": join,
        "with": ", ".join(asked.members),
        "skills": ", ".join(asked.skills),
        "replace": replace,
        "mentor": asked.mentor,
    }
    question = sentence([f"{key} {value}" for key, value in given_as.items() if value])
    ties = rows[["id", "rank", "score", "reason"]].rename(columns={"id": "source"}).assign(question=question)
    ties = ties.merge(pd.Series(work.ids[subjects], name="target"), how="cross")
    label = work.label_of(subjects[0])
    return Answer(rows, (Ties("SUGGESTED_FOR", PERSON, label, ties, about=("question", question)),), details)


def prepare(facts: Facts) -> None:
    work, line, usual = facts.work, facts.timeline, Team()
    if not work.labelled("Project", "Skill").any():
        return  # then there is nothing to join, and `team` is seldom asked
    scene, nobody = line.now, np.empty(0, int)
    _ = work.load, work.strength, work.required_by, work.tasks_in, work.skill_names, scene.dealings
    _ = nouns(work.graph), facts.knowledge.folder_skills, scene.teams(nobody), scene.all_closeness
    Candidates(
        work, line, quarrels_among(facts.graph, facts.adverse), scene.here, usual.method, usual.seed
    ).scorer()


def evaluate_team(facts: Facts, asked: EvaluateTeam) -> pd.DataFrame:
    """The methods and their baselines on the known people who next joined each project or area."""
    from graphdb_app.evaluation.team import backtest

    line = facts.timeline
    spans = checks.spans(asked.cuts, asked.days, 90, lambda: line.latest(TESTED_PERIODS))
    rows = backtest(line, spans, [*(asked.methods or METHODS.methods), *BASELINES], asked.seed)
    if rows.empty:
        raise Unanswerable(
            "There is nothing to test on: it takes dated tasks or memberships that show known people joining "
            "projects or areas after the cut, and at least 21 such joins when no --cut is given."
        )
    notes.note(
        f"Tested on {count(rows.attrs['joins'], 'join')}, in {count(rows.attrs['groups'], 'ranking')}."
    )
    return rows


def _groups(work: Work, join: str | None) -> Ints:
    """A project or, failing that, the areas with that text in their name."""
    if not join:
        return np.empty(0, int)
    if not work.labelled("Project", "Skill").any():
        raise Unanswerable("The graph has no projects or skills. Load some, or name the members with --with.")
    try:
        return np.array([find(work.graph, join, "Project")])
    except InputError as no_project:
        try:
            areas = find_skills(work.graph, join)
        except InputError as no_skill:
            raise (no_project if work.labelled("Project").any() else no_skill) from None
    notes.note(
        f"No one project is called {join!r}; using the work in {listing(work.graph.nodes['name'].iloc[areas])}."
    )
    return areas


def _skills_of_tasks(work: Work, groups: Ints, join: str) -> list[str]:
    needed = all_in_one_row(work.tasks_in[groups].indices, work.graph.size).sign() @ work.requires
    if not needed.nnz:
        raise Unanswerable(
            f"Nobody has worked in {join} yet. Say what it needs with --skills, or give --with."
        )
    notes.note(f"Nobody has worked in {join} yet, so a team is formed for the skills that its tasks require.")
    return list(work.graph.nodes["id"].iloc[largest_first(needed, 0)[:MOST_PARTS]])


def _team(pool: Candidates, shares: Floats) -> sparse.csr_array:
    return pool.as_team(np.flatnonzero(shares), shares[shares > 0])


def _places(pool: Candidates, shares: Floats, size: int | None) -> int:
    members = int(((shares > 0) & pool.scene.here).sum())
    if size and size <= members:
        raise InputError(
            f"The team has {people(members)} already. --size is the whole team's; --top counts rows."
        )
    return size - members if size else 0


def _best(scores: Floats, free: Bools, top: int) -> Ints:
    people = np.flatnonzero(free & (scores > 0))
    return np.asarray(best(pd.DataFrame({"person": people, "score": scores[people]}), top)["person"])


def _joiners(pool: Candidates, members: sparse.csr_array, skills: Names, top: int) -> Found:
    free = pool.eligible & outsiders(pool.scene, members)
    needs = needs_of(pool, skills, free) if skills else []
    if needs:
        free &= np.any([need.holders for need in needs], axis=0)
    scorer, details = pool.scorer()
    verdict = scorer.judge(members)
    scores = pool.unburdened(verdict.scores)
    chosen = _best(scores, free, top)
    evidence, drivers = Evidence(pool, members), dict(zip(chosen, verdict.drivers(chosen), strict=True))

    def reason(person: int) -> str:
        held = [need.told(evidence.past, pool.nodes[person]) for need in needs if need.holders[person]]
        untold = {kind: force for kind, force in drivers[person].items() if not (needs and kind == "skills")}
        return sentence([*held, evidence.reason(person, untold)])

    staying = members.indices[pool.scene.here[members.indices]]
    return pool.table(chosen, scores[chosen], reason, staying), details


def _replacements(pool: Candidates, leaver: int, shares: Floats, skills: Names, top: int) -> Found:
    """score = 0.6 · the share of the leaver's skills held + 0.4 · √(closeness, as a share of the closest's)."""
    name, node, free = pool.names[leaver], pool.nodes[leaver], pool.eligible & (shares == 0)
    if not shares.any():
        contacts = pool.scene.closeness
        shares[row(contacts, leaver)] = row_values(contacts, leaver) ** 2
        notes.note(f"No team is named, so those who stay are the people whom {name} has dealt with.")
    shares[leaver] = 0
    shares *= pool.scene.here
    if skills:
        free &= np.any([need.holders for need in needs_of(pool, skills, free)], axis=0)
    own = pool.work.strength[[node]].toarray()[0]
    held = pool.work.strength[pool.nodes]
    held.data = np.minimum(held.data, own[held.indices])
    held.eliminate_zeros()
    if not (own.any() or shares.any()):
        raise Unanswerable(
            f"{name} has no skills, finished tasks or colleagues on record to match anyone with."
        )
    match = held.sum(axis=1) / (own.sum() or 1)
    closeness: Floats = np.zeros(len(shares))
    details: dict[str, Any] = {}
    if shares.any():
        # `auto` learns who joins from outside, which says nothing of the colleagues who are candidates here.
        method = "ppr" if pool.method == "auto" else pool.method
        scorer, details = changed(pool, timeline=pool.timeline.without(node), method=method).scorer()
        closeness = scorer.score(_team(pool, shares))
        closeness = np.sqrt(closeness / (closeness[free].max(initial=0) or 1))
    if not (own.any() and shares.any()):
        notes.note(
            f"{name} has no {'colleagues left' if own.any() else 'skills on record'}, so that is not weighed."
        )
    scores = pool.unburdened(SKILL_WEIGHT * match + (1 - SKILL_WEIGHT) * closeness)
    chosen = _best(scores, free, top)
    evidence = Evidence(pool, sparse.csr_array(shares[None]))
    what = "experience" if evidence.past.folders[own > 0].any() else "skills"

    def reason(person: int) -> str:
        shared = listing(map(evidence.past.name, largest_first(held, person)), 2)
        skilled = f"matches {percent(match[person])} of {name}'s {what} ({shared})" if shared else ""
        lacking = f"has none of {name}'s {what}" * bool(own.any())
        return sentence([skilled or lacking, evidence.ties(person) or "no close tie to those who stay"])

    return pool.table(chosen, scores[chosen], reason, np.flatnonzero(shares)), details

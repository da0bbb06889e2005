"""Skills that the work needs, and that nobody or only one person who is here has."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    entries,
    entry,
    first_in_row,
    flipped,
    keep_rows,
    largest,
    row_max,
)
from graphdb_app.base.wording import count, listing, percent
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.organisation import Organisation
from graphdb_app.report.cover import REGULAR, learning, successors
from graphdb_app.report.findings.core import Finding, Naming, severity, verb, worst
from graphdb_app.report.study import Study
from graphdb_app.report.text import capitalised, part_of

LEAST_SHARE = 0.03
"""Without an open task, a skill matters from this share of the recent work, or of a sizeable project's."""
SIZEABLE = 20
"""In fresh tasks."""
MOSTLY = 0.8


def orphaned(study: Study, told: Collection[str]) -> Iterator[Finding]:
    """Not those that belong to a project that was `told` of already."""
    org, skills = study.org, _needed(study.org, holders=0)
    skills = skills[~skills["project"].isin(told) & ~org.here[skills["person"]]]
    for own, person, score, heir, why in _by_person(org, skills, 0.5, 0.9):
        say = Naming(org)
        yield Finding(
            kind="orphaned-skill",
            subject=org.ids[own[0]],
            severity=score,
            headline=f"Nobody who is still here knows {org.named(own, 2)}.",
            stake=_stake(org, own),
            evidence=(f"{say(person)} {_practice(org, person, own)}, and {say.absence(person)}.",),
            step=say.handing_over(org.names[own[0]], heir, why, person),
            people=say.people,
        )


def one_person(study: Study, told: Collection[tuple[str, str]]) -> Iterator[Finding]:
    """Not those of a project and a person whose ids were `told` of already."""
    org, skills = study.org, _needed(study.org, holders=1)
    pairs = zip(skills["project"], org.ids[skills["person"]], strict=True)
    skills = skills[np.array([pair not in told for pair in pairs], bool)]
    for own, person, score, heir, why in _by_person(org, skills, 0.3, 0.75):
        say, first = Naming(org), org.names[own[0]]
        others_tried = int(np.count_nonzero(org.here & (counts(org.practised[:, own]) > 0))) > 1
        step = f"Have {say(person)} teach {first} to someone new: nobody else has been near it."
        if heir >= 0:
            step = f"Pair {say(heir)} with {say(person)} on {first}. {say(heir)} {why}."
        yield Finding(
            kind="one-person-skill",
            subject=org.ids[person],
            severity=score,
            headline=f"Only {say(person)} knows {org.named(own, 2)}{' well' * others_tried}.",
            stake=_stake(org, own),
            evidence=(f"{say(person)} {_practice(org, person, own)}.",),
            step=step,
            people=say.people,
        )


def _needed(org: Organisation, holders: int) -> pd.DataFrame:
    """By skill: the `person` who knows or knew it, how much it is `needed`, and the `project` that it belongs to."""
    skills = np.flatnonzero(
        org.labelled("Skill") & ~org.knowledge.folder_skills & (counts(org.holders) == holders)
    )
    known = flipped(org.practised + REGULAR * org.declared)[skills]
    person = first_in_row(org.holders[skills] if holders else largest(known, 1))
    uses, waiting = flipped(keep_rows(org.requires, org.effort))[skills], (org.open @ org.requires)[skills]
    used_in = sparse.csr_array(uses @ org.in_project)
    main, effort = first_in_row(largest(used_in, 1)), org.effort @ org.in_project
    belongs = (main >= 0) & (row_max(used_in) >= MOSTLY * uses.sum(axis=1))
    share = np.maximum(org.demand[skills], row_max(used_in) / np.maximum(effort[main], SIZEABLE))
    needed = waiting + share / LEAST_SHARE
    project = np.where(belongs, org.ids[main], "")
    rows = pd.DataFrame({"person": person, "needed": needed, "project": project}, skills)
    # One task with a label is no sign of a skill. And without tasks, nothing tells what is needed.
    is_skill = entries(known, np.arange(len(skills)), person.clip(0)) >= REGULAR
    return rows[is_skill & ((needed >= 1) | (not org.requires.nnz))]


def _by_person(
    org: Organisation, skills: pd.DataFrame, least: float, most: float
) -> Iterator[tuple[Ints, int, float, int, str]]:
    """The skills of each of the worst few people, the severity, and who could learn the first and why."""
    skills = skills.sort_values("needed", ascending=False, kind="stable")
    needed = skills.groupby("person")["needed"].sum()
    scores: Floats = severity(least, most, needed.to_numpy(float), 5)
    chosen = worst(scores)
    persons = needed.index[chosen]
    owned = [skills.index[skills["person"] == person].to_numpy() for person in persons]
    heirs = successors(org, [learning(org, own[0], each) for own, each in zip(owned, persons, strict=True)])
    for own, person, score, heir in zip(owned, persons, scores[chosen], heirs, strict=True):
        yield own, person, score, *heir


def _stake(org: Organisation, skills: Ints) -> str:
    if not org.requires.nnz:
        return "No tasks with skills are loaded, so how much work is at stake is not known."
    tasks, it = counts(org.requires[:, skills]) > 0, verb(len(skills), "it", "them")
    used_in = (org.effort * tasks) @ org.in_project
    share, where = org.effort @ tasks / org.effort.sum(), ""
    if used_in.any():
        main = used_in.round(12).argmax()
        share, where = used_in[main] / (org.effort @ org.in_project)[main], f" on {org.names[main]}"
    work = f"{percent(share)} of the recent work{where}"
    if not (number := (waiting := tasks & org.open).sum()):
        return f"{capitalised(work)} needed {it}."
    need = f"{count(number, 'open ' + noun_for(org.graph, waiting))} {verb(number, 'needs', 'need')} {it}"
    return need + f", as does {work}" * bool(share >= LEAST_SHARE) + "."


def _practice(org: Organisation, person: int, skills: Ints) -> str:
    totals = org.finished @ org.requires
    return listing(
        f"did {part_of(done, totals[skill], 'finished task', 'the')} in {org.names[skill]}"
        if (done := entry(org.practised, person, skill))
        else f"is listed as knowing {org.names[skill]}"
        for skill in skills[:3]
    )

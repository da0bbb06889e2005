"""Who is worth naming, and who could take something over."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import counts, keep_columns, largest_first, row
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.record import YEAR
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.what_if.departure import MOST_TOPICS, NOBODY, Gap, topics_of
from graphdb_app.questions.what_if.successors import Successors

REGULAR = 3
"""With fewer commits and reviews than this, and no place on a staff list, someone only passed by."""
TRIFLE = 0.05
"""The same goes for so few tasks of other kinds, if they are under this share of the busiest person's."""
LATELY = 2 * YEAR


def passers_by(org: Organisation) -> Bools:
    """Nothing rests on them, and nobody should plan on them."""
    return org.graph.once(("report", "passers-by", REGULAR, TRIFLE), lambda: _with_few(org, org.tasks))


def regulars(org: Organisation) -> Bools:
    """Who could be asked to take something over. One recent commit does not bring back someone from long ago."""
    lately = org.tasks & ~(org.finished_at < org.recency.now - LATELY)
    visitors = org.graph.once(("report", "visitors", REGULAR, TRIFLE, LATELY), lambda: _with_few(org, lately))
    return np.asarray(org.here & ~visitors & ~passers_by(org))


def _with_few(org: Organisation, tasks: Bools) -> Bools:
    parts = keep_columns((org.assigned + org.ties("REVIEWED", (PERSON,), ("Task",))).sign(), tasks)
    number, in_code = counts(parts), parts @ (counts(org.knowledge.files.changed) > 0) > 0
    few = (number > 0) & (number < REGULAR) & (in_code | (number < TRIFLE * number.max()))
    return np.asarray(few & ~on_staff(org))


def on_staff(org: Organisation) -> Bools:
    return np.asarray(counts(org.member_of) + counts(org.reports_to) + counts(org.declared) > 0)


def unfinished(org: Organisation) -> Bools:
    """What needs someone to look after it: open tasks, processes and open risks."""
    return np.asarray(org.open | org.labelled("Process", "Risk") & ~org.closed)


def last_on(org: Organisation, tasks: Ints) -> tuple[Ints, Ints]:
    """The three who had the most of these tasks and are not here, and how many each had."""
    who, number = np.unique(org.owners[tasks].indices, return_counts=True)
    order = np.argsort(-number, kind="stable")
    order = order[~org.here[who[order]] & ~passers_by(org)[who[order]]][:3]
    return who[order], number[order]


# Each of these gaps is of the kind "skill": what is wanted is someone who can do the work, not someone to lead it.


def running(org: Organisation, project: int, tasks: Ints, leavers: Ints) -> Gap:
    """A project takes knowing it, and the skills that its tasks need most."""
    needed = (org.effort[tasks] @ org.requires[tasks]) * ~org.knowledge.folder_skills
    skills = np.flatnonzero(needed)
    skills = skills[np.argsort(-needed[skills].round(12), kind="stable")[:3]]
    return Gap("skill", project, leavers, "", np.array([project]), skills)


def learning(org: Organisation, skill: int, person: int) -> Gap:
    """Someone who shares the person's other skills has the shortest way to this one."""
    related = largest_first(org.strength, person)
    return Gap("skill", skill, np.array([person]), "", np.array([skill]), related[related != skill][:3])


def taking_on(org: Organisation, things: Ints, *leavers: int) -> Gap:
    """Tasks, processes or risks take knowing what they need, and the projects that they are in."""

    def of(*matrices: sparse.csr_array) -> list[Ints]:
        return [row(matrix, each) for matrix in matrices for each in things[:MOST_TOPICS]]

    needed = np.unique(np.concatenate([*of(org.requires, org.affects), things[~org.tasks[things]]]))
    setting = np.unique(np.concatenate(of(org.in_project, org.threatens)))
    return Gap("skill", things[0], np.array(leavers, int), "", needed, setting)


def successors(org: Organisation, gaps: Sequence[Gap]) -> list[tuple[int, str]]:
    """For each gap, the best placed person (or -1) and why, as `what-if --leaves` chooses them."""
    if not gaps:
        return []
    candidates, leavers = regulars(org), np.concatenate([gap.leavers for gap in gaps])
    if not org.here[leavers].all():  # or nobody would count as having worked with them
        org = Organisation(org, org.adverse, also_here=leavers)
    # What never had an owner stands in for one. It has no team and no contacts.
    described = [
        topics_of(org, gap if len(gap.leavers) else gap._replace(leavers=np.array([gap.node])))
        for gap in gaps
    ]
    wanted = np.zeros(org.graph.size, bool)
    wanted[np.concatenate([NOBODY, *(topics for topics, _ in described)])] = True
    chooser = Successors(org, candidates, wanted)
    chosen = [
        chooser.choose(gap.kind, topics, weights, np.concatenate([gap.leavers, gap.barred]))
        for gap, (topics, weights) in zip(gaps, described, strict=True)
    ]
    return [(heir, why.removeprefix(f"{org.names[heir]} ")) for heir, why in chosen]

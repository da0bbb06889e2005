"""What some people's departure would leave uncovered, and who could take each thing over."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Ints, also_in
from graphdb_app.base.matrices import (
    all_in_one_row,
    counts,
    keep_columns,
    largest_first,
    row,
)
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, people, sentence
from graphdb_app.facts.nouns import counted, noun_for
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import tasks_held_up
from graphdb_app.questions.what_if.code import exposed_areas
from graphdb_app.questions.what_if.splits import cut_off_groups
from graphdb_app.questions.what_if.successors import Successors

NOBODY = np.empty(0, np.int32)
ITSELF, SETTING, LEAVER, TEAM = 3.0, 1.0, 1.0, 0.5
"""How much it counts for a successor to know the thing itself, its setting, the leaver and the leaver's team."""
MOST_TOPICS = 20


class Gap(NamedTuple):
    kind: str
    node: int
    leavers: Ints
    reason: str
    itself: Ints = NOBODY
    setting: Ints = NOBODY
    barred: Ints = NOBODY


def uncovered(org: Organisation, leaving: Bools, candidates: Bools) -> pd.DataFrame:
    """`org` counts those who are leaving as still here."""
    gaps = [*_owned(org, leaving), *_skills(org, leaving), *_reports(org, leaving), *_groups(org, leaving)]
    described = [topics_of(org, gap) for gap in gaps]
    wanted = np.zeros(org.graph.size, bool)
    wanted[np.concatenate([NOBODY, *(topics for topics, _ in described)])] = True
    successors, found = Successors(org, candidates, wanted), []
    if len(org.areas):
        found += [("area", *each) for each in exposed_areas(org, leaving, candidates)]
    for gap, (topics, weights) in zip(gaps, described, strict=True):
        heir, why = successors.choose(gap.kind, topics, weights, gap.barred)
        found.append((gap.kind, gap.node, gap.leavers, heir, sentence([gap.reason, why])))
    ids, names = org.ids, org.names
    rows = [
        (
            kind,
            ids[node],
            names[node],
            [*ids[leavers]],
            *((ids[heir], names[heir]) if heir >= 0 else (None, None)),
            reason,
        )
        for kind, node, leavers, heir, reason in found
    ]
    return pd.DataFrame(
        rows, columns=["kind", "id", "name", "leavers", "successor", "successor_name", "reason"]
    )


def topics_of(org: Organisation, gap: Gap) -> tuple[Ints, list[float]]:
    teams = np.concatenate([row(org.member_of, each) for each in gap.leavers[:MOST_TOPICS]])
    weights: dict[int, float] = {}
    for nodes, weight in ((gap.itself, ITSELF), (gap.setting, SETTING), (gap.leavers, LEAVER), (teams, TEAM)):
        for node in nodes[:MOST_TOPICS].tolist():
            weights[node] = weights.get(node, 0) + weight / min(len(nodes), MOST_TOPICS)
    return np.array(list(weights)), list(weights.values())


def _theirs(by_person: sparse.csr_array, leaving: Bools) -> Ints:
    """The columns in which any leaver has an entry."""
    return np.unique(by_person[np.flatnonzero(leaving)].indices)


def _resting_on_them(things: Ints, people: sparse.csr_array, leaving: Bools) -> dict[int, Ints]:
    """The things whose people all leave, and those people. `people` has a row for each thing."""
    going = counts(keep_columns(people, leaving))
    return {
        int(things[at]): row(people, at)
        for at in np.flatnonzero((going > 0) & (going == counts(people))).tolist()
    }


def _owned(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    """Open tasks, processes, open risks and projects whose every remaining owner leaves."""
    things, projects = (
        each[~org.closed[each]] for each in (_theirs(org.owned, leaving), _theirs(org.involved_in, leaving))
    )
    orphaned = _resting_on_them(things, keep_columns(org.owners[things], org.here), leaving)
    deserted = _resting_on_them(projects, org.involvement_of(projects), leaving)
    of_label = defaultdict[str, list[int]](list)
    for thing in sorted({*orphaned, *deserted}):
        of_label[org.label_of(thing)].append(thing)
    for project in of_label["Project"]:
        leavers = deserted[project] if project in deserted else orphaned[project]
        reason = "nobody else is on it" if project in deserted else f"led by {org.named(leavers)}"
        yield Gap("project", project, leavers, reason, itself=np.array([project]))
    for process in of_label["Process"]:
        needing = row(org.affected_by, process)
        needing = needing[org.open[needing]]
        reason = f"owned by {org.named(orphaned[process])}"
        reason += f" and affected by {counted(org.graph, needing, 'open')}" * bool(len(needing))
        yield Gap("process", process, orphaned[process], reason, itself=np.array([process]))
    for risk in of_label["Risk"]:
        struck = row(org.threatens, risk)
        areas = np.unique(np.concatenate([struck[~org.tasks[struck]], org.in_project[struck].indices]))
        reason = f"owned by {org.named(orphaned[risk])}" + f"; threatens {org.named(struck)}" * bool(
            len(struck)
        )
        yield Gap("risk", risk, orphaned[risk], reason, itself=areas)
    yield from _tasks(org, {task: orphaned[task] for task in of_label["Task"] if org.open[task]})


def _tasks(org: Organisation, assignees: dict[int, Ints]) -> Iterator[Gap]:
    tasks = np.array(list(assignees), int)
    waiting, due = tasks_held_up(org, tasks), org.due[tasks]
    for at in np.lexsort((due, -waiting)):
        task, noun = int(tasks[at]), noun_for(org.graph, tasks[[at]])
        clauses = [
            f"assigned to {org.named(assignees[task])}",
            "" if np.isnan(due[at]) else f"due {day(due[at])}",
            f"holds up {count(waiting[at], f'open {noun}')}" if waiting[at] else "",
        ]
        itself = np.concatenate([row(org.requires, task), row(org.affects, task)])
        yield Gap("task", task, assignees[task], sentence(clauses), itself, row(org.in_project, task))


def _skills(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    skills = _theirs(org.strength, leaving)
    holders = _resting_on_them(skills, org.holders_of(skills), leaving)
    if not len(skills := np.array(list(holders), int)):
        return
    needing = keep_columns(org.required_by[skills], org.open)
    used_in = keep_columns(org.required_by[skills], org.effort) @ org.in_project
    for at in np.lexsort((-org.demand[skills].round(12), -counts(needing))):
        skill = int(skills[at])
        leavers = holders[skill]
        done = also_in(org.assigned[leavers].indices, row(org.required_by, skill))
        done, waiting = done[org.finished[done]], row(needing, at)
        clauses = [
            f"known only to {org.named(leavers)}"
            + f" ({counted(org.graph, done, 'finished')})" * bool(len(done)),
            f"needed by {counted(org.graph, waiting, 'open')}" if len(waiting) else "",
        ]
        # Someone who shares the leaver's other skills has the shortest way to this one.
        related = largest_first(org.strength, leavers[0])
        setting = np.concatenate([largest_first(used_in, at)[:1], related[related != skill][:3]])
        yield Gap("skill", skill, leavers, sentence(clauses), np.array([skill]), setting)


def _reports(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    staying = org.here & ~leaving
    for manager in np.flatnonzero(leaving).tolist():
        theirs = row(org.reports, manager)
        if len(theirs := theirs[staying[theirs]]):
            theirs = theirs[counts(keep_columns(org.reports_to[theirs], staying)) == 0]
        if len(theirs):
            reason = f"{people(len(theirs))} would have no manager: {org.named(theirs)}"
            barred = org.reports[theirs].indices
            yield Gap("reports", manager, np.array([manager]), reason, setting=theirs, barred=barred)


def _groups(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    groups, outsiders = cut_off_groups(org, leaving), np.zeros(len(leaving), bool)
    outsiders[np.concatenate([NOBODY, *groups])] = True
    for group in groups:
        ties = org.closeness_of(group)
        leavers = np.unique(ties.indices[leaving[ties.indices]])
        teams = largest_first(all_in_one_row(org.member_of[group].indices, len(leaving)), 0)
        group = group[np.argsort(-ties.sum(axis=1).round(9), kind="stable")]
        reason = (
            f"{org.named(group)} would be cut off, being tied to the rest only through {org.named(leavers)}"
        )
        size = f"a group of {len(group):,}: " * (len(group) > 1)
        # The successor is a new way in for them, so cannot be one of those who are cut off.
        beside = org.closeness_of(leavers).indices
        barred = np.concatenate([group, beside[outsiders[beside]]])
        yield Gap("group", group[0], leavers, size + reason, setting=teams, barred=barred)

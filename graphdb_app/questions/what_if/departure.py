"""What some people's departure would leave uncovered, and who could take each thing over."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import counts, entry, flipped, keep_columns, keep_rows, largest_first, row
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, people, sentence
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import Network
from graphdb_app.graph.dates import dates
from graphdb_app.questions.what_if.code import exposed_areas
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
    described = [_topics(org, gap) for gap in gaps]
    wanted = np.isin(
        np.arange(org.graph.size), np.concatenate([NOBODY, *(topics for topics, _ in described)])
    )
    successors, found = Successors(org, candidates, wanted), []
    if len(org.areas):
        found += [("area", *each) for each in exposed_areas(org, leaving, candidates)]
    for gap, (topics, weights) in zip(gaps, described, strict=True):
        heir, why = successors.choose(gap.kind, topics, weights, gap.barred)
        found.append((gap.kind, gap.node, gap.leavers, heir, sentence([gap.reason, why])))
    ids, names = (np.append(each, np.array([None])) for each in (org.ids, org.names))  # -1 is nobody
    rows = [
        (kind, ids[node], names[node], [*ids[leavers]], ids[heir], names[heir], reason)
        for kind, node, leavers, heir, reason in found
    ]
    return pd.DataFrame(
        rows, columns=["kind", "id", "name", "leavers", "successor", "successor_name", "reason"]
    )


def _topics(org: Organisation, gap: Gap) -> tuple[Ints, list[float]]:
    teams = np.concatenate([row(org.member_of, each) for each in gap.leavers[:MOST_TOPICS]])
    weights: dict[int, float] = {}
    for nodes, weight in ((gap.itself, ITSELF), (gap.setting, SETTING), (gap.leavers, LEAVER), (teams, TEAM)):
        for node in nodes[:MOST_TOPICS].tolist():
            weights[node] = weights.get(node, 0) + weight / min(len(nodes), MOST_TOPICS)
    return np.array(list(weights)), list(weights.values())


def _owned(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    """Open tasks, processes, open risks and projects whose every remaining owner leaves."""
    owners, project_members = org.owners_here, org.involvement
    orphaned = (counts(owners) > 0) & (owners @ ~leaving == 0) & ~org.closed
    deserted = (counts(project_members) > 0) & (project_members @ ~leaving == 0) & ~org.closed
    for project in np.flatnonzero(org.labelled("Project") & (orphaned | deserted)).tolist():
        leavers = row(project_members if deserted[project] else owners, project)
        reason = "nobody else is on it" if deserted[project] else f"led by {org.named(leavers)}"
        yield Gap("project", project, leavers, reason, itself=np.array([project]))
    needing = keep_rows(org.affects, org.open).sum(axis=0)
    for process in np.flatnonzero(org.labelled("Process") & orphaned).tolist():
        reason = f"owned by {org.named(row(owners, process))}"
        reason += f" and affected by {count(needing[process], 'open task')}" * bool(needing[process])
        yield Gap("process", process, row(owners, process), reason, itself=np.array([process]))
    for risk in np.flatnonzero(org.labelled("Risk") & orphaned).tolist():
        struck = row(org.threatens, risk)
        areas = np.unique(np.concatenate([struck[~org.tasks[struck]], org.in_project[struck].indices]))
        reason = f"owned by {org.named(row(owners, risk))}" + f"; threatens {org.named(struck)}" * bool(
            len(struck)
        )
        yield Gap("risk", risk, row(owners, risk), reason, itself=areas)
    tasks, due = np.flatnonzero(org.open & orphaned), dates(org.graph, "due")
    if not len(tasks):
        return
    waiting = counts(Network(org).waiting_for(org.matrix(tasks, tasks))[0])
    for task in tasks[np.lexsort((due[tasks], -waiting[tasks]))]:
        clauses = [
            f"assigned to {org.named(row(owners, task))}",
            "" if np.isnan(due[task]) else f"due {day(due[task])}",
            f"holds up {count(waiting[task], 'open task')}" if waiting[task] else "",
        ]
        itself = np.concatenate([row(org.requires, task), row(org.affects, task)])
        yield Gap("task", task, row(owners, task), sentence(clauses), itself, row(org.in_project, task))


def _skills(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    skills = np.flatnonzero(org.labelled("Skill") & (counts(org.holders) > 0) & (org.holders @ ~leaving == 0))
    needing = keep_rows(org.requires, org.open).sum(axis=0)
    used_in = flipped(keep_rows(org.requires, org.effort)) @ org.in_project
    for skill in skills[np.lexsort((-org.demand[skills].round(12), -needing[skills]))]:
        leavers = row(org.holders, skill)
        done = sum(entry(org.practised, each, skill) for each in leavers)
        clauses = [
            f"held only by {org.named(leavers)}" + f" ({count(done, 'finished task')})" * bool(done),
            f"needed by {count(needing[skill], 'open task')}" if needing[skill] else "",
        ]
        # Someone who shares the leaver's other skills has the shortest way to this one.
        related = largest_first(org.strength, leavers[0])
        setting = np.concatenate([largest_first(used_in, skill)[:1], related[related != skill][:3]])
        yield Gap("skill", skill, leavers, sentence(clauses), np.array([skill]), setting)


def _reports(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    staying, reports_of = org.here & ~leaving, flipped(org.reports_to)
    reports = flipped(keep_rows(org.reports_to, staying & (org.reports_to @ staying == 0)))
    for manager in np.flatnonzero(leaving & (counts(reports) > 0)).tolist():
        theirs = row(reports, manager)
        reason = f"{people(len(theirs))} would have no manager: {org.named(theirs)}"
        yield Gap(
            "reports", manager, np.array([manager]), reason, setting=theirs, barred=reports_of[theirs].indices
        )


def _groups(org: Organisation, leaving: Bools) -> Iterator[Gap]:
    """Where a component falls apart, every piece but the largest is cut off."""
    ties = org.closeness
    before = connected_components(ties, directed=False)[1]
    after = connected_components(keep_rows(keep_columns(ties, ~leaving), ~leaving), directed=False)[1]
    affected = np.flatnonzero(np.isin(before, before[leaving]) & ~leaving)
    pieces = pd.DataFrame({"before": before[affected], "after": after[affected]}).value_counts().sort_index()
    pieces = pieces.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    members, strength = org.matrix(after[affected], affected), ties.sum(axis=1)
    cut_off = pieces["after"][pieces["before"].duplicated()].to_numpy()
    outsiders, through = np.isin(after, cut_off), members @ keep_columns(ties, leaving)
    near = members @ org.member_of
    for piece in cut_off:
        group, leavers = row(members, piece), np.sort(row(through, piece))
        group = group[np.argsort(-strength[group].round(9), kind="stable")]
        reason = (
            f"{org.named(group)} would be cut off, being tied to the rest only through {org.named(leavers)}"
        )
        size = f"a group of {len(group):,}: " * (len(group) > 1)
        # The successor is a new way in for them, so cannot be one of those who are cut off.
        barred = np.concatenate([group, *(row(ties, each)[outsiders[row(ties, each)]] for each in leavers)])
        yield Gap(
            "group", group[0], leavers, size + reason, setting=largest_first(near, piece), barred=barred
        )

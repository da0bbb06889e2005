"""Open work that is late, blocked, without an owner, or handed over between people who never talk."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import counts, flipped, keep_rows, largest_first, row
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.presence import roster
from graphdb_app.questions.plan.answer import Plans
from graphdb_app.report.cover import REGULAR, successors, taking_on, unfinished
from graphdb_app.report.findings.core import OF_A_KIND, Finding, Nameless, Naming, severity, verb, worst
from graphdb_app.report.study import Study

SEVERAL = 3
"""Overdue tasks that hold up nothing are a finding from this many."""


def stranded(study: Study, told: Collection[str]) -> Iterator[Finding]:
    """Open work whose owners are all gone, outside the projects that were `told` of already."""
    org = study.org
    things = (
        unfinished(org)
        & (counts(org.owners_here) == 0)
        & (org.in_project @ pd.Index(org.ids).isin(told) == 0)
    )
    left_by = flipped(keep_rows(org.owners, things))
    # An open pull request of someone who passed by is nobody's plan.
    counted = (roster(org).status == "left") | (org.assigned @ org.finished >= REGULAR)
    scores = severity(0.5, 0.85, counts(left_by), 5) * (counted & (counts(left_by) > 0))
    leavers = worst(scores)
    gaps = [taking_on(org, row(left_by, each), each) for each in leavers]
    for person, (heir, why) in zip(leavers, successors(org, gaps), strict=True):
        say, own = Naming(org), row(left_by, person)
        it = verb(len(own), "it", "them")
        yield Finding(
            kind="stranded-work",
            subject=org.ids[person],
            severity=scores[person],
            headline=f"{described(org, own)} {verb(len(own), 'is', 'are')} still with {say(person)}, "
            f"who {say.absence(person)}.",
            stake=f"Nobody who is here looks after {it}.",
            evidence=(f"{verb(len(own), 'It is', 'They are')} {_quoted(org, own)}.",),
            step=say.handing_over("this work", heir, why, person),
            people=say.people,
        )


def late(study: Study, told: Collection[str]) -> Iterator[Finding]:
    """One for each project that was not `told` of already, about its overdue task that holds up the most."""
    if not (plans := study.plans):
        return
    org, reach = plans.org, plans.reach
    overdue, found = plans.overdue & ~plans.schedule.is_parent, []
    for project in np.flatnonzero((plans.schedule.members @ overdue > 0) & _shown(study, plans)).tolist():
        tasks = row(plans.schedule.members, project)
        tasks, path = tasks[overdue[tasks]], {task for task, _ in plans.paths.get(project, ())}
        delays = np.array([not path.isdisjoint([task, *row(reach.tasks, task).tolist()]) for task in tasks])
        tasks = tasks[np.lexsort((plans.due[tasks], -reach.size[tasks], ~delays))]
        held_up = reach.size[tasks[0]]
        if org.ids[project] not in told and (delays.any() or held_up or len(tasks) >= SEVERAL):
            bounds = (0.55, 0.9) if delays.any() else (0.25, 0.55)
            found.append(
                (float(severity(*bounds, held_up + len(tasks) / 4, 10)), project, tasks, bool(delays.any()))
            )
    found = sorted(found, key=lambda each: -each[0])[:OF_A_KIND]
    gaps = [taking_on(org, tasks[:1], *row(org.owners, tasks[0])) for _, _, tasks, _ in found]
    # The plan counts silent people as still there, but no step may lean on them.
    present = study.plan_facts.organisation()
    for each, heir in zip(found, successors(present, gaps), strict=True):
        yield _late(plans, present, *each, *heir)


def _late(
    plans: Plans,
    org: Organisation,
    score: float,
    project: int,
    tasks: Ints,
    delays: bool,
    heir: int,
    why: str,
) -> Finding:
    say, name, task = Naming(org), org.names[project], tasks[0]
    title, held_up = _quoted(org, tasks[:1]), row(plans.reach.tasks, task)
    days = count(max(plans.schedule.now // DAY - plans.due[task] // DAY, 1), "day")
    owners, waiting = row(org.owners_here, task), largest_first(plans.reach.people, task)
    waiting = waiting[org.here[waiting] & ~np.isin(waiting, owners)]
    number = f"{name} has {count(len(tasks), 'overdue ' + noun_for(org.graph, tasks))}"
    is_critical = any(task == each for each, _ in plans.paths.get(project, ()))
    stake = f"Nothing waits for {verb(len(tasks), 'it', 'them')}, but the plan's dates no longer hold."
    if delays:
        stake = "It is on the critical path" if is_critical else "The critical path waits for it"
        stake += f", and it holds up {described(org, held_up)}." if len(held_up) else "."
    elif len(held_up):
        stake = f"{title} holds up {described(org, held_up)}."
    evidence = [f"{title} was due on {day(plans.due[task])}, and is still open on {day(plans.schedule.now)}."]
    if len(tasks) > 1:
        evidence.append(f"Also overdue: {_quoted(org, tasks[1:], 2)}.")
    if len(owners):
        step = f"Agree on a new date for {title} with {say(owners)}"
        step += f", and tell {say(waiting)}." if len(waiting) else "."
        step += f" For help, ask {say(heir)}, who {why}." if heir >= 0 else ""
    else:
        former = [f"It is with {say(each)}, who {say.absence(each)}." for each in row(org.owners, task)[:1]]
        evidence[1:1] = former or ["Nobody is assigned to it."]
        step = say.handing_over(title, heir, why, *row(org.owners, task))
    return Finding(
        kind="late",
        subject=org.ids[project],
        project=org.ids[project],
        severity=score,
        headline=f"{title} is {days} late, and delays {name}." if delays else f"{number}.",
        stake=stake,
        evidence=tuple(evidence),
        step=step,
        people=say.people,
        nameless=Nameless(
            f"{number}.",
            "Its critical path is delayed, and with it the end." if delays else "Its dates no longer hold.",
            f"Go through the overdue work of {name} with its lead, and agree on new dates.",
        ),
    )


def cycles(study: Study) -> Iterator[Finding]:
    if not (plans := study.plans):
        return
    org = study.plan_facts.organisation()
    within = flipped(keep_rows(plans.cycles_of, _shown(study, plans)))
    scores = severity(0.5, 0.75, counts(plans.cycles), 3) * (counts(within) > 0)
    for cycle in worst(scores):
        say, tasks, project = Naming(org), row(plans.cycles, cycle), row(within, cycle)[0]
        owners = np.unique(org.owners_here[tasks].indices)
        waits = verb(len(tasks), "waits for itself", "wait for each other")
        headline = f"In {org.names[project]}, {described(org, tasks)} {waits}."
        stake, step = "As the plan stands, none of this can finish.", "decide which dependency to drop."
        yield Finding(
            kind="cycle",
            subject=org.ids[project],
            project=org.ids[project],
            severity=scores[cycle],
            headline=headline,
            stake=stake,
            evidence=(f"The loop runs through {_quoted(org, tasks, 5)}.",),
            step=f"Have {say(owners) or 'its lead'} {step}",
            people=say.people,
            nameless=Nameless(headline, stake, f"Have its lead {step}"),
        )


def should_talk(study: Study) -> Iterator[Finding]:
    """Handovers between people who never had contact: by pair of teams or, within a team, by pair of people."""
    if not (plans := study.plans) or plans.handovers.empty:
        return
    org, teams = study.plan_facts.organisation(), study.teams
    rows = plans.handovers[org.here[plans.handovers["person"]] & org.here[plans.handovers["other"]]]
    ends = rows[["person", "other"]].to_numpy()
    team = teams.of[study.ids.get_indexer(org.ids[ends.ravel()])].reshape(-1, 2)
    across = (team[:, 0] != team[:, 1]) & (team >= 0).all(axis=1)
    pair = np.sort(np.where(across[:, None], team, ends), axis=1)
    rows = rows.assign(across=across, low=pair[:, 0], high=pair[:, 1], urgency=1 + 2 * (rows["slack"] == 0))
    grouped = rows[across | (not study.groups_only)].groupby(["across", "low", "high"])
    urgency = grouped["urgency"].sum()
    scores = severity(0.25, 0.65, urgency.to_numpy(float), 4)
    for at in worst(scores):
        of_teams, *sides = urgency.index[at]
        say, own = Naming(org), grouped.get_group(urgency.index[at])
        who = listing(teams.names[side] for side in sides) if of_teams else say(np.array(sides))
        waiting, tight = np.unique(own["task"]), own["task"][own["slack"] == 0].nunique()
        stake = f"{described(org, waiting)} {verb(len(waiting), 'depends', 'depend')} on a handover between "
        stake += "people who have no tie." + f" For {tight:,}, there is no time to spare." * bool(tight)
        first = own.iloc[0]
        yield Finding(
            kind="should-talk",
            subject=who,
            severity=scores[at],
            headline=f"{who} should talk.",
            stake=stake,
            evidence=tuple(
                f"“{org.names[each.task]}” ({say(each.person)}) waits for "
                f"“{org.names[each.awaited]}” ({say(each.other)})."
                for each in own.head(3).itertuples()
            ),
            step=f"Bring {say(first['person'])} and {say(first['other'])} together to agree on the handover of "
            f"“{org.names[first['awaited']]}”.",
            people=say.people,
            nameless=Nameless(f"{who} should talk.", stake, "Have both teams go through their handovers.")
            if of_teams
            else None,
        )


def described(org: Organisation, things: Ints) -> str:
    """`3 open issues and 1 process`."""
    tasks = things[org.tasks[things]]
    parts = {
        ("open " + noun_for(org.graph, tasks), ""): len(tasks),
        ("process", "processes"): org.labelled("Process")[things].sum(),
        ("risk", ""): org.labelled("Risk")[things].sum(),
    }
    return listing(count(number, *noun) for noun, number in parts.items() if number)


def _quoted(org: Organisation, things: Ints, most: int = 3) -> str:
    return listing((f"“{name}”" for name in org.names[things]), most)


def _shown(study: Study, plans: Plans) -> np.ndarray:
    """The projects that are large enough for this page."""
    enough = counts(study.plan_facts.organisation().involvement) >= study.smallest
    return np.asarray(plans.org.labelled("Project") & (enough | (not study.groups_only)))

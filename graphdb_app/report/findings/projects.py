"""Projects that nobody is left on, and those that rest on a few people."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import counts
from graphdb_app.base.wording import count, people
from graphdb_app.facts.nouns import noun_for
from graphdb_app.report.cover import last_on, passers_by
from graphdb_app.report.exposure import with_successors
from graphdb_app.report.findings import code
from graphdb_app.report.findings.core import Finding, Nameless, Naming, severity, verb, worst
from graphdb_app.report.study import Study
from graphdb_app.report.text import capitalised, part_of

FEWEST_TASKS = 5
"""A project with fewer has too little in it to rest on anyone."""
FEW, MANY = 3, 3
"""To rest on a few is a finding with this many times as many members. Two of three is only a small team."""


def orphaned(study: Study) -> Iterator[Finding]:
    org, rows = study.org, _current(study)
    rows = rows[(rows["bus_factor"] == 0) & ((rows["open"] > 0) | (rows["tasks"] >= FEWEST_TASKS))]
    idle = np.where(rows["has_code"], severity(0.5, 0.9, rows["effort"].to_numpy(), 10), 0.3)
    scores = np.where(rows["open"] > 0, severity(0.85, 1, rows["open"].to_numpy(), 5), idle)
    for project, tasks, gap, heir, why in with_successors(
        org, rows.assign(severity=scores).iloc[worst(scores)]
    ):
        who, done = last_on(org, tasks)
        if not len(who):  # nobody has begun it
            continue
        say, name, overdue = Naming(org), project.name, study.troubles(project.id)["late"]
        stake = "If it needs a change, nobody knows how it works."
        if project.open:
            waiting = count(project.open, "open " + noun_for(org.graph, tasks[org.open[tasks]]))
            stake = f"{waiting} {verb(project.open, 'has', 'have')} nobody who knows the work"
            stake += f", and {overdue:,} {verb(overdue, 'is', 'are')} overdue." if overdue else "."
        evidence = [
            f"{say(person)} had {part_of(number, len(tasks), noun_for(org.graph, tasks))}, "
            f"and {say.absence(person)}."
            for person, number in zip(who, done, strict=True)
        ]
        if len(lost := gap.setting[counts(org.holders)[gap.setting] == 0]):
            evidence.append(f"Nobody who is here knows {org.named(lost)}.")
        headline = f"Nobody who knows {name} is still here."
        yield Finding(
            kind="orphaned-project",
            subject=project.id,
            project=project.id,
            severity=project.severity,
            headline=headline,
            stake=stake,
            evidence=tuple(evidence),
            step=say.handing_over(name, heir, why, *who),
            people=say.people,
            nameless=Nameless(headline, stake, f"Give {name} an owner, or close it."),
        )


def exposed(study: Study) -> Iterator[Finding]:
    org, rows = study.org, _current(study)
    few = (rows["bus_factor"] == 1) | rows["bus_factor"].between(2, FEW) & (
        rows["size"] >= MANY * rows["bus_factor"]
    )
    rows = rows[few & (rows["tasks"] >= FEWEST_TASKS)]
    at_stake = (rows["effort"] + rows["open"]).to_numpy(float)
    scores = np.where(
        rows["bus_factor"] == 1,
        severity(0.45, 0.8, at_stake, 15),
        severity(0.4, 1, at_stake, 30) / rows["bus_factor"],
    )
    for project, tasks, gap, heir, why in with_successors(
        org, rows.assign(severity=scores).iloc[worst(scores)]
    ):
        if not passers_by(org)[gap.leavers].all():
            yield _exposed(study, project, gap.leavers, tasks, heir, why)


def _exposed(study: Study, project: Any, key: Ints, tasks: Ints, heir: int, why: str) -> Finding:
    org, name, folders = study.org, project.name, study.folders
    say = Naming(org)
    who = say(key)
    if len(areas := code.held_only_by(folders, project.Index, key)):
        evidence, step = code.evidence(folders, areas, say), code.pairings(folders, areas, say, key)
    else:
        had = org.assigned[key][:, tasks]
        evidence = tuple(
            f"{say(person)} has had {part_of(number, len(tasks), noun_for(org.graph, tasks))}"
            + f", of which {waiting:,.0f} {verb(waiting, 'is', 'are')} open" * bool(waiting)
            + "."
            for person, number, waiting in zip(key, had.sum(axis=1), had @ org.open[tasks], strict=True)
            if number
        )
        step = f"Bring someone else into {name}: nobody but {who} has been near it."
        if heir >= 0:
            step = f"Have {say(heir)} share the next work on {name} with {say(key[0])}. {say(heir)} {why}."
    return Finding(
        kind="one-person-project" if len(key) == 1 else "exposed-project",
        subject=project.id,
        project=project.id,
        severity=project.severity,
        headline=f"{name} rests on {who}{' alone' * (len(key) == 1)}.",
        stake=capitalised(project.reason.partition("; ")[0]) + ".",
        evidence=evidence,
        step=step,
        people=say.people,
        nameless=Nameless(
            f"{name} rests on {people(len(key))}.",
            "Without them, most of its work would have nobody who knows it.",
            f"Ask the people of {name} what only a few of them can do, and pair on that.",
        ),
    )


def _current(study: Study) -> pd.DataFrame:
    rows = study.projects
    return rows[~rows["dormant"] & (rows["size"] >= study.smallest)]

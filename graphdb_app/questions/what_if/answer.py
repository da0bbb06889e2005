"""What a departure would expose or, with no one named, where the organisation rests on the fewest people."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.matrices import counts, keep_columns, row
from graphdb_app.base.wording import listing, people, percent
from graphdb_app.catalogue.organisation import WhatIf
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.nouns import nouns
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.cover import prepare_code
from graphdb_app.facts.presence import listed
from graphdb_app.facts.schedule import tasks_held_up
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import Names
from graphdb_app.questions.answer import Answer, NodeValues, Ties
from graphdb_app.questions.what_if.bus_factor import bus_factors, exposed
from graphdb_app.questions.what_if.departure import uncovered
from graphdb_app.questions.what_if.splits import spanning_forest


def what_if(facts: Facts, asked: WhatIf) -> Answer:
    """`among` limits the successors, and `top` the rows of each `kind`."""
    if not facts.work.labelled(PERSON).any():
        raise Unanswerable("`what-if` needs people. Load a people table, or an edge list between people.")
    if asked.leaves:
        answer = _departure(facts, asked.leaves, asked.among)
    elif asked.among:
        raise InputError("--among limits the successors of those who leave, so it needs --leaves.")
    else:
        facts.knowledge.warn_of_short_histories()
        answer = _weak_spots(facts.organisation())
    rows = answer.rows.groupby("kind").head(asked.top).reset_index(drop=True) if asked.top else answer.rows
    return Answer(rows, answer.stored)


def prepare(facts: Facts) -> None:
    org = facts.organisation()
    _ = (
        org.ids,
        org.names,
        org.owned,
        org.involved_in,
        org.demand,
        org.threatens,
        org.due,
        org.load,
        org.closed,
    )
    _ = org.required_by, org.reports, org.members, org.affected_by, org.strength_in
    _ = nouns(org.graph), org.tasks_in, org.finished_at
    nobody = np.empty(0, int)
    org.holders_of(nobody)
    tasks_held_up(org, nobody)
    spanning_forest(org)
    prepare_code(org.knowledge)


def _departure(facts: Facts, leaves: Names, among: Names) -> Answer:
    graph, leaving = facts.graph, listed(facts.graph, leaves)
    org = Organisation(facts.work, facts.adverse, also_here=np.flatnonzero(leaving))
    if len(gone := np.flatnonzero(leaving & org.gone)):
        notes.note(f"Already gone: {org.named(gone)}. This is what was left behind.")
    knowledge = org.knowledge
    if knowledge.has_files:
        # In a shallow clone, nobody can tell whose code it is.
        theirs = counts(keep_columns(knowledge.by_file, leaving)) > 0
        knowledge.warn_of_short_histories(np.flatnonzero(theirs | knowledge.untold))
    rows = uncovered(org, leaving, org.here & ~leaving & listed(graph, among))
    kinds = {"tasks": "Task", "skills": "Skill", "processes": "Process", "risks": "Risk"}
    if missing := [name for name, label in kinds.items() if not org.labelled(label).any()]:
        notes.note(f"No {listing(missing).replace(' and ', ' or ')} are loaded, so those were not checked.")
    if rows.empty and not org.knowledge.too_little:
        notes.note(f"Nothing that is on record rests on {org.named(np.flatnonzero(leaving))} alone.")
    return Answer(rows)


def _weak_spots(org: Organisation) -> Answer:
    projects = bus_factors(org)
    values = projects[["id", "bus_factor"]].assign(label="Project", bus_factor_reason=projects["reason"])
    key = projects[["id", "people"]].explode("people").dropna().set_axis(["source", "target"], axis=1)
    stored = (
        NodeValues(values),
        Ties("RESTS_ON", "Project", PERSON, key.assign(rank=key.groupby("source").cumcount() + 1)),
    )
    if len(projects) or org.knowledge.too_little:
        return Answer(projects, stored)
    notes.note(
        "A bus factor needs projects with tasks or members. Showing instead any skills that one or two people "
        "hold, and anyone who is a group's only tie to the rest."
    )
    rows = pd.concat([_rare_skills(org), _only_ties(org)], ignore_index=True)
    if rows.empty:
        notes.note("There are none: no single departure would lose a skill or cut anyone off.")
    return Answer(rows, stored)


def _rare_skills(org: Organisation) -> pd.DataFrame:
    skills, rows = np.flatnonzero(np.isin(counts(org.holders), (1, 2))), []
    for skill in skills[np.argsort(-org.demand[skills].round(12), kind="stable")]:
        holders, demand = row(org.holders, skill), org.demand[skill]
        needed = f"; {percent(demand)} of the work needs it" if demand else ""
        rows.append((skill, holders, f"known only to {org.named(holders)}{needed}"))
    table = exposed(org, "skill", rows)
    return table.assign(kind=table["kind"].mask(table["id"].isin(org.ids[org.areas.first_file]), "area"))


def _only_ties(org: Organisation) -> pd.DataFrame:
    from graphdb_app.facts.traversal import cut_off_by

    cut = cut_off_by(org.closeness)
    bridges = np.argsort(-cut, kind="stable")[: np.count_nonzero(cut)]
    rows = [(each, np.array([each]), f"the only tie to the rest for {people(cut[each])}") for each in bridges]
    return exposed(org, "bridge", rows)

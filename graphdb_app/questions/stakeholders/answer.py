"""Who matters now, overall or to a project, and in what way.

Each way is scaled to 0..1 among the people who are here, and score = 1 − Π(1 − weight·way). So to stand out in
one way is enough to be listed, and each further way adds less.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    entries,
    entry,
    flipped,
    keep_columns,
    keep_rows,
    largest,
    over,
    ranked,
    row,
    row_max,
    row_values,
    shares,
)
from graphdb_app.base.times import DAY
from graphdb_app.base.wording import count, listing, people, percent, sentence
from graphdb_app.catalogue.organisation import Stakeholders
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import listed
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import find
from graphdb_app.questions.answer import Answer, NodeValues, Stored, Ties
from graphdb_app.questions.stakeholders.standing import Standing

WEIGHTS = {"core": 0.6, "hub": 0.5, "broker": 0.4, "knowledge": 0.5, "blocking": 0.4, "owner": 0.3}
FULL_AT_LEAST = {"knowledge": 0.02, "blocking": 5.0, "owner": 1.0}
"""Being the best at these counts in full only from here: a share of the work, waiting tasks, things owned."""
CLAUSES, WORTH_TELLING = 3, 0.25
"""A reason gives this many ways, of those that have this share of the strongest one's force."""
STORED_PER_PROJECT, STORED_REASONS = 10, 1000
CLOSEST_CONTACTS = 50
LEADING_SHARE, CHART_GAP = 0.05, 3


@dataclass(frozen=True)
class Way:
    values: sparse.csr_array
    """Scope by person. A scope is a project or, for the whole organisation, row 0."""
    words: Callable[[int, int], str]


def stakeholders(facts: Facts, asked: Stakeholders) -> Answer:
    """What is stored is more than the rows: everyone's score, and the leading stakeholders of every project."""
    graph = facts.graph
    chosen = None if asked.project is None else _project(graph, asked.project)
    standing = _standing(facts, asked.samples, asked.seed)
    org = standing.org
    ways = _overall(standing) if chosen is None else _by_project(standing, np.arange(graph.size) == chosen)
    rows = _rows(standing, ways, asked.top, listed(graph, asked.among)).drop(columns=["project", "rank"])
    if rows.empty:
        notes.note("Nobody who is still here, and among those asked about, has a part in it.")
    details = {"half_life_days": org.recency.half_life / DAY} if np.isfinite(org.recency.half_life) else {}
    return Answer(rows, _stored(standing) if facts.storing else (), details)


def _project(graph: Graph, name: str) -> int:
    if not graph.labelled("Project").any():
        raise Unanswerable("The graph has no projects. Load projects or tasks, or ask without naming one.")
    return find(graph, name, "Project")


def _standing(facts: Facts, samples: int | None, seed: int) -> Standing:
    graph = facts.graph
    if not graph.labelled(PERSON).any():
        raise Unanswerable(
            "`stakeholders` needs people. Load a people table, or an edge list between people."
        )
    org = facts.organisation()
    lacking = {
        "Nothing is dated, so old and recent activity count alike.": not org.recency.dated,
        "No ties between people are known, so there are no hubs or brokers.": not org.closeness.nnz,
        "Only reporting lines join people, so hubs and brokers follow the org chart.": org.closeness.nnz
        and org.dealings.typed("REPORTS_TO").all(),
    }
    needs = {
        "sole holders of knowledge (skills)": org.holders.nnz,
        "blocking work (tasks with `depends_on`)": graph.typed("DEPENDS_ON").any(),
        "a comparison with the org chart (`manager`)": org.reports_to.nnz,
    }
    caveats = [note for note, holds in lacking.items() if holds]
    if missing := [name for name, known in needs.items() if not known]:
        caveats.append(f"Left out for lack of data: {listing(missing)}.")
    if caveats:
        notes.note(" ".join(caveats))
    return Standing(org, samples, seed)


def _overall(standing: Standing) -> dict[str, Way]:
    def way(values: Floats | Ints, words: Callable[[int], str]) -> Way:
        return Way(sparse.csr_array(values[None, :].astype(float)), lambda _, person: words(person))

    waiting = counts(standing.held_up)
    return {
        "hub": way(standing.hub, standing.hub_words),
        "broker": way(standing.broker, standing.broker_words),
        "knowledge": way(standing.knowledge, standing.knowledge_words),
        "blocking": way(waiting, lambda person: standing.blocking_words(waiting[person])),
    }


def _by_project(standing: Standing, projects: Bools) -> dict[str, Way]:
    org = standing.org
    tasks = keep_rows(flipped(org.in_project), projects)
    core = keep_rows(org.involvement, projects)
    everyones = tasks @ (org.effort * (counts(org.owners) > 0))
    recent = over(keep_columns(tasks, org.effort) @ keep_columns(shares(org.owners), org.here), everyones)
    finished, still_open = (keep_columns(tasks, state) @ org.owners for state in (org.finished, org.open))
    # Whom the project's people turn to: each spreads their part in it over their closest contacts.
    attention = shares(largest(org.outgoing, CLOSEST_CONTACTS))
    hub = shares(core) @ attention
    nearness = over(hub, row_max(hub)).maximum(over(core, row_max(core)))
    skills = keep_columns(
        keep_columns(tasks, org.effort) @ shares(org.requires), ~org.knowledge.folder_skills
    )
    needs = shares(skills + keep_rows(org.code_work, projects))
    waiting = tasks @ flipped(standing.held_up)
    processes = (keep_columns(tasks, org.open) @ org.affects).sign()
    itself = org.matrix(np.flatnonzero(projects), np.flatnonzero(projects))
    risks = ((keep_columns(tasks, org.open) + processes + itself) @ flipped(org.threatens)).sign()
    owned, owner_of = sparse.csr_array(2 * itself + processes + risks), flipped(org.owners_here)
    turned_to = flipped(attention)

    def core_words(project: int, person: int) -> str:
        done, doing = entry(finished, project, person), entry(still_open, project, person)
        if not done + doing:
            return "is a member"
        tally = listing(
            [f"finished {count(done, 'task')}"] * bool(done) + [f"has {doing:,.0f} open"] * bool(doing)
        )
        return f"has {percent(entry(recent, project, person))} of its recent work ({tally})"

    def hub_words(project: int, person: int) -> str:
        members, mine, theirs = np.intersect1d(
            row(turned_to, person), row(core, project), return_indices=True
        )
        force = row_values(turned_to, person)[mine] * row_values(core, project)[theirs]
        closest = org.named(members[np.argsort(-force.round(12), kind="stable")[:2]])
        return (
            f"works with {len(members):,} of its people, above all {closest}"
            if len(members) > 2
            else f"works with {closest}"
        )

    def owner_words(project: int, person: int) -> str:
        things = np.intersect1d(row(owned, project), row(owner_of, person))
        others = [f"the {org.label_of(each).lower()} {org.names[each]}" for each in things if each != project]
        return listing(["leads it"] * (project in things) + [f"owns {listing(others, 2)}"] * bool(others))

    return {
        "core": Way(core, core_words),
        "hub": Way(hub, hub_words),
        "broker": Way(
            keep_columns(nearness, standing.broker), lambda _, person: standing.broker_words(person)
        ),
        "knowledge": Way(
            needs @ standing.rare, lambda at, person: standing.knowledge_words(person, row(needs, at))
        ),
        "blocking": Way(waiting, lambda at, person: standing.blocking_words(entry(waiting, at, person))),
        "owner": Way(owned @ org.owners_here, owner_words),
    }


def _forces(ways: dict[str, Way]) -> tuple[list[sparse.csr_array], sparse.csr_array]:
    """Each way's weighted part, and the scores."""
    forces = [
        WEIGHTS[name] * over(way.values, np.maximum(row_max(way.values), FULL_AT_LEAST.get(name, 0)))
        for name, way in ways.items()
    ]
    return forces, -sparse.csr_array(sum((-force).log1p() for force in forces)).expm1()


def _rows(standing: Standing, ways: dict[str, Way], top: int, wanted: Bools) -> pd.DataFrame:
    org, (forces, scores) = standing.org, _forces(ways)
    scope, person, score, rank = ranked(scores, 0)
    unofficial = _beyond_chart(standing, scope, person, rank)
    keep = np.flatnonzero(wanted[person])
    keep = keep[pd.Series(keep).groupby(scope[keep]).cumcount().to_numpy() < (top or len(keep))]
    scope, person, rank, unofficial = scope[keep], person[keep], rank[keep], unofficial[keep]
    force = np.column_stack([entries(each, scope, person) for each in forces]).round(9)
    order, words = (
        np.argsort(-force, axis=1, kind="stable")[:, :CLAUSES],
        [way.words for way in ways.values()],
    )
    told = force >= WORTH_TELLING * force.max(axis=1, keepdims=True)
    reasons = [
        sentence(
            [
                *(words[way](scope[at], each) for way in order[at] if told[at, way] and force[at, way]),
                _chart_words(rank[at], standing.under[each]) if unofficial[at] else "",
            ]
        )
        for at, each in enumerate(person)
    ]
    columns = {"project": org.ids[scope], "rank": rank, "id": org.ids[person], "name": org.names[person]}
    kind = np.array(list(ways), object)[order[:, 0]]
    return pd.DataFrame(columns).assign(score=score[keep], kind=kind, beyond_chart=unofficial, reason=reasons)


def _beyond_chart(standing: Standing, scope: Ints, person: Ints, rank: Ints) -> Bools:
    """Who is among the leading 5%, and would be over three times as far down in order of the staff under them."""
    staff = np.sort(standing.under[standing.on_chart])
    by_chart = 1 + len(staff) - np.searchsorted(staff, standing.under[person], side="right")
    leading = rank <= np.maximum(LEADING_SHARE * np.bincount(scope)[scope], 3)
    return np.asarray(standing.on_chart[person] & leading & (by_chart > CHART_GAP * rank))


def _chart_words(rank: int, under: int) -> str:
    staff = f"only {people(under)} under them" if under else "no reports"
    return f"number {rank} despite having {staff}"


def _every_project(standing: Standing, top: int) -> pd.DataFrame:
    org = standing.org
    return _rows(standing, _by_project(standing, org.labelled("Project")), top, org.here)


def _stored(standing: Standing) -> tuple[Stored, ...]:
    org, ways = standing.org, _overall(standing)
    scores = org.graph.describe(org.here, stakeholder_score=_forces(ways)[1].toarray()[0][org.here])
    leading = _rows(standing, ways, STORED_REASONS, org.here).set_index("id")[
        ["kind", "beyond_chart", "reason"]
    ]
    values = scores.drop(columns="name").join(leading.convert_dtypes().add_prefix("stakeholder_"), on="id")
    ties = _every_project(standing, STORED_PER_PROJECT).drop(columns="name")
    ties = ties.rename(columns={"id": "source", "project": "target"})
    return NodeValues(values), Ties("STAKEHOLDER_OF", PERSON, "Project", ties)

"""Who matters now, overall or to a project, and in what way.

Each way is scaled to 0..1 among the people who are here, and score = 1 − Π(1 − weight·way). So to stand out in
one way is enough to be listed, and each further way adds less.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints, also_in
from graphdb_app.base.matrices import (
    counts,
    distinct,
    each_in_a_row,
    entries,
    entry,
    flipped,
    keep_columns,
    largest,
    narrowed,
    over,
    ranked,
    row,
    row_max,
    row_values,
    shares,
    through,
)
from graphdb_app.base.times import DAY
from graphdb_app.base.wording import listing, people, percent, sentence
from graphdb_app.catalogue.organisation import Stakeholders
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.nouns import counted, did
from graphdb_app.facts.organisation import Organisation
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


Words = dict[str, Callable[[int, int], str]]
"""For each way, what it says of a person in a scope. A scope is a row: of some projects, or 0 for everything."""
Ways = dict[str, sparse.csr_array]
"""For each way, scope by person."""


def stakeholders(facts: Facts, asked: Stakeholders) -> Answer:
    """What is stored is more than the rows: everyone's score, and the leading stakeholders of every project."""
    graph = facts.graph
    chosen = None if asked.project is None else _project(graph, asked.project)
    standing = _standing(facts, asked.samples, asked.seed)
    org, wanted = standing.org, listed(graph, asked.among)
    if chosen is None:
        rows = _overall_rows(standing, asked.top, wanted)
    else:
        rows = _project_rows(standing, np.array([chosen]), asked.top, wanted)
    if rows.empty:
        notes.note("Nobody who is still here, and among those asked about, has a part in it.")
    details = {"half_life_days": org.recency.half_life / DAY} if np.isfinite(org.recency.half_life) else {}
    return Answer(rows.drop(columns=["scope", "rank"]), _stored(standing) if facts.storing else (), details)


def prepare(facts: Facts) -> None:
    usual = Stakeholders()
    standing = _standing(facts, usual.samples, usual.seed)
    _overall_ranking(standing)
    _by_project(standing, np.empty(0, int))
    standing.prepare_words()


def _project(graph: Graph, name: str) -> int:
    if not graph.labelled("Project").any():
        raise Unanswerable("The graph has no projects. Load projects or tasks, or ask without naming one.")
    return find(graph, name, "Project")


def _standing(facts: Facts, samples: int | None, seed: int) -> Standing:
    if not facts.work.labelled(PERSON).any():
        raise Unanswerable(
            "`stakeholders` needs people. Load a people table, or an edge list between people."
        )
    org = facts.organisation()
    facts.once(("what stakeholders lacks", *org.key), lambda: _note_what_lacks(org))
    return Standing(org, samples, seed)


def _note_what_lacks(org: Organisation) -> None:
    lacking = {
        "Nothing is dated, so old and recent activity count alike.": not org.recency.dated,
        "No ties between people are known, so there are no hubs or brokers.": not org.closeness.nnz,
        "Only reporting lines join people, so hubs and brokers follow the org chart.": org.closeness.nnz
        and org.only_reporting_lines,
    }
    needs = {
        "what only one person knows (`skills`)": org.holders.nnz,
        "blocking work (tasks with `depends_on`)": org.graph.typed("DEPENDS_ON").any(),
        "a comparison with the org chart (`manager`)": org.reports_to.nnz,
    }
    caveats = [note for note, holds in lacking.items() if holds]
    if missing := [name for name, known in needs.items() if not known]:
        caveats.append(f"Left out for lack of data: {listing(missing)}.")
    if caveats:
        notes.note(" ".join(caveats))


def _overall_ranking(standing: Standing) -> pd.DataFrame:
    """Of everyone who has a score."""

    def ranking() -> pd.DataFrame:
        values = {
            "hub": standing.hub,
            "broker": standing.broker,
            "knowledge": standing.knowledge,
            "blocking": counts(standing.held_up),
        }
        ways = {name: sparse.csr_array(each[None, :].astype(float)) for name, each in values.items()}
        return _ranking(standing, ways, 0, standing.org.here)

    return standing.graph.once(("stakeholders", *standing.key), ranking)


def _overall_rows(standing: Standing, top: int, wanted: Bools) -> pd.DataFrame:
    words: Words = {
        "hub": lambda _, person: standing.hub_words(person),
        "broker": lambda _, person: standing.broker_words(person),
        "knowledge": lambda _, person: standing.knowledge_words(person),
        "blocking": lambda _, person: standing.blocking_words(row(standing.held_up, person)),
    }
    ranking = _overall_ranking(standing)
    return _rows(standing, ranking.iloc[np.flatnonzero(wanted[ranking["person"]])[: top or None]], words)


def _project_rows(standing: Standing, projects: Ints, top: int, wanted: Bools) -> pd.DataFrame:
    ways, words = _by_project(standing, projects)
    return _rows(standing, _ranking(standing, ways, top, wanted), words)


def _by_project(standing: Standing, projects: Ints) -> tuple[Ways, Words]:
    """Only the projects' own tasks, their people and those people's contacts are read."""
    org = standing.org
    tasks, core = org.tasks_in[projects], org.involvement_of(projects)
    work, open_tasks = keep_columns(tasks, org.effort), keep_columns(tasks, org.open)
    recent = shares(through(work, lambda rows: shares(org.owners[rows])))
    # Whom the project's people turn to: each spreads their part in it over their closest contacts.
    members = distinct(core.indices, org.graph.size)
    attention = shares(largest(org.outgoing_of(members), CLOSEST_CONTACTS))
    parts = narrowed(core, members)
    hub, turned_to = (shares(parts) @ attention).sorted_indices(), flipped(attention)
    nearness = over(hub, row_max(hub)).maximum(over(core, row_max(core)))
    skills = keep_columns(
        through(work, lambda rows: shares(org.requires[rows])), ~org.knowledge.folder_skills
    )
    needs = shares(skills + org.code_work[projects])
    waiting, processes = tasks @ standing.held_up_by, (open_tasks @ org.affects).sign()
    itself = each_in_a_row(projects, org.graph.size)
    risks = ((open_tasks + processes + itself) @ org.threatened_by).sign()
    owned, owner_of = sparse.csr_array(2 * itself + processes + risks), org.owned

    def core_words(project: int, person: int) -> str:
        own = also_in(row(owner_of, person), row(tasks, project))
        done, doing = own[org.finished[own]], own[org.open[own]]
        if not len(done) + len(doing):
            return "is a member"
        still_open = f"has {len(doing):,} open" if len(done) else f"has {counted(org.graph, doing, 'open')}"
        tally = listing(filter(None, [did(org.graph, done, "finished"), still_open * bool(len(doing))]))
        return f"has {percent(entry(recent, project, person))} of its recent work ({tally})"

    def hub_words(project: int, person: int) -> str:
        tied, mine, theirs = np.intersect1d(
            row(turned_to, person), row(parts, project), True, return_indices=True
        )
        force = row_values(turned_to, person)[mine] * row_values(parts, project)[theirs]
        closest = org.named(members[tied[np.argsort(-force.round(12), kind="stable")[:2]]])
        return (
            f"works with {len(tied):,} of its people, mostly {closest}"
            if len(tied) > 2
            else f"works with {closest}"
        )

    def owner_words(at: int, person: int) -> str:
        project, things = projects[at], np.intersect1d(row(owned, at), row(owner_of, person))
        others = [f"the {org.label_of(each).lower()} {org.names[each]}" for each in things if each != project]
        return listing(["leads it"] * (project in things) + [f"owns {listing(others, 2)}"] * bool(others))

    ways = {
        "core": core,
        "hub": hub,
        "broker": keep_columns(nearness, standing.broker),
        "knowledge": needs @ standing.rare,
        "blocking": waiting,
        "owner": keep_columns(owned @ org.owners, org.here),
    }
    return ways, {
        "core": core_words,
        "hub": hub_words,
        "broker": lambda _, person: standing.broker_words(person),
        "knowledge": lambda at, person: standing.knowledge_words(person, row(needs, at)),
        "blocking": lambda at, person: standing.blocking_words(
            also_in(row(standing.held_up, person), row(tasks, at))
        ),
        "owner": owner_words,
    }


def _ranking(standing: Standing, ways: Ways, top: int, wanted: Bools) -> pd.DataFrame:
    """The first `top` of those `wanted` in each scope, with a column for each way's weighted part in the score."""
    forces = {
        name: WEIGHTS[name] * over(values, np.maximum(row_max(values), FULL_AT_LEAST.get(name, 0)))
        for name, values in ways.items()
    }
    scores = -sparse.csr_array(sum((-force).log1p() for force in forces.values())).expm1()
    scope, person, score, rank = ranked(scores, 0)
    keep = np.flatnonzero(wanted[person])
    keep = keep[np.arange(len(keep)) - np.searchsorted(scope[keep], scope[keep]) < (top or len(keep))]
    scope, person, rank = scope[keep], person[keep], rank[keep]
    columns: dict[str, object] = {"scope": scope, "person": person, "rank": rank, "score": score[keep]}
    columns["beyond_chart"] = _beyond_chart(standing, person, rank, counts(scores)[scope])
    return pd.DataFrame(columns | {name: entries(each, scope, person) for name, each in forces.items()})


def _rows(standing: Standing, ranking: pd.DataFrame, by_way: Words) -> pd.DataFrame:
    org, words, force = standing.org, list(by_way.values()), ranking[list(by_way)].to_numpy().round(9)
    scope, person, rank, unofficial = (
        ranking[name].to_numpy() for name in ("scope", "person", "rank", "beyond_chart")
    )
    order = np.argsort(-force, axis=1, kind="stable")[:, :CLAUSES]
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
    columns = {"scope": scope, "rank": rank, "id": org.ids[person], "name": org.names[person]}
    kind = np.array(list(by_way), object)[order[:, 0]]
    return pd.DataFrame(columns).assign(
        score=ranking["score"].to_numpy(), kind=kind, beyond_chart=unofficial, reason=reasons
    )


def _beyond_chart(standing: Standing, person: Ints, rank: Ints, among: Ints) -> Bools:
    """Who is among the leading 5%, and would be over three times as far down in order of the staff under them."""
    staff = standing.staff_sizes
    by_chart = 1 + len(staff) - np.searchsorted(staff, standing.under[person], side="right")
    leading = rank <= np.maximum(LEADING_SHARE * among, 3)
    return np.asarray(standing.on_chart[person] & leading & (by_chart > CHART_GAP * rank))


def _chart_words(rank: int, under: int) -> str:
    staff = f"with only {people(under)} under them" if under else "though nobody reports to them"
    return f"ranks no. {rank} {staff}"


def _stored(standing: Standing) -> tuple[Stored, ...]:
    org, ranking, scores = standing.org, _overall_ranking(standing), np.zeros(standing.graph.size)
    scores[ranking["person"]] = ranking["score"]
    leading = _overall_rows(standing, STORED_REASONS, org.here).set_index("id")[
        ["kind", "beyond_chart", "reason"]
    ]
    values = org.graph.describe(org.here, stakeholder_score=scores[org.here]).drop(columns="name")
    values = values.join(leading.convert_dtypes().add_prefix("stakeholder_"), on="id")
    projects = np.flatnonzero(org.labelled("Project"))
    ties = _project_rows(standing, projects, STORED_PER_PROJECT, org.here).drop(columns="name")
    ties = ties.assign(scope=org.ids[projects[ties["scope"]]]).rename(
        columns={"id": "source", "scope": "target"}
    )
    return NodeValues(values), Ties("STAKEHOLDER_OF", PERSON, "Project", ties)

"""Who should take a task, and how well that would have been predicted."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing import assigning
from graphdb_app.algorithms.staffing.assigning import SHORTLIST, Moment, Records
from graphdb_app.base import notes
from graphdb_app.base.arrays import SIGNIFICANT_DIGITS, Bools, Floats, Ints
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.matrices import keep_rows
from graphdb_app.base.models import Model, learned
from graphdb_app.base.wording import count, listing
from graphdb_app.catalogue.staffing import Assign, EvaluateAssign
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.evaluation.assign import backtest
from graphdb_app.facts.core import Facts
from graphdb_app.facts.experience import quoted
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.presence import listed, suggestible
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import Names, find, find_all
from graphdb_app.questions import checks
from graphdb_app.questions.answer import Answer, Ties
from graphdb_app.questions.assign.code import CodeEvidence, files_of
from graphdb_app.questions.assign.reasons import TOPICS, Tasks, by_topic, reasons
from graphdb_app.questions.assign.records import TaskRecords
from graphdb_app.questions.assign.resemblance import LEAST, resemblance

COLUMNS = {"task": "str", "person": "str", "rank": int, "score": float, "reason": "str"}
SHOWN = {"name": "str", "load": int, "title": "str"}
NEW = "new"
CAP = 5
MOST_ROWS = 1_000_000
TESTED_PERIODS = 3


def assign(facts: Facts, asked: Assign) -> Answer:
    graph, work, title = facts.graph, facts.work, asked.title
    source, is_new = TaskRecords(work), title is not None or bool(asked.skills)
    if asked.task is not None and (is_new or asked.project):
        raise InputError("Name a task, or describe a new one with --title, --skills and --project; not both.")
    projects = find_all(graph, [asked.project] if asked.project else [], "Project")
    tasks = (
        _new(source, title or "", asked.skills, projects)
        if is_new
        else _existing(source, asked.task, projects)
    )
    only = _asked_about(work, tasks, asked.task, projects)
    allowed = suggestible(work) & listed(graph, asked.among)
    allowed[find_all(graph, asked.exclude, PERSON)] = False
    if not len(tasks.nodes):
        notes.note("No open task is without an assignee. Name a task, or describe a new one with --title.")
        return _answer(pd.DataFrame(columns=[*COLUMNS, *SHOWN]).astype(COLUMNS | SHOWN), is_new, only, {})
    if not allowed.any():
        raise Unanswerable("There is nobody to suggest: no person is loaded, still here and not ruled out.")

    if not len((ledger := source.ledger).person):
        raise Unanswerable(
            "Nothing shows who does what. Load tasks with assignees, people with skills, or projects with members."
        )
    records = source.records(ledger)
    model = learned(
        "assign", asked.seed, graph, lambda: _learn(records, asked.seed), lambda old: bool(old["taught"])
    )
    details = _reported(model)
    if is_new:
        wanted = source.new_task(records.ledger, title or "", tasks.skills.indices, projects)
    else:
        wanted = records.wanted(tasks.nodes)
    code = CodeEvidence(facts.knowledge, tasks.files, allowed)
    ranker = _Ranker(records, model["learned"], wanted, tasks.nodes, code)
    found = (
        ranker.spread(allowed, work.load, asked.cap or CAP)
        if asked.balance or asked.cap
        else ranker.best(allowed, asked.top)
    )

    ids, names = work.ids, work.names
    at, people = found["row"].to_numpy(), found["person"].to_numpy()
    if len(left := np.setdiff1d(np.arange(len(tasks.nodes)), at)):
        notes.warn(
            f"Everyone is at the cap of {count(asked.cap or CAP, 'open task')}, so no one is suggested for "
            f"{NEW if is_new else listing(ids[tasks.nodes[left]], 10)}. Raise --cap."
        )
    told = reasons(
        source,
        tasks,
        at,
        people,
        found["example"].to_numpy(),
        found[list(TOPICS)].to_numpy(),
        code.reasons(at, people),
    )
    rows = found[["rank", "score"]].assign(
        task=NEW if is_new else ids[tasks.nodes[at]],
        person=ids[people],
        reason=pd.array(told, "str"),
        name=names[people],
        load=work.load[people],
        title=title if is_new else names[tasks.nodes[at]],
    )
    alike = resemblance(source, facts.knowledge, tasks)
    if (strange := alike <= LEAST).any():
        which = quoted(title or "") if is_new else listing(ids[tasks.nodes[strange]], 5)
        notes.warn(
            f"Nothing in the history resembles {which}: most of the title is new, so the suggestions say little "
            "more than who is active. Name skills or files for a better answer."
        )
        if is_new and not len(projects):
            rows["score"] *= alike[0]
    if "likeliest" in found:
        passed = "; picked over " + names[found["likeliest"]] + " to spread the load"
        rows["reason"] += np.where(found["likeliest"] != people, passed, "")
    return _answer(rows[[*COLUMNS, *SHOWN]].astype(COLUMNS | SHOWN), is_new, only, details)


def evaluate_assign(facts: Facts, asked: EvaluateAssign) -> pd.DataFrame:
    """`assign` and its baselines on the tasks that followed each cut, whose assignee had been seen before it."""
    source = TaskRecords(facts.work)
    records = source.records(source.ledger)
    rows = backtest(
        records,
        checks.spans(asked.cuts, asked.days, 30, lambda: _latest(records, TESTED_PERIODS)),
        asked.seed,
    )
    if rows.empty:
        raise Unanswerable(
            "There is nothing to test on: it takes tasks with an assignee and a `created` date on both sides of "
            "the cut, and at least 26 of them when no --cut is given."
        )
    notes.note(f"Tested on {count(rows.attrs['tasks'], 'task')}.")
    return rows


def _new(source: TaskRecords, title: str, skills: Names, projects: Ints) -> Tasks:
    if not (title.strip() or skills):
        raise InputError("--title is empty. Say what the task is about.")
    named = [find_skills(source.graph, each) for each in skills]
    needed = np.unique(np.concatenate(named or [source.mentioned(pd.Series([title], dtype="str"))[1]]))
    node = np.array([-1])
    needs, within = (source.work.matrix(0 * each, each)[[0]] for each in (needed, projects))
    return Tasks(node, [title], needs, within, files_of(Knowledge(source.work), node, [title]))


def _existing(source: TaskRecords, task: str | None, projects: Ints) -> Tasks:
    work = source.work
    if not work.tasks.any():
        raise Unanswerable("The graph has no tasks. Load a table of tasks, or a Jira, GitHub or git history.")
    if task is None:
        waiting = work.open & (work.assigned.sum(axis=0) == 0)
        tasks = np.flatnonzero(waiting & (work.in_project[:, projects].sum(axis=1) >= len(projects)))
    else:
        tasks = np.array([find(work.graph, task, "Task")])
    titles = source.titles(tasks)
    skills, (rows, named) = work.requires[tasks], source.mentioned(titles)
    mentioned = sparse.csr_array((np.ones(len(rows)), (rows, named)), shape=skills.shape)
    needed = skills + keep_rows(mentioned, np.diff(skills.indptr) == 0)
    files = files_of(Knowledge(work), tasks, titles.tolist())
    return Tasks(tasks, titles.tolist(), needed, work.in_project[tasks], files)


def _asked_about(work: Work, described: Tasks, task: str | None, projects: Ints) -> tuple[str, ...] | None:
    """The tasks whose stored suggestions are replaced: the one named, or all of the project's. None means all."""
    if task is None and not len(projects):
        return None
    tasks = np.flatnonzero(work.in_project[:, projects].sum(axis=1)) if task is None else described.nodes
    return tuple(work.graph.nodes["id"].iloc[tasks])


def _latest(records: Records, periods: int) -> list[tuple[float, float]]:
    cuts = assigning.cuts_before(records.ledger, np.inf, periods)
    return list(zip(cuts, [*cuts[1:], np.inf], strict=False))


def _learn(records: Records, seed: int) -> Model:
    weights, taught = assigning.train(records, np.inf)
    checked = backtest(records, [(cut, np.inf) for cut, _ in _latest(records, 2)[:1]], seed)
    return {"learned": weights, "taught": np.array(taught), **checks.packed(checked)}


def _reported(model: Model) -> dict[str, Any]:
    if not model["taught"]:
        notes.note(
            "There are too few dated assignments to learn from, so these suggestions are untested. They follow "
            "similar titles, skills and projects."
        )
    checked = checks.reported(model, "mrr@10", "MRR@10 on the latest tasks of this history")
    return {"assignments_learned_from": int(model["taught"]), "backtest": checked}


def _answer(
    rows: pd.DataFrame, is_new: bool, only: tuple[str, ...] | None, details: dict[str, Any]
) -> Answer:
    ties = rows[list(COLUMNS)].rename(columns={"task": "source", "person": "target"})
    return Answer(rows, () if is_new else (Ties("SUGGESTED_ASSIGNEE", "Task", PERSON, ties, only),), details)


class _Ranker:
    """Gives `row` (of the tasks), `person`, `rank`, `score`, `example` and a driver for each topic."""

    def __init__(
        self, records: Records, weights: Floats, wanted: sparse.csr_array, tasks: Ints, code: CodeEvidence
    ) -> None:
        self.records, self.weights, self.wanted, self.tasks = records, weights, wanted, tasks
        self.code = code

    def best(self, allowed: Bools, top: int, rows: Ints | None = None) -> pd.DataFrame:
        rows = np.arange(len(self.tasks)) if rows is None else rows
        top, moment = min(top or allowed.sum(), allowed.sum()), Moment(self.records, np.inf, allowed)
        if len(rows) * top > MOST_ROWS:
            raise InputError(f"That would be over {MOST_ROWS:,} rows. Lower --top, or give --project.")
        room = max(top, SHORTLIST)

        def rank(part: slice) -> pd.DataFrame:
            lists = moment.shortlists(self.wanted[rows[part]], self.tasks[rows[part]], room)
            scores = self.code.blended(rows[part], lists.people, lists.probabilities(self.weights))
            order = np.lexsort((lists.people, -np.log(scores + 1e-300).round(SIGNIFICANT_DIGITS)))[:, :top]
            at = (np.repeat(np.arange(len(order)), top), order.ravel())
            return pd.DataFrame(by_topic(lists.drivers(self.weights))[at], columns=list(TOPICS)).assign(
                row=rows[part][at[0]],
                person=lists.people[at],
                rank=np.tile(np.arange(1, top + 1), len(order)),
                score=scores[at],
                example=lists.examples[at],
            )

        return pd.concat(cluster_map(rank, assigning.batches(len(rows), room)), ignore_index=True)

    def spread(self, allowed: Bools, load: Ints, cap: int) -> pd.DataFrame:
        """One person per task. Tasks whose shortlists fill up get new ones, until all are placed or all are full."""
        from graphdb_app.algorithms.staffing.balancing import balanced

        waiting, load = np.arange(len(self.tasks)), load.copy()
        likeliest = self.best(allowed, 1)
        placed = [likeliest[:0]]
        while len(waiting) and (free := allowed & (load < cap)).any():
            found = self.best(free, SHORTLIST, waiting)
            people, scores = (
                found[name].to_numpy().reshape(len(waiting), -1) for name in ("person", "score")
            )
            places = balanced(people, scores, load, cap)
            placed.append(found.iloc[(np.arange(len(waiting)) * people.shape[1] + places)[places >= 0]])
            load += np.bincount(placed[-1]["person"], minlength=len(load))
            waiting = waiting[places < 0]
        found = pd.concat(placed).sort_values("row").reset_index(drop=True)
        return found.assign(rank=1, likeliest=likeliest["person"].to_numpy()[found["row"]])

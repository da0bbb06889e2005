"""Who should review a change, and how well that would have been predicted."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from graphdb_app.algorithms.staffing import reviewing
from graphdb_app.algorithms.staffing.changes import Changes
from graphdb_app.base import notes
from graphdb_app.base.arrays import SIGNIFICANT_DIGITS, Bools, Ints
from graphdb_app.base.matrices import counts
from graphdb_app.base.models import Model, learned
from graphdb_app.base.parallel import chunks
from graphdb_app.base.times import DAY, to_seconds
from graphdb_app.base.wording import count, listing
from graphdb_app.catalogue.reviews import EvaluateReviewers, Reviewers
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.cover import prepare_code
from graphdb_app.facts.ownership.files import Files
from graphdb_app.facts.presence import listed, present, roster
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import find, find_all
from graphdb_app.questions.answer import Answer, Ties
from graphdb_app.questions.reviewers.history import History, NewChange
from graphdb_app.questions.reviewers.reasons import Reasons

COLUMNS = {"task": "str", "person": "str", "rank": int, "score": float, "reason": "str"}
SHOWN = {"name": "str", "load": int}
NEW = "new"
LEARNER_KNOWS = 1 / 3
"""Someone who knows less than this share of what the best informed does would learn from a review."""
LEARNER_CHANGES = 3
"""With a part in more changes to the files than this, they would only be reminded."""
MOST_NOTES = 10
TESTED_AFTER = (0.7, 0.8, 0.9)


def reviewers(facts: Facts, asked: Reviewers) -> Answer:
    graph, work, history = facts.graph, facts.work, _history(facts)
    if asked.task is not None and asked.files:
        raise InputError("Give one of a task, --files and --diff.")
    new = _new_change(facts, asked) if asked.files else None
    changes = history.changes
    rows = np.array([-1]) if new else _waiting(facts, history, changes, asked)
    known = np.ones(len(history.tasks), bool)
    known[rows[rows >= 0]] = False
    allowed = present(work) & listed(graph, asked.among)
    allowed[find_all(graph, asked.exclude, PERSON)] = allowed[_authors(facts, asked)] = False

    ids, names = work.ids, work.names
    reasons, found = Reasons(history, known), list[tuple[object, ...]]()
    if len(rows):
        model = _model(history, asked.seed)
        if not model["taught"]:
            notes.note(
                "There are too few reviews to learn from, so those who wrote or reviewed the same code come first."
            )
    room = min(max(asked.top or allowed.sum(), reviewing.SHORTLIST), reviewing.MOST_PEOPLE)
    for part in chunks(len(rows), reviewing.CHANGES_PER_LESSON):
        wanted = history.wanted_for(new) if new else changes.wanted(rows[part])
        lists = reviewing.shortlists(changes, known, wanted, allowed[history.people], room)
        for at, (change, people, scores) in enumerate(
            zip(rows[part], lists.people, lists.chances(model), strict=True)
        ):
            order = np.lexsort((people, -scores.round(SIGNIFICANT_DIGITS)))
            order = order[people[order] >= 0]
            best, task = order[: asked.top or None], NEW if new else ids[history.tasks[change]]
            nodes, told = history.people[people[best]], reasons.of(wanted, at, people[best].tolist())
            found += zip([task] * len(best), nodes, range(1, len(best) + 1), scores[best], told, strict=True)
            if len(rows) <= MOST_NOTES:
                touched = (
                    _files_of(facts, new) if new else history.files.changed[[history.tasks[change]]].indices
                )
                _note_learner(
                    facts, touched, history.people[people[order]], len(best), "" if new else f" of {task}"
                )
    table = pd.DataFrame(found, columns=list(COLUMNS)).astype({"person": int})
    if len(rows) and table.empty:
        notes.note(
            "There is nobody to suggest: all others who have written or reviewed code are gone or ruled out."
        )
    nodes = table["person"].to_numpy()
    table = table.assign(person=ids[nodes], name=names[nodes], load=history.load[nodes]).astype(
        COLUMNS | SHOWN
    )
    ties = table[list(COLUMNS)].rename(columns={"task": "source", "person": "target"})
    only = (
        None if asked.task is None and asked.project is None else tuple(ids[history.tasks[rows[rows >= 0]]])
    )
    return Answer(table, () if new else (Ties("SUGGESTED_REVIEWER", "Task", PERSON, ties, only),))


def prepare(facts: Facts) -> None:
    history = _history(facts)
    _ = history.load, history.changes, roster(facts.work)
    prepare_code(facts.knowledge)
    _model(history, Reviewers().seed)


def _model(history: History, seed: int) -> Model:
    return learned(
        "reviewers",
        seed,
        history.graph,
        lambda: reviewing.train(history.changes, seed),
        lambda old: bool(old["taught"]),
    )


def evaluate_reviewers(facts: Facts, asked: EvaluateReviewers) -> pd.DataFrame:
    """`reviewers` and its baselines on the changes after each cut, by a model that knows only what came before it."""
    from graphdb_app.evaluation import reviewers as testing

    if asked.days and not asked.cuts:
        raise InputError("--days goes with --cut DATE.")
    history = _history(facts)
    truth = history.reviewers(facts.work)
    reviewed = np.flatnonzero((counts(truth) > 0) & ~history.repeats(facts.work) & ~np.isnan(history.times))
    usual = [
        history.times[reviewed[at]] for share in TESTED_AFTER if (at := int(share * len(reviewed)) - 1) >= 0
    ]
    most = min(reviewing.CHANGES_PER_LESSON, len(reviewed) if asked.cuts else -(-len(reviewed) // 10))

    def fold(cut: float) -> testing.Fold:
        later = reviewed[history.times[reviewed] > cut]
        later = later[history.times[later] <= cut + asked.days * DAY] if asked.days else later[:most]
        changes = history.changes_as_of(Files(Work(facts.graph.until(cut))))
        return testing.Fold(changes, ~(history.times > cut), later, truth[later])

    rows = testing.backtest(fold, sorted({*map(to_seconds, asked.cuts)} or {*usual}), asked.seed)
    if rows.empty:
        raise Unanswerable(
            "There is nothing to test on: it takes dated changes with files and reviewers on both sides of the cut."
        )
    notes.note(f"Tested on {count(rows.attrs['changes'], 'change')}.")
    return rows


def _history(facts: Facts) -> History:
    facts.knowledge.require_files()
    return History(facts.work, facts.knowledge.files)


def _authors(facts: Facts, asked: Reviewers) -> Ints:
    """The author of a branch may be new to the repository."""
    found = []
    for author in asked.author:
        try:
            found.append(find(facts.graph, author, PERSON))
        except InputError:
            if not asked.diff:
                raise
    return np.array(found, int)


def _new_change(facts: Facts, asked: Reviewers) -> NewChange:
    """A path that means no file yet is a new one, which its folder still says something about."""
    graph, files = facts.graph, facts.knowledge.files
    among = files.living
    if asked.project is not None:
        among = among & (files.project == find(graph, asked.project, "Project"))
    matches = {} if asked.diff else {text: files.match(text, among) for text in asked.files}
    unknown = [
        re.sub(r"^(\.?/)+", "", text.replace("\\", "/")) for text in asked.files if not matches.get(text)
    ]
    nodes = np.unique(np.concatenate([np.empty(0, int), *(each.files for each in matches.values() if each)]))
    folders = (files.match(f"{path.rpartition('/')[0]}/", among) for path in unknown if "/" in path)
    near = nodes if len(nodes) else next((each.files for each in folders if each), np.flatnonzero(among))
    if len(projects := files.repositories_of(near)) > 1:
        raise InputError(f"Those paths could be in {listing(projects.values())}. Give --project.")
    if unknown and not asked.diff:
        notes.note(f"Taken as new, since no loaded file has that path: {listing(unknown)}.")
    return NewChange([*files.paths[nodes], *unknown], "".join(projects), _authors(facts, asked))


def _files_of(facts: Facts, change: NewChange) -> Ints:
    files = facts.knowledge.files
    named = files.by_path["node"][files.by_path["path"].isin(change.paths)].to_numpy()
    return np.asarray(named[files.project_ids[named] == change.project])


def _task(facts: Facts, reference: str) -> int:
    try:
        return find(facts.graph, reference, "Task")
    except InputError:
        if len(facts.knowledge.find(reference)):
            raise InputError(f"{reference!r} is a path, not a task. Put --files before it.") from None
        raise


def _waiting(facts: Facts, history: History, changes: Changes, asked: Reviewers) -> Ints:
    """The rows of the task that was named, or else of those that are open and have no reviewer."""
    work, graph = history.work, history.work.graph
    if asked.task is not None:
        if not len(rows := np.flatnonzero(history.tasks == _task(facts, asked.task))):
            raise InputError(f"No files are on record for {asked.task!r}. Name them with --files.")
        return rows
    waiting: Bools = work.open & (work.ties("ASKED_TO_REVIEW", (PERSON,), ("Task",)).sum(axis=0) == 0)
    if asked.project is not None:
        waiting &= work.tasks_in[[find(graph, asked.project, "Project")]].sum(axis=0) > 0
    if not len(rows := np.flatnonzero(waiting[history.tasks] & (counts(changes.reviewers) == 0))):
        notes.note("No open task has files and no reviewer. Name a task, or give --files or --diff.")
    return rows


def _note_learner(facts: Facts, files: Ints, ranked: Ints, shown: int, which: str) -> None:
    """The likeliest reviewer who hardly knows these files yet; if possible, one who is not in the rows."""
    known = facts.knowledge.by_file[files].sum(axis=0)
    roles, most = facts.knowledge.roles.iloc[np.unique(facts.knowledge.roles_in[files].indices)], known.max()
    seen = Counter(roles["person"].tolist())
    learners = [
        each
        for each in (*ranked[shown:], *ranked[1:shown])
        if known[each] < LEARNER_KNOWS * most and seen[each] <= LEARNER_CHANGES
    ]
    if learners:
        knows = "knows these files only a little" if known[learners[0]] else "has not worked on these files"
        name = facts.graph.nodes["name"].iloc[learners[0]]
        notes.note(f"To spread the knowledge{which}, also ask {name}, who {knows}.")

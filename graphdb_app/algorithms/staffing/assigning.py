"""Who takes a task: a conditional logit over each person's share of the evidence, at several half-lives.

It is trained as it is used. The ledger is cut at earlier dates, and the tasks that came next are given the
same shortlist and the same features that a new task gets today.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.staffing import choice
from graphdb_app.algorithms.staffing.ledger import HALF_LIVES, KINDS, Ledger, period
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.base.progress import track
from graphdb_app.base.times import DAY

SHORTLIST = 40
LESSONS = 30
"""Periods to learn from, latest first."""
TASKS_PER_LESSON = 200
PLACES_PER_BATCH = 20_000
PENALTY = 10.0
FLOOR = 0.003
"""A share of the evidence well below this is as good as none."""
FAINT = 0.01
"""Added to the total, so that one faint match does not count as all the evidence there is."""
SIGNALS = (*KINDS, "tasks", "days", "contact")
"""Each has a feature per half-life. The last three are about the person alone."""
PRIOR = {"title": 0.3, "skill": 0.4, "project": 0.2, "neighbour": 0.1, "declared": 0.4, "member": 0.2}
RESTS_ON = (
    ("title", "close title", "title and skill", "title and project"),
    ("skill", "same skills", "declared", "title and skill"),
    ("project", "member", "title and project"),
)
"""The signals that need a title, skills and a project. Each of the 8 forms of task has its own weights."""
FORMS = 2 ** len(RESTS_ON)


@dataclass(frozen=True)
class Records:
    """What assignment is learned from. People and tasks are node positions."""

    ledger: Ledger
    wanted: Callable[[Ints], sparse.csr_array]
    """The given tasks by the ledger's keys."""
    actors: Ints
    acted: Floats
    """Who took part in an exchange with another person, and when; in order of time."""
    leaves: Floats
    """When each node stops being a candidate: minus infinity if it is no person."""


@dataclass(frozen=True)
class Shortlists:
    people: Ints
    """Task by place; -1 pads a short list."""
    features: Floats
    evidence: Floats
    """Task by place by signal by half-life."""
    examples: Ints
    forms: Ints
    """For each task, a bit for each of `RESTS_ON` that found any evidence."""

    def probabilities(self, weights: Floats) -> Floats:
        return choice.shares(np.einsum("tpf,tf->tp", self.features, weights[self.forms]), self.people >= 0)

    def drivers(self, weights: Floats) -> Floats:
        """Task by place by signal: how far it raised the log-odds above those of someone with no evidence."""
        return np.asarray(
            (self.features * weights[self.forms, None]).reshape(self.evidence.shape).sum(axis=-1)
        )


class Moment:
    """The records as they stood at a time."""

    def __init__(self, records: Records, time: float, allowed: Bools | None = None) -> None:
        self.ledger = ledger = records.ledger
        self.known = known = ledger.known_at(time)
        self.allowed = records.leaves > time if allowed is None else allowed
        self.fading = ledger.fading(known)
        size, taken = len(records.leaves), np.flatnonzero(ledger.task[:known] >= 0)
        who, fading = ledger.person[taken], self.fading[taken]
        # Ten tasks on ten days say more about next month than ten on one day.
        days = np.unique(np.floor(ledger.time[taken] / DAY), return_inverse=True)[1]
        firsts = np.unique(days * size + who, return_index=True)[1]
        self.habits = np.stack(
            [
                *(
                    np.column_stack([np.bincount(people, each, size) for each in left.T])
                    for people, left in ((who, fading), (who[firsts], fading[firsts]))
                ),
                _exchanges(records, time).T @ np.vstack([self.fading, np.ones(len(HALF_LIVES))]),
            ],
            axis=1,
        )
        self.totals = self.habits.sum(axis=0)
        self.usual = (self.habits / (self.totals + 1e-12)).sum(axis=(1, 2))

    def shortlists(self, wanted: sparse.csr_array, own: Ints, room: int = SHORTLIST) -> Shortlists:
        people, evidence, totals, examples = self.ledger.matches(
            wanted, own, self.fading, self.usual, self.allowed, room
        )
        evidence = np.concatenate([evidence, self.habits[people]], axis=2, dtype=np.float32)
        totals = np.concatenate(
            [totals, np.broadcast_to(self.totals, (len(own), *self.totals.shape))], axis=1
        )
        features = np.log1p(evidence / ((totals[:, None] + FAINT) * FLOOR).astype(np.float32))
        found = totals.sum(axis=2) @ np.transpose([np.isin(SIGNALS, names) for names in RESTS_ON]) > 0
        forms = found @ 2 ** np.arange(len(RESTS_ON))
        return Shortlists(people, features.reshape(len(own), room, -1), evidence, examples, forms)


def _exchanges(records: Records, time: float) -> sparse.csr_array:
    """Record by node: who took part in an exchange just before that record. The last row has those since."""
    ledger, count = records.ledger, np.searchsorted(records.acted, time, "right")
    starts = np.concatenate(
        [[0], np.searchsorted(records.acted, ledger.time[: ledger.known_at(time)]), [count]]
    )
    parts = np.ones(count), records.actors[:count], starts.astype(records.actors.dtype)
    return sparse.csr_array(parts, shape=(len(starts) - 1, len(records.leaves)))


def prior() -> Floats:
    """The weights that are used until there is history to learn from."""
    return np.repeat([PRIOR.get(name, 0.02) / len(HALF_LIVES) for name in SIGNALS], len(HALF_LIVES))


def cuts_before(ledger: Ledger, time: float, count: int) -> list[float]:
    """Up to `count` earlier times, a period apart and ascending, with dated tasks before and after each."""
    known = ledger.known_at(time)
    times = ledger.time[:known][ledger.task[:known] >= 0]
    cuts = np.unique(times[:: -period(len(times))][1 : count + 1])
    return [float(cut) for cut in cuts if np.isfinite(cut) and cut < times[-1]]


def taken_between(ledger: Ledger, start: float, end: float, most: int) -> tuple[Ints, sparse.csr_array]:
    """The tasks that someone seen by `start` took after it and by `end`; and task by person, who did.

    Of more than `most`, an evenly spaced sample.
    """
    first, last = ledger.known_at(start), ledger.known_at(end)
    tasks, people = ledger.task[first:last], ledger.person[first:last]
    fair = (tasks >= 0) & np.isin(people, ledger.person[:first]) & ~np.isin(tasks, ledger.task[:first])
    distinct, rows = np.unique(tasks[fair], return_inverse=True)
    shape = (len(distinct), int(ledger.person.max(initial=0)) + 1)
    takers = sparse.csr_array((np.ones(len(rows), bool), (rows, people[fair])), shape=shape)
    sample = np.linspace(0, len(distinct) - 1, min(most, len(distinct))).astype(int)
    return distinct[sample], takers[sample]


def took(takers: sparse.csr_array, people: Ints) -> Bools:
    """Task by place: whether that person took the task."""
    rows, columns = takers.nonzero()
    places = np.arange(len(people))[:, None] << 32 | np.maximum(people, 0)
    return np.asarray(np.isin(places, rows.astype(np.int64) << 32 | columns) & (people >= 0))


def train(records: Records, time: float, forms: Iterable[int] = range(FORMS)) -> tuple[Floats, int]:
    """Weights for each form of task, and how many of the assignments up to `time` they were learned from."""
    periods = list(pairwise([*cuts_before(records.ledger, time, LESSONS), time]))

    def lesson(between: tuple[float, float]) -> choice.Choices | None:
        tasks, takers = taken_between(records.ledger, *between, TASKS_PER_LESSON)
        if not len(tasks):
            return None
        lists = Moment(records, between[0]).shortlists(records.wanted(tasks), tasks)
        return choice.Choices(lists.features, lists.people >= 0, took(takers, lists.people))

    found = track(parallel_map(lesson, periods), "Learning who takes which task", len(periods))
    lessons, weights = [each for each in found if each], np.tile(prior(), (FORMS, 1))
    if not lessons:
        return weights, 0
    taught = choice.joined(lessons)
    for form in forms:
        lacking = [name for bit, names in enumerate(RESTS_ON) if not form >> bit & 1 for name in names]
        used = np.repeat(~np.isin(SIGNALS, lacking), len(HALF_LIVES)) & taught.features.any(axis=(0, 1))
        weights[form, used] = choice.fit(
            replace(taught, features=taught.features[..., used]), prior()[used], PENALTY
        )
    return weights, len(taught.picked)


def batches(count: int, room: int) -> list[slice]:
    """Slices of the tasks whose shortlists fit in a few megabytes."""
    return chunks(count, max(PLACES_PER_BATCH // room, 1))

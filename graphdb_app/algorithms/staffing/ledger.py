"""Who took which task when, indexed so that the records behind any new task can be found quickly.

A record says that a person took a task, declared a skill or joined a project. Records are in order of time,
so the ledger as it stood on a date is its first so many records, and nothing later can show through.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints, highest

TITLE, SKILL, PROJECT, NEIGHBOUR, DECLARED, MEMBER = CHANNELS = range(6)
"""How a record can match a task. A key is a hashed term or a node, with its channel in the lowest bits."""
WIDTH = len(CHANNELS)
STYLE = WIDTH + TITLE
"""Marks a key that counts in the channel of titles, once there are `STYLE_FROM` records to show who writes how."""
STYLE_FROM = 500
KINDS = (
    "title",
    "close title",
    "title and skill",
    "title and project",
    "skill",
    "same skills",
    "project",
    "neighbour",
    "declared",
    "member",
)
HALF_LIVES = np.array([0.25, 1, 4, 32])
"""In periods; see `period`."""
LATEST_MATCHES = 2000
"""Only this many of the latest records with a key are read, which bounds the work per task."""


def keyed(channel: int, values: Ints) -> Ints:
    return np.asarray(values.astype(np.uint64) << np.uint64(3) | np.uint64(channel))


def period(taken: int) -> int:
    """The ledger's unit of time is a number of tasks, so that a month of history and a decade read alike."""
    return max(taken // 100, 25)


@dataclass(frozen=True)
class Ledger:
    person: Ints
    task: Ints
    """-1 for a record that is not about a task."""
    time: Floats
    """Ascending; minus infinity when undated."""
    keys: Ints
    """Sorted. Key k has the entries from `starts[k]` to `starts[k + 1]` of `records` and `weights`."""
    starts: Ints
    records: Ints
    weights: Floats

    @classmethod
    def build(cls, records: pd.DataFrame, rows: Ints, keys: Ints) -> Self:
        """From a table of `person`, `task` and `time`, and the keys of its rows."""
        time = records["time"].fillna(-np.inf).to_numpy(float)
        order = np.lexsort((records["person"], records["task"], time))
        codes, distinct = pd.factorize(keys, sort=True)
        entries = (np.ones(len(rows), bool), (codes, np.argsort(order)[rows]))
        index = sparse.csr_array(entries, shape=(len(distinct), len(order)))
        # A record has length 1 in each channel. Rarity is weighed on the task's side, as of its own date.
        place = index.indices.astype(np.int64) * WIDTH
        place += np.repeat((distinct & np.uint64(7)).astype(np.int64) % WIDTH, np.diff(index.indptr))
        weights = (1 / np.sqrt(np.bincount(place)[place])).astype(np.float32)
        person, task = (records[name].to_numpy(np.int32)[order] for name in ("person", "task"))
        starts, found = index.indptr.astype(np.int64), index.indices.astype(np.int32)
        return cls(person, task, time[order], distinct, starts, found, weights)

    def known_at(self, time: float) -> int:
        return int(np.searchsorted(self.time, time, "right"))

    def fading(self, known: int) -> Floats:
        """Record by half-life: what is left of it after the tasks that came later."""
        time, taken = self.time[:known], np.cumsum(self.task[:known] >= 0)
        if not known:
            return np.empty((0, len(HALF_LIVES)))
        later = taken[-1] - taken[np.searchsorted(time, time, "right") - 1]
        return np.asarray(np.exp2(-np.minimum(later[:, None] / (period(taken[-1]) * HALF_LIVES), 60)))

    def wanted(self, rows: Ints, keys: Ints, count: int) -> sparse.csr_array:
        """`count` tasks by key, from the keys of each; those that no record has are left out."""
        at = np.searchsorted(self.keys, keys)
        found = at < len(self.keys)
        found[found] = self.keys[at[found]] == keys[found]
        entries = (np.ones(found.sum(), bool), (rows[found], at[found]))
        return sparse.csr_array(entries, shape=(count, len(self.keys)))

    def matches(
        self, wanted: sparse.csr_array, own: Ints, fading: Floats, usual: Floats, allowed: Bools, room: int
    ) -> tuple[Ints, Floats, Floats, Ints]:
        """The `room` likeliest allowed people for each task, by the records that `fading` covers.

        Gives the people (padded with -1), their evidence by kind and half-life, everyone's summed evidence,
        and the task of each whose title is the most alike. A task is no evidence for itself: see `own`.
        `usual` is each person's share of recent work, which fills the list when little matches.
        """
        if len(fading) < STYLE_FROM:
            wanted = sparse.csr_array(wanted * ((self.keys & 7) != STYLE))
            wanted.eliminate_zeros()
        busiest = np.flatnonzero(allowed)
        busiest = busiest[highest(usual[busiest], room)]
        index = (self.keys, self.starts, self.records, self.weights, self.person, self.task)
        tasks = (wanted.indptr.astype(np.int64), wanted.indices.astype(np.int64), own.astype(np.int64))
        found: tuple[Ints, Floats, Floats, Ints] = _matches(
            *index, *tasks, fading, usual, allowed, busiest, room
        )
        return found


@njit(cache=True, nogil=True)
def _matches(
    keys: Any,
    starts: Any,
    records: Any,
    weights: Any,
    person: Any,
    task: Any,
    wanted_starts: Any,
    wanted: Any,
    own: Any,
    fading: Any,
    usual: Any,
    allowed: Any,
    busiest: Any,
    room: int,
) -> Any:
    count, known, kinds, spans = len(own), len(fading), len(KINDS), len(HALF_LIVES)
    people, examples = np.full((count, room), -1), np.full((count, room), -1)
    evidence, totals = np.zeros((count, room, kinds, spans), np.float32), np.zeros((count, kinds, spans))
    likeness, touched, seen_for = np.zeros((known, WIDTH)), np.empty(known + 1, np.int64), np.full(known, -1)
    slot, met = np.full(len(usual), -1), np.empty(len(usual), np.int64)
    for row in range(count):
        # The cosine of the task with each record in each channel, rare keys counting for more.
        lengths, reached = np.full(WIDTH, 1e-12), 0
        for key in wanted[wanted_starts[row] : wanted_starts[row + 1]]:
            channel, first = np.int64(keys[key] & np.uint64(7)) % WIDTH, starts[key]
            held = np.searchsorted(records[first : starts[key + 1]], known)
            rarity = np.log(1 + known / held) if held else 0.0
            lengths[channel] += rarity**2
            for at in range(first + max(held - LATEST_MATCHES, 0), first + held):
                record = records[at]
                likeness[record, channel] += rarity * weights[at]
                touched[reached] = record
                reached += seen_for[record] != row
                seen_for[record] = row
        # Summed by person. Tasks fade; what someone has declared does not.
        scale, found = 1 / np.sqrt(lengths), 0
        for record in touched[:reached]:
            if slot[person[record]] < 0:
                slot[person[record]], met[found] = found, person[record]
                found += 1
        for each in busiest:
            if slot[each] < 0:
                slot[each], met[found] = found, each
                found += 1
        sums, closest, example = np.zeros((found, kinds, spans)), np.zeros(found), np.full(found, -1)
        for record in touched[:reached]:
            if task[record] < 0 or task[record] != own[row]:
                at, like = slot[person[record]], likeness[record]
                title, skill = like[TITLE] * scale[TITLE], like[SKILL] * scale[SKILL]
                project = like[PROJECT] * scale[PROJECT]
                square = title * title
                values = (  # in the order of KINDS
                    square,
                    square * square * title,
                    square * skill,
                    square * project,
                    skill,
                    skill**4,
                    project,
                    like[NEIGHBOUR] * scale[NEIGHBOUR],
                    like[DECLARED] * scale[DECLARED],
                    like[MEMBER] * scale[MEMBER],
                )
                for kind in range(kinds):
                    if values[kind] > 0:
                        for span in range(spans):
                            sums[at, kind, span] += values[kind] * (
                                fading[record, span] if task[record] >= 0 else 1.0
                            )
                if square * fading[record, spans - 1] > closest[at]:
                    closest[at], example[at] = square * fading[record, spans - 1], task[record]
            likeness[record, :] = 0
        for at in range(found):
            for kind in range(kinds):
                for span in range(spans):
                    totals[row, kind, span] += sums[at, kind, span]
        # The shortlist: those with the largest summed shares of the evidence.
        order = np.argsort(met[:found])
        promise = np.full(found, -1.0)
        for place in range(found):
            if allowed[met[order[place]]]:
                promise[place] = usual[met[order[place]]]
                for kind in range(kinds):
                    for span in range(spans):
                        promise[place] += sums[order[place], kind, span] / (totals[row, kind, span] + 1e-12)
        for rank, chosen in enumerate(np.argsort(-promise, kind="mergesort")[:room]):
            if promise[chosen] >= 0:
                at = order[chosen]
                people[row, rank], examples[row, rank] = met[at], example[at]
                for kind in range(kinds):
                    for span in range(spans):
                        evidence[row, rank, kind, span] = sums[at, kind, span]
        for each in met[:found]:
            slot[each] = -1
    return people, evidence, totals, examples

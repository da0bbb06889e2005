"""The critical path method (Kelley and Walker 1959) on the open tasks, in working hours from now.

A task is one point, its start. A task with open subtasks takes no time itself and is two points: its start comes
before theirs, and its finish after theirs. A dependency of any kind is then a least gap between two points.
"""

import time
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes, wording
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, each_in_a_row, first_in_row, flipped, keep_columns, keep_rows
from graphdb_app.base.times import DAY
from graphdb_app.facts.work import Work
from graphdb_app.graph.dates import dates

HOURS_PER_DAY = 8.0
DEEPEST_OUTLINE = 50
LINK_COLUMNS = ("link", "lag")
"""The properties of DEPENDS_ON: finish-start (the default), start-start and so on, and hours to wait."""


class Network:
    """Which open task waits for which."""

    def __init__(self, work: Work) -> None:
        self.work, size = work, work.graph.size
        self.inside = keep_rows(keep_columns(work.part_of, work.open), work.open)
        self.is_parent = counts(flipped(self.inside)) > 0
        parents = np.flatnonzero(self.is_parent)
        self.task: Ints = np.concatenate([np.arange(size), parents])
        """The task of each point."""
        self.end: Ints = np.arange(size)
        """The point that marks each task's finish."""
        self.end[parents] = size + np.arange(len(parents))
        self.links = self._links()
        child, parent = self.inside.nonzero()
        waiting, awaited = self.links["source"].to_numpy(), self.links["target"].to_numpy()
        before = np.where(self.links["from_finish"], self.end[awaited], awaited)
        after = np.where(self.links["to_finish"], self.end[waiting], waiting)
        self.before: Ints = np.concatenate([before, self.end[child], parent])
        self.after: Ints = np.concatenate([after, self.end[parent], child])
        """The edges between points: first the `links`, then from subtasks to parents, then the other way."""
        shape = (len(self.task), len(self.task))
        self.edges = sparse.csr_array((np.ones(len(self.before)), (self.before, self.after)), shape=shape)

    def waiting_for(self, tasks: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
        """For rows of tasks: the open tasks that a slip of theirs would hold up, and which rows were cut short."""
        if not len(self.links):
            return sparse.csr_array(tasks.shape), np.empty(0, int)
        from graphdb_app.facts.traversal import downstream

        points = np.arange(len(self.task))
        task_of = sparse.csr_array(
            (np.ones(len(points)), (points, self.task)), shape=(len(points), len(self.end))
        )
        reached, limit = downstream(keep_columns(tasks, self.work.open) @ flipped(task_of), self.edges)
        return keep_columns((reached @ task_of).sign(), ~self.is_parent), np.flatnonzero(
            counts(reached) >= limit
        )

    @cached_property
    def loop(self) -> Ints:
        """For each point, a number that it shares with those in a cycle with it; -1 if it is in none."""
        from scipy.sparse.csgraph import connected_components

        _, part = connected_components(self.edges, connection="strong")
        return np.where((np.bincount(part)[part] > 1) | (self.edges.diagonal() > 0), part, -1)

    def _links(self) -> pd.DataFrame:
        graph, is_open = self.work.graph, self.work.open
        events = graph.events[graph.typed("DEPENDS_ON") & is_open[graph.source] & is_open[graph.target]]
        events = events.reindex(columns=["source", "target", *LINK_COLUMNS])
        kind = events["link"].astype("str").str.casefold().str.strip()
        links = events.assign(
            from_finish=~kind.str.match(r"ss$|sf$|start"),
            to_finish=kind.str.match(r"ff$|sf$|.+finish$"),
            lag=pd.to_numeric(events["lag"], errors="coerce").replace([np.inf, -np.inf], np.nan).fillna(0.0),
        ).drop(columns="link")
        # A task that is said to wait for its own subtask does so anyway, and that is no cycle.
        parent, own = np.append(first_in_row(self.inside), -1), np.zeros(len(links), bool)
        above = links["target"].to_numpy()
        sources = links["source"].to_numpy()
        for _ in range(DEEPEST_OUTLINE):
            above = parent[above]
            own |= above == sources
        return links[~own].drop_duplicates().reset_index(drop=True)


def tasks_held_up(work: Work, tasks: Ints) -> Ints:
    """How many open tasks a slip of each of these open ones would hold up."""

    def of_all() -> Ints:
        """-1 where the search had to be cut short."""
        numbers, every = np.zeros(work.graph.size, np.int32), np.flatnonzero(work.open)
        waiting, cut_short = Network(work).waiting_for(each_in_a_row(every, work.graph.size))
        numbers[every] = counts(waiting)
        numbers[every[cut_short]] = -1
        return numbers

    found = work.graph.once("tasks held up", of_all)[tasks]
    if len(again := np.flatnonzero(found < 0)):  # a few searches may each go much further
        found[again] = counts(Network(work).waiting_for(each_in_a_row(tasks[again], work.graph.size))[0])
    return found


class Schedule(Network):
    """When each open task can start and finish at the earliest, if nobody is ever too busy."""

    def __init__(self, work: Work) -> None:
        super().__init__(work)
        known = work.recency.now if work.graph.as_of is None else work.graph.as_of
        self.now = time.time() if np.isnan(known) else float(np.floor(known))
        self.hours, self.guessed = self._hours()
        self._length = np.append(self.hours, np.zeros(len(self.task) - len(self.hours)))
        links, extra = self.links, len(self.before) - len(self.links)
        from_finish = np.concatenate([links["from_finish"], np.arange(extra) < extra / 2])
        to_finish = np.append(links["to_finish"], np.zeros(extra, bool))
        gap = np.append(links["lag"], np.zeros(extra)).astype(float)
        gap += from_finish * self._length[self.before] - to_finish * self._length[self.after]
        # No order satisfies a cycle, so its edges that point back to an earlier id are left out.
        order = 2 * self.task + (np.arange(len(self.task)) >= len(self.end))
        in_cycle = (self.loop[self.before] >= 0) & (self.loop[self.before] == self.loop[self.after])
        self._kept = np.flatnonzero(~in_cycle | (order[self.before] < order[self.after]))
        self._gap = gap[self._kept]
        self._time, held_by, self._depth = self._pass(self.before, self.after, self._not_before()[self.task])
        self._held_by = np.append(self._kept, -1)[held_by]
        self.start: Floats = self._time[: len(self.end)]
        self.finish: Floats = (self._time + self._length)[self.end]
        self.members = keep_columns(work.tasks_in, work.open)
        """Project by open task."""
        projects, tasks = self.members.nonzero()
        self.project_hours: Floats = np.zeros(len(self.end))
        np.maximum.at(self.project_hours, projects, self.finish[tasks])

    @cached_property
    def slack(self) -> Floats:
        """How long each task can slip before the finish of any project does; NaN if it holds up none."""
        projects, tasks = self.members.nonzero()
        latest = np.full(len(self.task), np.inf)
        np.minimum.at(latest, self.end[tasks], self.project_hours[projects] - self.hours[tasks])
        latest = -self._pass(self.after, self.before, -latest)[0]
        slack = (latest - self._time)[self.end]
        return np.where(self.work.open & np.isfinite(slack), slack.round(6).clip(0), np.nan)

    def critical_path(self, tasks: Ints) -> list[tuple[int, int]]:
        """The chain that ends last among these tasks: each task, with the link (or -1) that it waits on."""
        ends = self.end[tasks]
        point = ends[np.lexsort((-tasks, self._depth[ends], self.finish[tasks].round(6)))[-1]]
        path: list[tuple[int, int]] = []
        while True:
            edge = self._held_by[point]
            if not self.is_parent[self.task[point]]:
                path.append((int(point), int(edge) if edge < len(self.links) else -1))
            if edge < 0:
                return path[::-1]
            point = self.before[edge]

    def _pass(self, before: Ints, after: Ints, earliest: Floats) -> tuple[Floats, Ints, Ints]:
        if not len(self._kept):
            return earliest, np.full(len(earliest), -1), np.zeros(len(earliest), int)
        from graphdb_app.facts.traversal import longest_paths

        return longest_paths(before[self._kept], after[self._kept], self._gap, earliest)

    def _hours(self) -> tuple[Floats, Floats]:
        work = self.work
        hours = np.where(
            np.isnan(work.numbers("duration")), work.numbers("estimate"), work.numbers("duration")
        )
        known = work.tasks & (hours >= 0)
        marker = work.graph.nodes.reindex(columns=["kind"])["kind"].isin(["summary", "milestone"]).to_numpy()
        takes_time = work.open & ~self.is_parent
        guessed = takes_time & ~known & ~marker
        usual = np.median(hours[known & (hours > 0)]) if (hours[known] > 0).any() else HOURS_PER_DAY
        if guessed.any() and len(self.links):
            tasks = wording.count(guessed.sum(), "open task")
            notes.note(f"{usual:g} hours are assumed for each of {tasks} without an `estimate`.")
        return np.where(guessed, usual, np.where(takes_time & known, hours, 0.0)), guessed

    def _not_before(self) -> Floats:
        """A planned `start` that is still to come; else now, less the part of the task that is done."""
        work, start = self.work, dates(self.work.graph, "start")
        earliest = -self.hours * np.nan_to_num(work.numbers("percent_complete")).clip(0, 100) / 100
        planned = np.flatnonzero(work.open & (start >= self.now))
        # What is left of today does not count, unless it has only just begun.
        days = np.busday_count(_date(np.ceil(self.now / DAY)), _date(start[planned] // DAY)).clip(0)
        per_day = np.append(work.numbers("hours_per_day"), np.nan)[work.project[planned]]
        earliest[planned] = days * np.nan_to_num(per_day, nan=HOURS_PER_DAY)
        earliest[self.is_parent & ~(start >= self.now)] = -self.hours.sum()  # its subtasks may have begun
        return np.asarray(earliest)


def _date(days: Floats) -> Ints:
    return np.asarray(days).astype(np.int64).astype("datetime64[D]")

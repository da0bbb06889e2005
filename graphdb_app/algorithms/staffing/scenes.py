"""The people, their ties and their groups as they stood at a time, and who joined which group next.

A group is a project or an area: a skill, whose members are those who had a part in a task that required it.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.walk import restart_walk
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import degrees, flipped, from_entries, transitions, with_values
from graphdb_app.base.memo import Memo, kept
from graphdb_app.graph.core import Graph

if TYPE_CHECKING:
    from graphdb_app.algorithms.links.history import History

PERIOD = 0.04
"""As a share of all the joins of people who were already known."""
FEWEST_JOINS = 20
"""A period holds at least this many."""
MOST_TEAMS = 96
"""In one period."""
WALK_EFFORT = 300_000
"""Edges that a walk may follow."""
SWEEPING_EFFORT = 2 * WALK_EFFORT
"""The same for `restart_walk`, which needs about twice as many for the same error."""


@dataclass(frozen=True)
class Staging:
    """What a scene is made from. People are numbered by their place in `people`, and groups by theirs in `whole`."""

    whole: Graph
    people: Graph
    """Undirected, without adverse ties."""
    here: Bools
    """Who may be suggested."""
    parts: pd.DataFrame
    """`person`, `group`, `time`: every event that gave someone a part in a group."""
    declared: sparse.csr_array
    """Person by node: the skills that each declares, and the teams that they are in."""
    fading: Callable[[Floats], Floats]
    """From times to weights: 1 now, and less for each day before."""


class Dealings(NamedTuple):
    """The events between two people."""

    of_person: sparse.csr_array
    """Person by event."""
    ends: Ints
    """The sum of the two people's numbers, so that either gives the other."""
    time: Floats
    type: pd.Categorical


class Scene:
    """What an answer reads is kept with `graph`. Only deriving that needs the `staging`, which takes long."""

    def __init__(
        self, graph: Graph, key: tuple[Hashable, ...], stage: Callable[[], Staging], is_cut: bool
    ) -> None:
        self.graph, self.key, self._stage, self.is_cut, self._own = graph, key, stage, is_cut, Memo()

    @property
    def staging(self) -> Staging:
        return self._own.once("staging", self._stage)

    @cached_property
    def history(self) -> "History":
        from graphdb_app.algorithms.links.history import History

        return History(self.staging.people)

    @kept
    def here(self) -> Bools:
        return self.staging.here

    @property
    def size(self) -> int:
        return len(self.here)

    @kept
    def declared(self) -> sparse.csr_array:
        return self.staging.declared

    @kept
    def degree(self) -> Ints:
        return self.history.degree

    @kept
    def dealings(self) -> Dealings:
        people = self.staging.people
        real = np.flatnonzero(people.source != people.target)
        source, target, events = people.source[real], people.target[real], np.tile(np.arange(len(real)), 2)
        of_person = from_entries(
            np.append(source, target), events, (people.size, len(real)), np.ones(len(events), bool)
        )
        return Dealings(of_person, source + target, people.time[real], people.events["type"].array[real])

    @cached_property
    def _faded(self) -> Floats:
        return self.staging.fading(self.staging.people.time[self.history.real])

    @kept
    def closeness(self) -> sparse.csr_array:
        """Person by person: the root of the weight of their events, older ones counting for less."""
        history = self.history
        return with_values(history.ties, np.sqrt(history.by_tie(history.amount * self._faded)))

    def contact(self) -> sparse.csr_array:
        return self.closeness.power(2)

    def all_contact(self, haste: float) -> Floats:
        """The weight of each person's events, faded at `haste` times the usual rate."""
        history, weights = self.history, self.history.amount * self._faded**haste
        ends = history.source, history.target
        return np.asarray(np.sum([np.bincount(end, weights, self.size) for end in ends], axis=0), float)

    @kept
    def all_closeness(self) -> Floats:
        return degrees(self.closeness)

    def steps_from(self, people: Ints) -> sparse.csr_array:
        """Those of a walk that prefers recent ties."""
        return transitions(self.closeness[people])

    @cached_property
    def steps(self) -> sparse.csr_array:
        return transitions(self.closeness)

    def walk(self, team: sparse.csr_array, restart: float, weights: sparse.csr_array | None = None) -> Floats:
        """Where a walker who keeps returning to the team spends its time, along `closeness` or other `weights`."""
        if not self.is_cut:
            return restart_walk(
                self.closeness if weights is None else weights, team, restart, SWEEPING_EFFORT
            )
        from graphdb_app.algorithms.links.push import (
            restart_walks,  # a lesson takes many, so it pays to load this
        )

        steps = self.steps if weights is None else weights
        return np.asarray(restart_walks(steps, team, restart, WALK_EFFORT).toarray()[0])

    @kept
    def involvement(self) -> sparse.csr_array:
        """Person by group: their parts in it, older ones counting for less."""
        return self.hasty_involvement(1)

    def hasty_involvement(self, haste: float) -> sparse.csr_array:
        parts = self.staging.parts
        faded = self.staging.fading(parts["time"].to_numpy()) ** haste
        return from_entries(parts["person"].to_numpy(), parts["group"].to_numpy(), self.declared.shape, faded)

    @kept
    def _involved(self) -> sparse.csr_array:
        return flipped(self.involvement)

    def teams(self, groups: Ints) -> sparse.csr_array:
        """A row per group, summing to 1 over all who have had a part in it; the most for the most involved."""
        return transitions(self._involved[groups].sqrt())


@dataclass(frozen=True)
class Period:
    """The timeline up to a cut, and the known people who then joined its groups."""

    past: "Timeline"
    teams: sparse.csr_array
    joiners: Bools
    """Team by person."""

    @property
    def scene(self) -> Scene:
        return self.past.now


class Timeline:
    def __init__(
        self,
        graph: Graph,
        stage: Callable[[Graph, bool], Staging],
        key: tuple[Hashable, ...],
        *,
        ignored: Bools | None = None,
        is_cut: bool = False,
    ) -> None:
        """`stage` makes the scene of a graph, so each scene can only hold what `Graph.until` leaves. It is also told
        whether that is the present. `key` holds its settings. The events of `ignored` nodes are left out.
        """
        self.graph, self._stage, self.key, self.is_cut = graph, stage, key, is_cut
        # Derived once, by something that can be sent to a cluster, as `functools.cache` cannot.
        self._whole = whole = partial(Memo().once, "whole", partial(_without, graph, ignored))
        self.now = Scene(graph, key, lambda: stage(whole(), not is_cut), is_cut)
        self.rivals: dict[tuple[float, float], list[tuple[Ints, Floats]]] = {}
        """By period: each team's likeliest candidates and their features, which several methods learn from."""

    @property
    def whole(self) -> Graph:
        return self._whole()

    def until(self, time: float) -> "Timeline":
        return Timeline(self.whole.until(time), self._stage, self.key, is_cut=True)

    def without(self, node: int) -> "Timeline":
        stage, graph = self._stage, _without(self.whole, np.arange(self.graph.size) == node)
        return Timeline(graph, lambda then, _: stage(then, False), (*self.key, "without one person"))

    @cached_property
    def joins(self) -> pd.DataFrame:
        """Each first part in a group: its `time`, and `since` when both the person and the group were known."""
        scene = self.now
        firsts = (
            scene.staging.parts.fillna({"time": -np.inf})
            .groupby(["group", "person"], as_index=False)["time"]
            .min()
        )
        seen = np.full(scene.size, np.inf)
        np.minimum.at(seen, firsts["person"], firsts["time"])
        np.minimum.at(seen, scene.declared.nonzero()[0], -np.inf)
        for end in (scene.history.source, scene.history.target):
            np.minimum.at(seen, end, scene.history.time)
        since = np.maximum(seen[firsts["person"]], firsts.groupby("group")["time"].transform("min"))
        return firsts.assign(since=since)[firsts["time"] > since]

    def latest(self, count: int) -> list[tuple[float, float]]:
        """The cut and the end of up to `count` periods, in order, that lead up to the last join."""
        times = np.sort(self.joins["time"].to_numpy())
        size = max(int(PERIOD * len(times)), FEWEST_JOINS)
        return list(pairwise(np.unique(times[::-size][: count + 1]).tolist()))

    def period(self, cut: float, end: float) -> Period | None:
        """None if nobody who was known at the cut joined a group by the end."""
        joins = self.joins
        joins = joins[(joins["since"] <= cut) & (joins["time"] > cut) & (joins["time"] <= end)]
        if joins.empty:
            return None
        groups = joins["group"].unique()
        groups = groups[np.linspace(0, len(groups) - 1, min(len(groups), MOST_TEAMS)).astype(int)]
        joins, past = joins[joins["group"].isin(groups)], self.until(cut)
        joiners = np.zeros((len(groups), past.now.size), bool)
        joiners[np.searchsorted(groups, joins["group"]), joins["person"]] = True
        return Period(past, past.now.teams(groups), joiners)


def _without(graph: Graph, nodes: Bools | None) -> Graph:
    if nodes is None or not nodes.any():
        return graph
    return graph.with_events(~(nodes[graph.source] | nodes[graph.target]))


def outsiders(scene: Scene, team: sparse.csr_array) -> Bools:
    """Who could join a team, which is given as one row."""
    free = scene.here.copy()
    free[team.indices] = False
    return free

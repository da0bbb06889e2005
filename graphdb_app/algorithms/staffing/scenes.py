"""The people, their ties and their groups as they stood at a time, and who joined which group next.

A group is a project or an area: a skill, whose members are those who had a part in a task that required it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.links.history import History
from graphdb_app.algorithms.links.push import transitions
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.graph.core import Graph

PERIOD = 0.04
"""As a share of all the joins of people who were already known."""
FEWEST_JOINS = 20
"""A period holds at least this many."""
MOST_TEAMS = 96
"""In one period."""


@dataclass(frozen=True)
class Scene:
    """People are numbered by their place in `people`, and groups by theirs in `whole`."""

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

    @cached_property
    def history(self) -> History:
        return History(self.people)

    def contact(self, haste: float = 1) -> sparse.csr_array:
        """Person by person: the weight of their events, faded at `haste` times the usual rate."""
        history = self.history
        faded = self.fading(self.people.time[history.real]) ** haste
        return with_values(history.ties, history.by_tie(history.amount * faded))

    @cached_property
    def steps(self) -> sparse.csr_array:
        """Of a walk that prefers recent ties."""
        return transitions(self.contact().sqrt())

    def involvement(self, haste: float = 1) -> sparse.csr_array:
        """Person by group: their parts in it, faded likewise."""
        faded = self.fading(self.parts["time"].to_numpy()) ** haste
        ends = (self.parts["person"].to_numpy(np.int32), self.parts["group"].to_numpy(np.int32))
        return sparse.csr_array((faded, ends), shape=self.declared.shape)

    def teams(self, groups: Ints) -> sparse.csr_array:
        """A row per group, summing to 1 over all who have had a part in it; the most for the most involved."""
        return transitions(sparse.csr_array(self.involvement()[:, groups].T).sqrt())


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
    def __init__(self, whole: Graph, stage: Callable[[Graph], Scene], is_cut: bool = False) -> None:
        """`stage` makes the scene of a graph, so each scene can only hold what `Graph.until` leaves."""
        self.whole, self._stage, self.is_cut = whole, stage, is_cut
        self.rivals: dict[tuple[float, float], list[tuple[Ints, Floats]]] = {}
        """By period: each team's likeliest candidates and their features, which several methods learn from."""

    @cached_property
    def now(self) -> Scene:
        return self._stage(self.whole)

    @property
    def key(self) -> tuple[object, ...]:
        """Changes whenever anything changes that a model could have learned from."""
        return self.now.whole.digest, self.now.people.digest, self.whole.as_of

    def until(self, time: float) -> "Timeline":
        return Timeline(self.whole.until(time), self._stage, is_cut=True)

    def without(self, node: int) -> "Timeline":
        whole = self.whole
        return Timeline(whole.with_events((whole.source != node) & (whole.target != node)), self._stage)

    @cached_property
    def joins(self) -> pd.DataFrame:
        """Each first part in a group: its `time`, and `since` when both the person and the group were known."""
        scene = self.now
        firsts = (
            scene.parts.fillna({"time": -np.inf}).groupby(["group", "person"], as_index=False)["time"].min()
        )
        seen = np.full(scene.people.size, np.inf)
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
        joiners = np.zeros((len(groups), past.now.people.size), bool)
        joiners[np.searchsorted(groups, joins["group"]), joins["person"]] = True
        return Period(past, past.now.teams(groups), joiners)


def outsiders(scene: Scene, team: sparse.csr_array) -> Bools:
    """Who could join a team, which is given as one row."""
    free = scene.here.copy()
    free[team.indices] = False
    return free

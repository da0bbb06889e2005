"""Who could take over an area: someone who has worked on it, or else on its neighbours."""

import numpy as np

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.parallel import chunks
from graphdb_app.base.times import DAY
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import YEAR, Record

AREAS_AT_ONCE = 500
SHORTLIST = 20
REGULAR = 10
"""Someone who was active on this many days of the last year counts half. A passer-by is no successor."""
NEIGHBOURS_ONLY = "has not worked on it, and knows only its neighbours"
STRANGER = "is active in the repository, but knows neither it nor its neighbours"


class Cover:
    """For each area, the best placed of some `candidates`."""

    def __init__(self, areas: Areas, candidates: Bools) -> None:
        self.areas, self.record = areas, Record(areas.knowledge, areas.of_file)
        nearness = Nearness(areas.knowledge, candidates)
        parts = areas.knowledge.parts
        recent = parts[parts["age"] <= YEAR]
        days = recent.assign(day=recent["time"] // DAY).drop_duplicates(["person", "day"])
        active = 1 + np.bincount(days["person"], minlength=len(candidates))[nearness.people]
        regular = active / (active + REGULAR)
        self._near: list[Ints] = []
        self._active: list[Ints] = []
        for part in chunks(len(areas), AREAS_AT_ONCE):
            signals = nearness.signals(areas.members[part])
            self._near += _shortlists(nearness.people, signals.first_hand * regular)
            self._active += _shortlists(nearness.people, signals.activity * regular)

    def best(self, area: int, barred: Ints, *, or_anyone: bool = False) -> int:
        """If nobody is near it, -1; `or_anyone` then takes the most active person of its repository."""
        ranked = np.append(self._near[area], self._active[area]) if or_anyone else self._near[area]
        return int(next((each for each in ranked if each not in barred), -1))

    def told(self, area: int, person: int) -> str:
        return self.record.told(area, person) or (NEIGHBOURS_ONLY if person in self._near[area] else STRANGER)


def _shortlists(people: Ints, scores: Floats) -> list[Ints]:
    best = np.argsort(-scores.round(12), axis=1, kind="stable")[:, :SHORTLIST]
    return [people[at[own[at] > 0]] for at, own in zip(best, scores, strict=True)]

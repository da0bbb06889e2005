"""Who could take over an area: someone who has worked on it, or else on its neighbours."""

import numpy as np

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.parallel import chunks
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import Record

AREAS_AT_ONCE = 500
SHORTLIST = 20
FIRST_HAND = 2
"""The further weight of knowing the area itself. Else the busiest person would be everyone's successor."""
NEIGHBOURS_ONLY = "has not worked on it, and knows only its neighbours"


class Cover:
    """For each area, the best placed of some `candidates`."""

    def __init__(self, areas: Areas, candidates: Bools) -> None:
        self.areas, self.record = areas, Record(areas.knowledge, areas.of_file)
        nearness = Nearness(areas.knowledge, candidates)
        self._ranked: list[Ints] = []
        for part in chunks(len(areas), AREAS_AT_ONCE):
            signals = nearness.signals(areas.members[part])
            scores = (signals.scores + FIRST_HAND * signals.itself).round(12)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :SHORTLIST]
            self._ranked += [nearness.people[at[own[at] > 0]] for at, own in zip(best, scores, strict=True)]

    def best(self, area: int, barred: Ints) -> int:
        """-1 if nobody is near it."""
        return int(next((each for each in self._ranked[area] if each not in barred), -1))

    def told(self, area: int, person: int) -> str:
        return self.record.told(area, person) or NEIGHBOURS_ONLY

"""Who could take over an area: someone who has worked on it, or else on its neighbours."""

import numpy as np

from graphdb_app.base.arrays import Bools, Floats, Ints, highest
from graphdb_app.base.parallel import chunks
from graphdb_app.base.times import DAY
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import YEAR, Record
from graphdb_app.graph.core import PERSON

AREAS_AT_ONCE = 100
SHORTLIST = 20
REGULAR = 10
"""Someone who was active on this many days of the last year counts half. A passer-by is no successor."""
NEIGHBOURS_ONLY = "has not worked on it, and knows only its neighbours"
STRANGER = "is active in the repository, but knows neither it nor its neighbours"


class Cover:
    """For each area, or `only` for some, the best placed of some `candidates`."""

    def __init__(self, areas: Areas, candidates: Bools, only: Ints | None = None) -> None:
        knowledge, chosen = areas.knowledge, np.arange(len(areas)) if only is None else only
        group_of, members = np.full(len(areas.of_file), -1, np.int32), areas.members[chosen]
        group_of[members.indices] = areas.of_file[members.indices]
        self.areas, self.record = areas, Record(knowledge, group_of)
        nearness, regular = Nearness(knowledge, candidates), regularity(knowledge)
        self._near: dict[int, Ints] = {}
        self._active: dict[int, Ints] = {}
        for part in chunks(len(chosen), AREAS_AT_ONCE):
            signals = nearness.signals(members[part])
            for lists, scores in ((self._near, signals.first_hand), (self._active, signals.activity)):
                best = _shortlists(signals.people, scores * regular[signals.people])
                lists.update(zip(chosen[part].tolist(), best, strict=True))

    def best(self, area: int, barred: Ints, *, or_anyone: bool = False) -> int:
        """If nobody is near it, -1; `or_anyone` then takes the most active person of its repository."""
        ranked = np.append(self._near[area], self._active[area]) if or_anyone else self._near[area]
        return int(next((each for each in ranked if each not in barred), -1))

    def told(self, area: int, person: int) -> str:
        return self.record.told(area, person) or (NEIGHBOURS_ONLY if person in self._near[area] else STRANGER)


def prepare_code(knowledge: Knowledge) -> None:
    """Derive all that a question about a few files reads."""
    files = knowledge.files
    _ = files.by_path, files.former_paths, files.project, files.changed_by, knowledge.coded
    _ = knowledge.too_little, knowledge.untold, knowledge.changes_in, knowledge.by_file
    if knowledge.has_files:
        first = np.flatnonzero(files.all)[:1]
        Cover(Areas.of_each(knowledge, first), files.work.labelled(PERSON))


def regularity(knowledge: Knowledge) -> Floats:
    """By node: near 0 for a passer-by, and near 1 for someone who worked on the code on many days of the last year."""

    def counted() -> Floats:
        recent = knowledge.parts.loc[knowledge.parts["age"] <= YEAR, ["person", "time"]]
        days = recent.assign(time=recent["time"] // DAY).drop_duplicates()
        active = 1 + np.bincount(days["person"], minlength=knowledge.graph.size)
        return active / (active + REGULAR)

    return knowledge.graph.once("regularity", counted)


def _shortlists(people: Ints, scores: Floats) -> list[Ints]:
    best = (highest(each, SHORTLIST) for each in scores.round(12))
    return [people[at[own[at] > 0]] for at, own in zip(best, scores, strict=True)]

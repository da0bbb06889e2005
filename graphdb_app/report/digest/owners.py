"""The folders, files and skills that lost or gained someone who knows them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import counts, entry, flipped, keep_columns, keep_rows, largest_first
from graphdb_app.base.times import day
from graphdb_app.base.wording import count, listing
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.presence import roster
from graphdb_app.report.digest.period import Period


class Handover(NamedTuple):
    subject: str
    state: str
    """How it stands now, as the rest of a sentence."""
    why: str
    is_loss: bool


def handovers(period: Period) -> list[Handover]:
    """What is orphaned comes first, and then what has the most work in it.

    Knowledge also shifts as it ages, so a change counts only if someone left, came back or worked there.
    """
    org, earlier = period.after.organisation(), period.before.organisation()
    # Today's areas serve both dates. Cut anew, a folder might be another area for no reason that a reader sees.
    areas = org.areas
    known = sparse.csr_array(areas.members @ earlier.knowledge.by_file).sorted_indices()
    same = Areas(earlier.knowledge, areas.grouping._replace(known=known))
    was, now = _holders(earlier, same), _holders(org, areas)
    changed = np.flatnonzero(counts(sparse.csr_array(was.sign() != now.sign())))
    changed = changed[np.lexsort((-org.demand[changed].round(12), counts(now)[changed] > 0))]
    is_new = np.zeros(org.graph.size, bool)
    is_new[same.first_file] = counts(same.known) == 0
    telling = _Telling(org, earlier, *_work_done(period))
    return [
        found
        for subject in changed.tolist()
        for found in telling.handover(
            subject, largest_first(was, subject), largest_first(now, subject), bool(is_new[subject])
        )
    ]


def _holders(org: Organisation, areas: Areas) -> sparse.csr_array:
    """Skill or area by person. An area takes the position of its first file, as in `Organisation`."""
    of_code = areas.holders(org.here).tocoo()
    skills = keep_rows(org.holders, org.labelled("Skill"))
    return sparse.csr_array(skills + org.matrix(areas.first_file[of_code.row], of_code.col, of_code.data))


def _work_done(period: Period) -> tuple[sparse.csr_array, sparse.csr_array, Ints]:
    """In the period, skill or area by person: what they did, and what they reviewed; and all that was done there."""
    org = period.after.organisation()
    finished = period.holds(org.finished_at)
    needs = keep_rows(org.requires, finished)
    done, total = flipped(keep_columns(org.assigned, finished) @ needs), needs.sum(axis=0).astype(np.int64)
    parts, areas = org.knowledge.parts, org.areas
    parts = parts[period.holds(parts["time"].to_numpy()) & (areas.of_file[parts["file"]] >= 0)]
    parts = parts.assign(area=areas.first_file[areas.of_file[parts["file"]]])
    parts = parts.drop_duplicates(["area", "task", "person"])
    written, reviewed = (
        org.matrix(some["area"].to_numpy(), some["person"].to_numpy())
        for some in (parts[parts["wrote"]], parts[~parts["wrote"]])
    )
    total += np.bincount(parts.drop_duplicates(["area", "task"])["area"], minlength=len(total))
    return sparse.csr_array(done + written).sorted_indices(), reviewed.sorted_indices(), total


@dataclass(frozen=True)
class _Telling:
    org: Organisation
    earlier: Organisation
    done: sparse.csr_array
    reviewed: sparse.csr_array
    total: Ints

    def handover(self, subject: int, was: Ints, now: Ints, is_new: bool) -> Iterator[Handover]:
        """Only if the state or the first owner changed: a fourth person who knows it is no news."""
        lost, gained = was[~np.isin(was, now)], now[~np.isin(now, was)]
        same_owner = not (np.isin(was[:1], lost).any() or np.isin(now[:1], gained).any())
        is_skill = self.org.label_of(subject) == "Skill"
        if min(len(was), 2) == min(len(now), 2) and (same_owner or (is_skill and len(now) > 1)):
            return
        losses = [told for person in lost if (told := self._loss(subject, person))][:2]
        gains = [told for person in gained if (told := self._gain(subject, person))][:2]
        is_loss = bool(losses) and (len(now) < min(len(was), 2) or not gains)
        if is_loss or gains:
            name = self.org.names[subject]
            name = f"The skill {name}" if is_skill else re.sub(r"^\./", "The top folder", name)
            state = f"{'is new, and ' * is_new}{self._state(now)}"
            yield Handover(
                name, state, " ".join([*losses, *gains] if is_loss else [*gains, *losses]), is_loss
            )

    def _state(self, holders: Ints) -> str:
        if not len(holders):
            return "is orphaned: nobody who knows it is here"
        names = listing(self.org.names[holders])
        return f"rests on {names} alone" if len(holders) == 1 else f"is shared by {names}"

    def _loss(self, subject: int, person: int) -> str:
        name, people = self.org.names[person], roster(self.org)
        if people.status[person] == "left":
            return f"{name} has left."
        if not self.org.here[person]:
            last = people.last_active[person]
            return f"{name} has been silent{'' if np.isnan(last) else f' since {day(last)}'}."
        if by_others := self.total[subject] - entry(self.done, subject, person):
            return f"What {name} knew has faded, after {count(by_others, self._noun(subject))} by others."
        return ""

    def _gain(self, subject: int, person: int) -> str:
        name, total, noun = self.org.names[person], self.total[subject], self._noun(subject)
        for verb, matrix in (
            ("made" if noun == "change" else "finished", self.done),
            ("reviewed or merged", self.reviewed),
        ):
            if number := entry(matrix, subject, person):
                part = "all" if number == total else f"{number:,.0f} of"
                what = f"{part} its {count(total, noun)}" if total > 1 else f"its one {noun}"
                return f"{name} {verb} {what} in this time."
        return "" if self.earlier.here[person] else f"{name} is active again."

    def _noun(self, subject: int) -> str:
        return "task" if self.org.label_of(subject) == "Skill" else "change"

"""What a finding is, and what its kinds share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row
from graphdb_app.base.times import day
from graphdb_app.base.wording import listing
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.presence import roster

OF_A_KIND = 5
LABELS = {
    "orphaned-project": "Orphaned",
    "orphaned-code": "Orphaned",
    "orphaned-skill": "Orphaned",
    "stranded-work": "Orphaned",
    "late": "Late",
    "cycle": "Blocked",
    "one-person-project": "One person",
    "exposed-project": "Few people",
    "one-person-code": "One person",
    "one-person-skill": "One person",
    "should-talk": "Should talk",
    "bridge": "One person",
    "overloaded": "One person",
    "isolated": "Isolated",
}


class Nameless(NamedTuple):
    """A finding in words that hold only numbers, and the names of projects and teams."""

    headline: str
    stake: str
    step: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Each text is plain, and in whole sentences."""

    kind: str
    subject: str
    """The id of the project, person or skill that it is about, or the names of its teams."""
    severity: float
    """From 0 to 1. What has already gone wrong starts higher than what could, and more at stake adds to it."""
    headline: str
    stake: str
    evidence: tuple[str, ...] = ()
    step: str
    people: tuple[tuple[str, str], ...] = ()
    """The id and name of each person in it."""
    project: str = ""
    """The id of the project whose details say more."""
    nameless: Nameless | None = None
    """Without it, a page about groups leaves the finding out."""

    @property
    def label(self) -> str:
        return LABELS[self.kind]


class Naming:
    """Gives people's names, and remembers whom it named."""

    def __init__(self, org: Organisation) -> None:
        self.org = org
        self._named: dict[str, str] = {}

    def __call__(self, people: Ints | int, most: int = 3) -> str:
        nodes = np.atleast_1d(people)
        self._named.update(zip(self.org.ids[nodes[: most + 1]], self.org.names[nodes], strict=False))
        return listing(self.org.names[nodes], most)

    @property
    def people(self) -> tuple[tuple[str, str], ...]:
        return tuple(self._named.items())

    def absence(self, person: int) -> str:
        """`has left`, or `was last active on 2025-01-01`."""
        found = roster(self.org)
        if found.status[person] == "left":
            return "has left"
        last = found.last_active[person]
        return "is inactive" if np.isnan(last) else f"was last active on {day(last)}"

    def handing_over(self, what: str, heir: int, why: str, *leavers: int) -> str:
        """The step for something that is already without anyone."""
        if heir >= 0:
            return f"Ask {self(heir)} to take over {what}. {self(heir)} {why}."
        managers = [each for leaver in leavers for each in row(self.org.reports_to, leaver)]
        if boss := [each for each in managers if self.org.here[each]]:
            return f"Ask {self(boss[0])} to find someone for {what}: nobody who is here has been near it."
        return f"Find someone for {what}, or retire it: nobody who is here has been near it."


def severity(least: float, most: float, amount: Floats | Ints | float, middling: float) -> Floats:
    """From `least` towards `most` as the amount at stake grows, and halfway at `middling`."""
    return np.asarray(least + (most - least) * amount / (amount + middling))


def worst(severities: Floats) -> Ints:
    """The positions of the few highest that are above 0."""
    order = np.argsort(-severities.round(9), kind="stable")[:OF_A_KIND]
    return order[severities[order] > 0]


def verb(number: float, one: str, several: str) -> str:
    return one if number == 1 else several

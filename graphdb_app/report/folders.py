"""The folders of the code, as `ownership` cuts it: who knows each, who could learn it, and whether it matters."""

from functools import cached_property

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    entries,
    first_in_row,
    flipped,
    keep_columns,
    largest,
    largest_first,
    row,
    row_max,
    shares,
)
from graphdb_app.base.wording import count
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.ownership.cover import Cover
from graphdb_app.report.cover import REGULAR, regulars

LEAST_SHARE, LEAST_COMMITS = 0.01, 5
"""A folder counts from this share of its repository's work, and this many commits."""
MOST = 0.5
"""An only owner with less than this share of what is known here has enough colleagues who know a little."""


class Folders:
    """Arrays are by area. A busy file may be an area of its own."""

    def __init__(self, org: Organisation) -> None:
        self.org, self.areas = org, org.areas
        self.holders = org.areas.holders(org.here)
        self.held: Ints = counts(self.holders)
        self.owner: Ints = first_in_row(largest(self.holders, 1))
        self.files: Ints = counts(org.areas.members)
        self.names = org.names[org.areas.first_file]
        """With the repository, if there are several."""

    def __len__(self) -> int:
        return len(self.areas)

    @property
    def share(self) -> Floats:
        """Of its repository's work: its files, each counting by how much it changes."""
        return self.areas.weight

    @cached_property
    def knower(self) -> Ints:
        """The owner or, if there is none, whoever knew it best."""
        return np.where(self.held > 0, self.owner, first_in_row(largest(self.areas.known, 1)))

    @cached_property
    def commits(self) -> sparse.csr_array:
        """Area by finished task."""
        changed = self.areas.members @ flipped(self.org.knowledge.files.changed)
        return keep_columns(changed.sign(), self.org.finished)

    @cached_property
    def owners_part(self) -> Floats:
        """Of what those who are here know of it."""
        return row_max(shares(keep_columns(self.areas.known, self.org.here)))

    @cached_property
    def at_risk(self) -> Bools:
        """One person or nobody knows it, and that is more than a trifle or a visitor's only commit."""
        written = entries(
            self.commits @ flipped(self.org.assigned), np.arange(len(self)), self.knower.clip(0)
        )
        sizeable = (self.share >= LEAST_SHARE) & (counts(self.commits) >= LEAST_COMMITS)
        alone = (self.held == 1) & (self.owners_part >= MOST)
        return np.asarray((alone | (self.held == 0)) & sizeable & (self.knower >= 0) & (written >= REGULAR))

    @cached_property
    def cover(self) -> Cover:
        return Cover(self.areas, regulars(self.org))

    def holding(self, area: int) -> Ints:
        """The best informed first."""
        return largest_first(self.holders, area)

    def learner(self, area: int, barred: Ints | None = None) -> int:
        """The best placed of those who do not know it yet; -1 if there is nobody."""
        barred = self.holding(area) if barred is None else barred
        # If all are new to it, it had better go to someone on whom nothing rests yet.
        burdened = self.owner[(self.held == 1) & (self.held[area] == 0)]
        choices = ((barred, False), (np.append(barred, burdened), True), (barred, True))
        found = (self.cover.best(area, without, or_anyone=anyone) for without, anyone in choices)
        return next((person for person in found if person >= 0), -1)

    def told(self, area: int, person: int) -> str:
        """`made 13 of its 14 commits, the latest on 2025-01-01`."""
        if told := self.cover.record.told(area, person):
            return told
        org = self.org
        tasks = row(org.assigned, person)
        tasks = tasks[org.knowledge.coded[tasks] & (org.project[tasks] == self.areas.project[area])]
        if not len(tasks):
            return "is new to it, and has reviewed or merged other code"
        return f"is new to it, and has made {count(len(tasks), noun_for(org.graph, tasks))} elsewhere in the repository"

    def path(self, area: int) -> str:
        return "the top folder" if (path := self.areas.paths[area]) == "./" else str(path)

    def repository(self, area: int) -> str:
        project = self.areas.project[area]
        return str(self.org.names[project]) if project >= 0 else "the code"

"""The questions that a report asks, each at most once. One that the data cannot answer gives no rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.centrality.pagerank import pagerank
from graphdb_app.algorithms.communities import METHODS as COMMUNITIES
from graphdb_app.algorithms.communities.partitions import numbered
from graphdb_app.algorithms.embeddings import METHODS as EMBEDDINGS
from graphdb_app.algorithms.embeddings.linear import unit_rows
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.closeness import is_adverse
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import LINK_COLUMNS
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.people import fold_people
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.assign.answer import assign
from graphdb_app.questions.changes import changes
from graphdb_app.questions.links.answer import links
from graphdb_app.questions.plan.answer import plan
from graphdb_app.questions.stakeholders.answer import stakeholders
from graphdb_app.questions.what_if.answer import what_if
from graphdb_app.report.groups import SMALLEST_SHOWN, Groups, formal_teams
from graphdb_app.report.pseudonyms import Pseudonyms

MOST_ON_MAP = 5000
KEY_PEOPLE, SUGGESTIONS = 10, 3
DIMENSIONS = 128
SPLINTER = 0.02
"""A community under this share of the largest is not worth a name and a colour."""
LATEST_SHARE = 0.1
"""With no earlier sync to compare with, changes are those of this last part of the events."""


@dataclass(frozen=True, eq=False)
class Study:
    """A person is known by their position in `people`."""

    graph: Graph
    """Everything that was selected, with the plan's columns."""
    adverse: Sequence[str] = ()
    synced: Sequence[tuple[float, Graph]] = ()
    """The people graph at earlier syncs, oldest first."""
    selected: bool = False
    """Whether this is only a part of the database."""
    groups_only: bool = False
    pseudonymous: bool = False

    def pseudonymised(self) -> "Study":
        names = Pseudonyms([self.graph, *(graph for _, graph in self.synced)])
        return replace(
            self,
            graph=names.graph(self.graph),
            adverse=names.types(self.adverse),
            synced=[(time, names.graph(graph)) for time, graph in self.synced],
            pseudonymous=True,
        )

    @cached_property
    def whole(self) -> Graph:
        """As `assign` sees it, so that its kept model is found."""
        return replace(self.graph, events=self.graph.events.drop(columns=list(LINK_COLUMNS), errors="ignore"))

    @cached_property
    def people(self) -> Graph:
        if self.whole.weighted:
            self.whole.check_weights()
        return fold_people(self.whole) if self.whole.labelled(PERSON).any() else self.whole

    @cached_property
    def in_whole(self) -> Ints:
        people = self.whole.labelled(PERSON)
        return np.flatnonzero(people if people.any() else ~people)

    @property
    def shows_people(self) -> bool:
        """Whether the map does."""
        return not self.groups_only and self.people.size <= MOST_ON_MAP

    @property
    def smallest(self) -> int:
        return SMALLEST_SHOWN if self.groups_only else 1

    @cached_property
    def friendly(self) -> Graph:
        people = self.people
        return people.with_events(~is_adverse(people, self.adverse) & (people.source != people.target))

    @cached_property
    def ties(self) -> sparse.csr_array:
        """Person by person, whichever way they point."""
        return replace(self.friendly, directed=False).adjacency

    @cached_property
    def influence(self) -> Floats:
        """PageRank, as a multiple of the average."""
        return pagerank(self.people) * self.people.size

    @cached_property
    def by_influence(self) -> Ints:
        return np.argsort(-self.influence.round(9), kind="stable")

    @cached_property
    def partition(self) -> Ints:
        if not self.ties.nnz:
            return np.arange(self.people.size)
        return numbered(COMMUNITIES.bind(COMMUNITIES.default, None, seed=0)(self.people))

    @cached_property
    def communities(self) -> Groups:
        number = pd.Series(self.partition + 1).astype("str")
        smallest = max(self.smallest, 2, round(SPLINTER * np.bincount(self.partition).max()))
        groups = Groups.named("community", "communities", number.str.zfill(9), smallest)
        if self.groups_only:
            return replace(groups, names=[f"Community {at + 1}" for at in range(len(groups))])
        ranked = self.people.nodes["name"].iloc[self.by_influence]
        central = ranked.groupby(groups.of[self.by_influence]).first().drop(-1, errors="ignore")
        return replace(groups, names=("Around " + central).tolist())

    @cached_property
    def teams(self) -> Groups:
        return formal_teams(self.whole, self.people, self.smallest, anonymous=self.groups_only)

    @property
    def groups(self) -> Groups:
        """Teams, where there are some to compare."""
        return self.teams if len(self.teams) > 1 else self.communities

    @cached_property
    def org(self) -> Organisation:
        return Organisation(self.whole, tuple(self.adverse))

    @cached_property
    def crews(self) -> sparse.csr_array:
        """Node by person: ones for everyone who has ever had a part in a project."""
        org = self.org
        took_part = org.assigned @ org.in_project + org.ties("WORKS_ON", (PERSON,), ("Project",))
        return sparse.csr_array(took_part[self.in_whole].T).sign()

    @cached_property
    def vectors(self) -> Floats:
        """Of length 1, or 0 for a loner."""
        return unit_rows(EMBEDDINGS.bind(EMBEDDINGS.default, None, dim=DIMENSIONS)(self.whole)[self.in_whole])

    @cached_property
    def key_people(self) -> Answer:
        return _asked(stakeholders, self.whole, top=KEY_PEOPLE, adverse=self.adverse)

    @cached_property
    def weak_spots(self) -> Answer:
        return _asked(what_if, self.whole, adverse=self.adverse)

    @cached_property
    def plans(self) -> Answer:
        return _asked(plan, self.graph, top=0, adverse=self.adverse)

    @cached_property
    def assignees(self) -> Answer:
        return _asked(assign, self.whole, top=1)

    @cached_property
    def introductions(self) -> Answer:
        """For everyone on the map; where it shows groups, for the most central person."""
        if not self.ties.nnz:
            return Answer(pd.DataFrame())
        person = None if self.shows_people else self.people.nodes["id"].iloc[self.by_influence[0]]
        top = SUGGESTIONS if self.shows_people else KEY_PEOPLE
        return _asked(links, self.people, person=person, top=top, adverse=self.adverse)

    @cached_property
    def earlier(self) -> tuple[float, Graph, bool] | None:
        """The time and graph to compare with, and whether they are a sync's."""
        for time, graph in reversed(self.synced):
            if not _same(graph, self.people):
                return time, graph, True
        if (span := self.people.span) is None:
            return None
        time = float(np.nanquantile(self.people.time, 1 - LATEST_SHARE))
        return (time, self.people.until(time), False) if time < span[1] else None

    @cached_property
    def changes(self) -> Answer:
        return (
            _asked(changes, self.earlier[1], self.people, top=5) if self.earlier else Answer(pd.DataFrame())
        )


def _asked(question: Callable[..., Answer], *graphs: Graph, **options: Any) -> Answer:
    try:
        return question(*graphs, **options)
    except Unanswerable:
        return Answer(pd.DataFrame())


def _same(one: Graph, other: Graph) -> bool:
    if not one.nodes[["label", "id"]].equals(other.nodes[["label", "id"]]):
        return False
    return not (abs(sparse.triu(one.adjacency - other.adjacency, k=1)) > 1e-9).nnz

"""The questions that a report asks, each at most once. One that the data cannot answer gives no rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.centrality import LOWEST_FIRST
from graphdb_app.algorithms.embeddings.linear import unit_rows
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.catalogue.checking import checked
from graphdb_app.config import Config
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.closeness import is_adverse
from graphdb_app.facts.core import Facts
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.presence import absences
from graphdb_app.facts.schedule import LINK_COLUMNS
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.questions.answer import Answer, NodeValues, NodeVectors
from graphdb_app.questions.changes import changes
from graphdb_app.questions.dispatch import answer
from graphdb_app.report.groups import SMALLEST_SHOWN, Groups, formal_teams
from graphdb_app.report.masking import masked
from graphdb_app.report.pseudonyms import Pseudonyms

MOST_ON_MAP = 5000
KEY_PEOPLE, SUGGESTIONS = 10, 3
HOW = ("method", "settings", "dim", "layer", "device", "samples", "seed", "adverse", "balance", "cap")
"""The options that say how a question is answered, not what it is about."""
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
    methods: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By analysis: how graphdb.toml has it done."""
    with_files: Graph | None = None
    """The same selection with its files, if it has any, for the questions that read who knows the code."""

    def pseudonymised(self) -> "Study":
        names = Pseudonyms([self.graph, self.with_files or self.graph, *(graph for _, graph in self.synced)])
        return replace(
            self,
            graph=names.graph(self.graph),
            with_files=self.with_files and names.graph(self.with_files),
            adverse=names.types(self.adverse),
            synced=[(time, names.graph(graph)) for time, graph in self.synced],
            pseudonymous=True,
        )

    def without_people_in_names(self) -> "Study":
        if self.pseudonymous:
            return self
        return replace(self, graph=masked(self.graph), with_files=self.with_files and masked(self.with_files))

    def ask(self, analysis: str, facts: Facts, **options: Any) -> Answer:
        """By the configured method, or by the default if that needs properties that pseudonyms have replaced."""
        question, chosen = QUESTIONS[analysis], self.methods.get(analysis, {})
        try:
            return answer(facts, checked(question, {**chosen, **options}))
        except InputError as error:
            if chosen and self.pseudonymous:
                return replace(self, methods={}).ask(analysis, facts, **options)
            if isinstance(error, Unanswerable):
                return Answer(pd.DataFrame())
            raise

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.whole, self.adverse)

    @cached_property
    def code_facts(self) -> Facts:
        return Facts(self.with_files, self.adverse) if self.with_files else self.facts

    @cached_property
    def whole(self) -> Graph:
        """As `assign` sees it, so that its kept model is found."""
        return replace(self.graph, events=self.graph.events.drop(columns=list(LINK_COLUMNS), errors="ignore"))

    @cached_property
    def people(self) -> Graph:
        return self.facts.of_people.graph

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
        """`rank`'s score, as a multiple of the average."""
        lowest_first = (
            self.methods.get("rank", {}).get("method") in LOWEST_FIRST
        )  # no measure of more and less
        ranked = (replace(self, methods={}) if lowest_first else self).ask(
            "rank", self.facts.of_people, top=1
        )
        scores = _by_node(ranked, self.people).astype(float).fillna(0).to_numpy()
        return np.asarray(scores / scores.mean()) if scores.any() else np.ones(self.people.size)

    @cached_property
    def by_influence(self) -> Ints:
        return np.argsort(-self.influence.round(9), kind="stable")

    @cached_property
    def partition(self) -> Ints:
        if not self.ties.nnz:
            return np.arange(self.people.size)
        groups = _by_node(self.ask("communities", self.facts.of_people), self.people)
        return np.asarray(
            groups.explode().groupby(level=0).first().fillna(0), int
        )  # of several, the main one

    @cached_property
    def communities(self) -> Groups:
        number = pd.Series(self.partition + 1).astype("str")
        smallest = max(self.smallest, 2, round(SPLINTER * np.bincount(self.partition).max()))
        groups = Groups.named("community", "communities", number.str.zfill(9), smallest)
        if self.groups_only:
            return replace(groups, names=[f"Community {at + 1}" for at in range(len(groups))])
        marks = self.people.nodes["id"].map(self.absent).astype("str")
        names = self.people.nodes["name"] + (" (" + marks + ")").fillna("")
        order = self.by_influence[np.argsort(marks.notna().to_numpy()[self.by_influence], kind="stable")]
        central = names.iloc[order].groupby(groups.of[order]).first().drop(-1, errors="ignore")
        return replace(groups, names=("Around " + central).tolist())

    @cached_property
    def absent(self) -> pd.Series:
        """By id, the mark of each person who is shown only for history's sake."""
        return absences(self.facts.work)

    @cached_property
    def teams(self) -> Groups:
        return formal_teams(self.whole, self.people, self.smallest, anonymous=self.groups_only)

    @property
    def groups(self) -> Groups:
        """Teams, where there are some to compare."""
        return self.teams if len(self.teams) > 1 else self.communities

    @cached_property
    def org(self) -> Organisation:
        return self.facts.organisation()

    @cached_property
    def project_members(self) -> sparse.csr_array:
        """Node by person: ones for everyone who has ever had a part in a project."""
        org = self.org
        took_part = org.assigned @ org.in_project + org.ties("WORKS_ON", (PERSON,), ("Project",))
        return sparse.csr_array(took_part[self.in_whole].T).sign()

    @cached_property
    def vectors(self) -> Floats:
        """Of length 1, or 0 for a loner."""
        vectors = np.zeros((self.whole.size, 1), np.float32)
        for found in (each for each in self.ask("embed", self.facts).stored if isinstance(each, NodeVectors)):
            vectors = np.zeros((self.whole.size, found.vectors.shape[1]), np.float32)
            vectors[_keys(self.whole.nodes).get_indexer(_keys(found.rows))] = found.vectors
        return unit_rows(vectors[self.in_whole])

    @cached_property
    def key_people(self) -> Answer:
        return self.ask("stakeholders", self.code_facts, top=KEY_PEOPLE)

    @cached_property
    def weak_spots(self) -> Answer:
        return self.ask("what-if", self.code_facts)

    @cached_property
    def plans(self) -> Answer:
        return self.ask("plan", Facts(self.graph, self.adverse), top=0)

    @cached_property
    def assignees(self) -> Answer:
        return self.ask("assign", self.code_facts, top=1)

    @cached_property
    def introductions(self) -> Answer:
        """For everyone on the map; where it shows groups, for the most central person."""
        if not self.ties.nnz:
            return Answer(pd.DataFrame())
        central = self.by_influence[np.argmax(self.org.here[self.in_whole][self.by_influence])]
        person = None if self.shows_people else self.people.nodes["id"].iloc[central]
        top = SUGGESTIONS if self.shows_people else KEY_PEOPLE
        return self.ask("links", self.facts.of_people, person=person, top=top)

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
        return changes(self.earlier[1], self.people, top=5) if self.earlier else Answer(pd.DataFrame())


def chosen_methods(config: Config) -> dict[str, dict[str, Any]]:
    """For each analysis, how it is done by its entry in graphdb.toml that is about the whole graph.

    Of several, that is the first that stores under the usual name.
    """
    methods: dict[str, dict[str, Any]] = {}
    for entry in sorted(config.analysis or (), key=lambda entry: "property" in (entry.model_extra or {})):
        options = {
            "settings" if key == "set" else key: value for key, value in (entry.model_extra or {}).items()
        }
        if entry.run in QUESTIONS and options.keys() <= {*HOW, "property", "top", "threads", "out"}:
            methods.setdefault(entry.run, {key: value for key, value in options.items() if key in HOW})
    return methods


def _keys(nodes: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(nodes[["label", "id"]])


def _by_node(found: Answer, graph: Graph) -> pd.Series:
    """The value that an answer would store on each node."""
    parts = [each.rows.iloc[:, -1] for each in found.stored if isinstance(each, NodeValues)]
    return parts[0] if parts else pd.Series(np.nan, graph.nodes.index)


def _same(one: Graph, other: Graph) -> bool:
    if not one.nodes[["label", "id"]].equals(other.nodes[["label", "id"]]):
        return False
    return not (abs(sparse.triu(one.adjacency - other.adjacency, k=1)) > 1e-9).nnz

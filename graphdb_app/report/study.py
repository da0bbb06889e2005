"""The questions that a report asks, each at most once. One that the data cannot answer gives no rows."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.embeddings.linear import unit_rows
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, row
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
from graphdb_app.questions.plan.answer import NOTHING, Plans
from graphdb_app.report.cover import passers_by
from graphdb_app.report.exposure import exposure
from graphdb_app.report.folders import Folders
from graphdb_app.report.groups import SMALLEST_SHOWN, Groups, formal_teams
from graphdb_app.report.masking import masked
from graphdb_app.report.pseudonyms import Pseudonyms

T = TypeVar("T")
MOST_ON_MAP, MOST_LISTED = 5000, 200
"""Beyond the first, the map shows groups, and a file tells of only so many key people."""
KEY_PEOPLE, SUGGESTIONS = 10, 3
HOW = ("method", "settings", "dim", "layer", "device", "samples", "seed", "adverse", "balance", "cap")
"""The options that say how a question is answered, not what it is about."""
SPLINTER = 0.02
"""A community under this share of the largest is not worth a name and a colour."""
LATEST_SHARE = 0.1
"""With no earlier sync to compare with, changes are those of this last part of the events."""


def _kept(derive: Callable[["Study"], T]) -> "cached_property[T]":
    """A property that another process need not work out again."""
    return cached_property(lambda study: study.once(derive.__name__, lambda: derive(study)))


@dataclass(frozen=True, eq=False)
class Study:
    """A person is known by their position in `people`."""

    graph: Graph
    """Everything that was selected, with the plan's columns."""
    adverse: Sequence[str] = ()
    synced: Callable[[], Sequence[tuple[float, Graph]]] = list
    """Reads the people graph at earlier syncs, oldest first. Only the section on changes waits for that."""
    selected: bool = False
    """Whether this is only a part of the database."""
    groups_only: bool = False
    pseudonymous: bool = False
    methods: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By analysis: how graphdb.toml has it done."""
    with_files: Graph | None = None
    """The same selection with its files, if it has any, for the questions that read who knows the code."""
    bare: Graph | None = None
    """The same selection without the plan's columns, as the commands have it, with all that they derived."""
    history: "Study | None" = None
    """If the selection starts at a date: the same without that start."""
    doubts: tuple[str, ...] = ()
    """What is known against the data, beyond what the graph itself shows."""
    live: bool = False
    """Whether a server shows it, which knows people by their ids. A file holds none."""

    def pseudonymised(self, seed: int | None = None) -> "Study":
        own = [self.graph, self.with_files, self.standing.graph, self.standing.with_files]
        earlier = self.synced()
        names = Pseudonyms([*filter(None, own), *(graph for _, graph in earlier)], seed)
        synced = [(time, names.graph(graph)) for time, graph in earlier]
        return self._rewritten(
            names.graph, adverse=names.types(self.adverse), synced=synced.copy, pseudonymous=True
        )

    def without_individuals(self) -> "Study":
        return self._rewritten((lambda graph: graph) if self.pseudonymous else masked, groups_only=True)

    def _rewritten(self, rewrite: Callable[[Graph], Graph], **settings: Any) -> "Study":
        return replace(
            self,
            graph=rewrite(self.graph),
            with_files=self.with_files and rewrite(self.with_files),
            bare=None,
            history=self.history and self.history._rewritten(rewrite, **settings),
            **settings,
        )

    def once(self, name: Hashable, derive: Callable[[], T]) -> T:
        """Kept with the graph, for every study of it that has the same settings."""
        return (self.with_files or self.graph).once(("report", name, *self.settings), derive)

    @cached_property
    def settings(self) -> tuple[Hashable, ...]:
        """All that bears on the page, beside the graph."""
        own = self.groups_only, self.pseudonymous, self.live, self.selected, repr(self.methods), *self.adverse
        return _revision(), *own, self.history and self.history.code_facts.graph.digest

    @property
    def standing(self) -> "Study":
        """What to ask who knows, owns and matters. Knowledge from before a period does not end with its start."""
        return self.history or self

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
    def plan_facts(self) -> Facts:
        return Facts(self.graph, self.adverse)

    @cached_property
    def whole(self) -> Graph:
        """As `assign` sees it, so that its kept model is found."""
        events = self.graph.events.drop(columns=list(LINK_COLUMNS), errors="ignore")
        return self.bare or replace(self.graph, events=events)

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

    @_kept
    def ties(self) -> sparse.csr_array:
        """Person by person, whichever way they point."""
        return replace(self.friendly, directed=False).adjacency

    @_kept
    def recent_ties(self) -> sparse.csr_array:
        """As `ties`, with older events counting for less, as they do for key people."""
        graph = replace(self.friendly, directed=False)
        return graph.matrix(graph.weight * self.standing.org.recency.weight(graph.time))

    @cached_property
    def reliance(self) -> Floats:
        """The score of key people; 0 beyond the last of them."""
        scores = self.standing.key_people.rows.reindex(columns=["id", "score"]).set_index("id")["score"]
        return np.asarray(scores.reindex(self.ids, fill_value=0), float)

    @_kept
    def by_reliance(self) -> Ints:
        """Those who are here come first, and the number of ties decides among equals."""
        return np.lexsort((-counts(self.ties), -self.reliance.round(9), ~self.here))

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.people.nodes["id"])

    @_kept
    def names(self) -> pd.Series:
        """With a mark for those who are not here."""
        nodes = self.people.nodes
        return nodes["name"] + (" (" + nodes["id"].map(self.absent).astype("str") + ")").fillna("")

    @_kept
    def here(self) -> Bools:
        org = self.standing.org
        return np.asarray(~self.ids.isin(org.graph.nodes["id"][org.gone]))

    @cached_property
    def passing(self) -> pd.Index:
        """The ids of those who only passed by."""
        return pd.Index(self.org.graph.nodes["id"][passers_by(self.org)])

    def key(self, id: str) -> str:
        """What the page's scripts know a person by; empty for someone who is not in the selection."""
        if id not in self.ids:
            return ""
        return id if self.live else str(self.ids.get_loc(id))

    @_kept
    def partition(self) -> Ints:
        if not self.ties.nnz:
            return np.arange(self.people.size)
        groups = _by_node(self.ask("communities", self.facts.of_people), self.people)
        return np.asarray(
            groups.explode().groupby(level=0).first().fillna(0), int
        )  # of several, the main one

    @_kept
    def communities(self) -> Groups:
        number = pd.Series(self.partition + 1).astype("str")
        smallest = max(self.smallest, 2, round(SPLINTER * np.bincount(self.partition).max()))
        groups = Groups.named("community", "communities", number.str.zfill(9), smallest)
        if self.groups_only:
            return replace(groups, names=[f"Community {at + 1}" for at in range(len(groups))])
        order = self.by_reliance
        central = self.names.iloc[order].groupby(groups.of[order]).first().drop(-1, errors="ignore")
        return replace(groups, names=("Around " + central).tolist())

    @cached_property
    def absent(self) -> pd.Series:
        """By id, the mark of each person who is shown only for history's sake."""
        return absences(self.standing.code_facts.work).replace("gone", "inactive")

    @_kept
    def teams(self) -> Groups:
        return formal_teams(self.whole, self.people, self.smallest, anonymous=self.groups_only)

    @property
    def groups(self) -> Groups:
        """Teams, where there are some to compare."""
        return self.teams if len(self.teams) > 1 else self.communities

    @cached_property
    def org(self) -> Organisation:
        return self.code_facts.organisation()

    @cached_property
    def folders(self) -> Folders:
        return Folders(self.org)

    @cached_property
    def plans(self) -> Plans | None:
        org = self.plan_facts.organisation(silence=False)
        return Plans(org, NOTHING) if org.in_project.nnz or org.threatens.nnz else None

    def planned(self, id: str) -> int:
        """A project's node in the `plans`."""
        projects = np.flatnonzero(self.graph.labelled("Project"))
        return int(projects[self.graph.nodes["id"].iloc[projects].searchsorted(id)])

    def troubles(self, id: str) -> Counter[str]:
        """How many tasks are `late` in a project's plan, and how many it has of `cycle` and `handover`."""
        if not (plans := self.plans):
            return Counter()
        project = self.planned(id)
        tasks = row(plans.schedule.members, project)
        return +Counter(
            late=int((plans.overdue[tasks] & ~plans.schedule.is_parent[tasks]).sum()),
            cycle=len(row(plans.cycles_of, project)),
            handover=len(row(plans.handovers_of, project)),
        )

    @cached_property
    def project_members(self) -> sparse.csr_array:
        """Node by person: ones for everyone who has ever had a part in a project."""
        work = self.facts.work
        took_part = work.assigned @ work.in_project + work.ties("WORKS_ON", (PERSON,), ("Project",))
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
        """Everyone who has a score, if the map can show everyone."""
        top = 0 if self.people.size <= MOST_ON_MAP else MOST_LISTED
        return self.once("key people", lambda: self.ask("stakeholders", self.code_facts, top=top))

    @cached_property
    def projects(self) -> pd.DataFrame:
        return self.once("projects", lambda: exposure(self.org, self.ask("what-if", self.code_facts).rows))

    @cached_property
    def assignees(self) -> Answer:
        return self.ask("assign", self.code_facts, top=1)

    @cached_property
    def introductions(self) -> Answer:
        """For everyone on the map; where it shows groups, for the first of the key people."""
        if not self.ties.nnz:
            return Answer(pd.DataFrame())
        person = None if self.shows_people else self.ids[self.by_reliance[0]]
        top = SUGGESTIONS if self.shows_people else KEY_PEOPLE
        return self.ask("links", self.facts.of_people, person=person, top=top)

    @cached_property
    def earlier(self) -> tuple[float, Graph, bool] | None:
        """The time and graph to compare with, and whether they are a sync's."""
        for time, graph in reversed(self.synced()):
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


@cache
def _revision() -> str:
    """Of the report's code and templates, so that a new release never shows an old one's page."""
    files = sorted(file for ending in ("py", "html") for file in Path(__file__).parent.rglob(f"*.{ending}"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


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

"""Tasks, projects and skills of the whole graph, as arrays. Everything is indexed by node position."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import first_in_row, keep_columns
from graphdb_app.errors import Unanswerable, unknown
from graphdb_app.facts.recency import Recency
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.dates import dates

FINISHED = ("done", "closed", "resolved", "completed", "complete", "finished", "fixed", "merged", "shipped")
UNLISTED = "unlisted"
"""The status of a task that was open until a newer export left it out: nobody knows how it ended."""
DROPPED = (
    "cancelled",
    "canceled",
    "rejected",
    "duplicate",
    "wontdo",
    "wontfix",
    "abandoned",
    "obsolete",
    UNLISTED,
)
UNFINISHED = ("open", "reopened", "todo", "inprogress", "blocked", "notstarted")
"""These outrank a `done` date, which a reopened task may still carry."""


T = TypeVar("T")


class shared(Generic[T]):
    """A cached property, also for each `Organisation` that is made from the same `Work`."""

    def __init__(self, derive: Callable[["Work"], T]) -> None:
        self.derive, self.__doc__ = derive, derive.__doc__

    def __get__(self, work: "Work", owner: object = None) -> T:
        name = self.derive.__name__
        if name not in work.derived:
            work.derived[name] = self.derive(work)
        value: T = vars(work).setdefault(name, work.derived[name])  # the next look-up finds it at once
        return value


class Work:
    """The state of work at the graph's `as_of`. Matrices are node by node."""

    def __init__(self, graph: Graph, derived: dict[Hashable, Any] | None = None) -> None:
        self.graph, self.derived = graph, {} if derived is None else derived

    @shared
    def _labels(self) -> tuple[Ints, pd.Index]:
        codes, names = pd.factorize(self.graph.nodes["label"])
        return codes, names

    def labelled(self, *labels: str) -> Bools:
        codes, names = self._labels
        return np.asarray(names.isin(labels)[codes])

    def label_of(self, node: int) -> str:
        codes, names = self._labels
        return str(names[codes[node]])

    def ties(self, type: str, sources: tuple[str, ...], targets: tuple[str, ...]) -> sparse.csr_array:
        """Ones for the relationships of a type, from nodes with some labels to nodes with others."""
        graph = self.graph
        rows = np.flatnonzero(graph.typed(type) & (graph.weight > 0))
        rows = rows[self.labelled(*sources)[graph.source[rows]] & self.labelled(*targets)[graph.target[rows]]]
        return self.matrix(graph.source[rows], graph.target[rows]).sign()

    def matrix(self, rows: Ints, columns: Ints, values: Floats | None = None) -> sparse.csr_array:
        values = np.ones(len(rows)) if values is None else values
        ends = (rows.astype(np.int32), columns.astype(np.int32))
        return sparse.csr_array((values, ends), shape=(self.graph.size, self.graph.size))

    def numbers(self, name: str) -> Floats:
        """A numeric property of every node; NaN where it is missing or is no finite number."""
        if name not in self.graph.nodes:
            return np.full(self.graph.size, np.nan)
        values = pd.to_numeric(self.graph.nodes[name], errors="coerce").to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    @shared
    def recency(self) -> Recency:
        return Recency.of(self.graph)

    @shared
    def tasks(self) -> Bools:
        """The tasks that had been created."""
        return self.labelled("Task") & ~self._is_later(dates(self.graph, "created"))

    @shared
    def finished(self) -> Bools:
        """A task that was finished after `as_of` was still open then, and a dropped one is never finished."""
        return self.tasks & self.closed & ~self._status_is(DROPPED)

    @shared
    def open(self) -> Bools:
        return self.tasks & ~self.closed

    @shared
    def finished_at(self) -> Floats:
        """When each finished task was done, or failing that created; NaN for all other nodes."""
        done = dates(self.graph, "done")
        return np.where(self.finished, np.where(np.isnan(done), dates(self.graph, "created"), done), np.nan)

    @shared
    def assigned(self) -> sparse.csr_array:
        """Person by task."""
        return self.ties("ASSIGNED_TO", (PERSON,), ("Task",))

    @shared
    def requires(self) -> sparse.csr_array:
        """Task by skill."""
        return self.ties("REQUIRES", ("Task",), ("Skill",))

    @shared
    def part_of(self) -> sparse.csr_array:
        """Task by the task or project that it is directly part of."""
        return self.ties("PART_OF", ("Task",), ("Task", "Project"))

    @shared
    def in_project(self) -> sparse.csr_array:
        """Task by project, through any number of parent tasks. A task may be in several projects."""
        found = level = keep_columns(self.part_of, self.labelled("Project"))
        parents = keep_columns(self.part_of, self.labelled("Task"))
        while level.nnz:  # a task may be part of itself by way of others, so stop when nothing is new
            below = (parents @ level).sign()
            level = below - below.multiply(found)
            level.eliminate_zeros()
            found = found + level
        return sparse.csr_array(found).sorted_indices()

    @shared
    def project(self) -> Ints:
        """Each task's first project; -1 for a task without one, and for all other nodes."""
        return first_in_row(self.in_project)

    @shared
    def load(self) -> Ints:
        """How many open tasks each person has."""
        return np.asarray(self.assigned @ self.open.astype(float)).astype(np.int64)

    @shared
    def declared(self) -> sparse.csr_array:
        """Person by skill: ones for HAS_SKILL."""
        return self.ties("HAS_SKILL", (PERSON,), ("Skill",))

    @shared
    def practised(self) -> sparse.csr_array:
        """Person by skill: the number of finished tasks that required it."""
        return keep_columns(self.assigned, self.finished) @ self.requires

    @shared
    def credit(self) -> sparse.csr_array:
        """Person by finished task: 1 for a task finished now, and less the longer ago it was."""
        from graphdb_app.facts.ownership.knowledge import Knowledge  # which is itself made from a `Work`

        knowledge, faded = Knowledge.of(self), self.finished * self.recency.weight(self.finished_at)
        if not knowledge.has_files:
            return keep_columns(self.assigned, faded)
        return sparse.csr_array(keep_columns(self.assigned, faded * ~knowledge.coded) + knowledge.credit)

    @shared
    def practised_lately(self) -> sparse.csr_array:
        """Person by skill: as `practised`, with older tasks counting for less."""
        return self.credit @ self.requires

    @shared
    def strength(self) -> sparse.csr_array:
        """Person by skill: log2(1 + recent tasks), plus 1 if declared. So a declaration equals one fresh task."""
        return sparse.csr_array(self.declared + self.practised_lately.log1p() / np.log(2))

    def _is_later(self, times: Floats) -> Bools:
        return times > (np.inf if self.graph.as_of is None else self.graph.as_of)

    @shared
    def closed(self) -> Bools:
        """The nodes, of any label, whose status or `done` date says that they are over."""
        done = dates(self.graph, "done")
        closed = self._status_is(FINISHED + DROPPED) | (~np.isnan(done) & ~self._status_is(UNFINISHED))
        return np.asarray(closed & ~self._is_later(done))

    @shared
    def _statuses(self) -> tuple[Ints, pd.Index]:
        codes, words = pd.factorize(self.graph.nodes.reindex(columns=["status"])["status"].astype("str"))
        return codes, pd.Index(_status_words(pd.Series(words)))

    def _status_is(self, wanted: tuple[str, ...]) -> Bools:
        codes, words = self._statuses
        return np.asarray(np.append(words.isin(wanted), False)[codes])


def is_open(tasks: pd.DataFrame) -> pd.Series:
    """Which rows of a table of tasks are open today, by the rule of `Work.closed`."""
    status = _status_words(tasks.reindex(columns=["status"])["status"].astype("str"))
    done = tasks["done"].notna() if "done" in tasks and tasks["done"].dtype.kind == "M" else False
    return ~(status.isin(FINISHED + DROPPED) | (~status.isin(UNFINISHED) & done))


def _status_words(statuses: pd.Series) -> pd.Series:
    return statuses.str.casefold().str.replace(r"[\W_]+", "", regex=True)


def find_skills(graph: Graph, text: str) -> Ints:
    """The skill with this id or name or, if there is none, all whose name holds the text.

    Case is ignored, and so is the difference between a space, a hyphen and an underscore.
    """
    skills = graph.nodes.loc[graph.labelled("Skill"), ["id", "name"]]
    if skills.empty:
        raise Unanswerable(
            "The graph has no skills. Load people or tasks with a `skills` column, or a git history."
        )
    wanted = _plain(pd.Series([text], dtype="str")).iloc[0]
    ids, names = _plain(skills["id"]), _plain(skills["name"])
    partly = names.str.contains(wanted, regex=False) & bool(wanted)
    for matches in (skills["id"] == text, (ids == wanted) | (names == wanted), partly):
        if matches.any():
            return np.asarray(skills.index[matches])
    raise unknown("skill", text, skills["name"])


def _plain(names: pd.Series) -> pd.Series:
    return names.str.casefold().str.replace(r"[\s_-]+", " ", regex=True).str.strip()

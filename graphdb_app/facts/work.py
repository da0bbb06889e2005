"""Tasks, projects and skills of the whole graph, as arrays. Everything is indexed by node position."""

from functools import cached_property
from typing import Any, Self, TypeVar, overload

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import first_in_row, flipped, from_entries, keep_columns
from graphdb_app.base.memo import kept
from graphdb_app.base.texts import Texts, texts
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


class shared(kept[T]):
    """A kept value that rests on the graph alone, whatever settings the object has that asks for it."""

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> T: ...
    def __get__(self, owner: Any, kind: type) -> T | Self:
        return self if owner is None else owner.graph.once((self.name,), lambda: self.derive(owner))


class Work:
    """The state of work at the graph's `as_of`. Matrices are node by node.

    Its values are kept with the graph, so making a `Work` costs nothing. A question about a few nodes reads only
    their rows, which is why some matrices are kept both ways round.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @cached_property
    def ids(self) -> Texts:
        return texts(self.graph.nodes["id"])

    @cached_property
    def names(self) -> Texts:
        return texts(self.graph.nodes["name"])

    def labelled(self, *labels: str) -> Bools:
        return self.graph.once(("labelled", *labels), lambda: self.graph.labelled(*labels)).copy()

    def label_of(self, node: int) -> str:
        return str(self.graph.nodes["label"].array[node])

    def ties(self, type: str, sources: tuple[str, ...], targets: tuple[str, ...]) -> sparse.csr_array:
        """Ones for the relationships of a type, from nodes with some labels to nodes with others."""

        def found() -> sparse.csr_array:
            rows = np.flatnonzero(self.graph.typed(type))
            source, target = self.graph.source[rows], self.graph.target[rows]
            real = (
                self.labelled(*sources)[source]
                & self.labelled(*targets)[target]
                & (self.graph.weight[rows] > 0)
            )
            return self.matrix(source[real], target[real]).sign()

        return self.graph.once(("ties", type, sources, targets), found)

    def matrix(self, rows: Ints, columns: Ints, values: Floats | None = None) -> sparse.csr_array:
        return from_entries(rows, columns, (self.graph.size, self.graph.size), values)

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
    def due(self) -> Floats:
        return dates(self.graph, "due")

    @shared
    def assigned(self) -> sparse.csr_array:
        """Person by task."""
        return self.ties("ASSIGNED_TO", (PERSON,), ("Task",))

    @shared
    def requires(self) -> sparse.csr_array:
        """Task by skill."""
        return self.ties("REQUIRES", ("Task",), ("Skill",))

    @shared
    def required_by(self) -> sparse.csr_array:
        """Skill by task."""
        return flipped(self.requires)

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
    def tasks_in(self) -> sparse.csr_array:
        """Project by task."""
        return flipped(self.in_project)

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
    def declared_by(self) -> sparse.csr_array:
        """Skill by person."""
        return flipped(self.declared)

    @shared
    def practised(self) -> sparse.csr_array:
        """Person by skill: the number of finished tasks that required it."""
        return (keep_columns(self.assigned, self.finished) @ self.requires).sorted_indices()

    @shared
    def credit(self) -> sparse.csr_array:
        """Person by finished task: 1 for a task finished now, and less the longer ago it was."""
        from graphdb_app.facts.ownership.knowledge import Knowledge  # which is itself made from a `Work`

        knowledge, faded = Knowledge(Work(self.graph)), self.finished * self.recency.weight(self.finished_at)
        if not knowledge.has_files:
            return keep_columns(self.assigned, faded)
        return sparse.csr_array(keep_columns(self.assigned, faded * ~knowledge.coded) + knowledge.credit)

    @shared
    def credited(self) -> sparse.csr_array:
        """`credit`, as task by person."""
        return flipped(self.credit)

    @shared
    def practised_lately(self) -> sparse.csr_array:
        """Person by skill: as `practised`, with older tasks counting for less."""
        return (self.credit @ self.requires).sorted_indices()

    @shared
    def strength(self) -> sparse.csr_array:
        """Person by skill: log2(1 + recent tasks), plus 1 if declared. So a declaration equals one fresh task."""
        return sparse.csr_array(self.declared + self.practised_lately.log1p() / np.log(2))

    @shared
    def strength_in(self) -> sparse.csr_array:
        """`strength`, as skill by person."""
        return flipped(self.strength)

    @shared
    def skill_names(self) -> pd.DataFrame:
        """Indexed by node: each skill's `id` and `name`, and their `plain_` spellings."""
        skills = self.graph.nodes.loc[self.labelled("Skill"), ["id", "name"]]
        return skills.assign(plain_id=_plain(skills["id"]), plain_name=_plain(skills["name"]))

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
    """`matching_skills`, or an error if there are none."""
    if (skills := Work(graph).skill_names).empty:
        raise Unanswerable(
            "The graph has no skills. Load people or tasks with a `skills` column, or a git history."
        )
    if not len(found := matching_skills(graph, text)):
        raise unknown("skill", text, skills["name"])
    return found


def matching_skills(graph: Graph, text: str) -> Ints:
    """The skill with this id or name or, if there is none, all whose name holds the text.

    Case is ignored, and so is the difference between a space, a hyphen and an underscore.
    """
    skills, wanted = Work(graph).skill_names, _plain(pd.Series([text], dtype="str")).iloc[0]
    ids, names = skills["plain_id"], skills["plain_name"]
    partly = names.str.contains(wanted, regex=False) & bool(wanted)
    readings = skills["id"] == text, (ids == wanted) | (names == wanted), partly
    return np.asarray(skills.index[next((each for each in readings if each.any()), partly)])


def _plain(names: pd.Series) -> pd.Series:
    return names.str.casefold().str.replace(r"[\s_-]+", " ", regex=True).str.strip()

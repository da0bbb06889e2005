"""Who knows what, owns what and works with whom: the facts behind `stakeholders`, `what-if` and `plan`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar, overload

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import wording
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    first_in_row,
    flipped,
    keep_columns,
    keep_rows,
    largest_first,
    row_max,
    shares,
)
from graphdb_app.base.memo import Memo, kept
from graphdb_app.base.texts import Texts, replaced
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.presence import present
from graphdb_app.facts.work import Work, shared
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import Names
from graphdb_app.graph.people import fold_people
from graphdb_app.graph.selection import as_people

LEAST_PRACTICE = 0.25
"""In fresh tasks: one task, two half-lives ago."""
LEAST_SHARE = 0.5
"""Of the strongest holder's strength, which is logarithmic: 1 task is enough beside 3, and 9 beside 99."""


T = TypeVar("T")


class of_those_here(kept[T]):
    """A value that depends on who is here. With people who are only supposed to be, it lasts for one question."""

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> T: ...
    def __get__(self, owner: Any, kind: type) -> T | Self:
        return self if owner is None else owner.memo.once((self.name, *owner.key), lambda: self.derive(owner))


class Organisation(Work):
    """`also_here` are people to count as present in any case. `adverse` types are no sign of closeness.

    The methods that end in `_of` give some rows of the matrix of that name, and work out no others.
    """

    def __init__(
        self, work: Work, adverse: Names = (), *, silence: bool = True, also_here: Ints | None = None
    ):
        super().__init__(graph := work.graph)
        work = Work(graph)  # an `Organisation` has other names
        graph.once("weights are usable", graph.check_weights)
        self.adverse, self.silence = [name.upper() for name in adverse], silence
        self.key = silence, *self.adverse
        self.here: Bools = present(work, silence=silence)
        self.gone: Bools = self.labelled(PERSON) & ~self.here
        self.returned: Ints = np.empty(0, int) if also_here is None else also_here[self.gone[also_here]]
        self.here[self.returned] = True
        self.memo = Memo() if len(self.returned) else graph.memo
        self.knowledge = Knowledge(work)
        self.areas = Areas.of_all(self.knowledge)
        """Each is held as a skill is. It has no node, so it takes the position of its first file."""

    @cached_property
    def ids(self) -> Texts:
        return self._with_areas("ids", Work(self.graph).ids, self._area_ids)

    @cached_property
    def names(self) -> Texts:
        return self._with_areas("names", Work(self.graph).names, self._area_names)

    @cached_property
    def local_names(self) -> Texts:
        """For a sentence about one project, where an area needs only its path."""
        return self._with_areas("local names", Work(self.graph).names, lambda: self.areas.paths)

    def _with_areas(self, key: str, column: Texts, own: Callable[[], Texts]) -> Texts:
        if not len(self.areas):
            return column
        return self.graph.once(("with areas", key), lambda: replaced(column, self.areas.first_file, own()))

    def _area_ids(self) -> list[str]:
        ids, areas = Work(self.graph).ids, zip(self.areas.project, self.areas.paths, strict=True)
        return [f"{ids[project]}:{path}" if project >= 0 else path for project, path in areas]

    def _area_names(self) -> list[str]:
        names, areas = Work(self.graph).names, zip(self.areas.project, self.areas.paths, strict=True)
        several = len(set(self.areas.project_ids)) > 1
        return [
            f"{path} in {names[project]}" if several and project >= 0 else path for project, path in areas
        ]

    def named(self, positions: Ints, most: int = 3) -> str:
        return wording.listing(self.names[positions], most)

    @cached_property
    def people_graph(self) -> Graph:
        """`fold_people` without adverse ties and self-loops, but with the whole graph's node positions."""
        graph, people = self.graph, np.flatnonzero(self.labelled(PERSON)).astype(np.int32)
        types = graph.events["type"].cat.categories
        adverse = graph.typed(*types[types.astype("str").str.upper().isin(self.adverse)])
        if adverse.any() or not len(people):
            events = fold_people(replace(graph, nodes=graph.nodes[["label"]]).with_events(~adverse)).events
        else:
            events = as_people(graph).events  # which other questions share
        events = events.assign(source=people[events["source"]], target=people[events["target"]])
        loops = (events["source"] == events["target"]).to_numpy()
        return replace(
            graph, events=events[~loops].reset_index(drop=True) if loops.any() else events, rebuild=None
        )

    @of_those_here
    def only_reporting_lines(self) -> bool:
        """Whether nothing else ties the people who are here."""
        if not len(self.returned):
            return not (self.here @ self._ties_of_all(lines=False) @ self.here)
        return (
            self.as_it_is.only_reporting_lines
            and not (self._both_ways(lines=False)[self.returned] @ self.here).any()
        )

    @property
    def as_it_is(self) -> "Organisation":
        """Without those who are only supposed to be here."""
        return Organisation(self, self.adverse, silence=self.silence)

    @cached_property
    def dealings(self) -> Graph:
        """The ties among the people who are here. Reporting lines count only if there is nothing else."""
        graph = self.people_graph
        counted = graph.typed("REPORTS_TO") == self.only_reporting_lines
        return graph.with_events(self.here[graph.source] & self.here[graph.target] & counted)

    @cached_property
    def outgoing(self) -> sparse.csr_array:
        """Person by person: the root of their recent dealings, so that one busy pair does not drown the rest."""
        return keep_rows(keep_columns(self._ties_of_all(self.only_reporting_lines), self.here), self.here)

    def outgoing_of(self, people: Ints) -> sparse.csr_array:
        return self._among_those_here(self._ties_of_all(self.only_reporting_lines), people)

    @cached_property
    def closeness(self) -> sparse.csr_array:
        """`outgoing`, whichever way it points."""
        return sparse.csr_array(self.outgoing + self.outgoing.T) if self.graph.directed else self.outgoing

    def closeness_of(self, people: Ints) -> sparse.csr_array:
        return self._among_those_here(self._both_ways(self.only_reporting_lines), people)

    def closest(self, person: int) -> Ints:
        """Their contacts who are here, the closest first."""
        contacts = largest_first(self._both_ways(self.only_reporting_lines), person)
        return contacts[self.here[contacts]]

    def _among_those_here(self, ties: sparse.csr_array, people: Ints) -> sparse.csr_array:
        return keep_rows(keep_columns(ties[people], self.here), self.here[people])

    def _ties_of_all(self, lines: bool) -> sparse.csr_array:
        """`outgoing` with those who are gone: by reporting lines, or else by all other ties."""

        def summed() -> sparse.csr_array:
            graph = self.people_graph
            counted = graph.typed("REPORTS_TO") == lines
            return graph.matrix(graph.weight * self.recency.weight(graph.time) * counted).sqrt()

        return self.graph.once(("ties of all", lines, *self.adverse), summed)

    def _both_ways(self, lines: bool) -> sparse.csr_array:
        ties, key = self._ties_of_all(lines), ("ties of all, both ways", lines, *self.adverse)
        return self.graph.once(key, lambda: sparse.csr_array(ties + ties.T)) if self.graph.directed else ties

    @shared
    def reports_to(self) -> sparse.csr_array:
        lines = self.ties("REPORTS_TO", (PERSON,), (PERSON,))
        return sparse.csr_array(sparse.triu(lines, 1) + sparse.tril(lines, -1))

    @shared
    def reports(self) -> sparse.csr_array:
        """Manager by person."""
        return flipped(self.reports_to)

    @shared
    def manager(self) -> Ints:
        return first_in_row(self.reports_to)

    @shared
    def member_of(self) -> sparse.csr_array:
        return self.ties("MEMBER_OF", (PERSON,), ("Team",))

    @shared
    def members(self) -> sparse.csr_array:
        """Team by person."""
        return flipped(self.member_of)

    @shared
    def owners(self) -> sparse.csr_array:
        """Task, process, risk or project by person: its assignees, owners or lead, whether here or not."""
        owns = self.ties("OWNS", (PERSON,), ("Process", "Risk", "Project"))
        return sparse.csr_array((self.assigned + owns).T + self._leads()).sign().sorted_indices()

    @shared
    def owned(self) -> sparse.csr_array:
        """`owners`, as person by thing."""
        return flipped(self.owners)

    @of_those_here
    def owners_here(self) -> sparse.csr_array:
        return keep_columns(self.owners, self.here)

    @shared
    def affects(self) -> sparse.csr_array:
        """Task by process."""
        return self.ties("AFFECTS", ("Task",), ("Process",))

    @shared
    def affected_by(self) -> sparse.csr_array:
        return flipped(self.affects)

    @shared
    def threatens(self) -> sparse.csr_array:
        """Risk by task, project or process. A closed risk threatens nothing."""
        return keep_rows(self.ties("THREATENS", ("Risk",), ("Task", "Project", "Process")), ~self.closed)

    @shared
    def threatened_by(self) -> sparse.csr_array:
        return flipped(self.threatens)

    @shared
    def effort(self) -> Floats:
        """How much each task counts: 1 while it is open, and less the longer ago it was finished."""
        return np.asarray(self.open + self.finished * self.recency.weight(self.finished_at))

    @shared
    def demand(self) -> Floats:
        """Each skill's and area's part of all recent and open work."""
        needed = (self.effort @ shares(self.requires)) * ~self.knowledge.folder_skills
        needed[self.areas.first_file] = self._area_effort
        return np.asarray(needed / (self.effort.sum() or 1))

    @shared
    def effort_beside_code(self) -> Floats:
        return np.asarray(self.effort * ~self.knowledge.coded)

    @shared
    def code_work(self) -> sparse.csr_array:
        """Project by area, in the units of `effort`."""
        areas, effort = self.areas, self._area_effort
        real = (areas.project >= 0) & (effort > 0)
        return self.matrix(areas.project[real], areas.first_file[real], effort[real])

    @shared
    def _area_effort(self) -> Floats:
        """A repository's living code weighs as much as the tasks that changed it."""
        if not len(self.areas):
            return np.empty(0)
        files, changes = self.knowledge.files, self.knowledge.changes
        changes = changes[files.living[changes["file"]]].drop_duplicates("task")
        effort = np.bincount(
            files.repository[changes["file"]], self.effort[changes["task"]], len(files.repositories)
        )
        return np.asarray(effort[files.repository[self.areas.first_file]] * self.areas.weight)

    @of_those_here
    def involvement(self) -> sparse.csr_array:
        """Project by person, for those who are here: their recent and open tasks, and 1 for being a member."""
        return keep_columns(self._involvement_of_all, self.here)

    def involvement_of(self, projects: Ints) -> sparse.csr_array:
        return keep_columns(self._involvement_of_all[projects], self.here)

    @shared
    def involved_in(self) -> sparse.csr_array:
        """`involvement`, as person by project, and with those who are gone."""
        return flipped(self._involvement_of_all)

    @shared
    def _involvement_of_all(self) -> sparse.csr_array:
        worked = self.tasks_in @ keep_rows(shares(self.owners), self.effort)
        members = (self.ties("WORKS_ON", (PERSON,), ("Project",)).T + self._leads()).sign()
        return sparse.csr_array(worked + members).sorted_indices()

    @of_those_here
    def holders(self) -> sparse.csr_array:
        """Skill or area by person, for those who are here: ones for a declared skill, or enough recent practice."""
        area, person = self.areas.holders(self.here).nonzero()
        held = self.holders_of(np.arange(self.graph.size)) + self.matrix(self.areas.first_file[area], person)
        return sparse.csr_array(held).sorted_indices()

    def holders_of(self, skills: Ints) -> sparse.csr_array:
        practice = keep_columns(self._practice[skills], self.here)
        enough = np.maximum(np.expm1(LEAST_SHARE * np.log1p(row_max(practice))), LEAST_PRACTICE)
        practice.data = (practice.data >= np.repeat(enough, counts(practice)) - 1e-9).astype(float)
        return keep_columns(sparse.csr_array(practice + self.declared_by[skills]).sign(), self.here)

    @shared
    def _practice(self) -> sparse.csr_array:
        """Skill by person, without the skills that only stand for folders."""
        return keep_rows(flipped(self.practised_lately), ~self.knowledge.folder_skills)

    def _leads(self) -> sparse.csr_array:
        """Project by person. The `lead` property holds what the table said: an id, an e-mail address or a name."""
        nodes = self.graph.nodes
        if "lead" not in nodes:
            return self.matrix(np.empty(0, int), np.empty(0, int))
        people, projects = self.ties("WORKS_ON", (PERSON,), ("Project",)).nonzero()
        lead, is_lead = _folded(nodes["lead"], projects), np.zeros(len(people), bool)
        for column in nodes.columns.intersection(["id", "email", "name"]):
            is_lead |= (_folded(nodes[column], people) == lead).to_numpy()
        return self.matrix(projects[is_lead], people[is_lead])


def _folded(column: pd.Series, positions: Ints) -> pd.Series:
    return column.iloc[positions].astype("str").str.casefold().reset_index(drop=True)

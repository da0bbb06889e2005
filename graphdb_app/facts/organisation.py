"""Who knows what, owns what and works with whom: the facts behind `stakeholders`, `what-if` and `plan`."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import wording
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import counts, first_in_row, flipped, keep_columns, keep_rows, row_max, shares
from graphdb_app.facts.ownership.areas import Areas
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.presence import present
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import PERSON, Graph
from graphdb_app.graph.lookup import Names
from graphdb_app.graph.people import fold_people

LEAST_PRACTICE = 0.25
"""In fresh tasks: one task, two half-lives ago."""
LEAST_SHARE = 0.5
"""Of the strongest holder's strength, which is logarithmic: 1 task is enough beside 3, and 9 beside 99."""


class Organisation(Work):
    """`also_here` are people to count as present in any case. `adverse` types are no sign of closeness."""

    def __init__(
        self, work: Work, adverse: Names = (), *, silence: bool = True, also_here: Ints | None = None
    ):
        graph = work.graph
        graph.check_weights()
        super().__init__(graph, work.derived)
        self.adverse = [name.upper() for name in adverse]
        self.here: Bools = present(self, silence=silence)
        self.gone: Bools = self.labelled(PERSON) & ~self.here
        if also_here is not None:
            self.here[also_here] = True
        self.ids, self.names = (graph.nodes[name].to_numpy(object, copy=True) for name in ("id", "name"))
        self.knowledge = Knowledge.of(work)
        self.areas = areas = Areas.of_all(self.knowledge)
        """Each is held as a skill is. It has no node, so it takes the position of its first file."""
        self.local_names = self.names.copy()
        """For a sentence about one project, where an area needs only its path."""
        self.local_names[areas.first_file] = areas.paths
        several = len(set(areas.project_ids)) > 1
        for file, project, path in zip(areas.first_file, areas.project, areas.paths, strict=True):
            self.ids[file] = f"{self.ids[project]}:{path}" if project >= 0 else path
            self.names[file] = f"{path} in {self.names[project]}" if several and project >= 0 else path

    def named(self, positions: Ints, most: int = 3) -> str:
        return wording.listing(self.names[positions], most)

    @cached_property
    def people_graph(self) -> Graph:
        """`fold_people` without adverse ties and self-loops, but with the whole graph's node positions."""
        if (key := ("people", *self.adverse)) not in self.derived:
            self.derived[key] = self._folded()
        folded: Graph = self.derived[key]
        return folded

    def _folded(self) -> Graph:
        graph = self.graph
        types = graph.events["type"].cat.categories
        friendly = ~graph.typed(*types[types.astype("str").str.upper().isin(self.adverse)])
        bare = replace(graph, nodes=graph.nodes[["label"]]).with_events(
            friendly & (graph.source != graph.target)
        )
        events, people = fold_people(bare).events, np.flatnonzero(self.labelled(PERSON)).astype(np.int32)
        events = events.assign(source=people[events["source"]], target=people[events["target"]])
        return replace(graph, events=events, rebuild=None)

    @cached_property
    def dealings(self) -> Graph:
        """The ties among the people who are here. Reporting lines count only if there is nothing else."""
        graph = self.people_graph
        keep = self.here[graph.source] & self.here[graph.target]
        informal = keep & ~graph.typed("REPORTS_TO")
        return graph.with_events(informal if informal.any() else keep)

    @cached_property
    def outgoing(self) -> sparse.csr_array:
        """Person by person: the root of their recent dealings, so that one busy pair does not drown the rest."""
        return self.dealings.matrix(self.dealings.weight * self.recency.weight(self.dealings.time)).sqrt()

    @cached_property
    def closeness(self) -> sparse.csr_array:
        """`outgoing`, whichever way it points."""
        return sparse.csr_array(self.outgoing + self.outgoing.T) if self.graph.directed else self.outgoing

    @cached_property
    def reports_to(self) -> sparse.csr_array:
        lines = self.ties("REPORTS_TO", (PERSON,), (PERSON,))
        return sparse.csr_array(sparse.triu(lines, 1) + sparse.tril(lines, -1))

    @cached_property
    def manager(self) -> Ints:
        return first_in_row(self.reports_to)

    @cached_property
    def member_of(self) -> sparse.csr_array:
        return self.ties("MEMBER_OF", (PERSON,), ("Team",))

    @cached_property
    def owners(self) -> sparse.csr_array:
        """Task, process, risk or project by person: its assignees, owners or lead, whether here or not."""
        owns = self.ties("OWNS", (PERSON,), ("Process", "Risk", "Project"))
        return sparse.csr_array((self.assigned + owns).T + self._leads()).sign().sorted_indices()

    @cached_property
    def owners_here(self) -> sparse.csr_array:
        return keep_columns(self.owners, self.here)

    @cached_property
    def affects(self) -> sparse.csr_array:
        """Task by process."""
        return self.ties("AFFECTS", ("Task",), ("Process",))

    @cached_property
    def threatens(self) -> sparse.csr_array:
        """Risk by task, project or process. A closed risk threatens nothing."""
        return keep_rows(self.ties("THREATENS", ("Risk",), ("Task", "Project", "Process")), ~self.closed)

    @cached_property
    def effort(self) -> Floats:
        """How much each task counts: 1 while it is open, and less the longer ago it was finished."""
        return np.asarray(self.open + self.finished * self.recency.weight(self.finished_at))

    @cached_property
    def demand(self) -> Floats:
        """Each skill's and area's part of all recent and open work."""
        needed = (self.effort @ shares(self.requires)) * ~self.knowledge.folder_skills
        needed[self.areas.first_file] = self._area_effort
        return np.asarray(needed / (self.effort.sum() or 1))

    @cached_property
    def effort_beside_code(self) -> Floats:
        return np.asarray(self.effort * ~self.knowledge.coded)

    @cached_property
    def code_work(self) -> sparse.csr_array:
        """Project by area, in the units of `effort`."""
        areas, effort = self.areas, self._area_effort
        kept = (areas.project >= 0) & (effort > 0)
        return self.matrix(areas.project[kept], areas.first_file[kept], effort[kept])

    @cached_property
    def _area_effort(self) -> Floats:
        """A repository's living code weighs as much as the tasks that changed it."""
        if not len(self.areas):
            return np.empty(0)
        files, changes = self.knowledge.files, self.knowledge.changes
        changes = changes[files.living[changes["file"]]].drop_duplicates("task")
        effort = pd.Series(self.effort[changes["task"]]).groupby(files.project_ids[changes["file"]]).sum()
        return np.asarray(effort.reindex(self.areas.project_ids, fill_value=0) * self.areas.weight)

    @cached_property
    def involvement(self) -> sparse.csr_array:
        """Project by person, for those who are here: their recent and open tasks, and 1 for being a member."""
        worked = flipped(self.in_project) @ keep_rows(shares(self.owners), self.effort)
        members = (self.ties("WORKS_ON", (PERSON,), ("Project",)).T + self._leads()).sign()
        return keep_columns(sparse.csr_array(worked + members), self.here)

    @cached_property
    def holders(self) -> sparse.csr_array:
        """Skill or area by person, for those who are here: ones for a declared skill, or enough recent practice."""
        practice = keep_columns(flipped(self.practised_lately), self.here)
        practice = keep_rows(practice, ~self.knowledge.folder_skills)
        enough = np.maximum(np.expm1(LEAST_SHARE * np.log1p(row_max(practice))), LEAST_PRACTICE)
        practice.data = (practice.data >= np.repeat(enough, counts(practice)) - 1e-9).astype(float)
        held = sparse.csr_array(practice + self.declared.T)
        if len(self.areas):
            area, person = self.areas.holders(self.here).nonzero()
            held += self.matrix(self.areas.first_file[area], person)
        return keep_columns(held.sign(), self.here).sorted_indices()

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

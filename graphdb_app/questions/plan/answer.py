"""A project's plan, joined with the org chart, the processes and the risk register."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import flipped, keep_rows, row
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, sentence
from graphdb_app.catalogue.organisation import Plan
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.nouns import noun_for
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import Schedule
from graphdb_app.graph.dates import dates
from graphdb_app.graph.lookup import find, find_all
from graphdb_app.questions.answer import Answer, NodeValues, Stored, Ties
from graphdb_app.questions.plan.handovers import silent_handovers
from graphdb_app.questions.plan.reach import Reach

NOTHING = np.empty(0, int)


class Finding(NamedTuple):
    kind: str
    node: int
    reason: str
    people: Ints = NOTHING
    processes: Ints = NOTHING
    hours: float = np.nan


def plan(facts: Facts, asked: Plan) -> Answer:
    """The findings on one project, or on each. `late` names tasks to suppose late.

    A project's rows are a `summary`, its whole `critical` path in order, and at most `top` each of `cycle`,
    `late`, `risk` and `handover`. Hours are working hours from now. What is stored covers every project.
    """
    graph, org = facts.graph, facts.organisation(silence=False)
    if not org.labelled("Project").any() or not (org.in_project.nnz or org.threatens.nnz):
        raise Unanswerable(
            "`plan` needs tasks that are part of a project. Load a tasks table with `project`, `depends_on`, "
            "`estimate` and `due` columns, or an export of Jira, Asana or MS Project."
        )
    projects = (
        np.flatnonzero(org.labelled("Project"))
        if asked.project is None
        else [find(graph, asked.project, "Project")]
    )
    supposed = find_all(graph, asked.late, "Task")
    if len(over := supposed[~org.open[supposed]]):
        raise InputError(f"--late takes open tasks, and {org.ids[over[0]]} is not open.")
    plans = Plans(org, supposed)
    rows = [
        (
            org.ids[each],
            kind,
            org.ids[node],
            org.names[node],
            hours,
            [*org.ids[people]],
            [*org.ids[processes]],
            why,
        )
        for each in projects
        for kind, node, why, people, processes, hours in plans.findings(int(each), asked.top or graph.size)
    ]
    table = pd.DataFrame(
        rows, columns=["project", "kind", "id", "name", "hours", "people", "processes", "reason"]
    )
    return Answer(table, () if asked.late else plans.stored(), {"as_of": day(plans.schedule.now)})


class Plans:
    def __init__(self, org: Organisation, supposed: Ints) -> None:
        self.org, self.schedule = org, Schedule(org)
        schedule, self.due = self.schedule, dates(org.graph, "due")
        # A date without a time of day runs to the end of that day.
        self.overdue = org.open & (self.due + DAY * (self.due % DAY == 0) <= schedule.now)
        self.supposed = np.isin(np.arange(org.graph.size), supposed)
        self.reach = Reach(
            org, schedule, np.flatnonzero((self.overdue & ~schedule.is_parent) | self.supposed)
        )
        self.handovers = silent_handovers(org, schedule)
        self.links = list(schedule.links.itertuples())
        self.tasks = np.asarray(org.tasks @ org.in_project)
        linked = np.isin(np.arange(org.graph.size), schedule.links[["source", "target"]])
        self.has_links = schedule.members @ linked > 0
        self.paths = {
            each: schedule.critical_path(row(schedule.members, each))
            for each in np.flatnonzero(self.has_links).tolist()
        }
        looping = np.flatnonzero(schedule.loop >= 0)
        self.cycles = org.matrix(pd.factorize(schedule.loop[looping])[0], schedule.task[looping]).sign()
        self.cycles_of = schedule.members @ flipped(self.cycles)
        waiting = self.handovers["task"].to_numpy()
        numbered = (np.ones(len(waiting)), (waiting, np.arange(len(waiting))))
        self.handovers_of = schedule.members @ sparse.csr_array(
            numbered, shape=(org.graph.size, len(waiting))
        )
        self._handovers = list(self.handovers.itertuples())
        if org.open.any() and np.isnan(self.due[org.open]).all():
            notes.note(
                "No open task has a `due` date, so none is known to be late. Suppose one with --late TASK."
            )

    def findings(self, project: int, top: int) -> Iterator[Finding]:
        org, reach, path = self.org, self.reach, self.paths.get(project, [])
        sources = row(reach.sources_of, project)
        late, risks = sources[org.open[sources]], sources[~org.open[sources]]
        late = late[np.lexsort((late, self.due[late], -reach.size[late], ~self.supposed[late]))]
        risks = risks[np.lexsort((risks, -reach.size[risks], -reach.exposure[risks]))]
        cycles, handovers = np.sort(row(self.cycles_of, project)), np.sort(row(self.handovers_of, project))
        critical = {task for task, _ in path}
        yield self._summary(project, len(risks), len(cycles), len(handovers))
        for step, (task, link) in enumerate(path):
            yield self._step(project, task, link, path[step - 1][0] if step else -1)
        for cycle in cycles[:top]:
            yield self._cycle(row(self.cycles, cycle))
        for task in late[:top]:
            clauses = [self._lateness(task), self._elsewhere(project, task), self._owned(task)]
            yield self._reaching("late", task, clauses, critical)
        for risk in risks[:top]:
            yield self._reaching("risk", risk, [reach.threat(risk), self._owned(risk)], critical)
        for each in (self._handovers[at] for at in handovers[:top]):
            yield Finding("handover", each.task, each.reason, np.array([each.person, each.other]))

    def stored(self) -> tuple[Stored, ...]:
        org, schedule = self.org, self.schedule
        steps = [
            (org.ids[task], org.ids[project], step, max(schedule.finish[task], 0))
            for project, path in self.paths.items()
            for step, (task, _) in enumerate(path, 1)
        ]
        hours: Floats = np.where(self.has_links, schedule.project_hours, np.nan)
        values = org.graph.nodes[["label", "id"]].assign(plan_hours=hours, plan_slack=schedule.slack)
        reached = keep_rows(self.reach.people, org.labelled("Risk")).tocoo()
        reaches = {
            "source": org.ids[reached.row],
            "target": org.ids[reached.col],
            "owned": reached.data.astype(int),
        }
        pairs = self.handovers.drop_duplicates(["person", "other"])
        talks = {
            "source": org.ids[pairs["person"]],
            "target": org.ids[pairs["other"]],
            "reason": pairs["reason"],
        }
        return (
            NodeValues(values),
            Ties(
                "CRITICAL_FOR",
                "Task",
                "Project",
                pd.DataFrame(steps, columns=["source", "target", "step", "hours"]),
            ),
            Ties("REACHES", "Risk", "Person", pd.DataFrame(reaches)),
            Ties("SHOULD_TALK_TO", "Person", "Person", pd.DataFrame(talks)),
        )

    def _summary(self, project: int, risks: int, cycles: int, handovers: int) -> Finding:
        org, schedule = self.org, self.schedule
        tasks, hours = row(schedule.members, project), schedule.project_hours[project]
        unowned = (np.diff(org.owners_here.indptr[[tasks, tasks + 1]], axis=0)[0] == 0) & (
            schedule.hours[tasks] > 0
        )
        guessed = sum(schedule.guessed[task] for task, _ in self.paths.get(project, ()))
        noun = noun_for(org.graph, row(org.tasks_in, project))
        own_late = (self.overdue[tasks] & ~schedule.is_parent[tasks]).sum()
        clauses = [
            f"{len(tasks):,} of {count(self.tasks[project], noun)} open on {day(schedule.now)}",
            f"{own_late:,} overdue" if own_late else "",
            f"{unowned.sum():,} without an owner" if unowned.any() else "",
            f"the critical path takes {_hours(hours)}"
            + f", with {count(guessed, 'estimate')} assumed" * bool(guessed)
            if project in self.paths
            else "",
            "none waits for another, so there is no critical path"
            if len(tasks) and project not in self.paths
            else "",
            count(cycles, "dependency cycle") if cycles else "",
            count(risks, "risk") if risks else "",
            f"{count(handovers, 'handover')} between people with no contact on record" if handovers else "",
        ]
        hours = hours if project in self.paths else np.nan
        return Finding("summary", project, sentence(clauses), row(org.owners_here, project), hours=hours)

    def _step(self, project: int, task: int, link: int, previous: int) -> Finding:
        org, schedule = self.org, self.schedule
        start, finish = schedule.start[task], schedule.finish[task]
        length = _hours(finish - max(start, 0)) + (
            " left" if start < 0 else " assumed" * int(schedule.guessed[task])
        )
        waits = f"follows {org.names[previous]}" if previous >= 0 else ""
        if link >= 0:
            each = self.links[link]
            when = f"{_hours(abs(each.lag))} {'after' if each.lag > 0 else 'before'}" if each.lag else "when"
            ends = ("finishes" if at_finish else "starts" for at_finish in (each.to_finish, each.from_finish))
            waits = f"{next(ends)} {when} {org.names[each.target]} {next(ends)}"
        elif previous < 0 and start > 0:
            waits = f"planned to start in {_hours(start)}"
        clauses = [
            length if schedule.hours[task] else "a milestone",
            waits,
            self._lateness(task),
            self._elsewhere(project, task),
            self._owned(task),
        ]
        return Finding(
            "critical", task, sentence(clauses), row(org.owners_here, task), row(org.affects, task), finish
        )

    def _cycle(self, tasks: Ints) -> Finding:
        org = self.org
        waits = "wait for each other, so none can finish" if len(tasks) > 1 else "waits for itself"
        reason = f"{org.named(tasks, 6)} {waits}; the critical path leaves out the links that close the loop"
        return Finding("cycle", tasks[0], reason, np.unique(org.owners_here[tasks].indices))

    def _reaching(self, kind: str, source: int, clauses: list[str], critical: set[int]) -> Finding:
        reach = self.reach
        hits = source in critical or not critical.isdisjoint(row(reach.tasks, source).tolist())
        reason = sentence(
            [
                *clauses,
                f"{'delays' if kind == 'late' else 'could delay'} the critical path" * hits,
                *reach.clauses(source),
            ]
        )
        return Finding(kind, source, reason, row(reach.people, source), row(reach.processes, source))

    def _lateness(self, task: int) -> str:
        if not self.overdue[task]:
            return "supposed late" if self.supposed[task] else ""
        days = max(self.schedule.now // DAY - self.due[task] // DAY, 1)
        return f"{count(days, 'day')} overdue"

    def _elsewhere(self, project: int, task: int) -> str:
        own = row(self.org.in_project, task)
        above = own if len(own) and project not in own else row(self.schedule.inside, task)
        return f"part of {self.org.named(above)}" if len(above) else ""

    def _owned(self, node: int) -> str:
        org = self.org
        if len(here := row(org.owners_here, node)):
            return f"{'assigned to' if org.tasks[node] else 'owned by'} {org.named(here)}"
        if len(gone := row(org.owners, node)):
            return f"has no owner since {org.named(gone)} left"
        return "" if org.tasks[node] and not self.schedule.hours[node] else "has no owner"


def _hours(hours: float) -> str:
    return f"{round(hours, 1):,g} hour{'' if hours == 1 else 's'}"

"""What some people have done in each skill and project, in words."""

import numpy as np

from graphdb_app.base.arrays import Bools, Floats, Ints, also_in
from graphdb_app.base.matrices import row
from graphdb_app.base.times import day
from graphdb_app.facts.nouns import did
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.graph.dates import dates

ANYTHING = -1


class Experience:
    def __init__(self, work: Work, tasks: Bools, verb: str) -> None:
        """Counting these `tasks`, which people `verb`: "took" or "finished"."""
        self.work, self.verb, self.names, self._counted = work, verb, work.names, tasks
        self.folders = Knowledge(Work(work.graph)).folder_skills
        self._times = work.finished_at if verb == "finished" else dates(work.graph, "created")

    def tasks(self, person: int, group: int = ANYTHING) -> Ints:
        own = row(self.work.assigned, person)
        own = own[self._counted[own]]
        if group == ANYTHING:
            return own
        return np.append(
            *(also_in(own, row(each, group)) for each in (self.work.required_by, self.work.tasks_in))
        )

    def told(self, person: int, group: int = ANYTHING, relation: str = "") -> str:
        """`took 3 tasks in Apollo, the latest on 2025-03-01`; empty if there are none."""
        return self._did(self.tasks(person, group), f" {relation} {self.name(group)}" if relation else "")

    def name(self, group: int) -> str:
        """A skill that only stands for a folder is written as one."""
        return str(self.names[group]) + "/" * bool(self.folders[group])

    def knows(self, person: int, skill: int) -> str:
        if skill not in row(self.work.declared, person):
            return self.told(person, skill, "in" if self.folders[skill] else "needing")
        used = self._did(self.tasks(person, skill), " needing it")
        return f"lists {self.names[skill]} as a skill" + f" and {used}" * bool(used)

    def _did(self, tasks: Ints, which: str) -> str:
        return done_until(self.work.graph, tasks, self._times, self.verb, which)


def done_until(graph: Graph, tasks: Ints, times: Floats, verb: str, which: str = "") -> str:
    """`made 3 commits in docs/, the latest on 2025-03-01`; empty if there are none. `times` are by node."""
    if not len(tasks):
        return ""
    latest = np.fmax.reduce(times[tasks])
    when = "" if np.isnan(latest) else f"{', the latest' if len(tasks) > 1 else ''} on {day(latest)}"
    return f"{did(graph, tasks, verb)}{which}{when}"


def quoted(title: str, longest: int = 60) -> str:
    return f'"{title if len(title) <= longest else title[: longest - 3].rstrip() + "..."}"'

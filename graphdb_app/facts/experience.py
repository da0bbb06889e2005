"""What some people have done in each skill and project, in words."""

import numpy as np

from graphdb_app.base.arrays import Bools, Ints, also_in
from graphdb_app.base.matrices import row
from graphdb_app.base.times import day
from graphdb_app.base.wording import count
from graphdb_app.facts.work import Work
from graphdb_app.graph.dates import dates

ANYTHING = -1


class Experience:
    def __init__(self, work: Work, tasks: Bools, verb: str) -> None:
        """Counting these `tasks`, which people `verb`: "took" or "finished"."""
        self.work, self.verb, self.names, self._counted = work, verb, work.names, tasks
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
        return self._did(self.tasks(person, group), f" {relation} {self.names[group]}" if relation else "")

    def knows(self, person: int, skill: int) -> str:
        if skill not in row(self.work.declared, person):
            return self.told(person, skill, "needing")
        used = self._did(self.tasks(person, skill), " needing it")
        return f"lists {self.names[skill]} as a skill" + f" and {used}" * bool(used)

    def _did(self, tasks: Ints, which: str) -> str:
        if not len(tasks):
            return ""
        return f"{self.verb} {tasks_until(len(tasks), np.fmax.reduce(self._times[tasks]), which)}"


def tasks_until(number: float, latest: float, which: str = "") -> str:
    when = "" if np.isnan(latest) else f"{', the latest' if number > 1 else ''} on {day(latest)}"
    return f"{count(number, 'task')}{which}{when}"


def quoted(title: str, longest: int = 60) -> str:
    return f'"{title if len(title) <= longest else title[: longest - 3].rstrip() + "..."}"'

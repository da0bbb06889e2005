"""What some people have done in each skill and project, in words."""

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import keep_columns, row
from graphdb_app.base.times import day
from graphdb_app.base.wording import count
from graphdb_app.facts.work import Work
from graphdb_app.graph.dates import dates

ANYTHING = -1


class Experience:
    def __init__(self, work: Work, people: Ints, tasks: Bools, verb: str) -> None:
        """Of these `people`, counting these `tasks`, which they `verb`: "took" or "finished"."""
        self.work, self.verb, self.names = work, verb, work.names
        people = np.unique(people)
        who, task = keep_columns(work.assigned[people], tasks).nonzero()
        times = work.finished_at if verb == "finished" else dates(work.graph, "created")
        rows, groups = sparse.csr_array(work.requires + work.in_project)[task].nonzero()
        rows, groups = np.append(rows, np.arange(len(task))), np.append(groups, np.full(len(task), ANYTHING))
        table = pd.Series(times[task[rows]]).groupby([people[who[rows]], groups]).agg(["size", "max"])
        self._done = dict(zip(table.index, table.to_numpy().tolist(), strict=True))

    def tasks(self, person: int, group: int = ANYTHING) -> int:
        return int(self._done.get((person, group), (0,))[0])

    def told(self, person: int, group: int = ANYTHING, relation: str = "") -> str:
        """`took 3 tasks in Apollo, the latest on 2025-03-01`; empty if there are none."""
        if not (done := self._done.get((person, group))):
            return ""
        where = f" {relation} {self.names[group]}" if relation else ""
        return f"{self.verb} {tasks_until(done[0], done[1], where)}"

    def knows(self, person: int, skill: int) -> str:
        if skill not in row(self.work.declared, person):
            return self.told(person, skill, "needing")
        done = self._done.get((person, skill))
        used = f" and {self.verb} {tasks_until(done[0], done[1], ' needing it')}" if done else ""
        return f"lists {self.names[skill]} as a skill{used}"


def tasks_until(number: float, latest: float, which: str = "") -> str:
    when = "" if np.isnan(latest) else f"{', the latest' if number > 1 else ''} on {day(latest)}"
    return f"{count(number, 'task')}{which}{when}"


def quoted(title: str, longest: int = 60) -> str:
    return f'"{title if len(title) <= longest else title[: longest - 3].rstrip() + "..."}"'

"""The tasks, people and processes that a late task or a risk reaches."""

import numpy as np
from scipy import sparse

from graphdb_app.base import wording
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, flipped, keep_columns, keep_rows, row
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.schedule import Network

GRADES = {"very low": 1, "low": 2, "medium": 3, "moderate": 3, "high": 4, "very high": 5, "critical": 5}


class Reach:
    """Each matrix has a row for each of the `late` tasks and each risk, at its node position."""

    def __init__(self, org: Organisation, network: Network, late: Ints) -> None:
        self.org, threatens = org, org.threatens
        struck = keep_columns(threatens + threatens @ flipped(org.in_project), org.open)
        held_up, cut_short = network.waiting_for(struck + org.matrix(late, late))
        self._cut_short = set(cut_short.tolist())
        held_up = held_up - held_up.multiply(org.matrix(late, late))  # in a cycle, a task reaches itself
        self.tasks = sparse.csr_array(held_up + keep_columns(struck, ~network.is_parent)).sign()
        self.size: Ints = counts(self.tasks)
        touched = self.tasks + org.matrix(late, late)
        threatened = keep_columns(threatens, org.labelled("Process"))
        self.processes = sparse.csr_array(touched @ org.affects + threatened).sign().sorted_indices()
        leads = keep_columns(threatens, org.labelled("Project"))
        self.people = sparse.csr_array(
            (self.tasks + self.processes + leads) @ org.owners_here
        ).sorted_indices()
        # A threat to a process concerns the projects whose open tasks affect it.
        by_process = threatened @ (flipped(keep_rows(org.affects, org.open)) @ org.in_project)
        self.sources_of = flipped(touched @ org.in_project + leads + by_process)
        """Project by the late tasks and risks that concern it."""
        self._graded = org.graph.nodes.reindex(columns=["probability", "impact"])[org.labelled("Risk")]
        self.exposure: Floats = self._grade("probability") * self._grade("impact")
        self._grades = {
            risk: ", ".join(f"{name} {_shown(value)}" for name, value in grades.items() if _shown(value))
            for risk, grades in self._graded.to_dict("index").items()
        }

    def threat(self, risk: int) -> str:
        org = self.org
        threatened = row(org.threatens, risk)
        return wording.sentence(
            [self._grades[risk], f"threatens {org.named(threatened[~org.closed[threatened]])}"]
        )

    def clauses(self, source: int) -> list[str]:
        org, size = self.org, self.size[source]
        people, processes = row(self.people, source), row(self.processes, source)
        tasks = "at least " * (source in self._cut_short) + wording.count(size, "open task")
        return [
            f"{'holds' if org.open[source] else 'could hold'} up {tasks}"
            if size
            else "no open task waits for it" * int(org.open[source]),
            f"affects {org.named(processes)}" if len(processes) else "",
            f"reaches {org.named(people)}" if len(people) else "",
        ]

    def _grade(self, name: str) -> Floats:
        """A number, or a word on a scale of five. A risk without one counts as a middling risk."""
        values, risks = self.org.numbers(name), self._graded.index
        words = self._graded[name].astype("str").str.casefold().map(GRADES).to_numpy(float)
        values[risks] = np.where(np.isnan(values[risks]), words, values[risks])
        known = values[risks][~np.isnan(values[risks])]
        return np.nan_to_num(values, nan=np.median(known) if len(known) else 1.0)


def _shown(value: object) -> str:
    if isinstance(value, int | float):
        return "" if np.isnan(value) else f"{value:,.10g}"
    return value if isinstance(value, str) else ""

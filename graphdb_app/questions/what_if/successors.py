"""Who is best placed to take something over.

A thing is described by topics, which are nodes: skills, projects, processes, teams and people. Each topic has
its nearest people, scaled so that the nearest has 1, and a candidate's fit is the weighted sum over the topics.
"""

from collections import Counter

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import (
    counts,
    each_in_a_row,
    entry,
    keep_columns,
    largest,
    over,
    row,
    row_max,
    row_values,
)
from graphdb_app.base.wording import count, listing, people
from graphdb_app.facts.experience import Experience
from graphdb_app.facts.nouns import counted, did
from graphdb_app.facts.organisation import Organisation

SHORTLIST = 200
"""People for each topic."""
HALVING_LOAD = 10
"""This many open tasks halve a candidate's fit."""
LINE = 0.75
"""How near a reporting line makes two people, beside 1 for the closest contact."""
LEADING, MANAGER = ("project", "process", "risk", "reports"), 1.5
"""For these kinds of thing, the fit of someone who manages people already is multiplied by this."""
CLAUSES = 3


class Successors:
    """`topics` are the nodes that will be asked about."""

    def __init__(self, org: Organisation, candidates: Bools, topics: Bools) -> None:
        self.org, self._topics = org, np.flatnonzero(topics)
        rows, self._past = self._topics, Experience(org, org.finished, "finished")
        self._by_process = keep_columns(org.affected_by[rows], org.tasks) @ org.owners
        worked = sparse.csr_array(org.involvement_of(rows) + self._by_process).log1p()
        near = sparse.csr_array(org.strength_in[rows] + org.members[rows] + worked + org.closeness_of(rows))
        # Scaled with the leavers still in: someone who has barely touched a skill does not become its expert.
        near = over(near, row_max(keep_columns(near, org.here)))
        themselves = keep_columns(each_in_a_row(rows, org.graph.size), org.here)
        self._near = near.maximum(LINE * (org.reports_to[rows] + org.reports[rows] + themselves).sign())
        self._shortlists = largest(keep_columns(self._near, candidates), SHORTLIST)
        self._taken: Counter[int] = Counter()

    def choose(self, kind: str, topics: Ints, weights: list[float], barred: Ints) -> tuple[int, str]:
        """The best candidate (or -1) and why. Each task that someone is given counts towards their load."""
        org, lists, rows = self.org, self._shortlists, np.searchsorted(self._topics, topics)
        listed = np.concatenate([barred, *(row(lists, each) for each in rows)])
        parts = [weight * row_values(lists, each) for each, weight in zip(rows, weights, strict=True)]
        candidates, place = np.unique(listed, return_inverse=True)
        fit = np.bincount(place, np.concatenate([np.full(len(barred), -np.inf), *parts])).astype(float)
        if not (fit > 0).any():
            return -1, "nobody who stays is known to be near it"
        if kind == "task":
            fit /= (
                1
                + (org.load[candidates] + [self._taken[each] for each in candidates.tolist()]) / HALVING_LOAD
            )
        elif kind in LEADING:
            fit *= np.where(self._reports(candidates) > 0, MANAGER, 1)
        chosen = int(candidates[np.argmax(fit.round(9))])
        force = np.array([entry(self._near, each, chosen) for each in rows]) * weights * (topics != chosen)
        strongest = [topics[at] for at in np.argsort(-force, kind="stable")[:CLAUSES] if force[at] > 0]
        told: dict[str, list[str]] = {}
        for topic in strongest:
            told.setdefault(self._relation(chosen, topic), []).append(self._past.name(topic))
        facts = [f"{relation} {listing(names)}" for relation, names in told.items()]
        if kind == "task":
            more = f" plus {self._taken[chosen]} from this list" * bool(self._taken[chosen])
            own = row(org.assigned, chosen)
            facts.append(f"has {counted(org.graph, own[org.open[own]], 'open')}{more}")
            self._taken[chosen] += 1
        elif kind in LEADING and (reports := self._reports(np.array([chosen]))[0]):
            facts.append(f"already manages {people(reports)}")
        return chosen, f"{org.names[chosen]} {listing(facts, len(facts))}"

    def _reports(self, managers: Ints) -> Ints:
        return counts(keep_columns(self.org.reports[managers], self.org.here))

    def _relation(self, person: int, topic: int) -> str:
        org = self.org
        match org.label_of(topic):
            case "Skill" if len(done := self._past.tasks(person, topic)):
                return f"has {did(org.graph, done, 'finished')} in"
            case "Skill":
                return "knows"
            case "Process":
                tasks = entry(self._by_process, int(np.searchsorted(self._topics, topic)), person)
                return f"has had {count(tasks, 'task')} affecting"
            case "Project":
                return "works on"
            case "Team":
                return "is in"
        if topic in row(org.reports_to, person):
            return "reports to"
        return "is the manager of" if person in row(org.reports_to, topic) else "works with"

"""Why someone fits a team, in plain words."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import keep_columns, largest_first, row, row_values, shares
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.facts.experience import Experience
from graphdb_app.questions.team.candidates import Candidates

CLAUSES = 2
NOUNS = {
    "REPORTS_TO": "reporting line",
    "SHARED_PROJECT": "shared project",
    "SHARED_TASK": "shared task",
    "INTERACTED": "interaction",
}


class Evidence:
    """What is true of some `people` and a team. Each method gives a clause, or nothing."""

    def __init__(self, pool: Candidates, team: sparse.csr_array, people: Ints) -> None:
        self.pool, self.scene, self.work = pool, pool.scene, pool.work
        self.members = team.toarray()[0]
        self.past = Experience(self.work, pool.nodes[people], self.work.finished, "finished")
        graph, wanted = self.scene.people, np.isin(np.arange(len(pool.nodes)), people)
        real = np.flatnonzero(graph.source != graph.target)
        own, events = np.append(graph.source[real], graph.target[real]), np.tile(real, 2)
        entries = (np.ones(wanted[own].sum()), (own[wanted[own]], events[wanted[own]]))
        self.events = sparse.csr_array(entries, shape=(graph.size, len(graph.events)))
        self.types = graph.events["type"].to_numpy(object)
        self.source, self.target, self.time = graph.source, graph.target, graph.time
        self.touch = self.scene.steps @ self.members
        self.strength = self.work.strength[pool.nodes]
        self.shared = keep_columns(self.strength, self.members @ shares(self.strength))
        involved = keep_columns(self.scene.involvement(), self.work.labelled("Project"))
        self.shared_projects = keep_columns(involved, self.members @ shares(involved))
        self.in_teams = keep_columns(self.scene.declared, self.work.labelled("Team"))
        self.team_sizes = ((self.members > 0) & self.scene.here) @ self.in_teams

    def reason(self, person: int, drivers: Mapping[str, Floats]) -> str:
        """The facts of the kinds that raised the score the most. Ties are always told, since any lead asks."""
        kinds = sorted(drivers, key=lambda kind: -drivers[kind][person])
        told = {kind: getattr(self, kind)(person) for kind in kinds if drivers[kind][person] > 0}
        told.setdefault("ties", self.ties(person))
        strongest = [kind for kind in told if told[kind] and kind != "ties"][:CLAUSES]
        clauses = [fact for kind, fact in told.items() if kind in (*strongest, "ties")]
        return sentence(clauses) or "no tie or skill in common with the team"

    def ties(self, person: int) -> str:
        events, names = row(self.events, person), self.pool.names
        others = self.source[events] + self.target[events] - person
        inside = self.members[others] > 0
        if not inside.any():
            return self._go_between(person)
        events, met = events[inside], Counter(others[inside].tolist())
        first = sorted(met, key=lambda each: (not self.scene.here[each], -met[each], each))
        kinds = [
            count(times, NOUNS[kind]) if kind in NOUNS else f"{times:,} {kind.lower().replace('_', ' ')}"
            for kind, times in Counter(self.types[events]).most_common(2)
        ]
        latest = np.fmax.reduce(self.time[events])
        when = "" if np.isnan(latest) else f", latest {day(latest)}"
        return f"knows {listing(names[first], 2)} ({', '.join(kinds)}{when})"

    def _go_between(self, person: int) -> str:
        steps, names = self.scene.steps, self.pool.names
        contacts = row(steps, person)
        pull = row_values(steps, person) * self.touch[contacts] * self.scene.here[contacts]
        for between in contacts[np.argsort(-pull, kind="stable")][: np.count_nonzero(pull)]:
            theirs = largest_first(steps, between)
            for member in theirs[(self.members[theirs] > 0) & self.scene.here[theirs] & (theirs != person)]:
                return f"knows {names[between]}, who knows {names[member]}"
        return ""

    def skills(self, person: int) -> str:
        shared = largest_first(self.shared, person)
        return self.past.knows(self.pool.nodes[person], shared[0]) if len(shared) else ""

    def projects(self, person: int) -> str:
        for project in largest_first(self.shared_projects, person)[:1]:
            return (
                self.past.told(self.pool.nodes[person], project, "in")
                or f"has a part in {self.past.names[project]}"
            )
        return ""

    def teams(self, person: int) -> str:
        for team in row(self.in_teams, person):
            if others := self.team_sizes[team] - (self.members[person] > 0):
                return f"in {self.past.names[team]}, like {others:,.0f} of the team"
        return ""

    def activity(self, person: int) -> str:
        recency = self.work.recency
        if not np.isfinite(recency.half_life):
            return self.contacts(person)
        since = (recency.now - recency.half_life) // DAY * DAY
        tasks = (self.work.finished_at[row(self.work.assigned, self.pool.nodes[person])] >= since).sum()
        events = row(self.events, person)
        events = events[self.time[events] >= since]
        met = len(np.unique(self.source[events] + self.target[events]))
        did = [
            f"finished {count(tasks, 'task')}" * bool(tasks),
            f"dealt with {count(met, 'colleague')}" * bool(met),
        ]
        return f"{listing(filter(None, did))} since {day(since)}" if any(did) else ""

    def contacts(self, person: int) -> str:
        degree = self.scene.history.degree[person]
        return f"has {count(degree, 'contact')}" * bool(degree)

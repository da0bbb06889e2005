"""Why someone fits a team, in plain words."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import keep_columns, largest_first, row, row_values, shares
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing, sentence
from graphdb_app.facts.experience import Experience
from graphdb_app.facts.nouns import did, noun_for
from graphdb_app.questions.team.candidates import Candidates

CLAUSES = 2
NOUNS = {
    "REPORTS_TO": "reporting line",
    "SHARED_PROJECT": "shared project",
    "INTERACTED": "interaction",
    "EMAILED": "e-mail",
    "MET": "meeting",
    "MESSAGED": "message",
    "MENTIONED": "mention",
    "REPLIED": "reply",
    "REACTED": "reaction",
    "REVIEWED": "review",
    "COAUTHORED": "joint commit",
    "BUILT_ON": "follow-up edit",
}
PLURALS = {"REPLIED": "replies"}


class Evidence:
    """What is true of a person and a team. Each method gives a clause, or nothing."""

    def __init__(self, pool: Candidates, team: sparse.csr_array) -> None:
        self.pool, self.scene, self.work, self.team = pool, pool.scene, pool.work, team
        self.members, self.dealings = team.toarray()[0], pool.scene.dealings
        self.past = Experience(self.work, self.work.finished, "finished")

    @cached_property
    def _skills(self) -> Floats:
        return np.asarray(self.team.data @ shares(self.work.strength[self.pool.nodes[self.team.indices]]))

    @cached_property
    def _projects(self) -> Floats:
        involved = keep_columns(self.scene.involvement[self.team.indices], self.work.labelled("Project"))
        return np.asarray(self.team.data @ shares(involved))

    @cached_property
    def _team_sizes(self) -> Floats:
        staying = self.team.indices[self.scene.here[self.team.indices]]
        return np.asarray(keep_columns(self.scene.declared[staying], self.work.labelled("Team")).sum(axis=0))

    def reason(self, person: int, drivers: Mapping[str, float]) -> str:
        """The facts of the kinds that raised the score the most. Ties are always told, since any lead asks."""
        kinds = sorted(drivers, key=lambda kind: -drivers[kind])
        told = {kind: getattr(self, kind)(person) for kind in kinds if drivers[kind] > 0}
        if "ties" not in told:
            told["ties"] = self.ties(person)
        strongest = [kind for kind in told if told[kind] and kind != "ties"][:CLAUSES]
        clauses = [fact for kind, fact in told.items() if kind in (*strongest, "ties")]
        return sentence(clauses) or "no tie or skill in common with the team"

    def ties(self, person: int) -> str:
        events, names = row(self.dealings.of_person, person), self.pool.names
        others = self.dealings.ends[events] - person
        inside = self.members[others] > 0
        if not inside.any():
            return self._go_between(person)
        events, met = events[inside], Counter(others[inside].tolist())
        first = sorted(met, key=lambda each: (not self.scene.here[each], -met[each], each))
        own = row(self.work.assigned, self.pool.nodes[person])
        nouns = NOUNS | {"SHARED_TASK": f"shared {noun_for(self.work.graph, own)}"}
        kinds = [
            count(times, nouns[kind], PLURALS.get(kind, ""))
            if kind in nouns
            else f"{times:,} {kind.lower().replace('_', ' ')}"
            for kind, times in Counter(self.dealings.type[events].tolist()).most_common(2)
        ]
        latest = np.fmax.reduce(self.dealings.time[events])
        when = "" if np.isnan(latest) else f"{', the latest' if len(events) > 1 else ''} on {day(latest)}"
        return f"knows {listing(names[first], 2)} ({', '.join(kinds)}{when})"

    def _go_between(self, person: int) -> str:
        scene, names = self.scene, self.pool.names
        contacts = row(scene.closeness, person)
        touch = scene.steps_from(contacts) @ self.members
        pull = row_values(scene.closeness, person) * touch * scene.here[contacts]
        for between in contacts[np.argsort(-pull, kind="stable")][: np.count_nonzero(pull)]:
            theirs = largest_first(scene.closeness, between)
            for member in theirs[(self.members[theirs] > 0) & scene.here[theirs] & (theirs != person)]:
                return f"knows {names[between]}, who knows {names[member]}"
        return ""

    def skills(self, person: int) -> str:
        shared = _in_common(self.work.strength, self.pool.nodes[person], self._skills)
        return self.past.knows(self.pool.nodes[person], shared[0]) if len(shared) else ""

    def projects(self, person: int) -> str:
        for project in _in_common(self.scene.involvement, person, self._projects)[:1]:
            return (
                self.past.told(self.pool.nodes[person], project, "in")
                or f"has a part in {self.past.names[project]}"
            )
        return ""

    def teams(self, person: int) -> str:
        for team in row(self.scene.declared, person):
            if (others := self._team_sizes[team] - (self.members[person] > 0)) > 0:
                return f"in {self.past.names[team]}, like {others:,.0f} of the team"
        return ""

    def activity(self, person: int) -> str:
        recency = self.work.recency
        if not np.isfinite(recency.half_life):
            return self.contacts(person)
        since = (recency.now - recency.half_life) // DAY * DAY
        tasks = row(self.work.assigned, self.pool.nodes[person])
        events = row(self.dealings.of_person, person)
        events = events[self.dealings.time[events] >= since]
        met = len(np.unique(self.dealings.ends[events]))
        lately = [
            did(self.work.graph, tasks[self.work.finished_at[tasks] >= since], "finished"),
            f"dealt with {count(met, 'colleague')}" * bool(met),
        ]
        return f"{listing(filter(None, lately))} since {day(since)}" if any(lately) else ""

    def contacts(self, person: int) -> str:
        degree = self.scene.degree[person]
        return f"has {count(degree, 'contact')}" * bool(degree)


def _in_common(own: sparse.csr_array, person: int, theirs: Floats) -> Ints:
    """The columns that both the person and the team have, from the most that they share."""
    columns = row(own, person)
    both = row_values(own, person) * theirs[columns]
    return columns[np.lexsort((columns, -both))][: np.count_nonzero(both)]

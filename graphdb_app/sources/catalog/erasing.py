"""Keeping forgotten people and expired rows out of the saved tables, during one round of changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.catalog.saved import Draft
from graphdb_app.sources.merge import retention
from graphdb_app.sources.merge.forgetting import Forgotten
from graphdb_app.sources.merge.identity import shared_addresses


@dataclass
class Forgetting:
    draft: Draft
    forgotten: Forgotten
    found_newcomer: bool = False
    """Whether a table has given a forgotten id to someone else."""
    ties: set[str] = field(default_factory=set)
    """Remembered only once the round is over, as a later file may show that they are a newcomer's."""
    _namesakes: dict[tuple[str, frozenset[str]], set[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._at_start = self.forgotten

    def add(self, person: pd.DataFrame, shared: list[str]) -> None:
        self.forgotten = self.forgotten.including(person, shared)

    def erased(self, tables: Tables, plain: bool) -> Tables:
        """A new reading, without those who are forgotten."""
        if not self.forgotten.hashes:
            return tables
        namesakes = set()
        if (people := tables.nodes.get(PERSON)) is not None:
            before, ids = self.forgotten, people["id"]
            self.forgotten = before.learning(people, shared_addresses(people) if plain else [], plain)
            if self.forgotten != before and (self.forgotten.reused(ids) != before.reused(ids)).any():
                self.found_newcomer = True
            namesakes = self.forgotten.namesakes(people, plain)
        if plain:
            self.ties |= self.forgotten.ties(tables)
        return self.forgotten.erased(tables, plain, namesakes | self.namesakes())

    def headers(self, headers: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.forgotten.scrubbed(each, ()) for each in headers)

    def bots(self, bots: Mapping[str, str]) -> dict[str, str]:
        """Without any account that has a forgotten person's address or name."""
        return {
            id: name
            for id, name in bots.items()
            if not self.forgotten.hashes or self.headers((id, name)) == (id, name)
        }

    def namesakes(self) -> set[str]:
        """The forgotten names that someone else has, in any source."""
        found: set[str] = set()
        for source in self.draft.sources.values():
            if PERSON in source.nodes:
                if (key := (source.nodes[PERSON], self.forgotten.hashes)) not in self._namesakes:
                    people = self.draft.tables(source).nodes[PERSON]
                    self._namesakes[key] = self.forgotten.namesakes(people, source.plain)
                found |= self._namesakes[key]
        return found

    def finish(self) -> Forgotten:
        if self.forgotten != self._at_start:  # what one source revealed holds for all
            namesakes = self.namesakes()
            for name, source in self.draft.sources.items():
                tables = self.draft.tables(source)
                if source.plain:
                    self.ties |= self.forgotten.ties(tables)
                self.draft.replace(
                    name,
                    self.forgotten.erased(tables, source.plain, namesakes),
                    left_out=self.headers(source.left_out),
                    bots=self.bots(source.bots),
                    keep=source.keep and self.headers(source.keep),
                )
        return replace(self.forgotten, hashes=self.forgotten.hashes | self.ties)


@dataclass
class Expiry:
    draft: Draft
    since: float | None
    """The start of the retention period."""
    _expired_tasks: list[pd.Series] = field(default_factory=list)

    def retained(self, tables: Tables) -> Tables:
        if self.since is None:
            return tables
        if "record" in tables.edges:
            self._expired_tasks.append(retention.expired_tasks(tables, self.since))
        return retention.retained(tables, self.since)

    def has_grown(self, since: float | None) -> bool:
        """Whether the period is longer now, so that a file may have rows that count again."""
        return since is not None and (self.since is None or self.since < since)

    def finish(self) -> None:
        """Cut every source to the period, whether or not it was read."""
        if self.since is None:
            return
        for name, source in self.draft.sources.items():
            if source.since is None or source.since < self.since:
                self.draft.replace(name, self.retained(self.draft.tables(source)), since=self.since)
        # Else an older export's copy, in which the task is still open, would take the expired one's place.
        if any(map(len, self._expired_tasks)):
            over = pd.concat(self._expired_tasks).groupby(level=0).max()
            for name, source in self.draft.sources.items():
                if not source.plain and "Task" in source.nodes:
                    self.draft.replace(name, retention.retained(self.draft.tables(source), self.since, over))

"""The sources of a workspace, with their parsed tables. Each change gives a new catalog; only `save` writes."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.base import memory
from graphdb_app.base.tables import FORMER_IDS, Tables
from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.catalog import finding, saved, searching
from graphdb_app.sources.catalog.growth import Basis, Growth, growth
from graphdb_app.sources.catalog.overview import Overview
from graphdb_app.sources.catalog.saved import Index, Source
from graphdb_app.sources.catalog.update import Outcome, Update
from graphdb_app.sources.merge import duplicates, history, retention
from graphdb_app.sources.merge.aliases import ALIASES, APART, MARKS, Rows
from graphdb_app.sources.merge.forgetting import Forgotten
from graphdb_app.sources.merge.identity import emails
from graphdb_app.sources.merge.wanted import Wanted, build
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import wildcards

BYTES_PER_ROW = 300
"""What building the graph takes, beside the tables themselves."""
RULES = 3
"""Raised when `build` would make another graph of the same tables."""


@dataclass(frozen=True, eq=False)
class Catalog:
    folder: Path
    index: Index
    aliases: Rows = ()
    configured: tuple[SourceOptions, ...] = ()
    since: float | None = None
    """The start of the retention period."""
    outcomes: tuple[Outcome, ...] = ()
    """What became of each file in the changes since `open`."""
    opened_with: tuple[str, ...] = ()
    marks: Rows = ()
    opened_rows: tuple[Rows, Rows] = field(default=((), ()), repr=False)
    """The aliases and marks at `open`. A file is written only if its rows have changed since."""
    reworded_notes: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For the notes in aliases.csv and roster-marks.csv that name someone who is being forgotten."""
    fresh: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Tables that are not saved yet."""
    earlier: Basis | None = field(default=None, repr=False)
    """Of the graph that was loaded last, if that is known."""

    @classmethod
    def open(
        cls, folder: Path, configured: Sequence[SourceOptions] = (), retention: timedelta | None = None
    ) -> Catalog:
        """`configured` are the sources of graphdb.toml. Retention moves on once a day."""
        folder = folder.resolve()
        index = saved.read_index(folder)
        since = (time.time() - retention.total_seconds()) // DAY * DAY if retention else None
        entries = tuple(_at(folder, entry.path, entry) for entry in configured)
        aliases, marks = ALIASES.read(folder), MARKS.read(folder)
        return cls(
            folder,
            index,
            aliases,
            entries,
            since,
            opened_with=tuple(index.sources),
            marks=marks,
            opened_rows=(aliases, marks),
        )

    @property
    def sources(self) -> dict[str, Source]:
        """By name. Of several with the same tables, only the first counts."""
        return saved.distinct(self.index.sources)

    @property
    def names(self) -> list[str]:
        return sorted(self.sources)

    @property
    def removed(self) -> list[str]:
        """The sources that were there at `open` and count no longer."""
        return sorted(set(self.opened_with) - set(self.sources))

    @property
    def stale(self) -> list[Outcome]:
        """The sources that could not be read again, and whose last good tables are in use."""
        return [outcome for outcome in self.outcomes if outcome.state == "kept"]

    @property
    def digest(self) -> str:
        """Changes whenever the wanted graph may have."""
        content = sorted((name, source.plain, source.content) for name, source in self.sources.items())
        inputs = RULES, content, sorted(self.aliases), self.marks, self.since
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]

    @property
    def bots(self) -> dict[str, tuple[str, str]]:
        """By id, the name of each account that is left out as a bot, and why."""
        found = {
            id: name for each in self.sources.values() for id, name in each.bots.items()
        } | self.built.bots
        people = set(self.built.accounts["id"]) - self.built.bots.keys()
        marked = wildcards(id for id, mark in self.marks if mark == "bot")

        def why(id: str, name: str) -> str:
            is_marked = any(marked.fullmatch(text.casefold()) for text in (id, id.partition(":")[2], name))
            return (
                "marked as a bot" if is_marked else "its system flags it, or its name or address is a bot's"
            )

        return {id: (name, why(id, name)) for id, name in found.items() if id not in people}

    def accounts_of(self, id: str) -> pd.DataFrame:
        """The rows of `built.accounts` of the person who has this id."""
        accounts = self.built.accounts
        return accounts[accounts["_person"].isin(accounts["_person"][accounts["id"] == id])]

    def wanted(self) -> Tables:
        return self.built.tables

    @cached_property
    def built(self) -> Wanted:
        """The wanted graph, with an account of how its people and references were settled."""
        tables = {name: self.tables(name) for name in self.sources}
        rows = sum(len(table) for each in tables.values() for table in (each.edges, *each.nodes.values()))
        advice = "Load less, or use a machine with more memory."
        memory.require(BYTES_PER_ROW * rows, f"Loading {rows:,} rows of nodes and events", advice)
        plain = [name for name, each in self.sources.items() if each.plain]
        return build(tables, plain, self.aliases, self.since, self.marks)

    @cached_property
    def overview(self) -> Overview:
        return self.growth.basis.overview if self.growth else Overview.of(self.built)

    @cached_property
    def growth(self) -> Growth | None:
        """How the graph differs from the `earlier` one, if that can be told without building it. Ask before `save`."""
        if self.earlier is None or self.earlier.rules != self._rules:
            return None
        return growth(self.earlier, saved.Draft(self.folder, self.sources, dict(self.fresh)), self.marks)

    @property
    def basis(self) -> Basis:
        """For a later catalog to have as its `earlier` one."""
        if self.growth:
            return replace(self.growth.basis, digest=self.digest)
        return Basis(
            self.digest,
            self._rules,
            self.sources,
            self.built.settled,
            self.overview,
            self.probable_duplicates,
        )

    @property
    def _rules(self) -> str:
        return repr((sorted(self.aliases), self.marks, self.since))

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        accounts, apart = self.built.accounts, [id for id, mark in self.marks if mark == APART]
        return duplicates.proposals(accounts[~accounts["_person"].isin(list(self.built.bots))], apart)

    @property
    def probable_duplicates(self) -> int:
        """How many fewer people there would be after the sure merges. Known at once for a saved catalog."""
        if self.index.digest == self.digest:
            return self.index.duplicates
        return self.growth.basis.duplicates if self.growth else int(self.duplicates["sure"].sum())

    def tables(self, name: str) -> Tables:
        return history.unmarked(saved.unpacked(self.folder, self.index.sources[name], self.fresh))

    def options_for(self, name: str, options: SourceOptions) -> SourceOptions:
        """What to read a new version of a DataFrame or graph with, so that the columns it has stored stay."""
        return self._update().keeping(self.index.sources.get(name), options)

    def has_expired_rows(self) -> bool:
        """Whether the saved tables hold anything that is now too old for the retention period."""
        if (since := self.since) is None:
            return False
        uncut = (
            name for name, each in self.index.sources.items() if each.since is None or each.since < since
        )
        return any(
            searching.differ(each, retention.retained(each, since)) for each in map(self.tables, uncut)
        )

    def with_paths(
        self, paths: Iterable[str | PathLike[str]], options: SourceOptions | None = None
    ) -> Catalog:
        """Read these files, folders and globs, and remember them with their options. Any fault is an error.

        Paths are relative to the workspace. With none, every known source is read again.
        """
        given = [_at(self.folder, str(path), options or SourceOptions()) for path in paths]
        entries = list(self.index.entries)
        for entry in given:
            earlier = [each for each in entries if (each.path, each.sheet) == (entry.path, entry.sheet)]
            entries = [each for each in entries if each not in earlier]
            configured = any(each.path == entry.path for each in self.configured)
            if earlier or entry.model_fields_set != {"path"} or not configured:
                entries.append(finding.layered([*earlier, entry]))
        update = self._update(entries=tuple(entries))
        update.load(given)
        return self._after(update)

    def with_reading(self, name: str, reading: Reading, plain: bool, options: SourceOptions) -> Catalog:
        """Add or replace a source that is no file, such as a DataFrame."""
        if name in self.index.sources and self.index.sources[name].path is not None:
            raise InputError(f"{name!r} is the name of a file that is loaded. Choose another name.")
        update = self._update()
        update.put(name, Source(path=None, format=reading.format, plain=plain), reading, options)
        return self._after(update)

    def refreshed(self) -> Catalog:
        """Read what has changed or is new. A source that looks damaged keeps its last good tables."""
        update = self._update()
        update.refresh()
        return self._after(update)

    def without(self, references: Iterable[str], elsewhere: Collection[str] = ()) -> Catalog:
        """Unload sources, given by name, path or folder. Those `elsewhere` are known only to the database."""
        update, strangers = self._update(), []
        for reference in references:
            if not update.unload(reference):
                if reference not in elsewhere:
                    raise unknown("source", reference, [*self.index.sources, *elsewhere])
                strangers.append(reference)
        return replace(self._after(update), opened_with=(*self.opened_with, *strangers))

    def with_aliases(self, aliases: Iterable[tuple[str, str]], *, replacing: bool = False) -> Catalog:
        return replace(self, aliases=tuple(dict.fromkeys((*(() if replacing else self.aliases), *aliases))))

    def with_marks(self, marks: Iterable[tuple[str, str]]) -> Catalog:
        """These take the place of all earlier marks."""
        marked = replace(self, marks=tuple(dict.fromkeys(marks)))
        update = marked._update()
        update.follow_marks()
        return marked._after(update)

    def forgetting(self, id: str, *, by_name: bool = True) -> Catalog:
        """Erase the person who has this id, under all their ids and addresses, now and in later readings.

        Without `by_name`, the accounts that only a name ties to this id stay.
        """
        people, shared, is_theirs = self._person(id, by_name)
        update = self._update()
        update.forgetting.add(people, shared)
        forgotten, namesakes = update.forgetting.forgotten, update.forgetting.namesakes()
        texts = {
            text: self.reworded_notes.get(text, text)
            for file in (ALIASES, MARKS)
            for text in file.notes(self.folder)
        }
        texts = {text: forgotten.scrubbed(current, namesakes) for text, current in texts.items()}
        reworded = {text: clean for text, clean in texts.items() if clean != text}
        return replace(
            self._after(update),
            aliases=tuple(pair for pair in self.aliases if not any(map(is_theirs, pair))),
            marks=tuple(row for row in self.marks if not is_theirs(row[0])),
            reworded_notes=reworded,
        )

    def files_naming(self, id: str, *, by_name: bool = True) -> list[str]:
        """The paths of the source files that gave or mention this person. Ask before `forgetting` them."""
        people, shared, _ = self._person(id, by_name)
        person = Forgotten().including(people, shared)
        return sorted(
            source.path
            for name, source in self.index.sources.items()
            if source.path
            and (self.folder / source.path).exists()
            and (
                searching.differ(tables := self.tables(name), person.erased(tables, source.plain, ()))
                or searching.file_names(self.folder / source.path, people, shared)
            )
        )

    def _person(self, id: str, by_name: bool) -> tuple[pd.DataFrame, list[str], Callable[[str], bool]]:
        """A row for each of their accounts and spellings; the addresses that people share; and a test for their ids."""
        everyone = replace(self, since=None).built if self.since else self.built
        accounts, references = everyone.accounts, everyone.references
        person = {id, *accounts["_person"][accounts["id"] == id]}
        theirs = accounts[accounts["_person"].isin(person)]
        given = references["given"][references["id"].isin(person)]
        if not by_name:
            is_certain = theirs["_certain"].isin(theirs["_certain"][theirs["id"] == id])
            theirs, given = theirs[is_certain], given[~given.isin(theirs["id"][~is_certain])]
        spellings = {id, *theirs["id"], *given}
        own_addresses = set(emails(theirs)) - set(everyone.shared_addresses)
        former = set(theirs.get(FORMER_IDS, theirs["id"]).explode().dropna())

        def is_theirs(text: str) -> bool:
            return text in spellings or text in former or text.lower() in own_addresses

        spellings.update([each for pair in self.aliases if any(map(is_theirs, pair)) for each in pair])
        people = pd.concat([theirs, pd.DataFrame({"id": sorted(spellings)})], ignore_index=True)
        return people, everyone.shared_addresses, is_theirs

    def save(self) -> None:
        index = self.index.model_copy(update={"digest": self.digest, "duplicates": self.probable_duplicates})
        saved.write(self.folder, index, self.fresh)
        for file, rows, opened in zip(
            (ALIASES, MARKS), (self.aliases, self.marks), self.opened_rows, strict=True
        ):
            if rows != opened or (rows and self.reworded_notes):
                file.write(self.folder, rows, lambda text: self.reworded_notes.get(text, text))

    def _update(self, **changes: Any) -> Update:
        return Update(
            self.folder,
            self.index.model_copy(update=changes),
            self.configured,
            self.since,
            dict(self.fresh),
            self.marks,
        )

    def _after(self, update: Update) -> Catalog:
        return replace(
            self, index=update.finish(), fresh=update.fresh, outcomes=(*self.outcomes, *update.outcomes)
        )


def _at(folder: Path, path: str, options: SourceOptions) -> SourceOptions:
    if not path:
        raise InputError("A source needs a path.")
    return options.model_copy(update={"path": finding.place(folder, finding.located(folder, path))})

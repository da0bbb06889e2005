"""One round of changes to a catalog: reading files, unloading sources, forgetting people."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from graphdb_app.base import progress
from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.catalog import finding, saved
from graphdb_app.sources.catalog.finding import Found
from graphdb_app.sources.catalog.saved import Index, Source
from graphdb_app.sources.formats import TABLE, Unrecognised, format_of, read_path
from graphdb_app.sources.io.files import ends_with_line_end
from graphdb_app.sources.merge import records
from graphdb_app.sources.merge.forgetting import Forgotten
from graphdb_app.sources.merge.identity import shared_addresses
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Line, Reading
from graphdb_app.sources.tables.storable import storable

SMALLEST_SHARE, FEW_ROWS = 0.5, 4
"""Unattended, a source must keep this share of its rows, or all but a few."""
FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Outcome:
    source: str
    state: Literal["added", "changed", "unchanged", "removed", "skipped", "kept"]
    """`kept`: it could not be read, and its last good tables, if any, stay in use."""
    format: str = ""
    skipped: Counter[str] = field(default_factory=Counter)
    notes: Sequence[str] = ()
    lines: Sequence[Line] = ()


class Update:
    def __init__(
        self,
        folder: Path,
        index: Index,
        configured: Sequence[SourceOptions],
        since: float | None,
        fresh: dict[str, bytes],
    ) -> None:
        self.folder, self.index, self.configured, self.since, self.fresh = (
            folder,
            index,
            configured,
            since,
            fresh,
        )
        self.sources = dict(index.sources)
        self.entries, self.excluded = list(index.entries), set(index.excluded)
        self.forgotten = Forgotten(index.salt, frozenset(index.forgotten)) if index.salt else Forgotten()
        self.outcomes: list[Outcome] = []

    def finish(self) -> Index:
        if self.forgotten.hashes != set(self.index.forgotten):  # what one source revealed holds for all
            for name, source in self.sources.items():
                tables = self.forgotten.erased(self._tables(source), source.plain)
                self.sources[name] = saved.packed(source, tables, self.fresh)
        changes = {
            "sources": self.sources,
            "entries": tuple(self.entries),
            "excluded": tuple(sorted(self.excluded)),
            "salt": self.forgotten.salt,
            "forgotten": tuple(sorted(self.forgotten.hashes)),
        }
        return self.index.model_copy(update=changes)

    def load(self, given: Sequence[SourceOptions]) -> None:
        """The user asked for these, so what the files say now is right, however little that is."""
        paths = {entry.path for entry in given}
        everything = self._find()
        wanted = set(paths or self._paths())
        found = {
            key: each for key, each in everything.items() if wanted & {entry.path for entry in each.entries}
        }
        failures, empty = [], set(paths)
        self.excluded -= found.keys() if paths else set()
        found = {key: each for key, each in found.items() if key not in self.excluded}
        for key, each in progress.track(found.items(), "Reading files"):
            try:
                _check_agreement(key, each, given)
                self._read(key, each, trusted=True)
                empty -= {entry.path for entry in each.entries}
            except InputError as error:
                if isinstance(error, Unrecognised) and not each.named and not self._name_of(key):
                    self.outcomes.append(Outcome(self._new_name(each), "skipped", notes=[str(error)]))
                else:
                    failures.append(str(error))
        if not failures:
            failures = [self._nothing_in(path) for path in sorted(empty)]
        if failures:
            more = [f"... and {len(failures) - FAILURES_SHOWN} more files."] * (
                len(failures) > FAILURES_SHOWN
            )
            raise InputError("\n".join(failures[:FAILURES_SHOWN] + more))
        self._settle_missing(everything, confirmed=paths, among=wanted)

    def refresh(self) -> None:
        found = self._find()
        for key, each in progress.track(
            [item for item in found.items() if item[0] not in self.excluded], "Reading files"
        ):
            try:
                self._read(key, each, trusted=False)
            except InputError as error:
                name = self._name_of(key)
                if name:
                    self._keep(name, str(error))
                else:
                    state: Literal["skipped", "kept"] = (
                        "kept" if each.named or not isinstance(error, Unrecognised) else "skipped"
                    )
                    self.outcomes.append(Outcome(self._new_name(each), state, notes=[str(error)]))
        self._settle_missing(found, confirmed=(), among=self._paths())
        giving = {entry.path for each in found.values() for entry in each.entries}
        giving.update(path for source in self.sources.values() for path in source.entries)
        for entry in self.configured:
            if entry.path not in giving and not entry.accumulate:
                self.outcomes.append(Outcome(entry.path, "kept", notes=[self._nothing_in(entry.path)]))

    def put(self, name: str, source: Source, reading: Reading, options: SourceOptions) -> None:
        reading = storable(reading, name, options)
        tables, old = reading.tables, self.sources.get(name)
        if self.forgotten.hashes:
            if (people := tables.nodes.get(PERSON)) is not None:
                self.forgotten = self.forgotten.including(
                    people[self.forgotten.rows(people)], shared_addresses(people) if source.plain else []
                )
            tables = self.forgotten.erased(tables, source.plain)
        if options.accumulate:
            tables = records.accumulated(self._tables(old) if old else Tables(), tables)
            tables = tables if self.since is None else records.retained(tables, self.since)
        source = saved.packed(
            source.model_copy(update={"accumulates": bool(options.accumulate), "left_out": reading.left_out}),
            tables,
            self.fresh,
        )
        twin = next((each for each, other in self.sources.items() if other.content == source.content), name)
        notes = [] if _size(reading.tables) else [f"{name} has no rows."]
        if not old and twin != name and (moved := self.sources[twin]).path and not self._exists(moved.path):
            name, old = twin, moved
            self.entries = [
                entry for entry in self.entries if entry.path not in moved.entries or self._exists(entry.path)
            ]
        elif twin != name and not notes:
            notes.append(f"{name} has the same content as {twin}, and counts once.")
        self.sources[name] = source
        state: Literal["added", "changed", "unchanged"] = "unchanged"
        if not old or old.content != source.content:
            state = "changed" if old else "added"
        self.outcomes.append(
            Outcome(name, state, reading.format, reading.skipped, [*reading.notes, *notes], reading.lines)
        )

    def unload(self, reference: str) -> bool:
        """Whether the reference is the name, path, folder or glob of any source."""
        path = finding.place(self.folder, finding.located(self.folder, reference))
        names = [name for name, each in self.sources.items() if name == reference or each.path == path] or [
            name
            for name, each in self.sources.items()
            if path in each.entries
            or name.startswith(f"{reference.rstrip('/')}/")
            or (each.path or "").startswith(f"{path}/")
        ]
        # Else a copy would step in, and the graph would stay as it was.
        contents = {self.sources[name].content for name in names if name in saved.distinct(self.sources)}
        names += [
            name for name, each in self.sources.items() if each.content in contents and name not in names
        ]
        gone = [self.sources[name] for name in names]
        for name in names:
            self._remove(name)
        needed = {entry for each in self.sources.values() for entry in each.entries}
        spent = {path, *(entry for each in gone for entry in each.entries if entry not in needed)}
        known = bool(names) or any(entry.path == path for entry in self.entries)
        self.entries = [entry for entry in self.entries if entry.path not in spent]
        self.excluded.update(each.path for each in gone if each.path and set(each.entries) & self._paths())
        return known

    def forget(self, people: pd.DataFrame, shared: list[str]) -> None:
        self.forgotten = self.forgotten.including(people, shared)

    def _read(self, key: str, found: Found, trusted: bool) -> None:
        options, name = found.options, self._name_of(key)
        old = self.sources[name] if name else None
        entries = tuple(dict.fromkeys(entry.path for entry in found.entries))
        try:
            if (
                name
                and old
                and not trusted
                and old.stamp == found.stamp(TABLE if old.plain else format_of(found.path, options[0]))
            ):
                self.sources[name] = old.model_copy(update={"entries": entries})
                self.outcomes.append(Outcome(name, "unchanged", old.format))
                return
            format = format_of(found.path, options[0])
            stamp = found.stamp(format)
            reading = read_path(found.path, format, options)
            whole_lines = ends_with_line_end(found.path)
            if found.stamp(format) != stamp:
                raise InputError(f"{key} changed while it was being read.")
        except OSError as error:
            raise InputError(f"{key} cannot be read: {error.strerror}.") from None
        rows = _size(reading.tables)
        if old and not trusted:
            least = max(min(SMALLEST_SHARE * old.rows, old.rows - FEW_ROWS), min(old.rows, 1))
            if rows < least and not options[0].accumulate:
                raise InputError(
                    f"{name} is suddenly much smaller: {rows:,} nodes and events, from {old.rows:,}."
                )
            if old.whole_lines and not whole_lines and (rows < old.rows or options[0].accumulate):
                raise InputError(f"{name} looks half-written: it stops in the middle of a line.")
        source = Source(
            path=key,
            format=reading.format,
            plain=format == TABLE,
            stamp=stamp,
            entries=entries,
            rows=rows,
            whole_lines=whole_lines,
        )
        named = {name: header for each in options for name, header in each.columns.items()}
        self.put(
            name or self._new_name(found), source, reading, options[0].model_copy(update={"columns": named})
        )

    def _find(self) -> dict[str, Found]:
        return finding.find(self.folder, [*self.entries, *self.configured])

    def _settle_missing(
        self, found: Collection[str], confirmed: Collection[str], among: Collection[str]
    ) -> None:
        entries = [*self.configured, *self.entries]
        for name, source in list(self.sources.items()):
            if source.path is None or source.path in found:
                continue
            leading = [entry for entry in entries if entry.path in source.entries]
            copied = any(
                each.content == source.content and each.path in found for each in self.sources.values()
            )
            if source.accumulates or (confirmed and not leading):
                continue
            if not leading or copied or any(entry.path in confirmed for entry in leading):
                self._remove(name)
                self.entries = [entry for entry in self.entries if entry.path != source.path]
            elif any(entry.path in among for entry in leading):
                self._keep(name, f"{source.path} is missing.")

    def _keep(self, name: str, problem: str) -> None:
        source = self.sources[name]
        confirm = f"`graphdb-app load {source.path}` to accept the change, or " * self._exists(
            str(source.path)
        )
        way_out = (
            f"Its last good tables stay in use. Run {confirm}`graphdb-app unload {name}` to take it out."
        )
        self.outcomes.append(Outcome(name, "kept", source.format, notes=[f"{problem}\n{way_out}"]))

    def _remove(self, name: str) -> None:
        self.outcomes.append(Outcome(name, "removed", self.sources.pop(name).format))

    def _nothing_in(self, path: str) -> str:
        if not self._exists(path):
            return f"{path} does not exist."
        skipped = [note for each in self.outcomes if each.state == "skipped" for note in each.notes]
        return "\n".join([f"{path} holds nothing that can be loaded.", *skipped[:FAILURES_SHOWN]])

    def _paths(self) -> set[str]:
        return {entry.path for entry in (*self.configured, *self.entries)}

    def _exists(self, path: str) -> bool:
        return (self.folder / path).exists()

    def _name_of(self, key: str) -> str | None:
        return next((name for name, source in self.sources.items() if source.path == key), None)

    def _new_name(self, found: Found) -> str:
        return finding.name_for(self.folder, found.path, self.sources)

    def _tables(self, source: Source) -> Tables:
        return saved.unpacked(self.folder, source, self.fresh)


def _check_agreement(key: str, found: Found, given: Sequence[SourceOptions]) -> None:
    """An option that graphdb.toml overrules must not be dropped in silence."""
    for entry in given:
        for name in entry.model_fields_set - {"path", "sheet"}:
            applies = any(each.path == entry.path for each in found.entries)
            if applies and all(getattr(each, name) != getattr(entry, name) for each in found.options):
                raise InputError(f"graphdb.toml sets another `{name}` for {key}. Change it there.")


def _size(tables: Tables) -> int:
    return len(tables.edges) + sum(map(len, tables.nodes.values()))

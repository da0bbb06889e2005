"""One round of changes to a catalog: reading files, unloading sources, forgetting people."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from graphdb_app.base import progress
from graphdb_app.base.wording import listing
from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import bookmarks, cutoff, finding, saved, versions
from graphdb_app.sources.catalog.erasing import Expiry, Forgetting
from graphdb_app.sources.catalog.finding import Found
from graphdb_app.sources.catalog.saved import Draft, Index, Source, size
from graphdb_app.sources.formats import TABLE, Unrecognised, format_of, read_path
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.merge import history
from graphdb_app.sources.merge.aliases import APART, Rows
from graphdb_app.sources.merge.forgetting import Forgotten
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Line, Reading
from graphdb_app.sources.systems import accounts
from graphdb_app.sources.tables.privacy import KEEP
from graphdb_app.sources.tables.storable import storable
from graphdb_app.sources.tables.words import word_list

FAILURES_SHOWN, BOTS_SHOWN = 5, 20
WHAT_TO_GIVE = "Give a git repository, a table or an export; `graphdb-app load --help` lists the formats."


class CutOff(InputError):
    """The file stops in the middle of a row."""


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
        marks: Rows = (),
    ) -> None:
        latest = {id: mark for id, mark in marks if mark != APART}
        self.vouched = {id for id, mark in latest.items() if mark != "bot"}
        self.marked_bots = sorted(latest.keys() - self.vouched)
        rules = word_list("accounts"), sorted(self.vouched), self.marked_bots
        self.bot_rules = hashlib.sha256(repr(rules).encode()).hexdigest()[:16]
        self.folder, self.index, self.configured, self.fresh = folder, index, configured, fresh
        self.sources = dict(index.sources)
        self.draft = Draft(folder, self.sources, fresh)
        self.entries, self.excluded = list(index.entries), set(index.excluded)
        forgotten = Forgotten(index.salt, frozenset(index.forgotten)) if index.salt else Forgotten()
        self.forgetting, self.expiry = Forgetting(self.draft, forgotten), Expiry(self.draft, since)
        self.outcomes: list[Outcome] = []

    def finish(self) -> Index:
        if self.forgetting.found_newcomer:
            self._read_again_for_newcomers()
        forgotten = self.forgetting.finish()
        self.expiry.finish()
        changes = {
            "sources": self.sources,
            "entries": tuple(self.entries),
            "excluded": tuple(sorted(self.excluded)),
            "salt": forgotten.salt,
            "forgotten": tuple(sorted(forgotten.hashes)),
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
                    self._keep(name, str(error), can_accept=not isinstance(error, CutOff))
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

    def follow_marks(self) -> None:
        """Read again the exports that left out someone who is now vouched for, or have someone who is now a bot."""
        found = self._find()
        for name, source in list(self.sources.items()):
            if source.plain or source.path not in found or source.bot_rules == self.bot_rules:
                continue
            people = self.draft.tables(source).nodes.get("Person", {"id": ()})["id"]
            if self.vouched & source.bots.keys() or not set(people).isdisjoint(self.marked_bots):
                try:
                    self._read(source.path, found[source.path], trusted=False)
                except InputError as error:
                    self._keep(name, str(error))

    def put(
        self,
        name: str,
        source: Source,
        reading: Reading,
        options: SourceOptions,
        format: str | None = None,
        trusted: bool = True,
        continues: bool = False,
    ) -> None:
        """Take a reading as the source's new version, or as the rows with which it `continues`.

        `format` is the key of a file's format.
        """
        old = self.sources.get(name)
        reading = storable(reading, name, options)
        given = reading.tables if source.plain else history.without_columns(reading.tables, options.ignore)
        tables = self.forgetting.erased(given, source.plain)
        changes = {
            "accumulates": bool(options.accumulate),
            "left_out": self.forgetting.headers(reading.left_out),
            "bots": self.forgetting.bots(reading.bots),
            "bot_rules": self.bot_rules,
            "since": self.expiry.since,
            "forgotten_rows": size(given) - size(tables),
        }
        # A memo is of the whole source, forgotten people and expired rows included.
        if reading.memo and self._erases_nothing:
            changes["memo"] = saved.added(reading.memo, self.fresh)
        source = source.model_copy(update=changes)
        if old and continues:
            source = self.draft.extended(source, old, tables.edges)
        else:
            source = saved.packed(source, self.expiry.retained(tables), self.fresh)
        if not old and (moved := self._moved_from(source)):
            name, old = moved, self.sources[moved]
            self.entries = [
                entry for entry in self.entries if entry.path not in old.entries or self._exists(entry.path)
            ]
        stored = self._stored_columns(old, options)
        source = source.model_copy(update={"keep": self.forgetting.headers(stored)})
        # Nobody asked for those columns by name, so a file may lack them without a word.
        lines = [line for line in reading.lines if line[0] != KEEP or line[1] or line[2] not in stored]
        if bots := sorted({called or id for id, called in source.bots.items()}, key=str.casefold):
            lines.append(("skipped", None, f"taken for bots: {listing(bots, BOTS_SHOWN)}"))
        join = None if continues else versions.join_for(format, given, options.accumulate, old)
        is_new = old and old.stamp != source.stamp  # else the rules for bots have changed, not the file
        if (
            old
            and is_new
            and not trusted
            and not options.accumulate
            and versions.is_much_smaller(old, source, join)
        ):
            raise InputError(
                f"{name} is suddenly much smaller: {source.rows:,} nodes and events, from {old.rows:,}."
            )
        if old and join and old.plain == source.plain:
            same_file = bool(source.path) and (old.state == source.state or old.stamp == source.stamp)
            earlier = versions.earlier(self.draft.tables(old), tables, same_file, options)
            if join is history.by_period:  # rows that have expired are no part of the period that it covers
                tables = self.expiry.retained(tables)
            if (joined := join(earlier, tables)).edges is not tables.edges or size(history.kept(joined)):
                tables = self.expiry.retained(joined)
                kept = versions.kept_lines(tables)
                latest = source.content if kept else ()
                source = saved.packed(source.model_copy(update={"latest": latest}), tables, self.fresh)
                lines += kept
        twin = next((each for each, other in self.sources.items() if other.content == source.content), name)
        notes = [] if size(reading.tables) or (continues and source.rows) else [f"{name} has no rows."]
        if twin != name and not notes:
            notes.append(f"{name} has the same content as {twin}, and counts once.")
        self.sources[name] = source
        state: Literal["added", "changed", "unchanged"] = "unchanged"
        if not old or old.content != source.content:
            state = "changed" if old else "added"
        skipped = reading.skipped + Counter({"rows of forgotten people": source.forgotten_rows})
        self.outcomes.append(Outcome(name, state, reading.format, skipped, [*reading.notes, *notes], lines))

    def keeping(self, old: Source | None, options: SourceOptions) -> SourceOptions:
        """The options, with the columns that the source stored before they had to be chosen."""
        ignored = set(map(folded, options.ignore))
        keep = dict.fromkeys((*options.keep, *self._stored_columns(old, options)))
        return options.model_copy(
            update={"keep": tuple(name for name in keep if folded(name) not in ignored)}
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

    def _read_again_for_newcomers(self) -> None:
        """What this round left out under a forgotten id may belong to the id's new holder."""
        self.forgetting.ties.clear()
        found = self._find()
        for outcome in [each for each in self.outcomes if each.state in ("added", "changed", "unchanged")]:
            source = self.sources[outcome.source]
            if (
                source.forgotten_rows
                and source.path in found
                and source != self.index.sources.get(outcome.source)
            ):
                self._read(source.path, found[source.path], trusted=True)
                again = self.outcomes.pop()
                self.outcomes[self.outcomes.index(outcome)] = replace(again, state=outcome.state)

    def _stored_columns(self, old: Source | None, options: SourceOptions) -> tuple[str, ...]:
        if old is None:
            return ()
        ignored = set(map(folded, options.ignore))
        stored = history.columns(self.draft.tables(old)) if old.keep is None else old.keep
        return tuple(name for name in stored if folded(name) not in ignored)

    def _moved_from(self, source: Source) -> str | None:
        """The source whose file is gone and had just this content."""
        for name, other in self.sources.items():
            if (
                source.content in (other.content, other.latest)
                and other.path
                and not self._exists(other.path)
            ):
                return name
        return None

    def _read(self, key: str, found: Found, trusted: bool) -> None:
        name = self._name_of(key)
        old = self.sources[name] if name else None
        entries = tuple(dict.fromkeys(entry.path for entry in found.entries))
        try:
            is_current = old and (old.plain or old.bot_rules == self.bot_rules)
            if name and old and is_current and not trusted and not self.expiry.has_grown(old.since):
                state = found.state(TABLE if old.plain else format_of(found.path, found.options[0]))
                if old.stamp == found.stamp(state):
                    self.sources[name] = old.model_copy(update={"entries": entries, "state": state})
                    self.outcomes.append(Outcome(name, "unchanged", old.format))
                    return
            options = [self.keeping(old, each) for each in found.options]
            format = format_of(found.path, options[0])
            if options[0].name and not (format == "git" and found.named):
                raise InputError(
                    f"`name` is for a git repository that is given by its own path, unlike {key}."
                )
            state = found.state(format)
            if name and old and old.stamp == replace(found, entries=(SourceOptions(),)).stamp(state):
                self.sources[name] = old.model_copy(update={"state": state})  # which format 1 did not record
            further = self._further_rows(old, found.path, options) if old and format == TABLE else None
            reading = further or self._whole(old, found.path, format, options)
            whole_lines = not cutoff.may_be_cut(found.path)
            # A file that was accepted as it is stays accepted.
            if not whole_lines and not further and not (old and old.stamp == found.stamp(state)):
                before = history.latest(self.draft.tables(old)) if old else None
                had_line_end = bool(old and old.whole_lines)
                if cutoff.is_cut(found.path, options[0].encoding, reading.tables, before, had_line_end):
                    raise CutOff(
                        f"{name or key} looks half-written: it stops in the middle of its last row. "
                        "Save it again; or, if that row is complete, end it with a line break."
                    )
            if found.state(format) != state:
                raise InputError(f"{key} changed while it was being read.")
        except OSError as error:
            raise InputError(f"{key} cannot be read: {error.strerror}.") from None
        source = Source(
            path=key,
            format=reading.format,
            plain=format == TABLE,
            stamp=found.stamp(state),
            state=state,
            entries=entries,
            rows=size(reading.tables) + (old.rows if old and further else 0),
            whole_lines=whole_lines,
        )
        of_all_sheets = {
            "columns": {name: header for each in options for name, header in each.columns.items()},
            "keep": tuple(name for each in options for name in each.keep),
            "ignore": tuple(
                name for name in options[0].ignore if all(name in each.ignore for each in options)
            ),
        }
        merged = options[0].model_copy(update=of_all_sheets)
        self.put(name or self._new_name(found), source, reading, merged, format, trusted, bool(further))

    def _further_rows(self, old: Source, path: Path, options: Sequence[SourceOptions]) -> Reading | None:
        """What a table file has gained, if the saved tables are just what it had before."""
        if old.latest or not self._erases_nothing:
            return None
        further = bookmarks.read_on(self.draft.memo(old), path, options)
        return further if further and self.draft.is_intact(old) else None

    def _whole(
        self, old: Source | None, path: Path, format: str | None, options: Sequence[SourceOptions]
    ) -> Reading:
        with accounts.marking(self.vouched, self.marked_bots):
            reading = read_path(
                path, format, options, self.draft.memo(old) if old and not old.plain else None
            )
        return bookmarks.marked(reading, path, options) if format == TABLE else reading

    @property
    def _erases_nothing(self) -> bool:
        return not self.forgetting.forgotten.hashes and self.expiry.since is None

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
            if ignore := [header for entry in leading for header in entry.ignore]:
                self.draft.replace(name, history.without_columns(self.draft.tables(source), ignore))
            if source.accumulates or (not leading and (confirmed or source.latest)):
                continue
            # What no file has any more goes only by `unload`.
            accepted = not source.latest and any(entry.path in confirmed for entry in leading)
            if not leading or copied or accepted:
                self._remove(name)
                self.entries = [entry for entry in self.entries if entry.path != source.path]
            elif any(entry.path in among for entry in leading):
                self._keep(name, f"{source.path} is missing.")

    def _keep(self, name: str, problem: str, can_accept: bool = True) -> None:
        source = self.sources[name]
        confirm = f"`graphdb-app load {source.path}` to accept the change, or " * (
            can_accept and self._exists(str(source.path))
        )
        way_out = (
            f"Its last good tables stay in use. Run {confirm}`graphdb-app unload {name}` to take it out."
        )
        self.outcomes.append(Outcome(name, "kept", source.format, notes=[f"{problem}\n{way_out}"]))

    def _remove(self, name: str) -> None:
        self.outcomes.append(Outcome(name, "removed", self.sources.pop(name).format))

    def _nothing_in(self, path: str) -> str:
        if not self._exists(path):
            return f"{path} does not exist. Check the path: it starts at the current folder, or else at the workspace."
        skipped = [note for each in self.outcomes if each.state == "skipped" for note in each.notes]
        return "\n".join(
            [f"{path} holds nothing that can be loaded.", *skipped[:FAILURES_SHOWN], WHAT_TO_GIVE]
        )

    def _paths(self) -> set[str]:
        return {entry.path for entry in (*self.configured, *self.entries)}

    def _exists(self, path: str) -> bool:
        return (self.folder / path).exists()

    def _name_of(self, key: str) -> str | None:
        return next((name for name, source in self.sources.items() if source.path == key), None)

    def _new_name(self, found: Found) -> str:
        return finding.name_for(self.folder, found.path, self.sources)


def _check_agreement(key: str, found: Found, given: Sequence[SourceOptions]) -> None:
    """An option that graphdb.toml overrules must not be dropped in silence."""
    for entry in given:
        for name in entry.model_fields_set - {"path", "sheet", "keep"}:
            applies = any(each.path == entry.path for each in found.entries)
            if applies and all(getattr(each, name) != getattr(entry, name) for each in found.options):
                raise InputError(f"graphdb.toml sets another `{name}` for {key}. Change it there.")

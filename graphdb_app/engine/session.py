"""The state of one call: its connection, and the way from a selection to its facts, through the cache."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from graphdb_app.base import notes, progress
from graphdb_app.base.times import day
from graphdb_app.catalogue import Needs
from graphdb_app.engine.cache import Cache, Pull
from graphdb_app.engine.cache_files import Unreadable
from graphdb_app.engine.folder import Folder
from graphdb_app.errors import GraphdbError
from graphdb_app.facts import presence
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import CHANGED, EVENT_COLUMNS, FILE, PERSON, Graph
from graphdb_app.graph.people import SHARED_TYPES
from graphdb_app.graph.selection import Selection
from graphdb_app.store.database import Database
from graphdb_app.store.lock import is_locked
from graphdb_app.store.pull import NAMES, pull
from graphdb_app.store.runs import Run, read_runs
from graphdb_app.store.state import State, read_state
from graphdb_app.store.version import version

WHOLE = {"files": True}
GLANCE = 0.25
"""Seconds between looks at a load that is under way."""
UNFINISHED = (
    "A load stopped halfway, so the database holds only a part of the data. "
    "To finish it, run `graphdb-app sync` in the workspace that was loading, or repeat the load."
)


@dataclass
class Session:
    files: Folder
    database: Database
    cache: Cache = field(default_factory=Cache)
    holds_lock: bool = False
    sync_runs: list[Run] | None = None
    """In a sync: the run that holds each analysis's results so far, new or not."""
    _shared_columns: frozenset[str] | None = None
    _shared: Pull | None = None

    def share_pull(self, columns: Collection[str] = ()) -> None:
        """From now on all questions see one reading of the whole graph, with these relationship properties at least."""
        self._shared_columns, self._shared = frozenset(columns), None

    def look_again(self) -> None:
        """Let the next question see what was written since the shared reading."""
        self._shared = None

    def facts(self, selection: Selection, needs: Needs) -> Facts:
        chosen = selection.model_copy(update={"unweighted": False}) if needs.signs else selection
        named = {name.upper() for name in (*selection.labels, *selection.types)}
        needs = replace(
            needs,
            files=needs.files or bool(named & {FILE.upper(), CHANGED}),
            columns=columns_for(selection, needs),
            results=self._stored(needs.results),
        )
        whole = self._graph(chosen, needs)
        key = chosen.model_dump_json(include=set(Selection.model_fields) - {"graph"}, exclude_defaults=True)
        select = whole.once if key == "{}" else partial(self.cache.selected, whole.memo)
        graph = chosen.view(select(key, partial(chosen.narrow, whole)), whole, needs.view)
        adverse, fixed = self.files.config.adverse, selection.graph is not None
        return Facts(graph, adverse, selection.unweighted, fixed)

    def pull(self, *, files: bool = False, **parts: Any) -> Graph:
        """Never of a half-loaded database. A pull is no snapshot, so one that a load overlapped is made again."""
        while True:
            before = self.whole_state()
            graph = pull(
                self.database, without=(FILE, CHANGED) if _has_code(before) and not files else (), **parts
            )
            if self.holds_lock or read_state(self.database) == before:
                return graph

    def whole_state(self) -> State:
        """Waits for a load that is under way, and refuses after one that was cut short."""
        if not (state := read_state(self.database)).unfinished:
            return state
        with progress.step("Waiting for a load to finish"):
            while True:
                loading = not self.holds_lock and is_locked(self.database)
                if not (state := read_state(self.database)).unfinished:
                    return state
                if not loading:
                    raise GraphdbError(UNFINISHED)
                time.sleep(GLANCE)

    def outdated(self) -> str | None:
        """What to tell a reader of stored results, if some date from before the last load."""
        loaded = read_state(self.database).loaded
        runs = read_runs(self.database, only_current=True)
        if not (names := sorted({run.analysis for run in runs if run.loaded != loaded})):
            return None
        return (
            f"Data was loaded after the stored results of {', '.join(names)} were computed, so they are out of "
            "date. Run `graphdb-app sync`."
        )

    def warn_if_outdated(self) -> None:
        if outdated := self.outdated():
            notes.warn(outdated)

    def _stored(self, names: Collection[str]) -> list[str]:
        """Those that are results of ours, which a pull leaves out unless it is told."""
        runs = read_runs(self.database, only_current=True) if names else []
        return sorted({name for run in runs for name in run.properties}.intersection(names))

    def _graph(self, selection: Selection, needs: Needs) -> Graph:
        """The whole graph serves every question, so a workspace that has read it once goes on doing so."""
        if needs.results:
            return self._part({"results": needs.results, "files": needs.files}, needs)
        if self._shared_columns is not None or self.cache.has(self.files, repr(WHOLE)):
            return self._part(WHOLE, needs)
        parts: dict[str, Any] = {"files": needs.files}
        if needs.only_ties and not selection.around:
            timeless = selection.since is None and selection.until is None
            parts |= {"properties": (*NAMES, *presence.PROPERTIES), "timeless": timeless}
        if (selection.graph or needs.view) == "people" and not (selection.labels or selection.around):
            # Presence needs to see who posted in a channel, and when a task was finished.
            people = {
                "labels": (PERSON, "Team", "Channel", *SHARED_TYPES),
                "described": (PERSON, "Team", "Task"),
            }
            if (graph := self._part(parts | people, needs)).labelled(PERSON).any():
                return graph
        return self._part(WHOLE if len(parts) == 1 else parts, needs)

    def _part(self, parts: Mapping[str, Any], needs: Needs, *, anew: bool = False) -> Graph:
        """Without what only other questions need, a graph is the same however it was read."""
        pull = self._kept(parts, needs.columns, anew)
        without_files = pull.label.has_code and not needs.files

        def part() -> Graph:
            graph = pull.graph
            graph = graph.with_nodes(~graph.labelled(FILE)) if without_files else graph
            return replace(
                graph, events=graph.events.drop(columns=pull.label.columns.difference(needs.columns))
            )

        try:
            # Facts depend on the date: someone's last day passes, though nothing in the graph changes.
            return self.cache.selected(
                pull.memo, (without_files, *sorted(needs.columns), day(time.time())), part
            )
        except Unreadable:
            return self._part(parts, needs, anew=True)

    def _kept(self, parts: Mapping[str, Any], columns: Collection[str], anew: bool) -> Pull:
        sharing = self._shared_columns if parts is WHOLE else None
        if (
            sharing is not None
            and self._shared
            and self._shared.label.columns.issuperset(columns)
            and not anew
        ):
            return self._shared
        wanted = frozenset(columns) | (sharing or frozenset())

        def current(version: str | None) -> Pull | None:
            last = self.cache.last(self.files, repr(parts), version)
            usable = last and version and last.label.version == version and last.label.columns >= wanted
            return last if usable and not anew else None

        if not (pull := current(self._version(parts))):
            self.whole_state()  # first, since whoever is loading may need the cache next
            with self.cache.pulling:
                pull = current(version := self._version(parts)) or self._read(parts, wanted, version)
        if sharing is not None:
            self._shared = pull
        return pull

    def _read(self, parts: Mapping[str, Any], columns: frozenset[str], version: str | None) -> Pull:
        # With the columns of the last pull, the graph may prove the same. A sync starts from what it needs.
        if self.sync_runs is None and (last := self.cache.last(self.files, repr(parts), version)):
            columns |= last.label.columns

        def read() -> tuple[Graph, str | None, bool]:
            graph, state = self.pull(columns=sorted(columns), **parts), read_state(self.database)
            return graph, version if self._version(parts) == version else None, _has_code(state)

        return self.cache.keep(self.files, repr(parts), read, columns)

    def _version(self, parts: Mapping[str, Any]) -> str | None:
        if not (found := version(self.database)):
            return None
        schema = self.database.schema
        if schema.ties:  # the user's own queries may read anything, the date too
            return f"{found.everything} {schema!r} {day(time.time())}"
        return f"{found.everything if 'results' in parts else found.graph} {schema!r}"


def _has_code(state: State) -> bool:
    """Whether we loaded files. A label of that name in the user's own graph is analysed as any other."""
    return FILE in state.labels and CHANGED in state.types


def columns_for(selection: Selection, needs: Needs) -> list[str]:
    """The further relationship properties to pull."""
    named = [*needs.columns, *["origin"] * bool(selection.sources)]
    return [name for name in dict.fromkeys(named) if name not in EVENT_COLUMNS]

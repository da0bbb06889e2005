"""The state of one call: its connection, and the pull and the facts that its questions share."""

import time
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from graphdb_app.base import notes, progress
from graphdb_app.catalogue import Needs
from graphdb_app.engine import sizing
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
    holds_lock: bool = False
    sync_runs: list[Run] | None = None
    """In a sync: the run that holds each analysis's results so far, new or not."""
    _shared_columns: set[str] | None = None
    _whole: Graph | None = None
    _facts: dict[Hashable, Facts] = field(default_factory=dict)

    def share_pull(self, columns: Collection[str] = ()) -> None:
        """From now on, read the graph once for all questions, with these relationship properties at least."""
        self._shared_columns, self._whole, self._facts = set(columns), None, {}

    def facts(self, selection: Selection, needs: Needs) -> Facts:
        columns = columns_for(selection, needs)
        chosen = selection.model_copy(update={"unweighted": False}) if needs.signs else selection
        named = {name.upper() for name in (*selection.labels, *selection.types)}
        needs = replace(needs, files=needs.files or bool(named & {FILE.upper(), CHANGED}))
        if self._shared_columns is None or needs.results:
            found = Facts(self._select(chosen, needs, columns))
        else:
            key = (
                chosen.model_dump_json(include=set(Selection.model_fields)),
                needs.view,
                needs.files,
                *columns,
            )
            if key not in self._facts:
                whole = self._shared_graph(columns, needs.files)
                if len(whole.events) >= sizing.LARGE:  # then memory is scarcer than time
                    self._facts.clear()
                self._facts[key] = Facts(chosen.apply(whole, needs.view))
            found = self._facts[key]
        adverse, fixed = self.files.config.adverse, selection.graph is not None
        return replace(found, adverse=adverse, unweighted=selection.unweighted, fixed_view=fixed)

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

    def _shared_graph(self, columns: Collection[str], files: bool) -> Graph:
        assert self._shared_columns is not None
        if self._whole is None or not self._shared_columns.issuperset(columns):
            self._shared_columns.update(columns)
            self._whole = self.pull(columns=sorted(self._shared_columns), files=True)
        # Without what only others need, a graph has the same digest as when its question is asked alone.
        graph = self._whole
        if not files and _has_code(read_state(self.database)):
            graph = graph.with_nodes(~graph.labelled(FILE))
        return replace(graph, events=graph.events.drop(columns=self._shared_columns.difference(columns)))

    def _select(self, selection: Selection, needs: Needs, columns: Collection[str]) -> Graph:
        read = partial(self.pull, results=needs.results, columns=columns, files=needs.files)
        if needs.only_ties and not selection.around:
            timeless = selection.since is None and selection.until is None
            read = partial(read, properties=(*NAMES, *presence.PROPERTIES), timeless=timeless)
        if (selection.graph or needs.view) == "people" and not (selection.labels or selection.around):
            about_people = read(
                # Presence needs to see who posted in a channel, and when a task was finished.
                labels=(PERSON, "Team", "Channel", *SHARED_TYPES),
                described=(PERSON, "Team", "Task"),
            )
            if about_people.labelled(PERSON).any():
                return selection.apply(about_people, needs.view)
        return selection.apply(read(), needs.view)


def _has_code(state: State) -> bool:
    """Whether we loaded files. A label of that name in the user's own graph is analysed as any other."""
    return FILE in state.labels and CHANGED in state.types


def columns_for(selection: Selection, needs: Needs) -> list[str]:
    """The further relationship properties to pull."""
    named = [*needs.columns, *["origin"] * bool(selection.sources)]
    return [name for name in dict.fromkeys(named) if name not in EVENT_COLUMNS]

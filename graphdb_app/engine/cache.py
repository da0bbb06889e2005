"""Pulls and all that is derived from them, kept in the process and on disk while the database's version stands.

When the version has moved, the graph is pulled again. If it turns out the same, what was derived from it stays.
"""

import logging
import shutil
import sys
import threading
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy
import xxhash

from graphdb_app.base import memory, notes
from graphdb_app.base.memo import Entry, Memo
from graphdb_app.base.revision import revision
from graphdb_app.engine import cache_files, sizing
from graphdb_app.engine.cache_backing import OnDisk
from graphdb_app.engine.folder import Folder
from graphdb_app.errors import GraphdbError
from graphdb_app.graph.core import Graph

PULLED = "pulled"
PULLS = 3
"""How many kinds of pull are kept."""
SELECTIONS, HUGE_SELECTIONS = 8, 3
"""How many selected graphs stay in memory. The others are read from disk again."""


class Label(NamedTuple):
    """What a kept pull is of."""

    version: str | None
    """None if the database changed meanwhile, or has no version to trust."""
    columns: frozenset[str]
    has_code: bool
    folder: str


@dataclass(frozen=True)
class Pull:
    label: Label
    memo: Memo
    on_disk: bool

    @property
    def graph(self) -> Graph:
        def lost() -> Graph:
            raise cache_files.Unreadable

        return self.memo.once(PULLED, lost)


class Cache:
    """A `kind` says which part of the database a pull reads."""

    def __init__(self) -> None:
        self._pulls: dict[str, Pull] = {}
        self._selections: dict[tuple[Memo, Hashable], Graph] = {}
        """In the order of their last use."""
        self._changing = threading.Lock()
        self.pulling = threading.RLock()
        """Threads that all find the graph changed wait for one of them to read it."""

    def last(self, files: Folder, kind: str, version: str | None) -> Pull | None:
        """The last pull of this kind, by any process. It may be out of date."""
        held = self._pulls.get(kind)
        if held and held.on_disk and not (_home(files) / held.label.folder).exists():
            self._pulls.pop(kind, None)  # whoever deleted it meant this copy too
            held = None
        if held and held.label.version == version:
            return held
        try:
            label: Label = cache_files.read(_label_file(files, kind))
        except cache_files.Unreadable:
            return held
        return self._hold(files, kind, label)

    def has(self, files: Folder, kind: str) -> bool:
        return kind in self._pulls or _label_file(files, kind).exists()

    def keep(
        self,
        files: Folder,
        kind: str,
        read: Callable[[], tuple[Graph, str | None, bool]],
        columns: Collection[str],
    ) -> Pull:
        """`read` gives the graph, the version that it is of, and whether we loaded code into it."""
        self._let_go()
        with notes.collecting(logging.CRITICAL) as made:
            graph, version, has_code = read()
        content = _hashed(graph.digest, graph.summed, has_code, made)
        label = Label(version, frozenset(columns), has_code, f"{_hashed(kind)}.{content}")
        with suppress(OSError, GraphdbError):  # a workspace that cannot be written to still answers
            files.create_state()
            (home := _home(files) / label.folder).mkdir(0o700, parents=True, exist_ok=True)
            cache_files.write(_label_file(files, kind), label)
            _remove_outdated(home)
        pull = self._hold(files, kind, label)
        pull.memo.put(PULLED, Entry(graph, made))
        return pull

    def selected(self, memo: Memo, key: Hashable, derive: Callable[[], Graph]) -> Graph:
        """`memo.once`, for keys of which there is no end."""
        graph = memo.once(key, derive)
        with self._changing:
            self._selections.pop((memo, key), None)
            self._selections[memo, key] = graph
            room = HUGE_SELECTIONS if len(graph.events) >= sizing.HUGE else SELECTIONS
            for oldest in list(self._selections)[:-room]:
                del self._selections[oldest]
                oldest[0].entries.pop(oldest[1], None)
        return graph

    def make_room(self) -> None:
        """Between the steps of a sync. A huge graph's facts are read from disk again, by the steps that need them."""
        largest = max((len(each.events) for each in list(self._selections.values())), default=0)
        if largest >= sizing.HUGE:
            self._let_go()
        if largest >= sizing.LARGE:
            memory.release()

    def _let_go(self) -> None:
        with self._changing:
            for memo, key in self._selections:
                memo.entries.pop(key, None)
                memo.entries.pop(PULLED, None)
            self._selections.clear()

    def _hold(self, files: Folder, kind: str, label: Label) -> Pull:
        with self._changing:
            held = self._pulls.pop(kind, None)
            if held and held.label.folder == label.folder:
                memo = held.memo
            else:
                memo = Memo()
                memo.backing = OnDisk(_home(files) / label.folder, memo)
            self._pulls = dict(list(self._pulls.items())[1 - PULLS :])
            pull = self._pulls[kind] = Pull(label, memo, (_home(files) / label.folder).exists())
        return pull


def _home(files: Folder) -> Path:
    return files.cache / "graphs"


def _label_file(files: Folder, kind: str) -> Path:
    return _home(files) / f"{_hashed(kind)}.label"


def _remove_outdated(current: Path) -> None:
    """Earlier pulls of its kind, and the kinds that were read longest ago."""
    labels = sorted(current.parent.glob("*.label"), key=lambda file: file.stat().st_mtime)
    others = {file.stem for file in labels[-PULLS:]} - {current.stem}
    for path in current.parent.iterdir():
        if path.stem not in others and path not in (current, current.with_suffix(".label")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _hashed(*parts: object) -> str:
    """Other code may derive other values, and other libraries pickle them in other ways."""
    code = revision(), sys.version, np.__version__, pd.__version__, pa.__version__, scipy.__version__
    return xxhash.xxh3_128_hexdigest(repr((code, parts)).encode())

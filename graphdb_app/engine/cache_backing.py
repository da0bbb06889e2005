"""A memo's values on disk: a file each, in the folder of the pull that they were derived from."""

import os
import pickle
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import xxhash

from graphdb_app.base.memo import Entry, Memo
from graphdb_app.engine import cache_files
from graphdb_app.errors import GraphdbError
from graphdb_app.graph.core import Graph

ROOM = 12
"""The cache may grow to this many times its largest file, which is a graph..."""
LEAST_ROOM = 200_000_000
"""...or to this many bytes. Beyond that, what was used longest ago goes."""

Address = tuple[Hashable, ...]


@dataclass(frozen=True)
class OnDisk:
    folder: Path
    root: Memo
    address: Address = ()
    """The keys that lead from the root to the graph whose memo this backs. Other values refer to it by these."""

    def load(self, key: Hashable) -> Entry | None:
        try:
            entry: Entry = cache_files.read(file := self._file(key), self._graph_at)
        except cache_files.Unreadable:
            return None
        with suppress(OSError):
            os.utime(file)
        self._adopt(key, entry.value)
        return entry

    def save(self, key: Hashable, entry: Entry) -> None:
        # What cannot be saved costs time, and nothing else. The folder is not made here: after `forget` has
        # removed it, a question that is still running must not bring it back.
        with suppress(OSError, GraphdbError, pickle.PicklingError, AttributeError, TypeError):
            cache_files.write(self._file(key), entry, self._address_of)
            trim(self.folder.parent)
        self._adopt(key, entry.value)

    def _adopt(self, key: Hashable, value: Any) -> None:
        """What is derived from a kept graph is saved too."""
        if isinstance(value, Graph) and value.memo.backing is None:
            value.memo.backing = backing = replace(self, address=(*self.address, key))
            for its_key, entry in list(value.memo.entries.items()):
                backing.save(its_key, entry)

    def _address_of(self, part: Any) -> Address | None:
        backing = part.memo.backing if isinstance(part, Graph) else None
        return backing.address if isinstance(backing, OnDisk) and backing.root is self.root else None

    def _graph_at(self, address: Address) -> Graph:
        memo = self.root
        for key in address:
            if (entry := memo.find(key)) is None:
                raise cache_files.Unreadable
            graph: Graph = entry.value
            memo = graph.memo
        return graph

    def _file(self, key: Hashable) -> Path:
        return self.folder / xxhash.xxh3_128_hexdigest(repr((*self.address, key)).encode())


def trim(home: Path) -> None:
    files = sorted((stat.st_mtime, stat.st_size, file) for file in home.glob("*/*") for stat in [file.stat()])
    sizes = [size for _, size, _ in files]
    excess = sum(sizes) - max(LEAST_ROOM, ROOM * max(sizes, default=0))
    for _, size, file in files:
        if excess <= 0:
            break
        file.unlink()
        excess -= size

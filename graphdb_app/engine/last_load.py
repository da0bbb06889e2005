"""What the last load left in the database, kept so that the next one need not ask.

It is believed only while nobody else has written since. It is derived: without it, a load compares everything.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import xxhash

from graphdb_app.base.revision import revision
from graphdb_app.engine import cache_files
from graphdb_app.engine.folder import Folder
from graphdb_app.errors import GraphdbError
from graphdb_app.store import census
from graphdb_app.store.database import Database
from graphdb_app.store.state import State, read_state
from graphdb_app.store.version import version

Part = Literal["seal", "basis", "fingerprint", "growth"]


@dataclass(frozen=True)
class Seal:
    """The database, as one of our commands left it."""

    state: State
    mapping: str
    nodes: dict[str, int]
    relationships: dict[str, int]
    """How many it has of each label and type that we loaded."""
    version: str | None

    @classmethod
    def of(cls, database: Database) -> "Seal":
        now, state = version(database), read_state(database)
        counts = census.counts_of(database, state.labels, state.types)
        return cls(state, database.schema.model_dump_json(), *counts, now.graph if now else None)


def untouched(files: Folder, database: Database) -> str | None:
    """The digest of what was loaded, if nobody else has written to the database since."""
    seal: Seal | None = read(files, "seal")
    return seal.state.loaded if seal and seal.version and seal == Seal.of(database) else None


@contextmanager
def outlasting(files: Folder, database: Database) -> Iterator[None]:
    """Around a command that writes. Its own commits are no reason to doubt the last load.

    They cannot all be told from those that others made meanwhile, so for that time the counts must do.
    """
    before = read(files, "seal")
    was_untouched = untouched(files, database)
    yield
    seal: Seal | None = read(files, "seal")
    if seal and (was_untouched or seal != before):
        now = Seal.of(database)
        if now != seal and now == replace(seal, version=now.version):
            write(files, "seal", now)


def read(files: Folder, part: Part) -> Any:
    """None if it is missing or damaged."""
    with suppress(cache_files.Unreadable):
        return cache_files.read(_home(files) / part) if (files.cache / "load").exists() else None
    return None


def write(files: Folder, part: Part, value: Any) -> None:
    """A full disk costs the next load time, and nothing else."""
    home = _home(files)
    with suppress(OSError, GraphdbError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        for outdated in set(home.parent.iterdir()) - {home}:
            shutil.rmtree(outdated)
        (home / part).unlink(missing_ok=True)
        cache_files.write(home / part, value)


def _home(files: Folder) -> Path:
    """Another release may make another graph of the same tables."""
    code = revision(("base", "sources", "store")), pd.__version__, pa.__version__, np.__version__
    return files.cache / "load" / xxhash.xxh3_64_hexdigest(repr(code).encode())

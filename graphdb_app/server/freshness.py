"""How up to date the data is."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import TypeVar

from pydantic import BaseModel, Field

from graphdb_app.engine.core import Engine, unasked
from graphdb_app.engine.session import Session
from graphdb_app.errors import GraphdbError, Unanswerable
from graphdb_app.graph.selection import NO_GRAPH
from graphdb_app.sources.catalog.saved import read_index
from graphdb_app.store.lock import is_locked
from graphdb_app.store.runs import read_runs
from graphdb_app.store.state import read_state
from graphdb_app.store.version import version

T = TypeVar("T")

LOOK_EVERY = 5
"""Seconds between looks at the database and at graphdb.toml."""
UNVERSIONED_SECONDS = 600
"""Where the database gives no version, this is how long a page is shown before it is made again."""


class Freshness(BaseModel):
    reachable: bool = Field(default=True, description="Whether Neo4j answers.")
    newest_event: date | None = Field(default=None, description="Of the loaded sources.")
    last_sync: datetime | None = None
    last_sync_failed: bool = False
    error: str | None = Field(default=None, description="Why it failed; only for the owner.")
    syncing: bool = False
    next_sync: datetime | None = None
    loaded_since_sync: bool = Field(
        default=False, description="Whether stored results are older than the data."
    )
    data: str | None = Field(default=None, description="A stamp that changes when the data does.")
    role: str | None = Field(default=None, description="Of the token that asked: owner or reader.")


def read_freshness(session: Session) -> Freshness:
    now = time.time()
    ends = [each.newest for each in read_index(session.files.path).sources.values() if each.newest]
    found = Freshness(newest_event=datetime.fromtimestamp(min(max(ends), now), UTC).date() if ends else None)
    syncs = [run for run in read_runs(session.database) if run.analysis == "sync"]
    if last := next((run for run in syncs if run.state != "running"), None):
        found.last_sync, found.last_sync_failed, found.error = (
            last.started,
            last.state == "failed",
            last.error,
        )
        loaded = read_state(session.database).loaded
        found.loaded_since_sync = last.state == "done" and last.details.get("loaded") != loaded
    found.syncing = bool(syncs) and syncs[0].state == "running" and is_locked(session.database)
    return found


def data_version(session: Session) -> str:
    """Changes whenever the findings may: with the graph, its snapshots, the settings and the date."""
    found = version(session.database)
    graph = (
        found.graph if found else (read_state(session.database).loaded, time.time() // UNVERSIONED_SECONDS)
    )
    files = session.files
    inputs = graph, files.config, sorted(files.snapshots.glob("*")), datetime.now(UTC).date()
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


async def glance(engine: Engine, read: Callable[[Session], T]) -> T:
    """A quick read by the serving process itself, which does not wait for a lost connection to come back."""
    require_data(engine)
    return await asyncio.to_thread(engine.reading, read, repeatable=False)


async def look(engine: Engine, read: Callable[[Session], T]) -> T | None:
    """A glance that nobody asked for. None if Neo4j does not answer."""
    if engine.is_local and not engine.server.address:  # or we would queue behind a visit that is starting it
        return None
    with suppress(GraphdbError), unasked():
        return await glance(engine, read)
    return None


def require_data(engine: Engine) -> None:
    if not engine.has_database:  # and no Neo4j is started in whatever folder this happens to be
        raise Unanswerable(NO_GRAPH)

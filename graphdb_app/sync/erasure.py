"""After `forget`, `unload` or retention, what was removed must also leave all that was derived from it.

A file records how much is still to do, so that the next load or sync finishes an erasure that was cut short.
"""

from pathlib import Path
from typing import Literal

from graphdb_app.engine.core import Engine
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.session import Session
from graphdb_app.store.publish import clean, outdate

Reach = Literal["sources", "events"]
"""A source or a person went, whose names may be anywhere; or old events did."""
Stage = Reach | Literal["server"]
"""At `server`, only the own server's files are left to do."""


def mark(files: Folder, stage: Stage) -> None:
    _marker(files, stage).touch()
    if stage == "server":
        for done in ("sources", "events"):
            _marker(files, done).unlink(missing_ok=True)


def pending(files: Folder) -> Reach | None:
    if _marker(files, "sources").exists():
        return "sources"
    return "events" if _marker(files, "events").exists() else None


def drop_derived(session: Session, reach: Reach) -> None:
    """Retention runs every day, so it spares the record of runs and what `changes` compares with."""
    if reach == "sources":
        clean(session.database)
    outdate(session.database)  # no tolerance applies to what was erased
    session.files.drop_derived(snapshots=reach == "sources")


def scrub_server(engine: Engine) -> None:
    """The server pauses for this, so the write lock cannot be held."""
    if (marker := _marker(engine.files, "server")).exists():
        if engine.is_local:
            with engine.writers_turn:
                engine.close()
                engine.server.scrub()
        marker.unlink(missing_ok=True)


def _marker(files: Folder, stage: str) -> Path:
    return files.state / f"erasing-{stage}"

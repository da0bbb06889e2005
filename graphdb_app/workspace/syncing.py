"""`sync`, once or on a schedule."""

from datetime import timedelta

import pandas as pd

from graphdb_app.base.cluster import connected
from graphdb_app.config import Schedule, validated
from graphdb_app.engine.core import Engine
from graphdb_app.errors import InputError
from graphdb_app.sync import steps
from graphdb_app.sync.erasure import scrub_server
from graphdb_app.sync.job import Job
from graphdb_app.workspace.fetching import fetch_for_sync


def sync(
    self: Engine, *, full: bool = False, threads: int | None = None, cluster: str | None = None
) -> pd.DataFrame:
    """Fetch and reread the sources, run the analyses whose input has changed, and store their results. A row per step.

    A sync updates the last one's results, within stated tolerances; a `full` one starts afresh.
    A step that fails does not stop the others; the first failure is raised at the end.
    """
    configured = steps.configured(self.config)
    fetch_for_sync(self)
    if not self.config.source:
        self.require_database()
    try:
        with connected(cluster):
            return self.writing("sync", lambda session: Job(session, configured, threads, full).sync())
    finally:
        scrub_server(self)


def keep_in_sync(
    self: Engine,
    *,
    every: str | timedelta | None = None,
    cron: str | None = None,
    timezone: str | None = None,
    full: bool = False,
    threads: int | None = None,
    cluster: str | None = None,
) -> None:
    """Sync on this schedule, or on graphdb.toml's, until interrupted. Each run rereads graphdb.toml."""
    from graphdb_app.sync.schedule import keep_running

    given = {"every": every, "cron": cron} if every or cron else self.config.schedule.model_dump()
    schedule = validated(Schedule, {**given, "timezone": timezone or self.config.schedule.timezone})
    if not (schedule.every or schedule.cron):
        raise InputError("There is no schedule: give --every or --cron, or [schedule] in graphdb.toml.")
    steps.configured(self.config)  # a mistake ends the command now, and not each run

    def job() -> None:
        self.close()
        sync(self, full=full, threads=threads, cluster=cluster)

    keep_running(schedule, job)

"""The server's own writes, one at a time: syncs, on the schedule or on request, and corrections of the roster."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from graphdb_app.config import Schedule
from graphdb_app.engine.core import Engine
from graphdb_app.errors import GraphdbError
from graphdb_app.server.freshness import LOOK_EVERY, Freshness, look, read_freshness
from graphdb_app.server.refusals import Refusal
from graphdb_app.server.workers import Workers
from graphdb_app.sync.schedule import next_run

log = logging.getLogger(__name__)


class Syncing:
    def __init__(self, engine: Engine, workers: Workers, every: timedelta | None, scheduled: bool) -> None:
        """`every` is for a workspace with no schedule of its own."""
        self._engine, self._workers, self._every, self._scheduled = engine, workers, every, scheduled
        self._writing = asyncio.Lock()
        self._requested = asyncio.Event()
        self._began = datetime.now(UTC)
        self._tried: datetime | None = None
        self._failure: str | None = None

    def start(self) -> None:
        self._require_idle()
        self._requested.set()

    async def correct(self, name: str, options: Mapping[str, Any]) -> bytes:
        """It has no time limit, since a load that is cut short leaves the data unusable until the next sync."""
        self._require_idle()
        async with self._writing, self._workers.extra(logging.WARNING) as worker:
            return bytes(await worker.call("correct", name, options))

    async def freshness(self) -> Freshness:
        found = await look(self._engine, read_freshness) or Freshness(reachable=False)
        if self._failure and self._tried and not (found.last_sync and found.last_sync > self._tried):
            # It failed before the database could record that.
            found.last_sync, found.last_sync_failed, found.error = self._tried, True, self._failure
        found.syncing |= self._is_busy
        with suppress(GraphdbError):  # a mistake in graphdb.toml is reported by whatever else reads it
            found.next_sync = self._next(found.last_sync)
        return found

    async def run(self) -> None:
        """Until it is cancelled. The schedule is read anew each time, and a failed sync does not end it."""
        while True:
            found = await self.freshness()
            wait = (found.next_sync - datetime.now(UTC)).total_seconds() if found.next_sync else LOOK_EVERY
            if self._requested.is_set() or (wait <= 0 and not found.syncing):
                await self._sync()
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._requested.wait(), min(max(wait, 1), LOOK_EVERY))

    async def _sync(self) -> None:
        async with self._writing, self._workers.extra(log.getEffectiveLevel()) as worker:
            self._requested.clear()
            self._tried, self._failure = datetime.now(UTC), None
            try:
                await worker.call("sync")
            except Refusal as refusal:
                self._failure = refusal.message
                log.error(f"The sync failed. {refusal.message}")

    def _next(self, last_sync: datetime | None) -> datetime | None:
        """Anyone's sync counts, so neither a restart nor a second server on the workspace doubles the work."""
        schedule = self._engine.config.schedule
        if not (schedule.every or schedule.cron):
            schedule = Schedule(every=self._every)
        if not (self._scheduled and (schedule.every or schedule.cron)):
            return None
        starts = [each for each in (last_sync, self._tried, schedule.cron and self._began) if each]
        return next_run(schedule, max(starts), self._began) if starts else self._began

    @property
    def _is_busy(self) -> bool:
        return self._writing.locked() or self._requested.is_set()

    def _require_idle(self) -> None:
        if self._is_busy:
            raise Refusal(409, "A sync or a correction is under way. Try again when it has finished.")

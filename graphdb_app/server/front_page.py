"""The page's frame and sections, made ahead of any visit and again whenever the data has changed."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from graphdb_app.engine.core import Engine
from graphdb_app.report import html
from graphdb_app.server.freshness import LOOK_EVERY, data_version, glance, look
from graphdb_app.server.refusals import Refusal
from graphdb_app.server.workers import Worker, Workers
from graphdb_app.store.lock import is_locked

FRAME = "frame"


@dataclass
class Edition:
    """The page for one version of the data."""

    stamp: str
    parts: dict[str, str | Refusal] = field(default_factory=dict)
    is_sound: bool = True
    """False once a visitor has met a failure that may pass. The page is then made again."""
    settled: defaultdict[str, asyncio.Event] = field(default_factory=lambda: defaultdict(asyncio.Event))


class FrontPage:
    """No part of an earlier edition is ever served, since it may name someone who was forgotten since."""

    def __init__(self, engine: Engine, workers: Workers) -> None:
        self._engine, self._workers = engine, workers
        self._edition = Edition("")
        self._making: asyncio.Task[None] | None = None

    async def part(self, name: str, seconds: float) -> str | None:
        """The frame or a section; None if it is not ready in that time."""
        if (stamp := await glance(self._engine, data_version)) != self._edition.stamp:
            self._begin(stamp)
        edition = self._edition
        with suppress(TimeoutError):
            await asyncio.wait_for(edition.settled[name].wait(), seconds)
        if isinstance(made := edition.parts.get(name), Refusal):
            edition.is_sound &= made.status < 500
            raise Refusal(made.status, made.message)
        return made

    async def data_stamp(self) -> str | None:
        return await look(self._engine, data_version)

    async def run(self) -> None:
        """Until it is cancelled."""
        try:
            while True:
                await self._renew()
                await asyncio.sleep(LOOK_EVERY)
        finally:
            if self._making:
                self._making.cancel()
                await asyncio.wait([self._making])

    async def _renew(self) -> None:
        stamp = await self.data_stamp()
        is_due = stamp and (stamp != self._edition.stamp or not self._edition.is_sound)
        # While something is writing, the data would only change again.
        if stamp and is_due and await look(self._engine, lambda session: not is_locked(session.database)):
            self._begin(stamp)

    def _begin(self, stamp: str) -> None:
        self._edition = Edition(stamp)
        if not self._making or self._making.done():
            self._making = asyncio.create_task(self._make())

    async def _make(self) -> None:
        """Follows the newest edition, and ends when that is whole."""
        made = None
        while made is not self._edition:
            async with self._workers.extra() as worker:
                while made is not self._edition and worker.is_alive:
                    await self._fill(made := self._edition, worker)

    async def _fill(self, edition: Edition, worker: Worker) -> None:
        """Each section comes as soon as it is ready. The frame is made twice: then with the first sections in it."""

        async def add(name: str, method: str, argument: object) -> None:
            if edition is self._edition:
                try:
                    edition.parts[name] = await worker.call(method, argument)
                except Refusal as refusal:
                    edition.parts.setdefault(name, refusal)
            edition.settled[name].set()

        await add(FRAME, "frame", list(html.SECTIONS))
        for name in (each for each in html.SECTIONS if each not in html.SLOW):
            await add(name, "section", name)
        await add(FRAME, "frame", html.SLOW)
        if edition is self._edition:
            await self._workers.prepare("prepare_again")
        for name in html.SLOW:
            await add(name, "section", name)

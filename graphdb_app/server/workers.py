"""Processes that run the methods of a service.

A thread cannot be stopped, and would hold the interpreter's lock against all the others. A process can be ended
when its time is up. The workers share what they derive through the cache on disk.
"""

import asyncio
import logging
import multiprocessing
import signal
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from typing import Any

from graphdb_app.server.refusals import Refusal, refusal_for

log = logging.getLogger("graphdb_app")

MOST_WAITING = 200
LAST_WORDS = 10
"""Seconds in which a worker that was asked to end may record that, as a sync does."""


class Worker:
    """One process, which makes its service with `start` and then runs one call at a time."""

    def __init__(self, start: Callable[[], object], logged_from: int = logging.ERROR) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(start, theirs, logged_from))
        self._process.start()
        theirs.close()
        self._thread = ThreadPoolExecutor(1)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    async def call(self, method: str, *arguments: Any) -> Any:
        return await asyncio.wrap_future(self._thread.submit(self._exchange, method, arguments))

    def end(self, patience: float = 0) -> None:
        if patience:
            self._process.terminate()
            self._process.join(patience)
        self._process.kill()
        self._process.join()
        self._thread.submit(self._pipe.close)  # after any exchange that is still reading it
        self._thread.shutdown(wait=False)

    def _exchange(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            self._pipe.send((method, arguments))
            while isinstance(reply := self._pipe.recv(), logging.LogRecord):
                log.handle(reply)
        except (EOFError, OSError):
            raise Refusal(500, "The process that was answering ended, perhaps for lack of memory.") from None
        if isinstance(reply, Refusal):
            raise reply
        return reply


class Workers:
    """A queue in front of `count` workers. Heavy calls leave some of them free for the others."""

    def __init__(self, start: Callable[[], object], count: int, seconds: float) -> None:
        self._start, self._count, self.seconds = start, count, seconds
        self._idle: list[Worker] = []
        self._places, self._heavy_places = asyncio.Semaphore(count), asyncio.Semaphore(max(1, count // 2))
        self._calls = 0

    async def call(self, method: str, *arguments: Any, heavy: bool = False) -> Any:
        """The time limit includes the wait for a worker."""
        if self._calls >= MOST_WAITING:
            raise Refusal(503, "The server is busy. Try again in a moment.")
        self._calls += 1
        try:
            async with (
                asyncio.timeout(self.seconds),
                self._heavy_places if heavy else nullcontext(),
                self._lent() as worker,
            ):
                return await worker.call(method, *arguments)
        except TimeoutError:
            raise Refusal(
                504,
                f"There was no answer within {self.seconds:g} s, so the work was stopped. Ask about less, run "
                "`graphdb-app sync` to prepare the answers, or raise --timeout.",
            ) from None
        finally:
            self._calls -= 1

    @asynccontextmanager
    async def extra(self, logged_from: int = logging.ERROR) -> AsyncIterator[Worker]:
        """For long work of the server's own. It has no time limit, and hands its memory back when it ends."""
        worker = Worker(self._start, logged_from)
        try:
            yield worker
        finally:
            await asyncio.to_thread(worker.end, LAST_WORDS)

    async def prepare(self, method: str) -> None:
        """Call this in every idle worker, starting those that are missing, so that no question waits for that."""
        await asyncio.gather(*(self.call(method) for _ in range(self._count)), return_exceptions=True)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().end()

    @asynccontextmanager
    async def _lent(self) -> AsyncIterator[Worker]:
        """The worker that was used last, which has the most in its memory."""
        async with self._places:
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().end()
            worker = self._idle.pop() if self._idle else Worker(self._start)
            try:
                yield worker
            except Refusal:
                self._idle.append(worker)
                raise
            except BaseException:  # its time is up or the server is stopping, and it is still at work
                worker.end()
                raise
            self._idle.append(worker)


class _Relay(logging.Handler):
    """Sends log records to the serving process, which knows how they are to be printed."""

    def __init__(self, send: Callable[[object], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        plain = {"msg": self.format(record), "args": None, "exc_info": None, "exc_text": None}
        self._send(logging.makeLogRecord(vars(record) | plain))


def _work(start: Callable[[], object], pipe: Connection, logged_from: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the server ends us
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sending = threading.Lock()

    def send(reply: object) -> None:
        with sending:
            pipe.send(reply)

    log.handlers, log.propagate = [_Relay(send)], False
    log.setLevel(logged_from)
    service = None
    with suppress(EOFError, OSError, KeyboardInterrupt):
        while True:
            method, arguments = pipe.recv()
            try:
                service = service or start()
                reply = getattr(service, method)(*arguments)
            except Exception as error:
                reply = refusal_for(error)
            send(reply)

"""Notes, warnings and progress bars, on standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from graphdb_app.base import progress

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("graphdb_app")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Control characters in users' text are shown, not obeyed."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


class _Handler(logging.Handler):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def emit(self, record: logging.LogRecord) -> None:
        level, message = record.levelname.lower(), record.getMessage()
        if self.as_json:
            time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
            line = json.dumps(
                {"time": time, "level": level, "message": message, **getattr(record, "facts", {})}
            )
        else:
            line = harmless(f"{level.capitalize()}: {message}" if record.levelno > logging.INFO else message)
        # Looked up each time: while bars are drawn, it is a stream that prints above them.
        print(line, file=sys.stderr, flush=True)


def attach(*, quiet: bool, as_json: bool) -> None:
    log.handlers = [_Handler(as_json)]
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    if sys.stderr.isatty() and not (quiet or as_json):
        progress.reporter.set(_bar)


def be_verbose() -> None:
    """Also show metrics, weights, counts of stored rows, and the columns that programs get."""
    log.setLevel(logging.DEBUG)


def is_verbose() -> bool:
    return log.isEnabledFor(logging.DEBUG)


@contextmanager
def stage(doing: str) -> Iterator[None]:
    """One line for a step of a longer command, in place of its notes. Warnings and downloads still show."""
    log.info(f"{doing}...")
    server_log, usual = log.getChild("store.local"), log.level
    server_log.setLevel(usual)
    log.setLevel(usual if is_verbose() else logging.WARNING)
    try:
        with progress.step(doing):
            yield
    finally:
        log.setLevel(usual)
        server_log.setLevel(logging.NOTSET)


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[progress.Advance]:
    bars = _bars()
    task = bars.add_task(harmless(description), total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()

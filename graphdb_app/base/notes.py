"""Caveats that belong with an answer, such as "12 people count as gone"."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graphdb_app.base.context import setting

log = logging.getLogger("graphdb_app")

Notes = dict[str, int]
"""Each text with its logging level, in the order in which they came."""

_collector: ContextVar[tuple[Notes, int] | None] = ContextVar("notes", default=None)


def note(text: str, level: int = logging.INFO) -> None:
    """Add to the answer that is being worked out, once. It is also logged, which is how the CLI prints it."""
    notes, logged_from = _collector.get() or ({}, logging.INFO)
    if text not in notes and level >= logged_from:
        log.log(level, text)
    notes[text] = level


def warn(text: str) -> None:
    note(text, logging.WARNING)


@contextmanager
def collecting(logged_from: int = logging.INFO) -> Iterator[Notes]:
    """The notes that this thread makes meanwhile. Those below the level are not logged."""
    notes: Notes = {}
    with setting(_collector, (notes, logged_from)):
        yield notes

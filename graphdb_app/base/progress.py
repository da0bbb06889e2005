"""Progress of long steps, reported without knowing who is watching. The CLI draws it as bars."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]
Reporter = Callable[[str, float | None], AbstractContextManager[Advance]]


def _silent(description: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


reporter: ContextVar[Reporter] = ContextVar("reporter", default=_silent)


def step(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A long step: `with step("Walking", 100) as advance: ... advance(10)`."""
    return reporter.get()(description, total)


def track(items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
    """Yield the items, reporting each as one unit of progress."""
    with step(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)

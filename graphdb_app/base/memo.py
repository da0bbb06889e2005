"""Values that are derived once and then shared by every question and thread. Nobody may change one."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar, overload

from graphdb_app.base import notes

T = TypeVar("T")


class Entry(NamedTuple):
    value: Any
    notes: notes.Notes
    """Those that were made in deriving it."""


class Backing(Protocol):
    """Where a memo's values outlive the process."""

    def load(self, key: Hashable) -> Entry | None: ...

    def save(self, key: Hashable, entry: Entry) -> None: ...


class Memo:
    def __init__(self) -> None:
        self.entries: dict[Hashable, Entry] = {}
        self.backing: Backing | None = None
        self._deriving: dict[Hashable, threading.RLock] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()  # a copy starts empty

    def once(self, key: Hashable, derive: Callable[[], T]) -> T:
        """Every answer that rests on the value gets its notes. The key's `repr` must say all that it depends on."""
        if (entry := self.entries.get(key)) is None:
            try:
                with self._deriving.setdefault(key, threading.RLock()):  # a second thread waits for the first
                    entry = self.find(key) or self.put(key, _derived(derive))
            finally:
                self._deriving.pop(key, None)
        for text, level in entry.notes.items():
            notes.note(text, level)
        value: T = entry.value
        return value

    def find(self, key: Hashable) -> Entry | None:
        if key not in self.entries and self.backing and (entry := self.backing.load(key)):
            self.entries.setdefault(key, entry)
        return self.entries.get(key)

    def put(self, key: Hashable, entry: Entry) -> Entry:
        if self.backing:
            self.backing.save(key, entry)
        self.entries[key] = entry
        return entry


def _derived(derive: Callable[[], Any]) -> Entry:
    with notes.collecting(logged_from=logging.CRITICAL) as made:
        return Entry(derive(), made)


class kept(Generic[T]):
    """A `cached_property` whose value is in a graph's memo, and so may come from an earlier process.

    It is for a `Graph`, or a class with a `graph` and, if anything else bears on its values, a `key`.
    """

    def __init__(self, derive: Callable[[Any], T]) -> None:
        self.derive, self.name, self.__doc__ = (
            derive,
            f"{derive.__module__}.{derive.__qualname__}",
            derive.__doc__,
        )

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> T: ...
    def __get__(self, owner: Any, kind: type) -> T | Self:
        if owner is None:
            return self
        memo: Memo = getattr(owner, "graph", owner).memo
        return memo.once((self.name, *getattr(owner, "key", ())), lambda: self.derive(owner))

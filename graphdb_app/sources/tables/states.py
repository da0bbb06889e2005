"""A tracker's words for the state of a task, as ours: `open`, `in progress`, `done` or `cancelled`."""

from functools import lru_cache

from graphdb_app.sources.reading import Line
from graphdb_app.sources.tables.words import pattern, plain_words


@lru_cache(maxsize=2**12)
def status_of(state: str) -> str | None:
    """None for a word that is not known."""
    words = plain_words(state)
    if pattern("states", "cancelled").search(words):
        return "cancelled"
    return next(
        (each for each in ("done", "in progress", "open") if pattern("states", each).fullmatch(words)), None
    )


@lru_cache(maxsize=2**12)
def is_dropped(resolution: str) -> bool:
    """Whether a closed task's resolution, reason or label says that the work was not done."""
    words = plain_words(resolution)
    return any(pattern("states", each).fullmatch(words) for each in ("cancelled", "cancelled_resolution"))


def unknown_states(words: list[str], called: str, unless: str) -> list[Line]:
    """For the summary, as a word for "done" that we do not know would leave finished work open."""
    shown = ", ".join(f"{word:.40}" for word in sorted(words)[:12]) + ", ..." * (len(words) > 12)
    detail = f"{called} that are not known, where a task counts as open unless {unless}: {shown}"
    return [("doubt", len(words), detail)] if words else []


def is_resolved(resolution: str) -> bool:
    return bool(resolution) and not pattern("states", "unresolved").fullmatch(plain_words(resolution))

"""Failures that end in a message for the user, never in a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class GraphdbError(Exception):
    """Something outside the user's input went wrong: the server, a download, the disk."""

    exit_status = 1


class InputError(GraphdbError):
    """The user's command, settings or data cannot be used as they are."""

    exit_status = 2


class Unanswerable(InputError):
    """The data lacks what a question needs. `sync` passes over such a question, and a report says why."""


class ConvergenceError(GraphdbError):
    """An iteration ran out of steps before it reached its tolerance."""


def missing_extra(extra: str, needed_by: str) -> InputError:
    return InputError(
        f"{needed_by} needs the optional extra `{extra}`. Install it in graphdb-app's folder, with "
        f"`pip install '.[{extra}]'` or `uv sync --extra {extra}`."
    )


_LISTED_BY = {
    "person": "`graphdb-app people list` shows everyone.",
    "source": "`graphdb-app status` shows the sources.",
    "run": "`graphdb-app runs` shows the runs.",
    "path": "`graphdb-app ownership --files --top 0` shows the files.",
}


def unknown(kind: str, given: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, offering the nearest ones that do."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(given.casefold(), by_folded, n=3, cutoff=0.5)
    if close:
        hint = f" Nearest: {', '.join(repr(by_folded[name]) for name in close)}."
    elif 0 < len(by_folded) <= 30:
        hint = f" Known: {', '.join(sorted(by_folded.values()))}."
    else:
        hint = f" {_LISTED_BY.get(kind, 'Check the spelling.')}"
    return InputError(f"Unknown {kind} {given!r}.{hint}")

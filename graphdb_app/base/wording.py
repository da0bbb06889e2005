"""Small pieces of the sentences that explain an answer."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice


def count(number: float, noun: str, plural: str = "") -> str:
    """1 task, 2 tasks, 3 people."""
    return f"{number:,.0f} {noun if round(number) == 1 else plural or noun + 's'}"


def people(number: float) -> str:
    return count(number, "person", "people")


def listing(names: Iterable[str], most: int = 3) -> str:
    """a, b and c; or a, b, c and 4 more."""
    every = names if isinstance(names, Collection) else list(names)
    shown = list(islice(every, most + 1))
    if len(every) > most + 1:
        shown[most:] = [f"{len(every) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 or not share else "under 1%"


def sentence(clauses: Sequence[str]) -> str:
    """The clauses that have something to say."""
    return "; ".join(filter(None, clauses))

"""Text with links in it, and the page's own words for what the questions say."""

import re
from collections.abc import Iterable

from graphdb_app.base.wording import count

Line = list[str | tuple[str, str]]
"""Pieces of text, and links: each the key of what it opens, and its name."""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def pieces(text: str, links: Iterable[tuple[str, str]]) -> Line:
    """The text, with a link wherever it has one of the names. A bare number might be a count, so it gets none."""
    keys = {name: key for key, name in links if key and re.search(r"[^\W\d]", name)}
    if not keys:
        return [text]
    names = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w/])({names})(?![\w/])", text)
    return [(keys[part], part) if at % 2 else part for at, part in enumerate(parts) if part]


def part_of(number: float, total: float, noun: str, whose: str = "its") -> str:
    """`3 of its 5 tasks`, or `all its 5 tasks`."""
    return f"{'all' if number == total else f'{number:,.0f} of'} {whose} {count(total, noun)}"


def of_ties(reason: str) -> str:
    """For the questions that count contacts over all time. On the page, a contact is someone who is still here."""
    return re.sub(r"(\d (?:shared )?|no (?=contact on record))contact", r"\1tie", reason)

"""Text with links in it, and the page's own words for what the questions say."""

import re
from collections.abc import Iterable

import numpy as np

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.wording import count
from graphdb_app.graph.core import Graph

Line = list[str | tuple[str, str]]
"""Pieces of text, and links: each the key of what it opens, and its name."""
NOUNS = {"commit": "commit", "issue": "issue", "pullrequest": "pull request", "mergerequest": "merge request"}
"""What a task is called, by its `kind` in plain letters."""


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


def nouns(graph: Graph) -> tuple[Ints, list[str]]:
    """What each node is called if it is a task, as a position in the list."""

    def derive() -> tuple[Ints, list[str]]:
        kinds = graph.nodes.reindex(columns=["kind"])["kind"].astype("str")
        plain = kinds.str.casefold().str.replace(r"[\W_]+", "", regex=True)
        codes, words = plain.map(NOUNS).fillna("task").factorize()
        return codes, words.tolist()

    return graph.once(("report", "nouns", *NOUNS), derive)


def noun_for(graph: Graph, tasks: Ints | Bools) -> str:
    """Their own word if they are all of one kind."""
    codes, words = nouns(graph)
    used = np.unique(codes[tasks])
    return words[used[0]] if len(used) == 1 else "task"


def part_of(number: float, total: float, noun: str, whose: str = "its") -> str:
    """`3 of its 5 tasks`, or `all its 5 tasks`."""
    return f"{'all' if number == total else f'{number:,.0f} of'} {whose} {count(total, noun)}"


def of_folders(reason: str) -> str:
    """The questions call a folder or a busy file an area."""
    return re.sub(r"(?<=\d )area", "folder", reason)


def of_ties(reason: str) -> str:
    """For the questions that count contacts over all time. On the page, a contact is someone who is still here."""
    return re.sub(r"(\d (?:shared )?|no (?=contact on record))contact", r"\1tie", reason)

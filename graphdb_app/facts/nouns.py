"""What users call a task: a commit, an issue or a pull request, where its source says so."""

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.wording import count, listing
from graphdb_app.graph.core import Graph

NOUNS = {"commit": "commit", "issue": "issue", "pullrequest": "pull request", "mergerequest": "merge request"}
"""By a task's `kind`, in plain letters."""
WORDS = (*NOUNS.values(), "task")


def nouns(graph: Graph) -> Ints:
    """What each node is called if it is a task, as a position in `WORDS`."""

    def derive() -> Ints:
        codes, kinds = pd.factorize(graph.nodes.reindex(columns=["kind"])["kind"].astype("str"))
        words = kinds.str.casefold().str.replace(r"[\W_]+", "", regex=True)
        positions: Ints = np.array([WORDS.index(NOUNS.get(each, "task")) for each in (*words, "")], np.int8)
        return np.asarray(positions[codes])

    return graph.once("nouns", derive)


def noun_for(graph: Graph, tasks: Ints | Bools, otherwise: str = "task") -> str:
    """Their own word if they are all of one kind."""
    kinds = list(_by_noun(graph, tasks))
    return kinds[0] if len(kinds) == 1 and kinds != ["task"] else otherwise


def counted(graph: Graph, tasks: Ints | Bools, adjective: str = "") -> str:
    """`2 open issues and 1 open pull request`."""
    numbers = _by_noun(graph, tasks) or {"task": 0}
    return listing(
        [count(number, f"{adjective} {noun}".strip()) for noun, number in numbers.items()], len(WORDS)
    )


def did(graph: Graph, tasks: Ints, verb: str) -> str:
    """`made 12 commits and finished 2 issues`, for the verb `finished`; empty if there are no tasks."""
    is_commit = nouns(graph)[tasks] == WORDS.index("commit")
    parts = ("made", tasks[is_commit]), (verb, tasks[~is_commit])
    return listing(f"{word} {counted(graph, own)}" for word, own in parts if len(own))


def _by_noun(graph: Graph, tasks: Ints | Bools) -> dict[str, int]:
    numbers = np.bincount(nouns(graph)[tasks]).tolist()
    return {noun: number for noun, number in zip(WORDS, numbers, strict=False) if number}

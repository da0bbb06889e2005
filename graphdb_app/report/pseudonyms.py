"""Graphs with nothing in them that a user wrote, so that nothing computed from them can name anyone.

Only listed properties are copied: dates, numbers, and words of the application's own. Nodes are numbered in
a random order that is drawn anew each time and kept nowhere, so neither sorting nor guessing undoes it.
"""

import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphdb_app.facts.activity import ASKED, BUILT_ON, PASSIVE
from graphdb_app.facts.nouns import NOUNS
from graphdb_app.facts.ownership.files import Files
from graphdb_app.facts.ownership.knowledge import ROLES
from graphdb_app.facts.presence import FLAGS, MARKS
from graphdb_app.facts.work import DROPPED, FINISHED, UNFINISHED, Work
from graphdb_app.graph.core import CHANGED, FILE, PERSON, Graph
from graphdb_app.graph.dates import dates
from graphdb_app.graph.people import SHARED_TYPES
from graphdb_app.questions.plan.reach import GRADES
from graphdb_app.store.pull import MODEL_LABELS

TYPES = (
    *("REPORTS_TO", "MEMBER_OF", "HAS_SKILL", "WORKS_ON", "ASSIGNED_TO", "PART_OF", "DEPENDS_ON", "REQUIRES"),
    *("OWNS", "AFFECTS", "THREATENS", "INTERACTED", *SHARED_TYPES.values(), *PASSIVE, BUILT_ON, ASKED),
    *(CHANGED, *ROLES, "COAUTHORED"),
)
"""The types that mean something to a question."""
DATES = ("created", "start", "done", "due", "left", "deleted")
NUMBERS = ("estimate", "duration", "probability", "impact")
WORDS = {"status": (*FINISHED, *DROPPED, *UNFINISHED), "kind": ("summary", "milestone", *NOUNS), **MARKS}
LINKS = ("fs", "ff", "ss", "sf", "finishtostart", "finishtofinish", "starttostart", "starttofinish")


class Pseudonyms:
    """A node has one pseudonym in all the `graphs`. Processes that share a secret `seed` draw the same ones."""

    def __init__(self, graphs: Sequence[Graph], seed: int | None = None) -> None:
        self._random = np.random.default_rng(secrets.randbits(128) if seed is None else seed)
        nodes = pd.concat([graph.nodes[["label", "id"]] for graph in graphs]).drop_duplicates()
        nodes = nodes.iloc[self._random.permutation(len(nodes))].reset_index(drop=True)
        self._labels = self._numbered(nodes["label"], "Other", (*MODEL_LABELS, FILE))
        self._types = self._numbered(
            [name for graph in graphs for name in graph.events["type"].cat.categories], "TYPE", TYPES
        )
        label = nodes["label"].map(self._labels)
        names = label + " " + (label.groupby(label).cumcount() + 1).astype("str")
        self._names = names.set_axis(pd.MultiIndex.from_frame(nodes))

    def graph(self, graph: Graph) -> Graph:
        old = graph.nodes
        ids = self._names.reindex(pd.MultiIndex.from_frame(old[["label", "id"]])).set_axis(old.index)
        nodes = pd.DataFrame({"label": old["label"].map(self._labels), "id": ids})
        for name in old.columns.intersection(DATES):
            nodes[name] = pd.to_datetime(dates(graph, name), unit="s", utc=True, errors="coerce")
        for name in old.columns.intersection(NUMBERS):
            graded = old[name].astype("str").str.casefold().map(GRADES)
            nodes[name] = pd.to_numeric(old[name].astype("str"), errors="coerce").fillna(graded).astype(float)
        for name in old.columns.intersection(list(WORDS)):
            nodes[name] = _among(old[name], WORDS[name])
        for name in old.columns.intersection([*FLAGS, "shallow"]):
            nodes[name] = old[name].isin([True])
        if (files := Files(Work(graph))).all.any():
            # Each part of a path gets a number, which keeps the shape of the tree.
            parts = pd.Series(files.paths, dtype="str")[files.all].str.split("/").explode()
            nodes["path"] = parts.map(self._numbered(parts, "Part")).groupby(level=0).agg("/".join)
            nodes["project"], nodes["exists"] = ids.reindex(files.project).array, files.living
        if "lead" in old:
            nodes["lead"] = _renamed(old["lead"], graph, ids, PERSON)
        for name in old.columns.intersection(["team", "department", "role"]):
            first = old[name].explode().dropna().astype("str").groupby(level=0).first()
            known = _renamed(first, graph, ids, "Team")
            nodes[name] = known.fillna(first.map(self._numbered(first, "Role" if name == "role" else "Unit")))
        events = graph.events[["source", "target", "weight", "time"]]
        events = events.assign(type=graph.events["type"].astype("str").map(self._types))
        if "link" in graph.events:
            events["link"] = _among(graph.events["link"], LINKS)
        if "lag" in graph.events:
            events["lag"] = pd.to_numeric(graph.events["lag"], errors="coerce")
        built = Graph.build(nodes, events, directed=graph.directed, weighted=graph.weighted)
        return replace(built, as_of=graph.as_of)

    def types(self, names: Collection[str]) -> list[str]:
        wanted = {name.upper() for name in names}
        return [new for old, new in self._types.items() if old.upper() in wanted]

    def _numbered(self, values: Iterable[str], noun: str, kept: Collection[str] = ()) -> dict[str, str]:
        others = sorted(set(values) - set(kept))
        numbers = self._random.permutation(len(others)) + 1
        return {name: name for name in kept} | {
            name: f"{noun} {number}" for name, number in zip(others, numbers, strict=True)
        }


def _among(column: pd.Series, words: Collection[str]) -> pd.Series:
    plain = column.astype("str").str.casefold().str.replace(r"[\W_]+", "", regex=True)
    return plain.where(plain.isin(words))


def _renamed(references: pd.Series, graph: Graph, ids: pd.Series, label: str) -> pd.Series:
    """The pseudonym of the node that each cell names."""
    own = graph.labelled(label)
    columns = [name for name in ("id", "email", "name") if name in graph.nodes]
    known = pd.concat([ids[own].set_axis(graph.nodes[name][own].astype("str")) for name in columns])
    return references.astype("str").map(known[~known.index.duplicated() & known.index.notna()]).astype("str")

"""The wanted graph in numbers, for the summary of a load."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from graphdb_app.base import wording
from graphdb_app.base.tables import EDGE_KEY, Tables
from graphdb_app.sources.merge.wanted import Wanted
from graphdb_app.sources.tables.values import among

TASK_KINDS = ("commit", "issue", "pull request")


@dataclass(frozen=True)
class Counts:
    nodes: Counter[str]
    """By label."""
    relationships: Counter[str]
    events: Counter[str]
    """By type."""

    @classmethod
    def of(cls, tables: Tables) -> "Counts":
        return cls(
            Counter({label: len(nodes) for label, nodes in tables.nodes.items()}),
            +Counter(tables.edges[EDGE_KEY].drop_duplicates()["type"].value_counts().to_dict()),
            +Counter(tables.edges["type"].value_counts().to_dict()),
        )

    def replacing(self, before: Tables, after: Tables) -> "Counts":
        """Once a part of the graph has become another."""
        old, new = Counts.of(before), Counts.of(after)
        return Counts(
            self.nodes + new.nodes - old.nodes,
            self.relationships + new.relationships - old.relationships,
            self.events + new.events - old.events,
        )


@dataclass(frozen=True)
class Overview:
    counts: Counts
    kinds: dict[str, str]
    """For the labels that hold several kinds of thing: how many of each, in words."""
    matched: dict[str, int]
    doubts: dict[str, pd.Series]
    shared_addresses: list[str]
    """As in `Wanted`."""

    @classmethod
    def of(cls, wanted: Wanted) -> "Overview":
        tables = wanted.tables
        kinds = {
            label: ", ".join(wording.count(number, kind) for kind, number in count(tables).items() if number)
            for label, count in (("Task", _tasks), ("Skill", _skills))
            if label in tables.nodes
        }
        return cls(Counts.of(tables), kinds, wanted.matched, wanted.doubts, wanted.shared_addresses)


def _tasks(tables: Tables) -> dict[str, int]:
    kinds = _kinds_of(tables.nodes["Task"])
    counts = {kind: int((kinds == kind).sum()) for kind in TASK_KINDS}
    return counts | {"task": len(kinds) - sum(counts.values())}


def _skills(tables: Tables) -> dict[str, int]:
    """What a commit requires is a folder."""
    folders, edges = 0, tables.edges
    if "kind" in (tasks := tables.nodes.get("Task", pd.DataFrame())):
        required = edges[(edges["type"] == "REQUIRES") & (edges["target_label"] == "Skill")]
        commits = tasks["id"][_kinds_of(tasks) == "commit"]
        folders = required["target"][among(required["source"], commits)].nunique()
    return {"folder": folders, "skill": len(tables.nodes["Skill"]) - folders}


def _kinds_of(tasks: pd.DataFrame) -> pd.Series:
    return tasks.reindex(columns=["kind"])["kind"].astype("str")

"""`classify --per project`: a copy of each person for each of their projects, with only that project's ties."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphdb_app.algorithms.classifiers.traits import GROUP
from graphdb_app.algorithms.neural.whole_graphs import Collection
from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.base.wording import count
from graphdb_app.errors import InputError
from graphdb_app.facts.groups import Groups, spelled, texts
from graphdb_app.graph.core import PERSON, Graph, pair_keys
from graphdb_app.questions.answer import Ties


@dataclass(frozen=True)
class Memberships:
    groups: Groups
    graph: Graph
    """The groups' subgraphs side by side."""
    original: Ints | None
    """The node that each is a copy of, if the target is that node's own and thus the same in every group."""

    @classmethod
    def of(cls, graph: Graph, per: str, target: str) -> "Memberships":
        groups = Groups.find(graph, per)
        if target.casefold() == groups.of.casefold():
            raise InputError(f"Within one {groups.of}, {target} never differs. Leave out --per.")
        if not groups.are_nodes and np.bincount(groups.members.indices).max() > 1:
            raise InputError(
                f"Some nodes have several values of {groups.of}, so it does not part them into groups."
            )
        copies = Collection.of(graph, groups.members)
        original = groups.members.sorted_indices().indices
        nodes = copies.union.nodes.assign(**{GROUP: copies.group})
        nodes = nodes.drop(
            columns=[name for name in nodes.columns.drop(["id", "label", "name"]) if _same(name, groups.of)]
        )
        nodes = nodes.assign(**_outside(graph, groups, original))
        given = _on_relationships(graph, groups, target, pair_keys(original, copies.group, True))
        if len(given):
            nodes = nodes.rename(columns={own: f"own {own}" for own in nodes if _same(own, target)})
            nodes[target] = given
        where = f"the relationships to each {groups.of}" if len(given) else "the members themselves"
        notes.note(f"{count(len(copies), 'group')} by {groups.of}; {target} is read from {where}.")
        return cls(groups, replace(copies.union, nodes=nodes), None if len(given) else original)

    @property
    def column(self) -> str:
        name = self.groups.of.lower()
        return (
            "group"
            if name in ("id", "name", "label", "value", "probability", "low", "high", "reason")
            else name
        )

    def group_of(self, nodes: Ints) -> pd.Series:
        return self.groups.table["id"].iloc[self.graph.nodes[GROUP].to_numpy()[nodes]].reset_index(drop=True)

    def as_ties(self, type: str, rows: pd.DataFrame) -> Ties:
        """From each person to the group's node."""
        rows = rows[rows["label"] == PERSON].drop(columns=["label", "name"])
        return Ties(
            type, PERSON, self.groups.of, rows.rename(columns={"id": "source", self.column: "target"})
        )


def _same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold()


def _on_relationships(graph: Graph, groups: Groups, target: str, copies: Ints) -> pd.Series:
    """By copy, the list of values that the relationships from its node to its group's node hold."""
    further = (
        graph.events.drop(columns=["source", "target", "weight", "time"]).dropna(axis=1, how="all").columns
    )
    if not groups.are_nodes or not (name := spelled(target, further)):
        return pd.Series([], dtype=object)
    theirs = graph.nodes["id"].where(graph.labelled(groups.of))
    group = pd.Index(groups.table["id"]).get_indexer(theirs)
    values = graph.events[name].dropna()
    values = values if values.dtype.kind in "iuf" else texts(texts(values).str.split(";"))
    ends = graph.source[values.index], graph.target[values.index]
    inward = group[ends[1]] >= 0
    member, of = np.where(inward, *ends), group[np.where(inward, *ends[::-1])]
    copy = pd.Index(copies).get_indexer(pair_keys(member, of, True))
    found = (
        pd.DataFrame({"copy": copy, "value": values.array})[copy >= 0]
        .drop_duplicates()
        .groupby("copy")["value"]
    )
    return found.last() if (found.size() == 1).all() else found.agg(list)


def _outside(graph: Graph, groups: Groups, original: Ints) -> dict[str, pd.Series]:
    """Skills lie outside every group, so a member's ties to them become a property."""
    events = graph.events[graph.labelled("Skill")[graph.target] & (graph.weight > 0)]
    if events.empty or groups.of == "Skill":
        return {}
    skills = pd.Series(graph.nodes["name"].array[events["target"]], events["source"].array)
    return {"skill": skills.groupby(level=0).unique().map(list).reindex(original).reset_index(drop=True)}

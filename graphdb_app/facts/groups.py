"""The groups that `subgraphs` reads: each node of a label with what belongs to it, or each value of a property."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.neural.whole_graphs import Collection
from graphdb_app.base import notes
from graphdb_app.base.wording import count
from graphdb_app.errors import InputError, Unanswerable, unknown
from graphdb_app.graph.core import Graph
from graphdb_app.graph.people import SHARED_TYPES, memberships


@dataclass(frozen=True)
class Groups:
    graph: Graph
    of: str
    """The label or the property, as the graph spells it."""
    table: pd.DataFrame
    """`id`, `label` and `name` of each group, and the properties of the node that stands for it, if any."""
    members: sparse.csr_array
    """Group by node."""
    are_nodes: bool

    @classmethod
    def find(cls, graph: Graph, of: str) -> "Groups":
        """A label comes before a property of the same name. A node is also in the group that such a property names."""
        if graph.weighted:
            graph.check_weights()
        properties = graph.nodes.columns.drop(["id", "name"])
        label, property = spelled(of, graph.nodes["label"].unique()), spelled(of, properties)
        named = texts(graph.nodes[property]) if property else pd.Series([], pd.Index([], dtype=int), "str")
        if label:
            table = graph.nodes[graph.labelled(label)]
            row = pd.Index(table["id"]).get_indexer(named)
            tied = _belonging(graph, label)
            group = np.append(table.index.get_indexer(tied["group"]), row[row >= 0])
            member = np.append(tied["member"], named.index[row >= 0])
            group, member = (each[~graph.labelled(label)[member]] for each in (group, member))
        elif property:
            group, _ = pd.factorize(named.str.casefold(), sort=True)
            ids, member = named.groupby(group).min().array, named.index
            table = pd.DataFrame({"label": property, "id": ids, "name": ids})
        else:
            raise Unanswerable(
                str(unknown("label or property", of, [*graph.nodes["label"].unique(), *properties]))
            )
        members = sparse.csr_array(
            (np.ones(len(group)), (group, member)), shape=(len(table), graph.size)
        ).sign()
        filled, of = np.diff(members.indptr) > 0, str(label or property)
        if filled.sum() < 2:
            raise Unanswerable(f"It takes two groups with members, and {of} gives {filled.sum()}.")
        if not filled.all():
            notes.note(f"{of} nodes with no members are left out: {(~filled).sum():,} of {len(table):,}.")
        table = table[filled].dropna(axis=1, how="all").reset_index(drop=True)
        return cls(graph, of, table, members[filled], bool(label))

    def collection(self, *without: str) -> Collection:
        """The subgraphs. Their nodes lack those properties, and the one that names their group."""
        hidden = {name.casefold() for name in (self.of, *without)} - {"id", "label", "name"}
        nodes = self.graph.nodes[[name for name in self.graph.nodes if name.casefold() not in hidden]]
        graphs = Collection.of(replace(self.graph, nodes=nodes), self.members)
        if not len(graphs.union.events):
            raise Unanswerable(
                f"No two members of any {self.of} have an edge between them in this selection."
            )
        loners = int((~graphs.union.connected).sum())
        notes.note(
            f"{count(len(graphs), 'subgraph')} of {graphs.sizes.min():,} to {graphs.sizes.max():,} nodes"
            + (f"; members without an edge inside theirs: {loners:,}." if loners else ".")
        )
        return graphs

    def values(self, name: str) -> pd.Series:
        """A property of each group's own node or, failing that, the value that its members share."""
        if own := spelled(name, self.table.columns):
            return self.table[own]
        if not (theirs := spelled(name, self.graph.nodes.columns)):
            error = unknown("property", name, self.graph.nodes.columns)
            raise Unanswerable(f"{error} Name one with --target, or give the values with --known FILE.")
        group, member = self.members.nonzero()
        found = pd.DataFrame({"group": group}, member).join(
            texts(self.graph.nodes[theirs]).rename("value"), how="inner"
        )
        kinds = found["value"].str.casefold().groupby(found["group"].to_numpy()).nunique()
        if len(mixed := kinds.index[kinds > 1]):
            raise InputError(
                f"The members of {self.of} {self.table['name'][mixed[0]]} differ in {theirs}, so it is no property of "
                "the group. To predict it for each node, use `classify`."
            )
        return found.groupby("group")["value"].min().reindex(self.table.index).rename(theirs)

    def holders(self) -> pd.DataFrame:
        """`label` and `id` of the nodes to store results on, indexed by group: its own node, or else its members."""
        if self.are_nodes:
            return self.table[["label", "id"]]
        group, member = self.members.nonzero()
        alone = np.bincount(member)[member] == 1
        if not alone.all():
            notes.note(f"Nodes with several values of {self.of} can hold no stored result.")
        return self.graph.nodes[["label", "id"]].iloc[member[alone]].set_axis(group[alone])


def spelled(name: str, known: pd.Index) -> str | None:
    """The known name that is this one, exactly or else in another case."""
    alike = [each for each in known if each.casefold() == name.strip().casefold()]
    return name if name in alike else next(iter(alike), None)


def texts(column: pd.Series) -> pd.Series:
    """Each value, or each item of a list, under its node. Whole numbers turn to floats when one is missing."""
    items = column.explode().dropna().astype("str").str.strip()
    return items.str.removesuffix(".0") if column.dtype.kind == "f" else items[items != ""]


def _belonging(graph: Graph, label: str) -> pd.DataFrame:
    """`group` and `member`: whatever is tied to a node of the label, the parts of those, and who works on them."""
    events, holds = graph.events[graph.weight != 0], graph.labelled(label)
    ends = [
        events[pair].set_axis(["group", "member"], axis=1)
        for pair in (["source", "target"], ["target", "source"])
    ]
    found = (
        pd.concat(ends)
        .pipe(lambda pairs: pairs[holds[pairs["group"]] & ~holds[pairs["member"]]])
        .drop_duplicates()
    )
    parts = ends[1][events["type"] == "PART_OF"].set_axis(["member", "part"], axis=1).drop_duplicates()
    level = parts.set_axis(["group", "member"], axis=1).pipe(lambda pairs: pairs[holds[pairs["group"]]])
    while len(
        level
    ):  # a task may be part of itself by way of others, so this stops when it finds nothing new
        below = level.merge(parts, on="member")[["group", "part"]].set_axis(found.columns, axis=1)
        grown = pd.concat([found, below]).drop_duplicates()
        found, level = grown, grown.iloc[len(found) :]
    if label in SHARED_TYPES:
        people = memberships(graph).rename(columns={"person": "member"})[found.columns]
        found = pd.concat([found, people[holds[people["group"]]]])
    return found

"""Which nodes and relationships a load must compare with the database, if the last one's are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.tables import ENDS, Tables
from graphdb_app.store.columns import event_hashes, row_hashes
from graphdb_app.store.keys import internal_ids


@dataclass(frozen=True)
class Scope:
    nodes: pd.DataFrame
    """The `label` and `id` of those that may have come, gone or changed."""
    pairs: pd.DataFrame
    """The `EDGE_KEY` of such relationships."""
    wanted: Tables
    """Those of them that are wanted now."""
    is_whole: bool
    """Whether it was taken from the whole graph, and so tells which labels and types are still in use."""

    def ids(self, label: str) -> pd.Series:
        return self.nodes["id"][self.nodes["label"] == label]

    def ends(self, label: str) -> pd.Series:
        at_label = (self.pairs[end][self.pairs[f"{end}_label"] == label] for end in ENDS)
        return pd.concat(at_label).drop_duplicates()


@dataclass(frozen=True)
class Fingerprint:
    """A graph as hashes that add up. The sum over a node's rows, or over a pair's, stands for its content.

    So a graph less another is their rows with opposite signs, and is zero wherever the two agree.
    """

    nodes: pd.DataFrame
    """`label`, `id` and `hash`."""
    events: pd.DataFrame
    """`source` and `target`, which are rows of `nodes`; `type` and `hash`."""

    @classmethod
    def of(cls, tables: Tables) -> "Fingerprint":
        """Its rows are in the order of the tables'."""
        labels, sizes = list(tables.nodes), [len(each) for each in tables.nodes.values()]
        nodes = {
            "label": pd.Categorical.from_codes(
                np.repeat(np.arange(len(labels)), sizes), pd.Index(labels, "str")
            ),
            "id": pd.concat([pd.Series(dtype="str"), *(each["id"] for each in tables.nodes.values())]).array,
            "hash": np.concatenate([np.empty(0, np.uint64), *map(row_hashes, tables.nodes.values())]),
        }
        numbered = {
            label: pd.DataFrame({"id": table["id"].array, "node": np.arange(start - len(table), start)})
            for (label, table), start in zip(tables.nodes.items(), np.cumsum(sizes), strict=True)
        }
        events: dict[str, Any] = {end: nodes_at(tables.edges, end, numbered).astype(np.int32) for end in ENDS}
        events |= {"type": pd.Categorical(tables.edges["type"]), "hash": _mixed(event_hashes(tables.edges))}
        return cls(*(pd.DataFrame(each, copy=False) for each in (nodes, events)))

    def __neg__(self) -> "Fingerprint":
        return Fingerprint(
            *(each.assign(hash=-each["hash"].to_numpy()) for each in (self.nodes, self.events))
        )

    def __add__(self, other: "Fingerprint") -> "Fingerprint":
        later = other.events.assign(**{end: other.events[end] + len(self.nodes) for end in ENDS})
        return Fingerprint(_joined([self.nodes, other.nodes], "label"), _joined([self.events, later], "type"))

    def __sub__(self, other: "Fingerprint") -> "Fingerprint":
        return self + -other

    def scope(self, tables: Tables, *, is_whole: bool) -> Scope:
        """Where it is not zero. It is that of `tables`, less an earlier one."""
        ids, _ = pd.factorize(self.nodes["id"])
        node, distinct = pd.factorize(self.nodes["label"].cat.codes.to_numpy(np.int64) << 32 | ids)
        nodes = _not_zero(node, self.nodes["hash"].to_numpy(), len(distinct))

        # Sorting by pair would take longer. Pairs that share a bucket with a changed one are compared in vain.
        pair = node[self.events["source"]] << 32 | node[self.events["target"]]
        pair = _mixed(_mixed(pair.view(np.uint64)) + self.events["type"].cat.codes.to_numpy(np.uint64))
        bits = len(pair).bit_length()
        buckets = (pair >> np.uint64(64 - bits)).view(np.int64)
        events = _not_zero(buckets, self.events["hash"].to_numpy() * (pair | 1), 2**bits)

        changed = self.events[events]
        pairs = {"type": changed["type"].array}
        for end in ENDS:
            at = self.nodes.iloc[changed[end]]
            pairs |= {f"{end}_label": at["label"].array, end: at["id"].array}
        by_label = np.split(nodes, np.cumsum([len(each) for each in tables.nodes.values()], dtype=int))
        wanted = {
            label: table[rows] for (label, table), rows in zip(tables.nodes.items(), by_label, strict=False)
        }
        return Scope(
            self.nodes.loc[nodes, ["label", "id"]].drop_duplicates(),
            pd.DataFrame(pairs).drop_duplicates(),
            Tables(wanted, tables.edges[events[: len(tables.edges)]]),
            is_whole,
        )


def nodes_at(edges: pd.DataFrame, end: str, held: Mapping[str, pd.DataFrame]) -> Ints:
    """The `node` at this end of each edge, or -1. `held` has the `id` and `node` of each label's."""
    nodes = np.empty(len(edges), np.int64)
    for label, rows in edges.groupby(f"{end}_label", observed=True).indices.items():
        codes, ids = pd.factorize(edges[end].iloc[rows])
        nodes[rows] = internal_ids(
            held[label], pd.Series(pa.array(ids).cast(pa.large_string()), dtype="str")
        )[codes]
    return nodes


def _not_zero(groups: Ints, hashes: Ints, count: int) -> Bools:
    """For each row, whether its group's hashes add up to something."""
    sums = np.zeros(count, np.uint64)
    np.add.at(sums, groups, hashes)
    return np.take(sums != 0, groups)


def _mixed(numbers: Ints) -> Ints:
    return np.asarray(pd.util.hash_array(numbers))


def _joined(tables: Sequence[pd.DataFrame], kind: str) -> pd.DataFrame:
    kinds = union_categoricals([each[kind] for each in tables])
    return pd.concat([each.drop(columns=kind) for each in tables], ignore_index=True).assign(**{kind: kinds})

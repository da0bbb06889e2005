"""An immutable graph of typed nodes and timed, weighted events."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints, order_by
from graphdb_app.base.memo import Memo, kept
from graphdb_app.base.times import day
from graphdb_app.errors import InputError

T = TypeVar("T")

PERSON = "Person"
FILE, CHANGED = "File", "CHANGED"
EVENT_COLUMNS = ("source", "target", "type", "weight", "time")


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are known by their position. Both tables are in an order that depends on their content alone,
    so the order of a file's rows cannot change a result.
    """

    nodes: pd.DataFrame
    """`label`, `id`, `name` (the id when there is none) and properties; sorted by label and id."""
    events: pd.DataFrame
    """`source`, `target` (node positions), `type` (categorical), `weight`, `time` (NaN when undated),
    and any further columns that were pulled. A pair may have many events."""
    directed: bool = False
    weighted: bool = True
    rebuild: Callable[[float], Graph] | None = None
    """Set on a derived graph: how to derive it, over the same nodes, from what was known at a time."""
    as_of: float | None = None
    """The time that was asked about, if not the present. Dates on nodes that lie after it have not yet come."""
    summed: bool = False
    """The events of each relationship were added up, and their dates left behind."""
    narrowed: bool = False
    """A selection took events away, so a node without any may have had some."""
    memo: Memo = field(default_factory=Memo, init=False, repr=False)
    """What has been derived from it. A changed copy starts with none."""

    @classmethod
    def build(cls, nodes: pd.DataFrame, events: pd.DataFrame, **options: bool) -> Graph:
        """A graph from tables in any order; `source` and `target` are row positions in `nodes`."""
        nodes = nodes.reset_index(drop=True).astype({"label": "str", "id": "str"})
        names = nodes["name"].astype("str").fillna(nodes["id"]) if "name" in nodes else nodes["id"]
        nodes, order = nodes.assign(name=names), key_order(nodes)
        ends = {end: events[end].to_numpy(np.int32) for end in ("source", "target")}
        if (np.diff(order) < 0).any():
            position = np.empty(len(nodes), np.int32)
            position[order] = np.arange(len(nodes))
            nodes, ends = nodes.iloc[order], {end: position[rows] for end, rows in ends.items()}
        events = events.assign(
            **ends,
            type=events.get("type", "INTERACTED"),
            weight=events.get("weight", 1.0),
            time=events.get("time", np.nan),
        ).astype({"type": "category", "weight": float, "time": float})
        return cls(nodes.reset_index(drop=True), in_order(events), **options)  # type: ignore[arg-type]

    @classmethod
    def from_edges(cls, edges: pd.DataFrame, *, loners: Iterable[str] = (), **options: bool) -> Graph:
        """People and their ties, from an edge list whose `source` and `target` are ids."""
        ends = pd.concat([edges["source"], edges["target"], pd.Series(list(loners), dtype="str")])
        codes, ids = pd.factorize(ends.astype("str"))
        events = edges.assign(source=codes[: len(edges)], target=codes[len(edges) : 2 * len(edges)])
        return cls.build(pd.DataFrame({"label": PERSON, "id": ids}), events, **options)

    def once(self, key: Hashable, derive: Callable[[], T]) -> T:
        return self.memo.once(key, derive)

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def source(self) -> Ints:
        return np.asarray(self.events["source"])

    @property
    def target(self) -> Ints:
        return np.asarray(self.events["target"])

    @property
    def weight(self) -> Floats:
        return np.asarray(self.events["weight"])

    @property
    def time(self) -> Floats:
        return np.asarray(self.events["time"])

    @kept
    def span(self) -> tuple[float, float] | None:
        """The times of the first and the last event; None when nothing is dated."""
        dated = self.time[~np.isnan(self.time)]
        return (float(dated.min()), float(dated.max())) if len(dated) else None

    def labelled(self, *labels: str) -> Bools:
        """Which nodes have one of the labels."""
        codes, names = self._labels
        return np.array([name in labels for name in names], bool).take(codes)

    @kept
    def _labels(self) -> tuple[Ints, list[str]]:
        codes, names = pd.factorize(self.nodes["label"])
        return codes, names.tolist()

    def typed(self, *types: str) -> Bools:
        """Which events have one of the types."""
        return np.asarray(self.events["type"].isin(types))

    @kept
    def adjacency(self) -> sparse.csr_array:
        """Summed weights by pair, symmetric unless the graph is directed; ones if it is unweighted."""
        if not self.weighted:
            return self.matrix((~(self.weight <= 0)).astype(float)).sign()
        self.check_weights()
        return self.matrix(self.weight)

    @kept
    def connected(self) -> Bools:
        """Which nodes have an edge to or from another node; the rest are loners."""
        real = (self.source != self.target) & (self.weight != 0)
        connected = np.zeros(self.size, bool)
        connected[self.source[real]] = connected[self.target[real]] = True
        return connected

    def matrix(self, values: Floats) -> sparse.csr_array:
        """One value per event, summed by pair. Undirected, a self-loop counts once, as in NetworkX."""
        matrix = sparse.csr_array((values, (self.source, self.target)), shape=(self.size, self.size))
        if not self.directed:
            back = matrix.T.tocsr()
            if (loops := back.diagonal()).any():
                back -= sparse.diags_array(loops, dtype=loops.dtype, format="csr")
            matrix += back
        matrix.eliminate_zeros()
        return matrix

    def check_weights(self) -> None:
        unusable = np.flatnonzero(~np.isfinite(self.weight) | (self.weight < 0))
        if len(unusable):
            event = self.events.iloc[unusable[0]]
            source, target = self.nodes["id"].iloc[[event["source"], event["target"]]]
            raise InputError(
                f"The edge {source} -[{event['type']}]-> {target} has weight {event['weight']:g}. Weights "
                f"must be finite and not negative ({len(unusable):,} are not). Correct them, leave their "
                "type out with --type, or give --unweighted, which counts every tie as 1 and a negative one as none."
            )

    def with_events(self, keep: Bools) -> Graph:
        """The same nodes with only these events."""
        return replace(self, events=self.events[keep].reset_index(drop=True), rebuild=None)

    def with_nodes(self, keep: Bools) -> Graph:
        """These nodes, in their order, and the events among them."""
        if keep.all():
            return self
        position = (np.cumsum(keep) - 1).astype(np.int32)
        events = self.events[keep[self.source] & keep[self.target]].reset_index(drop=True)
        events = events.assign(source=position[events["source"]], target=position[events["target"]])
        return replace(
            self,
            nodes=self.nodes[keep].dropna(axis=1, how="all").reset_index(drop=True)
            if keep.any()
            else self.nodes[keep],
            events=events,
            rebuild=self.rebuild and partial(_rebuilt_with, self.rebuild, keep),
        )

    def until(self, time: float) -> Graph:
        """The graph as it stood then, over the same nodes. Undated events hold at every time."""
        then = self.rebuild(time) if self.rebuild else self.with_events(~(self.time > time))
        as_of = time if self.as_of is None else min(time, self.as_of)
        return replace(then, directed=self.directed, weighted=self.weighted, as_of=as_of)

    def describe(self, positions: Ints | Bools | slice = slice(None), **columns: Any) -> pd.DataFrame:
        """`id`, `label` and `name` of some nodes, beside the given columns."""
        return self.nodes[["id", "label", "name"]].iloc[positions].reset_index(drop=True).assign(**columns)

    def summary(self) -> str:
        return self.once("summary", self._summary)

    def _summary(self) -> str:
        keys = np.sort(pair_keys(self.source, self.target, self.directed)[self.weight != 0])
        pairs = np.count_nonzero(keys[1:] != keys[:-1]) + bool(len(keys))
        if self.summed:
            return f"{self.size:,} nodes and {pairs:,} edges (of all dates)"
        dates = f"from {day(self.span[0])} to {day(self.span[1])}" if self.span else "undated"
        return f"{self.size:,} nodes and {pairs:,} edges ({len(self.events):,} events, {dates})"

    @kept
    def digest(self) -> str:
        """Changes whenever anything that an analysis could read changes."""
        digest = hashlib.sha256(repr((self.directed, self.weighted, self.as_of)).encode())
        for table in (self.nodes, self.events):
            for name in sorted(table.columns):
                digest.update(name.encode())
                for part in _content(table[name]):
                    digest.update(part)
        return digest.hexdigest()[:32]


def _rebuilt_with(rebuild: Callable[[float], Graph], keep: Bools, time: float) -> Graph:
    return rebuild(time).with_nodes(keep)


def _content(column: pd.Series) -> list[Any]:
    """Buffers that stand for a column's values, however those are held."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        used = _without_unused(column).cat
        return [repr(used.categories.tolist()).encode(), np.ascontiguousarray(used.codes)]
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "bif":
        return [np.ascontiguousarray(column, np.int64 if column.dtype.kind == "i" else None)]
    if column.dtype == object or column.dtype == "str":
        text = one_array(column.astype("str"))
        whole = pa.LargeListArray.from_arrays([0, len(text)], text.fill_null(""))
        joined = pc.binary_join(whole, pa.scalar("", pa.large_string()))[0]
        return [np.asarray(pc.binary_length(text).fill_null(-1)), joined.as_buffer()]
    return [pd.util.hash_pandas_object(column, index=False).to_numpy()]


def one_array(text: pd.Series) -> pa.Array:
    """Pandas may hold a column of text in several pieces."""
    held = pa.array(text, pa.large_string())
    return held.combine_chunks() if isinstance(held, pa.ChunkedArray) else held


def _without_unused(column: pd.Series) -> pd.Series:
    """Only the categories that occur, sorted. Unlike `remove_unused_categories`, this sorts no rows."""
    names, codes = column.cat.categories, pd.unique(column.cat.codes)
    used = names[codes[codes >= 0]].sort_values()
    return column if used.equals(names) else column.cat.set_categories(used)


def key_order(nodes: pd.DataFrame) -> Ints:
    """The rows by label and id; equal ones keep their order."""
    keys = pa.table({name: one_array(nodes[name]) for name in ("label", "id")})
    return np.asarray(pc.sort_indices(keys, [("label", "ascending"), ("id", "ascending")]), np.int64)


def pair_keys(source: Ints, target: Ints, directed: bool) -> Ints:
    """One number per pair of node positions."""
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    return source.astype(np.int64) << 32 | target


def in_order(events: pd.DataFrame) -> pd.DataFrame:
    """Events sorted by pair, then by everything else."""
    events = events.assign(type=_without_unused(events["type"]))
    pairs = pair_keys(events["source"].to_numpy(), events["target"].to_numpy(), directed=True)

    def everything_else(positions: Ints) -> list[Any]:
        rows = events.iloc[positions]
        further = [
            pd.factorize(rows[name], sort=True)[0] for name in sorted(set(events) - set(EVENT_COLUMNS))
        ]
        return [*further, rows["weight"], rows["time"], rows["type"].cat.codes]

    return events.iloc[order_by(pairs, everything_else)].reset_index(drop=True)

"""Many small graphs side by side, and the options of a network that reads each as a whole. No torch is needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.neural import features
from graphdb_app.algorithms.neural.options import (
    Design,
    Device,
    EncoderName,
    Epochs,
    Few,
    Rate,
    Schedule,
    Share,
    Width,
)
from graphdb_app.base import memory
from graphdb_app.base.arrays import Ints
from graphdb_app.graph.core import Graph, pair_keys

Readout = Literal["sum", "topk", "diffpool"]
BYTES_PER_EVENT = 150


@dataclass(frozen=True, kw_only=True)
class Options(Design, Schedule):
    encoder: EncoderName = "gin"
    readout: Readout = "sum"
    hidden: Width = 32
    layers: Few = 3
    dropout: Share = 0.0
    jumping: Literal["none", "cat", "max", "lstm"] = "cat"
    ratio: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """TopK's: the share of each graph's nodes that it keeps."""
    clusters: Few = 8
    """DiffPool's."""
    batch: Annotated[int, Field(ge=2)] = 64
    """Graphs per step."""
    epochs: Epochs = 100
    patience: Epochs = 30
    rate: Rate = 0.005
    device: Device = "cpu"


@dataclass(frozen=True, eq=False)
class Collection:
    union: Graph
    """A copy of each node for each group that it is in, group by group. No event joins two groups."""
    group: Ints
    """Of each copy. Every group has a node."""

    @classmethod
    def of(cls, graph: Graph, members: sparse.csr_array) -> "Collection":
        """The subgraphs that the rows of `members` (group by node) induce."""
        members = members.sorted_indices()
        group, groups_of = np.repeat(np.arange(members.shape[0]), np.diff(members.indptr)), members.T.tocsr()
        events = graph.events[(graph.source != graph.target) & (graph.weight != 0)]
        source, target, counts = (
            events["source"].to_numpy(),
            events["target"].to_numpy(),
            np.diff(groups_of.indptr),
        )
        # Each event is tried in the groups of the end that has fewer, so that someone in all of them costs little.
        rarer = np.where(counts[source] <= counts[target], source, target)
        work = f"Copying the ties of {members.shape[0]:,} subgraphs"
        memory.require(BYTES_PER_EVENT * counts[rarer].sum(), work, "Select fewer with --type or --since.")
        event, within = groups_of[rarer].nonzero()
        copies = pd.Index(pair_keys(group, members.indices, True))
        source, target = (copies.get_indexer(pair_keys(within, end[event], True)) for end in (source, target))
        inside = (source >= 0) & (target >= 0)
        events = events.iloc[event[inside]].assign(source=source[inside], target=target[inside])
        nodes = graph.nodes.iloc[members.indices].dropna(axis=1, how="all").reset_index(drop=True)
        return cls(
            Graph(nodes, events.reset_index(drop=True), graph.directed, graph.weighted, as_of=graph.as_of),
            group,
        )

    def __len__(self) -> int:
        return int(self.group[-1]) + 1

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.group)

    @cached_property
    def encoding(self) -> features.Encoding:
        """Nothing in it tells who a node is, or a network would learn members by heart instead of shapes."""
        return features.fit(self.union, structure="degrees")

    @cached_property
    def rows(self) -> sparse.csr_array:
        """Each node's features, and then the log of its number of contacts by each type of tie."""
        union, columns = self.union, []
        for type in self.encoding.types:
            tied = union.matrix(union.typed(type).astype(float))
            columns.append(sparse.csc_array(np.log1p(np.diff((tied + tied.T).indptr))[:, None]))
        everyone = sparse.csc_array(np.ones((union.size, 1)))
        return sparse.hstack([self.encoding.apply(union), everyone, *columns], "csr", np.float32)

    def totals(self) -> sparse.csr_array:
        """The sum of each group's rows."""
        members = sparse.csr_array((np.ones(len(self.group)), (self.group, np.arange(len(self.group)))))
        return members @ self.rows

    def nodes_of(self, groups: Ints) -> tuple[Ints, Ints]:
        """Their nodes, and for each the position of its group in `groups`."""
        sizes, first = self.sizes[groups], (np.cumsum(self.sizes) - self.sizes)[groups]
        position = np.repeat(np.arange(len(groups)), sizes)
        return np.arange(len(position)) + (first - np.cumsum(sizes) + sizes)[position], position

    def require_memory(self, options: Options) -> None:
        """For the largest batch that could be drawn."""
        ends = 2 * np.bincount(self.group[self.union.adjacency.nonzero()[0]], minlength=len(self))
        per_edge = options.encoder in ("gat", "mpnn") or options.aggregator != "mean"
        per_node = 24 * options.layers + (4 * options.clusters if options.readout == "diffpool" else 0)
        floats = options.hidden * (per_node * self.sizes + (4 * options.layers * ends if per_edge else 0))
        memory.require(
            4 * np.sort(floats)[-options.batch :].sum() + 4 * 8 * options.layers * options.hidden**2 * 5,
            f"{options.encoder} on subgraphs of up to {self.sizes.max():,} nodes",
            "Lower --set batch or --set hidden.",
        )

"""Whom each node hears, and how loudly: the graph as an encoder reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from graphdb_app.algorithms.embeddings.randomness import mixed, node_keys
from graphdb_app.algorithms.embeddings.walks import END, Walks
from graphdb_app.algorithms.neural import ENCODERS, Weighing, features
from graphdb_app.algorithms.neural.options import Design
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.graph.core import Graph

LONGEST_SEQUENCE = 10
"""An LSTM reads a node's strongest ties only, since every sequence is padded to the longest."""
WALKS, WALK_STEPS, MOST_VISITED = 100, 2, 20
"""PinSAGE's walks from each node, and how many of the nodes that they visit become its neighbours."""


@dataclass(frozen=True, eq=False)
class Ties:
    matrix: sparse.csr_array
    """Row i weighs the nodes that node i hears, never itself. Row i and column i are the same node, and there
    may be more columns than rows."""
    device: torch.device
    own: Floats | None = None
    """How loudly each node hears itself."""
    traits: Floats | None = None
    """Edge features: a row for each entry of the matrix."""
    hops: tuple[int, ...] = ()
    """In a sampled batch, how many nodes lie within 0, 1, 2... hops of those asked about, which come first."""

    @classmethod
    def of(cls, graph: Graph, design: Design, device: torch.device, types: Sequence[str] = ()) -> "Ties":
        """`types` are the relationship types that edge features tell apart."""
        matrix = features.weights(graph)
        if design.encoder == "graphsage" and design.aggregator == "lstm":
            matrix = strongest(matrix, LONGEST_SEQUENCE, mixed(node_keys(graph, 0)))
        ties = cls.weighed(matrix, ENCODERS[design.encoder].weighing, device)
        if design.encoder == "mpnn":
            return replace(ties, traits=features.of_edges(graph, matrix, types))
        return ties

    @classmethod
    def weighed(cls, matrix: sparse.csr_array, weighing: Weighing, device: torch.device) -> "Ties":
        """From a square matrix of weights with an empty diagonal."""
        own = None
        if weighing == "importance" and matrix.nnz:
            matrix = _most_visited(matrix)
        if weighing == "symmetric":  # D^-1/2 (A + I) D^-1/2
            rows, columns = (1 / np.sqrt(1 + matrix.sum(axis=axis)) for axis in (1, 0))
            matrix, own = matrices.scaled(matrix, rows, columns), (rows * columns).astype(np.float32)
        elif weighing == "laplacian":  # D^-1/2 A D^-1/2, which is I - L
            matrix = matrices.scaled(
                matrix, matrices.degrees(matrix) ** -0.5, matrices.degrees(matrix.T) ** -0.5
            )
        elif weighing != "sum":
            matrix = matrices.transitions(matrix)
        return cls(matrices.with_values(matrix, matrix.data.astype(np.float32)), device, own)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __matmul__(self, x: Tensor) -> Tensor:
        """The weighted sum of what each node hears."""
        return self._with_own @ x

    @cached_property
    def _with_own(self) -> Sparse:
        if self.own is None:
            return Sparse(self.matrix, self.device)
        return Sparse(
            self.matrix + sparse.diags_array(self.own, shape=self.matrix.shape).tocsr(), self.device
        )

    @cached_property
    def edge_index(self) -> Tensor:
        """As PyG takes it: who speaks, and who hears."""
        ends = np.stack([self.matrix.indices, row_numbers(self.matrix)])
        return torch.as_tensor(ends, dtype=torch.int64, device=self.device)

    @cached_property
    def with_loops(self) -> tuple[Tensor, Tensor]:
        """The edge index with a loop on each node, and the log of each weight over its row's mean."""
        loops = torch.arange(len(self), device=self.device)
        means = self._sums / np.maximum(np.diff(self.matrix.indptr), 1)
        logs = np.append(np.log(self.matrix.data / means[row_numbers(self.matrix)]), np.zeros(len(self)))
        bias = torch.as_tensor(logs[:, None], dtype=torch.float32, device=self.device)
        return torch.cat([self.edge_index, loops.expand(2, -1)], dim=1), bias

    @cached_property
    def edge_attr(self) -> Tensor:
        return torch.as_tensor(self.traits, device=self.device)

    @property
    def edge_width(self) -> int:
        return 0 if self.traits is None else int(self.traits.shape[1])

    def part(
        self, nodes: Ints, rows: Ints, columns: Ints, entries: Ints, boost: Floats | None = None
    ) -> "Ties":
        """Some `entries` of the matrix, at ascending `rows` and at `columns` that are positions in `nodes`.

        Each row that keeps an entry keeps its sum, so that a sample speaks as loudly as the whole.
        """
        values = self.matrix.data[entries] * (1 if boost is None else boost)
        values = values * self._sums[nodes][rows] / np.bincount(rows, values)[rows]
        starts = np.append(0, np.cumsum(np.bincount(rows, minlength=len(nodes))))
        return Ties(
            sparse.csr_array((values.astype(np.float32), columns, starts), shape=(len(nodes), len(nodes))),
            self.device,
            None if self.own is None else self.own[nodes],
            None if self.traits is None else self.traits[entries],
        )

    @cached_property
    def _sums(self) -> Floats:
        return np.asarray(self.matrix.sum(axis=1))

    def entries_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """Every entry in these nodes' rows: its node's position in `nodes`, and its own in the matrix."""
        first = self.matrix.indptr[nodes]
        counts = self.matrix.indptr[nodes + 1] - first
        rows = np.repeat(np.arange(len(nodes)), counts)
        return rows, np.arange(len(rows)) + (first - np.cumsum(counts) + counts)[rows]

    def around(self, nodes: Ints, hops: int, choose: "Choose | None" = None) -> tuple[Ints, "Ties"]:
        """These distinct nodes and then those that they hear, hop by hop, through all entries or the chosen."""
        position = np.full(self.matrix.shape[1], -1, np.int32)
        position[nodes] = np.arange(len(nodes))
        sizes, none = [0, len(nodes)], np.empty(0, np.int64)
        found: list[Chosen] = [(none, none, np.empty(0))]
        for _ in range(hops):
            frontier = nodes[sizes[-2] :]
            rows, entries, boost = (choose or every_entry)(self, frontier)
            found.append((rows + sizes[-2], entries, boost))
            heard = self.matrix.indices[entries]
            new = pd.unique(heard[position[heard] < 0])
            position[new] = len(nodes) + np.arange(len(new))
            nodes = np.append(nodes, new)
            sizes.append(len(nodes))
        rows, entries, boost = (np.concatenate(parts) for parts in zip(*found, strict=True))
        part = self.part(nodes, rows, position[self.matrix.indices[entries]], entries, boost)
        return nodes, replace(part, hops=tuple(sizes[1:]))

    def among(self, nodes: Ints) -> "Ties":
        """The ties among these distinct nodes, in their order."""
        position = np.full(self.matrix.shape[1], -1, np.int32)
        position[nodes] = np.arange(len(nodes))
        rows, entries = self.entries_of(nodes)
        columns = position[self.matrix.indices[entries]]
        inside = columns >= 0
        return self.part(nodes, rows[inside], columns[inside], entries[inside])

    def thinned(self, share: float) -> "Ties":
        """DropEdge (Rong, Huang, Xu and Huang, ICLR 2020): without a random `share` of the entries."""
        kept = np.flatnonzero(torch.rand(self.matrix.nnz).numpy() >= share)
        part = self.part(
            np.arange(len(self)), row_numbers(self.matrix)[kept], self.matrix.indices[kept], kept
        )
        return replace(part, hops=self.hops)

    def within(self, hops: int) -> "Ties":
        """Only the rows within that many hops, and the columns that they read."""
        if not self.hops:
            return self
        rows, columns = self.hops[hops : hops + 2]
        starts = self.matrix.indptr[: rows + 1]
        entries = self.matrix.data[: starts[-1]], self.matrix.indices[: starts[-1]], starts
        return Ties(
            sparse.csr_array(entries, shape=(rows, columns)),
            self.device,
            None if self.own is None else self.own[:rows],
            None if self.traits is None else self.traits[: starts[-1]],
        )


Chosen = tuple[Ints, Ints, Floats]
"""For some entries: their node's position among those given, their own in the matrix, and how many each stands for."""
Choose = Callable[[Ties, Ints], Chosen]


def every_entry(ties: Ties, nodes: Ints) -> Chosen:
    rows, entries = ties.entries_of(nodes)
    return rows, entries, np.ones(len(rows))


def strongest(matrix: sparse.csr_array, count: int, keys: Ints) -> sparse.csr_array:
    """Each row's `count` highest entries. The columns' `keys` decide between equals."""
    rows = row_numbers(matrix)
    order = np.lexsort((keys[matrix.indices], -matrix.data, rows))
    kept = order[np.arange(matrix.nnz) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)


def _most_visited(matrix: sparse.csr_array) -> sparse.csr_array:
    """How often short walks from each node visit others (Ying et al., KDD 2018)."""
    size = matrix.shape[0]
    walks, keys = Walks.on(matrix, 1, WALK_STEPS + 1, seed=0), mixed(np.arange(size, dtype=np.uint64))

    def visits(part: slice) -> sparse.csr_array:
        origins = np.repeat(np.arange(part.start, part.stop, dtype=np.int32), WALKS)
        walked = replace(walks, origins=origins, key=keys[part.start])[:]
        rows, steps = np.nonzero((walked != END) & (walked != walked[:, :1]))
        entries = np.ones(len(rows)), (rows // WALKS, walked[rows, steps])
        return strongest(sparse.csr_array(entries, shape=(part.stop - part.start, size)), MOST_VISITED, keys)

    return sparse.vstack(list(parallel_map(visits, chunks(size, 4096))), format="csr")

"""Batches: the whole graph, or samples of it that keep a step's memory the same at any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
import torch
from numba import njit
from torch import Tensor

from graphdb_app.algorithms.classifiers.traits import GROUP
from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.algorithms.neural.features import Encoding
from graphdb_app.algorithms.neural.options import Options
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.algorithms.neural.ties import LONGEST_SEQUENCE, Choose, Chosen, Ties
from graphdb_app.base import memory
from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import chunks
from graphdb_app.graph.core import Graph

MOST_BATCHES = 10
"""In an epoch, so that early stopping is heard as often on a large graph as on a small one."""
WHOLE_UP_TO = 100_000
"""Rows of numbers that a layer may hold before `auto` samples."""
SWEEPS = 5


@dataclass(frozen=True)
class Batch:
    x: Sparse
    ties: Ties
    groups: Tensor | None
    nodes: Ints
    """The node of each row of `x`. An encoder's rows are the first of these."""
    examples: Ints
    """Which of the examples it holds."""
    rows: Tensor
    """For each of those, the encoder's rows for its nodes."""


class Source:
    """A graph as features and ties. An example is a row of nodes: one that has a class, or two that are tied."""

    def __init__(self, graph: Graph, encoding: Encoding, options: Options, device: torch.device) -> None:
        self.options, self.device = options, device
        self.random = np.random.default_rng(options.seed % 2**63)
        self.ties = Ties.of(graph, options, device, encoding.types)
        self.features = encoding.apply(graph)
        self.groups = pd.factorize(graph.nodes[GROUP])[0] if GROUP in graph.nodes else None
        self.hops = options.layers
        self.sampler: str = options.sampler
        if self.sampler == "auto":
            sampled = "neighbours" if ENCODERS[options.encoder].one_hop else "clusters"
            self.sampler = "none" if self._held(graph.size, self.ties.matrix.nnz) <= WHOLE_UP_TO else sampled

    def _held(self, nodes: float, entries: float) -> float:
        """About how many rows of numbers a layer holds."""
        encoder = self.options.aggregator if self.options.encoder == "graphsage" else self.options.encoder
        if encoder == "lstm":
            return 4 * LONGEST_SEQUENCE * nodes
        return 2 * nodes + entries * (0.5 if encoder in ("gat", "mpnn", "pool") else 0.02)

    def require_memory(self, inputs: int, outputs: int) -> None:
        options, nodes, entries = self.options, len(self.ties), self.ties.matrix.nnz
        width, read = max(options.hidden, outputs), nodes
        if self.sampler != "none":
            hops = self.hops if self.sampler == "neighbours" else 1
            read = min(nodes, 2 * options.batch * (1 + options.fanout) ** hops)
            entries = entries if self.sampler == "clusters" else min(entries, read * options.fanout)
        training = 6 * options.layers * self._held(read, entries)
        weights = 6 * (inputs + 8 * options.layers * width)
        memory.require(
            4 * width * (max(training, 5 * nodes) + weights),
            f"{options.encoder} with {width} numbers for each of {nodes:,} nodes",
            "Use --set sampler=neighbours, a smaller hidden or --dim, or a selection such as --graph people.",
        )

    @cached_property
    def _x(self) -> Sparse:
        return Sparse(self.features, self.device)

    def whole(self, examples: Ints | None = None) -> Batch:
        examples = np.empty((0, 1), np.int64) if examples is None else examples
        groups = None if self.groups is None else self.tensor(self.groups)
        nodes, every = np.arange(len(self.ties)), np.arange(len(examples))
        return Batch(self._x, self.ties, groups, nodes, every, self.tensor(examples))

    def fixed(self, examples: Ints) -> Batch:
        """One batch with all these examples, to score every epoch by."""
        if self.sampler == "none":
            return self.whole(examples)
        return self._around(examples, np.arange(len(examples)), self._neighbours)

    def epoch(self, examples: Ints) -> Iterator[Batch]:
        if self.sampler == "none":
            return iter([self.whole(examples)])
        batches = self._by_cluster(examples) if self.sampler == "clusters" else self._by_hops(examples)
        return islice(batches, MOST_BATCHES)

    def tensor(self, numbers: Ints) -> Tensor:
        return torch.as_tensor(numbers, dtype=torch.int64, device=self.device)

    def _batch(self, nodes: Ints, ties: Ties, examples: Ints, rows: Ints) -> Batch:
        groups = None if self.groups is None else self.tensor(self.groups[nodes])
        return Batch(self._x[nodes], ties, groups, nodes, examples, self.tensor(rows))

    def _by_hops(self, examples: Ints) -> Iterator[Batch]:
        choose = self._layer if self.sampler == "layers" else self._neighbours
        count = min(len(examples), MOST_BATCHES * self.options.batch)
        order = self.random.choice(len(examples), count, replace=False)
        for chosen in np.array_split(order, len(chunks(count, self.options.batch))):
            yield self._around(examples, chosen, choose)

    def _around(self, examples: Ints, chosen: Ints, choose: Choose) -> Batch:
        rows, asked = pd.factorize(examples[chosen].ravel())
        return self._batch(*self.ties.around(asked, self.hops, choose), chosen, rows.reshape(len(chosen), -1))

    def _neighbours(self, ties: Ties, nodes: Ints) -> Chosen:
        """GraphSAGE's: `fanout` entries of each row, one from each equal stretch, so a hub costs no more."""
        first = ties.matrix.indptr[nodes].astype(np.int64)
        counts = ties.matrix.indptr[nodes + 1] - first
        taken = np.minimum(counts, self.options.fanout)
        rows = np.repeat(np.arange(len(nodes)), taken)
        place = np.arange(len(rows)) - (np.cumsum(taken) - taken)[rows]
        low, high = (each * counts[rows] // taken[rows] for each in (place, place + 1))
        return rows, first[rows] + self.random.integers(low, high), (high - low).astype(float)

    def _layer(self, ties: Ties, nodes: Ints) -> Chosen:
        """FastGCN's (Chen, Ma and Xiao, ICLR 2018): one sample of nodes for the whole layer, by their columns' norms.

        Only nodes that the layer above hears are drawn, as in LADIES (Zou et al., NeurIPS 2019).
        """
        rows, entries = ties.entries_of(nodes)
        column, _ = pd.factorize(ties.matrix.indices[entries])
        norms = np.bincount(column, ties.matrix.data[entries].astype(float) ** 2)
        chance = np.minimum(1, self.options.batch * self.options.fanout * norms / (norms.sum() or 1))
        kept = (self.random.random(len(chance)) < chance)[column]
        return rows[kept], entries[kept], 1 / chance[column[kept]]

    def _by_cluster(self, examples: Ints) -> Iterator[Batch]:
        """Cluster-GCN's (Chiang et al., KDD 2019): a few random clusters, and the examples that lie wholly in them."""
        cluster, options = self._clusters, self.options
        useful = self.random.permutation(pd.unique(cluster[examples[:, 0]]))
        sizes = np.bincount(cluster)
        number = np.full(len(sizes), -1)
        number[useful] = np.cumsum(sizes[useful]) // (options.batch * options.fanout)
        number = number[cluster]
        home = np.where((number[examples] == number[examples[:, :1]]).all(axis=1), number[examples[:, 0]], -1)
        for each in np.flatnonzero(np.bincount(home[home >= 0])):
            nodes, chosen = np.flatnonzero(number == each), np.flatnonzero(home == each)
            yield self._batch(nodes, self.ties.among(nodes), chosen, nodes.searchsorted(examples[chosen]))

    @cached_property
    def _clusters(self) -> Ints:
        matrix, order = self.ties.matrix, self.random.permutation(len(self.ties))
        found: Ints = _propagated(matrix.indptr, matrix.indices, order, self.options.batch)
        return found


@njit(cache=True, nogil=True)
def _propagated(starts: Ints, columns: Ints, order: Ints, largest: int) -> Ints:
    """Size-constrained label propagation: each node joins the cluster that most neighbours are in, if it has room."""
    cluster, sizes = np.arange(len(order)), np.ones(len(order), np.int64)
    votes = np.zeros(len(order), np.int64)
    for _ in range(SWEEPS):
        for node in order:
            best = own = cluster[node]
            heard = columns[starts[node] : starts[node + 1]]
            for other in heard:
                theirs = cluster[other]
                votes[theirs] += 1
                if votes[theirs] > votes[best] and (theirs == own or sizes[theirs] < largest):
                    best = theirs
            for other in heard:
                votes[cluster[other]] = 0
            sizes[own] -= 1
            sizes[best] += 1
            cluster[node] = best
    return cluster

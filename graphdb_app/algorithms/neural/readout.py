"""From the nodes of a graph to one vector for the whole of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.nn.pool.select import SelectTopK

from graphdb_app.algorithms.neural.encoders import Encoder
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.algorithms.neural.ties import Ties
from graphdb_app.algorithms.neural.whole_graphs import Options
from graphdb_app.base.matrices import with_values


@dataclass(frozen=True)
class Batch:
    x: Sparse
    ties: Ties
    groups: Tensor
    """Each node's graph, ascending from 0."""


def _sums(rows: Tensor, groups: Tensor) -> Tensor:
    """On a scale that suits a team of 5 and a project of 5,000 alike. asinh loses nothing, unlike a mean."""
    sums: Tensor = pyg.global_add_pool(rows, groups)
    return sums.asinh()


class TopK(nn.Module):
    """Keep each graph's highest-scoring nodes, and read the graph among them (Gao and Ji, ICML 2019)."""

    def __init__(self, options: Options, edge_inputs: int) -> None:
        super().__init__()
        self.select = SelectTopK(options.hidden, options.ratio)
        self.encoder = Encoder(replace(options, layers=1), options.hidden, options.hidden, edge_inputs)

    def forward(self, nodes: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        chosen = self.select(nodes, batch.groups)
        kept, groups = chosen.node_index, batch.groups.index_select(0, chosen.node_index)
        gated = nodes.index_select(0, kept) * chosen.weight[:, None]
        coarse = self.encoder(gated, batch.ties.among(kept.cpu().numpy()), groups)
        return _sums(coarse, groups), nodes.new_zeros(())


class DiffPool(nn.Module):
    """Assign nodes softly to clusters, and read the graph of those (Ying et al., NeurIPS 2018)."""

    def __init__(self, options: Options, edge_inputs: int) -> None:
        super().__init__()
        self.assign = Encoder(replace(options, layers=1), options.hidden, options.clusters, edge_inputs)
        self.coarse = pyg.DenseSAGEConv(options.hidden, options.hidden)

    def forward(self, nodes: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        matrix = batch.ties.matrix
        adjacency = Sparse(with_values(matrix, np.ones(matrix.nnz)), nodes.device)
        logits = self.assign(nodes, batch.ties, batch.groups)
        clusters, between, errors, entropy = pooled(nodes, adjacency, logits, batch.groups)
        penalty = (errors.clamp(min=1e-6).sqrt() / torch.bincount(batch.groups)).mean() + entropy
        return self.coarse(clusters.asinh(), between).relu().mean(dim=1), 0.1 * penalty


def pooled(x: Tensor, adjacency: Sparse, logits: Tensor, groups: Tensor) -> tuple[Tensor, ...]:
    """For each graph SᵀX, SᵀAS and ‖A − SSᵀ‖², where S = softmax(logits) and A holds ones; and S's mean entropy.

    PyG's `dense_diff_pool` gives the same from a dense A. Expanding the square keeps memory linear.
    """
    shares = logits.softmax(dim=1)

    def by_cluster(rows: Tensor) -> Any:
        products = (shares[:, :, None] * rows[:, None, :]).flatten(1)
        return pyg.global_add_pool(products, groups).unflatten(1, (shares.shape[1], -1))

    between, edges = (
        by_cluster(adjacency @ shares),
        pyg.global_add_pool(adjacency.starts.diff()[:, None], groups),
    )
    errors = (
        edges[:, 0]
        - 2 * between.diagonal(dim1=1, dim2=2).sum(dim=1)
        + by_cluster(shares).square().sum((1, 2))
    )
    return by_cluster(x), between, errors, -(shares * logits.log_softmax(dim=1)).sum(dim=1).mean()


class Reader(nn.Module):
    """An encoder, the sum of its rows and, beside that, any coarser reading; then a linear map to `outputs`."""

    def __init__(self, options: Options, inputs: int, outputs: int, edge_inputs: int) -> None:
        super().__init__()
        self.encoder = Encoder(options, inputs, options.hidden, edge_inputs)
        coarser = {"sum": None, "topk": TopK, "diffpool": DiffPool}[options.readout]
        self.coarser = coarser(options, edge_inputs) if coarser else None
        read = options.hidden * (2 if coarser else 1)
        self.head = nn.Sequential(
            nn.Linear(read, options.hidden), nn.ReLU(), nn.Linear(options.hidden, outputs)
        )

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """A row per graph, a row per node, and what the read-out adds to the loss."""
        nodes = self.encoder(batch.x, batch.ties, batch.groups)
        read, penalty = _sums(nodes, batch.groups), nodes.new_zeros(())
        if self.coarser:
            coarse, penalty = self.coarser(nodes, batch)
            read = torch.cat([read, coarse], dim=1)
        return self.head(read), nodes, penalty

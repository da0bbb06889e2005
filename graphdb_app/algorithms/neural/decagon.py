"""Decagon's network (Zitnik, Agrawal and Leskovec, Bioinformatics 2018)."""

from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from graphdb_app.algorithms.neural.relational import Triples
from graphdb_app.algorithms.neural.sparse import Projection, Sparse, dropout
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.graph.core import PERSON


class Inboxes:
    """One for each node and each relation in which it has a tie, in the order of the relations.

    PyG's `RGCNConv` keeps a row for every node in every relation, and `FastRGCNConv` a matrix for every edge.
    There are never more inboxes than ends of ties, however many types there are.
    """

    def __init__(self, triples: Triples, strength: Floats, place: torch.device) -> None:
        (relation, near, far), size = triples.both_ways, len(triples.labels)
        keys, self.of_end = np.unique(relation * size + near, return_inverse=True)
        self.senders = sparse.csr_array((np.arange(len(far)), (self.of_end, far)), shape=(len(keys), size))
        """Inbox by node. An entry is the place of that tie in `Triples.both_ways`."""
        self.counts: list[int] = np.bincount(keys // size, minlength=len(triples.relations)).tolist()
        self._triple = self.senders.data % len(triples)
        self._inbox = self.of_end[self.senders.data]
        self._owner, self._strength, self._place = keys % size, np.log1p(strength), place
        self._gather = Sparse(self.senders, place)
        owners = np.ones(len(keys)), (self._owner, np.arange(len(keys)))
        deliver = sparse.csr_array(owners, shape=(size, len(keys)))
        self._deliver, self._by_owner = Sparse(deliver, place), deliver.indices

    def open(self, heard: Floats) -> tuple[Sparse, Sparse, Tensor]:
        """For the triples that are `heard`: each inbox's weighted mean, each node's sum, and each inbox's size."""
        weights = (self._strength * heard)[self._triple]
        sizes = np.bincount(self._inbox, weights, len(self._owner))
        means = weights / np.where(sizes > 0, sizes, 1)[self._inbox]
        spread = np.bincount(self._owner, sizes > 0).clip(1)[self._owner] ** -0.5
        on = partial(torch.as_tensor, dtype=torch.float32, device=self._place)
        return (
            self._gather.with_values(on(means)),
            self._deliver.with_values(on(spread[self._by_owner])),
            on(sizes),
        )


def by_relation(rows: Tensor, counts: list[int], matrices: Tensor) -> Tensor:
    """Each row times its relation's matrix. The rows are in the order of the relations, `counts` of each."""
    parts = zip(torch.split(rows, counts), matrices.unbind(), strict=True)
    return torch.cat([part @ matrix for part, matrix in parts if len(part)])


def _matrices(count: int, inputs: int, outputs: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(count, inputs, outputs) * inputs**-0.5)


class Convolution(nn.Module):
    """h'_i = W·h_i + Σ_r W_r·[mean of h_j over i's ties of relation r, log(1 + their weight)] / √(i's relations)."""

    def __init__(self, relations: int, width: int) -> None:
        super().__init__()
        self.own, self.weights = nn.Linear(width, width), _matrices(relations, width + 1, width)

    def forward(self, h: Tensor, counts: list[int], gather: Sparse, deliver: Sparse, sizes: Tensor) -> Tensor:
        heard = torch.cat([gather @ h, sizes.log1p()[:, None]], dim=1)
        result: Tensor = self.own(h) + deliver @ by_relation(heard, counts, self.weights)
        return result


class Decoder(nn.Module):
    """A triple scores z_i·M_r·z_j + b_r. Between people M_r is DEDICOM's D_r·R·D_r, where all types share R and
    each has a diagonal D_r. Any other relation has a full matrix of its own.
    """

    def __init__(self, triples: Triples, width: int) -> None:
        super().__init__()
        table = triples.relations
        forward = table[table["forward"]]
        personal = ((forward["near"] == PERSON) & (forward["far"] == PERSON)).to_numpy()
        self.shared = nn.Parameter(torch.eye(width) + 0.1 * torch.randn(width, width) * width**-0.5)
        self.diagonals = nn.Parameter(1 + 0.3 * torch.randn(int(personal.sum()), width))
        self.bilinear = _matrices(int((~personal).sum()), width, width)
        self.bias = nn.Parameter(torch.zeros(len(forward)))
        written = np.where(table["forward"], table.index, table["inverse"])
        self.written: Ints = written
        self.stacked: Ints = np.argsort(np.argsort(~personal, kind="stable"))[written]
        # How much of each matrix is transposed: half, for a relation that is its own inverse.
        turned = np.where(table["inverse"] == table.index, 0.5, ~table["forward"])
        self.turned = nn.Buffer(torch.as_tensor(turned, dtype=torch.float32)[:, None, None])

    def forward(self) -> tuple[Tensor, Tensor]:
        """M_r and b_r of every relation, inverses included."""
        dedicom = self.diagonals[:, :, None] * self.shared * self.diagonals[:, None, :]
        stacked, written = (
            torch.as_tensor(at, device=self.bias.device) for at in (self.stacked, self.written)
        )
        matrices = torch.cat([dedicom, self.bilinear]).index_select(0, stacked) * len(self.shared) ** -0.5
        return torch.lerp(matrices, matrices.mT, self.turned), self.bias.index_select(0, written)


class Decagon(nn.Module):
    """A node starts from its features and a vector of its own. Each layer adds to that what it hears."""

    def __init__(self, triples: Triples, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.entry = dropout, Projection(inputs, width)
        self.identity = nn.Parameter(0.1 * torch.randn(len(triples.labels), width))
        self.layers = nn.ModuleList(Convolution(len(triples.relations), width) for _ in range(layers))
        self.decoder = Decoder(triples, width)

    def forward(self, x: Sparse, inboxes: Inboxes, heard: Floats) -> Tensor:
        opened, h = inboxes.open(heard), self.entry(x) + self.identity
        for depth, layer in enumerate(self.layers):
            said = dropout(h.relu() if depth else h, self.dropout, self.training)
            h = h + layer(said, inboxes.counts, *opened)
        result: Tensor = h
        return result

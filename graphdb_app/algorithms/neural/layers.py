"""PyG's layers, behind one signature: `layer(x, ties)` gives a row for each row of the ties."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.utils import softmax

from graphdb_app.algorithms.neural.options import Design
from graphdb_app.algorithms.neural.sparse import Projection, Rows
from graphdb_app.algorithms.neural.ties import Ties


def _fused(layer: Any, sign: int = 1) -> Any:
    """The layer, passing its messages by one sparse product instead of a row per edge."""

    def propagate(ties: Ties, x: Tensor | tuple[Tensor, Tensor], **_: Any) -> Tensor:
        heard = ties @ (x[0] if isinstance(x, tuple) else x)
        return heard if sign > 0 else -heard

    layer.propagate = propagate
    return layer


class Layer(nn.Module):
    per_edge = False
    """It holds a row for each edge, where the others need only one for each node."""

    def __init__(self, inputs: int, outputs: int, design: Design, last: bool, edge_inputs: int) -> None:
        super().__init__()
        self.design, self.last, self.edge_inputs = design, last, edge_inputs
        self.conv = self.build(inputs, outputs)

    def build(self, inputs: int, outputs: int) -> Any:
        raise NotImplementedError

    def forward(self, x: Any, ties: Ties) -> Any:
        return self.conv((x, x[: len(ties)]), ties)

    def activation(self, x: Tensor) -> Tensor:
        return x.relu()


class Gcn(Layer):
    """Kipf and Welling, ICLR 2017."""

    def build(self, inputs: int, outputs: int) -> Any:
        conv = _fused(pyg.GCNConv(1, outputs, normalize=False))
        conv.lin = Projection(inputs, outputs, bias=False)
        return conv

    def forward(self, x: Rows, ties: Ties) -> Any:
        return self.conv(x, ties)


class Chebyshev(Layer):
    """Defferrard, Bresson and Vandergheynst, NIPS 2016, with 2 for the Laplacian's largest eigenvalue."""

    def build(self, inputs: int, outputs: int) -> Any:
        conv = _fused(pyg.ChebConv(inputs, outputs, self.design.order + 1), sign=-1)
        conv.__norm__ = lambda ties, *_, **__: (ties, None)  # they are normalised already
        return conv

    def forward(self, x: Tensor, ties: Ties) -> Any:
        return self.conv(x, ties)


class Sage(Layer):
    """Hamilton, Ying and Leskovec, NIPS 2017."""

    def build(self, inputs: int, outputs: int) -> Any:
        kind = self.design.aggregator
        self.per_edge = kind != "mean"
        if kind == "mean":
            return _fused(pyg.SAGEConv(inputs, outputs))
        return pyg.SAGEConv(inputs, outputs, aggr="max" if kind == "pool" else kind, project=kind == "pool")

    def forward(self, x: Tensor, ties: Ties) -> Any:
        own = x[: len(ties)]
        if self.per_edge and not ties.matrix.nnz:  # an LSTM cannot read nothing
            return self.conv.lin_l(torch.zeros_like(own)) + self.conv.lin_r(own)
        return self.conv((x, own), ties.edge_index if self.per_edge else ties)


class PinSage(Layer):
    """Ying et al., KDD 2018: a weighted mean of transformed neighbours, and hidden rows of length 1."""

    def build(self, inputs: int, outputs: int) -> Any:
        return _fused(pyg.SAGEConv(inputs, outputs, project=True))

    def activation(self, x: Tensor) -> Tensor:
        return functional.normalize(x.relu())


class _WeightedAttention(pyg.GATConv):  # type: ignore[misc]
    def edge_update(  # a tie of weight 2 gets the attention of two ties
        self, alpha_j: Tensor, alpha_i: Tensor, edge_attr: Tensor, index: Tensor, dim_size: int
    ) -> Tensor:
        scores = functional.leaky_relu(alpha_j + alpha_i, self.negative_slope) + edge_attr
        return functional.dropout(softmax(scores, index, num_nodes=dim_size), self.dropout, self.training)


class Attention(Layer):
    """Veličković et al., ICLR 2018. A node attends to itself as to its average neighbour."""

    per_edge = True

    def build(self, inputs: int, outputs: int) -> Any:
        heads = 1 if self.last else self.design.heads
        self.outputs, each = outputs, -(-outputs // heads)
        self.project = Projection(inputs, heads * each, bias=False)
        conv = _WeightedAttention(1, each, heads, dropout=self.design.dropout, add_self_loops=False)
        conv.lin = nn.Identity()
        return conv

    def forward(self, x: Rows, ties: Ties) -> Any:
        projected, (edges, bias) = self.project(x), ties.with_loops
        return self.conv((projected, projected[: len(ties)]), edges, bias)[:, : self.outputs]

    def activation(self, x: Tensor) -> Tensor:
        return functional.elu(x)


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    norm = pyg.BatchNorm(hidden, allow_single_element=True)
    return nn.Sequential(nn.Linear(inputs, hidden), norm, nn.ReLU(), nn.Linear(hidden, outputs))


class Gin(Layer):
    """Xu, Hu, Leskovec and Jegelka, ICLR 2019."""

    def build(self, inputs: int, outputs: int) -> Any:
        return _fused(pyg.GINConv(_perceptron(inputs, self.design.hidden, outputs), train_eps=True))


class Gated(Layer):
    """Li, Tarlow, Brockschmidt and Zemel, ICLR 2016."""

    def build(self, inputs: int, outputs: int) -> Any:
        self.out = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs)
        return _fused(pyg.GatedGraphConv(inputs, 1))

    def forward(self, x: Tensor, ties: Ties) -> Any:
        return self.out(self.conv(x, ties))

    def activation(self, x: Tensor) -> Tensor:
        return x


class Messages(Layer):
    """An MPNN (Gilmer et al., ICML 2017) with the message relu(x_j + W·e_ij) of Hu et al., ICLR 2020."""

    per_edge = True

    def build(self, inputs: int, outputs: int) -> Any:
        update = _perceptron(inputs, self.design.hidden, outputs)
        return pyg.GINEConv(update, train_eps=True, edge_dim=self.edge_inputs, aggr="mean")

    def forward(self, x: Tensor, ties: Ties) -> Any:
        return self.conv((x, x[: len(ties)]), ties.edge_index, ties.edge_attr)


class Appnp(Layer):
    """Gasteiger, Bojchevski and Günnemann, ICLR 2019: only the last layer looks at the graph."""

    def build(self, inputs: int, outputs: int) -> Any:
        self.project = Projection(inputs, outputs)
        return _fused(pyg.APPNP(self.design.steps, self.design.restart, normalize=False))

    def forward(self, x: Rows, ties: Ties) -> Any:
        return self.conv(self.project(x), ties) if self.last else self.project(x)

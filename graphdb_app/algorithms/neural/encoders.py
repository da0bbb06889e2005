"""An encoder: layers of one row of `ENCODERS`, with the options that all rows share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import JumpingKnowledge, global_mean_pool

from graphdb_app.algorithms.neural import ENCODERS, layers
from graphdb_app.algorithms.neural.options import Design
from graphdb_app.algorithms.neural.sparse import Projection, Rows, dropout
from graphdb_app.algorithms.neural.ties import LONGEST_SEQUENCE, Ties

ENTRIES_AT_ONCE = 200_000


class Encoder(nn.Module):
    """From features to `outputs` numbers per node, with no activation at the end.

    `residual` adds each layer's input to its output. `jumping` reads the result from all layers (Xu et al.,
    ICML 2018). `context` is a node that hears every other and speaks to all of them between layers.
    """

    def __init__(self, design: Design, inputs: int, outputs: int, edge_inputs: int = 0) -> None:
        super().__init__()
        self.design, self.row, hidden = design, ENCODERS[design.encoder], design.hidden
        self.entry = Projection(inputs, hidden) if self.row.projects else None
        jumps = design.jumping != "none"
        widths = [
            hidden if self.entry else inputs,
            *[hidden] * (design.layers - 1),
            hidden if jumps else outputs,
        ]
        layer = getattr(layers, self.row.layer)
        self.layers, self.skips, self.contexts = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        for depth in range(design.layers):
            before, after = widths[depth : depth + 2]
            last = depth == design.layers - 1
            self.layers.append(layer(before, after, design, last, edge_inputs))
            if design.residual:
                passes = before == after and (depth or self.entry)
                self.skips.append(nn.Identity() if passes else Projection(before, after, bias=False))
            if design.context:
                self.contexts.append(nn.Sequential(nn.Linear(after, after), nn.Tanh()))
        mode = (
            design.jumping if design.layers > 1 else "cat"
        )  # with one layer, there is nothing to choose among
        self.jump = JumpingKnowledge(mode, hidden, design.layers) if jumps else None
        gathered = hidden * (design.layers if design.jumping == "cat" else 1)
        self.exit = nn.Linear(gathered, outputs) if jumps else None

    def forward(self, x: Rows, ties: Ties, groups: Tensor | None = None) -> Tensor:
        """A row per node, or per node asked about in a sampled batch.

        `groups` numbers each node's graph when the ties hold several, so that each has its own context.
        """
        design, asked = self.design, ties.hops[0] if ties.hops else len(ties)
        if self.training and design.drop_edge:
            ties = ties.thinned(design.drop_edge)
        if self.entry:
            x = self.entry(dropout(x, design.dropout, self.training))
        states = []
        for depth, layer in enumerate(self.layers):
            near = ties.within(design.layers - 1 - depth) if self.row.one_hop else ties
            read = x if self.entry and not depth else dropout(x, design.dropout, self.training)
            state = layer(read, near) if self.training or not layer.per_edge else _in_parts(layer, read, near)
            if self.jump or not layer.last:
                state = layer.activation(state)  # type: ignore[operator]
            if design.residual:
                state = state + self.skips[depth](x)[: len(state)]
            if design.context:
                groups = None if groups is None else groups[: len(state)]
                heard = self.contexts[depth](global_mean_pool(state, groups))
                state = state + (heard if groups is None else heard.index_select(0, groups))
            x = state
            if self.jump:
                states.append(state[:asked])
        result: Tensor = self.exit(self.jump(states)) if self.jump and self.exit else state[:asked]
        return result


def _in_parts(layer: nn.Module, x: Rows, ties: Ties) -> Tensor:
    """The same result, without holding a row for every edge at once."""
    cost = ties.matrix.indptr[1:] + LONGEST_SEQUENCE * np.arange(len(ties))
    parts = np.split(np.arange(len(ties)), 1 + np.flatnonzero(np.diff(cost // ENTRIES_AT_ONCE)))
    if len(parts) == 1 or ties.matrix.shape[1] > len(ties):  # a sampled batch is small enough as it is
        whole: Tensor = layer(x, ties)
        return whole
    surroundings = (ties.around(part, 1) for part in parts)
    return torch.cat([layer(x[nodes], near.within(0)) for nodes, near in surroundings])

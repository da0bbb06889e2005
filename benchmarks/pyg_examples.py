"""The peers of `neural.py epochs`: PyG's layers, used as its examples for Cora use them.

Features are dense, edges are an index, and each epoch is a step and then a pass for validation. The sizes are
those of examples/gcn.py, gat.py, infomax_transductive.py and autoencoder.py, and benchmark/citation/appnp.py.
"""

import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric import nn as pyg

from graphdb_app.graph.core import Graph

WORDS, CLASSES = 1433, 7
EDGES = "x, edges -> x"


def stack(*layers) -> nn.Module:
    return pyg.Sequential(
        "x, edges", [(each, EDGES if isinstance(each, pyg.MessagePassing) else "x -> x") for each in layers]
    )


def classifier(layers, data):
    model = stack(*layers())

    def loss():
        return functional.cross_entropy(model(data.x, data.edges)[data.train], data.y[data.train])

    return model, loss, lambda: (model(data.x, data.edges).argmax(dim=1) == data.y)[data.val].sum().item()


def gcn():
    return nn.Dropout(), pyg.GCNConv(WORDS, 16), nn.ReLU(), nn.Dropout(), pyg.GCNConv(16, CLASSES)


def gat():
    first, second = pyg.GATConv(WORDS, 8, 8, dropout=0.6), pyg.GATConv(64, CLASSES, dropout=0.6)
    return nn.Dropout(0.6), first, nn.ELU(), nn.Dropout(0.6), second


def appnp():
    return (
        nn.Dropout(),
        nn.Linear(WORDS, 64),
        nn.ReLU(),
        nn.Dropout(),
        nn.Linear(64, CLASSES),
        pyg.APPNP(10, 0.1),
    )


def dgi(data):
    model = pyg.DeepGraphInfomax(
        512,
        stack(pyg.GCNConv(WORDS, 512, cached=True), nn.PReLU(512)),
        summary=lambda vectors, *_: vectors.mean(dim=0).sigmoid(),
        corruption=lambda x, edges: (x[torch.randperm(len(x))], edges),
    )
    return model, lambda: model.loss(*model(data.x, data.edges)), lambda: None


class TwoHeads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shared = stack(pyg.GCNConv(WORDS, 32), nn.ReLU())
        self.heads = nn.ModuleList(pyg.GCNConv(32, 16) for _ in ("mean", "spread"))

    def forward(self, x, edges):
        states = self.shared(x, edges)
        return [head(states, edges) for head in self.heads]


def autoencoder(variational, data):
    """It trains on 85% of the edges and is judged on 10%."""
    model = (
        pyg.VGAE(TwoHeads())
        if variational
        else pyg.GAE(stack(pyg.GCNConv(WORDS, 32), nn.ReLU(), pyg.GCNConv(32, 16)))
    )
    once = data.edges[:, data.edges[0] < data.edges[1]]
    once = once[:, torch.randperm(once.shape[1])]
    taught, tested = once[:, : int(0.85 * once.shape[1])], once[:, int(0.9 * once.shape[1]) :]
    edges, apart = torch.cat([taught, taught.flip(0)], dim=1), torch.randint_like(tested, len(data.x))

    def loss():
        return model.recon_loss(model.encode(data.x, edges), taught) + (
            model.kl_loss() / len(data.x) if variational else 0
        )

    return model, loss, lambda: model.test(model.encode(data.x, edges), tested, apart)


EXAMPLES = {
    "gcn": (partial(classifier, gcn), {"hidden": 16}),
    "gat": (partial(classifier, gat), {"hidden": 64}),
    "appnp": (partial(classifier, appnp), {"hidden": 64}),
    "dgi": (dgi, {"dim": 512}),
    "gae": (partial(autoencoder, False), {"hidden": 32, "dim": 16}),
    "vgae": (partial(autoencoder, True), {"hidden": 32, "dim": 16}),
}
"""Each with the settings that give our model the same sizes."""


def median_epoch(example, graph: Graph, epochs: int = 30) -> float:
    words, x = graph.nodes["feature_names"].explode().astype(int), torch.zeros(graph.size, WORDS)
    x[torch.tensor(words.index.to_numpy()), torch.tensor(words.to_numpy())] = 1
    data = SimpleNamespace(
        x=x / x.sum(dim=1, keepdim=True),
        edges=torch.tensor(np.array(graph.adjacency.nonzero()), dtype=torch.int64),
        y=torch.tensor(graph.nodes["class"].str[0].astype(int).to_numpy()),
        **{part: torch.tensor((graph.nodes["split"] == part).to_numpy()) for part in ("train", "val")},
    )
    model, loss, validate = example(data)
    optimiser, stamps = torch.optim.Adam(model.parameters(), 0.01), []
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        model.eval()
        with torch.no_grad():
            validate()
        stamps.append(time.perf_counter())
    return float(np.median(np.diff(stamps)))

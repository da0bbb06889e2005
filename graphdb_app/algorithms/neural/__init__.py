"""Graph neural networks, on PyTorch Geometric. They need the optional extra `neural`.

This file, `options`, `runtime` and `features` load without torch. A method calls `runtime.require()` and only
then imports the rest:

    with runtime.session(device, seed) as place:
        encoding = features.fit(graph)
        x = Sparse(encoding.apply(graph), place)
        ties = Ties.of(graph, design, place, encoding.types)
        encoder = Encoder(design, encoding.width, outputs, ties.edge_width).to(place)
        training.train(encoder, lambda: [loss(encoder(x, ties))], score, schedule, "Training")
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Weighing = Literal["symmetric", "laplacian", "mean", "sum", "importance"]


@dataclass(frozen=True)
class Architecture:
    layer: str
    """Its class in `layers`."""
    weighing: Weighing
    """How a node's neighbours count: see `Ties`."""
    summary: str
    projects: bool = True
    """The features pass through a linear map first, since the layer cannot read sparse rows."""
    one_hop: bool = True
    """A layer reads direct neighbours only, so it can skip the rows that no later layer reads."""
    own: tuple[str, ...] = ()
    """The options of `Design` that only it reads."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where its options for `classify` differ from the usual ones."""


ENCODERS = {
    "gcn": Architecture("Gcn", "symmetric", "graph convolutions", projects=False),
    "chebnet": Architecture(
        "Chebyshev", "laplacian", "Chebyshev filters of the Laplacian", one_hop=False, own=("order",)
    ),
    "graphsage": Architecture(
        "Sage", "mean", "a node beside the mean, pool or LSTM of its neighbours", own=("aggregator",)
    ),
    "pinsage": Architecture("PinSage", "importance", "neighbours chosen and weighed by short random walks"),
    "gat": Architecture(
        "Attention",
        "mean",
        "attention over neighbours",
        projects=False,
        own=("heads",),
        defaults={"dropout": 0.6},
    ),
    "gin": Architecture("Gin", "sum", "sums of neighbours, which tell more shapes apart than means"),
    "ggnn": Architecture("Gated", "mean", "messages that pass through a gated recurrent unit", one_hop=False),
    "mpnn": Architecture("Messages", "mean", "messages that know each tie's type, direction, weight and age"),
    "appnp": Architecture(
        "Appnp",
        "symmetric",
        "a perceptron, spread by personalised PageRank",
        projects=False,
        one_hop=False,
        own=("steps", "restart"),
    ),
}

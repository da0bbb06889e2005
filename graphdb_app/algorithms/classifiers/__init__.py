"""Filling in a property. A method is `f(graph, known, **options) -> probabilities`.

`known` holds each node's class, from 0, or -1 where it is not known. Where a node can have several, it is a
sparse matrix of ones, node by class. The result has a row per node and a
column per class up to the highest known one. Only the rows of unknown nodes that share a label with a known
one are read. `classify` tests each method on held-out nodes and calibrates it by the outcome.
"""

from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="auto",
    methods={
        "auto": Method("stacking:auto", "neighbours, their neighbours, properties and an embedding together"),
        "neighbours": Method("stacking:neighbours", "the commonest value among a node's neighbours"),
        "properties": Method("stacking:properties", "the node's other properties, title and kinds of tie"),
        "embedding": Method("stacking:embedding", "a linear model on the stored embedding"),
        **{
            name: Method(f"neural:by_encoder.{name}", f"neural: {row.summary}")
            for name, row in ENCODERS.items()
        },
    },
)

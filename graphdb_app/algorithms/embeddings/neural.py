"""The neural embeddings as methods. Their options can be read without torch."""

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.neural import ENCODERS, runtime
from graphdb_app.algorithms.neural.options import Design, EmbedOptions, not_for
from graphdb_app.base import models, notes
from graphdb_app.base.arrays import Floats
from graphdb_app.base.methods import with_options
from graphdb_app.graph.core import Graph


def _embed(graph: Graph, options: EmbedOptions) -> Floats:
    runtime.require()
    from graphdb_app.algorithms.neural import saving, unsupervised

    common.ties(graph)  # refuses a graph with no edges, or with unusable weights
    model = models.saved_network(
        models.NetworkRequest(
            "embed",
            repr(replace(options, device="cpu")),
            lambda: graph.digest,
            int(graph.connected.sum()),
            lambda model: saving.encoding_of(model).applies_to(graph),
        ),
        lambda: unsupervised.fit(graph, options),
    )
    notes.note(model["training"].item())
    return unsupervised.vectors(model, graph, options)


def _method(*without: str, **defaults: Any) -> Callable[..., Floats]:
    return with_options(_embed, EmbedOptions, {"objective", *without}, **defaults)


walks = SimpleNamespace(**{name: _method(*not_for(name), encoder=name) for name in ENCODERS})
# With ties dropped, they must often guess a tie that they do not hear through, as they must with a future one.
gae = _method(objective="gae", drop_edge=0.4)
vgae = _method(objective="vgae", drop_edge=0.4)
dgi = _method(objective="dgi", layers=1, dropout=0.5, rate=0.003)
sdne = _method(*{*vars(Design()), "properties", "structure", "fanout"} - {"hidden"}, objective="sdne")

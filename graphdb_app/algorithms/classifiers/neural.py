"""The neural classifiers as methods. Their options can be read without torch."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from graphdb_app.algorithms.classifiers.stacking import Known
from graphdb_app.algorithms.neural import ENCODERS, runtime
from graphdb_app.algorithms.neural.options import ClassifyOptions, not_for
from graphdb_app.base.arrays import Floats
from graphdb_app.base.methods import with_options
from graphdb_app.graph.core import Graph


def _classify(graph: Graph, known: Known, options: ClassifyOptions) -> Floats:
    runtime.require()
    from graphdb_app.algorithms.neural import supervised

    return supervised.probabilities(supervised.fit(graph, known, options), graph, options)


def options_for(encoder: str, settings: Mapping[str, Any]) -> ClassifyOptions:
    """All of a method's options, from those that were checked."""
    return ClassifyOptions(**{"encoder": encoder, **ENCODERS[encoder].defaults, **settings})


by_encoder = SimpleNamespace(
    **{
        name: with_options(_classify, ClassifyOptions, not_for(name), encoder=name, **row.defaults)
        for name, row in ENCODERS.items()
    }
)

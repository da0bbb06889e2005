"""A vector for each node, so that nodes in like positions lie close together."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from graphdb_app.algorithms.embeddings import FIXED_AXES, METHODS, linear
from graphdb_app.base import notes
from graphdb_app.catalogue.embeddings import Embed
from graphdb_app.errors import InputError
from graphdb_app.evaluation.contenders import settings_used
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import find
from graphdb_app.questions.answer import Answer, NodeVectors, best


def embed(facts: Facts, asked: Embed) -> Answer:
    """Rows of `id`, `label`, `v0`, `v1`, ... for every node that has an edge."""
    graph, method = facts.graph, asked.method or METHODS.default
    used, details = settings_used(method, asked.settings, dim=asked.dim, seed=asked.seed), {}
    if method == "auto":  # chosen here, so that the run records the choice
        from graphdb_app.algorithms.embeddings import auto

        details["trials"] = auto.trials(graph, **used)
        method = auto.best(details["trials"])
        used = settings_used(method, None, dim=used["dim"], seed=used["seed"])
    vectors = METHODS.bind(method, used)(graph)
    placed = vectors.any(axis=1)
    if loners := int((~placed).sum()):
        notes.note(f"Nodes without edges get no vector: {loners:,} of {graph.size:,}.")
        vectors = vectors[placed]
    nodes = graph.describe(placed)[["id", "label"]]
    columns = pd.DataFrame(vectors, columns=[f"v{k}" for k in range(vectors.shape[1])], copy=False)
    return Answer(
        pd.concat([nodes, columns], axis=1),
        (NodeVectors(asked.property or "", nodes, vectors, turnable=method not in FIXED_AXES),),
        {"method": method, "settings": used, "loners": loners, **details},
    )


def similar(
    graph: Graph,
    *,
    id: str,
    method: str,
    settings: Mapping[str, Any],
    label: str | None = None,
    top: int = 10,
) -> Answer:
    """The nearest nodes by cosine, from vectors made on the spot; of the same label unless `label` is given."""
    node = find(graph, id)
    if not graph.connected[node]:
        raise InputError(f"{id!r} has no edges, so no node is like it.")
    vectors = linear.unit_rows(METHODS.bind(method, settings)(graph))
    among = graph.labelled(label or graph.nodes["label"].iloc[node]) & graph.connected
    among[node] = False
    scores = linear.times(vectors, vectors[node][:, None])[among, 0].astype(float).round(6)
    return Answer(best(graph.describe(among, score=scores), top))

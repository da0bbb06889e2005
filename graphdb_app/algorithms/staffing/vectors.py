"""Node vectors for the methods that compare people in an embedding."""

from dataclasses import replace

import numpy as np

from graphdb_app.algorithms.embeddings import METHODS, stored_name
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph

PROPERTY = "embedding"
CHOSEN = "_vectors"
DIM = 64


def with_layer(graph: Graph, layer: str, seed: int) -> Graph:
    """The graph, with one layer's OhmNet vectors to be used in place of the embedding: stored ones, or else new."""
    name = stored_name("ohmnet", layer)
    if _is_stored(graph, name):
        vectors = graph.nodes[name]
    else:
        vectors = list(METHODS.bind("ohmnet", {"layer": layer}, dim=DIM, seed=seed)(graph))
    return replace(graph, nodes=graph.nodes.assign(**{CHOSEN: vectors}))


def has_stored(graph: Graph) -> bool:
    return CHOSEN in graph.nodes or _is_stored(graph, PROPERTY)


def _is_stored(graph: Graph, name: str) -> bool:
    """Stored vectors know the whole history, so a graph as of an earlier time has none."""
    return name in graph.nodes and graph.as_of is None and graph.nodes[name].dtype == object


def unit_vectors(graph: Graph, seed: int) -> Floats:
    """The stored vectors if they were pulled, else new ones by the default method. Zeros where there is none."""
    from graphdb_app.algorithms.embeddings.linear import unit_rows

    if not has_stored(graph):
        if not graph.connected.any():
            return np.zeros((graph.size, 1), np.float32)
        return unit_rows(METHODS.bind(METHODS.default, dim=DIM, seed=seed)(graph))
    stored = graph.nodes[CHOSEN if CHOSEN in graph.nodes else PROPERTY].dropna()
    found = np.array(stored.tolist(), np.float32).reshape(len(stored), -1)
    vectors = np.zeros((graph.size, found.shape[1]), np.float32)
    vectors[stored.index] = found
    return unit_rows(vectors)

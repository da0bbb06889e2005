"""Random draws that go by people's ids, so that the same people are drawn again when others come or go."""

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.graph.core import Graph


def fingerprints(graph: Graph) -> Ints:
    """A 64-bit number for each node that depends on its id alone."""
    ids = graph.nodes["id"]
    return np.asarray(
        graph.once("id hashes", lambda: pd.util.hash_array(ids.to_numpy(object), categorize=False))
    )


def lots(graph: Graph, seed: int, *nodes: Ints) -> Floats:
    """An even draw between 0 and 1 for each node or, given two arrays of them, for each pair."""
    mixed = np.full(len(nodes[0]), seed % 2**64, np.uint64)
    for each in nodes:
        mixed = pd.util.hash_array(pd.util.hash_array(mixed) ^ fingerprints(graph)[each])
    return np.asarray(mixed / 2.0**64)


def drawn(graph: Graph, seed: int, nodes: Ints, most: int) -> Ints:
    """At most so many of the nodes, in order."""
    return np.sort(nodes[np.argsort(lots(graph, seed, nodes), kind="stable")[:most]])

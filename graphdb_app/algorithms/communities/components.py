"""Connected components."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from graphdb_app.base import notes
from graphdb_app.base.arrays import Ints
from graphdb_app.graph.core import Graph


def weak(graph: Graph) -> Ints:
    """Nodes joined by a path, whichever way its ties point."""
    return np.asarray(connected_components(graph.adjacency, connection="weak")[1])


def strong(graph: Graph) -> Ints:
    """Nodes with a path from each to each."""
    if not graph.directed:
        notes.note("Without --directed, strong components are the same as weak ones.")
    return np.asarray(connected_components(graph.adjacency, connection="strong")[1])

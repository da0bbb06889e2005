"""The weight of a node's ties."""

from typing import Literal

import numpy as np

from graphdb_app.algorithms.centrality.ties import without_loops
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph


def degree(graph: Graph, *, direction: Literal["both", "in", "out"] = "both") -> Floats:
    """The summed weight of a node's ties to others; in an unweighted graph, their number."""
    ties = without_loops(graph)
    axes = {"both": (0, 1), "in": (0,), "out": (1,)}[direction] if graph.directed else (1,)
    return np.asarray(sum(ties.sum(axis=axis) for axis in axes))

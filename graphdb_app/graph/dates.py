"""The dates that nodes carry."""

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.graph.core import Graph


def dates(graph: Graph, name: str) -> Floats:
    """A date property of every node in Unix seconds; NaN where it is missing or is no date."""
    if name not in graph.nodes:
        return np.full(graph.size, np.nan)
    column = graph.nodes[name]
    if column.dtype.kind != "M":
        column = pd.to_datetime(column.astype("str"), format="ISO8601", utc=True, errors="coerce")
    moments = column.to_numpy("datetime64[us]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6)


def left_by(graph: Graph, time: float) -> Bools:
    """Whose `left` date had come by then."""
    return dates(graph, "left") <= time

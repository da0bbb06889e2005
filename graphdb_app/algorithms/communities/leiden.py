"""The Leiden algorithm (Traag, Waltman and van Eck 2019)."""

from typing import Annotated

import graspologic_native  # type: ignore[import-untyped]
import numpy as np
from pydantic import Field

from graphdb_app.algorithms.centrality.ties import mutual, rescaled
from graphdb_app.algorithms.communities.partitions import numbered
from graphdb_app.base.arrays import Ints
from graphdb_app.graph.core import Graph

Resolution = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def leiden(
    graph: Graph,
    *,
    resolution: Resolution = 1.0,
    iterations: Annotated[int, Field(ge=1, le=1000)] = 2,
    seed: int = 0,
) -> Ints:
    """Groups of high modularity."""
    ties = rescaled(mutual(graph))
    groups = np.arange(graph.size) + graph.size
    options = {"resolution": resolution, "iterations": iterations, "seed": seed}
    if not ties.nnz:
        return numbered(groups)
    arrays = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), ties.data
    found = graspologic_native.leiden_csr(*arrays, graph.size, **options)[1]
    groups[list(map(int, found))] = list(found.values())
    return numbered(groups)

"""PageRank and the random walk with restart (Page, Brin, Motwani and Winograd 1999)."""

from typing import Annotated

import numpy as np
from pydantic import Field

from graphdb_app.algorithms.centrality.solvers import Steps, Tolerance, fixed_point, multiplying
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.errors import ConvergenceError, InputError
from graphdb_app.graph.core import Graph


def pagerank(
    graph: Graph,
    start: Ints | None = None,
    *,
    damping: Annotated[float, Field(ge=0, lt=1)] = 0.85,
    tolerance: Tolerance = 1e-9,
    max_steps: Steps = 10_000,
) -> Floats:
    """The x that sums to 1 and has x = d·Pᵀx + (1 − d + d·(x on dead ends))·r.

    r is uniform over `start`, or over all nodes. The sum of absolute errors is at most `tolerance`, at any size.
    """
    restart = np.zeros(graph.size)
    restart[slice(None) if start is None else start] = 1
    restart /= restart.sum()
    out_weight = graph.adjacency @ np.ones(graph.size)
    share = np.divide(damping, out_weight, out=np.zeros(graph.size), where=out_weight > 0)
    with multiplying(graph.adjacency, transposed=graph.directed) as flow:

        def step(scores: Floats) -> Floats:
            moved = flow(scores * share)
            moved += (1 - moved.sum()) * (1 / graph.size if start is None else restart)
            return moved

        scores = fixed_point(step, restart, damping, tolerance, max_steps, norm=1)
    if scores is None:
        raise ConvergenceError(
            f"PageRank did not converge in {max_steps:,} steps. Raise max_steps or lower damping."
        )
    return np.maximum(scores, 0)


def restart_walk(
    graph: Graph,
    start: Ints | None = None,
    *,
    restart: Annotated[float, Field(gt=0, le=1)] = 0.15,
    tolerance: Tolerance = 1e-9,
    max_steps: Steps = 10_000,
) -> Floats:
    """Closeness to `start`: at each step the walker returns there with probability `restart`."""
    if start is None:
        raise InputError("A restart walk needs somewhere to return to: give --from ID or --where KEY=VALUE.")
    return pagerank(graph, start, damping=1 - restart, tolerance=tolerance, max_steps=max_steps)

"""Link scores from paths of any length (Liben-Nowell and Kleinberg 2007).

Each explores outwards from a person until it is exact or has followed `effort` edges. Those it has not
reached by then score 0.
"""

from functools import partial
from typing import Annotated, Any

import numpy as np
from numba import njit
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.links.pairs import (
    Pairs,
    Predictor,
    from_rows,
    in_batches,
    look_up,
    structure,
    ties,
)
from graphdb_app.algorithms.links.push import each_alone, transitions, visits
from graphdb_app.algorithms.links.simple import EFFORT, RESTART, Count, Restart
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import with_values
from graphdb_app.graph.core import Graph


def shortest_path(graph: Graph, *, effort: Count = EFFORT) -> Predictor:
    """1 / the number of steps from u to v."""
    return from_rows(partial(_nearness, *structure(ties(graph)), effort))


def katz(
    graph: Graph, *, attenuation: Annotated[float, Field(gt=0, le=0.9)] = 0.3, effort: Count = EFFORT
) -> Predictor:
    """The sum over k of βᵏ · the number of walks of k steps from u to v (Katz 1953).

    β is `attenuation` over the largest eigenvalue of the undirected graph, so the sum always converges.
    """
    from scipy.sparse.linalg import eigsh

    tied = ties(graph)
    largest = eigsh((tied + tied.T).sign(), 1, which="LA", v0=np.ones(graph.size))[0][0] if tied.nnz else 1
    beta = attenuation / float(f"{largest:.9g}")  # the last digits depend on the number of threads
    return from_rows(partial(_visits_from, tied, beta, effort))


def hitting_time(graph: Graph, *, restart: Restart = RESTART, effort: Count = EFFORT) -> Predictor:
    """How soon a walk from u first reaches v: E[(1 − restart)ᵀ], where T is the number of steps.

    The discounted hitting time is (1 − score) / restart. Unlike the plain one it is finite across
    components. The score is the walk's visits to v from u, divided by its visits to v from v itself.
    """
    steps = transitions(graph.adjacency)
    # Most returns are by short walks, so these take less effort.
    returns = partial(_returns, steps, 1 - restart, effort // 5 + 1)
    at_home = np.concatenate(in_batches(returns, graph.size, "Timing returns"))
    return from_rows(partial(_arrivals, steps, 1 - restart, effort, at_home))


def _visits_from(steps: Pairs, onward: float, effort: int, sources: Ints) -> Pairs:
    return visits(steps, each_alone(sources, steps.shape[0]), onward, effort)


def _returns(steps: Pairs, onward: float, effort: int, part: slice) -> Floats:
    home = each_alone(np.arange(part.start, part.stop), steps.shape[0])
    return look_up(visits(steps, home, onward, effort), home)


def _arrivals(steps: Pairs, onward: float, effort: int, at_home: Floats, sources: Ints) -> Pairs:
    away = _visits_from(steps, onward, effort, sources)
    return with_values(away, away.data / at_home[away.indices])


def _nearness(starts: Ints, contacts: Ints, effort: int, sources: Ints) -> Pairs:
    steps = np.zeros(len(starts) - 1, np.int32)
    found = [_nearest(starts, contacts, int(source), effort, steps) for source in sources]
    nodes, far = np.concatenate([np.empty((2, 0), np.int32), *found], axis=1)
    ends = np.cumsum([0, *(each.shape[1] for each in found)])
    return sparse.csr_array((1 / far, nodes, ends), shape=(len(sources), len(steps)))


@njit(cache=True, nogil=True)
def _nearest(starts: Any, contacts: Any, source: int, effort: int, steps: Any) -> Any:
    """The nodes that a breadth-first search reaches, above their distances. `steps` is zero before and after."""
    queue = np.empty(len(steps), np.int32)
    queue[0], steps[source], done, count, work = source, 1, 0, 1, 0
    while done < count and (work < effort or steps[queue[done]] <= 2):
        node = queue[done]
        done += 1
        work += starts[node + 1] - starts[node]
        for at in range(starts[node], starts[node + 1]):
            if not steps[contacts[at]]:
                queue[count], steps[contacts[at]] = contacts[at], steps[node] + 1
                count += 1
    found = np.empty((2, count - 1), np.int32)
    for at in range(1, count):
        found[0, at - 1], found[1, at - 1], steps[queue[at]] = queue[at], steps[queue[at]] - 1, 0
    steps[source] = 0
    return found

"""Supervised random walks (Backstrom and Leskovec 2011): learn how strong each edge is from its features.

An edge with features x has strength f(w·x), and a walk picks among a node's edges in proportion to their
strengths, giving the transition matrix P. With restart vector r and restart probability a, its scores p solve
p = a·r + (1 − a)·Pᵀp. Training picks w so that the right candidates outrank the wrong ones.

The paper differentiates p once for each feature. Here one adjoint solve, y = ∂L/∂p + (1 − a)·Py, gives
∂L/∂P[u, v] = (1 − a)·p[u]·y[v] for every edge at once, so the cost hardly grows with the number of features.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.links.losses import LOSSES, Loss
from graphdb_app.algorithms.links.pairs import Pairs, Rules, best_allowed
from graphdb_app.algorithms.links.push import restart_walks, transitions
from graphdb_app.base.arrays import Floats
from graphdb_app.base.matrices import row_numbers, with_values
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.base.progress import step
from graphdb_app.errors import ConvergenceError

Strength = Literal["exponential", "logistic"]
LANES = 16
"""Walks that are solved together, as one vector operation per edge."""
NEIGHBOURHOOD = 400
"""Each walk brings this many of its likeliest nodes to the part of the graph that it is trained on."""
EFFORT = 10_000
FLOOR = 1e-6
"""Added to every score before its logarithm, so that a candidate out of reach has a finite loss."""
MOST_STEPS = 500
LARGEST_WEIGHT = 10.0


@dataclass(frozen=True)
class Walk:
    restart: float = 0.3
    strength: Strength = "exponential"
    loss: Loss = "listwise"
    penalty: float = 0.01
    """Times |w|², added to the mean loss."""


@dataclass(frozen=True)
class Lesson:
    """A graph, and walks on it whose right answers are known."""

    edges: Pairs
    features: Mapping[str, Floats]
    """By name, a value for each entry of `edges`."""
    restarts: Pairs
    """A row for each walk, summing to 1: one person, or the members of a team."""
    candidates: Pairs
    """A row for each walk: 1 for a right candidate, -1 for a wrong one. Walks that lack either are skipped."""


def train(lessons: Sequence[Lesson], walk: Walk = Walk(), tolerance: float = 1e-4) -> dict[str, float]:
    """The weight of each feature, by L-BFGS. All are 0, a plain walk, if there is nothing to learn from."""
    return minimised(Objective(lessons, walk, tolerance / 10), tolerance)


def minimised(objective: "Objective", tolerance: float) -> dict[str, float]:
    from scipy.optimize import minimize

    weights = np.zeros(len(objective.names))
    if objective.walks and len(weights):
        with step("Training the walk"):
            options = {"ftol": tolerance, "maxiter": MOST_STEPS}
            bounds = [(-LARGEST_WEIGHT, LARGEST_WEIGHT)] * len(weights)
            result = minimize(objective, weights, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        if result.status == 1:
            raise ConvergenceError(
                f"The walk's weights did not settle in {MOST_STEPS} steps. Raise its penalty."
            )
        weights = result.x
    return dict(zip(objective.names, weights.tolist(), strict=True))


def learned_steps(
    edges: Pairs,
    features: Mapping[str, Floats],
    weights: Mapping[str, float],
    strength: Strength = "exponential",
) -> Pairs:
    """The transition matrix, to pass to `push.restart_walks`."""
    return _steps(edges, features, weights, strength)[0]


def strengths(sums: Floats, strength: Strength) -> Floats:
    """f(w·x) in double precision, from each edge's w·x."""
    grown: Floats = np.clip(sums, -300, 300, dtype=float)
    np.exp(grown, out=grown)
    return grown if strength == "exponential" else grown / (1 + grown)


def _steps(
    edges: Pairs, features: Mapping[str, Floats], weights: Mapping[str, float], strength: Strength
) -> tuple[Pairs, Floats | float]:
    """The transition matrix, and the slope of each edge's log-strength against w·x."""
    total = np.zeros(edges.nnz)
    for name, values in features.items():
        _add_scaled(total, values, weights.get(name, 0.0))
    strong = strengths(total, strength)
    return transitions(with_values(edges, strong)), 1.0 if strength == "exponential" else 1 - strong


class Objective:
    """The loss and its gradient, as a function of the weights of `names`."""

    def __init__(self, lessons: Sequence[Lesson], walk: Walk, tolerance: float) -> None:
        self.walk, self.tolerance = walk, tolerance
        self.names = list(dict.fromkeys(name for lesson in lessons for name in lesson.features))
        self.lessons = [_bundled(lesson, walk.restart) for lesson in lessons]
        self.walks = sum(len(bundle.answers) for _, bundles in self.lessons for bundle in bundles)

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        named = dict(zip(self.names, weights.tolist(), strict=True))
        total, gradient = 0.0, np.zeros(len(weights))
        for lesson, bundles in self.lessons:
            steps, slope = _steps(lesson.edges, lesson.features, named, self.walk.strength)
            loss, by_step = self._by_step(bundles, steps)
            # Through the normalisation of each row: ∂P[u, v] / ∂log f[u, t] = P[u, v]·([v = t] − P[u, t]).
            rows, pull = row_numbers(steps), by_step * steps.data
            by_edge = (pull - steps.data * np.bincount(rows, pull, steps.shape[0])[rows]) * slope
            total += loss
            for name, values in lesson.features.items():
                gradient[self.names.index(name)] += _dot(by_edge, values)
        penalty = self.walk.penalty
        return total / self.walks + penalty * (
            weights**2
        ).sum(), gradient / self.walks + 2 * penalty * weights

    def _by_step(self, bundles: list["_Bundle"], steps: Pairs) -> tuple[float, Floats]:
        total, by_step = 0.0, np.zeros(steps.nnz)
        solved = parallel_map(lambda bundle: bundle.solve(steps.data, self.walk, self.tolerance), bundles)
        for bundle, (loss, gradient) in zip(bundles, solved, strict=True):
            total += loss
            by_step[bundle.out.data] += gradient
        return total, by_step


class _Bundle:
    """Up to `LANES` walks on the part of the graph that they reach. A walk that leaves that part restarts."""

    def __init__(self, numbered: Pairs, restarts: Pairs, candidates: Pairs, reached: Pairs) -> None:
        nodes = np.unique(np.concatenate([restarts.indices, candidates.indices, reached.indices]))
        self.out = numbered[nodes][:, nodes]
        self.into = sparse.csr_array(self.out.T)
        self.restarts = np.zeros((len(nodes), LANES))
        self.restarts[np.searchsorted(nodes, restarts.indices), row_numbers(restarts)] = restarts.data
        between = candidates.indptr[1:-1]
        places = np.split(np.searchsorted(nodes, candidates.indices), between)
        self.answers = list(zip(places, np.split(candidates.data > 0, between), strict=True))
        # Each solve starts from the last one's answer.
        self.scores, self.adjoint = np.zeros_like(self.restarts), np.zeros_like(self.restarts)

    def solve(self, steps: Floats, walk: Walk, tolerance: float) -> tuple[float, Floats]:
        """The walks' summed loss, and its gradient against each transition of `out`."""
        onward, out = 1 - walk.restart, self.out
        total, by_score = self.loss(onward * steps[self.into.data], walk, tolerance)
        _solve(out.indptr, out.indices, onward * steps[out.data], by_score, self.adjoint, tolerance)
        return total, onward * _edge_products(out.indptr, out.indices, self.scores, self.adjoint)

    def loss(self, inflow: Floats, walk: Walk, tolerance: float) -> tuple[float, Floats]:
        """The same loss and its gradient against the scores, given the chance of going on by each edge of `into`."""
        _solve(
            self.into.indptr, self.into.indices, inflow, walk.restart * self.restarts, self.scores, tolerance
        )
        total, by_score = 0.0, np.zeros_like(self.scores)
        for lane, (nodes, right) in enumerate(self.answers):
            scores = self.scores[nodes, lane] + FLOOR
            loss, slopes = LOSSES[walk.loss](np.log(scores), right)
            total += loss
            by_score[nodes, lane] = slopes / scores
        return total, by_score


def _bundled(lesson: Lesson, restart: float) -> tuple[Lesson, list[_Bundle]]:
    """The lesson with only the edges that its walks can take, so that a step costs the same on any graph."""
    edges, candidates, size = lesson.edges, lesson.candidates, lesson.edges.shape[0]
    rights = np.bincount(row_numbers(candidates), candidates.data > 0, candidates.shape[0])
    usable = np.flatnonzero((rights > 0) & (rights < np.diff(candidates.indptr)))
    restarts, candidates = lesson.restarts[usable], candidates[usable]
    walks = restart_walks(transitions(with_values(edges, np.ones(edges.nnz))), restarts, restart, EFFORT)
    anyone = Rules(np.ones(size, bool), sparse.csr_array((size, size)), sparse.csr_array((size, 0)))
    reached = best_allowed(walks, restarts.indices[restarts.indptr[:-1]], anyone, NEIGHBOURHOOD)
    visited = np.zeros(size, bool)
    visited[restarts.indices] = visited[candidates.indices] = visited[reached.indices] = True
    degree = np.diff(edges.indptr)
    kept, starts = np.flatnonzero(np.repeat(visited, degree)), np.append(0, (degree * visited).cumsum())
    entries = (np.arange(len(kept), dtype=np.int32), edges.indices[kept], starts.astype(np.int32))
    numbered = sparse.csr_array(entries, edges.shape)
    features = {name: values[kept] for name, values in lesson.features.items()}
    return Lesson(numbered, features, restarts, candidates), [
        _Bundle(numbered, restarts[part], candidates[part], reached[part])
        for part in chunks(len(usable), LANES)
    ]


@njit(cache=True, nogil=True, fastmath=True)
def _solve(starts: Any, columns: Any, values: Any, constant: Any, x: Any, tolerance: float) -> None:
    """x = constant + M·x in each lane, by Gauss-Seidel sweeps. M shrinks every vector, so they converge."""
    row, change, size = np.empty(LANES), np.empty(LANES), np.empty(LANES)
    while True:
        change[:], size[:] = 0, 0
        for node in range(len(x)):
            for lane in range(LANES):
                row[lane] = constant[node, lane]
            first, last = starts[node], starts[node + 1]
            rest = last - (last - first) % 4
            for at in range(first, rest, 4):  # four edges for each time that the row is read and written
                a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
                wa, wb, wc, wd = values[at], values[at + 1], values[at + 2], values[at + 3]
                for lane in range(LANES):
                    row[lane] += wa * x[a, lane] + wb * x[b, lane] + wc * x[c, lane] + wd * x[d, lane]
            for at in range(rest, last):
                value, other = values[at], columns[at]
                for lane in range(LANES):
                    row[lane] += value * x[other, lane]
            for lane in range(LANES):
                change[lane] += abs(row[lane] - x[node, lane])
                size[lane] += abs(row[lane])
                x[node, lane] = row[lane]
        if (change <= tolerance * size + 1e-30).all():
            return


@njit(cache=True, nogil=True, fastmath=True)
def _edge_products(starts: Any, columns: Any, near: Any, far: Any) -> Any:
    products = np.empty(len(columns))
    for node in range(len(near)):
        for at in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            total, other = 0.0, np.uint32(columns[at])
            for lane in range(LANES):
                total += near[node, lane] * far[other, lane]
            products[at] = total
    return products


# BLAS would do these two, but in an order that depends on the number of threads.
@njit(cache=True, nogil=True)
def _add_scaled(total: Any, values: Any, factor: float) -> None:
    for at in range(len(total)):
        total[at] += factor * values[at]


@njit(cache=True, nogil=True, fastmath=True)
def _dot(one: Any, other: Any) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total

"""Who adopts, who should start it, and who should listen for it. With no `runs`, their number suits the cost."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.spread.models import Contagion
from graphdb_app.algorithms.spread.runs import simulate
from graphdb_app.base import memory
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.errors import InputError

ADOPTION_RUNS = 10_000
FEWEST_SAMPLES, SAMPLES_PER_NODE = 200_000, 10


class Adoption(NamedTuple):
    chance: Floats
    step: Floats
    """The mean over the runs in which the node adopted; 0 if there were none."""
    sizes: Ints
    """How many adopted in each run."""


class Choice(NamedTuple):
    nodes: Ints
    gain: Floats
    """What each node adds to those before it, measured on other runs than those that chose it."""
    total: Floats
    runs: int


def adoption(model: Contagion, start: Ints, runs: int | None, seed: int) -> Adoption:
    size = model.influence.shape[0]
    times, steps, sizes = np.zeros(size), np.zeros(size), []
    count = 1 if model.threshold else runs or ADOPTION_RUNS  # a fixed threshold leaves nothing to chance
    for batch in simulate(model, start, count, seed, exactly=bool(runs)):
        times += np.bincount(batch.indices, minlength=size)
        steps += np.bincount(batch.indices, batch.data - 1, size)
        sizes.append(np.diff(batch.indptr))
    return Adoption(times / sum(map(len, sizes)), steps / np.maximum(times, 1), np.concatenate(sizes))


def seeds(model: Contagion, count: int, given: Ints, runs: int | None, seed: int) -> Choice:
    """The nodes that, with those `given`, lead to most adopters; the total is their expected number.

    A set's reach is n times the chance that it holds a node that would reach a random one (Borgs, Brautbar,
    Chayes and Lucier 2014).
    """
    if model.threshold:
        raise InputError(
            "With one threshold for all, a node's worth depends on who else is chosen, and no quick choice is "
            "sound. Leave out `threshold`, or try a set of your own with --from."
        )
    samples = _samples(model, runs, seed, backwards=True)
    samples.data[:] = samples.shape[1]
    return _choose(samples, count, given)


def sensors(model: Contagion, count: int, given: Ints, runs: int | None, seed: int) -> Choice:
    """The nodes that, with those `given`, hear earliest of an outbreak from a random node.

    An outbreak scores 1/(1 + the step at which the first of them hears), or 0; the total is the mean score.
    """
    samples = _samples(model, runs, seed, backwards=False)
    samples.data = 1 / samples.data
    return _choose(samples, count, given)


def _samples(model: Contagion, runs: int | None, seed: int, *, backwards: bool) -> sparse.csr_array:
    size = model.influence.shape[0]
    wanted = 2 * runs if runs else max(FEWEST_SAMPLES, SAMPLES_PER_NODE * size)
    batches, done, entries = [], 0, 0
    for batch in simulate(model, None, wanted, seed, exactly=bool(runs), backwards=backwards):
        batches.append(batch)
        done, entries = done + batch.shape[0], entries + batch.nnz
        needed = 40 * entries * (wanted / done if runs else 1)
        memory.require(needed, f"Keeping the runs on {size:,} nodes", "Lower --runs or `probability`.")
    return sparse.vstack(batches, format="csr", dtype=np.float32)


def _choose(samples: sparse.csr_array, count: int, given: Ints) -> Choice:
    """Half the runs choose and half measure, since the runs that chose a node flatter it."""
    choosing, measuring = samples[::2].tocsc(), samples[1::2].tocsc()
    nodes = _greedy(choosing, count, given)
    worth = np.zeros(measuring.shape[0])
    before = _add(measuring, worth, given)
    gain = np.array([_add(measuring, worth, [node]) for node in nodes])
    return Choice(nodes, gain / len(worth), (before + np.cumsum(gain)) / len(worth), len(worth))


def _greedy(values: sparse.csc_array, count: int, given: Ints) -> Ints:
    """Columns that raise the sum of the rows' maxima most, in turn: within 1 − 1/e of the best set.

    A gain can only shrink, so only the leader's is computed again (CELF, Leskovec and others 2007).
    """
    worth = np.zeros(values.shape[0])
    _add(values, worth, given)
    others = np.setdiff1d(np.arange(values.shape[1]), given)
    queue = list(zip((-values.sum(axis=0, dtype=float)[others]).tolist(), others.tolist(), strict=True))
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        node = heapq.heappop(queue)[1]
        entry = (-float(_rises(values, worth, node)[1].sum()), node)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        elif not entry[0]:
            break
        else:
            chosen.append(node)
            _add(values, worth, [node])
    return np.array(chosen, np.int64)


def _rises(values: sparse.csc_array, worth: Floats, node: int) -> tuple[Ints, Floats]:
    """The runs that the node is in, and how far it would raise the `worth` of each."""
    entries = slice(values.indptr[node], values.indptr[node + 1])
    rows = values.indices[entries]
    return rows, np.maximum(values.data[entries] - worth[rows], 0)


def _add(values: sparse.csc_array, worth: Floats, nodes: Iterable[int]) -> float:
    gain = 0.0
    for node in nodes:
        rows, rises = _rises(values, worth, node)
        worth[rows] += rises
        gain += rises.sum()
    return gain

"""Simulated outbreaks. Every random number is a function of the seed and the run, never of a thread."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from graphdb_app.algorithms.embeddings.randomness import STEP, mix, seed_key, uniform
from graphdb_app.algorithms.spread.models import Contagion
from graphdb_app.base import progress
from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.errors import InputError

CHANCES, THRESHOLDS, ONE_SOURCE = range(3)
"""How a run grows. The last is the threshold model seen backwards: a node heeds one contact, chosen by weight."""
FIRST_ROUND, BATCHES = 64, 8
USUAL_WORK, MOST_WORK = 1e8, 1e12
"""Ties looked at by all runs together: where a default stops on a graph of any size, and what is refused."""
WORK_PER_TIE = 20
ROUND_WORK = 2e8
"""Bounds the memory that a round's results take."""


def simulate(
    model: Contagion, start: Ints | None, runs: int, seed: int, *, exactly: bool, backwards: bool = False
) -> Iterator[sparse.csr_array]:
    """Batches of runs: a row for each, holding 1 + the step at which each node adopted.

    With no `start`, each run begins at a random node. Followed `backwards`, a row holds the nodes that would
    have reached that one. Unless `exactly` is set, the runs stop early when they have done the usual work.
    """
    matrix = sparse.csr_array(model.influence.T) if backwards else model.influence
    rule = CHANCES if not model.adds_up else ONE_SOURCE if backwards else THRESHOLDS
    arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data
    first = np.empty(0, np.int64) if start is None else start.astype(np.int64)
    key, budget = seed_key(seed), max(USUAL_WORK, WORK_PER_TIE * matrix.nnz)

    def batch(numbers: range) -> Any:
        return _runs(*arrays, rule, model.threshold or 0.0, first, key, numbers.start, numbers.stop)

    done, work, count = 0, 0, FIRST_ROUND
    with progress.step("Simulating", runs if exactly else None) as advance:
        while done < runs and count > 0:
            numbers = range(done, min(done + count, runs))
            batches = [numbers[part] for part in chunks(len(numbers), -(-len(numbers) // BATCHES))]
            for steps, nodes, ends, spent in parallel_map(batch, batches):
                work += spent
                yield sparse.csr_array((steps, nodes, ends), shape=(len(ends) - 1, matrix.shape[0]))
            done += len(numbers)
            advance(len(numbers))
            if exactly and runs * work / done > MOST_WORK:
                raise InputError(f"{runs:,} runs would take hours. Leave out --runs, or ask for fewer.")
            count = min(3 * done, max(int(ROUND_WORK * done / work), BATCHES))
            count = count if exactly else min(count, int(0.95 * (budget - work) * done / work))


@njit(cache=True, nogil=True)
def _runs(
    indptr: Any,
    indices: Any,
    influence: Any,
    rule: int,
    fixed: float,
    start: Any,
    key: Any,
    first: int,
    last: int,
) -> Any:
    size = len(indptr) - 1
    adopted_in, pressed_in, pressure = np.full(size, -1), np.full(size, -1), np.empty(size)
    nodes, steps = np.empty(2 * size, np.int32), np.empty(2 * size, np.int32)
    ends, found, work = np.zeros(last - first + 1, np.int64), 0, 0
    for run in range(first, last):
        if found + size > len(nodes):
            nodes, steps = np.concatenate((nodes, nodes)), np.concatenate((steps, steps))
        stream, turn = mix(key + STEP * np.uint64(run)), found
        for at in range(max(len(start), 1)):
            node = start[at] if len(start) else int(uniform(stream) * size)
            nodes[found], steps[found], adopted_in[node] = node, 1, run
            found += 1
        while turn < found:
            node = nodes[turn]
            left = uniform(stream + STEP * np.uint64(node + 1))
            work += 8 + indptr[node + 1] - indptr[node]
            for tie in range(indptr[node], indptr[node + 1]):
                other = np.uint32(indices[tie])
                if rule == CHANCES:
                    adopts = uniform(stream + STEP * np.uint64(tie + 1)) < influence[tie]
                elif rule == ONE_SOURCE:
                    adopts = 0 <= left < influence[tie]
                    left -= influence[tie]
                else:
                    pressure[other] = influence[tie] + (pressure[other] if pressed_in[other] == run else 0)
                    pressed_in[other] = run
                    needed = fixed if fixed else uniform(stream + STEP * np.uint64(other + 1))
                    adopts = pressure[other] >= needed * (1 - 1e-12)
                if adopts and adopted_in[other] != run:
                    nodes[found], steps[found], adopted_in[other] = other, steps[turn] + 1, run
                    found += 1
            turn += 1
        ends[run - first + 1] = found
    return steps[:found].copy(), nodes[:found].copy(), ends, work

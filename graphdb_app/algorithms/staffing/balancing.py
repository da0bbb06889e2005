"""Spreading tasks over people, as a minimum-cost matching of tasks with free places."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from graphdb_app.base.arrays import Floats, Ints

CROWDING = 0.3
"""What each open task that a person already has takes off the log-probability of giving them another."""
LEAST_LIKELY = 1e-9
UNPLACED = 10_000
"""The cost of leaving a task with nobody: more than that of any place."""


def balanced(people: Ints, probabilities: Floats, load: Ints, cap: int) -> Ints:
    """For each task, the place in its shortlist of who gets it; -1 if all of them are full.

    Maximises the summed log-probabilities less crowding, with nobody above `cap` open tasks.
    """
    tasks, places = np.nonzero(people >= 0)
    who = people[tasks, places]
    free = np.clip(cap - load, 0, np.bincount(who, minlength=len(load)))
    firsts, copies = np.cumsum(free) - free, free[who]
    pair = np.repeat(np.arange(len(who)), copies)
    further = np.arange(len(pair)) - (np.cumsum(copies) - copies)[pair]
    unfit = -np.log(np.maximum(probabilities[tasks, places], LEAST_LIKELY))
    costs = 1 + unfit[pair] + CROWDING * (load[who[pair]] + further)
    everyone = np.arange(len(people))
    ends = (np.append(tasks[pair], everyone), np.append(firsts[who[pair]] + further, free.sum() + everyone))
    # Whole numbers, since rounding errors among equal costs can send the solver round in circles.
    whole = np.round(1000 * np.append(costs, np.full(len(people), UNPLACED)))
    matrix = sparse.csr_array((whole, tuple(end.astype(np.int32) for end in ends)))
    slots = min_weight_full_bipartite_matching(matrix)[1]
    owners = np.append(np.repeat(np.arange(len(load)), free), np.full(len(people), -1))[slots]
    return np.where(owners >= 0, (people == owners[:, None]).argmax(axis=1), -1)

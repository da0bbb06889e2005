"""The smallest set of people who alone hold most of some work."""

import numpy as np

from graphdb_app.base.arrays import Floats, Ints

EXACT_UP_TO = 14
"""Every subset of this many people is tried."""
MOST = 0.5 + 1e-9


def fewest(person: Ints, part: Ints, weight: Floats) -> Ints:
    """A smallest set of people who alone hold over half of the weight, the most needed first.

    `person` and `part` list who holds what. Finding the set is NP-hard, so people are taken greedily, and then
    every subset of the first `EXACT_UP_TO` is tried. With no more holders than that, the result is exact.
    """
    weight = weight / weight.sum()
    people, person = np.unique(person, return_inverse=True)  # or each round would cost as much as all nodes
    order = _greedy_order(person, part, weight)
    place = np.empty(person.max() + 1, np.int64)
    place[order] = np.arange(len(order))
    last = np.zeros(len(weight), np.int64)
    np.maximum.at(last, part, place[person])
    needed = int(np.argmax(np.bincount(last, weight).cumsum() > MOST)) + 1
    if needed > EXACT_UP_TO:
        return np.asarray(people[order[:needed]])
    first = min(len(order), EXACT_UP_TO)
    inside = last[part] < first
    holders = np.bincount(part[inside], 2.0 ** place[person[inside]], len(weight)).astype(np.int64)
    lost, size = np.bincount(holders, weight * (holders > 0), 2**first), np.zeros(1)
    for bit in range(first):  # from the weight held by exactly each set, to that held within it
        halves = lost.reshape(-1, 2, 2**bit)
        halves[:, 1] += halves[:, 0]
        size = np.concatenate([size, size + 1])
    chosen = int(np.argmin(np.where(lost > MOST, size - lost.round(9) / 2, np.inf)))
    return np.asarray(people[order[np.flatnonzero(chosen >> np.arange(first) & 1)]])


def _greedy_order(person: Ints, part: Ints, weight: Floats) -> Ints:
    """Each time, whoever holds the most, a part being split among its remaining holders."""
    order: list[int] = []
    while len(person):
        held = np.bincount(person, weight[part] / np.bincount(part)[part])
        left = np.flatnonzero(np.bincount(person))
        # Beyond the first few, a tenth more go at once, so that a project of any size takes few rounds.
        batch = 1 if len(order) < EXACT_UP_TO else len(order) // 10 + 1
        taken = left[np.argsort(-held[left].round(12), kind="stable")[:batch]]
        order += taken.tolist()
        held[taken] = -1
        stays = held[person] >= 0
        person, part = person[stays], part[stays]
    return np.array(order)

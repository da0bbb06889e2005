"""Short names for array types, and helpers that NumPy lacks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
SIGNIFICANT_DIGITS = 10
"""Scores that agree this far are tied, so that rounding error cannot decide an order."""


def order_by(keys: Ints, tie_breakers: Callable[[Ints], Sequence[Any]]) -> Ints:
    """The order of the keys. Only rows that share theirs, usually few, pay for a sort on further columns.

    `tie_breakers` gives those for some rows, the least important first, as `np.lexsort` takes them.
    """
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    shared = np.flatnonzero(np.append(same, False) | np.append(False, same))
    rows = order[shared]
    order[shared] = rows[np.lexsort((*tie_breakers(rows), keys[rows]))]
    return order


def highest(values: Floats, count: int) -> Ints:
    """The places of the `count` highest values, from the top; equal ones keep their order. Only those are sorted."""
    least = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    above, level = np.flatnonzero(values > least), np.flatnonzero(values == least)
    return np.append(above[np.argsort(-values[above], kind="stable")], level[:count])[:count]


def also_in(few: Ints, ordered: Ints) -> Ints:
    """Those of a few numbers that are among some sorted ones, however many these are."""
    return few[np.searchsorted(ordered, few, "right") > np.searchsorted(ordered, few)]


def pooled(parts: Iterable[Mapping[str, NDArray[Any]]]) -> dict[str, NDArray[Any]]:
    """The arrays of each name, end to end."""
    found: dict[str, list[NDArray[Any]]] = {}
    for part in parts:
        for name, values in part.items():
            found.setdefault(name, []).append(values)
    return {name: np.concatenate(values) for name, values in found.items()}

"""Random numbers that are a function of a key, so that neither threads nor positions can change them."""

import numpy as np
import pandas as pd
from numba import njit

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.graph.core import Graph

STEP = np.uint64(0x9E3779B97F4A7C15)
"""A stream of random numbers is `mix(state)` as the state grows by this much."""


@njit(cache=True, nogil=True, inline="always")
def mix(state: np.uint64) -> np.uint64:
    """SplitMix64's output function (Steele, Lea and Flood 2014): 64 well-scrambled bits."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@njit(cache=True, nogil=True, inline="always")
def uniform(state: np.uint64) -> float:
    """A number in [0, 1)."""
    return np.int64(mix(state) >> np.uint64(11)) / 2.0**53


@njit(cache=True, nogil=True)
def mixed(keys: Ints) -> Ints:
    return np.array([mix(key + STEP) for key in keys])


def seed_key(seed: int) -> np.uint64:
    return np.random.SeedSequence(seed % 2**64).generate_state(1, np.uint64)[0]  # type: ignore[no-any-return]


def node_keys(graph: Graph, seed: int) -> Ints:
    """A key per node that stays the same when other nodes come and go."""
    return text_keys(graph.nodes[["label", "id"]], seed)


def text_keys(table: pd.DataFrame, seed: int) -> Ints:
    """A key per row that depends on its values and the seed alone."""
    hashes = pd.util.hash_pandas_object(table, index=False, categorize=False)
    keys: Ints = hashes.to_numpy() ^ seed_key(seed)
    return keys


@njit(cache=True, nogil=True)
def random_rows(keys: Ints, dim: int) -> Floats:
    """For each key, `dim` numbers in (-1, 1)."""
    rows = np.empty((len(keys), dim), np.float32)
    for row in range(len(keys)):
        state = mix(keys[row])
        for column in range(dim):
            state += STEP
            rows[row, column] = 2 * uniform(state) - 1
    return rows

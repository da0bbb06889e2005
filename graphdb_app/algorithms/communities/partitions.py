"""Numbering and scoring partitions: arrays with the group of each node."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers


class Cover(NamedTuple):
    """Groups that overlap: each node's `main` one, `numbered`; then an entry per membership, by node and share."""

    main: Ints
    node: Ints
    group: Ints
    share: Floats


def numbered(groups: Ints) -> Ints:
    """The same groups as 0, 1, 2, ..., the largest first; of equal ones, that with the first node."""
    codes = pd.factorize(groups)[0]
    return np.asarray(np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes])


def matched(groups: Ints, earlier: Ints) -> Ints:
    """The same groups under the numbers of an earlier partition, which has -1 for nodes that are new.

    The largest overlaps are paired first. A group left over gets a number above all the earlier ones.
    """
    groups = numbered(groups)
    overlaps = pd.DataFrame({"now": groups, "then": earlier})[earlier >= 0].value_counts().sort_index()
    pairs = overlaps.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    number = np.full(groups.max(initial=-1) + 1, -1)
    while len(pairs):
        firsts = pairs[~pairs["now"].duplicated() & ~pairs["then"].duplicated()]
        number[firsts["now"]] = firsts["then"]
        pairs = pairs[~pairs["now"].isin(firsts["now"]) & ~pairs["then"].isin(firsts["then"])]
    number[number < 0] = earlier.max(initial=-1) + 1 + np.arange((number < 0).sum())
    return np.asarray(number[groups])


def modularity(ties: sparse.csr_array, groups: Ints, resolution: float = 1.0) -> float:
    """Newman's (2006) Σ over groups of (share of weight inside) − resolution·(share of weight at its nodes)².

    `ties` is symmetric, as `centrality.ties.mutual` gives it.
    """
    if not (total := ties.data.sum()):
        return 0.0
    inside = ties.data[groups[row_numbers(ties)] == groups[ties.indices]].sum()
    return float(inside / total - resolution * ((np.bincount(groups, ties.sum(axis=1) / total)) ** 2).sum())

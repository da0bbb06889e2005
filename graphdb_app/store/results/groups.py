"""Keeping the numbers of stored groups from one run to the next."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.communities.partitions import matched


def renumbered(groups: pd.Series, stored: pd.Series) -> pd.Series:
    """Each group takes the number of the stored one with which it shares most. In a list, the first is the main one."""
    firsts = (each[0] if type(each) is list and each else each for each in stored)
    earlier = np.fromiter((each if type(each) is int and 0 <= each < 2**62 else -1 for each in firsts), int)
    if (earlier < 0).all():
        return groups
    overlapping = groups.dtype == object
    main = (groups.str[0] if overlapping else groups).to_numpy(int)
    number = np.full((groups.explode() if overlapping else groups).max() + 1, -1)
    number[main] = matched(main, earlier)
    number[number < 0] = number.max() + 1 + np.arange((number < 0).sum())  # nobody's main group
    return groups.map(lambda several: number[several]) if overlapping else groups.map(pd.Series(number))

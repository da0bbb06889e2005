"""Keeping the numbers of stored groups from one run to the next."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.communities.partitions import matched
from graphdb_app.base.arrays import Ints
from graphdb_app.store.database import Database
from graphdb_app.store.statements import statement


def renumbered(database: Database, nodes: Ints, groups: pd.Series) -> pd.Series:
    """Each group takes the number of the stored one with which it shares most. In a list, the first is the main one."""
    [stored] = database.read(statement("stored_groups", name=str(groups.name)), nodes=nodes.tolist())
    if not stored["nodes"]:
        return groups
    earlier = (
        pd.Series(stored["groups"], stored["nodes"]).groupby(level=0).first().reindex(nodes, fill_value=-1)
    )
    overlapping = groups.dtype == object
    main = (groups.str[0] if overlapping else groups).to_numpy(int)
    number = np.full(groups.explode().max() + 1, -1)
    number[main] = matched(main, earlier.to_numpy())
    number[number < 0] = number.max() + 1 + np.arange((number < 0).sum())  # nobody's main group
    return groups.map(lambda several: number[several]) if overlapping else groups.map(pd.Series(number))

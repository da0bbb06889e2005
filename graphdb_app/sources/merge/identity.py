"""One person across sources: ids are joined by e-mail address and by aliases, never by name."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.sources.merge.aliases import Aliases
from graphdb_app.sources.merge.names import addresses, short_key
from graphdb_app.sources.tables.values import among

LISTED, CHOSEN, NAMED, EXPORTED = range(4)
"""Whose id a merged person keeps: a table's row, an alias's target, an id that a table mentions, an export's."""


def emails(people: pd.DataFrame) -> pd.Series:
    """Every address of each row, in lower case, under the row's index."""
    columns = [
        people[name].explode().astype("str").dropna() for name in ("id", "email", "emails") if name in people
    ]
    cells = pd.concat(columns)
    cells = cells[cells.str.contains("@", regex=False)].str.split(";").explode().astype("str").str.strip()
    # An export's id, such as mail:ann@example.com, only looks like an address.
    found = addresses(cells)
    return found[~found.str.contains(":", regex=False)]


def canonical_ids(people: pd.DataFrame, aliases: Aliases) -> tuple[pd.Series, list[str]]:
    """The id that each id goes by, and the addresses that joined nobody because several people share them.

    `people` has a row for each time a source gives a person, with its `_origin` and `_rank`.
    """
    found = emails(people)
    held = people[["id"]].loc[found.index].assign(_address=found.array)
    shared = shared_addresses(people[people["_rank"] == LISTED])
    held = held[~among(held["_address"], shared)]
    pairs = pd.DataFrame(list(aliases), columns=["alias", "id"], dtype="str")
    sides = [pairs["alias"], pairs["id"]]
    spelled = [addresses(each) for each in sides]
    left = pd.concat(
        [held["id"], pairs["alias"], *(each[at.index] for each, at in zip(sides, spelled, strict=True))]
    )
    right = pd.concat(["\0" + held["_address"], pairs["id"], *("\0" + each for each in spelled)])
    codes, keys = pd.factorize(pd.concat([left, right, people["id"]]))
    links = (np.ones(len(left)), (codes[: len(left)], codes[len(left) : 2 * len(left)]))
    _, group = connected_components(sparse.coo_array(links, shape=(len(keys), len(keys))), directed=False)

    rows = people[["id", "_rank"]].assign(group=group[codes[2 * len(left) :]])
    chosen = among(rows["id"], pairs["id"]) & ~among(rows["id"], pairs["alias"])
    rows = rows.assign(_rank=rows["_rank"].mask(chosen, rows["_rank"].clip(upper=CHOSEN)), other=~chosen)
    rows = by_preference(rows, "other").drop_duplicates("id")
    return rows.groupby("group")["id"].transform("first").set_axis(rows["id"]), shared


def by_preference(people: pd.DataFrame, *then: str) -> pd.DataFrame:
    """By `_rank`; and of the ids of exports an address comes first, as it is one that people can read."""
    opaque = ~people["id"].str.startswith("mail:")
    return (
        people.assign(_opaque=opaque).sort_values(["_rank", *then, "_opaque", "id"]).drop(columns="_opaque")
    )


def shared_addresses(people: pd.DataFrame) -> list[str]:
    """Addresses that one table gives to several ids, unless they all have one name."""
    found = emails(people)
    listed = people.reindex(columns=["id", "name", "_origin"]).loc[found.index].assign(_address=found.array)
    listed = listed.drop_duplicates(["_origin", "_address", "id"]).reset_index(drop=True)
    listed = listed[listed.duplicated(["_origin", "_address"], keep=False)]
    names = listed["name"].astype("str").fillna(listed["id"]).map(short_key)
    counts = names.groupby(listed["_address"].array).nunique()
    return sorted(counts.index[counts > 1])

"""One person across sources: ids are joined by e-mail address and by aliases, and then as `joining` finds."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.sources.merge.aliases import Rows
from graphdb_app.sources.merge.joining import joined
from graphdb_app.sources.merge.names import addresses, short_key, words
from graphdb_app.sources.systems.accounts import is_role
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


def rows_named(people: pd.DataFrame, references: Collection[str]) -> pd.Series:
    """Under a row's index, each reference that is its id or one of its addresses."""
    if not references:
        return people["id"][:0]
    found, given = emails(people), {each.lower(): each for each in references}
    by_address = found[among(found, list(given))].map(given).astype("str")
    return pd.concat([people["id"][among(people["id"], list(references))], by_address])


def canonical_ids(
    people: pd.DataFrame, aliases: Rows, apart: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """By id, the `person` that it goes by and its `certain` group, which names had no part in; and the addresses
    that joined nobody because several people share them.

    `people` has a row for each time a source gives a person, with its `_origin` and `_rank`.
    """
    found = emails(people)
    held = people[["id"]].loc[found.index].assign(_address=found.array)
    shared = sorted({*shared_addresses(people[people["_rank"] == LISTED]), *_shared_roles(people, found)})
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

    rows = people.assign(_group=group[codes[2 * len(left) :]])
    alone = set(rows["_group"][rows_named(rows, apart).index])
    certain, whole = joined(rows, found, rows["_rank"] == LISTED, alone)
    chosen = among(rows["id"], pairs["id"]) & ~among(rows["id"], pairs["alias"])
    ranks = rows["_rank"].mask(chosen, rows["_rank"].clip(upper=CHOSEN))
    rows = rows.assign(_rank=ranks, _other=~chosen, _certain=certain, _group=whole)
    rows = by_preference(rows, "_other").drop_duplicates("id")
    ids = {"person": rows.groupby("_group")["id"].transform("first"), "certain": rows["_certain"]}
    return pd.DataFrame(ids).set_axis(rows["id"]), shared


def by_preference(people: pd.DataFrame, *then: str) -> pd.DataFrame:
    """By `_rank`. Of the ids of exports an address comes first, as people can read it: the one last signed with."""
    known = people.reindex(columns=["_coauthor", "_last_seen"])
    keys = {
        "_opaque": ~people["id"].str.startswith("mail:"),
        "_unsigned": known["_coauthor"].notna(),
        "_age": -known["_last_seen"].astype(float),
    }
    return people.assign(**keys).sort_values(["_rank", *then, *keys, "id"]).drop(columns=list(keys))


def _shared_roles(people: pd.DataFrame, found: pd.Series) -> list[str]:
    """Addresses such as dev@ that come with names which have no word in common."""
    roles = found[among(found, [each for each in found[found.duplicated()].unique() if is_role(each)])]
    names = people.reindex(columns=["name"])["name"].loc[roles.index].set_axis(roles).dropna()
    return [
        str(address)
        for address, theirs in names.groupby(level=0)
        if not set.intersection(*(set(words(str(name))) for name in theirs))
    ]


def shared_addresses(people: pd.DataFrame) -> list[str]:
    """Addresses that one table gives to several ids, unless they all have one name."""
    found = emails(people)
    listed = people.reindex(columns=["id", "name", "_origin"]).loc[found.index].assign(_address=found.array)
    listed = listed.drop_duplicates(["_origin", "_address", "id"]).reset_index(drop=True)
    listed = listed[listed.duplicated(["_origin", "_address"], keep=False)]
    names = listed["name"].astype("str").fillna(listed["id"]).map(short_key)
    counts = names.groupby(listed["_address"].array).nunique()
    return sorted(counts.index[counts > 1])

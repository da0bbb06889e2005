"""Correcting the roster of a catalog. Each function takes the id of an account or of a merged person."""

from collections.abc import Sequence

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.merge.aliases import APART
from graphdb_app.sources.merge.identity import emails, rows_named


def marked(catalog: Catalog, id: str, mark: str) -> Catalog:
    """The mark takes the place of the person's earlier one."""
    accounts = catalog.accounts_of(id)
    known_by = {id, *accounts["id"], *emails(accounts)}
    kept = [row for row in catalog.marks if row[1] == APART or not {row[0], row[0].lower()} & known_by]
    # Readers leave a bot out before its accounts are joined, so each of them needs the mark.
    ids = sorted({id, *accounts["id"]}) if mark == "bot" else [id]
    return catalog.with_marks([*kept, *((each, mark) for each in ids)])


def merged(catalog: Catalog, ids: Sequence[str]) -> Catalog:
    """The person keeps the first id, unless a people table gives another."""
    first, *others = dict.fromkeys(ids)
    if not others:
        raise InputError(f"These are all {first} already.")
    kept = [row for row in catalog.marks if row[1] != APART or row[0] not in ids]
    return catalog.with_aliases((other, first) for other in others).with_marks(kept)


def split(catalog: Catalog, id: str) -> Catalog:
    """An alias leaves the person that it was joined to. The person's own id takes them all apart."""
    accounts = catalog.accounts_of(id)
    if accounts["id"].nunique() < 2:
        raise InputError(f"{id} is a single account, so there is nothing to split.")
    leaving = accounts if id in set(accounts["_person"]) else accounts[accounts["id"] == id]
    gone = set(rows_named(leaving, [each for pair in catalog.aliases for each in pair]))
    aliases = [pair for pair in catalog.aliases if gone.isdisjoint(pair)]
    changed = catalog.with_aliases(aliases, replacing=True)
    changed = changed.with_marks([*catalog.marks, *((each, APART) for each in sorted(set(leaving["id"])))])
    if set(changed.accounts_of(id)["id"]) == set(accounts["id"]):
        raise InputError(
            f"{', '.join(sorted(set(accounts['id'])))} have an e-mail address in common, which makes them one "
            "person. If that is wrong, correct it in the source."
        )
    return changed


def joined_by_name(catalog: Catalog, id: str) -> pd.DataFrame:
    """The accounts that only a full name ties to this one."""
    accounts = catalog.accounts_of(id)
    certain = accounts["_certain"][accounts["id"] == id]
    return accounts[~accounts["_certain"].isin(certain)].drop_duplicates("id")


def account_named(catalog: Catalog, person: str, reference: str) -> str:
    """The one of the person's accounts that has this id or address; else the person's id."""
    accounts = catalog.accounts_of(person)
    rows = accounts.loc[rows_named(accounts, [reference]).index].sort_values("_rank", kind="stable")
    exact = reference in set(rows["id"])
    return reference if exact else str(rows["id"].iloc[0]) if len(rows) else person

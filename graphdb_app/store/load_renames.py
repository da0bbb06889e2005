"""Nodes whose id has changed, or that turned out to be one. What their users attached goes with them."""

from collections import Counter

import pandas as pd

from graphdb_app.base.tables import FORMER_IDS
from graphdb_app.graph.core import PERSON
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.database import Database
from graphdb_app.store.keys import held_nodes, internal_ids
from graphdb_app.store.statements import statement


def claims_of(label: str, wanted: pd.DataFrame) -> pd.DataFrame:
    """Each `id`, beside each of the `FORMER_IDS` that no wanted node has now."""
    columns = wanted.columns.intersection(["aliases", "former_ids"] if label == PERSON else [FORMER_IDS])
    if columns.empty:
        return pd.DataFrame(columns=["id", FORMER_IDS], dtype="str")
    by_id = wanted.set_index("id")
    claims = pd.concat(
        [by_id[name].dropna().explode().dropna().astype("str") for name in columns]
    ).reset_index(name=FORMER_IDS)
    return claims[internal_ids(wanted[["id"]].assign(node=0), claims[FORMER_IDS]) < 0].drop_duplicates(
        FORMER_IDS
    )


def follow(database: Database, label: str, wanted: pd.DataFrame, changes: Counter[str]) -> None:
    """Each step leaves the database whole, so a load that was cut short can repeat them."""
    if (claims := claims_of(label, wanted)).empty:
        return
    held = held_nodes(database, label)
    claims = claims.assign(node=internal_ids(held[held["hash"] != 0], claims[FORMER_IDS])).query("node >= 0")
    if claims.empty:
        return
    [adopted] = database.read(statement("adopted_nodes"), nodes=claims["node"].tolist())
    claims = claims[~claims["node"].isin(adopted["nodes"])]  # those are their user's, under their user's key

    is_heir = ~claims["id"].isin(held["id"]) & ~claims["id"].duplicated()
    heirs, others = claims[is_heir], claims[~is_heir]
    text = statement("rename_nodes", key=database.schema.property(label, "id"))
    database.write_in_batches(Bulk.of(text, nodes=heirs["node"].to_numpy(), ids=heirs["id"].to_numpy(object)))
    into = internal_ids(pd.concat([held, heirs]), others["id"])
    text = statement("merge_nodes", key=database.schema.property(label, "id"))
    # One at a time, as a relationship between two of them moves twice.
    for old, new in zip(others["node"].tolist(), into.tolist(), strict=True):
        database.write(text, old=old, new=new, keyName=database.schema.property(label, "id"))
    changes["nodes renamed"] += len(heirs)
    changes["nodes merged"] += len(others)

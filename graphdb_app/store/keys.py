"""Finding stored nodes by their business key."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from neo4j import Record

from graphdb_app.base.arrays import Ints
from graphdb_app.store.columns import numbers
from graphdb_app.store.database import Database
from graphdb_app.store.statements import statement


def key_forms(ids: Iterable[str]) -> list[str | int]:
    """A key may be a number in a database that we did not load."""
    texts = list(ids)
    digits = (id for id in texts if id.isascii() and id.isdigit() and len(id) < 19)
    return [*texts, *(int(id) for id in digits if str(int(id)) == id)]


def node_keys(database: Database, label: str, ids: Iterable[str] | None = None) -> pd.DataFrame:
    """`id` and internal id (`node`) of the nodes of the label, or of those with these `ids`.

    `attrs` counts the `keyless` ones. The internal ids are good for as long as the write lock is held, or
    another transaction stays open.
    """
    text = statement("node_keys" if ids is None else "some_node_keys", **database.schema.node(label))
    [row] = database.read(text, keys=key_forms(() if ids is None else ids))
    keys = _keys(row)
    keys.attrs["keyless"] = row["keyless"]
    return keys


def held_nodes(database: Database, label: str) -> pd.DataFrame:
    """The same with each node's content `hash`, which is 0 unless we loaded it."""
    [row] = database.read(statement("node_hashes", **database.schema.node(label)))
    return _keys(row).assign(hash=numbers(row["hashes"]))


def _keys(row: Record) -> pd.DataFrame:
    ids = pd.array(pa.array(row["keys"], pa.large_string()), "str")
    return pd.DataFrame({"id": ids, "node": numbers(row["nodes"])})


def internal_ids(held: pd.DataFrame, ids: pd.Series) -> Ints:
    """The internal id for each key; -1 where the node is gone."""
    rows = pc.index_in(pa.array(ids, pa.large_string()), pa.array(held["id"], pa.large_string()))
    return np.asarray(np.append(held["node"], -1)[np.asarray(rows.fill_null(-1))])

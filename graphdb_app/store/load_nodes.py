"""The nodes' part of a load. A node lists the properties that we wrote in `_fields`; the rest are its user's."""

import logging
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from graphdb_app.base import progress
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.columns import numbers, property_bulk, property_map, row_hashes
from graphdb_app.store.database import Database
from graphdb_app.store.keys import held_nodes, node_keys
from graphdb_app.store.statements import statement

log = logging.getLogger(__name__)


def constrain(database: Database, label: str) -> None:
    names = database.schema.node(label)
    if not database.read(statement("key_indexes"), **names):
        database.write(statement("create_key_constraint", **names))


def write(
    database: Database,
    label: str,
    wanted: pd.DataFrame | None,
    changes: Counter[str],
    ids: pd.Series | None = None,
) -> pd.DataFrame:
    """Add and update. Returns the label's nodes, or those of `ids`, as `compare` does."""
    held = held_nodes(database, label) if ids is None else _some_held_nodes(database, label, ids)
    if wanted is None:
        return held.assign(wanted=False)
    wanted = wanted.reset_index(drop=True)
    hashes = (row_hashes(wanted) | 1).view(np.int64)  # never 0, which means "not ours"
    table = wanted.rename(columns=lambda name: database.schema.property(label, name))
    row = pd.Index(wanted["id"]).get_indexer(held["id"])
    held["wanted"] = row >= 0

    changed = (row >= 0) & (held["hash"].to_numpy() != np.append(hashes, 0)[row])
    key = database.schema.property(label, "id")
    _update(database, table.iloc[row[changed]].drop(columns=key), held["node"][changed], hashes[row[changed]])
    changes["nodes changed"] += int(changed.sum())

    new = np.ones(len(wanted), bool)
    new[row[row >= 0]] = False
    text = statement("create_nodes", **database.schema.node(label), properties=property_map(table))
    with progress.step(f"Loading {label} nodes", int(new.sum())) as advance:
        bulk = property_bulk(text, table[new], {"key": key}, hashes=hashes[new])
        batches = database.write_in_batches(replace(bulk, independent=True), advance)
    changes["nodes added"] += int(new.sum())
    nodes = np.array([node for batch in batches for node in batch["nodes"]], np.int64)
    created = pd.DataFrame({"id": wanted["id"][new], "node": nodes, "hash": hashes[new], "wanted": True})
    return pd.concat([held, created], ignore_index=True)


def compare(database: Database, label: str, wanted: pd.DataFrame | None) -> pd.DataFrame:
    """Every node of the label, as `held_nodes` gives it, with whether it is `wanted`."""
    held = held_nodes(database, label)
    return held.assign(wanted=held["id"].isin([] if wanted is None else wanted["id"]))


def _some_held_nodes(database: Database, label: str, ids: pd.Series) -> pd.DataFrame:
    held = node_keys(database, label, ids.tolist())
    [row] = database.read(statement("some_node_hashes"), nodes=held["node"].tolist())
    return held.assign(hash=numbers(row["hashes"]))


def _update(database: Database, table: pd.DataFrame, nodes: pd.Series, hashes: np.ndarray) -> None:
    if not len(nodes):
        return
    row_of = dict(zip(nodes, range(len(nodes)), strict=True))
    # Nodes that have the same properties of ours and of their user's share a statement.
    for group in database.read(statement("node_owners"), nodes=nodes.tolist()):
        rows = np.array([row_of[node] for node in group["nodes"]])
        theirs = table.columns.intersection(group["theirs"])
        if len(clashing := [name for name in theirs if table[name].iloc[rows].notna().any()]):
            log.warning(
                f"Kept the database's own {', '.join(clashing)} on {len(rows):,} nodes, and not the files'."
            )
        part = table.iloc[rows].drop(columns=theirs)
        part = part.assign(**{name: None for name in group["ours"] if name not in part})
        text = statement("update_nodes", properties=property_map(part))
        arrays = {"nodes": nodes.to_numpy()[rows], "hashes": hashes[rows]}
        database.write_in_batches(property_bulk(text, part, {"names": list(part)}, **arrays))


def remove_unwanted(database: Database, label: str, held: pd.DataFrame, changes: Counter[str]) -> None:
    """A node that holds anything of its user's stays, with its key; only what we wrote goes."""
    unwanted = held["node"][~held["wanted"] & (held["hash"] != 0)].to_numpy()
    text = statement("remove_nodes", **database.schema.node(label))
    key = database.schema.property(label, "id")
    bulk = Bulk(text, len(unwanted), lambda rows: {"nodes": unwanted[rows].tolist(), "key": key}, batch=5_000)
    database.write_in_batches(bulk)
    changes["nodes removed"] += len(unwanted)


def erase(database: Database, label: str, id: str) -> None:
    """Delete a node with everything on it, whoever wrote that."""
    held = held_nodes(database, label)
    database.write(statement("delete_nodes"), nodes=held["node"][held["id"] == id].tolist())

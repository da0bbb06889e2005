"""Vector properties and their indexes."""

from collections.abc import Iterable, Mapping

import pandas as pd

from graphdb_app.base import progress
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.errors import InputError
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.database import Database
from graphdb_app.store.keys import key_forms
from graphdb_app.store.schema import Cypher
from graphdb_app.store.statements import statement

LARGEST_DIMENSION = 4_096
SEARCHED_AT_LEAST = 400
"""The index is approximate: asked for 400, it finds nearly all of the true nearest ten."""


def index_name(label: str, name: str) -> str:
    return f"{label}_{name}"


def bulk(name: str, nodes: Ints, vectors: Floats, chosen: Ints) -> Bulk:
    """Writes the `chosen` rows."""
    dimension = vectors.shape[1]
    if dimension > LARGEST_DIMENSION:
        raise InputError(f"Neo4j indexes vectors of at most {LARGEST_DIMENSION:,} dimensions; lower --dim.")

    def parameters(rows: Ints) -> dict[str, object]:
        rows = chosen[rows]
        return {"name": name, "nodes": nodes[rows].tolist(), "vectors": vectors[rows].tolist()}

    return Bulk(
        statement("set_vectors"), len(chosen), parameters, max(640_000 // dimension, 1), independent=True
    )


def drop_indexes(database: Database, name: str, keep: Mapping[str, int]) -> None:
    """Drop our indexes on the property, except where `keep` has their label and dimension."""
    kept = {(index_name(label, name), dimension) for label, dimension in keep.items()}
    for index in database.read(statement("vector_indexes"), name=name):
        [label] = database.schema.our_labels([index["label"]]) or [index["label"]]
        if index["name"] == index_name(label, name) and (index["name"], index["dimension"]) not in kept:
            database.write(statement("drop_index", index=index["name"]))


def unindexed(database: Database, name: str, labels: Iterable[str]) -> list[str]:
    indexed = {index["label"] for index in database.read(statement("vector_indexes"), name=name)}
    return [label for label in labels if database.schema.label(label) not in indexed]


def create_indexes(database: Database, name: str, labels: Iterable[str], dimension: int) -> None:
    """The server builds them in the background."""
    for label in unindexed(database, name, labels):
        names = {"index": index_name(label, name), "label": database.schema.label(label), "name": name}
        database.write(statement("create_vector_index", **names, dimension=Cypher(dimension)))


def await_indexes(database: Database, name: str) -> None:
    with progress.step("Building the vector index"):
        for index in database.read(statement("vector_indexes"), name=name):
            database.read(statement("await_index"), index=index["name"])


def nearest(database: Database, name: str, label: str, id: str, among: str, count: int) -> pd.DataFrame:
    """`id` and cosine `score` of the nodes labelled `among` whose vectors are nearest to this node's."""
    indexes = {row["label"]: row["name"] for row in database.read(statement("vector_indexes"), name=name)}
    schema = database.schema
    if schema.label(among) not in indexes:
        raise InputError(
            f"No {among} node has a stored {name!r}. Run `graphdb-app embed --write` or `graphdb-app sync` first."
        )
    keys = key_forms([id])
    text = statement("nearest", **schema.node(label), name=name, found_key=schema.property(among, "id"))
    rows = database.read(
        text, keys=keys, index=indexes[schema.label(among)], count=max(count + 1, SEARCHED_AT_LEAST)
    )
    if not database.read(statement("has_vector", **schema.node(label), name=name), keys=keys):
        raise InputError(f"{id!r} has no {name!r}: it had no edges when the vectors were last stored.")
    return pd.DataFrame(rows, columns=["id", "score"]).astype({"id": "str", "score": float})

"""The names behind the ids in an answer, for whatever shows it to a person."""

import pandas as pd

from graphdb_app.graph.core import PERSON, Graph

LABELS = {
    "owner": PERSON,
    "backup": PERSON,
    "people": PERSON,
    "leavers": PERSON,
    "project": "Project",
    "processes": "Process",
}
"""The columns that hold ids, or lists of them, with no column of names beside them."""


def names_in(rows: pd.DataFrame, graph: Graph) -> dict[str, dict[str, str]]:
    """By column and id."""
    ids = {column: rows[column].explode().dropna().unique().tolist() for column in LABELS if column in rows}
    if not any(ids.values()):
        return {}
    nodes = graph.nodes[["label", "id", "name"]]
    nodes = nodes[nodes["id"].isin([id for some in ids.values() for id in some])]
    found = {
        column: nodes[(nodes["label"] == LABELS[column]) & nodes["id"].isin(ids[column])] for column in ids
    }
    return {column: dict(zip(some["id"], some["name"], strict=True)) for column, some in found.items()}

"""Tables that each number their rows from 1: one id, but different things."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.base.tables import Tables
from graphdb_app.sources.tables.layouts import THREATENED
from graphdb_app.sources.tables.values import among

NUMBERED = {"Task": "title", "Risk": "name"}
"""The labels whose ids are often a sheet's own, and the property that says what each one is."""


def kept_apart(tables: Mapping[str, Tables]) -> tuple[dict[str, Tables], dict[str, pd.Series]]:
    """The tables, by name, with `NAME#ID` for each id that stands for several things; and what to report."""
    tables, doubts = dict(tables), {}
    for label in NUMBERED:
        renamed = _new_ids({name: each for name, each in tables.items() if label in each.nodes}, label)
        if renamed.empty:
            continue
        doubts[f"ids that tables give to different {label.lower()}s, kept apart as FILE#ID"] = (
            renamed.groupby("id")["new"].nunique()
        )
        unclear = []
        for name, each in tables.items():
            ids = renamed[renamed["origin"] == name].set_index("id")["new"]
            tables[name], lost = _renamed(each, label, ids, renamed["id"])
            unclear += lost
        if len(uses := pd.concat(unclear).value_counts()):
            doubts[f"references that fit a {label} in each of several tables, left out"] = uses
    return tables, doubts


def _new_ids(tables: Mapping[str, Tables], label: str) -> pd.DataFrame:
    """The `origin`, `id` and `new` id of each row that needs one. A shared title or project makes rows one."""
    if len(tables) < 2:
        return pd.DataFrame()
    rows = pd.concat(each.nodes[label][["id"]].assign(origin=name) for name, each in tables.items())
    rows = rows.drop_duplicates()
    rows = rows[rows["id"].duplicated(keep=False)].sort_values("origin", kind="stable", ignore_index=True)
    if rows.empty:
        return rows
    marks = pd.concat(_marks(each, label).assign(origin=name) for name, each in tables.items())
    marks = marks.dropna().merge(rows.reset_index(names="row"))
    mark = marks.groupby(["id", "kind", "value"]).ngroup() + len(rows)
    size = len(rows) + len(marks)
    links = sparse.coo_array((np.ones(len(marks)), (marks["row"], mark)), shape=(size, size))
    thing = connected_components(links, directed=False)[1][: len(rows)]
    things = (
        marks.assign(thing=thing[marks["row"]]).groupby(["id", "kind"], as_index=False)["thing"].nunique()
    )
    rows = rows.assign(new=rows["origin"].groupby(thing).transform("first") + "#" + rows["id"])
    return rows[among(rows["id"], things["id"][things["thing"] > 1])]


def _marks(tables: Tables, label: str) -> pd.DataFrame:
    """What tells a row from another with its id: its title and its projects."""
    nodes, edges = tables.nodes[label].reindex(columns=["id", NUMBERED[label]]), tables.edges
    edges = edges[(edges["source_label"] == label) & (edges["target_label"] == "Project")]
    marks = pd.concat(
        [
            pd.DataFrame({"id": nodes["id"], "kind": "title", "value": nodes[NUMBERED[label]].astype("str")}),
            pd.DataFrame({"id": edges["source"], "kind": "project", "value": edges["target"]}),
        ]
    )
    return marks.assign(value=marks["value"].str.lower().str.replace(r"\s+", " ", regex=True))


def _renamed(
    tables: Tables, label: str, ids: pd.Series, clashing: pd.Series
) -> tuple[Tables, list[pd.Series]]:
    """The tables with these ids replaced; and the references to clashing ids that are not their own."""
    nodes, edges, unclear = dict(tables.nodes), tables.edges, []
    if len(ids):
        nodes[label] = nodes[label].assign(id=nodes[label]["id"].map(ids).fillna(nodes[label]["id"]))
    for end in ("source", "target"):
        labels = edges[f"{end}_label"]
        could_be = (labels == label) | ((labels == THREATENED) & (label in THREATENED.split("|")))
        meant = could_be & among(edges[end], clashing)
        own = meant & among(edges[end], ids.index)
        unclear.append(edges[end][meant & ~own])
        edges = edges.assign(**{end: edges[end].mask(own, edges[end][own].map(ids).astype("str"))})
        edges = edges[own | ~meant]
    return Tables(nodes, edges), unclear

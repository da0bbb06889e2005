"""Overlapping exports, sources that accumulate, and the retention period: which rows count."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphdb_app.base.tables import EDGE_KEY, Tables
from graphdb_app.facts.work import DROPPED, FINISHED, UNFINISHED
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.properties import stack
from graphdb_app.sources.tables.values import among, seconds

STRUCTURE = ("ASSIGNED_TO", "DEPENDS_ON", "PART_OF", "REQUIRES", "AFFECTS")
"""These say what a task is, not what happened."""
TWO_SIDED = ("DEPENDS_ON", "RELATES_TO", "PART_OF")
"""An export may list these under both tasks, which can be in different files."""


def by_age(name: str) -> tuple[list[tuple[int, str]], str]:
    """Orders names as downloads and dated files are made: Jira.csv, Jira (1).csv, Jira (10).csv."""
    parts = re.findall(r"[0-9]+|[^0-9]+", re.sub(r"(\.\w+)+$", "", name))
    return [(len(part) * part.isdigit(), part) for part in parts], name


def newest(sources: Mapping[str, Tables]) -> dict[str, Tables]:
    """Each record's rows from one source alone: by `updated`, then the fullest copy, then the later name."""
    names = sorted((name for name, tables in sources.items() if "record" in tables.edges), key=by_age)
    if len(names) < 2:
        return dict(sources)
    copies = pd.concat([_copies(sources[name]).assign(age=age) for age, name in enumerate(names)])
    copies = copies[copies.index.duplicated(keep=False)].sort_values(["updated", "size", "age"])
    beaten = copies.index.duplicated(keep="last")
    outdated = (copies["updated"] < copies.groupby(level=0)["updated"].transform("max")).to_numpy()
    outdated = outdated & np.isfinite(copies["updated"].to_numpy())
    kept = dict(sources)
    for age, name in enumerate(names):
        own, tables = (copies["age"] == age).to_numpy(), sources[name]
        kept[name] = Tables(
            {
                label: each[~among(each["id"], copies.index[own & outdated])]
                for label, each in tables.nodes.items()
            },
            tables.edges[~among(tables.edges["record"], copies.index[own & beaten])],
        )
    return kept


def _copies(tables: Tables) -> pd.DataFrame:
    """By record: when it was `updated`, and its `size` in edges, which may be none."""
    dated = [
        seconds(nodes["updated"]).set_axis(nodes["id"]).dropna()
        for nodes in tables.nodes.values()
        if "updated" in nodes and nodes["updated"].dtype.kind == "M"
    ]
    updated = pd.concat([pd.Series(index=pd.Index([], "str"), dtype=float), *dated]).groupby(level=0).max()
    sizes = tables.edges["record"].value_counts().drop("", errors="ignore")
    return pd.DataFrame({"updated": updated, "size": sizes}).fillna({"updated": -np.inf, "size": 0})


def facts_once(edges: pd.DataFrame) -> pd.DataFrame:
    """Rows of edge lists add up, but a fact counts once, from its earliest mention."""
    is_fact = edges[REFERENCE].notna() | (edges["record"].notna() & edges["type"].isin(TWO_SIDED))
    facts = edges[is_fact]
    repeats = facts[facts.duplicated(EDGE_KEY, keep=False)].sort_values(
        ["time", "origin"], na_position="first"
    )
    return edges[~edges.index.isin(repeats.index[repeats.duplicated(EDGE_KEY)])]


def accumulated(old: Tables, new: Tables) -> Tables:
    """The new version of a source, and whatever the old one said of things that the new one does not list."""
    nodes = dict(old.nodes)
    for label, table in new.nodes.items():
        earlier = old.nodes.get(label, table)
        nodes[label] = stack([earlier[~among(earlier["id"], table["id"])], table]).sort_values(
            "id", kind="stable"
        )
    edges = stack([old.edges.assign(_old=True), new.edges.assign(_old=False)])
    was = edges.pop("_old").astype(bool)
    replaced = pd.Series(False, edges.index)
    if "record" in edges:
        replaced |= among(
            edges["record"], pd.concat([edges["record"][~was], _copies(new).index.to_series()]).dropna()
        )
    for end, own in (("source", "target"), ("target", "source")) if REFERENCE in edges else ():
        for label, table in new.nodes.items():
            replaced |= (
                (edges[REFERENCE] == end) & (edges[f"{own}_label"] == label) & among(edges[own], table["id"])
            )
    edges, was = edges[~(was & replaced)], was[~(was & replaced)]
    # A row that both versions have is one event, and a row that one version has twice is two.
    event = edges.groupby([*EDGE_KEY, "time"], dropna=False).ngroup()
    copy = pd.DataFrame({"event": event, "nth": event.groupby([event, was]).cumcount()})
    return Tables(nodes, edges[~copy.duplicated(keep="last")].sort_values([*EDGE_KEY, "time"], kind="stable"))


def retained(tables: Tables, since: float) -> Tables:
    """Without the events before `since`. A task stays whole until it has been finished for that long."""
    edges, nodes = tables.edges, dict(tables.nodes)
    expired = edges["time"] < since
    if (tasks := nodes.get("Task")) is not None:
        known = tasks.reindex(columns=["done", "created", "status"])
        done, created = (
            seconds(known[name]) if known[name].dtype.kind == "M" else pd.Series(np.nan, tasks.index)
            for name in ("done", "created")
        )
        status = known["status"].astype("str").str.lower().str.replace(r"[\W_]+", "", regex=True)
        ended = done.fillna(created.where(status.isin(FINISHED + DROPPED)))
        gone = (ended < since) & ~status.isin(UNFINISHED)
        for end in ("source", "target"):
            at_task = edges[f"{end}_label"] == "Task"
            expired &= ~(at_task & edges["type"].isin(STRUCTURE) & among(edges[end], tasks["id"][~gone]))
        for end in ("source", "target"):
            expired |= (edges[f"{end}_label"] == "Task") & among(edges[end], tasks["id"][gone])
        nodes["Task"] = tasks[~gone]
    return Tables(nodes, edges[~expired])

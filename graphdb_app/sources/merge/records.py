"""Files that overlap: which copy of a record, a fact or an event counts."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphdb_app.base.tables import EDGE_KEY, Tables
from graphdb_app.base.times import DAY
from graphdb_app.facts.work import UNLISTED
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.values import among, seconds

SUPERSEDED = re.compile(r"(?i)(?<![a-z])(?:old(?:er)?|prev(?:ious)?|backup|bak|archived?)(?![a-z])")
TWO_SIDED = ("DEPENDS_ON", "RELATES_TO", "PART_OF")
"""An export may list these under both tasks, which can be in different files."""


def by_age(name: str) -> tuple[bool, list[tuple[int, str]], str]:
    """Orders names as downloads and dated files are made: Jira_old.csv, Jira.csv, Jira (1).csv, Jira (10).csv."""
    parts = re.findall(r"[0-9]+|[^0-9]+", re.sub(r"(\.\w+)+$", "", name))
    return not SUPERSEDED.search(name), [(len(part) * part.isdigit(), part) for part in parts], name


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
    return _listed_first(kept, names)


def _listed_first(sources: dict[str, Tables], names: list[str]) -> dict[str, Tables]:
    """A task that left one file of an export for another, as from page to page, is still listed."""
    tasks = {
        name: sources[name].nodes["Task"] for name in names if "status" in sources[name].nodes.get("Task", ())
    }
    for name, table in tasks.items():
        if (unlisted := table["status"] == UNLISTED).any():
            listed = pd.concat(each["id"][each["status"] != UNLISTED] for each in tasks.values())
            nodes = sources[name].nodes | {"Task": table[~(unlisted & among(table["id"], listed))]}
            sources[name] = Tables(nodes, sources[name].edges)
    return sources


def update_times(tables: Tables) -> pd.Series:
    """By id, for the nodes that say when they were updated."""
    dated = [
        seconds(nodes["updated"]).set_axis(nodes["id"]).dropna()
        for nodes in tables.nodes.values()
        if "updated" in nodes and nodes["updated"].dtype.kind == "M"
    ]
    return pd.concat([pd.Series(index=pd.Index([], "str"), dtype=float), *dated]).groupby(level=0).max()


def _copies(tables: Tables) -> pd.DataFrame:
    """By record: when it was `updated`, and its `size` in edges, which may be none."""
    updated = update_times(tables)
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


def ends_of(edges: pd.DataFrame, label: str) -> pd.Series:
    """The ids of this label at either end of the edges."""
    return pd.concat(edges[end][edges[f"{end}_label"] == label] for end in ("source", "target"))


def is_event(edges: pd.DataFrame) -> pd.Series:
    """Which edges are rows of an edge list: from no table's cell, and of no export's record."""
    return edges.reindex(columns=[REFERENCE, "record"]).isna().all(axis=1)


def events_once(edges: pd.DataFrame) -> pd.DataFrame:
    """An event with a time of day counts as often as the one file that has it most often."""
    timed = edges.loc[is_event(edges) & (edges["time"] % DAY > 0), [*EDGE_KEY, "time", "origin"]]
    if timed["origin"].nunique() < 2:
        return edges
    timed = timed[timed["time"].duplicated(keep=False)].sort_index()
    copies = timed.assign(nth=timed.groupby(list(timed)).cumcount()).drop(columns="origin")
    return edges.drop(copies.index[copies.duplicated()])

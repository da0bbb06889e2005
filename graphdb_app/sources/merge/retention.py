"""The retention period: which rows are too old to keep."""

import numpy as np
import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.facts.work import UNLISTED, is_open
from graphdb_app.sources.merge.records import ends_of
from graphdb_app.sources.tables.values import among, seconds

STRUCTURE = ("ASSIGNED_TO", "DEPENDS_ON", "PART_OF", "REQUIRES", "AFFECTS", "CHANGED")
"""These say what a task is, not what happened."""


def retained(tables: Tables, since: float, over: pd.Series | None = None) -> Tables:
    """Without the events before `since`. A task stays whole until it has been finished for that long.

    `over` is from `expired_tasks` of other exports, whose outdated copies here go too.
    """
    edges, nodes = tables.edges, dict(tables.nodes)
    expired = edges["time"] < since
    if (tasks := nodes.get("Task")) is not None:
        gone = _has_expired(tasks, since)
        if over is not None:
            gone |= _times(tasks, "updated") <= tasks["id"].map(over)
        for end in ("source", "target"):
            at_task = edges[f"{end}_label"] == "Task"
            expired &= ~(at_task & edges["type"].isin(STRUCTURE) & among(edges[end], tasks["id"][~gone]))
        for end in ("source", "target"):
            expired |= (edges[f"{end}_label"] == "Task") & among(edges[end], tasks["id"][gone])
        nodes["Task"] = tasks[~gone]
    if "record" in edges and expired.any():  # an export knows people and the like only by what they did
        for label in nodes.keys() - {"Task"}:
            ids = nodes[label]["id"]
            needed = among(ids, ends_of(edges[~expired], label)) | ~among(ids, ends_of(edges[expired], label))
            nodes[label] = nodes[label][needed]
    return Tables(nodes, edges[~expired])


def expired_tasks(tables: Tables, since: float) -> pd.Series:
    """By id, when each task that has expired was last updated."""
    tasks = tables.nodes.get("Task", pd.DataFrame(columns=["id"], dtype="str"))
    return _times(tasks, "updated").set_axis(tasks["id"])[_has_expired(tasks, since).to_numpy()].dropna()


def _has_expired(tasks: pd.DataFrame, since: float) -> pd.Series:
    unlisted = tasks.reindex(columns=["status"])["status"] == UNLISTED
    ended = _times(tasks, "done").fillna(_times(tasks, "updated").where(unlisted))
    return (ended.fillna(_times(tasks, "created")) < since) & ~is_open(tasks)


def _times(tasks: pd.DataFrame, name: str) -> pd.Series:
    dated = name in tasks and tasks[name].dtype.kind == "M"
    return seconds(tasks[name]) if dated else pd.Series(np.nan, tasks.index)

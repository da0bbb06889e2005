"""What stays of a source when a new version of it is read."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.tables import EDGE_COLUMNS, EDGE_KEY, Tables
from graphdb_app.facts.work import UNLISTED, is_open
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.merge.records import is_event, update_times
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.properties import stack
from graphdb_app.sources.tables.values import among

KEPT = "_kept"
"""In saved tables, true on the rows that the source's latest version no longer has."""
STRUCTURAL = {"id", *EDGE_COLUMNS, "record", REFERENCE, KEPT}
STRAY_SHARE, STRAY_GAP = 0.05, 2
"""Up to this share of a list's dates are strays, if their distance to the rest is this many of its widest gap."""


def by_record(old: Tables, new: Tables) -> Tables:
    """The new version, and whatever the old one said of things that the new one does not list."""
    if "record" in old.edges and "record" in new.edges:
        new = _without_outdated(new, old)
    nodes = {
        label: table[~among(table["id"], new.nodes.get(label, table[:0])["id"])]
        for label, table in old.nodes.items()
    }
    edges = old.edges
    if "record" in edges and "record" in new.edges:
        tasks = [new.nodes["Task"]["id"]] if "Task" in new.nodes else []
        listed = pd.concat([new.edges["record"], update_times(new).index.to_series(), *tasks])
        edges = edges[~among(edges["record"], listed.dropna())]
        if "Task" in nodes and is_open(nodes["Task"]).any():
            known = nodes["Task"].reindex(columns=["status"])["status"].astype("str")
            nodes["Task"] = nodes["Task"].assign(status=known.mask(is_open(nodes["Task"]), UNLISTED))
    for end, own in (("source", "target"), ("target", "source")) if REFERENCE in edges else ():
        for label, table in new.nodes.items():
            cells = (edges[REFERENCE] == end) & (edges[f"{own}_label"] == label)
            edges = edges[~(cells & among(edges[own], table["id"]))]
    return _joined(Tables(nodes, edges[~_repeated(edges, new.edges)]), new)


def by_period(old: Tables, new: Tables) -> Tables:
    """The new version, and the old one's dated events outside the period that the new one covers."""
    before, now = (each.edges[is_event(each.edges) & each.edges["time"].notna()] for each in (old, new))
    if before.empty:
        return new
    if now.empty:  # rows without dates stand for those of the previous version
        return _joined(Tables(edges=before[_is_kept(before) | new.edges.empty]), new)
    was, times, repeated = before["time"].to_numpy(), now["time"].to_numpy(), _repeated(before, now)
    start, end = _start(times, was, repeated), -_start(-times, -was, repeated)
    previous = was[~_is_kept(before)]
    if len(previous) and previous.min() == times.min() and repeated.any():
        end = max(end, previous.max())  # the same list, edited: its last rows may be the deleted ones
    return _joined(Tables(edges=before[~repeated & ((was < start) | (was > end))]), new)


def kept(tables: Tables) -> Tables:
    """Only the rows from earlier versions."""
    nodes = {label: table[_is_kept(table)] for label, table in tables.nodes.items()}
    return Tables(nodes, tables.edges[_is_kept(tables.edges)])


def latest(tables: Tables) -> Tables:
    """Only the rows of the latest version."""
    nodes = {label: table[~_is_kept(table)] for label, table in tables.nodes.items()}
    return Tables(nodes, tables.edges[~_is_kept(tables.edges)])


def columns(tables: Tables, filled: bool = False) -> list[str]:
    """The names of the properties; if `filled`, of those that some row has."""
    every = (tables.edges, *tables.nodes.values())
    return sorted(
        {name for table in every for name in table if not filled or table[name].count()} - STRUCTURAL
    )


def without_columns(tables: Tables, names: Collection[str]) -> Tables:
    """Without the properties of these names, however they are spelled."""
    unwanted = set(map(folded, names))
    return _dropped(tables, [name for name in columns(tables) if folded(name) in unwanted])


def unmarked(tables: Tables) -> Tables:
    return _dropped(tables, [KEPT])


def _dropped(tables: Tables, names: list[str]) -> Tables:
    nodes = {label: table.drop(columns=names, errors="ignore") for label, table in tables.nodes.items()}
    return Tables(nodes, tables.edges.drop(columns=names, errors="ignore"))


def _is_kept(table: pd.DataFrame) -> Bools:
    return table[KEPT].to_numpy(bool, na_value=False) if KEPT in table else np.zeros(len(table), bool)


def _joined(earlier: Tables, new: Tables) -> Tables:
    def join(rows: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
        marked = rows.assign(**{KEPT: pd.array([True] * len(rows), "boolean")})
        return stack([latest, marked]) if len(rows) else latest

    nodes = dict(new.nodes)
    for label, rows in earlier.nodes.items():
        if len(rows):
            nodes[label] = join(rows, nodes.get(label, rows[:0]))
    return Tables(nodes, join(earlier.edges, new.edges))


def _without_outdated(new: Tables, old: Tables) -> Tables:
    """An older export that is saved over a newer one undoes no update."""
    updated = update_times(new)
    outdated = updated.index[updated < update_times(old).reindex(updated.index)]
    if outdated.empty:
        return new
    nodes = {label: table[~among(table["id"], outdated)] for label, table in new.nodes.items()}
    for label, table in old.nodes.items():
        if label in nodes:
            nodes[label] = stack([nodes[label], table[among(table["id"], outdated)]])
    parts = [
        new.edges[~among(new.edges["record"], outdated)],
        old.edges[among(old.edges["record"], outdated)],
    ]
    return Tables(nodes, stack(parts))


def _repeated(old: pd.DataFrame, new: pd.DataFrame) -> Bools:
    """Which old events the new version has too. A row that one version has twice is two events."""
    key = [*EDGE_KEY, "time"]
    event = pd.concat([old[key], new[key]], ignore_index=True).groupby(key, dropna=False).ngroup()
    earlier = event.iloc[: len(old)]
    copies = np.bincount(event.iloc[len(old) :], minlength=len(event))
    return np.asarray(earlier.groupby(earlier).cumcount().to_numpy() < copies[earlier.to_numpy()])


def _start(times: Floats, old: Floats, repeated: Bools) -> float:
    """When the new version's period begins. `repeated` marks the `old` events that it has too."""
    start = _first_of_the_bulk(times)
    # Deleting rows leaves a gap as well. Then the old version has the row before the gap, has rows in the gap,
    # and is mostly still there.
    earliest = times[times >= _first_of_the_bulk(np.concatenate([old, times]))].min(initial=start)
    deleted = ~repeated & (old >= earliest) & (old < start)
    is_edit = repeated[old == earliest].any() and deleted.sum() <= repeated[old >= start].sum()
    return float(earliest if is_edit else start)


def _first_of_the_bulk(times: Floats) -> float:
    distinct = np.unique(times)
    gaps, few = np.diff(distinct), max(1, int(STRAY_SHARE * len(distinct)))
    usual = gaps[few:-few] if len(gaps) > 2 * few else gaps[few:]
    wide = np.flatnonzero(gaps[:few] > STRAY_GAP * usual.max(initial=0))
    return float(distinct[wide[-1] + 1 if len(wide) else 0])

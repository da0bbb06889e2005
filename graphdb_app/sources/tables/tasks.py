"""What is particular to a table of tasks: ids, states and estimates."""

import re

import numpy as np
import pandas as pd

from graphdb_app.facts.work import FINISHED
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.tables import values
from graphdb_app.sources.tables.recognition.evidence import truth
from graphdb_app.sources.tables.recognition.pointers import HOURS, parts
from graphdb_app.sources.tables.states import is_dropped, status_of, unknown_states
from graphdb_app.sources.tables.table import Table

_AMOUNT = r"([0-9]+(?:[.,][0-9]+)?) ?(mo[a-z]*|[mhdw][a-z]*|std|tage?|jours?)\.?\?? ?"


def ids(table: Table) -> pd.Series:
    """Without ids, tasks go by their titles, and a later task of the same title is `Title (2)`."""
    if "id" not in table.found:
        titles, shared = table["title"], table.found.get("assignee", [])
        task = (
            table.grid.cells.drop(columns=shared)
            .groupby(list(table.grid.cells.columns.drop(shared)), dropna=False, sort=False)
            .ngroup()
        )
        nth = task.groupby(titles).rank(method="dense").fillna(1).astype(int)
        return titles.mask(nth > 1, titles + " (" + nth.astype("str") + ")")
    if table.tracker and table.tracker.prefix:
        scope = (table["project"] + "#").fillna("") if "project" in table.tracker.extract else ""
        return (table.tracker.prefix + scope + table["id"]).rename(table["id"].name)
    return table["id"]


def with_status(table: Table, nodes: pd.DataFrame) -> pd.DataFrame:
    """A sheet keeps its own words, unless they say done or dropped in a way that only we would know.

    A tracker's status is always ours. Where the word changes, the file's is in `state`.
    """
    state = values.given(table["status"], except_for="na").reindex(nodes.index)
    tracker = table.tracker

    def ours(word: str) -> str | None:
        if tracker:
            return tracker.status_of(word) or status_of(word)
        status = status_of(word)
        return (
            status if status == "cancelled" or (status == "done" and folded(word) not in FINISHED) else word
        )

    status = state.map({word: ours(word) for word in state.dropna().unique()}).astype("str")
    unknown = [
        word
        for word in state.dropna().unique()
        if not ((tracker and tracker.status_of(word)) or status_of(word))
    ]
    table.lines += unknown_states(unknown, "statuses", "it has a done date")
    if "progress" in table.found:
        status = status.fillna(_by_progress(table))
    done = nodes.get("done", pd.Series(pd.NaT, nodes.index, values.UTC_TIMES))
    if "cancelled" in nodes:
        cancelled = nodes.pop("cancelled")
        status, done = status.mask(cancelled.notna(), "cancelled"), done.fillna(cancelled)
    if tracker:
        status = status.fillna(pd.Series(np.where(done.notna(), "done", "open"), nodes.index))
        done = done.where(status.isin(["done", "cancelled"]))  # a reopened task keeps its date
    reasons = table["resolution"].dropna()
    dropped = values.among(table["resolution"], [each for each in reasons.unique() if is_dropped(each)])
    if tracker:  # some have no resolutions, and people use a label
        labels = table["skills"].dropna()
        marked = [
            cell
            for cell in labels.unique()
            if any(is_dropped(part.rpartition(":")[2]) for part in parts(cell))
        ]
        dropped |= values.among(table["skills"], marked)
    is_open = status.map(
        {word: status_of(word) in ("open", "in progress") for word in status.dropna().unique()}
    )
    status = status.mask(dropped & ~is_open.eq(True), "cancelled")
    return nodes.assign(status=status, done=done, state=state if tracker else state.where(state != status))


def _by_progress(table: Table) -> pd.Series:
    """From a column of ticks, or of shares that are finished."""
    cells = table["progress"]
    ticks = cells.map({cell: truth(cell) for cell in cells.dropna().unique()}).astype(float)
    shares = values.numbers(cells[ticks.isna()], values.Problems(""), table.options.decimal)
    shares = ticks.fillna(shares / (100 if shares.max() > 1 and not cells.str.contains("%").any() else 1))
    status = np.select([shares >= 1, shares > 0], ["done", "in progress"], "open")
    return pd.Series(status, cells.index, "str").where(shares.notna())


def estimates(table: Table) -> pd.Series:
    """In hours where a cell has units, such as `1d 4h` or `2:30`."""
    cells = table["estimate"]
    timed = cells[cells.str.fullmatch(rf"(?i)(?:{_AMOUNT})+|[0-9]+:[0-5][0-9](?::00)?")]
    hours = timed.map({cell: _hours(cell) for cell in timed.unique()}).astype(float)
    plain = table.numbers("estimate", cells.drop(timed.index))
    if table.tracker:  # zero is how they say that nobody has estimated it
        plain = (plain.where(plain > 0) * table.tracker.hours).round(6)
    return pd.concat([hours, plain]).reindex(cells.index)


def _hours(cell: str) -> float:
    if ":" in cell:
        hours, minutes, *_ = cell.split(":")
        return int(hours) + int(minutes) / 60
    return sum(
        float(amount.replace(",", ".")) * (160 if unit.startswith("mo") else HOURS.get(unit[0], 1))
        for amount, unit in re.findall(_AMOUNT, cell.lower())
    )

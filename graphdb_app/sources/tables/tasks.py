"""What is particular to a table of tasks: ids, states and estimates."""

import re
from collections.abc import Callable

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
    state, tracker = values.given(table["status"], except_for="na").reindex(nodes.index), table.tracker

    def known(word: str) -> str | None:
        return (tracker and tracker.status_of(word)) or status_of(word)

    def stored(word: str) -> str | None:
        is_hidden = known(word) == "cancelled" or (known(word) == "done" and folded(word) not in FINISHED)
        return known(word) if tracker or is_hidden else word

    unknown = [word for word in state.dropna().unique() if not known(word)]
    table.lines += unknown_states(unknown, "statuses", "it has a done date")
    status = _by_word(state, stored, "str")
    if "progress" in table.found:
        status = status.fillna(_by_progress(table))
    done = nodes["done"] if "done" in nodes else table.dates("done")
    if "cancelled" in nodes:
        cancelled = nodes.pop("cancelled")
        status, done = status.mask(cancelled.notna(), "cancelled"), done.fillna(cancelled)
    if tracker:
        status = status.fillna(pd.Series(np.where(done.notna(), "done", "open"), nodes.index))
        done = done.where(status.isin(["done", "cancelled"]))  # a reopened task keeps its date
    if tracker or "resolution" in table.found:
        is_open = _by_word(status, lambda word: status_of(word) in ("open", "in progress"), bool)
        status = status.mask(_was_dropped(table) & ~is_open, "cancelled")
    return nodes.assign(status=status, done=done, state=state if tracker else state.where(state != status))


def _by_word(cells: pd.Series, meaning: Callable[[str], object], dtype: object) -> pd.Series:
    codes, words = pd.factorize(cells)
    return pd.Series([*map(meaning, words), None], dtype=dtype).iloc[codes].set_axis(cells.index)


def _was_dropped(table: Table) -> pd.Series:
    """By the resolution; or, as some trackers have none, by a label."""

    def by_labels(cell: str) -> bool:
        return bool(table.tracker) and any(is_dropped(label.rpartition(":")[2]) for label in parts(cell))

    return _by_word(table["resolution"], is_dropped, bool) | _by_word(table["skills"], by_labels, bool)


def _by_progress(table: Table) -> pd.Series:
    """From a column of ticks, or of shares that are finished."""
    cells = table["progress"]
    ticks = _by_word(cells, truth, float)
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

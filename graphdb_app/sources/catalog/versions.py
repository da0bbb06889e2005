"""A new version of a source: which way it joins the saved one, and whether it looks damaged."""

from collections.abc import Callable

from graphdb_app.base.tables import Tables
from graphdb_app.facts.work import UNLISTED
from graphdb_app.sources.catalog.saved import Source, size
from graphdb_app.sources.formats import TABLE
from graphdb_app.sources.merge import history
from graphdb_app.sources.merge.records import is_event
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Line

Join = Callable[[Tables, Tables], Tables]
WHOLE = ("git", "msproject")
"""Exports that hold everything each time, so that what one lacks was removed on purpose."""
EVENT_LISTS = (TABLE, "edgelist", "gephi")
SMALLEST_SHARE, FEW_ROWS = 0.5, 4
"""Unattended, a source must keep this share of its rows, or all but a few."""


def join_for(format: str | None, tables: Tables, accumulate: bool | None, old: Source | None) -> Join | None:
    """None for a source whose saved tables mirror it. `format` is None for what is no file."""
    if accumulate is not None or format is None:
        return history.by_record if accumulate else None
    if "record" in tables.edges:
        return None if format in WHOLE else history.by_record
    is_dated = (is_event(tables.edges) & tables.edges["time"].notna()).any()
    # A version without dates, or without rows, covers no period, and must not cost the list its history.
    was_dated = old is not None and not old.nodes and bool(old.latest or not size(tables))
    return history.by_period if format in EVENT_LISTS and (is_dated or was_dated) else None


def earlier(saved: Tables, new: Tables, same_file: bool, options: SourceOptions) -> Tables:
    """What of the saved tables a new reading is joined with."""
    if options.ignore:
        # A header need not be its property's name, but ignoring it takes that property out of the reading.
        lost = history.columns(history.latest(saved), filled=True) if same_file else []
        saved = history.without_columns(saved, {*options.ignore, *lost} - set(history.columns(new)))
    # The same file, perhaps read another way, replaces all that it gave before.
    return history.kept(saved) if same_file else saved


def is_much_smaller(old: Source, new: Source, join: Join | None) -> bool:
    """An export or a list that has moved on may be of any size, since what it had stays."""
    has_moved_on = join is history.by_period and (new.newest or 0) > (old.newest or 0)
    if new.rows and (join is history.by_record or has_moved_on):
        return False
    return new.rows < max(min(SMALLEST_SHARE * old.rows, old.rows - FEW_ROWS), min(old.rows, 1))


def kept_lines(tables: Tables) -> list[Line]:
    """For the summary: what stays though the file no longer has it."""
    kept = history.kept(tables)
    if not size(kept):
        return []
    counts = {f"{label} nodes": len(table) for label, table in kept.nodes.items()} | {
        "events": len(kept.edges)
    }
    lines: list[Line] = [
        ("kept", count, f"{what} from earlier versions; --no-accumulate drops them")
        for what, count in counts.items()
        if count
    ]
    tasks = kept.nodes.get("Task")
    if tasks is not None and "status" in tasks and (unlisted := int((tasks["status"] == UNLISTED).sum())):
        lines.append(("kept", unlisted, f"tasks that were open, and now have the status {UNLISTED}"))
    return lines

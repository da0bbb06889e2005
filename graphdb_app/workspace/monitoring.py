"""`status` and `runs`."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import pandas as pd

from graphdb_app.base.times import day
from graphdb_app.config import Config
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import GraphdbError, unknown
from graphdb_app.store import census
from graphdb_app.store.runs import Run, read_runs
from graphdb_app.store.state import read_state
from graphdb_app.workspace.server import how_to_connect

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog

Line = tuple[str, str, Any]
RUN_COLUMNS = ["id", "started", "analysis", "state", "current", "seconds", "detail"]


def status(self: Engine, *, check: bool = False) -> pd.DataFrame:
    """The server, counts, sources and last runs. A stopped server is left stopped.

    With `check`, rows of section "problem" say what is stale; there are none when all is well.
    """
    catalog = self.files.catalog()
    if self.is_local and not self.server.address:
        lines = [("server", "state", "stopped; any command that needs it starts it"), *_source_lines(catalog)]
        lines += [("problem", "", "The server is not running.")] * check
    else:
        lines = self.reading(lambda session: list(_status_lines(self, session, catalog, check)))
    return pd.DataFrame(lines, columns=["section", "name", "value"])


def runs(self: Engine, id: str | None = None, *, top: int = 20) -> pd.DataFrame:
    """The latest runs; or one run's settings, steps, times, counts, backtest and error."""

    def read(session: Session) -> list[Run]:
        session.warn_if_outdated()
        return read_runs(session.database)

    self.require_database()
    runs = self.reading(read)
    if id is None:
        rows = [
            (r.id, r.started, r.analysis, r.state, r.current, sum(r.timings.values()), _detail(r))
            for r in runs
        ]
        return pd.DataFrame(rows[: top or None], columns=RUN_COLUMNS)
    run = next((run for run in runs if id in (run.id, run.analysis)), None)
    if run is None:
        raise unknown("run", id, {name for run in runs for name in (run.id, run.analysis)})
    return pd.DataFrame(_run_lines(run), columns=["section", "name", "value"])


def _status_lines(engine: Engine, session: Session, catalog: "Catalog", check: bool) -> Iterator[Line]:
    database = session.database
    yield "server", "state", "running"
    yield "server", "version", census.server_version(database)
    if engine.is_local:
        yield from (("server", name, value) for name, value in how_to_connect(engine).items())
    elif engine.address:
        yield "server", "address", engine.address.uri
    yield from _source_lines(catalog)
    for section, counts in zip(("nodes", "relationships"), census.counts(database), strict=True):
        yield from ((section, name, count) for name, count in counts.items())
    runs = read_runs(database)
    last_sync = next((run for run in runs if run.analysis == "sync"), None)
    for run in (run for run in runs if run.current or run is last_sync):
        error = f"; {run.error}" if run.error else ""
        yield "runs", run.analysis, f"{run.state}, {run.started:%Y-%m-%d %H:%M} UTC{error}"
    problems = [*_unfinished(session, runs), *(_staleness(session, catalog, last_sync) if check else ())]
    yield from (("problem", "", problem) for problem in problems)


def _unfinished(session: Session, runs: list[Run]) -> Iterator[str]:
    if read_state(session.database).unfinished:
        yield "A load has not finished. If none is under way, `sync` finishes it."
    else:
        session.warn_if_outdated()
    for run in runs:
        if run.current and run.state != "done":
            yield f"The results of {run.analysis} are partly written. If nothing is writing them, run `sync`."


def _staleness(session: Session, catalog: "Catalog", last_sync: Run | None) -> Iterator[str]:
    from graphdb_app.sources.live.freshness import out_of_date

    now, config = datetime.now(UTC), session.files.config
    try:
        refreshed = catalog.refreshed()
    except GraphdbError as error:
        yield str(error)
        return
    unread = {outcome.source: "\n".join(outcome.notes) for outcome in refreshed.stale}
    yield from (unread | out_of_date(catalog)).values()
    for name, source in catalog.sources.items() if config.silent_after else ():
        if (
            source.newest
            and config.silent_after
            and now.timestamp() - source.newest > config.silent_after.total_seconds()
        ):
            yield f"The newest event of {name} is from {day(source.newest)}."
    if last_sync is None:
        yield "There has been no sync."
    elif last_sync.state == "failed":
        yield f"The last sync failed: {last_sync.error}"
    elif last_sync.state == "done" and last_sync.details.get("loaded") != read_state(session.database).loaded:
        yield "Data was loaded after the last sync, so the results are out of date."
    elif limit := _longest_gap(config, last_sync.started):
        if now - last_sync.started > limit:
            yield f"The last sync began at {last_sync.started:%Y-%m-%d %H:%M} UTC, too long ago."
    elif refreshed.digest != catalog.digest:
        yield "The sources have changed since the last sync."


def _longest_gap(config: Config, last: datetime) -> timedelta | None:
    """`stale_after`, or else until two scheduled runs have been missed."""
    from graphdb_app.sync.schedule import next_run

    schedule = config.schedule
    if config.stale_after or not (schedule.every or schedule.cron):
        return config.stale_after
    first = next_run(schedule, last, last)
    return next_run(schedule, first, first) - last


def _source_lines(catalog: "Catalog") -> Iterator[Line]:
    from graphdb_app.sources.live.freshness import unfetched

    failed = unfetched(catalog)
    for name, source in catalog.sources.items():
        newest = "undated" if source.newest is None else f"newest event {day(source.newest)}"
        yield (
            "sources",
            name,
            f"{source.format}, {newest}" + ", stale" * (not failed.keys().isdisjoint(source.entries)),
        )


def _detail(run: Run) -> str:
    steps = [f"{step['step']} {step['state']}" for step in run.details.get("steps", ())]
    return run.error or ", ".join(steps or (f"{name} ({count:,})" for name, count in run.written.items()))


def _run_lines(run: Run) -> Iterator[Line]:
    for name in ("id", "analysis", "started", "state", "current", "graph", "input_hash", "error"):
        if (value := getattr(run, name)) is not None:
            yield "run", name, value
    for section, values in {
        "settings": run.settings,
        "seconds": run.timings,
        "written": run.written,
        **run.details,
    }.items():
        if isinstance(values, dict):
            yield from (
                (section, name, value) for name, value in values.items() if value not in (None, [], {})
            )
        elif isinstance(values, list) and values and all(isinstance(row, dict) and row for row in values):
            for row in values:
                first, *rest = row
                yield section, row[first], {key: row[key] for key in rest}
        else:
            yield "details", section, values

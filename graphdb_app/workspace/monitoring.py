"""`status` and `runs`."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import pandas as pd

from graphdb_app.base.times import day
from graphdb_app.errors import GraphdbError, unknown
from graphdb_app.store import census
from graphdb_app.store.runs import Run, read_runs
from graphdb_app.store.state import read_state
from graphdb_app.workspace.loading import Loading
from graphdb_app.workspace.server import Serving

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog

Line = tuple[str, str, Any]
RUN_COLUMNS = ["id", "started", "analysis", "state", "current", "seconds", "detail"]


class Monitoring(Loading, Serving):
    def status(self, *, check: bool = False) -> pd.DataFrame:
        """The server, counts, sources and last runs. A stopped server is left stopped.

        With `check`, rows of section "problem" say what is stale; there are none when all is well.
        """
        catalog = self._catalog()
        running = not self.is_local or self.server.address is not None
        lines = [*self._server_lines(running), *_source_lines(catalog)]
        problems: list[str] = []
        if running:
            nodes, relationships = census.counts(self._database)
            runs = read_runs(self._database)
            lines += [("nodes", label, count) for label, count in nodes.items()]
            lines += [("relationships", type, count) for type, count in relationships.items()]
            last_sync = next((run for run in runs if run.analysis == "sync"), None)
            shown = [run for run in runs if run.current or run is last_sync]
            lines += [
                ("runs", run.analysis, f"{run.state}, {run.started:%Y-%m-%d %H:%M} UTC; {_detail(run)}")
                for run in shown
            ]
            problems += self._unfinished(runs)
            problems += self._staleness(catalog, last_sync) if check else ()
        elif check:
            problems.append("The server is not running.")
        lines += [("problem", "", problem) for problem in problems]
        return pd.DataFrame(lines, columns=["section", "name", "value"])

    def runs(self, id: str | None = None, *, top: int = 20) -> pd.DataFrame:
        """The latest runs; or one run's settings, steps, times, counts, backtest and error."""
        runs = read_runs(self._database)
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

    def _server_lines(self, running: bool) -> Iterator[Line]:
        if not running:
            yield "server", "state", "stopped; any command that needs it starts it"
            return
        yield "server", "state", "running"
        yield "server", "version", census.server_version(self._database)
        if self.is_local:
            yield from (("server", name, value) for name, value in self._how_to_connect().items())
        elif self._address:
            yield "server", "address", self._address.uri

    def _unfinished(self, runs: list[Run]) -> Iterator[str]:
        state = read_state(self._database)
        if state.labels and state.loaded is None:
            yield "A load has not finished. If none is under way, `sync` finishes it."
        for run in runs:
            if run.current and run.state != "done":
                yield f"The results of {run.analysis} are partly written. If nothing is writing them, run `sync`."

    def _staleness(self, catalog: "Catalog", last_sync: Run | None) -> Iterator[str]:
        now, config = datetime.now(UTC), self.config
        try:
            refreshed = catalog.refreshed()
        except GraphdbError as error:
            yield str(error)
            return
        yield from ("\n".join(outcome.notes) for outcome in refreshed.stale)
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
        elif (
            last_sync.state == "done" and last_sync.details.get("loaded") != read_state(self._database).loaded
        ):
            yield "Data was loaded after the last sync, so the results are out of date."
        elif limit := self._longest_gap(last_sync.started):
            if now - last_sync.started > limit:
                yield f"The last sync began at {last_sync.started:%Y-%m-%d %H:%M} UTC, too long ago."
        elif refreshed.digest != catalog.digest:
            yield "The sources have changed since the last sync."

    def _longest_gap(self, last: datetime) -> timedelta | None:
        """`stale_after`, or else until two scheduled runs have been missed."""
        from graphdb_app.sync.schedule import next_run

        schedule = self.config.schedule
        if self.config.stale_after or not (schedule.every or schedule.cron):
            return self.config.stale_after
        first = next_run(schedule, last, last)
        return next_run(schedule, first, first) - last


def _source_lines(catalog: "Catalog") -> Iterator[Line]:
    for name, source in catalog.sources.items():
        newest = "undated" if source.newest is None else f"newest event {day(source.newest)}"
        yield "sources", name, f"{source.format}, {newest}"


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

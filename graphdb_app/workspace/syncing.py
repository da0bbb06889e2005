"""`sync` and `forget`."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.base.cluster import connected
from graphdb_app.config import Schedule, read_config, validated
from graphdb_app.errors import GraphdbError, InputError, Unanswerable
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import find
from graphdb_app.graph.selection import NO_GRAPH, Selection
from graphdb_app.store import publish
from graphdb_app.store.failures import ConnectionLost
from graphdb_app.store.load_nodes import erase
from graphdb_app.store.runs import Run, read_runs, save_run
from graphdb_app.store.state import read_state
from graphdb_app.sync import analyses, snapshots
from graphdb_app.workspace.asking import Batch
from graphdb_app.workspace.querying import Querying
from graphdb_app.workspace.reporting import Reporting

log = logging.getLogger(__name__)
STEP_COLUMNS = ["step", "state", "seconds", "detail"]


class Syncing(Reporting, Querying):
    def sync(self, *, threads: int | None = None, cluster: str | None = None) -> pd.DataFrame:
        """Reread the sources, run the analyses whose input has changed, and store their results. A row per step.

        A step that fails does not stop the others; the first failure is raised at the end.
        """
        steps, columns = self._checked_steps()
        if self.is_local and not (self.server.home.exists() or self.config.source):
            raise InputError(NO_GRAPH)
        with connected(cluster):
            return self._writing("sync", partial(self._sync, steps, columns, threads))

    def keep_in_sync(
        self,
        *,
        every: str | timedelta | None = None,
        cron: str | None = None,
        timezone: str | None = None,
        threads: int | None = None,
        cluster: str | None = None,
    ) -> None:
        """Sync on this schedule, or on graphdb.toml's, until interrupted. Each run rereads graphdb.toml."""
        from graphdb_app.sync.schedule import keep_running

        given = {"every": every, "cron": cron} if every or cron else self.config.schedule.model_dump()
        schedule = validated(Schedule, {**given, "timezone": timezone or self.config.schedule.timezone})
        if not (schedule.every or schedule.cron):
            raise InputError("There is no schedule: give --every or --cron, or [schedule] in graphdb.toml.")
        self._checked_steps()  # a mistake ends the command now, and not each run

        def job() -> None:
            self.close()
            self.config = read_config(self.folder)
            self.sync(threads=threads, cluster=cluster)

        keep_running(schedule, job)

    def forget(self, id: str) -> pd.DataFrame:
        """Erase a person from the workspace and the graph for good, and compute all results anew.

        Returns the places that may still hold them.
        """
        steps, columns = self._checked_steps()
        graph = self._nodes()
        person = graph.nodes["id"].iloc[find(graph, id, PERSON)]

        def action() -> list[str]:
            # Results go first, since their reasons name people; the node last, so that `forget` can be repeated.
            had_results = bool(read_runs(self._database, only_current=True))
            self.clean()
            catalog = self._catalog().forgetting(person)
            self._store(catalog)
            erase(self._database, PERSON, person)
            log.info("The person is erased, and will be left out of later loads.")
            if had_results:
                self._sync(steps, columns, threads=None)
            return [source.path for source in catalog.sources.values() if source.path]

        places = [(path, "a source file: it is never changed") for path in self._writing("forget", action)]
        places += [
            (
                "backups, exports and reports",
                "those made before now; restoring a backup brings the person back",
            ),
            (
                str(self.server.home) if self.is_local else "the Neo4j server",
                "logs and freed space, until reused",
            ),
            ("free text", "such as a task's title, where someone typed the name"),
        ]
        return pd.DataFrame(places, columns=["may still hold them", "note"])

    def _checked_steps(self) -> tuple[list[analyses.Step], set[str]]:
        """The analyses, and the relationship properties that they read."""
        steps = analyses.steps(self.config, self)
        with self._in_batch(dry=True) as batch:
            for number, step in enumerate(steps, 1):
                try:
                    step.call(**step.options)
                except InputError as error:
                    raise analyses.mistake(number, error) from None
        return steps, batch.columns

    def _sync(self, steps: list[analyses.Step], columns: set[str], threads: int | None) -> pd.DataFrame:
        for earlier in read_runs(self._database, only_running=True):  # we hold the lock, so it is not running
            earlier.state, earlier.error = "failed", "It was interrupted."
            save_run(self._database, earlier)
        run = Run("sync", details={"steps": []})
        save_run(self._database, run)
        failures: list[GraphdbError] = []

        def attempt(name: str, work: Callable[[], tuple[str, str]]) -> None:
            began = time.perf_counter()
            try:
                state, detail = work()
            except ConnectionLost:
                raise
            except GraphdbError as error:
                failures.append(error)
                state, detail = "failed", str(error)
            seconds = round(time.perf_counter() - began, 2)
            facts = dict(zip(STEP_COLUMNS, (name, state, seconds, detail), strict=True))
            run.details["steps"].append(facts)
            log.info(f"{name}: {state} ({seconds:.1f} s).", extra={"facts": facts})

        try:
            attempt("load", partial(self._reload, run))
            if run.details.get("loaded") or not failures:  # else the graph may be half loaded
                with self._in_batch(columns=columns) as batch:
                    for step in steps:
                        attempt(step.name, partial(self._analyse, step, threads, batch))
                    with suppress(InputError):  # the analyses have said what is wrong with such a graph
                        snapshots.keep(self._state / "snapshots", self._select(Selection(), "people"))
                    if self.config.report:
                        attempt(
                            "report", partial(self._refresh_report, self.folder / self.config.report, run)
                        )
            self._mention_duplicates()
            if failures:
                raise failures[0]
            run.state = "done"
        except BaseException as error:
            run.state, run.error = "failed", str(error) or "It was stopped."
            raise
        finally:
            run.timings = {"total": sum(each["seconds"] for each in run.details["steps"])}
            with suppress(ConnectionLost):
                save_run(self._database, run)
        return pd.DataFrame(run.details["steps"], columns=STEP_COLUMNS)

    def _reload(self, run: Run) -> tuple[str, str]:
        before = self._catalog()
        catalog, state = before.refreshed(), read_state(self._database)
        if not (catalog.sources or before.sources or catalog.stale):
            run.details["loaded"] = state.loaded
            return "skipped", "This workspace has no sources; the database is analysed as it is."
        changes: dict[str, Any] = {}
        if catalog.digest != state.loaded:
            changes = self._store(catalog)
        elif catalog.index != before.index:
            catalog.save()
        run.details |= {"loaded": catalog.digest, "changes": changes}
        problems = {outcome.source: "\n".join(outcome.notes) for outcome in catalog.stale}
        if never_read := [problem for name, problem in problems.items() if name not in catalog.index.sources]:
            raise InputError("\n".join(never_read))
        for problem in problems.values():
            log.warning(problem)
        summary = [f"{count:,} {change}" for change, count in changes.items()]
        summary += [f"kept the last good tables of {name}" for name in problems]
        return "stale" if problems else "done" if changes else "unchanged", ", ".join(summary)

    def _analyse(self, step: analyses.Step, threads: int | None, batch: Batch) -> tuple[str, str]:
        began = datetime.now(UTC)
        try:
            step.call(write=True, **{"threads": threads, **step.options})
        except Unanswerable as reason:
            if not step.optional:
                raise
            publish.retract(self._database, step.name)
            return "skipped", str(reason)
        written = ", ".join(f"{name} ({count:,})" for name, count in batch.runs[-1].written.items())
        return "unchanged" if batch.runs[-1].started < began else "done", written

    def _refresh_report(self, file: Path, run: Run) -> tuple[str, str]:
        if file.exists() and all(step["state"] in ("unchanged", "skipped") for step in run.details["steps"]):
            return "unchanged", str(file)
        return "done", str(self.report(file))

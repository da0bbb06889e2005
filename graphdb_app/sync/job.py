"""One sync: reread the sources, bring every stored result up to date, and rewrite the report."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pandas as pd

from graphdb_app.base import notes, parallel
from graphdb_app.catalogue import Needs
from graphdb_app.engine import local_files, snapshots
from graphdb_app.engine.asking import mention_duplicates, respond
from graphdb_app.engine.session import Session, columns_for
from graphdb_app.engine.warming import warm
from graphdb_app.errors import GraphdbError, InputError, Unanswerable
from graphdb_app.graph.selection import Selection
from graphdb_app.sources.catalog.saved import read_index
from graphdb_app.sources.live.freshness import out_of_date
from graphdb_app.store import publish, vectors
from graphdb_app.store.failures import ConnectionLost
from graphdb_app.store.runs import Run, read_runs, save_run
from graphdb_app.store.state import read_state
from graphdb_app.sync import erasure, steps
from graphdb_app.sync.digest import rewrite_digest
from graphdb_app.sync.loading import store
from graphdb_app.sync.steps import Step

log = logging.getLogger(__name__)

STEP_COLUMNS = ["step", "state", "seconds", "detail"]
Outcome = tuple[str, str]
"""A step's state and detail."""


@dataclass
class Job:
    """The session holds the write lock."""

    session: Session
    configured: list[Step]
    threads: int | None = None
    full: bool = False
    """Nothing that an earlier sync found is trusted or reused."""
    run: Run = field(default_factory=lambda: Run("sync", details={"steps": []}))
    failures: list[GraphdbError] = field(default_factory=list)
    """A step that fails does not stop the others."""

    def sync(self) -> pd.DataFrame:
        """A row per step. The first failure is raised at the end."""
        database, run = self.session.database, self.run
        for earlier in read_runs(database, only_running=True):  # we hold the lock, so it is not running
            earlier.state, earlier.error = "failed", "It was interrupted."
            save_run(database, earlier)
        save_run(database, run)
        try:
            if self.full:
                publish.outdate(database)
                self.session.files.drop_derived(snapshots=False)
            self._attempt("load", self._reload)
            if not read_state(database).unfinished and (run.details.get("loaded") or not self.failures):
                self.refresh()
                self._get_ready()
            mention_duplicates(read_index(self.session.files.path).duplicates)
            if self.failures:
                raise self.failures[0]
        except BaseException as error:
            run.error = str(error) or "It was stopped."
            raise
        finally:
            with suppress(ConnectionLost):
                self.record()
        return pd.DataFrame(run.details["steps"], columns=STEP_COLUMNS)

    def record(self) -> None:
        self.run.state = "failed" if self.run.error else "done"
        self.run.timings = {"total": sum(each["seconds"] for each in self.run.details["steps"])}
        save_run(self.session.database, self.run)

    def refresh(self) -> None:
        """All that is derived from the graph. After an erasure, nothing of it stays that could not be made anew."""
        session, erased = self.session, erasure.pending(self.session.files)
        stored = steps.stored(read_runs(session.database, only_current=True))
        if erased:
            erasure.drop_derived(session, erased)
        every = [step.with_threads(self.threads) for step in (*self.configured, *stored)]
        needed = (columns_for(step.request.common, step.request.asked.needs()) for step in every)
        session.share_pull({name for columns in needed for name in columns})
        session.sync_runs = done = list[Run]()
        for step in every:
            if not (step.run and self._is_replaced(step.run, done, cleaned=erased == "sources")):
                self._attempt(step.name, partial(self._analyse, step, done))
        if erased:
            fresh = {run.id for run in done}
            current = read_runs(session.database, only_current=True)
            publish.retract(session.database, [run for run in current if run.id not in fresh])
        self._snapshot(erased)
        if session.files.config.report:
            self._attempt("report", partial(self._report, session.files.config.report, erased))
        if session.files.config.digest:
            self._attempt("digest", partial(rewrite_digest, session))
        if erased:
            erasure.mark(session.files, "server")

    def _get_ready(self) -> None:
        """For the questions that follow, and for the next sync."""
        database, done = self.session.database, self.session.sync_runs or []
        with parallel.threads(self.threads):
            warm(self.session)
            for run in done:
                if run.types and run.mark == run.id and run.started > self.run.started:
                    # The server's own commits for new names have voided its check, which the next sync would pay for.
                    publish.is_whole(database, run, done)
        self.await_indexes()

    def await_indexes(self) -> None:
        """The server builds them while the later steps run. What is left of the wait counts towards their step."""
        for run in self.session.sync_runs or ():
            for name in (name for name, total in run.checksums.items() if total["kind"] == "vectors"):
                began = time.perf_counter()
                vectors.await_indexes(self.session.database, name)
                step = next(each for each in self.run.details["steps"] if each["step"] == run.analysis)
                step["seconds"] = round(step["seconds"] + time.perf_counter() - began, 2)

    def _attempt(self, name: str, work: Callable[[], Outcome]) -> None:
        began = time.perf_counter()
        try:
            state, detail = work()
        except ConnectionLost:
            raise
        except GraphdbError as error:
            self.failures.append(error)
            state, detail = "failed", str(error)
        seconds = round(time.perf_counter() - began, 2)
        facts = dict(zip(STEP_COLUMNS, (name, state, seconds, detail), strict=True))
        self.run.details["steps"].append(facts)
        log.info(f"{name}: {state} ({seconds:.1f} s).", extra={"facts": facts})

    def _reload(self) -> Outcome:
        before = self.session.files.catalog()
        catalog, state = before.refreshed(), read_state(self.session.database)
        half_unloaded = state.unfinished and not state.sources
        if not (catalog.sources or before.sources or catalog.stale or half_unloaded):
            self.session.whole_state()
            self.run.details["loaded"] = state.loaded
            return "skipped", "This workspace has no sources; the database is analysed as it is."
        changes: dict[str, Any] = {}
        if self.full or catalog.digest != state.loaded:
            changes = store(self.session, catalog, full=self.full)
        elif catalog.index != before.index:
            catalog.save()
        self.run.details |= {"loaded": catalog.digest, "changes": changes}
        unread = {outcome.source: "\n".join(outcome.notes) for outcome in catalog.stale}
        problems = unread | out_of_date(catalog)
        if never_read := [problems[name] for name in unread if name not in catalog.index.sources]:
            raise InputError("\n".join(never_read))
        for problem in problems.values():
            notes.warn(problem)
        summary = [f"{count:,} {change}" for change, count in changes.items()]
        summary += [f"kept the last good tables of {name}" for name in unread]
        summary += [f"{name} is out of date" for name in problems if name not in unread]
        return "stale" if problems else "done" if changes else "unchanged", ", ".join(summary)

    def _is_replaced(self, run: Run, done: list[Run], cleaned: bool) -> bool:
        """Whether an earlier step has seen to a stored result."""
        if any(run.asks_the_same(each) for each in done):
            return True
        return not cleaned and run.id not in {
            each.id for each in read_runs(self.session.database, only_current=True)
        }

    def _analyse(self, step: Step, done: list[Run]) -> Outcome:
        database, began = self.session.database, datetime.now(UTC)
        try:
            asked = local_files.opened(step.request.asked, self.session.files)
            # A question's notes are for whoever asks it.
            with notes.collecting(logging.INFO if log.isEnabledFor(logging.DEBUG) else logging.WARNING):
                respond(self.session, replace(step.request, asked=asked))
        except InputError as error:
            if step.origin == "configured" or (
                step.origin == "default" and not isinstance(error, Unanswerable)
            ):
                raise
            current = read_runs(database, only_current=True)
            if step.run is None:
                publish.retract(database, [run for run in current if run.analysis == step.name])
                return "skipped", str(error)
            publish.retract(database, [run for run in current if run.id == step.run.id])
            if not isinstance(error, publish.Overlap):
                # Not in the detail, which is stored: it may name someone who was just forgotten.
                log.warning(f"The stored result of {step.name} is removed. {error}")
            return "skipped", "It can no longer be repeated, so its stored result is removed."
        written = ", ".join(f"{name} ({count:,})" for name, count in done[-1].written.items())
        return "unchanged" if done[-1].started < began else "done", written

    def _snapshot(self, erased: erasure.Reach | None) -> None:
        files = self.session.files
        try:
            people = self.session.facts(Selection(), Needs("people")).graph
        except InputError:  # the analyses have said what is wrong with such a graph
            if erased:
                files.drop_derived()
            return
        files.create_state()
        if erased:
            snapshots.restrict(files.snapshots, people)
        snapshots.keep(files.snapshots, people)

    def _report(self, name: str, erased: erasure.Reach | None) -> Outcome:
        from graphdb_app.report import writing

        file = self.session.files.path / name
        quiet = all(step["state"] in ("unchanged", "skipped") for step in self.run.details["steps"])
        if file.exists() and quiet and not erased:
            return "unchanged", str(file)
        save_run(self.session.database, self.run)  # the page tells of a source that could not be read
        try:
            writing.write_report(self.session, file, Selection(), writing.privacy_of(file))
        except InputError as error:
            if erased or isinstance(error, Unanswerable):
                writing.empty_report(file)
            if not isinstance(error, Unanswerable):
                raise
            return "skipped", str(error)
        return "done", str(file)


def finish_erasure(session: Session) -> None:
    """Outside a sync. The data is gone by now, so a result that cannot be made anew is only a warning."""
    if not erasure.pending(session.files):
        return
    synced = any(run.analysis == "sync" for run in read_runs(session.database))
    job = Job(session, [])
    try:
        job.configured = steps.configured(session.files.config) if synced else []
    except InputError as mistake:
        job.failures.append(mistake)
    job.refresh()
    job.await_indexes()
    for failure in job.failures:
        notes.warn(f"Not every result could be computed anew. {failure}")
    if synced:
        job.run.error = str(job.failures[0]) if job.failures else None
        job.run.details["loaded"] = read_state(session.database).loaded
        job.record()

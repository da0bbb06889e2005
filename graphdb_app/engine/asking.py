"""The path that every question takes: check its options, pull, select, compute and, when asked, store."""

import hashlib
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import pandas as pd
from pydantic import PositiveInt

from graphdb_app.base import cluster, models, notes, parallel
from graphdb_app.base.revision import revision
from graphdb_app.catalogue import Question
from graphdb_app.catalogue.checking import checked
from graphdb_app.config import validated
from graphdb_app.engine import local_files, sizing
from graphdb_app.engine.core import Engine
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.engine.session import Session
from graphdb_app.engine.unmapped import mapping_advised
from graphdb_app.errors import InputError
from graphdb_app.facts.core import Facts
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.dispatch import answer
from graphdb_app.sources.catalog.behind import far_behind
from graphdb_app.sources.catalog.saved import read_index
from graphdb_app.store.publish import is_whole, publish
from graphdb_app.store.runs import Run, as_stored, read_runs, save_run
from graphdb_app.store.state import read_state

log = logging.getLogger(__name__)


class Common(Selection):
    """What every question takes, beside its own options."""

    write: bool = False
    threads: PositiveInt | None = None
    cluster: str | None = None
    """The address of a Dask scheduler."""

    @property
    def selection(self) -> dict[str, Any]:
        """The part of it that was chosen."""
        return self.model_dump(include=set(Selection.model_fields), exclude_defaults=True)


@dataclass(frozen=True)
class Request:
    asked: Question
    common: Common

    @classmethod
    def of(cls, question: type[Question], options: Mapping[str, Any]) -> "Request":
        """From the keywords of the question's Python method."""
        own = {each.name for each in question.parameters()}
        common = validated(Common, {key: value for key, value in options.items() if key not in own})
        return cls(checked(question, {key: options[key] for key in own & options.keys()}), common)


def ask(engine: Engine, request: Request) -> pd.DataFrame:
    """The answer's rows, with its details and its `notes` in their `attrs`."""
    request = replace(request, asked=local_files.opened(request.asked, engine.files))
    engine.require_database()
    with notes.collecting() as made:
        index = read_index(engine.folder)
        mention_duplicates(index.duplicates)
        if not (request.common.sources or request.common.until) and (behind := far_behind(index)):
            notes.note(behind)
        if request.common.write:
            found = engine.writing(request.asked.declared.analysis, lambda session: respond(session, request))
        else:
            found = engine.reading(lambda session: respond(session, request))
    rows = found.rows.copy(deep=False)  # they may be kept ones, which the caller must not be able to change
    rows.attrs = {**rows.attrs, **deepcopy(found.details), "notes": list(made)}
    return rows


def respond(session: Session, request: Request) -> Answer:
    """In a sync, a question whose input is unchanged is not computed again, and gives no rows."""
    asked, common = request.asked, request.common
    with (
        parallel.threads(common.threads),
        cluster.connected(common.cluster),
        _left_out_explained(session, asked),
        mapping_advised(session),
    ):
        if asked.declared.needs is None:
            found: Answer = resolve_name(f"graphdb_app.{asked.declared.answer}")(session, asked, common)
            return found
        if session.sync_runs is not None:
            session.cache.make_room()
        began = time.perf_counter()
        facts = replace(session.facts(common, asked.needs()), storing=common.write)
        run = Run(
            asked.declared.analysis,
            graph=facts.graph.summary(),
            timings={"pull": time.perf_counter() - began},
        )
        if common.write:
            run.settings = as_stored({**vars(asked), **common.selection})
            run.settings.pop("out", None)
            run.input_hash, run.loaded = _input_hash(facts), read_state(session.database).loaded
        if session.sync_runs is not None and (same := _already_stored(session, run)):
            session.sync_runs.append(same)
            return Answer(pd.DataFrame())
        found = _computed(session, request, facts, run)
        if common.write:
            _store(session, run, found)
    local_files.save(asked, found.rows, session.files)
    return found


def mention_duplicates(count: int) -> None:
    if count:
        notes.warn(f"{count:,} people are probably in the graph twice: `graphdb-app people duplicates`.")


def _computed(session: Session, request: Request, facts: Facts, run: Run) -> Answer:
    asked, common = request.asked, request.common
    sizing.make_room(run.analysis, facts.graph, asked.declared.bytes_per_item)
    log.debug(f"{run.analysis}: {run.graph}.")
    store = SavedModels.of(session, common.selection, run, storing=common.write)
    began = time.perf_counter()
    with models.kept_in(store):
        found = answer(facts, asked)
    run.timings["compute"], run.details = time.perf_counter() - began, found.details
    return found


def _store(session: Session, run: Run, found: Answer) -> None:
    if not found.stored:
        raise InputError(f"This use of {run.analysis} has nothing to store; leave out --write.")
    beside, in_sync = session.sync_runs or (), session.sync_runs is not None
    publish(session.database, run, found.stored, beside, in_sync=in_sync, copies=session.files.models)
    if session.sync_runs is not None:
        session.sync_runs.append(run)


def _already_stored(session: Session, run: Run) -> Run | None:
    current = read_runs(session.database, only_current=True)
    for stored in current:
        if (
            stored.asks_the_same(run)
            and stored.input_hash == run.input_hash
            and is_whole(session.database, stored, current)
        ):
            if stored.loaded != run.loaded:
                stored.loaded = run.loaded
                save_run(session.database, stored)
            return stored
    return None


def _input_hash(facts: Facts) -> str:
    from graphdb_app.facts import presence

    inputs = revision(), facts.graph.digest, list(facts.adverse), presence.fingerprint(facts.work)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


@contextmanager
def _left_out_explained(session: Session, asked: Question) -> Iterator[None]:
    """An error about a column that `load` left out says how to store it."""
    try:
        yield
    except InputError as error:
        if advice := local_files.how_to_keep(asked, str(error), session.files):
            raise type(error)(f"{error}\n{advice}") from None
        raise

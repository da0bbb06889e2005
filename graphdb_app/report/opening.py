"""From the database to a `Study`: the selection, its privacy, and what is known against the data."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from graphdb_app.base import models, notes
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing, people
from graphdb_app.catalogue import Needs
from graphdb_app.engine import snapshots
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.engine.session import Session
from graphdb_app.errors import Unanswerable
from graphdb_app.facts.schedule import LINK_COLUMNS
from graphdb_app.graph.selection import Selection
from graphdb_app.report.study import Study, chosen_methods
from graphdb_app.sources.catalog.behind import FAR_BEHIND
from graphdb_app.sources.catalog.saved import read_index
from graphdb_app.store.runs import read_runs

OLD = 30 * DAY
"""Data that ends longer ago than this no longer describes today."""


@dataclass(frozen=True)
class Privacy:
    pseudonymous: bool = False
    groups_only: bool = False

    def __bool__(self) -> bool:
        return self.pseudonymous or self.groups_only


def study_of(
    session: Session, selection: Selection, privacy: Privacy, *, live: bool = False, seed: int | None = None
) -> Study:
    """It holds graphs only, so it outlives the session. Nothing is computed until it is asked.

    Pseudonyms are new each time, unless a secret `seed` is given.
    """
    if session.sync_runs is None:  # a sync shares one already
        session.share_pull(LINK_COLUMNS)
    study = _selected(session, selection)
    if selection.since is not None:
        history = _selected(session, selection.model_copy(update={"since": None}))
        if (span := history.graph.span) and not study.graph.span:
            raise Unanswerable(
                f"Nothing is on record in that period. The data runs from {day(span[0])} to {day(span[1])}."
            )
        study = replace(study, history=history)
    synced = study.synced if study.selected else partial(snapshots.kept, session.files.snapshots)
    study = replace(study, synced=synced, doubts=tuple(_doubts(session, selection, privacy)), live=live)
    study = study.pseudonymised(seed) if privacy.pseudonymous else study
    return study.without_individuals() if privacy.groups_only else study


@contextmanager
def computing(files: Folder, privacy: Privacy, selection: Selection | None = None) -> Iterator[None]:
    """While a study is asked, it finds the models that a sync trained."""
    chosen = repr((selection or Selection()).model_dump(exclude_defaults=True))
    # Pseudonyms are new each time, so a model of them would only push a useful one out.
    store = models.ModelStore() if privacy.pseudonymous else SavedModels(files, chosen, networks=False)
    # A question's notes are for whoever asks it by its own command. Its warnings still show.
    with models.kept_in(store), notes.collecting(logging.WARNING):
        yield


def _selected(session: Session, selection: Selection) -> Study:
    config, code = session.files.config, session.facts(selection, Needs(files=True))
    return Study(
        session.facts(selection, Needs(columns=LINK_COLUMNS)).graph,
        config.adverse,
        selected=selection != Selection(),
        methods=chosen_methods(config),
        with_files=code.graph if code.knowledge.has_files else None,
        bare=session.facts(selection, Needs()).graph,
    )


def _doubts(session: Session, selection: Selection, privacy: Privacy) -> Iterator[str]:
    """A source's name is the user's text, and may be a person's, so a private page only counts them."""
    index, now = read_index(session.files.path), time.time()
    if selection.around or selection.types or selection.labels:
        yield "The selection leaves out some work, so things may seem to rest on fewer people than they do."
    if twice := index.duplicates:
        yield (
            f"{people(twice)} {'is' if twice == 1 else 'are'} probably in the data twice, and may seem to cover for "
            "themselves. Check with `graphdb-app people duplicates`."
        )
    ends = {name: each.newest for name, each in index.sources.items() if each.newest and each.newest <= now}
    if ends and not (selection.sources or selection.until):
        latest = max(ends.values())
        if behind := [name for name in sorted(ends) if ends[name] < latest - FAR_BEHIND]:
            named = listing(f"{name} ends on {day(ends[name])}" for name in behind)
            yield (
                f"{count(len(behind), 'source is', 'sources are')} far behind the rest"
                f"{'' if privacy else ': ' + named}. People known only from there may wrongly count as inactive."
            )
        if latest < now - OLD:
            yield f"The data ends on {day(latest)}. This describes that day, not today."
    # While a sync writes the page, its own record is the first, and has its steps so far.
    if sync := next((run for run in read_runs(session.database) if run.analysis == "sync"), None):
        states = {sync.state, *(step["state"] for step in sync.details.get("steps", ()))}
        if "failed" in states:
            yield f"The last sync, on {sync.started:%Y-%m-%d}, failed. `graphdb-app runs sync` says why."
        if "stale" in states:
            yield (
                "The last sync could not read a source, and used its earlier contents. "
                "`graphdb-app status --check` names it."
            )

"""Deriving ahead what the everyday questions will need, so that the first one after a sync is quick too."""

import logging
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

from graphdb_app.base import models, notes, progress
from graphdb_app.catalogue import QUESTIONS, Question
from graphdb_app.engine.asking import Request
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph import lookup
from graphdb_app.graph.selection import Selection
from graphdb_app.store.runs import Run


def warm(session: Session) -> None:
    """Call it after the last write: a new index counts as a change of the database."""
    session.look_again()
    preparing = [each for each in QUESTIONS.values() if each.declared.prepare]
    with notes.collecting(logging.CRITICAL):
        for question in progress.track(preparing, "Getting ready for questions", len(preparing)):
            session.cache.make_room()
            with suppress(InputError):  # whoever asks it will be told why it has no answer
                _prepare(session, question)


def _prepare(session: Session, question: type[Question]) -> None:
    declared, asks = question.declared, any(each.required for each in question.parameters())
    needs = declared.needs if asks else Request.of(question, {}).asked.needs()
    assert needs
    facts = session.facts(Selection(), needs)
    with models.kept_in(SavedModels.of(session, {}, Run(declared.analysis), storing=True)):
        prepare = partial(resolve_name(f"graphdb_app.{declared.prepare}"), facts)
        facts.once(("prepared", declared.analysis, *facts.adverse), prepare)
    lookup.prepare(facts.graph)
    facts.graph.summary()

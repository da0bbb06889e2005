"""Answers that name nobody.

Nothing here takes names out of a text. With pseudonyms, a question runs on a copy of the graph that holds none, and
is given only words that are known to be ours, so neither its rows, its notes nor its errors can hold one. For
groups only, the columns are listed one by one.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import models, notes
from graphdb_app.catalogue import QUESTIONS, Needs
from graphdb_app.config import validated
from graphdb_app.engine import sizing
from graphdb_app.engine.asking import Request
from graphdb_app.errors import InputError
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import FILE
from graphdb_app.graph.selection import Selection
from graphdb_app.questions import dispatch
from graphdb_app.questions.people import people
from graphdb_app.report import pseudonyms, sections
from graphdb_app.report.groups import SMALLEST_SHOWN, Groups
from graphdb_app.report.opening import Privacy
from graphdb_app.report.study import Study
from graphdb_app.server.offers import Search, Top, offers
from graphdb_app.server.refusals import Refusal, shown
from graphdb_app.server.search import search
from graphdb_app.store.pull import MODEL_LABELS

NOUNS = (*MODEL_LABELS, FILE, "Other", "Unit", "Role", "Part", "TYPE")
_PSEUDONYM = rf"(?:{'|'.join(NOUNS)})(?: \d{{1,9}}){{1,2}}"
_SAFE = re.compile(rf"{_PSEUDONYM}(?:[:/]{_PSEUDONYM})*/?|\d{{4}}-\d\d-\d\d", re.IGNORECASE | re.ASCII)
"""A pseudonym, a path of them, or a date."""
ONLY_PSEUDONYMS = "This server names nobody. It takes pseudonyms such as `Person 17`, and no other text."
DRAWN_ANEW = (
    "Names are numbers drawn at random. They may change when the data changes or the server restarts."
)
ONLY_GROUPS = f"No individual is shown, and no group of fewer than {SMALLEST_SHOWN} people."


@dataclass(frozen=True)
class Pseudonymous:
    study: Callable[[], Study]

    def answer(self, name: str, options: Mapping[str, Any]) -> pd.DataFrame:
        ask = self._checked(name, options)
        study = self.study()  # its notes and errors are about the real graph, so they are not passed on
        store = study.graph.once("models", models.InMemory)
        with shown(), notes.collecting() as made, models.kept_in(store):
            rows = ask(study)
        rows.attrs = {**rows.attrs, "notes": [*made, DRAWN_ANEW]}
        return rows

    def facts(self) -> Facts:
        return self.study().code_facts

    def _checked(self, name: str, options: Mapping[str, Any]) -> Callable[[Study], pd.DataFrame]:
        try:
            if name == "search":
                asked = validated(Search, dict(options))
                _require(all(map(_starts_a_pseudonym, re.findall(r"[^\s:/]+", asked.text))))
                return lambda study: search(study.code_facts, asked.text, asked.top)
            if name == "people-list":
                selection = validated(Selection, dict(options))
                require_safe([vars(selection)[key] for key in options])
                return lambda study: _everyone(study, selection)
            request = Request.of(QUESTIONS[name], options)
        except InputError:  # its words would repeat what was sent
            raise Refusal(400, "An option is missing, or has the wrong type. See /openapi.json.") from None
        values = vars(request.common) | vars(request.asked)
        require_safe([values[key] for key in options])
        return lambda study: _answer(study, request)


def _answer(study: Study, request: Request) -> pd.DataFrame:
    facts = _selected(study, request.common, request.asked.needs())
    sizing.make_room(request.asked.declared.analysis, facts.graph, request.asked.declared.bytes_per_item)
    return dispatch.answer(facts, request.asked).rows.copy(deep=False)


def _everyone(study: Study, selection: Selection) -> pd.DataFrame:
    graph = _selected(study, selection.model_copy(update={"graph": "all"}), Needs()).graph
    return people(graph if selection == Selection() else graph.with_nodes(graph.connected), {})


def _selected(study: Study, selection: Selection, needs: Needs) -> Facts:
    whole = study.code_facts.graph if needs.files else study.graph if needs.columns else study.whole
    chosen = selection.model_copy(update={"unweighted": False}) if needs.signs else selection
    return Facts(
        chosen.apply(whole, needs.view), study.adverse, selection.unweighted, selection.graph is not None
    )


def require_safe(values: Any) -> None:
    _require(all(_SAFE.fullmatch(text) or text in _own_words() for text in _texts(values)))


def _require(is_safe: bool) -> None:
    if not is_safe:
        raise Refusal(400, ONLY_PSEUDONYMS)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple):
        yield from (text for each in value for text in _texts(each))
    elif not isinstance(value, int | float | None):
        yield str(value)


def _starts_a_pseudonym(word: str) -> bool:
    return word.isdecimal() or any(noun.casefold().startswith(word.casefold()) for noun in NOUNS)


@cache
def _own_words() -> set[str]:
    """The application's labels, types, properties, methods and choices."""
    families = (each.declared.methods for each in QUESTIONS.values())
    options = (
        each for offer in offers(Privacy(pseudonymous=True)).values() for each in offer.options.values()
    )
    return {
        *(*NOUNS, *pseudonyms.TYPES, *pseudonyms.DATES, *pseudonyms.NUMBERS, *pseudonyms.WORDS),
        *("team", "department", "role", "project"),
        *(name for family in families if family for name in family.methods),
        *(word for each in options for kind in each.get("anyOf", [each]) for word in kind.get("enum", ())),
    }


@dataclass(frozen=True)
class GroupsOnly:
    """No selection is offered, since the difference between two answers could single someone out."""

    study: Callable[[], Study]

    def answer(self, name: str, options: Mapping[str, Any]) -> pd.DataFrame:
        try:
            top = validated(Top, dict(options)).top
        except InputError:
            raise Refusal(400, "`top` must be a whole number.") from None
        study = self.study()
        if name == "what-if":
            rows = _bus_factors(study)
        else:
            rows = _groups(study, study.teams if name == "teams" else study.communities)
        rows = rows.head(top or len(rows))
        rows.attrs = {"notes": [ONLY_GROUPS]}
        return rows

    def facts(self) -> Facts:
        raise Refusal(403, ONLY_GROUPS)


def _groups(study: Study, groups: Groups) -> pd.DataFrame:
    sent = groups.members @ study.ties
    inside = sent.multiply(groups.members).sum(axis=1) / np.maximum(sent.sum(axis=1), 1e-300)
    return pd.DataFrame({"name": groups.names, "people": groups.sizes, "share_inside": inside.round(2)})


def _bus_factors(study: Study) -> pd.DataFrame:
    """Of the projects that the page shows."""
    return pd.DataFrame(sections.projects(study)["rows"], columns=["name", "bus_factor"])

"""From a declaration to the function that answers it. No database is needed from here down."""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, cast

import pandas as pd

from graphdb_app.catalogue import QUESTIONS, Question
from graphdb_app.catalogue.checking import checked
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.answer import Answer
from graphdb_app.questions.naming import names_in


def answer(facts: Facts, asked: Question) -> Answer:
    """The types that the question declares adverse count beside those of the facts."""
    adverse = list(dict.fromkeys([*facts.adverse, *getattr(asked, "adverse", ())]))
    found = resolve_name(f"graphdb_app.{asked.declared.answer}")(replace(facts, adverse=adverse), asked)
    if isinstance(found, pd.DataFrame):  # a backtest is just a table, with its protocol in `attrs`
        return Answer(found, details=found.attrs)
    if names := names_in(found.rows, facts.graph):
        found.rows.attrs["names"] = names
    return cast(Answer, found)


def on_graph(analysis: str) -> Callable[..., Any]:
    """The question as a function of a `Graph` in memory and its options. A backtest gives just its rows."""

    def ask(
        graph: Graph, *, adverse: Any = (), unweighted: bool = False, storing: bool = False, **options: Any
    ) -> Any:
        adverse = [adverse] if isinstance(adverse, str) else adverse
        facts = Facts(graph, adverse, unweighted, fixed_view=True, storing=storing)
        found = answer(facts, checked(QUESTIONS[analysis], options))
        return found.rows if analysis.startswith("evaluate") else found

    return ask

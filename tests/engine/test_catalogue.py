"""What follows from a declaration, and what questions share."""

import inspect
import subprocess
import sys
from pkgutil import resolve_name

import pandas as pd
import pytest

from graphdb_app import InputError, Workspace
from graphdb_app.base import notes
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.catalogue.checking import checked, json_schema
from graphdb_app.catalogue.organisation import Stakeholders, WhatIf
from graphdb_app.cli import options
from graphdb_app.engine.asking import Common
from graphdb_app.facts import organisation
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.dispatch import answer
from graphdb_app.workspace import keywords


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_the_method_and_the_schema_have_the_declared_options(question):
    assert callable(resolve_name(f"graphdb_app.{question.declared.answer}"))
    method = inspect.signature(getattr(Workspace, question.declared.python_name)).parameters
    schema = json_schema(question)
    for each in question.parameters():
        assert each.required or method[each.name].default == each.default
        assert (each.name in schema["properties"]) != each.option.is_local
        assert (each.name in schema.get("required", ())) == each.required


def test_a_schema_has_help_bounds_and_choices():
    spread = json_schema(QUESTIONS["spread"])["properties"]
    assert spread["top"] | {"title": ""} == {
        "type": "integer",
        "minimum": 0,
        "default": 10,
        "description": "How many rows; 0 means all.",
        "title": "",
    }
    assert spread["choose"]["anyOf"][0]["enum"] == ["seeds", "sensors"]
    with pytest.raises(InputError, match="spread option runs=0"):
        checked(QUESTIONS["spread"], {"runs": 0})


def test_the_shared_keywords_are_the_same_everywhere():
    assert set(keywords.Common.__annotations__) == set(Common.model_fields)
    assert set(inspect.signature(options.selection).parameters) == {*Selection.model_fields, "threads"}


def test_the_command_line_starts_without_numerical_libraries_and_runs_exit_hooks():
    code = (
        "import atexit, sys; atexit.register(lambda: print({'numpy', 'pydantic'} & set(sys.modules)));"
        "from graphdb_app.__main__ import run; sys.argv[1:] = ['--help']; run()"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_questions_that_share_facts_derive_them_once_and_each_gets_the_notes(monkeypatch):
    edges = pd.DataFrame({"source": ["a", "b", "c"], "target": ["b", "c", "d"], "time": [0, 4e7, 4e7]})
    graph, folds, fold = Graph.from_edges(edges), [], organisation.as_people
    monkeypatch.setattr(organisation, "as_people", lambda graph: folds.append(1) or fold(graph))
    assert Selection().apply(graph, "all") is graph
    facts = Facts(graph)
    for asked in (Stakeholders(), WhatIf(), WhatIf(["c"])):
        with notes.collecting() as made:
            answer(facts, asked)
        assert sum("count as gone" in text for text in made) == 1
    assert len(folds) == 1

"""The text of graphdb_app/workspace/questions.py: a typed method for each declared question."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from graphdb_app.catalogue import QUESTIONS, Question
from graphdb_app.catalogue.declaring import Parameter

FILE = Path(__file__).parent.parent / "graphdb_app" / "workspace" / "questions.py"
HEAD = '''"""A method for each question. Generated from the catalogue by `python -m scripts.reference`."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

from graphdb_app.base.times import Moment
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.catalogue.options import File
from graphdb_app.engine.asking import Request, ask
from graphdb_app.engine.core import Engine
from graphdb_app.workspace.keywords import Common, Known, Vectors


class Questions(Engine):
    def _ask(self, analysis: str, arguments: dict[str, Any]) -> pd.DataFrame:
        options = {name: value for name, value in arguments.items() if name not in ("self", "common")}
        return ask(self, Request.of(QUESTIONS[analysis], options | arguments.get("common", {})))
'''
FILE_TYPES = {
    "input": "File | None",
    "output": "File | None",
    "vector-files": "Vectors",
    "known-file": "Known",
}


def text() -> str:
    source = "\n".join([HEAD, *(line for question in QUESTIONS.values() for line in method(question))])
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(FILE)]
    return subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=True).stdout


def method(question: type[Question]) -> Iterator[str]:
    declared, parameters = question.declared, list(question.parameters())
    positional, keywords = (
        [spelled(each) for each in parameters if each.positional is kind] for kind in (True, False)
    )
    signature = ["self", *positional, "*", *keywords, *["**common: Unpack[Common]"] * declared.selects]
    yield f"    def {declared.python_name}({', '.join(signature)}) -> pd.DataFrame:"
    summary = str(question.__doc__).partition(" Repeat --")[0].replace("--", "")
    yield f'        """{summary}"""'
    yield f"        return self._ask({declared.analysis!r}, locals())"


def spelled(parameter: Parameter) -> str:
    """A choice is typed as text, so that a caller need not narrow a variable to pass it."""
    type = getattr(parameter.type, "__name__", None) if parameter.type in (str, int, float, bool) else None
    type = type or FILE_TYPES.get(parameter.option.form or "") or repr(parameter.type)
    type = re.sub(r"(typing|collections\.abc)\.", "", type).replace(
        "str | float | datetime.datetime | datetime.date", "Moment"
    )
    type = re.sub(r"Optional\[(.*)\]", r"\1 | None", re.sub(r"Literal\[.*?\]", "str", type))
    return f"{parameter.name}: {type}" + ("" if parameter.required else f" = {parameter.default!r}")

"""A command for each declared question."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin

import typer

from graphdb_app.catalogue import QUESTIONS, Question
from graphdb_app.catalogue.declaring import Parameter
from graphdb_app.cli import options
from graphdb_app.cli.app import app, command, group
from graphdb_app.cli.terminal import log

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

GROUPS = {
    "evaluate": group("How often the answers would have been right, on your own data."),
    "subgraphs": group("Classify or compare whole projects or teams, by a neural network."),
}
EXISTING_FILE: dict[str, Any] = {"exists": True, "dir_okay": False}
FORMS: dict[str | None, tuple[Any, dict[str, Any]]] = {
    "words": (list[str], {}),
    "people-file": (Path, EXISTING_FILE),
    "known-file": (Path, EXISTING_FILE),
    "input": (Path, EXISTING_FILE),
    "output": (Path, {"dir_okay": False}),
    "vector-files": (list[Path], {}),
}
"""The type on the command line, and Typer's checks of it."""


def _add(question: type[Question]) -> None:
    declared, parameters = question.declared, {each.name: each for each in question.parameters()}
    several = next((each for each in parameters.values() if each.option.form == "several"), None)

    def ask(workspace: "Workspace", **given: Any) -> "DataFrame | None":
        if several and (more := given.pop("more", None)):
            if several.name not in given and not several.positional:
                raise typer.BadParameter(
                    f"{more[0]!r} follows no {_flag(several)}. Quote a name that has spaces, and repeat an option "
                    "for each of its values."
                )
            given[several.name] = [*given.get(several.name, ()), *more]
        values = {name: _reader(parameters.get(name))(value) for name, value in given.items()}
        rows: DataFrame = getattr(workspace, declared.python_name)(**values)
        if values.get("write"):
            log.info("Stored in Neo4j.")
        return None if "out" in values else rows

    own = [_parameter(each) for each in parameters.values()]
    if several:
        more = typer.Argument(metavar="[ID]...", help=f"More people, after {_flag(several)}.")
        own.insert(0, _keyword("more", Annotated[list[str] | None, more], None))
    shared: dict[Callable[..., None], bool] = {
        options.writing: declared.stores,
        options.distributing: declared.distributes,
        options.selection: declared.selects,
    }
    parent, _, name = declared.name.rpartition(" ")
    ask.__doc__ = question.__doc__
    command(*filter(shared.get, shared), into=GROUPS.get(parent, app), name=name, own=own)(ask)


def _parameter(parameter: Parameter) -> inspect.Parameter:
    option, default = parameter.option, parameter.default
    kind, checks = FORMS.get(option.form) or (_typed_as(parameter), {})
    checks = {**checks, "help": option.help, "metavar": option.metavar}
    if not option.exclusive:
        checks |= {"min": option.least, "max": option.most}
    info = typer.Argument(**checks) if option.argument else typer.Option(_flag(parameter), **checks)
    if parameter.required:
        return _keyword(parameter.name, Annotated[kind, info], inspect.Parameter.empty)
    default = None if default == () else default
    return _keyword(parameter.name, Annotated[kind | None if default is None else kind, info], default)


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _flag(parameter: Parameter) -> str:
    return parameter.option.flag or f"--{parameter.name.replace('_', '-')}"


def _alternatives(parameter: Parameter) -> list[Any]:
    is_union = get_origin(parameter.type) in (Union, UnionType)
    return (
        [each for each in get_args(parameter.type) if each is not NoneType] if is_union else [parameter.type]
    )


def _typed_as(parameter: Parameter) -> Any:
    """A list or a mapping is a repeated option, and what can have several types is text."""
    first, *others = _alternatives(parameter)
    return str if others else list[str] if get_origin(first) in (Sequence, Mapping) else first


def _reader(parameter: Parameter | None) -> Callable[[Any], Any]:
    """From what was typed to what the Python method takes."""
    if parameter and get_origin(_alternatives(parameter)[0]) is Mapping:
        return options.pairs
    readers: dict[str | None, Callable[[Any], Any]] = {
        "words": " ".join,
        "commas": _split,
        "people-file": _people_in,
    }
    return readers.get(parameter.option.form if parameter else None, lambda value: value)


def _split(given: list[str]) -> list[str]:
    return [part.strip() for each in given for part in each.replace(";", ",").split(",") if part.strip()]


def _people_in(file: Path) -> list[str]:
    from graphdb_app.sources.tables.people_list import read_roster

    return read_roster(file)


for _question in QUESTIONS.values():
    _add(_question)
for _name, _group in GROUPS.items():
    app.add_typer(_group, name=_name)

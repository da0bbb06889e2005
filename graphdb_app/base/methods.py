"""A family of methods: one table from name to function.

The CLI's choices, the configuration, the docs and the contract tests all come from these tables. A
function is named as text and imported on first use, so that `--help` loads no numerical library. Its
options are its keyword-only parameters, typed and bounded by their annotations.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pkgutil import resolve_name
from typing import Any, get_type_hints

from graphdb_app.errors import InputError, unknown


@dataclass(frozen=True)
class Method:
    target: str
    """`module:function`, relative to the family's package."""
    summary: str


@dataclass(frozen=True)
class Family:
    package: str
    default: str
    methods: Mapping[str, Method]

    def function(self, name: str) -> Callable[..., Any]:
        if name not in self.methods:
            raise unknown("method", name, self.methods)
        function: Callable[..., Any] = resolve_name(f"{self.package}.{self.methods[name].target}")
        return function

    def options(self, name: str) -> dict[str, Any]:
        """Each option of the method, with its default."""
        return options_of(self.function(name))

    def bind(self, name: str, settings: Mapping[str, Any] | None = None, **shared: Any) -> "partial[Any]":
        """The method with its settings checked and filled in.

        `shared` settings, such as `seed`, go only to the methods that have such an option.
        """
        function = self.function(name)
        wanted = {key: value for key, value in shared.items() if key in options_of(function)}
        return partial(function, **checked(function, {**wanted, **(settings or {})}, name))


def with_options(
    function: Callable[..., Any], group: type[Any], without: Collection[str] = (), **defaults: Any
) -> Callable[..., Any]:
    """A method whose options are the fields of a dataclass, for methods that share many.

    `function` gets an instance of the `group` as its last argument. Fields that it goes `without` keep their defaults.
    """

    def method(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, group(**defaults | options))

    offered = {each.name: defaults.get(each.name, each.default) for each in fields(group)}
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = [keyword(name, default=default) for name, default in offered.items() if name not in without]
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    method.__annotations__ = get_type_hints(group, include_extras=True)
    return method


def options_of(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def checked(function: Callable[..., Any], settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The settings, which may be text, converted to the types that the function's annotations give."""
    from pydantic import TypeAdapter, ValidationError

    options, types = options_of(function), get_type_hints(function, include_extras=True)
    converted = {}
    for given, value in settings.items():
        key = given.replace("-", "_")
        if key not in options:
            raise unknown(f"{name} option", given, options)
        try:
            converted[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            raise InputError(f"{name} option {given}={value!r}: {error.errors()[0]['msg']}.") from None
    return converted

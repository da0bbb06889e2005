"""From the values that a user gave to a question's options, and the JSON schema of those."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from graphdb_app.catalogue.declaring import QUESTIONS, Parameter, Q, Question
from graphdb_app.errors import InputError, unknown

# An id may be given as the number that it is in the user's database.
_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


def checked(question: type[Q], given: Mapping[str, Any]) -> Q:
    """The options, converted to their types; or an error that names the one at fault."""
    name, parameters = question.declared.analysis, {each.name: each for each in question.parameters()}
    for key in given:
        if key not in parameters:
            raise unknown(f"{name} option", key, parameters)
    local = {key: value for key, value in given.items() if parameters[key].option.is_local}
    try:
        values = vars(_model(name)(**{key: given[key] for key in given.keys() - local}))
    except ValidationError as error:
        key, message = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
        shown = f"{key}={given[key]!r}" if key in given else key
        raise InputError(f"{name} option {shown}: {message}.") from None
    if values.get("property") in ("id", "label"):
        raise InputError(
            f"Every node has a property {values['property']!r}, so a result cannot have that name."
        )
    return question(**values, **local).resolved()


def json_schema(question: type[Question]) -> dict[str, Any]:
    """Of the question's own options, less those that name a local file."""
    return _model(question.declared.analysis).model_json_schema()


@cache
def _model(analysis: str) -> type[BaseModel]:
    question = QUESTIONS[analysis]
    fields: dict[str, Any] = {
        each.name: _field(each) for each in question.parameters() if not each.option.is_local
    }
    return create_model(question.__name__, __config__=_CONFIG, __doc__=question.__doc__, **fields)


def _field(parameter: Parameter) -> tuple[Any, Any]:
    option, several = parameter.option, get_origin(parameter.type) is Sequence
    bounds: dict[str, Any] = dict(
        zip(("gt", "lt") if option.exclusive else ("ge", "le"), (option.least, option.most), strict=True)
    )

    def plain(value: Any) -> Any:
        """NumPy's and pandas' values as Python's, and one name as a list of it."""
        value = value.tolist() if hasattr(value, "tolist") else value
        return [value] if several and isinstance(value, str | int | float) else value

    checks = Annotated[parameter.type, Field(description=option.help, **bounds), BeforeValidator(plain)]  # type: ignore[name-defined]
    return checks, ... if parameter.required else parameter.default

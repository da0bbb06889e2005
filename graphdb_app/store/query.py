"""Users' own Cypher, and the shipped queries."""

import json
import re
from collections.abc import Mapping
from typing import Any

import neo4j
import pandas as pd

from graphdb_app.errors import InputError, unknown
from graphdb_app.store.database import Database
from graphdb_app.store.result_names import property_to_read
from graphdb_app.store.schema import Schema
from graphdb_app.store.statements import named_queries

_DEFAULT = re.compile(r"^// :param (\w+) => (.+)$", re.MULTILINE)


class Shipped(str):
    """The text of a shipped query. A parameter whose name ends in `property` names a result that it reads."""


def text_of(schema: Schema, query: str) -> str:
    """A single word names a shipped query; anything else is Cypher."""
    if not re.fullmatch(r"[\w./\\-]*", query):
        return query
    queries = named_queries()
    if query not in queries:
        raise unknown("query or file", query, queries)
    return Shipped(schema.translate(queries[query]))


def catalogue() -> pd.DataFrame:
    rows = [
        (name, ", ".join(dict(_DEFAULT.findall(text))), text.splitlines()[0].removeprefix("// "))
        for name, text in named_queries().items()
    ]
    return pd.DataFrame(rows, columns=["name", "parameters", "answers"])


def typed(text: str, parameters: Mapping[str, str]) -> dict[str, Any]:
    """Parameters that were typed as text. One that reads as JSON is that value, unless the query wants text."""
    defaults = _defaults(text)

    def value(name: str, given: str) -> Any:
        parameter = rf"\${re.escape(name)}\b"
        is_id = re.search(rf"\bid`?\s*[:=]\s*{parameter}|{parameter}\s*=\s*\w+\.id\b", text)
        try:
            parsed = json.loads(given)
        except ValueError:
            return given
        wants_text = is_id or isinstance(defaults.get(name), str)
        return given if wants_text and not isinstance(parsed, str) else parsed

    return {name: value(name, given) for name, given in parameters.items()}


def run(database: Database, text: str, parameters: Mapping[str, Any], *, write: bool) -> pd.DataFrame:
    defaults = _defaults(text)
    for name in parameters if defaults else ():
        if not re.search(rf"\$`?{re.escape(name)}\b", text):
            raise unknown("parameter", name, defaults)
    values = {**defaults, **parameters}
    # An empty default in a shipped query marks a parameter that has to be given.
    if missing := [name for name in defaults if values[name] == ""]:
        raise InputError(f"This query needs --param {missing[0]}=...")
    if isinstance(text, Shipped):
        for name in (name for name in defaults if name.endswith("property")):
            values[name] = property_to_read(database, defaults[name], parameters.get(name))
    with database.session(write=write) as session:
        result = session.run(text, values)
        rows = pd.DataFrame([[_plain(value) for value in record] for record in result], dtype=object)
        rows = rows.reindex(columns=range(len(result.keys()))).set_axis(result.keys(), axis=1)
        counters = result.consume().counters
    for name in rows:  # whole numbers stay whole beside nulls
        whole = rows[name].hasnans and pd.api.types.infer_dtype(rows[name]) == "integer"
        rows[name] = rows[name].astype("Int64") if whole else rows[name].infer_objects()
    rows.attrs["changes"] = {
        k.replace("_", " "): v for k, v in vars(counters).items() if not k.startswith("_")
    }
    return rows


def _defaults(text: str) -> dict[str, Any]:
    """From comments such as `// :param top => 10`, which Browser takes as they are, less the slashes."""
    defaults = {}
    for name, value in _DEFAULT.findall(text):
        try:
            defaults[name] = json.loads(value)
        except ValueError:
            raise InputError(f'The default of parameter {name} must be JSON, such as 10 or "text".') from None
    return defaults


def _plain(value: Any) -> Any:
    match value:
        case neo4j.graph.Path():
            return [_plain(node) for node in value.nodes]
        case neo4j.graph.Entity() | dict():
            return {key: _plain(item) for key, item in value.items()}
        case neo4j.time.Date() | neo4j.time.DateTime() | neo4j.time.Time():
            return value.to_native()
        case neo4j.time.Duration():
            return value.iso_format()
        case list() | tuple():
            return [_plain(item) for item in value]
    return value

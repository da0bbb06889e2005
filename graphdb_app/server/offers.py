"""The questions that a client may ask, each with the JSON schema of its options."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from graphdb_app.catalogue import QUESTIONS, Question
from graphdb_app.catalogue.checking import json_schema
from graphdb_app.errors import unknown
from graphdb_app.graph.selection import Selection
from graphdb_app.report.opening import Privacy
from graphdb_app.server.refusals import Refusal

EVERYDAY = (
    *("search", "experts", "ownership", "reviewers", "assign", "team", "what-if", "stakeholders", "plan"),
    *("links", "similar", "rank"),
)
"""Quick once a sync has prepared them."""
COSTLY_OPTIONS = {*Selection.model_fields, "method", "settings", "layer", "relation", "write"}
"""With one of these, what a sync has prepared is of little use."""
FREE_TEXT = {"title", "settings", "where", "sources", "property", "layer", "device", "write"}
"""Not offered with pseudonyms. What keeps real text out is the check of each value, in `private`."""
WRITE = {"type": "boolean", "default": False, "description": "Store the result in Neo4j; for the owner."}


class Search(BaseModel):
    """Find people, projects, tasks, skills, folders and files by any part of their names."""

    model_config = ConfigDict(extra="forbid")
    text: str = Field(max_length=200, description="Words in any order. Case and accents do not matter.")
    top: int = Field(20, ge=0, description="How many rows; 0 means all.")


class Top(BaseModel):
    model_config = ConfigDict(extra="forbid")
    top: int = Field(0, ge=0, description="How many rows; 0 means all.")


@dataclass(frozen=True)
class Offer:
    name: str
    summary: str
    schema: Mapping[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.schema["properties"])

    def without(self, names: set[str]) -> "Offer":
        kept = {name: each for name, each in self.options.items() if name not in names}
        return replace(self, schema={**self.schema, "properties": kept})


@cache
def offers(privacy: Privacy) -> dict[str, Offer]:
    """By name. A page that names nobody offers only what is known to be safe."""
    if privacy.groups_only:
        summaries = {
            "teams": "The teams, their sizes, and how much of their contact stays inside.",
            "communities": "The groups that people really work in, and their sizes.",
            "what-if": "Each project's bus factor.",
        }
        return {name: Offer(name, summary, Top.model_json_schema()) for name, summary in summaries.items()}
    everyone = "Everyone, with a status of present, gone (silent), left (recorded) or bot, and its reason."
    found = [
        Offer("search", inspect.getdoc(Search) or "", Search.model_json_schema()),
        # The others read the database or a repository themselves, past the pseudonyms.
        *(_offer(each) for each in QUESTIONS.values() if each.declared.needs or not privacy.pseudonymous),
        Offer("people-list", everyone, Selection.model_json_schema()),
    ]
    if not privacy:
        pairs = "Pairs of people who may be one, with the evidence."
        found.append(Offer("people-duplicates", pairs, {"type": "object", "properties": {}}))
    return {each.name: each.without(FREE_TEXT) if privacy.pseudonymous else each for each in found}


def _offer(question: type[Question]) -> Offer:
    declared, schema = question.declared, json_schema(question)
    shared = Selection.model_json_schema()["properties"] if declared.selects else {}
    properties = schema["properties"] | shared | ({"write": WRITE} if declared.stores else {})
    return Offer(declared.analysis, inspect.getdoc(question) or "", schema | {"properties": properties})


def check(privacy: Privacy, name: str, options: Mapping[str, Any]) -> None:
    """Only what is offered gets through: no local file, cluster or thread count. Privately, no input is repeated."""
    offered = offers(privacy)
    if name not in offered and privacy:
        status = 403 if name in offers(Privacy()) else 404
        raise Refusal(status, f"This server names nobody. It answers: {', '.join(offered)}.")
    if name not in offered:
        raise Refusal(404, str(unknown("question", name[:100], offered)))
    known = offered[name].options
    for key in (key for key in options if key not in known):
        said = "This server names nobody." if privacy else f"There is no option {key[:100]!r} here."
        raise Refusal(400, f"{said} The options of {name} are: {', '.join(known) or 'none'}.")


def is_heavy(name: str, options: Mapping[str, Any]) -> bool:
    return name not in EVERYDAY or any(options.get(key) for key in COSTLY_OPTIONS)

"""The one place where labels, types and property names enter Cypher. Values are always parameters."""

import re
from collections.abc import Iterable, Mapping

from pydantic import BaseModel, ConfigDict


class Cypher(str):
    """Text that is safe to place in a statement as it is."""


def quoted(name: str) -> Cypher:
    # Cypher decodes \uXXXX before it parses, so a backslash could smuggle in a closing backtick.
    return Cypher("`" + name.replace("\\", "\\u005C").replace("`", "``") + "`")


def any_of(names: Iterable[str]) -> Cypher:
    return Cypher("|".join(map(quoted, names)))


def entries(expressions: Mapping[str, str]) -> Cypher:
    """The inside of a map literal, from names to expressions that the application wrote."""
    return Cypher(", ".join(f"{quoted(name)}: {expression}" for name, expression in expressions.items()))


def fill(template: str, names: Mapping[str, str]) -> str:
    """Replace each `{{name}}`."""

    def value(match: re.Match[str]) -> str:
        name = names[match[1]]
        return name if isinstance(name, Cypher) else quoted(name)

    return re.sub(r"\{\{(\w+)\}\}", value, template)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class NodeMapping(Section):
    label: str | None = None
    key: str = "id"
    properties: dict[str, str] = {}
    """From our name to the database's."""


class RelationshipMapping(Section):
    type: str | None = None
    reverse: bool = False
    """The database's relationship points the other way, as MANAGES does against REPORTS_TO."""
    weight: str = "weight"
    time: str = "time"


_TOKEN = re.compile(
    r"""//[^\n]* | '[^']*'
      | \( (?P<variable>\w*) : (?P<label>\w+)
      | (?P<left><?) -\[ (?P<name>\w*) : (?P<type>\w+) (?P<rest>[^\]]*) \]- (?P<right>>?)
      | -\[ (?P<untyped>\w+)
      | \b (?P<owner>[a-z]\w*) \. (?P<property>\w+)""",
    re.VERBOSE,
)


class Schema(Section):
    """How our names map onto the database's. Whatever is not mentioned keeps its name."""

    nodes: dict[str, NodeMapping] = {}
    relationships: dict[str, RelationshipMapping] = {}
    ties: dict[str, str] = {}
    """By type: a read-only query that returns `source` and `target` people, `weight` and `time`."""

    def label(self, ours: str) -> str:
        return self.nodes.get(ours, NodeMapping()).label or ours

    def property(self, label: str, ours: str) -> str:
        mapping = self.nodes.get(label, NodeMapping())
        return mapping.key if ours == "id" else mapping.properties.get(ours, ours)

    def node(self, label: str) -> dict[str, str]:
        """What fills `{{label}}` and `{{key}}`."""
        return {"label": self.label(label), "key": self.property(label, "id")}

    def relationship(self, ours: str) -> RelationshipMapping:
        mapping = self.relationships.get(ours, RelationshipMapping())
        return mapping.model_copy(update={"type": mapping.type or ours})

    def type(self, ours: str) -> str:
        return self.relationship(ours).type or ours

    def our_labels(self, theirs: Iterable[str]) -> list[str]:
        """Our names for the database's labels, the mapped ones first."""
        return _ours(theirs, {ours: self.label(ours) for ours in self.nodes})

    def our_types(self, theirs: Iterable[str]) -> list[str]:
        return _ours(theirs, {ours: self.type(ours) for ours in self.relationships})

    def our_properties(self, label: str, theirs: Iterable[str]) -> list[str]:
        mapping = self.nodes.get(label, NodeMapping())
        return _ours(theirs, {"id": mapping.key, **mapping.properties})

    def translate(self, query: str) -> str:
        """A shipped query, written in our names so that it can be pasted anywhere, in the database's.

        Such a query gives each node variable its label before using its properties, and has at most one
        type in each relationship pattern.
        """
        labels: dict[str, str] = {}
        relationships: set[str] = set()

        def replace(match: re.Match[str]) -> str:
            if match["label"]:
                labels[match["variable"]] = match["label"]
                return f"({match['variable']}:{quoted(self.label(match['label']))}"
            if variable := match["name"] or match["untyped"]:
                relationships.add(variable)
            if match["type"]:
                left, right = match["left"], match["right"]
                if self.relationship(match["type"]).reverse:
                    left, right = "<" * len(right), ">" * len(left)
                return f"{left}-[{match['name']}:{quoted(self.type(match['type']))}{match['rest']}]-{right}"
            if match["owner"] in labels:
                return f"{match['owner']}.{quoted(self.property(labels[match['owner']], match['property']))}"
            if match["owner"] in relationships and match["property"] == "weight":
                return self._weight_of(match["owner"])
            return match[0]

        return _TOKEN.sub(replace, query)

    def _weight_of(self, variable: str) -> str:
        """A relationship's weight, read as a pull reads it: one that we loaded is never mapped."""
        cases = "".join(
            f"WHEN {variable}:{quoted(self.type(ours))} AND {variable}._hash IS NULL "
            f"THEN toFloatOrNull({variable}.{quoted(mapping.weight)}) "
            for ours, mapping in self.relationships.items()
            if mapping.weight != "weight"
        )
        return f"CASE {cases}ELSE {variable}.weight END" if cases else f"{variable}.weight"


def _ours(theirs: Iterable[str], mapped: Mapping[str, str]) -> list[str]:
    present = set(theirs)
    unmapped = present - set(mapped) - set(mapped.values())
    return [ours for ours, name in mapped.items() if name in present] + sorted(unmapped)

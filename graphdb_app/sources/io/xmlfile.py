"""Streams the records of an XML file, within the limits on entities, nesting and field size."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits

_PIECE = 2**16


def elements(path: Path, root: str, wanted: Collection[str]) -> Iterator[tuple[Element, Element]]:
    """Each complete element with a wanted tag, and its parent. Tags lose their namespace.

    An element is dropped once it has been yielded, so memory does not grow with the file.
    """
    above: list[Element] = []
    for event, element in _events(path):
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]
            if not above and element.tag != root:
                raise InputError(f"{path} starts with <{element.tag}>, not <{root}>.")
            above.append(element)
            if len(above) > limits.DEEPEST_XML:
                raise InputError(f"{path} nests elements more than {limits.DEEPEST_XML} deep.")
        elif above.pop().tag in wanted and above:
            yield element, above[-1]
            above[-1].remove(element)


def fields(element: Element) -> dict[str, str]:
    """The text of each child that has any."""
    return {child.tag: text for child in element if (text := (child.text or "").strip())}


def _events(path: Path) -> Iterator[Any]:
    def doctype(name: str, system: str | None, public: str | None, internal_subset: bool) -> None:
        if internal_subset:
            raise InputError(f"{path} declares entities or other rules in a DOCTYPE, which no export does.")

    # The fast parser has no say over declarations, so a second one reads ahead until the root starts.
    prolog, parser = expat.ParserCreate(), XMLPullParser(("start", "end"))  # type: ignore[var-annotated]
    prolog.StartDoctypeDeclHandler = doctype
    started, waiting = False, 0
    try:
        with limits.open_bytes(path) as file:
            # Pieces grow within a long field, which expat would otherwise scan again and again.
            while piece := file.read(max(_PIECE, waiting // 4)):
                if not started:
                    prolog.Parse(piece)
                parser.feed(piece)
                waiting += len(piece)
                for event in parser.read_events():
                    started, waiting = True, 0
                    yield event
                if waiting > limits.LARGEST_FIELD:
                    raise InputError(
                        f"{path} has a field of more than {limits.LARGEST_FIELD // limits.MB} MB."
                    )
        parser.close()
        yield from parser.read_events()
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}.") from None

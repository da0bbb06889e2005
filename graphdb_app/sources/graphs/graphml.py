"""GraphML, as NetworkX, TinkerPop, APOC, yEd and our own export write it."""

from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.graphs.attributes import declared_table
from graphdb_app.sources.io import xmlfile
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import values

_NUMBERS = {"int", "long", "float", "double"}


def read(path: Path, options: SourceOptions) -> Reading:
    names: dict[str, str] = {}
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    defaults: dict[str, dict[str, str]] = defaultdict(dict)
    rows: dict[str, list[dict[str, str]]] = {"node": [], "edge": [], "hyperedge": []}
    for element, _ in xmlfile.elements(path, "graphml", {"key", *rows}):
        if element.tag != "key":
            rows[element.tag].append(defaults[element.tag] | _attributes(element, names))
            continue
        id, kind = element.get("id", ""), element.get("attr.type", "string")
        name = names[id] = element.get("attr.name", id)
        for owner in rows if element.get("for", "all") == "all" else [element.attrib["for"]]:
            # NetworkX declares one attribute once for each type that its values have.
            both = {kind, kinds[owner].get(name, kind)}
            kinds[owner][name] = kind if len(both) == 1 else "double" if both <= _NUMBERS else "string"
            if default := element.findtext("default", "").strip():
                defaults[owner][name] = default
    tables = []
    for owner in ("node", "edge"):
        problems = values.Problems(f"{path.name}, {owner}s")
        tables.append(declared_table(rows.pop(owner), kinds[owner], problems))
        problems.check()
    reading = graph_reading("GraphML", path.name, tables[0], tables[1], options)
    reading.skipped.update(["hyperedges"] * len(rows["hyperedge"]))
    return reading


def _attributes(element: Element, names: dict[str, str]) -> dict[str, str]:
    found = {}
    for data in element.findall("data"):
        if len(data):  # yEd's drawing, which holds the text shown
            if shown := data.findtext(".//NodeLabel", "").strip():
                found["label"] = shown
        elif data.text:
            found[names.get(key := data.get("key", ""), key)] = data.text
    if element.tag == "node":
        if labels := element.get("labels"):  # APOC
            found["labelV"] = labels.strip(":").partition(":")[0]
            found.pop("labels", None)
        return found | {KEY: element.get("id", "")}
    if type := element.get("label"):
        found["labelE"] = type
        found.pop("label", None)
    return found | {SOURCE: element.get("source", ""), TARGET: element.get("target", "")}

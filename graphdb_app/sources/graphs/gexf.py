"""GEXF of any version. An edge that has several spells or timed weights is an event for each."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.graphs.attributes import declared_table
from graphdb_app.sources.io import xmlfile
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import values

Row = dict[str, str]


def read(path: Path, options: SourceOptions) -> Reading:
    titles: dict[str, Row] = defaultdict(dict)
    kinds: dict[str, Row] = defaultdict(dict)
    defaults: dict[str, Row] = defaultdict(dict)
    rows: dict[str, list[Row]] = {"node": [], "edge": []}
    for element, parent in xmlfile.elements(path, "gexf", {"attribute", *rows}):
        if element.tag == "attribute":
            owner, id = parent.get("class", "node"), element.get("id", "")
            title = titles[owner][id] = element.get("title", id)
            kinds[owner][title] = element.get("type", "string")
            if default := element.findtext("default", "").strip():
                defaults[owner][title] = default
            continue
        given = [
            (titles[element.tag].get(id := each.get("for") or each.get("id", ""), id), each)
            for holder in element.findall("attvalues")
            for each in holder
        ]
        row = defaults[element.tag] | {title: each.get("value", "") for title, each in given}
        if element.tag == "node":
            shown = element.get("label", "")
            named = {"name": shown} if shown not in (element.get("id"), row.get("node_id")) else {}
            rows["node"].append(named | row | {KEY: element.get("id", "")})
        else:
            rows["edge"] += _events(
                element, row, [each for title, each in given if title.lower() == "weight"]
            )
    tables = []
    for owner in ("node", "edge"):
        problems = values.Problems(f"{path.name}, {owner}s")
        tables.append(declared_table(rows.pop(owner), kinds[owner], problems))
        problems.check()
    return graph_reading("GEXF", path.name, tables[0], tables[1], options)


def _events(edge: Element, row: Row, weights: list[Element]) -> Iterator[Row]:
    row.pop("networkx_key", None)
    own = {name: edge.attrib[name] for name in ("weight", "type", "kind", "label") if name in edge.attrib}
    row = own | {name.lower() if name.lower() in own else name: value for name, value in row.items()}
    row |= {SOURCE: edge.get("source", ""), TARGET: edge.get("target", "")}
    if timed := [each for each in weights if _start(each)]:
        row = {name: value for name, value in row.items() if name.lower() != "weight"}
        yield from (row | {"weight": each.get("value", "")} | _start(each) for each in timed)
    else:
        spells = [spell for holder in edge if holder.tag in ("spells", "slices") for spell in holder]
        yield from (_start(spell) | row for spell in spells or [edge])


def _start(element: Element) -> Row:
    start = element.get("timestamp") or element.get("start") or element.get("startopen")
    return {"time": start} if start and "inf" not in start.lower() else {}

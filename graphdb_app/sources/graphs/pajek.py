"""Pajek's .net files.

NetworkX's parser takes the second neighbour in an `*Arcslist` for a weight, fuses vertices of one label, and makes an
edge of a second `*Arcs` line. So the sections are read here, into a NetworkX graph.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx

from graphdb_app.errors import InputError
from graphdb_app.sources.graphs.networkx import read_graph
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables.values import NUMBER

_VERTEX = re.compile(r'(\d+)(?:\s+(?:"([^"]*)"|(\S+)))?')
_MOST_UNLISTED = 10_000_000


def read(path: Path, options: SourceOptions) -> Reading:
    graph, labels = nx.MultiDiGraph(), {}
    section, size, row = "", 0, 0
    relation: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, read_text(path, options.encoding).splitlines()), 1):
        try:
            if not line or line.startswith(("%", "#")):
                continue
            if line.startswith("*"):
                section, row = line.split()[0].lower(), 0
                relation = {"type": found[1]} if (found := re.search(r':\s*\d+\s+"(.+)"', line)) else {}
                if section == "*vertices":
                    if size:  # a project file goes on with partitions and vectors
                        break
                    size = _vertex(line.split()[1], _MOST_UNLISTED)
                    graph.add_nodes_from(range(1, size + 1))
            elif section == "*vertices" and (found := _VERTEX.match(line)):
                labels[_vertex(found[1], size)] = (found[2] or found[3] or "").strip()
            else:
                row += 1
                for source, target, data in _edges(section, line, row):
                    graph.add_edge(_vertex(source, size), _vertex(target, size), **relation, **data)
        except (ValueError, IndexError) as error:
            raise InputError(f"{path}, line {number}: {line[:60]!r} is not Pajek ({error}).") from None
    labels = {vertex: label for vertex, label in labels.items() if label}
    if len(set(labels.values())) == size:
        graph = nx.relabel_nodes(graph, labels)
    else:
        nx.set_node_attributes(graph, labels, "name")
    return read_graph(graph, options, "Pajek", path.name)


def _vertex(text: str, size: int) -> int:
    if not 1 <= (vertex := abs(int(text))) <= size:
        raise ValueError(f"vertices go from 1 to {size:,}")
    return vertex


def _edges(section: str, line: str, row: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    fields = line.split()
    if section in ("*arcs", "*edges"):
        weight = {"weight": fields[2]} if fields[2:] and re.fullmatch(NUMBER, fields[2]) else {}
        yield fields[0], fields[1], weight
    elif section in ("*arcslist", "*edgeslist"):
        yield from ((fields[0], other, {}) for other in fields[1:])
    elif section == "*matrix":
        yield from ((str(row), str(at), {"weight": cell}) for at, cell in enumerate(fields, 1) if float(cell))
    elif section != "*network":
        raise ValueError("it is in no section of vertices or edges")

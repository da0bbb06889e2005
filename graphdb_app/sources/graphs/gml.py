"""GML, as NetworkX, igraph, Gephi and yEd write it."""

import re
from pathlib import Path

import networkx as nx

from graphdb_app.errors import InputError
from graphdb_app.sources.graphs.networkx import read_graph
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading


def read(path: Path, options: SourceOptions) -> Reading:
    # As a directed multigraph, each edge stays as it was written, and NetworkX refuses none for being there twice.
    text = re.sub(r"(?m)^\s*(directed|multigraph)\s+[01]\s*$", "", read_text(path, options.encoding))
    text = re.sub(r"(?m)^\s*graph\s*\[|\bgraph\s*\[", "graph [ directed 1 multigraph 1 ", text, count=1)
    try:
        graph = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, RecursionError, TypeError, AttributeError, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a readable GML file: {str(error)[:200]}.") from None
    for *_, data in (*graph.nodes(data=True), *graph.edges(data=True)):
        for name in [name for name, value in data.items() if isinstance(value, dict)]:
            del data[name]  # how it is drawn
    for *_, data in graph.edges(data=True):
        data.pop("id", None)
        if "weight" not in data and isinstance(data.get("value"), int | float):
            data["weight"] = data.pop("value")
    # Writers number the nodes as they go. The label is what another file would know a node by.
    labels = {node: str(label) for node, label in graph.nodes(data="label") if label not in (None, "")}
    if len(set(labels.values())) == len(graph):
        for _, data in graph.nodes(data=True):
            del data["label"]
        graph = nx.relabel_nodes(graph, labels)
    return read_graph(graph, options, "GML", path.name)

"""GEXF and GraphML. Each event is an edge, and the text is put together a column at a time."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.algorithms.communities.partitions import numbered
from graphdb_app.export.columns import UNPRINTABLE, Export, as_text, in_pieces
from graphdb_app.graph.core import Graph
from graphdb_app.report.layout import layout
from graphdb_app.report.network import GREY, PALETTE
from graphdb_app.sources.graphs.exact import EXACT

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
TYPES = {"i": "long", "f": "double", "b": "boolean"}
ENDS = ("source", "target", "source_label", "target_label")


def gexf(export: Export) -> list[Iterable[bytes]]:
    """A dated edge starts on its day, for Gephi's timeline. NetworkX reads no finer `start`, so `time` has the rest."""
    nodes, edges, keys, opening = _parts(export)
    mode = 'mode="dynamic" timeformat="date"' if edges["time"].count() else 'mode="static"'
    appearance = _appearance(export.graph)

    def declared(owner: str, table: pd.DataFrame) -> list[str]:
        lines = (f'<attribute id="{at}" title="{name}" type="{type}"/>' for at, name, type in _keys(table))
        return [f'<attributes class="{owner}" mode="static">', *lines, "</attributes>"]

    def values(table: pd.DataFrame) -> pd.Series:
        return "<attvalues>" + _cells(table, '<attvalue for="{}" value="', '"/>') + "</attvalues>"

    def node_lines(rows: pd.DataFrame) -> str:
        named = '<node id="' + keys[rows.index] + '" label="' + _escaped(rows["name"]) + '">'
        return _lines(named + values(rows) + appearance[rows.index] + "</node>")

    def edge_lines(rows: pd.DataFrame) -> str:
        rows = rows.assign(time=as_text(rows["time"]))
        tag = (
            opening(rows)
            + ' kind="'
            + _escaped(rows["labelE"])
            + '" weight="'
            + _numbers(rows["weight"])
            + '"'
        )
        tag += (' start="' + rows["time"].str.slice(0, 10) + '"').fillna("")
        return _lines(tag + ">" + values(rows.drop(columns="weight")) + "</edge>")

    return _file(
        [
            '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">',
            "<meta><creator>graphdb-app</creator></meta>",
            f'<graph defaultedgetype="directed" {mode}>',
            *declared("node", nodes),
            *declared("edge", edges.drop(columns="weight")),
            "<nodes>",
        ],
        chain(in_pieces(nodes, node_lines), [b"</nodes>\n<edges>\n"], in_pieces(edges, edge_lines)),
        ["</edges>", "</graph>", "</gexf>"],
    )


def graphml(export: Export) -> list[Iterable[bytes]]:
    nodes, edges, keys, opening = _parts(export)
    declared = [
        f'<key id="{owner[0]}{at}" for="{owner}" attr.name="{name}" attr.type="{type}"/>'
        for owner, table in (("node", nodes), ("edge", edges))
        for at, name, type in _keys(table)
    ]

    def node_lines(rows: pd.DataFrame) -> str:
        cells = _cells(rows, '<data key="n{}">', "</data>")
        return _lines('<node id="' + keys[rows.index] + '">' + cells + "</node>")

    def edge_lines(rows: pd.DataFrame) -> str:
        cells = _cells(rows.assign(weight=_numbers(rows["weight"])), '<data key="e{}">', "</data>")
        return _lines(opening(rows) + ">" + cells + "</edge>")

    return _file(
        [
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
            *declared,
            '<graph edgedefault="directed">',
        ],
        chain(in_pieces(nodes, node_lines), in_pieces(edges, edge_lines)),
        ["</graph>", "</graphml>"],
    )


def _parts(
    export: Export,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, Callable[[pd.DataFrame], pd.Series]]:
    """The two tables, each node's id in the file, and what gives the start of some edges' tags."""
    nodes, edges = export.nodes("declared"), export.edges("declared")
    edges = edges.drop(columns=[*ENDS, *(name + EXACT for name in ENDS)], errors="ignore")
    edges = edges.rename(columns={"type": "labelE", "type" + EXACT: "labelE" + EXACT})
    usable = nodes["node_id"].is_unique and "node_id" + EXACT not in nodes
    keys = _escaped(nodes["node_id"] if usable else nodes.index.to_series())

    def opening(rows: pd.DataFrame) -> pd.Series:
        ends = (export.graph.source, export.graph.target)
        source, target = (keys.iloc[each[rows.index]].set_axis(rows.index) for each in ends)
        return (
            '<edge id="'
            + as_text(rows.index.to_series())
            + '" source="'
            + source
            + '" target="'
            + target
            + '"'
        )

    return nodes, edges, keys, opening


def _escaped(column: pd.Series) -> pd.Series:
    text = as_text(column)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ('"', "&quot;")):
        text = text.str.replace(character, entity, regex=False)
    return text


def _numbers(column: pd.Series) -> pd.Series:
    return as_text(column).str.replace("inf", "Infinity").fillna("NaN")


def _keys(table: pd.DataFrame) -> list[tuple[int, str, str]]:
    names = _escaped(table.columns.to_series().str.replace(UNPRINTABLE, " ", regex=True))
    types = (TYPES.get(dtype.kind, "string") for dtype in table.dtypes)
    return list(zip(range(len(names)), names, types, strict=True))


def _cells(table: pd.DataFrame, opening: str, closing: str) -> pd.Series:
    text = pd.Series("", table.index, dtype="str")
    for at, (_, column) in enumerate(table.items()):
        text += (opening.format(at) + _escaped(column) + closing).fillna("")
    return text


def _appearance(graph: Graph) -> pd.Series:
    """Placed by forces, coloured by community and sized by the number of neighbours."""
    plain = replace(graph.with_events(graph.source != graph.target), directed=False, weighted=False)
    groups = numbered(leiden(plain)) if plain.adjacency.nnz else np.arange(graph.size)
    points = layout(plain.adjacency, groups) * 40 * np.sqrt(graph.size)
    sizes = 3 + 2 * np.diff(plain.adjacency.indptr) ** 0.4
    x, y, size = (as_text(pd.Series(numbers.round(1))) for numbers in (points.real, points.imag, sizes))
    colours = [
        '<viz:color r="{}" g="{}" b="{}"/>'.format(*bytes.fromhex(each[1:])) for each in (*PALETTE, GREY)
    ]
    colour = pd.Series(np.array(colours)[np.minimum(groups, len(PALETTE))], dtype="str")
    return colour + '<viz:position x="' + x + '" y="' + y + '" z="0"/><viz:size value="' + size + '"/>'


def _lines(lines: pd.Series) -> str:
    return "\n".join([*lines.tolist(), ""])


def _file(head: list[str], body: Iterable[bytes], foot: list[str]) -> list[Iterable[bytes]]:
    start, end = (_lines(pd.Series(each)).encode() for each in ([DECLARATION, *head], foot))
    return [chain([start], body, [end])]

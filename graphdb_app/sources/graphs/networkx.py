"""A NetworkX graph, read by the same rules as a graph file."""

from typing import Any

import pandas as pd

from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.graphs.attributes import numbered
from graphdb_app.sources.io.frames import frame_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading

_TYPES = {"string": "str", "boolean": "boolean", "floating": float, "mixed-integer-float": float}


def read_graph(
    graph: Any, options: SourceOptions, format: str = "NetworkX graph", where: str = "the NetworkX graph"
) -> Reading:
    nodes = [{**data, KEY: str(node)} for node, data in graph.nodes(data=True)]
    edges = [
        # As text, a weight of NaN differs from none.
        {
            **data,
            "weight": str(data["weight"]) if "weight" in data else None,
            SOURCE: str(source),
            TARGET: str(target),
        }
        for source, target, data in graph.edges(data=True)
    ]
    return graph_reading(format, where, _table(nodes, where), _table(edges, where), options)


def _table(rows: list[dict[Any, Any]], where: str) -> pd.DataFrame:
    table = numbered(rows, object).rename(columns=str)
    return pd.DataFrame({name: _typed(column, where) for name, column in table.items()}, index=table.index)


def _typed(column: pd.Series, where: str) -> pd.Series:
    kind = pd.api.types.infer_dtype(column.dropna())
    if kind in _TYPES:
        return column.astype(_TYPES[kind])
    if kind == "integer" and column.dropna().abs().max() < 2**63:
        return column.astype("Int64")
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True)
    grid = frame_grid(column.to_frame(), where)
    return grid.lists.get(0, grid.at(0)).reindex(column.index)

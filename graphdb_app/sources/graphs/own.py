"""The tables that `export` writes: two sheets of a workbook, or two CSV or Parquet files, each a source."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from graphdb_app.base.spreadsheets import unguarded
from graphdb_app.errors import InputError
from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.graphs.exact import EXACT, take_exact, with_exact
from graphdb_app.sources.io.files import suffix
from graphdb_app.sources.io.grid import Grid, read_grids
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.signatures import OWN_EDGES, OWN_NODES
from graphdb_app.sources.tables.properties import typed


def read(path: Path, options: SourceOptions) -> Reading:
    if suffix(path) == ".parquet":
        tables = [_parquet(path)]
    else:
        tables = [_table(grid) for grid in read_grids(path, options, (*OWN_NODES, *OWN_EDGES))]
    nodes = next((each for each in tables if set(OWN_NODES) <= set(each)), None)
    edges = next((each for each in tables if set(OWN_EDGES) <= set(each)), None)
    if nodes is None and edges is None:
        raise InputError(f"{path.name} has not the columns that `graphdb-app export` writes.")
    listed = pd.DataFrame()
    if nodes is not None:
        listed = _keyed(_exact(nodes, path, "node_id", "node_label"))
    if edges is None:
        return graph_reading("exported nodes", path.name, listed, pd.DataFrame(), options)
    edges = _exact(edges, path, *OWN_EDGES).rename(columns={"type": "labelE"})
    ends = [
        _keyed(pd.DataFrame({"node_id": edges.pop(end), "node_label": edges.pop(f"{end}_label")}))
        for end in ("source", "target")
    ]
    edges[SOURCE], edges[TARGET] = ends[0][KEY], ends[1][KEY]
    unlisted = pd.concat(ends, ignore_index=True).dropna().drop_duplicates()
    if nodes is None:
        return graph_reading("exported edges", path.name, unlisted, edges, options, beside=True)
    unlisted = unlisted[~unlisted[KEY].isin(listed[KEY])]
    if len(unlisted):
        listed = pd.concat([listed, unlisted.set_axis(unlisted.index + listed.index.max() + 1)])
    return graph_reading("exported graph", path.name, listed, edges, options)


def _keyed(nodes: pd.DataFrame) -> pd.DataFrame:
    """An id is unique only within its label."""
    label = nodes["node_label"].astype("str")
    return nodes.assign(**{KEY: label.str.len().astype("str") + ":" + label + nodes["node_id"].astype("str")})


def _exact(table: pd.DataFrame, path: Path, *names: str) -> pd.DataFrame:
    columns = table.columns.intersection([name + EXACT for name in names])
    return with_exact(table.drop(columns=columns), take_exact(table[columns], path.name)[1])


def _table(grid: Grid) -> pd.DataFrame:
    columns = {}
    for at, name in enumerate(unguarded(pd.Series(grid.header, dtype="str"))):
        text = grid.at(at) if grid.sheet else unguarded(grid.at(at))
        is_text = name in (*OWN_NODES, *OWN_EDGES) or name.endswith(EXACT)
        columns[name] = text if is_text else typed(text)
    return pd.DataFrame(columns)


def _parquet(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_parquet(path)
    except pa.ArrowException as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from None
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))

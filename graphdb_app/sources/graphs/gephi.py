"""The two tables of Gephi's data laboratory. Each file is a source of its own."""

from pathlib import Path

import pandas as pd

from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.grid import folded, read_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.signatures import GEPHI_HEADERS, gephi_partner
from graphdb_app.sources.tables.properties import free_name, typed

_TEXT = {
    "id",
    "source",
    "target",
    "label",
    "name",
    "type",
    "kind",
    "weight",
    "time",
    "nodeid",
    "nodelabel",
    "labelv",
    "labele",
}


def fingerprint(path: Path) -> str:
    return limits.stamp(filter(None, (path, gephi_partner(path))))


def read(path: Path, options: SourceOptions) -> Reading:
    table = _table(path, options)
    if SOURCE not in table:
        return graph_reading("Gephi nodes", path.name, table, pd.DataFrame(), options)
    partner = gephi_partner(path)
    nodes = _table(partner, options) if partner else pd.DataFrame()
    edges = table.drop(columns=KEY, errors="ignore")
    return graph_reading(
        "Gephi edges", path.name, nodes if KEY in nodes else pd.DataFrame(), edges, options, beside=True
    )


def _table(path: Path, options: SourceOptions) -> pd.DataFrame:
    grid, _ = read_grid(path, options, GEPHI_HEADERS).data_rows()
    headers = set(map(folded, grid.header))
    ours = {"id": KEY, "source": SOURCE, "target": TARGET} if {"source", "target"} <= headers else {"id": KEY}
    if SOURCE not in ours.values() and "name" not in headers:
        ours["label"] = "name"
    columns: dict[str, pd.Series] = {}
    for at, header in enumerate(grid.header):
        name, column = folded(header), grid.at(at)
        if name == "timeset" and SOURCE in ours.values():  # <[2024-03-12, 2024-04-01]; ...>
            if column.count() and "time" not in headers:
                columns["time"] = column.str.extract(r"\[\s*(\d[^,\]]*)")[0].rename(header)
        elif name and name != "timeset":
            columns[free_name(ours.get(name, header), columns)] = (
                column if name in _TEXT else typed(column, options.decimal)
            )
    return pd.DataFrame(columns)

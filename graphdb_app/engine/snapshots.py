"""The people graph at the last two syncs that found it changed, for `changes` to compare."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from graphdb_app.base.files import replacing
from graphdb_app.base.matrices import entries, row_numbers
from graphdb_app.graph.core import Graph
from graphdb_app.graph.people import SHARED_TYPES, with_ids_of

PROJECT = SHARED_TYPES["Project"]


def keep(folder: Path, graph: Graph) -> None:
    """Nothing is written if the last one is the same."""
    files = _files(folder)
    if files and graph.digest in files[-1].name:
        return
    folder.mkdir(0o700, exist_ok=True)
    if files and with_ids_of(nodes := _read_nodes(files[-1]), graph) is not nodes:
        _write(files[-1], with_ids_of(_read(files[-1]), graph))
    _write(folder / f"{time.time():017.6f}-{graph.digest}.parquet", graph)
    for old in files[:-1]:
        old.unlink()


def restrict(folder: Path, graph: Graph) -> None:
    """Take out of each snapshot the nodes and ties that this graph no longer has."""
    keys, tied = pd.MultiIndex.from_frame(graph.nodes[["label", "id"]]), graph.adjacency.sign()
    for file in _files(folder):
        old = with_ids_of(_read(file), graph)
        now = keys.get_indexer(pd.MultiIndex.from_frame(old.nodes[["label", "id"]]))
        old, now = old.with_nodes(now >= 0), now[now >= 0]
        _write(file, old.with_events(entries(tied, now[old.source], now[old.target]) > 0))


def kept(folder: Path) -> list[tuple[float, Graph]]:
    """When each was taken, and its graph; oldest first."""
    return [(float(file.name.partition("-")[0]), _read(file)) for file in _files(folder)[-2:]]


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.parquet"))


def _write(file: Path, graph: Graph) -> None:
    """A row per node, with the ties to later nodes as lists. `direct` is the weight that no shared project gave."""
    ties = sparse.triu(graph.adjacency, k=1, format="csr")
    offsets = ties.indptr.astype(np.int64)
    table = pa.Table.from_pandas(graph.describe(), preserve_index=False)
    table = table.append_column("ties", pa.LargeListArray.from_arrays(offsets, ties.indices))
    table = table.append_column("weights", pa.LargeListArray.from_arrays(offsets, ties.data))
    if not graph.summed:
        direct = graph.with_events(~graph.typed(PROJECT)).adjacency
        weights = entries(direct, row_numbers(ties), ties.indices)
        table = table.append_column("direct", pa.LargeListArray.from_arrays(offsets, weights))
    with replacing(file) as stream:
        pq.write_table(table, stream)


def _read_nodes(file: Path) -> Graph:
    nodes = pq.read_table(file, columns=["id", "label", "name"]).to_pandas()
    return Graph.build(nodes, pd.DataFrame({"source": [], "target": []}))


def _read(file: Path) -> Graph:
    table = pq.read_table(file)
    ties, weights = (table[name].combine_chunks() for name in ("ties", "weights"))
    events = {"source": ties.value_parent_indices(), "target": ties.flatten(), "weight": weights.flatten()}
    pairs = pd.DataFrame({name: column.to_numpy() for name, column in events.items()})
    if has_kinds := "direct" in table.column_names:
        direct = table["direct"].combine_chunks().flatten().to_numpy()
        implied = pairs.assign(weight=pairs["weight"] - direct, type=PROJECT)
        pairs = pd.concat([pairs.assign(weight=direct, type="INTERACTED"), implied]).query("weight > 1e-12")
    return Graph.build(table.select(["id", "label", "name"]).to_pandas(), pairs, summed=not has_kinds)

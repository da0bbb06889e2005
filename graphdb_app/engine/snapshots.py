"""The people graph at the last two syncs that found it changed, for `changes` to compare."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from graphdb_app.base.files import replacing
from graphdb_app.base.matrices import entries
from graphdb_app.graph.core import Graph


def keep(folder: Path, graph: Graph) -> None:
    """Nothing is written if the last one is the same."""
    files = _files(folder)
    if files and graph.digest in files[-1].name:
        return
    folder.mkdir(0o700, exist_ok=True)
    _write(folder / f"{time.time():017.6f}-{graph.digest}.parquet", graph)
    for old in files[:-1]:
        old.unlink()


def restrict(folder: Path, graph: Graph) -> None:
    """Take out of each snapshot the nodes and ties that this graph no longer has."""
    keys, tied = pd.MultiIndex.from_frame(graph.nodes[["label", "id"]]), graph.adjacency.sign()
    for file in _files(folder):
        old = _read(file)
        now = keys.get_indexer(pd.MultiIndex.from_frame(old.nodes[["label", "id"]]))
        old, now = old.with_nodes(now >= 0), now[now >= 0]
        _write(file, old.with_events(entries(tied, now[old.source], now[old.target]) > 0))


def kept(folder: Path) -> list[tuple[float, Graph]]:
    """When each was taken, and its graph; oldest first."""
    return [(float(file.name.partition("-")[0]), _read(file)) for file in _files(folder)[-2:]]


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[0-9]*.parquet"))


def _write(file: Path, graph: Graph) -> None:
    """A row per node, with the ties to later nodes as lists."""
    ties = sparse.triu(graph.adjacency, k=1, format="csr")
    offsets = ties.indptr.astype(np.int64)
    table = pa.Table.from_pandas(graph.describe(), preserve_index=False)
    table = table.append_column("ties", pa.LargeListArray.from_arrays(offsets, ties.indices))
    table = table.append_column("weights", pa.LargeListArray.from_arrays(offsets, ties.data))
    with replacing(file) as stream:
        pq.write_table(table, stream)


def _read(file: Path) -> Graph:
    table = pq.read_table(file)
    ties, weights = (table[name].combine_chunks() for name in ("ties", "weights"))
    events = {"source": ties.value_parent_indices(), "target": ties.flatten(), "weight": weights.flatten()}
    return Graph.build(
        table.select(["id", "label", "name"]).to_pandas(),
        pd.DataFrame({name: column.to_numpy() for name, column in events.items()}),
    )

"""The steps from the sources' edges to the wanted graph's. They give the same for some pairs as for all."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from graphdb_app.base.tables import EDGE_COLUMNS, no_edges
from graphdb_app.sources.merge import records
from graphdb_app.sources.merge.resolving import CELL, END, EXACT, LINKED
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.properties import stack


def stacked_edges(sources: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each source's edges, with its name as their `origin`."""
    names = sorted(sources, key=records.by_age, reverse=True)
    edges = stack([no_edges(), *(sources[name].assign(origin=name) for name in names)])
    return edges.assign(
        **{name: _nothing(edges) for name in ("origin", "record", REFERENCE) if name not in edges}
    )


def counted(edges: pd.DataFrame) -> pd.DataFrame:
    """Without the copies that overlapping files give, and without what has no weight."""
    edges = records.events_once(records.facts_once(edges))
    edges = edges[edges["weight"] != 0].drop(columns=["record", REFERENCE])
    return edges[[*EDGE_COLUMNS, "origin", *sorted(set(edges) - {*EDGE_COLUMNS, "origin"})]]


def _nothing(table: pd.DataFrame) -> pd.Series:
    return pd.Series(index=table.index, dtype="str")


def distinct_ends(edges: pd.DataFrame, plain: Collection[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct ends, and the number among them of each edge's source (row 0) and target (row 1)."""
    usual = np.select(
        [edges[REFERENCE].notna(), edges["origin"].isin(list(plain)), edges["record"].notna()],
        [EXACT, END, LINKED],
        EXACT,
    )
    both = pd.concat(
        pd.DataFrame(
            {
                "label": edges[f"{end}_label"],
                "given": edges[end],
                "origin": edges["origin"],
                "how": np.where(edges[REFERENCE] == end, CELL, usual),
            }
        )
        for end in ("source", "target")
    )
    groups = both.groupby(["label", "given", "how", "origin"])
    return groups.size().reset_index(name="uses"), groups.ngroup().to_numpy().reshape(2, -1)


def between(edges: pd.DataFrame, codes: np.ndarray, found: pd.DataFrame) -> pd.DataFrame:
    """The edges between the nodes that their ends turned out to be."""
    rows = pd.DataFrame({"row": np.arange(len(edges)), "source": codes[0], "target": codes[1]})
    for end in ("source", "target"):
        rows = rows.merge(pd.DataFrame({end: found.index.astype(int), f"{end}_at": np.arange(len(found))}))
    # Only an edge list can tie a node to itself, and only by saying so: not by way of two spellings.
    same = found.groupby(["label", "id"]).ngroup().to_numpy()
    rows = rows[(same[rows["source_at"]] != same[rows["target_at"]]) | (rows["source"] == rows["target"])]
    settled = {
        name: found[column].array.take(rows[f"{end}_at"].to_numpy())
        for end in ("source", "target")
        for name, column in ((end, "id"), (f"{end}_label", "label"))
    }
    return edges.drop(columns=list(settled)).iloc[rows["row"]].reset_index(drop=True).assign(**settled)


def tidied(edges: pd.DataFrame) -> pd.DataFrame:
    edges = edges.drop(
        columns=[name for name in edges.columns[len(EDGE_COLUMNS) + 1 :] if edges[name].isna().all()]
    )
    edges = edges.astype({name: "str" for name in edges if edges[name].dtype.kind in "OMb"})
    return edges.reset_index(drop=True)

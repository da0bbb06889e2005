"""The steps from the sources' edges to the wanted graph's. They give the same for some pairs as for all.

What says where an edge is and where it came from is held as categories, which are far quicker than text.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from graphdb_app.base.tables import EDGE_COLUMNS, ENDS, no_edges
from graphdb_app.sources.merge import records
from graphdb_app.sources.merge.resolving import CELL, END, EXACT, LINKED
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.properties import stack


def stacked_edges(sources: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each source's edges, with its name as their `origin`."""
    names = sorted(sources, key=records.by_age, reverse=True)
    edges = stack([no_edges(), *(sources[name] for name in names)])
    origins = pd.Categorical(pd.array(names, "str")).repeat([len(sources[name]) for name in names])
    nothing = pd.Series(pa.nulls(len(edges), pa.large_string()), dtype="str")
    edges = edges.assign(
        origin=origins, **{name: nothing for name in ("record", REFERENCE) if name not in edges}
    )
    return edges.astype(dict.fromkeys(("type", REFERENCE), "category"))


def as_text(edges: pd.DataFrame) -> pd.DataFrame:
    return edges.astype(dict.fromkeys(edges.select_dtypes("category"), "str"))


def counted(edges: pd.DataFrame) -> pd.DataFrame:
    """Without the copies that overlapping files give, and without what has no weight."""
    edges = records.events_once(records.facts_once(edges))
    edges = edges[edges["weight"] != 0].drop(columns=["record", REFERENCE])
    return edges[[*EDGE_COLUMNS, "origin", *sorted(set(edges) - {*EDGE_COLUMNS, "origin"})]]


def distinct_ends(edges: pd.DataFrame, plain: Collection[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct ends, and the number among them of each edge's source (row 0) and target (row 1)."""
    usual = np.select(
        [edges[REFERENCE].notna(), edges["origin"].isin(list(plain)), edges["record"].notna()],
        [EXACT, END, LINKED],
        EXACT,
    )
    label, labels = pd.factorize(pd.concat(edges[f"{end}_label"] for end in ENDS), sort=True)
    given, texts = pd.factorize(pd.concat(edges[end] for end in ENDS), sort=True)
    how = np.concatenate([np.where(edges[REFERENCE] == end, CELL, usual).astype(np.int8) for end in ENDS])
    origin, origins = np.tile(edges["origin"].cat.codes, 2), edges["origin"].cat.categories
    shape = [max(len(each), 1) for each in (labels, texts, range(CELL + 1), origins)]
    codes, distinct = pd.factorize(np.ravel_multi_index((label, given, how, origin), shape), sort=True)
    label, given, how, origin = np.unravel_index(distinct, shape)
    ends = {"label": labels[label], "given": texts[given], "how": how, "origin": origins[origin]}
    return pd.DataFrame(ends).assign(uses=np.bincount(codes)), codes.reshape(2, -1)


def between(edges: pd.DataFrame, codes: np.ndarray, found: pd.DataFrame) -> pd.DataFrame:
    """The edges between the nodes that their ends turned out to be."""
    rows = pd.DataFrame({"row": np.arange(len(edges)), "source": codes[0], "target": codes[1]})
    for end in ENDS:
        rows = rows.merge(pd.DataFrame({end: found.index.astype(int), f"{end}_at": np.arange(len(found))}))
    # Only an edge list can tie a node to itself, and only by saying so: not by way of two spellings.
    nodes = {name: pd.Categorical.from_codes(*pd.factorize(found[name])) for name in ("label", "id")}
    same = nodes["label"].codes.astype(np.int64) << 32 | nodes["id"].codes
    rows = rows[(same[rows["source_at"]] != same[rows["target_at"]]) | (rows["source"] == rows["target"])]
    settled = {
        name: nodes[column].take(rows[f"{end}_at"].to_numpy())
        for end in ENDS
        for name, column in ((end, "id"), (f"{end}_label", "label"))
    }
    return edges.drop(columns=list(settled)).iloc[rows["row"]].reset_index(drop=True).assign(**settled)


def tidied(edges: pd.DataFrame) -> pd.DataFrame:
    further = edges.columns.drop([*EDGE_COLUMNS, "origin"])
    edges = edges.astype({name: "str" for name in further if edges[name].dtype.kind in "OMb"})
    return edges.drop(columns=[name for name in further if edges[name].isna().all()]).reset_index(drop=True)

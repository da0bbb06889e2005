"""Numbers for each node and each tie, by an encoding that is fitted once and then applies to newcomers too."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.classifiers.traits import GROUP, NOT_TRAITS
from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.randomness import mixed, node_keys
from graphdb_app.algorithms.neural.options import Structure
from graphdb_app.algorithms.staffing.titles import words
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import row_numbers
from graphdb_app.errors import unknown
from graphdb_app.graph.core import PERSON, Graph, pair_keys

Kind = Literal["numbers", "categories", "words", "listed", "degrees", "types"]

ONLY_BY_NAME = (*NOT_TRAITS, "class", "description")
"""What tells nodes apart, and the answers and splits that come beside an edge list. Texts are read as words."""
TEXTS = ("name", "title", "description")
LISTED, LISTED_VALUES = "feature_names", "feature_values"
MOST_COLUMNS = 4096
"""For one property; the commonest values are kept."""
MOST_BUCKETS = 16_384
MOST_TYPES = 32
RICH = 8
"""Nodes with fewer non-zero features than this, on average for some label, are described by their ties too."""


@dataclass(frozen=True)
class Block:
    """The columns of one property. An entry is (value - centre) / scale; for numbers, the asinh of that."""

    kind: Kind
    property: str
    columns: list[str]
    centres: list[float]
    scales: list[float]

    def apply(self, graph: Graph) -> sparse.csr_array:
        nodes, codes, names, values = _entries(graph, self.kind, self.property)
        columns = pd.Index(self.columns, dtype="str").get_indexer(names)[codes]
        known = columns >= 0
        nodes, values, columns = nodes[known], values[known], columns[known]
        values = (values - np.array(self.centres)[columns]) / np.array(self.scales)[columns]
        values = np.arcsinh(values) if self.kind in ("numbers", "degrees") else np.clip(values, -1e3, 1e3)
        if self.kind != "types":  # a long list weighs as much as one value
            values = values / np.sqrt(np.bincount(nodes))[nodes]
        entries = values.astype(np.float32), (nodes.astype(np.int32), columns.astype(np.int32))
        return sparse.csr_array(entries, shape=(graph.size, len(self.columns)))


@dataclass(frozen=True)
class Encoding:
    blocks: list[Block]
    buckets: int
    """Columns for whom a node is tied to, by a hash of their ids."""
    types: list[str]
    """The relationship types that edge features tell apart."""

    @property
    def width(self) -> int:
        return max(1, sum(len(block.columns) for block in self.blocks) + self.buckets)

    def apply(self, graph: Graph) -> sparse.csr_array:
        """A float32 row per node. A value or a property that the fit never saw counts as missing."""
        parts = [block.apply(graph) for block in self.blocks]
        parts += [_contacts(graph, self.buckets)] if self.buckets else []
        return sparse.hstack(parts or [sparse.csr_array(np.ones((graph.size, 1)))], "csr", np.float32)

    def applies_to(self, graph: Graph) -> bool:
        """Whether the graph still has every property that is read."""
        return all(block.property in graph.nodes for block in self.blocks if block.property)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Encoding":
        fields = json.loads(text)
        return cls(**fields | {"blocks": [Block(**block) for block in fields["blocks"]]})


def fit(
    graph: Graph, properties: Sequence[str] = (), structure: Structure = "auto", without: Sequence[str] = ()
) -> Encoding:
    """From the named `properties`, or else from all that can describe a node, `without` some.

    `structure` adds `degrees`, which mean the same in any graph, or those and `ties`: whom a node is tied to.
    """
    for name in properties:
        if name not in graph.nodes:
            raise unknown("property", name, graph.nodes.columns)
    # Of a graph as it once stood, nodes without edges may not have existed, and a status is today's.
    then = graph.as_of is not None
    seen = graph.connected if then else np.ones(graph.size, bool)
    usual = {*graph.nodes} - {*ONLY_BY_NAME, *(["status"] if then else [])} | {*TEXTS} & {*graph.nodes}
    names = sorted({*(properties or usual), "label"} - {*without})
    fitted = [_fitted(graph, kind, name, seen) for name in names for kind in _kinds(graph.nodes[name])]
    if structure == "auto" and GROUP in graph.nodes:  # whom one knows in one group says nothing in the next
        structure = "degrees"
    elif structure == "auto":
        counts = pd.Series(sum((counts for _, counts in fitted), np.zeros(graph.size)))
        structure = "ties" if counts[seen].groupby(graph.nodes["label"]).mean().min() < RICH else "none"
    if structure != "none":
        fitted.append(_fitted(graph, "degrees", "", seen))
    if (structure == "ties" or (structure != "none" and GROUP in graph.nodes)) and graph.events["type"][
        graph.weight != 0
    ].nunique() > 1:
        fitted.append(_fitted(graph, "types", "", seen))
    buckets = min(4 * int(graph.connected.sum()), MOST_BUCKETS) if structure == "ties" else 0
    types = graph.events["type"][graph.weight != 0].astype("category").value_counts(sort=False)
    commonest = types[types > 0].sort_values(ascending=False, kind="stable").index[:MOST_TYPES]
    return Encoding([block for block, _ in fitted if block.columns], buckets, sorted(commonest))


def _kinds(column: pd.Series) -> Iterator[Kind]:
    if column.name == LISTED:
        yield "listed"
    elif column.name in TEXTS:
        yield "words"
    elif column.dtype.kind != "M":  # a newcomer's dates lie beyond all that were learned from
        items = column.dropna().head(100).explode().dropna().infer_objects()
        is_code = str(column.name).casefold().endswith(("_id", "_code"))
        if items.dtype.kind in "iuf" and not is_code:
            yield "numbers"
            if column.dtype == object or column.nunique() > 20:
                return
        yield "categories"  # a few different numbers may well be codes


def _fitted(graph: Graph, kind: Kind, name: str, seen: Bools) -> tuple[Block, Ints]:
    """The block, and how many entries each node has in it. A column takes two nodes, so none names a person."""
    nodes, codes, names, values = _entries(graph, kind, name)
    taken = seen[nodes]
    nodes, codes, values = nodes[taken], codes[taken], values[taken]
    counts = np.bincount(codes, minlength=len(names))

    def means(of: Floats) -> Floats:
        return np.bincount(codes, of, len(names)) / np.maximum(counts, 1)

    centres = means(values) if kind in ("numbers", "degrees") else np.zeros(len(names))
    scales = np.sqrt(means((values - centres[codes]) ** 2))
    everyone_alike = (counts == seen.sum()) & (kind in ("categories", "words"))
    useful = np.flatnonzero((counts > 1) & (scales > 1e-9 * np.abs(centres)) & ~everyone_alike)
    useful = useful[names[useful].argsort()]
    kept = useful[np.argsort(-counts[useful], kind="stable")[:MOST_COLUMNS]]
    block = Block(kind, name, names[kept].tolist(), centres[kept].tolist(), scales[kept].tolist())
    return block, np.bincount(nodes[np.isin(codes, kept)], minlength=graph.size)


def _entries(graph: Graph, kind: Kind, name: str) -> tuple[Ints, Ints, pd.Index, Floats]:
    """For each entry its node and its column; the columns' names; and the entries' values."""
    nodes: Ints
    codes: Ints
    if kind == "degrees":
        profile = _degree_profile(graph)
        nodes, codes = np.indices(profile.shape).reshape(2, -1)
        return nodes, codes, pd.Index(profile.columns, dtype="str"), profile.to_numpy().ravel()
    if kind == "types":
        return _tie_counts(graph)
    column = graph.nodes[name].dropna() if name in graph.nodes else pd.Series([], dtype="str")
    if kind == "words":
        if name == "name":  # a person's name must not be held to say anything
            table = graph.nodes.loc[column.index]
            column = column[(table["label"] != PERSON) & (table["name"] != table["id"])]
        rows, codes, names = words(column.astype("str"))
        nodes, codes = np.divmod(pd.unique(pair_keys(column.index.to_numpy()[rows], codes, True)), 1 << 32)
        return nodes, codes, names, np.ones(len(nodes))
    items = column.explode().dropna() if column.dtype == object else column
    nodes, values = items.index.to_numpy(np.int64), np.ones(len(items))
    if kind == "numbers":
        values = pd.to_numeric(items, errors="coerce").to_numpy(float, na_value=np.nan)
        codes = items.groupby(level=0).cumcount().to_numpy()
        names = pd.RangeIndex(codes.max(initial=0) + 1).astype("str")
    else:
        codes, names = pd.factorize(items.astype("str") if items.dtype == object else items)
        # 3 and 3.0 are one value, since a column of whole numbers turns to floats when one is missing.
        spelled = names.astype("str").str.strip().str.casefold().str.removesuffix(".0")
        same, names = pd.factorize(spelled)
        codes = same[codes]
        if kind == "listed" and LISTED_VALUES in graph.nodes:
            amounts = graph.nodes[LISTED_VALUES][column.index].explode().dropna()
            if amounts.index.equals(items.index):
                values = pd.to_numeric(amounts, errors="coerce").to_numpy(float, na_value=np.nan)
    usable = np.abs(values) < 1e100
    return nodes[usable], codes[usable], names, values[usable]


def weights(graph: Graph) -> sparse.csr_array:
    """The ties between different nodes, with a mean weight of 1. There may be none."""
    if not graph.connected.any():
        return sparse.csr_array((graph.size, graph.size))
    return common.ties(graph, keep_direction=True)


def _degree_profile(graph: Graph) -> pd.DataFrame:
    """A node's degree, and those of its neighbours (Cai and Wang 2018), on a log scale."""
    ties = weights(graph)
    steps, degree = matrices.transitions(ties), np.log1p(np.diff(ties.indptr))
    around = steps @ degree
    return pd.DataFrame(
        {
            "degree": degree,
            "strength": np.log1p(ties.sum(axis=1)),
            "heard by": np.log1p(np.bincount(ties.indices, minlength=graph.size)),
            "neighbours' degree": around,
            "its spread": np.sqrt(np.maximum(steps @ degree**2 - around**2, 0)).round(6),
            "their neighbours' degree": steps @ around,
        }
    )


def _tie_counts(graph: Graph) -> tuple[Ints, Ints, pd.Index, Floats]:
    """With how many others a node has each type of tie, each way: who has reports, or reviews much."""
    events = graph.events[(graph.weight != 0) & (graph.source != graph.target)]
    pairs, types = events[["source", "target", "type"]].drop_duplicates(), events["type"].cat.categories
    codes = pairs["type"].cat.codes.to_numpy(np.int32)
    ends = np.append(pairs["source"], pairs["target"]), np.append(codes, codes + len(types))
    counts = sparse.csr_array((np.ones(2 * len(pairs)), ends), shape=(graph.size, 2 * len(types)))
    names = pd.Index([f"{way} {type}" for way in ("out", "in") for type in types], dtype="str")
    return row_numbers(counts), counts.indices, names, np.log1p(counts.data)


def _contacts(graph: Graph, buckets: int) -> sparse.csr_array:
    """A row of length about 1 for the node and its neighbours. A newcomer is thus known by whom they know."""
    near = matrices.transitions(weights(graph) + sparse.diags_array(graph.connected * 1.0)).sqrt()
    entries = near.data.astype(np.float32), bucket_of(graph, buckets)[near.indices], near.indptr
    return sparse.csr_array(entries, shape=(graph.size, buckets))


def bucket_of(graph: Graph, buckets: int) -> Ints:
    return (mixed(node_keys(graph, 0)) % np.uint64(buckets)).astype(np.int32)


def of_edges(graph: Graph, ties: sparse.csr_array, types: Sequence[str]) -> Floats:
    """For each entry of `ties`: its log weight, how recent it is, and which types go out and which come in."""
    traits = np.zeros((ties.nnz, 2 + 2 * len(types)), np.float32)
    traits[:, 0] = np.log1p(ties.data)
    real = graph.with_events((graph.weight != 0) & (graph.source != graph.target))
    keys, kinds = pd.Index(pair_keys(row_numbers(ties), ties.indices, True)), real.events["type"].cat
    kind = pd.Index(types, dtype="str").get_indexer(kinds.categories)[kinds.codes]
    first, last = real.span or (0, 0)
    recency = np.nan_to_num((real.time - first) / (last - first or 1), nan=1).astype(np.float32)
    for way, ends in enumerate([(real.source, real.target), (real.target, real.source)]):
        entry = keys.get_indexer(pair_keys(*ends, True))
        np.maximum.at(traits[:, 1], entry[entry >= 0], recency[entry >= 0])
        known = (entry >= 0) & (kind >= 0)
        traits[entry[known], 2 + 2 * kind[known] + way] = 1
    return traits

"""What can be said of a node in a few words: `team Optics`, `estimate 8 to 16`, `the skill lasers`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.staffing.titles import words
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.graph.core import PERSON, Graph

MOST_TRAITS = 1000
BANDS = 8
GROUP = "_group"
"""In a graph of separate groups, such as one for each project, the column that numbers them."""
CHECKED = "_checked"
"""If the validation nodes are given, the column that marks them."""
NOT_TRAITS = (
    GROUP,
    CHECKED,
    "id",
    "label",
    "name",
    "title",
    "email",
    "emails",
    "aliases",
    "split",
    "embedding",
    "feature_values",
)

PLAINLY = {
    "HAS_SKILL to ": "the skill ",
    "REQUIRES to ": "the skill ",
    "MEMBER_OF to ": "team ",
    "ASSIGNED_TO from ": "assignee ",
    "PART_OF to ": "a place in ",
    "WORKS_ON to ": "a place in ",
    "incoming REPORTS_TO ties": "direct reports",
    "incoming ASSIGNED_TO ties": "an assignee",
}

Found = tuple[Ints, Ints, pd.Index]
"""A node and a trait for each entry, and the traits' names."""


@dataclass(frozen=True)
class Traits:
    held: sparse.csr_array
    """Node by trait."""
    names: list[str]


def traits_of(graph: Graph, among: Bools) -> Traits:
    """The commonest traits that at least two of these nodes have, and not all."""
    parts, names = [sparse.csr_array((graph.size, 0))], []
    for nodes, codes, called in (*_properties(graph, among), *_ties(graph, among)):
        entries = (np.ones(len(nodes), bool), (nodes, codes))
        parts.append(sparse.csr_array(entries, shape=(graph.size, len(called))))
        names += list(called)
    held = sparse.hstack(parts, format="csr", dtype=float)
    counts = held.sum(axis=0)
    useful = np.flatnonzero((counts > 1) & (counts < among.sum()))
    kept = useful[np.argsort(-counts[useful], kind="stable")[:MOST_TRAITS]]
    return Traits(held[:, kept], [_plainly(names[at]) for at in kept])


def _plainly(name: str) -> str:
    return next((plain + name[len(raw) :] for raw, plain in PLAINLY.items() if name.startswith(raw)), name)


def _properties(graph: Graph, among: Bools) -> Iterator[Found]:
    table = graph.nodes[among]
    for name in sorted(set(table) - set(NOT_TRAITS)):
        column = table[name].dropna()
        if column.empty or column.dtype.kind == "M":
            continue
        if column.dtype.kind in "iuf":
            yield _banded(column[np.isfinite(column)], f"{name} ")
        else:
            items = column.explode().dropna().astype("str")
            codes, values = pd.factorize(items, sort=True)
            yield items.index.to_numpy(), codes, f"{name.removesuffix('_names')} " + values
    # A title says what a thing is. A person's name must not be held to say anything.
    titled = table[(table["label"] != PERSON) & (table["name"] != table["id"])]
    rows, codes, vocabulary = words(titled["name"])
    yield titled.index.to_numpy()[rows], codes, "the word '" + vocabulary + "'"


def _ties(graph: Graph, among: Bools) -> Iterator[Found]:
    for type, events in graph.events[graph.weight > 0].groupby("type", observed=True):
        pairs = events[["source", "target"]].drop_duplicates()
        for near, far, way, kind in (
            ("source", "target", "to", "outgoing"),
            ("target", "source", "from", "incoming"),
        ):
            own = pairs[among[pairs[near]]]
            if own.empty:
                continue
            counts = own[near].value_counts().reindex(np.flatnonzero(among), fill_value=0)
            if counts.max() > 1:
                nodes, codes, bands = _banded(counts, "")
                yield nodes, codes, bands + f" {kind} {type} tie" + np.where(bands == "1", "", "s")
            yield own[near].to_numpy(), np.zeros(len(own), int), pd.Index([f"{kind} {type} ties"])
            outside = own[~among[own[far]]]
            codes, others = pd.factorize(outside[far], sort=True)
            yield (
                outside[near].to_numpy(),
                codes,
                pd.Index(f"{type} {way} " + graph.nodes["name"].iloc[others]),
            )


def _banded(numbers: pd.Series, prefix: str) -> Found:
    """A trait for each value, or for each of a few equally full ranges if there are many."""
    codes, distinct = pd.factorize(numbers, sort=True)
    if len(distinct) > BANDS:
        edges = np.quantile(numbers, np.arange(1, BANDS) / BANDS, method="lower")
        codes = pd.factorize(np.searchsorted(edges, numbers), sort=True)[0]
    ranges = numbers.groupby(codes).agg(["min", "max"]).to_numpy()
    names = [f"{prefix}{low:g}" + (f" to {high:g}" if high > low else "") for low, high in ranges]
    return numbers.index.to_numpy(), codes, pd.Index(names, dtype="str")

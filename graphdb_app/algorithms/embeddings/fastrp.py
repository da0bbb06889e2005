"""FastRP (Chen, Sultan, Tian, Chen and Skiena, CIKM 2019), with node properties."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import LIST, Dim, NotNegative
from graphdb_app.algorithms.embeddings.randomness import random_rows, text_keys
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats
from graphdb_app.base.progress import track
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.core import Graph


def fastrp(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    weights: Annotated[tuple[NotNegative, ...], LIST, Field(max_length=100)] = (0, 0, 1, 1, 4),
    normalisation: Annotated[float, Field(ge=-2, le=2)] = -0.9,
    properties: Annotated[tuple[str, ...], LIST] = (),
    property_share: Annotated[float, Field(ge=0, le=1)] = 0.5,
) -> Floats:
    """`Σ_k weights[k] · unit(P^k D^normalisation R)` for k = 0, 1, ..., with a random row of R per node.

    With `properties`, a share of R's columns is instead a random projection of the nodes' own values, so
    that nodes with like properties around them come close. Time and memory are linear.
    """
    if not any(weights):
        raise InputError("fastrp needs a weight above 0, as in weights='0;1;1'.")
    common.reserve(graph, "fastrp", dim, copies=4)
    ties = common.ties(graph)
    step = linear.operator(matrices.transitions(ties))
    emphasis = matrices.degrees(ties) ** normalisation
    term = common.sketch(graph, dim, seed) * (emphasis / emphasis.max()).astype(np.float32)[:, None]
    described = round(dim * property_share) if properties else 0
    if described:
        term[:, :described] = np.sum(
            [_projected(graph, name, described, seed) for name in properties], axis=0
        )
    vectors = np.zeros_like(term)
    for k, weight in enumerate(track(weights, "Propagating")):
        term = step(term) if k else term
        for part in (slice(described), slice(described, dim)) if weight else ():
            vectors[:, part] += np.float32(weight / max(weights)) * linear.unit_rows(term[:, part])
    return common.finished(graph, vectors)


def _projected(graph: Graph, name: str, dim: int, seed: int) -> Floats:
    """A random direction for each text value, or for each place in a list of numbers, times its z-score."""
    if name not in graph.nodes:
        raise unknown("property", name, graph.nodes.columns)
    items = graph.nodes[name].explode().dropna().infer_objects()
    if pd.api.types.is_datetime64_any_dtype(items):
        items = (items - items.min()).dt.total_seconds()
    if pd.api.types.is_numeric_dtype(items):
        items = items.astype(float)
        kinds = items.groupby(level=0).cumcount()
        by_place = items.where(np.isfinite(items)).groupby(kinds.to_numpy())
        amounts = (
            ((by_place.obj - by_place.transform("mean")) / by_place.transform("std")).fillna(0).to_numpy()
        )
    else:
        kinds, amounts = items.astype("str").str.casefold(), np.ones(len(items))
    codes, distinct = pd.factorize(kinds)
    matrix = sparse.csr_array((amounts, (items.index, codes)), shape=(graph.size, len(distinct)))
    keys = text_keys(pd.DataFrame({"property": name, "value": distinct.astype("str")}), seed)
    return linear.operator(matrix)(random_rows(keys, dim))

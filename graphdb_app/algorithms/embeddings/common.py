"""What every embedding method starts from and ends with."""

import re
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field
from scipy import sparse

from graphdb_app.algorithms.centrality.ties import mutual, without_loops
from graphdb_app.algorithms.embeddings.randomness import node_keys, random_rows
from graphdb_app.base import memory
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.matrices import transitions, with_values
from graphdb_app.errors import Unanswerable
from graphdb_app.graph.core import Graph

Dim = Annotated[int, Field(ge=1, le=4096)]
"""Neo4j's vector index takes at most 4,096 dimensions."""
Count = Annotated[int, Field(ge=1, le=10_000)]
Steps = Annotated[int, Field(ge=1, le=100)]
Length = Annotated[int, Field(ge=2, le=10_000)]
Bias = Annotated[float, Field(ge=1e-9, le=1e9)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
LIST = BeforeValidator(
    lambda given: re.findall(r"[^;,\s](?:[^;,]*[^;,\s])?", given) if isinstance(given, str) else given
)
"""A list may be given as text, `a;b` or `a,b`."""

LIGHTEST = 1e-12
"""No edge weighs less than this share of the heaviest, so that float32 arithmetic cannot lose it."""


def ties(graph: Graph, *, keep_direction: bool = False) -> sparse.csr_array:
    """The adjacency matrix without self-loops, scaled to a mean weight of 1, so that units do not matter."""
    matrix = without_loops(graph) if keep_direction else mutual(graph)
    if not matrix.nnz:
        raise Unanswerable("The graph has no edges between different nodes, so there is nothing to embed.")
    weights = np.maximum(matrix.data / matrix.data.max(), LIGHTEST)
    return with_values(matrix, weights / weights.mean()).sorted_indices()


def sketch(graph: Graph, dim: int, seed: int) -> Floats:
    """A random row per node, drawn from its id, so that a changed graph starts from the same numbers."""
    rows: Floats = random_rows(node_keys(graph, seed), dim)
    rows[~graph.connected] = 0
    return rows


def reserve(graph: Graph, method: str, dim: int, copies: float, extra: float = 0) -> None:
    """Refuse unless `copies` of the vectors, a few of the edges and `extra` bytes fit in memory."""
    memory.require(
        4 * copies * graph.size * dim + 100 * len(graph.events) + extra,
        f"{method} with {dim} dimensions on {graph.size:,} nodes",
        f"Use {'--method prone' if extra else 'a smaller --dim'}, or a selection such as --graph people.",
    )


def widened(vectors: Floats, dim: int) -> Floats:
    """Exactly `dim` columns, filled up with zeros."""
    return np.pad(vectors[:, :dim], [(0, 0), (0, max(0, dim - vectors.shape[1]))])


def finished(graph: Graph, vectors: Floats) -> Floats:
    """Float32 vectors with zeros for loners only.

    A method can leave a node with nothing, which no cosine can compare: no walk reached it, or no leading
    singular vector. It takes the mean of its neighbours or, failing that, a faint random direction that it
    shares with them.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    vectors[~graph.connected] = 0
    blank = np.flatnonzero(graph.connected & _blank(vectors))
    if len(blank):
        steps = transitions(ties(graph)).astype(np.float32)
        vectors[blank] = steps[blank] @ vectors
        blank = blank[_blank(vectors[blank])]
        faint = 1e-6 * random_rows(node_keys(graph, 0)[blank], vectors.shape[1])
        vectors[blank] = faint + steps[blank][:, blank] @ faint
    return vectors


def _blank(vectors: Floats) -> Bools:
    blank: Bools = np.einsum("ij,ij->i", vectors, vectors) < 1e-24
    return blank

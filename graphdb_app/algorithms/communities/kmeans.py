"""Groups of nodes whose vectors point the same way."""

import warnings
from typing import Annotated

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from graphdb_app.algorithms import embeddings
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.algorithms.communities.partitions import numbered
from graphdb_app.algorithms.embeddings.common import Dim
from graphdb_app.algorithms.embeddings.linear import unit_rows
from graphdb_app.algorithms.embeddings.spectrum import eigenmaps
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.errors import ConvergenceError, InputError
from graphdb_app.graph.core import Graph

Groups = Annotated[int, Field(ge=1, le=1000)]
MOST_GUESSED = 64
FITTED = 50_000
"""The centres are fitted on at most this many nodes; every node then joins the nearest."""
STARTS, MOST_STEPS = 4, 1000


def spectral(graph: Graph, *, groups: Groups | None = None, seed: int = 0) -> Ints:
    """Ng, Jordan and Weiss (2002): k groups from the first k − 1 non-trivial eigenvectors of the Laplacian."""
    groups = groups or likely_count(graph, leiden(graph, seed=seed))
    return cluster(eigenmaps(graph, dim=max(groups - 1, 2), seed=seed), groups, seed)


def kmeans(
    graph: Graph,
    *,
    groups: Groups | None = None,
    embedding: str = embeddings.METHODS.default,
    dim: Dim = 32,
    seed: int = 0,
) -> Ints:
    """k-means on the vectors of an `embed` method."""
    embed = embeddings.METHODS.bind(embedding, dim=dim, seed=seed)
    return cluster(embed(graph), groups or likely_count(graph, leiden(graph, seed=seed)), seed)


def likely_count(graph: Graph, found: Ints) -> int:
    """How many groups Leiden has `found`, tiny ones hardly counting: e to the entropy of their sizes."""
    shares = np.unique(found[graph.connected], return_counts=True)[1] / graph.connected.sum()
    return min(round(np.exp(-(shares * np.log(shares)).sum())), MOST_GUESSED)


def cluster(vectors: Floats, groups: int, seed: int) -> Ints:
    """k-means on the rows scaled to length 1. A row of zeros is a group of its own."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    placed = vectors.any(axis=1)
    points = unit_rows(vectors[placed])
    if groups > len(points):
        raise InputError(f"{len(points):,} nodes with edges cannot form {groups:,} groups. Ask for fewer.")
    model = KMeans(groups, n_init=STARTS, max_iter=MOST_STEPS, random_state=seed)
    # Threads would add in an order of their own, and a last digit can move a node.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only says that some points coincide
        model.fit(points[np.random.default_rng(seed).permutation(len(points))[:FITTED]])
        if model.n_iter_ >= MOST_STEPS:
            raise ConvergenceError(f"k-means did not settle in {MOST_STEPS:,} steps. Use --method leiden.")
        found = groups + np.arange(len(vectors))
        found[placed] = model.predict(points)
    return numbered(found)

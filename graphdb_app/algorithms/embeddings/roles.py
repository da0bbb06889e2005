"""Vectors for the part that a node plays, wherever in the graph it is. Weights play no part."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Count, Dim, Length, Steps
from graphdb_app.algorithms.embeddings.randomness import mixed, random_rows, text_keys
from graphdb_app.algorithms.embeddings.training import Trainer, learn
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base import matrices
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph


def weisfeiler_lehman(graph: Graph, *, dim: Dim = 128, seed: int = 0, iterations: Steps = 2) -> Floats:
    """Weisfeiler-Lehman subtree features (Shervashidze et al., JMLR 2011), hashed into `dim` numbers.

    A node's first colour is its label and the binary logarithm of its degree; each next colour stands for
    its own and its neighbours' colours. The vector adds up, over the iterations, a random direction for its
    colour and the mean of those for its neighbours'. A colour that one node alone has is left out.
    """
    common.reserve(graph, "wl", dim, copies=5)
    edges = _unweighted(graph)
    step = linear.operator(matrices.transitions(edges))
    colours = text_keys(graph.nodes[["label"]].assign(size=np.frexp(np.diff(edges.indptr))[1]), seed)
    vectors = np.zeros((graph.size, dim), np.float32)
    for iteration in range(iterations + 1):
        distinct, kind, counts = np.unique(colours, return_inverse=True, return_counts=True)
        shared = ((counts > 1) | (iteration == 0))[:, None] / np.float32(np.sqrt(dim / 3))
        vectors += (random_rows(distinct, dim) * shared)[kind]
        vectors += step((random_rows(~distinct, dim) * shared)[kind])
        colours = mixed(colours + edges.astype(np.uint64) @ mixed(colours))
    return common.finished(graph, vectors)


def struc2vec(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    depth: Annotated[int, Field(ge=1, le=10)] = 3,
    walks: Count = 10,
    length: Length = 80,
    window: Steps = 10,
    trainer: Trainer = "numba",
) -> Floats:
    """Ribeiro, Saverese and Figueiredo, KDD 2017: skip-gram on walks among nodes with like degrees around them.

    This form costs n log n, even with hubs. The ring at depth k is the ends of all k-step walks, and two rings
    are compared by their sizes and the earth mover's distance between their log degrees, not by time warping.
    """
    common.reserve(graph, "struc2vec", dim, copies=5 + 1500 / dim)
    return learn(graph, Walks.on(_alike(graph, depth), walks, length, seed), dim, window, seed, trainer)


def _alike(graph: Graph, depth: int) -> sparse.csr_array:
    """The paper's layers, with weights `exp(-distance up to depth k)`, mixed as a walker would visit them.

    In order of degree, a node is compared with those 1, 2, 3, 4, 6, 8, 11, ... places away on either side.
    """
    nodes = np.flatnonzero(graph.connected)
    rings = _rings(_unweighted(graph)[nodes][:, nodes], depth)
    order = np.lexsort([ring[:, 0] for ring in reversed(rings)])
    gaps = np.unique(np.geomspace(1, len(nodes) - 1, int(2 * np.log2(len(nodes)))).astype(int))
    left = np.concatenate([order[:-gap] for gap in gaps])
    right = np.concatenate([order[gap:] for gap in gaps])
    source, target = np.r_[left, right], np.r_[right, left]
    distance, mixture, visits = np.zeros(len(left)), np.zeros(len(source)), np.ones(len(nodes))
    for ring in (each[order] for each in rings):
        distance += np.concatenate([np.abs(ring[gap:] - ring[:-gap]).sum(axis=1) for gap in gaps])
        weight = np.tile(np.exp(-np.minimum(distance, 100)), 2)
        mixture += weight * (visits / np.bincount(source, weight))[source]
        # A node with many close matches sends the walker on to the stricter layer: log(Γ + e) up, 1 down.
        visits = visits * np.log(np.bincount(source, weight > weight.mean()) + math.e)
    return sparse.csr_array((mixture, (nodes[source], nodes[target])), shape=(graph.size, graph.size))


def _rings(edges: sparse.csr_array, depth: int) -> list[Floats]:
    """For each depth, features whose L1 distance compares two rings: log size, then a distribution function."""
    logs = np.log(np.diff(edges.indptr))
    width = np.log(2) / 2
    below = np.clip(logs[:, None] - np.arange(0, logs.max() + width, width), 0, width).astype(np.float32)
    rings, sizes = [logs[:, None].astype(np.float32)], np.ones(len(logs))
    for _ in range(depth):
        step = matrices.scaled(edges, np.ones(len(logs)), sizes)
        below, sizes = linear.operator(matrices.transitions(step))(below), step.sum(axis=1)
        sizes /= sizes.max()
        rings.append(np.column_stack([np.log(sizes), below]).astype(np.float32))
    return rings


def _unweighted(graph: Graph) -> sparse.csr_array:
    ties = common.ties(graph)
    return matrices.with_values(ties, np.ones(ties.nnz))

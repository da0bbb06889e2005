"""Factorising the log of walk probabilities: NetMF and GraRep."""

from typing import Annotated

import numpy as np
from pydantic import Field

from graphdb_app.algorithms.embeddings import common, linear, spectrum
from graphdb_app.algorithms.embeddings.common import Dim, Positive, Steps
from graphdb_app.algorithms.embeddings.prone import filtered
from graphdb_app.algorithms.embeddings.randomness import node_keys, random_rows
from graphdb_app.base import matrices, notes
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks
from graphdb_app.base.progress import track
from graphdb_app.graph.core import Graph

Landmarks = Annotated[int, Field(ge=2)]

LANDMARKS = 16_384
ROWS = 256
"""A dense matrix is worked on this many rows at a time."""


def netmf(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    window: Steps = 10,
    negatives: Positive = 1.0,
    rank: Dim = 256,
    landmarks: Landmarks = LANDMARKS,
    iterations: Steps = 3,
) -> Floats:
    """Qiu et al., WSDM 2018: factorise `log max(1, vol / (negatives · window) · Σ_r P^r D⁻¹)`.

    That is the matrix which DeepWalk factorises by sampling. For a window of 1 it is sparse. Otherwise it is
    dense, built from `rank` eigenvectors. On a graph with more than `landmarks` nodes, only a random sample
    of them is factorised, and each node is placed by its entries for those (Nyström's method). Memory is
    landmarks², and time nodes × landmarks.
    """
    connected = np.flatnonzero(graph.connected)
    dense = 4.0 * min(len(connected), landmarks) ** 2 if window > 1 else 0
    common.reserve(graph, "netmf", dim, copies=2 + 7 * max(1, rank / dim), extra=dense)
    ties = common.ties(graph)
    degrees, volume, start = matrices.degrees(ties), ties.sum() / negatives, common.sketch(graph, dim, seed)
    if window == 1:
        odds = matrices.scaled(ties, volume / degrees, 1 / degrees)
        apply = linear.operator(matrices.with_values(odds, np.log(np.maximum(odds.data, 1))))
        return common.finished(graph, linear.factor(apply, apply, start, iterations))

    found = spectrum.leading(graph, ties, spectrum.normalised(ties), degrees, rank, 1 / 2, seed)
    root = linear.matrix_function(
        found.projected, lambda v: np.mean([v ** (r + 1) for r in range(window)], axis=0).clip(0) ** 0.5
    )
    halves = linear.times(found.basis, root) * np.sqrt(volume / degrees).astype(np.float32)[:, None]
    within = (volume / found.volume).astype(np.float32)
    lots = random_rows(node_keys(graph, seed + 1)[connected], 1)[:, 0]
    chosen = np.sort(connected[np.argsort(lots, kind="stable")[:landmarks]])
    columns, components = halves[chosen], found.component[chosen]

    def entries(rows: slice | Ints) -> Floats:
        block: Floats = halves[rows] @ columns.T
        np.add(block, within[rows, None], out=block, where=found.component[rows, None] == components)
        np.log(np.maximum(block, 1, out=block), out=block)
        return block

    core = np.empty((len(chosen), len(chosen)), np.float32)
    linear.by_blocks(lambda rows: np.copyto(core[rows], entries(chosen[rows])), len(core), ROWS)
    apply = _dense(core)
    basis = linear.subspace(apply, apply, start[chosen], iterations)
    image = apply(basis)
    root = linear.gram_power(image, -1 / 4)
    if len(chosen) < graph.size:
        image = np.vstack(linear.by_blocks(lambda rows: entries(rows) @ basis, graph.size, ROWS))
    return common.finished(graph, linear.times(image, root))


def netmf_filtered(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    window: Steps = 10,
    rank: Dim = 256,
    landmarks: Landmarks = LANDMARKS,
) -> Floats:
    """NetMF, then ProNE's spectral filter, as in LightNE (Qiu et al., SIGMOD 2021). It costs what NetMF does.

    The vectors have length 2: at length 1, logistic regression's usual penalty silences the small classes.
    """
    vectors = netmf(graph, dim=dim, seed=seed, window=window, rank=rank, landmarks=landmarks)
    return common.finished(graph, 2 * filtered(common.ties(graph), vectors))


def grarep(graph: Graph, *, dim: Dim = 128, seed: int = 0, steps: Steps = 4, iterations: Steps = 3) -> Floats:
    """Cao, Lu and Xu, CIKM 2015: for k up to `steps`, factorise `log max(1, n P^k_ij / Σ_i P^k_ij)`.

    Each k gets an equal share of the dimensions. It holds two dense n×n matrices: 8n² bytes.
    """
    common.reserve(graph, "grarep", dim, copies=4, extra=8.0 * graph.size**2)
    if graph.size > 10_000:
        notes.note(f"grarep holds two dense matrices of {4e-9 * graph.size**2:.1f} GB each.")
    step = linear.operator(matrices.transitions(common.ties(graph)))
    start, vectors = common.sketch(graph, dim, seed), np.zeros((graph.size, dim), np.float32)
    reach, odds = np.eye(graph.size, dtype=np.float32), np.empty((graph.size, graph.size), np.float32)

    for part in track(np.array_split(np.arange(dim), min(steps, dim)), "Factorising each power"):
        for columns in chunks(graph.size, ROWS):
            block = reach[:, columns] = step(reach[:, columns])
            block *= (graph.connected.sum() / np.maximum(block.sum(axis=0), 1e-30)).astype(np.float32)
            np.log(np.maximum(block, 1, out=block), out=odds[:, columns])
        factor = linear.factor(_dense(odds), _dense(odds.T), start[:, part], iterations)
        vectors[:, part] = linear.unit_rows(factor)
    return common.finished(graph, vectors)


def _dense(matrix: Floats) -> linear.Operator:
    return lambda vectors: linear.times(matrix, vectors)

"""Training a network to embed nodes, and embedding any graph's nodes with it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.neural import features, runtime, saving
from graphdb_app.algorithms.neural.features import Encoding
from graphdb_app.algorithms.neural.objectives import OBJECTIVES, DeepAutoencoder, Examples, Objective
from graphdb_app.algorithms.neural.options import EmbedOptions
from graphdb_app.algorithms.neural.sampling import Source
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.models import Model
from graphdb_app.graph.core import Graph, pair_keys

HIDDEN, FEWEST_HIDDEN, MOST_HIDDEN = 0.05, 50, 1000
"""The ties that are kept from training, to tell when to stop. With too few, the loss tells."""
LENGTH = np.float32(3)
"""A linear model with the usual penalty underfits vectors of length 1."""


def fit(graph: Graph, options: EmbedOptions) -> Model:
    with runtime.session(options.device, options.seed) as device:
        seen, hidden = (
            _split(graph, options.seed) if OBJECTIVES[options.objective].foresees_ties else (graph, None)
        )
        if options.objective == "sdne":
            encoding = replace(features.fit(seen, ["label"], "ties"), blocks=[])
        else:
            encoding = features.fit(seen, options.properties, options.structure)
        source, network = _prepared(seen, encoding, options, device)
        if isinstance(network, DeepAutoencoder):
            network.columns, source.hops = features.bucket_of(seen, encoding.buckets), 0
        trained = network.to(device).learn(
            source, Examples(features.weights(seen), source, graph.directed), hidden
        )
        with torch.no_grad():
            some = source.fixed(source.random.permutation(np.flatnonzero(seen.connected))[:MOST_HIDDEN, None])
            centre = network(some)[some.rows[:, 0]].mean(dim=0).cpu().numpy()
        return {**saving.packed(network, encoding, trained), "centre": centre}


def vectors(model: Model, graph: Graph, options: EmbedOptions) -> Floats:
    with runtime.session(options.device, options.seed) as device:
        source, network = _prepared(graph, saving.encoding_of(model), options, device)
        saving.restore(network, model, device)
        found = network(source.whole()).cpu().numpy()
    if not network.keeps_lengths:  # what all vectors share would only make every cosine high
        found = LENGTH * linear.unit_rows(found - model["centre"])
    return common.finished(graph, found)


def _prepared(
    graph: Graph, encoding: Encoding, options: EmbedOptions, device: torch.device
) -> tuple[Source, Objective]:
    source = Source(graph, encoding, options, device)
    source.require_memory(encoding.width, options.dim * (2 if options.objective == "vgae" else 1))
    return source, OBJECTIVES[options.objective](options, encoding.width, options.dim, source.ties.edge_width)


def _split(graph: Graph, seed: int) -> tuple[Graph, Ints | None]:
    """The graph without a few pairs' ties; and those pairs, followed by as many random ones."""
    ties, random = features.weights(graph).tocoo(), np.random.default_rng(seed % 2**63)
    degree = np.bincount(ties.row, minlength=graph.size)
    spare = np.flatnonzero(
        (degree[ties.row] > 1) & (degree[ties.col] > 1) & (graph.directed | (ties.row < ties.col))
    )
    count = min(int(HIDDEN * len(spare)), MOST_HIDDEN)
    if count < FEWEST_HIDDEN:
        return graph, None
    chosen = random.choice(spare, count, replace=False)
    tied = np.column_stack([ties.row[chosen], ties.col[chosen]])
    gone = pd.Index(pair_keys(graph.source, graph.target, False)).isin(
        pair_keys(tied[:, 0], tied[:, 1], False)
    )
    return graph.with_events(~gone), np.vstack(
        [tied, random.choice(np.flatnonzero(graph.connected), tied.shape)]
    )

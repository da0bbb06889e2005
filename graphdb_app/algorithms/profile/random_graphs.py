"""Random graphs like a given one, which has one event per edge and no self-loops. Weights are dealt out anew."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Ints
from graphdb_app.graph.core import Graph, pair_keys

ROUNDS = 12
"""Each round offers every edge one swap."""


def erdos_renyi(graph: Graph, *, seed: int = 0) -> Graph:
    """G(n, m): every set of m distinct pairs is equally likely (Erdős and Rényi 1959)."""
    random, size = np.random.default_rng(seed), graph.size
    pairs = size * (size - 1) // (1 if graph.directed else 2)
    # Pair k joins node k mod n to the one 1 + k div n places further round a circle.
    gap, source = np.divmod(random.choice(pairs, len(graph.events), replace=False, shuffle=False), size)
    return _rewired(graph, source, (source + gap + 1) % size, random)


def configuration(graph: Graph, *, seed: int = 0) -> Graph:
    """Edges a–b and c–d swap ends, unless that makes a loop or a second edge (Maslov and Sneppen 2002)."""
    random, half = np.random.default_rng(seed), len(graph.events) // 2
    source, target = graph.source, graph.target
    for _ in range(ROUNDS):
        order = random.permutation(len(source))
        source, target = source[order], target[order]
        if not graph.directed:
            source, target = np.where(random.random(len(source)) < 0.5, [source, target], [target, source])
        offered = np.concatenate([target[half : 2 * half], target[:half]])
        keys = pair_keys(np.append(source[: 2 * half], source), np.append(offered, target), graph.directed)
        clashes = pd.Series(keys).duplicated(keep=False).to_numpy()[: 2 * half] | (
            offered == source[: 2 * half]
        )
        swaps = np.flatnonzero(~np.tile(clashes[:half] | clashes[half:], 2))
        target[swaps] = offered[swaps]
    return _rewired(graph, source, target, random)


def _rewired(graph: Graph, source: Ints, target: Ints, random: np.random.Generator) -> Graph:
    ends = {"source": source.astype(np.int32), "target": target.astype(np.int32)}
    return replace(graph, events=graph.events.assign(**ends, weight=random.permutation(graph.weight)))

"""Skip-gram on random walks. Time is linear in nodes × walks × length × window; memory in nodes and edges."""

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.common import Bias, Count, Dim, Length, Steps
from graphdb_app.algorithms.embeddings.training import Trainer, learn
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph


def node2vec(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    p: Bias = 1.0,
    q: Bias = 1.0,
    walks: Count = 10,
    length: Length = 80,
    window: Steps = 10,
    trainer: Trainer = "numba",
) -> Floats:
    """Grover and Leskovec, KDD 2016: a step back weighs 1/p, and a step away from the last node 1/q."""
    common.reserve(graph, "node2vec", dim, copies=5)
    corpus = Walks.on(common.ties(graph, keep_direction=True), walks, length, seed, p=p, q=q)
    return learn(graph, corpus, dim, window, seed, trainer)


def deepwalk(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    walks: Count = 10,
    length: Length = 80,
    window: Steps = 10,
    trainer: Trainer = "numba",
) -> Floats:
    """Perozzi, Al-Rfou and Skiena, KDD 2014, with negative sampling: node2vec without a bias."""
    return node2vec(graph, dim=dim, seed=seed, walks=walks, length=length, window=window, trainer=trainer)

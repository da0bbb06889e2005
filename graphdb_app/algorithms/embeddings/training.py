"""From walks to vectors, with either trainer."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.skipgram import FREQUENT, NEGATIVES, SkipGram
from graphdb_app.algorithms.embeddings.walks import END, Walks
from graphdb_app.base.arrays import Floats
from graphdb_app.base.parallel import chunks
from graphdb_app.base.progress import track
from graphdb_app.graph.core import Graph

Trainer = Literal["numba", "gensim"]

GENSIM_RATE = 0.04
LENGTH = 3.0
"""Of the median vector. Training leaves it to the graph's size, yet it sets how hard a classifier's penalty bites."""


def learn(graph: Graph, walks: Walks, dim: int, window: int, seed: int, trainer: Trainer) -> Floats:
    """Each node's vector as a centre plus its vector as a context (Levy, Goldberg and Dagan, TACL 2015)."""
    if trainer == "gensim":
        vectors = _gensim(walks, graph.size, dim, window, seed)
    else:
        model = SkipGram(walks, common.sketch(graph, dim, seed), window).fit()
        # A node that no walk reached still has its random start, which says nothing.
        vectors = (model.vectors + model.contexts) * model.contexts.any(axis=1, keepdims=True)
    vectors = common.finished(graph, vectors)
    vectors *= LENGTH / np.median(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[graph.connected])
    return vectors


def _gensim(walks: Walks, size: int, dim: int, window: int, seed: int) -> Floats:
    """One worker is gensim's only repeatable mode, and whole numbers as words hash alike in every process."""
    from gensim.models import Word2Vec

    def sentences() -> Iterator[list[int]]:
        for numbers in track(chunks(len(walks), 1024), "Training skip-gram"):
            for walk in walks[numbers]:
                yield walk[walk != END].tolist()

    class Corpus:  # gensim refuses a generator
        __iter__ = staticmethod(sentences)

    visits = walks.visits(size)
    seen = np.flatnonzero(visits)
    model = Word2Vec(
        vector_size=dim,
        window=window,
        sg=1,
        negative=NEGATIVES,
        alpha=GENSIM_RATE,
        sample=min(max(FREQUENT, 1 / len(seen)), 0.5),
        min_count=0,
        workers=1,
        seed=seed % 2**32,
    )
    model.build_vocab_from_freq(dict(zip(seen.tolist(), visits[seen].astype(int).tolist(), strict=True)))
    model.train(Corpus(), total_examples=len(walks), epochs=1)
    vectors = np.zeros((size, dim), np.float32)
    vectors[model.wv.index_to_key] = model.wv.vectors + model.syn1neg
    return vectors

"""LINE (Tang, Qu, Wang, Zhang, Yan and Mei, WWW 2015)."""

from typing import Literal

import numpy as np

from graphdb_app.algorithms.embeddings import common, linear
from graphdb_app.algorithms.embeddings.common import Count, Dim, Length
from graphdb_app.algorithms.embeddings.skipgram import SkipGram
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base.arrays import Floats
from graphdb_app.graph.core import Graph


def line(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    order: Literal["first", "second", "both"] = "both",
    walks: Count = 20,
    length: Length = 80,
) -> Floats:
    """First order: neighbours come close. Second order: nodes with the same neighbours do.

    Both are skip-gram on single edges, and the first has no separate context vectors. The edges are the
    steps of random walks, which soon draw each in proportion to its weight. Time and memory are linear.
    """
    common.reserve(graph, "line", dim, copies=5)
    steps, start = Walks.on(common.ties(graph), walks, length, seed), common.sketch(graph, dim, seed)
    split = {"first": dim, "second": 0, "both": dim // 2}[order]
    parts = [
        linear.unit_rows(SkipGram(steps, part, window=1, tied=tied).fit().vectors)
        for part, tied in ((start[:, :split], True), (start[:, split:], False))
        if part.size
    ]
    return common.finished(graph, np.hstack(parts))

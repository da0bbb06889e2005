"""OhmNet (Zitnik and Leskovec, Bioinformatics 2017): a vector per node at each level of a hierarchy."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated

import numpy as np

from graphdb_app.algorithms.embeddings import ROOT, common
from graphdb_app.algorithms.embeddings.common import LIST, Bias, Count, Dim, Length, NotNegative, Steps
from graphdb_app.algorithms.embeddings.layers import hierarchy_of
from graphdb_app.algorithms.embeddings.skipgram import SkipGram
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.progress import track
from graphdb_app.graph.core import Graph

PULL = 6
"""At strength 1, the penalty alone would shrink the gap between two levels by exp(-PULL / 2) in a run."""


def ohmnet(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    layer: str = ROOT,
    by: str = "type",
    hierarchy: Annotated[tuple[str, ...], LIST] = (),
    strength: NotNegative = 1.0,
    p: Bias = 1.0,
    q: Bias = 1.0,
    walks: Count = 10,
    length: Length = 80,
    window: Steps = 10,
) -> Floats:
    """node2vec in each layer, with a penalty `|f_level(u) - f_parent(u)|²` on each branch of the hierarchy.

    The vectors are those of `layer`, which may be an inner level. A node that is not in it has the vector of
    the nearest level above that it is in. The cost is node2vec's, summed over the layers.
    """
    common.ties(graph)  # refuses bad weights
    tree = hierarchy_of(graph, by, hierarchy)
    layer = tree.find(layer)
    own = {name: np.union1d(graph.source[at], graph.target[at]) for name, at in tree.events.items()}
    members = defaultdict(lambda: np.empty(0, np.int32), own)
    for child, parent in tree.parents.items():
        members[parent] = np.union1d(members[parent], members[child])
    common.reserve(graph, "ohmnet", dim, copies=3 + 4 * sum(map(len, members.values())) / graph.size)

    start, models = common.sketch(graph, dim, seed), {}
    for number, (name, at) in enumerate(tree.events.items()):
        alone = Graph(graph.nodes, graph.events.iloc[at], graph.directed, graph.weighted)
        ties = common.ties(alone, keep_direction=True)[members[name]][:, members[name]]
        corpus = Walks.on(ties, walks, length, seed + number, p=p, q=q)
        models[name] = SkipGram(corpus, start[members[name]], window)
    # Centre and context vectors are tied alike, each in a table of its own.
    centres = {
        name: models[name].vectors if name in models else start[at] / dim for name, at in members.items()
    }
    contexts = {name: models[name].contexts if name in models else 0 * each for name, each in centres.items()}
    rows = {child: members[parent].searchsorted(members[child]) for child, parent in tree.parents.items()}

    rounds = max(model.rounds for model in models.values())
    for number in track(range(rounds), "Training the layers"):
        for model in models.values():
            model.train(number / rounds, (number + 1) / rounds)
        pull = -np.expm1(-strength * PULL * (1 - (number + 0.5) / rounds) / rounds)
        for tables in (centres, contexts):
            _tie(tables, tree.parents, rows, dict.fromkeys(models, pull))

    lineage = [layer]
    while lineage[-1] != ROOT:
        lineage.append(tree.parents[lineage[-1]])
    vectors = np.zeros((graph.size, dim), np.float32)
    for level in reversed(lineage):
        vectors[members[level]] = centres[level] + contexts[level]
    return common.finished(graph, vectors)


def _tie(
    tables: dict[str, Floats], parents: dict[str, str], rows: Mapping[str, Ints], pulls: dict[str, float]
) -> None:
    """Move each level towards the mean of its parent and children: part of the way if it has ties of its own.

    For an inner level that mean is the penalty's minimum, so it goes all the way.
    """
    inner_first = sorted([*parents, ROOT], key=lambda level: level in pulls)
    for level in inner_first:
        table = tables[level]
        total, count = np.zeros_like(table), np.zeros((len(table), 1), np.float32)
        if level != ROOT:
            total += tables[parents[level]][rows[level]]
            count += 1
        for child in (child for child, parent in parents.items() if parent == level):
            total[rows[child]] += tables[child]
            count[rows[child]] += 1
        table += np.float32(pulls.get(level, 1)) * (
            np.divide(total, count, out=table.copy(), where=count > 0) - table
        )

"""metapath2vec (Dong, Chawla and Swami, KDD 2017)."""

from itertools import pairwise
from typing import Annotated

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.algorithms.embeddings import common
from graphdb_app.algorithms.embeddings.common import LIST, Count, Dim, Length, Steps
from graphdb_app.algorithms.embeddings.training import Trainer, learn
from graphdb_app.algorithms.embeddings.walks import Walks
from graphdb_app.base.arrays import Floats
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.core import PERSON, Graph

THROUGH_PROJECTS = [PERSON, "Task", "Project", "Task", PERSON]


def metapath(
    graph: Graph,
    *,
    dim: Dim = 128,
    seed: int = 0,
    paths: Annotated[tuple[str, ...], LIST] = (),
    walks: Count = 10,
    length: Length = 80,
    window: Steps = 10,
    trainer: Trainer = "numba",
) -> Floats:
    """Skip-gram on walks whose labels repeat a path such as `Person-Task-Person`.

    By default the paths are A-B-A for each pair of labels that has ties, and Person-Task-Project-Task-Person.
    A node on no path takes the mean of its neighbours. It costs what DeepWalk does.
    """
    common.reserve(graph, "metapath", dim, copies=5)
    return learn(graph, metapath_walks(graph, paths, walks, length, seed), dim, window, seed, trainer)


def metapath_walks(graph: Graph, paths: tuple[str, ...], walks: int, length: int, seed: int) -> Walks:
    """Plain walks among states: a node at a place in a path, which leads to its neighbours at the next."""
    ties = common.ties(graph)
    codes, labels = pd.factorize(graph.nodes["label"])
    members = {label: np.flatnonzero(codes == code) for code, label in enumerate(labels)}
    indicator = sparse.csr_array((np.ones(graph.size), (np.arange(graph.size), codes)))
    tied = {(labels[a], labels[b]) for a, b in zip(*(indicator.T @ ties @ indicator).nonzero(), strict=True)}
    cycles, nodes = [], []
    for path in [_parsed(text, list(labels), tied) for text in paths] or _usual(tied):
        places = len(path) - 1
        blocks = np.full((places, places), None)
        for place, (here, there) in enumerate(pairwise(path)):
            blocks[place, (place + 1) % places] = ties[members[here]][:, members[there]]
            nodes.append(members[here])
        cycles.append(sparse.block_array(blocks.tolist()))
    states, node = sparse.csr_array(sparse.block_diag(cycles)), np.concatenate(nodes)
    origins = node[np.diff(states.indptr) > 0]
    passes = max(1, round(walks * len(np.unique(origins)) / len(origins)))  # `walks` a node, not a state
    return Walks.on(states, passes, length, seed, nodes=node)


def _usual(tied: set[tuple[str, str]]) -> list[list[str]]:
    paths = [[a, a] if a == b else [a, b, a] for a, b in sorted(tied) if a <= b]
    return [*paths, THROUGH_PROJECTS] if tied.issuperset(pairwise(THROUGH_PROJECTS)) else paths


def _parsed(text: str, labels: list[str], tied: set[tuple[str, str]]) -> list[str]:
    known = {label.casefold(): label for label in labels}
    path = []
    for name in map(str.strip, text.split("-")):
        if name.casefold() not in known:
            raise unknown("label", name, labels)
        path.append(name if name in labels else known[name.casefold()])
    if len(path) < 2 or path[0] != path[-1]:
        raise InputError(f"The path {text!r} must lead back to its first label, as Person-Task-Person does.")
    for here, there in pairwise(path):
        if (here, there) not in tied:
            raise InputError(f"The path {text!r} cannot be walked: no {here} has a tie to a {there}.")
    return path

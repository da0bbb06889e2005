"""How well each way of finding communities recovers groups that are known, and how modular its own are."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.algorithms.communities import METHODS
from graphdb_app.algorithms.communities.kmeans import cluster, likely_count
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.algorithms.communities.partitions import Cover, modularity
from graphdb_app.algorithms.embeddings.validation import labels_of, without_answers
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.cluster import cluster_map
from graphdb_app.base.progress import track
from graphdb_app.catalogue.structure import EvaluateClusters
from graphdb_app.errors import Unanswerable
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.contenders import Contenders
from graphdb_app.evaluation.grid import variants
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import Names

USUAL_METHODS = ("leiden", "spectral", "kmeans")
Finder = Callable[[int], Ints | Cover]
"""From a seed to groups."""


def evaluate_clusters(facts: Facts, asked: EvaluateClusters) -> pd.DataFrame:
    """`method,metric,value,low,high`: NMI with `target`, modularity and the number of groups, over seeds.

    The baseline, `shuffled`, is the first method's groups dealt out at random.
    """
    graph, target, repeats, seed = facts.graph, asked.target, asked.repeats, asked.seed
    from sklearn.metrics import normalized_mutual_info_score as nmi

    labelled = graph
    if target is None and "class" in graph.nodes:
        target = "class"
    if target is None:
        notes.note(
            "No node has a `class`, so there is no NMI. Name known groups with --target, such as team."
        )
    else:
        graph = without_answers(graph, target)
    outside = Contenders.of(graph, (), None, asked.vectors or {}, seed)
    finders, used = _finders(graph, asked.methods or USUAL_METHODS, asked.settings or {}, outside.outside)
    known = _known(labelled, target, outside.shared, seed) if target else None
    ties, seeds = mutual(graph), range(seed, seed + repeats)

    def marks(partitions: list[Ints]) -> dict[str, Floats]:
        return {
            **({"nmi": np.array([nmi(known[1], each[known[0]]) for each in partitions])} if known else {}),
            "modularity": np.array([modularity(ties, each) for each in partitions]),
            "communities": np.array([len(np.unique(each[graph.connected])) for each in partitions], float),
        }

    results = {}
    shuffled: list[Ints] = []
    every = cluster_map(lambda fold: finders[fold[0]](fold[1]), product(finders, seeds), map)
    for name in track(finders, "Comparing methods"):
        partitions = [found.main if isinstance(found, Cover) else found for found in islice(every, repeats)]
        results[name] = marks(partitions)
        shuffled = shuffled or [_shuffled(graph, *each) for each in zip(partitions, seeds, strict=True)]
    rows = metrics.summary(results | {"shuffled": marks(shuffled)}, seed)
    if repeats == 1:
        rows[["low", "high"]] = np.nan
    rows.attrs = {"target": target, "repeats": repeats, "seed": seed, "settings": used}
    return rows


def _finders(
    graph: Graph, methods: Names, settings: Mapping[str, Any], outside: Mapping[str, Floats]
) -> tuple[dict[str, Finder], dict[str, Any]]:
    """Each contender by name, and all the settings of ours. Outside vectors are grouped as `kmeans` does."""
    by_seed: dict[int, Ints] = {}

    def usual(seed: int) -> Ints:
        """Leiden's groups, whose number the other methods also go by."""
        if seed not in by_seed:
            by_seed[seed] = leiden(graph, seed=seed)
        return by_seed[seed]

    def count(chosen: Mapping[str, Any], method: str, seed: int) -> int:
        return METHODS.bind(method, chosen).keywords.get("groups") or likely_count(graph, usual(seed))

    def ours(method: str, chosen: Mapping[str, Any], seed: int) -> Any:
        if method == "leiden" and not chosen:
            return usual(seed)
        if method in ("spectral", "kmeans"):
            chosen = {**chosen, "groups": count(chosen, method, seed)}
        return METHODS.bind(method, chosen, seed=seed)(graph)

    def theirs(found: Floats, chosen: Mapping[str, Any], seed: int) -> Ints:
        return cluster(found * graph.connected[:, None], count(chosen, "kmeans", seed), seed)

    finders: dict[str, Finder] = {}
    used = {}
    for each in variants(METHODS, [*methods, *(["kmeans"] if outside else [])], settings):
        if each.method in methods:
            finders[each.name] = partial(ours, each.method, each.settings)
            used[each.name] = METHODS.options(each.method) | METHODS.bind(each.method, each.settings).keywords
            used[each.name].pop("seed", None)
    counts = {key: value for key, value in settings.items() if key == "groups"}
    for name, found in outside.items():
        for each in variants(METHODS, ["kmeans"], counts):
            finders[name + each.name.removeprefix("kmeans")] = partial(theirs, found, each.settings)
    return finders, used


def _known(graph: Graph, target: str, among: Bools, seed: int) -> tuple[Ints, Ints]:
    """The nodes that are in exactly one known group, and that group."""
    labels = labels_of(graph, target, among, seed)
    single = labels.truth.sum(axis=1) == 1
    nodes, groups = labels.nodes[single], labels.truth[single].argmax(axis=1)
    if (count := len(np.unique(groups))) < 2:
        raise Unanswerable(f"Too few nodes have just one {target} for NMI. Try `evaluate labels`.")
    several = f"; {(~single).sum():,} with several are left out" if not single.all() else ""
    notes.note(f"NMI is against {target}: {count:,} groups of {len(nodes):,} nodes{several}.")
    return nodes, groups


def _shuffled(graph: Graph, groups: Ints, seed: int) -> Ints:
    groups = groups.copy()
    groups[graph.connected] = np.random.default_rng(seed).permutation(groups[graph.connected])
    return groups

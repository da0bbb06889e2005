"""PageRank and restart walks, on generated graphs of 1,000,000 people and 10,000,000 edges."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import generated
from benchmarks.peers.contest import FOLDER, OURS, Contender, Result, peer, run_outside
from benchmarks.peers.outside import DAMPING, ERROR, OVERLAP, RESTART, TOP, best_strangers, overlap, timed
from graphdb_app.algorithms import centrality, links
from graphdb_app.algorithms.embeddings import linear
from graphdb_app.algorithms.links.pairs import rules_of, suggestions
from graphdb_app.base import matrices
from graphdb_app.base.parallel import chunks
from graphdb_app.graph.core import Graph, pair_keys

PEOPLE, EDGES = 1_000_000, 10_000_000
EFFORTS = [2500, 3500, 5000, 7000, 10_000, 14_000, 20_000, 28_000]
ASKED, CHECKED = 1000, 100
"""People who get a list, and the first of them, whose exact lists are worked out."""


@cache
def _graph(directed: bool) -> Graph:
    """Different pairs, each of weight 1. People are numbered at random, so that neighbours are not side by side."""
    ties, place = generated.ties(PEOPLE, EDGES * 5 // 4), np.random.default_rng(0).permutation(PEOPLE)
    keys = pd.unique(pair_keys(place[ties["source"]], place[ties["target"]], directed))[:EDGES]
    assert len(keys) == EDGES
    nodes = pd.DataFrame({"label": "Person", "id": np.arange(PEOPLE) + PEOPLE})
    events = pd.DataFrame({"source": keys >> 32, "target": keys & 0xFFFFFFFF})
    graph = Graph.build(nodes, events, directed=directed)
    _ = graph.adjacency
    return graph


def pagerank(data: Path) -> list[Contender]:
    return [
        Contender(OURS, _our_scores),
        *(peer(key, _their_scores) for key in ("igraph", "networkit", "sknetwork", "scipy")),
    ]


@cache
def _exact_scores() -> np.ndarray:
    """igraph, which solves to 1e-10, is the check on these."""
    return centrality.METHODS.function("pagerank")(_graph(True), damping=DAMPING, tolerance=1e-12)


def _scored(seconds: float, scores: np.ndarray, setting: str) -> Result:
    return Result(seconds, f"{np.abs(scores - _exact_scores()).sum():.0e}", setting)


def _our_scores() -> Result:
    solve = partial(centrality.METHODS.function("pagerank"), _graph(True), damping=DAMPING, tolerance=ERROR)
    return _scored(*timed(solve, 3), f"tolerance {ERROR:g}")


def _their_scores(key: str) -> Result:
    return _scored(*run_outside(key, "pagerank", _graph(True).adjacency, exact=_exact_scores()))


def neighbours(data: Path) -> list[Contender]:
    return [
        Contender(OURS, partial(_our_lists, EFFORTS)),
        Contender(f"{OURS} with its defaults", partial(_our_lists, [links.METHODS.options("rwr")["effort"]])),
        *(peer(key, _their_lists) for key in ("igraph", "networkit", "sknetwork")),
    ]


def _asked() -> np.ndarray:
    return np.random.default_rng(0).choice(np.flatnonzero(_graph(False).connected), ASKED, replace=False)


def _exact_lists() -> np.ndarray:
    """By power iteration over the whole graph. igraph is the check on these too."""
    file = FOLDER / f"lists-{_graph(False).digest}-{CHECKED}.npy"
    if not file.exists():
        matrix, lists = _graph(False).adjacency, []
        step = linear.operator((1 - RESTART) * matrices.transitions(matrix).T)
        for part in chunks(CHECKED, 32):
            people = _asked()[part]
            scores = np.zeros((PEOPLE, len(people)), np.float32)
            for _ in range(30):
                scores = step(scores)
                scores[people, np.arange(len(people))] += RESTART
            lists += map(partial(_best, matrix), people, scores.T)
        FOLDER.mkdir(parents=True, exist_ok=True)
        np.save(file, lists)
    return np.load(file)


def _best(matrix, person: int, scores: np.ndarray) -> np.ndarray:
    return best_strangers(matrix, person, np.arange(PEOPLE), scores)


def _listed(seconds: float, lists: np.ndarray, setting: str) -> Result:
    scaled = f"; timed on {len(lists)} people" if len(lists) < ASKED else ""
    return Result(seconds * ASKED / len(lists), f"{overlap(lists, _exact_lists()):.3f}", setting + scaled)


def _our_lists(efforts: list[int]) -> Result:
    """The method and the loop of `links --method rwr`, without its reasons."""
    graph, asked = _graph(False), _asked()
    rules = rules_of(graph)

    def listed(effort: int) -> list[np.ndarray]:
        method = links.METHODS.bind("rwr", {"restart": RESTART, "effort": effort})
        found = suggestions(method(graph), asked, rules, TOP)
        return np.split(found.indices, found.indptr[1:-1])

    for effort in efforts:
        if overlap(listed(effort), _exact_lists()) >= OVERLAP:
            break
    return _listed(*timed(partial(listed, effort), 3), f"local push, effort {effort:,}")


def _their_lists(key: str) -> Result:
    given = {"people": _asked()[:CHECKED], "exact": _exact_lists()}
    return _listed(*run_outside(key, "neighbours", _graph(False).adjacency, forks=True, **given))

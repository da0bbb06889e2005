from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from graphdb_app.algorithms.spread import METHODS, outcomes, runs
from graphdb_app.base import memory
from graphdb_app.errors import InputError
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import graph_of
from tests.structure.graphs import lettered, ours

spread = on_graph("spread")

EDGES = [(0, 1, 2), (0, 2, 1), (1, 2, 3), (2, 3, 1), (3, 1, 1), (4, 3, 2), (3, 5, 1), (2, 5, 2)]
NETWORK = nx.DiGraph((u, v, {"weight": w}) for u, v, w in EDGES)
MODELS = [("cascade", {}), ("cascade", {"probability": 0.3}), ("threshold", {})]
NOBODY = np.empty(0, int)


def worlds(method, options):
    """Every way in which the ties could turn out live: its chance, and the steps between all pairs."""
    share = {(u, v): w / NETWORK.in_degree(v, "weight") for u, v, w in EDGES}
    if method == "cascade":
        chance = {(u, v): 1 - 0.7**w for u, v, w in EDGES} if options else share
        choices = [[(edge, p), (None, 1 - p)] for edge, p in chance.items()]
    else:
        choices = [[(edge, share[edge]) for edge in NETWORK.in_edges(v)] or [(None, 1)] for v in NETWORK]
    for world in product(*choices):
        live = nx.empty_graph(6, nx.DiGraph)
        live.add_edges_from(edge for edge, _ in world if edge)
        yield np.prod([p for _, p in world]), nx.floyd_warshall_numpy(live)


@pytest.mark.parametrize(("method", "options"), MODELS)
def test_simulations_agree_with_every_possible_world(method, options):
    model, every = METHODS.bind(method, options)(ours(NETWORK)), list(worlds(method, options))
    chance = sum(p * np.isfinite(steps[0]) for p, steps in every)
    step = sum(p * np.nan_to_num(steps[0], posinf=0) for p, steps in every) / np.maximum(chance, 1e-9)
    found = outcomes.adoption(model, np.array([0]), 40_000, seed=0)
    assert_allclose(found.chance, chance, atol=0.01)
    assert_allclose(found.step, step, atol=0.03)

    def reach(nodes):
        return sum(p * np.isfinite(steps[list(nodes)]).any(axis=0).sum() for p, steps in every)

    def earliness(nodes):
        return sum(p * (1 / (1 + steps[:, list(nodes)].min(axis=1))).mean() for p, steps in every)

    for choose, worth in ((outcomes.seeds, reach), (outcomes.sensors, earliness)):
        choice = choose(model, 2, NOBODY, None, 0)
        assert_allclose(choice.total, [worth(choice.nodes[:1]), worth(choice.nodes)], rtol=0.015)
        assert worth(choice.nodes[:1]) >= 0.99 * max(worth([node]) for node in NETWORK)
        assert worth(choice.nodes) >= 0.9 * max(map(worth, combinations(NETWORK, 2)))


@pytest.mark.parametrize("choose", ["seeds", "sensors"])
def test_the_chosen_cover_different_parts_and_add_to_those_given(choose):
    twins = [(hub, f"leaf{k}") for hub in "ab" for k in range(12)]
    graph = graph_of([*twins, *(("c", f"other{k}") for k in range(6))])
    options = {"choose": choose, "settings": {"probability": 0.8}, "runs": 5000}
    first, second = spread(graph, top=2, **options).rows["id"]
    assert (first in "ab", second) == (True, "c")
    assert spread(graph, top=1, start=["a"], **options).rows["id"].tolist() == ["c"]


def test_a_fixed_threshold_stops_at_a_dense_group():
    graph = ours(nx.barbell_graph(4, 2))
    options = {"method": "threshold", "settings": {"threshold": 0.5}}
    rows = spread(graph, start=["000000", "000001"], **options).rows
    assert rows[["score", "step"]].to_numpy().tolist() == [[1, 1], [1, 1], [1, 2], [1, 3]]
    with pytest.raises(InputError, match="--from"):
        spread(graph, **options)


def test_it_goes_only_the_way_edges_point_and_stops_at_dead_ends():
    for method in METHODS.methods:
        rows = spread(lettered("ab bc xy", directed=True), method=method, start=["b"]).rows
        assert rows[["id", "score", "step"]].to_numpy().tolist() == [["c", 1, 1]]


def test_the_default_suits_the_cost_and_too_much_is_refused(monkeypatch):
    graph = ours(nx.complete_graph(30))
    monkeypatch.setattr(runs, "USUAL_WORK", 1e5)
    assert 64 < spread(graph, start=["000000"]).details["runs"] < 2000
    assert spread(graph, start=["000000"], runs=3000).details["runs"] == 3000
    with pytest.raises(InputError, match="would take hours"):
        spread(graph, start=["000000"], runs=10**12)
    monkeypatch.setattr(memory, "available", lambda: 1e6)
    with pytest.raises(InputError, match="GB of memory"):
        spread(graph, runs=10**6)

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from graphdb_app.algorithms.centrality.ties import mutual
from graphdb_app.algorithms.communities import METHODS, kmeans
from graphdb_app.algorithms.communities.leiden import leiden
from graphdb_app.algorithms.communities.partitions import matched, modularity, numbered
from graphdb_app.errors import ConvergenceError, InputError
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import blocks
from tests.structure.graphs import groups_of, networks, ours

evaluate_clusters = on_graph("evaluate-clusters")
communities = on_graph("communities")

FINDERS = ["leiden", "spectral", "kmeans", "girvan-newman", "overlapping"]


def values(rows, metric):
    return rows[rows["metric"] == metric].set_index("method")["value"]


def test_every_method_recovers_a_planted_block_model():
    rows = evaluate_clusters(blocks(), methods=FINDERS, repeats=2)
    assert list(rows) == ["method", "metric", "value", "low", "high"]
    assert values(rows, "nmi")[FINDERS].min() > 0.95
    assert values(rows, "nmi")["shuffled"] < 0.15
    assert values(rows, "modularity")[FINDERS].min() > 0.55 > 0.1 > values(rows, "modularity")["shuffled"]
    assert set(values(rows, "communities")) == {4}


def test_a_grid_and_outside_vectors_are_compared():
    graph = blocks()
    telling = pd.get_dummies(graph.nodes["class"], dtype=float).assign(id=graph.nodes["id"])
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 4))).assign(id=graph.nodes["id"])
    rows = evaluate_clusters(
        graph,
        methods=["leiden"],
        settings={"resolution": "0.01,1", "groups": "4"},
        vectors={"telling": telling, "noise": noise},
        repeats=1,
    )
    nmi = values(rows, "nmi")
    assert nmi["leiden resolution=0.01"] == 0
    assert nmi["leiden resolution=1"] == nmi["telling groups=4"] == pytest.approx(1)
    assert nmi["noise groups=4"] < 0.2
    assert rows.attrs["settings"]["leiden resolution=1"] == {"resolution": 1, "iterations": 2}


def test_without_known_groups_only_modularity_is_given():
    graph = blocks()
    graph = Graph(graph.nodes.rename(columns={"class": "team"}), graph.events)
    assert "nmi" not in set(evaluate_clusters(graph, methods=["leiden"], repeats=1)["metric"])
    assert values(evaluate_clusters(graph, methods=["leiden"], target="team"), "nmi")["leiden"] > 0.95
    with pytest.raises(InputError, match="Nearest: 'team'"):
        evaluate_clusters(graph, target="teem")


@settings(max_examples=25)
@given(networks())
def test_components_and_modularity_are_those_of_networkx(network):
    graph, directed = ours(network), nx.DiGraph(network)
    for kind, oracle in (
        ("weak", nx.weakly_connected_components),
        ("strong", nx.strongly_connected_components),
    ):
        assert groups_of(METHODS.bind(f"{kind}-components")(graph)) == set(map(frozenset, oracle(directed)))
    both_ways = nx.from_numpy_array((matrix := nx.to_numpy_array(network)) + matrix.T)
    found = groups_of(partition := leiden(graph))
    assert modularity(mutual(graph), partition) == pytest.approx(nx.community.modularity(both_ways, found))
    assert all(nx.is_connected(both_ways.subgraph(group)) for group in found)


def test_leiden_finds_the_best_division_of_the_karate_club():
    answer = communities(ours(nx.karate_club_graph(), weighted=False))
    assert answer.details["modularity"] == pytest.approx(0.4198, abs=0.002)
    assert answer.rows["community"].value_counts().sort_index().is_monotonic_decreasing


@pytest.mark.parametrize("groups", [2, 3, 5])
def test_girvan_newman_is_that_of_networkx(groups):
    network = nx.karate_club_graph()
    expected = next(each for each in nx.community.girvan_newman(network) if len(each) == groups)
    found = METHODS.bind("girvan-newman", {"groups": groups})(ours(network, weighted=False))
    assert groups_of(found) == set(map(frozenset, expected))


@pytest.mark.parametrize("method", FINDERS)
def test_strong_ties_hold_a_group_together(method):
    network = nx.complete_graph(12)
    nx.set_edge_attributes(network, {(u, v): 50 if u % 2 == v % 2 else 1 for u, v in network.edges}, "weight")
    found = communities(ours(network), method=method).rows
    assert found["id"].astype(int).tolist() == [*range(0, 12, 2), *range(1, 12, 2)]
    assert found["community"].tolist() == [0] * 6 + [1] * 6


def test_someone_in_two_cliques_is_in_both_groups():
    network = nx.compose(nx.complete_graph(8), nx.complete_graph(range(7, 13)))
    answer = communities(ours(network), method="overlapping")
    rows = answer.rows.assign(id=answer.rows["id"].astype(int))
    assert rows.groupby("community")["id"].agg(list).tolist() == [list(range(8)), list(range(7, 13))]
    assert rows[rows["id"] == 7]["share"].tolist() == pytest.approx([7 / 12, 5 / 12], abs=0.01)
    assert [list(each) for each in answer.stored[0].rows["communities"][6:9]] == [[0], [0, 1], [1]]


def test_what_cannot_be_done_is_an_error(monkeypatch):
    with pytest.raises(InputError, match="leiden"):
        communities(ours(nx.cycle_graph(3000)), method="girvan-newman")
    for method in ("spectral", "kmeans", "girvan-newman"):
        with pytest.raises(InputError, match="cannot form 101 groups"):
            communities(blocks(), method=method, settings={"groups": 101})
    with pytest.raises(ConvergenceError):
        communities(blocks(), method="overlapping", settings={"max_steps": 1})
    monkeypatch.setattr(kmeans, "MOST_STEPS", 1)
    with pytest.raises(ConvergenceError):
        communities(blocks(), method="kmeans")


def test_groups_keep_their_numbers_through_a_split_a_merger_and_newcomers():
    earlier = np.array([7, 7, 7, 7, 7, 2, 2, 2, 4, -1, -1])
    now = np.array([0, 0, 1, 1, 1, 5, 5, 5, 5, 5, 3])
    assert matched(now, earlier).tolist() == [8, 8, 7, 7, 7, 2, 2, 2, 2, 2, 9]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-1, 5)), min_size=1))
def test_renumbering_never_changes_the_groups(pairs):
    now, earlier = np.array(pairs).T
    renumbered = matched(now, earlier)
    assert groups_of(renumbered) == groups_of(numbered(now)) == groups_of(now)
    assert_array_equal(matched(now, renumbered), renumbered)

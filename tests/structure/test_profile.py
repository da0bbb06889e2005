from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from graphdb_app.algorithms.centrality import paths, searches
from graphdb_app.algorithms.profile import METHODS
from graphdb_app.algorithms.profile.measures import simplified
from graphdb_app.questions.dispatch import on_graph
from tests.structure.graphs import lettered, networks, ours

profile = on_graph("profile")


def measured(graph, column="profile", **options):
    return profile(graph, **options).details[column]


@settings(max_examples=25)
@given(networks(loops=True))
def test_the_profile_is_that_of_networkx(network):
    found = measured(ours(network))
    network.remove_edges_from(list(nx.selfloop_edges(network)))
    plain = nx.Graph(network)
    degrees = [degree for _, degree in plain.degree]
    steps = [d for _, row in nx.all_pairs_shortest_path_length(network) for d in row.values() if d]
    assert found["size"]["edges"] == network.number_of_edges()
    assert found["size"]["density"] == pytest.approx(nx.density(network))
    assert found["size"]["loners"] == found["distribution"]["degree 0"] == nx.number_of_isolates(network)
    assert found["distribution"].get("degree 2-3", 0) == degrees.count(2) + degrees.count(3)
    assert (found["degree"]["largest"], found["degree"]["median"]) == (max(degrees), np.median(degrees))
    assert found["clustering"]["transitivity"] == pytest.approx(nx.transitivity(plain))
    assert list(found["paths"].values()) == pytest.approx(
        [np.mean(steps), np.quantile(steps, 0.9, method="inverted_cdf"), max(steps)]
    )
    if len(set(degrees) - {0}) > 1:
        assert found["degree"]["assortativity"] == pytest.approx(
            nx.degree_assortativity_coefficient(plain), abs=1e-9
        )
    if network.is_directed():
        assert found["triads"] == {
            k: v for k, v in nx.triadic_census(network).items() if k not in ("003", "012", "102")
        }
        assert found["size"]["reciprocity"] == pytest.approx(nx.reciprocity(network))
        assert found["components"]["strong count"] == nx.number_strongly_connected_components(network)
    else:
        assert found["triads"]["triangles"] == sum(nx.triangles(plain).values()) / 3
        assert found["components"]["largest"] == max(map(len, nx.connected_components(plain)))


def test_each_part_of_a_bow_tie_is_found():
    answer = profile(lettered("ab ba ia ji bo it xy", directed=True))
    places = answer.stored[0].rows.groupby("bow_tie")["id"].sum().to_dict()
    assert places == {"core": "ab", "in": "ij", "out": "o", "tendril": "t", "apart": "xy"}
    assert answer.details["profile"]["bow-tie"] == {place: len(ids) for place, ids in places.items()}


def test_two_hostile_camps_are_balanced_and_shuffled_signs_are_not():
    network = nx.gnp_random_graph(40, 0.5, seed=0)
    nx.set_edge_attributes(network, {(u, v): 2 if u % 2 == v % 2 else -3 for u, v in network.edges}, "weight")
    assert measured(ours(network))["balance"]["balanced share"] == 1
    assert measured(ours(network), "random")["balance"]["balanced share"] == pytest.approx(0.5, abs=0.06)
    for u, v in list(network.edges)[::3]:
        network[u][v]["weight"] *= -1
    cliques = (each for each in nx.enumerate_all_cliques(network) if len(each) == 3)
    counts = Counter(sum(w < 0 for *_, w in network.subgraph(each).edges(data="weight")) for each in cliques)
    found = measured(ours(network))["balance"]
    assert [found[f"triangles with {k} negative"] for k in range(4)] == [counts[k] for k in range(4)]


@settings(max_examples=25)
@given(networks())
def test_a_random_graph_is_simple_and_keeps_what_it_should(network):
    graph = simplified(ours(network))
    made = {method: METHODS.bind(method)(graph) for method in METHODS.methods}
    for random in made.values():
        assert random.adjacency.nnz == graph.adjacency.nnz
        assert not random.adjacency.diagonal().any()
    for axis in (0, 1):
        assert (made["configuration"].adjacency.sum(axis) == graph.adjacency.sum(axis)).all()


@pytest.mark.parametrize("method", METHODS.methods)
def test_a_small_world_is_far_more_clustered_than_chance(method):
    rows = profile(ours(nx.watts_strogatz_graph(400, 8, 0.05, seed=0)), method=method).rows
    real, random = rows.set_index(["section", "measure"]).loc["clustering", "mean"]
    assert real > 0.5
    assert random == pytest.approx(8 / 400, abs=0.008)


@pytest.mark.parametrize("directed", [False, True])
def test_more_searches_than_share_a_word_count_every_path(directed):
    oracle = nx.gnm_random_graph(150, 260, seed=1, directed=directed)
    ties = nx.to_scipy_sparse_array(oracle)
    steps = [each for _, found in nx.shortest_path_length(oracle) for each in found.values() if each]
    for at_once in (searches.AT_ONCE, 150):
        counts = paths.summed(searches.step_counts, ties, np.arange(150), at_once)
        assert counts.tolist() == np.bincount(steps, minlength=150).tolist()

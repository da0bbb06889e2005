import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from graphdb_app.algorithms.centrality import METHODS, paths, solvers, triangles
from graphdb_app.base import parallel
from graphdb_app.errors import ConvergenceError, InputError
from graphdb_app.questions.dispatch import on_graph
from tests.structure.graphs import by_node, lettered, networks, ours

rank = on_graph("rank")

few = settings(max_examples=25)


def scores(method, network, *start, **options):
    return METHODS.bind(method, options)(ours(network), *start)


def test_pagerank_of_one_edge():
    assert_allclose(scores("pagerank", nx.DiGraph([(1, 2)])), [0.350877, 0.649123], atol=1e-6)


@few
@given(networks(loops=True), st.sampled_from([0, 0.5, 0.85, 0.99]), st.sampled_from([None, [0], [0, 1]]))
def test_pagerank_is_that_of_networkx(network, damping, start):
    personal = start and dict.fromkeys(start, 1)
    expected = nx.pagerank(network, damping, personal, max_iter=10_000, tol=1e-14)
    found = scores("pagerank", network, start and np.array(start), damping=damping)
    assert np.abs(found - by_node(expected)).sum() < 1e-8
    assert found.min() >= 0
    if start:
        assert_allclose(scores("rwr", network, np.array(start), restart=1 - damping), found, atol=1e-8)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_the_tolerance_bounds_the_summed_error_of_a_slowly_mixing_graph(kind):
    network = nx.path_graph(3000, kind)
    network.add_edges_from((k, k - 40) for k in range(50, 3000, 50))
    expected = by_node(nx.pagerank(network, max_iter=1000, tol=1e-17))
    for tolerance in (1e-3, 1e-6, 1e-9):
        assert np.abs(scores("pagerank", network, tolerance=tolerance) - expected).sum() <= tolerance


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", ["pagerank", "katz", "hits", "eigenvector"])
def test_products_in_blocks_are_right_and_the_same_on_any_threads(method, directed, monkeypatch):
    network = nx.gnm_random_graph(200, 1500, seed=0, directed=directed)
    whole = scores(method, network)
    monkeypatch.setattr(solvers, "BLOCK_TIES", 100)
    with parallel.threads(1):
        one = scores(method, network)
    with parallel.threads(3):
        assert_array_equal(scores(method, network), one)
    assert_allclose(one, whole, atol=1e-9)


@pytest.mark.parametrize("method", ["pagerank", "katz", "hits", "eigenvector"])
def test_running_out_of_steps_is_an_error(method):
    with pytest.raises(ConvergenceError, match="max_steps"):
        scores(method, nx.lollipop_graph(4, 30), max_steps=2)


@few
@given(networks())
def test_path_measures_are_those_of_networkx_with_lengths_of_one_over_weight(network):
    for _, _, edge in network.edges(data=True):
        edge["length"] = 12 // edge["weight"]  # whole numbers, so that NetworkX sees which paths are equal
    between = by_node(nx.betweenness_centrality(network, weight="length"))
    assert_allclose(scores("betweenness", network), between, atol=1e-12)
    assert_allclose(
        scores("closeness", network), 12 * by_node(nx.closeness_centrality(network, distance="length"))
    )
    plain = ours(network, weighted=False)
    assert_allclose(paths.betweenness(plain), by_node(nx.betweenness_centrality(network)), atol=1e-12)
    assert_allclose(paths.closeness(plain), by_node(nx.closeness_centrality(network)))


@pytest.mark.parametrize("method", ["betweenness", "closeness"])
@pytest.mark.parametrize("directed", [False, True])
def test_a_large_graph_is_sampled_without_bias(method, directed, monkeypatch, caplog):
    network = nx.gnm_random_graph(500, 2500, seed=0, directed=directed)
    exact = scores(method, network)
    monkeypatch.setattr(paths, "EXACT_WORK", 1)
    monkeypatch.setattr(paths, "SAMPLE_WORK", 1)
    with caplog.at_level("INFO", "graphdb_app"):
        sampled = np.mean([scores(method, network, seed=seed) for seed in range(5)], axis=0)
    assert "from 64 of 500" in caplog.text
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.03)
    assert 0.9 < np.corrcoef(sampled, exact)[0, 1] < 1


def test_endless_work_is_refused(monkeypatch):
    monkeypatch.setattr(paths, "MOST_WORK", 100)
    monkeypatch.setattr(triangles, "MOST_WORK", 10)
    with pytest.raises(InputError, match="Leave out `samples`"):
        scores("betweenness", nx.complete_graph(9), samples=9)
    with pytest.raises(InputError, match="Select fewer"):
        scores("clustering", nx.complete_graph(9))


@few
@given(networks())
def test_local_measures_are_those_of_networkx(network):
    plain = nx.Graph(network)
    assert_array_equal(scores("degree", network), by_node(dict(network.degree(weight="weight"))))
    assert_array_equal(scores("k-core", network), by_node(nx.core_number(plain)))
    assert_allclose(scores("clustering", plain), by_node(nx.clustering(plain)))
    both_ways = nx.from_numpy_array((matrix := nx.to_numpy_array(network)) + matrix.T)
    expected = by_node(nx.constraint(both_ways, list(both_ways), weight="weight"))
    assert_allclose(scores("constraint", network), np.nan_to_num(expected, nan=1))
    if network.is_directed():
        assert_array_equal(scores("degree", network, direction="in"), matrix.sum(axis=0))
        assert_array_equal(scores("degree", network, direction="out"), matrix.sum(axis=1))
        around = [plain[node] for node in plain]
        density = [nx.density(network.subgraph(near)) for near in around]
        assert_allclose(scores("clustering", network), density)


def test_triangles_are_the_same_in_many_batches(monkeypatch):
    network = nx.powerlaw_cluster_graph(200, 5, 0.5, seed=0)
    monkeypatch.setattr(triangles, "BATCH_WORK", 50)
    assert_allclose(scores("clustering", network), by_node(nx.clustering(network)))


@few
@given(networks())
def test_katz_is_that_of_networkx(network):
    factor = 0.85 / np.linalg.norm(nx.to_numpy_array(network), 2)
    assert_allclose(
        scores("katz", network),
        by_node(nx.katz_centrality_numpy(network, factor, weight="weight")),
        atol=1e-8,
    )


@pytest.mark.parametrize("network", [nx.karate_club_graph(), nx.gnm_random_graph(60, 500, 1, directed=True)])
def test_eigenvector_and_hits_are_those_of_networkx(network):
    expected = nx.eigenvector_centrality_numpy(network, weight="weight")
    assert_allclose(scores("eigenvector", network), by_node(expected), atol=1e-8)
    hubs, authorities = nx.hits(network, tol=1e-14)
    assert_allclose(scores("hits", network), by_node(authorities), atol=1e-8)
    assert_allclose(scores("hits", network, side="hub"), by_node(hubs), atol=1e-8)


@settings(max_examples=50)
@given(networks())
def test_an_eigenvector_belongs_to_the_largest_eigenvalue(network):
    if network.is_directed() and nx.is_directed_acyclic_graph(network):
        with pytest.raises(InputError, match="katz"):
            scores("eigenvector", network)
        return
    matrix, found = nx.to_numpy_array(network), scores("eigenvector", network)
    assert_allclose(found @ matrix, np.abs(np.linalg.eigvals(matrix)).max() * found, atol=1e-4)
    assert np.linalg.norm(found) == pytest.approx(1)


@pytest.mark.parametrize("method", sorted(set(METHODS.methods) - {"rwr"}))
def test_like_components_get_like_scores(method):
    found = scores(method, nx.disjoint_union(nx.lollipop_graph(4, 3), nx.lollipop_graph(4, 3)))
    assert_allclose(found[:7], found[7:], atol=1e-9)


def test_brokers_come_first_by_constraint_and_loners_last():
    graph = lettered("ab ac ad xy yz zx", loners=["alone"])
    order = rank(graph, method="constraint", top=0).rows["id"].tolist()
    assert (order[0], order[-1]) == ("a", "alone")

"""The methods that need no training, against NetworkX and dense algebra."""

from unittest import mock

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from graphdb_app.algorithms.links import METHODS, twin_walks
from graphdb_app.algorithms.links.candidates import Candidates
from graphdb_app.algorithms.links.edge_features import edge_features
from graphdb_app.algorithms.links.history import LASTING, History
from graphdb_app.algorithms.links.occasions import occasions
from graphdb_app.algorithms.links.pairs import Rules, best_allowed
from graphdb_app.algorithms.links.paths import WIDEST, Paths
from graphdb_app.algorithms.links.push import each_alone, restart_walks, transitions
from graphdb_app.algorithms.links.srw import walk_steps
from graphdb_app.base.matrices import with_values
from graphdb_app.graph.core import Graph

quick = settings(derandomize=True, deadline=None, max_examples=15)
nodes = st.sampled_from("abcdefghi")
edge_lists = st.lists(
    st.tuples(nodes, nodes, st.integers(1, 3)).filter(lambda e: e[0] != e[1]), min_size=1, max_size=20
)


def all_scores(graph, method, **options):
    everyone = sparse.csr_array(np.ones((graph.size, graph.size)))
    return METHODS.bind(method, options)(graph).score(np.arange(graph.size), everyone).reshape(graph.size, -1)


def oracle(graph):
    return nx.from_scipy_sparse_array(
        graph.adjacency, create_using=nx.DiGraph if graph.directed else nx.Graph
    )


@pytest.mark.parametrize(
    ("method", "index"),
    [
        ("adamic-adar", nx.adamic_adar_index),
        ("jaccard", nx.jaccard_coefficient),
        ("resource-allocation", nx.resource_allocation_index),
        ("preferential-attachment", nx.preferential_attachment),
        (
            "common-neighbours",
            lambda g: [(u, v, len(nx.common_neighbors(g, u, v))) for u, v in nx.non_edges(g)],
        ),
        ("popularity", lambda g: [(u, v, g.degree(v)) for u, v in nx.non_edges(g)]),
    ],
)
@quick
@given(edges=edge_lists)
def test_neighbourhood_scores_match_networkx(graph_of, method, index, edges):
    graph = graph_of(edges)
    scores = all_scores(graph, method)
    for one, other, expected in index(oracle(graph)):
        assert scores[one, other] == pytest.approx(expected)


@quick
@given(edges=edge_lists, directed=st.booleans(), restart=st.sampled_from([0.05, 0.3]))
def test_restart_walk_is_personalised_pagerank(graph_of, edges, directed, restart):
    graph = graph_of(edges, directed=directed)
    expected = nx.pagerank(oracle(graph), 1 - restart, {0: 1}, max_iter=2000, tol=1e-13)
    assert all_scores(graph, "rwr", restart=restart)[0] == pytest.approx(list(expected.values()), abs=1e-8)


@quick
@given(edges=edge_lists, directed=st.booleans())
def test_distant_scores_match_dense_algebra(graph_of, edges, directed):
    graph = graph_of(edges, directed=directed)
    weights, same = graph.adjacency.toarray(), np.eye(graph.size)
    tied = np.sign(weights)
    beta = 0.3 / np.linalg.eigvalsh(np.sign(tied + tied.T))[-1]
    assert all_scores(graph, "katz") == pytest.approx(np.linalg.inv(same - beta * tied), abs=1e-7)

    steps = nx.floyd_warshall_numpy(oracle(graph), weight=None) + np.where(same, np.inf, 0)
    assert all_scores(graph, "shortest-path") == pytest.approx(1 / steps)

    # A walk that stops at node 0: g = 0.7·Pg everywhere else, and g[0] = 1.
    onward = 0.7 * weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)
    onward[0] = 0
    assert all_scores(graph, "hitting-time")[:, 0] == pytest.approx(
        np.linalg.solve(same - onward, same[0]), abs=1e-7
    )


def test_a_walk_with_little_effort_stays_near_and_finds_the_same_best_nodes():
    edges = sparse.csr_array(
        nx.to_scipy_sparse_array(nx.connected_watts_strogatz_graph(5000, 6, 0.2, seed=0), dtype=float)
    )
    quick, exact = (
        restart_walks(transitions(edges), each_alone(np.arange(5), 5000), 0.3, effort)
        for effort in (1000, 10**7)
    )
    assert np.diff(quick.indptr).max() < 1500 < np.diff(exact.indptr).min()
    for found, expected in zip(quick.toarray(), exact.toarray(), strict=True):
        assert len(set(np.argsort(-found)[:10]) & set(np.argsort(-expected)[:10])) >= 9


@quick
@given(edges=edge_lists)
def test_paths_and_shared_contacts_are_matrix_powers(graph_of, edges):
    history = History(graph := graph_of(edges))
    weights, everyone = (
        graph.adjacency.toarray() / np.median(graph.weight),
        sparse.csr_array(np.ones((graph.size,) * 2)),
    )
    found = Paths(history, [np.ones(history.pairs), history.contact()]).between(
        np.arange(graph.size), everyone
    )
    for lane, (matrix, rounding) in enumerate([(np.sign(weights), 0), (weights, 2**-8)]):
        assert found[0, lane] == pytest.approx((matrix @ matrix).ravel(), rel=2.01 * rounding)
        assert found[1, lane] == pytest.approx((matrix @ matrix @ matrix).ravel(), rel=3.02 * rounding)
    assert history.shared == pytest.approx((np.sign(weights) @ np.sign(weights))[history.low, history.high])


@quick
@given(edges=edge_lists)
def test_people_share_the_moments_at_which_they_dealt_with_the_same_person(edges):
    history = History(Graph.from_edges(pd.DataFrame(edges, columns=["source", "target", "time"])))
    guests, expected = {}, np.zeros((history.size,) * 2)
    for one, other, age in zip(history.source, history.target, history.age, strict=True):
        guests.setdefault((one, age), set()).add(other)
        guests.setdefault((other, age), set()).add(one)
    for (_, age), present in guests.items():
        if len(present) > 1:
            expected[np.ix_(list(present), list(present))] += 0.5 ** (age / LASTING) / (len(present) - 1)
    everyone = np.arange(history.size), sparse.csr_array(np.ones_like(expected))
    assert dict(occasions(history))["moment"].together(*everyone) == pytest.approx(expected.ravel(), rel=1e-5)


@quick
@given(edges=edge_lists, directed=st.booleans())
def test_the_twin_walks_are_the_plain_and_the_learned_one(graph_of, edges, directed):
    history = History(graph_of(edges, directed=directed))
    weights = {"amount of contact": -0.5, "their number of contacts": 1.0}
    steps = walk_steps(history, (), weights, "exponential")
    strengths = np.exp(sum(edge_features(history).get(name, 0) * each for name, each in weights.items()))
    assert steps.data == pytest.approx(
        transitions(with_values(history.ties, strengths * history.walkable)).data, 1e-4
    )
    with mock.patch.object(twin_walks, "EFFORT", 10**6):
        walked = twin_walks.TwinWalks(history, steps.data)(np.arange(history.size))
    learned = with_values(walked.plain, walked.learned)
    for found, by, restart in ((walked.plain, Candidates(history).steps, 0.2), (learned, steps, 0.3)):
        visits = np.linalg.inv(np.eye(history.size) - (1 - restart) * by.toarray())
        assert found.toarray() == pytest.approx(restart * visits, abs=1e-3)


def test_paths_follow_only_so_many_of_a_hubs_ties(graph_of):
    history = History(graph_of([("hub", f"p{n}") for n in range(2 * WIDEST)]))
    everyone = sparse.csr_array(np.ones((1, history.size)))
    assert Paths(history, [np.ones(history.pairs)]).between(np.array([1]), everyone)[0, 0].sum() == WIDEST


@settings(derandomize=True, deadline=None, max_examples=50)
@given(seed=st.integers(0, 10**6), top=st.integers(0, 15), extras=st.integers(0, 4))
def test_best_allowed_is_a_sort_of_what_the_rules_allow(seed, top, extras):
    random, size = np.random.default_rng(seed), 14
    scores, barred = random.integers(0, 4, (size, size)), random.random((size, size)) < 0.2
    is_open, groups, extra = (
        random.random(size) < 0.9,
        random.random((size, 3)) < 0.2,
        random.permutation(size),
    )
    rules = Rules(is_open, sparse.csr_array(barred), sparse.csr_array(groups))
    found = best_allowed(sparse.csr_array(scores), np.arange(size), rules, top, extra, extras)
    for one in range(size):
        allowed = [
            n
            for n in extra
            if is_open[n] and n != one and not (barred[one, n] or (groups[one] & groups[n]).any())
        ]
        best = sorted((n for n in allowed if scores[one, n]), key=lambda n: (-scores[one, n], n))[:top]
        expected = best + [n for n in allowed if n not in best][:extras]
        assert found.indices[found.indptr[one] : found.indptr[one + 1]].tolist() == expected

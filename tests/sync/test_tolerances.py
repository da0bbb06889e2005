"""A long series of small syncs against fresh runs, without a server."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.generated import edge_list
from graphdb_app.algorithms.communities.updating import updated
from graphdb_app.algorithms.embeddings import staleness
from graphdb_app.algorithms.embeddings.align import align
from graphdb_app.algorithms.embeddings.prone import prone
from graphdb_app.base import models
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.store.results.checksums import content_hashes, place_hashes, read_back
from graphdb_app.store.results.values import spared

PEOPLE, EVENTS, STEP, SYNCS = 1_000, 10_000, 12, 50
communities = on_graph("communities")


@pytest.fixture(scope="module")
def graphs():
    edges = edge_list(PEOPLE, EVENTS + STEP * SYNCS)
    edges.loc[: PEOPLE - 1, "source"] = [
        f"p{each}" for each in range(PEOPLE)
    ]  # everyone is there from the start
    return [Graph.from_edges(edges[: EVENTS + STEP * turn]) for turn in range(SYNCS + 1)]


def top_ten(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = unit @ unit.T - 9 * np.eye(len(unit), dtype=np.float32)
    return cosines >= np.partition(cosines, -10, axis=1)[:, [-10]]


def test_vectors_keep_their_top_tens_through_fifty_syncs_that_write_few(graphs):
    first = stored = prone(graphs[0], dim=64)
    written = []
    for graph in graphs[1:]:
        fresh = prone(graph, dim=64)
        fresh = fresh @ align(fresh, stored)
        stale = staleness.too_stale(stored, fresh)
        stored = np.where(stale[:, None], fresh, stored)
        written.append(stale.mean())
        assert (top_ten(stored) & top_ten(fresh)).sum() >= 0.95 * 10 * PEOPLE
        assert (stored * fresh).sum(axis=1).min() >= 0.995
    assert (top_ten(first) & top_ten(fresh)).sum() < 0.9 * 10 * PEOPLE
    assert np.mean(written) < 0.6


def test_pagerank_stays_within_its_tolerance_through_fifty_syncs(graphs):
    graph, kept = graphs[0], []
    stored = on_graph("rank")(graph).stored[0].rows["pagerank"]
    for turn in range(SYNCS):
        weights = graph.weight.copy()
        weights[turn * 200] += 0.002
        graph = Graph(graph.nodes, graph.events.assign(weight=weights))
        [part] = on_graph("rank")(graph).stored
        stored, before = spared(part.rows["pagerank"], read_back(stored.tolist()), part.tolerance), stored
        kept.append((stored == before).mean())
        assert (stored - part.rows["pagerank"]).abs().sum() < 1e-6
    oracle = nx.pagerank(nx.from_scipy_sparse_array(graph.adjacency), tol=1e-14, max_iter=1_000)
    assert np.abs(stored - list(oracle.values())).sum() < 1e-6
    assert np.mean(kept) > 0.5


def test_groups_fit_as_well_as_fresh_ones_through_fifty_syncs(graphs, monkeypatch):
    from graphdb_app.algorithms.communities import leiden

    with models.kept_in(models.InMemory()), monkeypatch.context() as patch:
        calls, library = [], leiden.graspologic_native.leiden_csr
        patch.setattr(
            leiden.graspologic_native, "leiden_csr", lambda *a, **k: calls.append(1) or library(*a, **k)
        )
        found = [communities(graph, storing=True).details["modularity"] for graph in graphs]
    fresh = [communities(graph).details["modularity"] for graph in graphs]
    assert min(np.subtract(found, fresh)) > -0.01
    assert len(calls) == 2  # at first, and after 5% more


def test_groups_start_afresh_when_someone_has_gone(graphs):
    graph = graphs[1].with_nodes(np.arange(PEOPLE) != 7)
    with models.kept_in(models.InMemory()):
        communities(graphs[0], storing=True)
        after = communities(graph, storing=True)
    pd.testing.assert_frame_equal(after.rows, communities(graph).rows)


def test_newcomers_who_know_each_other_become_a_group():
    graph = nx.ring_of_cliques(5, 6)
    earlier = np.arange(30) // 6
    groups = updated(nx.to_scipy_sparse_array(graph, dtype=float), np.where(earlier == 4, -1, earlier), 1.0)
    assert groups.tolist() == earlier.tolist()


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.floats(0.5, 2))
def test_updated_groups_are_connected_and_fit_no_worse(seed, resolution):
    graph = nx.gnm_random_graph(30, 40, seed)
    earlier = np.random.default_rng(seed).integers(0, 4, 30)
    groups = updated(sparse.csr_array(nx.to_numpy_array(graph)), earlier, resolution)
    before, after = ([set(np.flatnonzero(each == k)) for k in set(each)] for each in (earlier, groups))
    assert all(nx.is_connected(graph.subgraph(group)) for group in after)
    quality = [nx.community.modularity(graph, each, resolution=resolution) for each in (before, after)]
    assert quality[1] >= quality[0] - 1e-12


VALUES = st.one_of(
    st.booleans(),
    st.integers(-9, 9),
    st.floats(allow_nan=False),
    st.text("ab1é", max_size=2),
    st.lists(st.integers(0, 2), max_size=2),
)


@given(st.lists(VALUES, min_size=1, max_size=6))
def test_a_values_hash_depends_on_it_alone_and_tells_it_from_others(values):
    def hashes(column):
        return content_hashes(place_hashes(np.zeros(len(column), int)), {"value": column}).tolist()

    together = hashes(read_back(values))
    assert together == [hashes(pd.Series([value]))[0] for value in values]
    for value, hash in zip(values, together, strict=True):
        assert (hash == together[0]) == (type(value) is type(values[0]) and value == values[0])

"""What holds for every embedding method."""

import os
import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pytest

from graphdb_app.algorithms.embeddings import METHODS, NEURAL, ROLE_METHODS
from graphdb_app.base import memory, parallel
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import DIM, blocks, from_networkx, graph_of, nearest, run

embed = on_graph("embed")

SHALLOW = [name for name in METHODS.methods if name not in NEURAL]
"""The others take the same tests, briefly, in tests/neural/test_contract.py."""
every_method = pytest.mark.parametrize("method", SHALLOW)
SHAPES = {
    "one edge": nx.path_graph(2),
    "star": nx.star_graph(5),
    "clique": nx.complete_graph(5),
    "pieces": nx.disjoint_union_all(
        [
            nx.karate_club_graph(),
            *[nx.path_graph(2)] * 20,
            nx.cycle_graph(3),
            nx.cycle_graph(4),
            nx.empty_graph(2),
        ]
    ),
}
SMALL = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f"), ("d", "f"), ("f", "g")]


def briefly(method, graph, **settings):
    quick = {"walks": 2, "length": 6, "budget": 1e-9, "landmarks": 300}
    return run(
        method, graph, **{key: quick[key] for key in quick if key in METHODS.options(method)} | settings
    )


def assert_sound(graph, vectors, dim=DIM):
    assert vectors.shape == (graph.size, dim)
    assert vectors.dtype == np.float32
    assert np.isfinite(vectors).all()
    assert np.array_equal(np.linalg.norm(vectors, axis=1) > 0, graph.connected)


@every_method
@pytest.mark.parametrize("shape", SHAPES)
def test_every_connected_node_and_no_loner_gets_a_vector(method, shape):
    for directed in (False, True):  # directed, these have sources and dead ends
        graph = from_networkx(SHAPES[shape], directed=directed)
        assert_sound(graph, briefly(method, graph))


@every_method
def test_one_dimension_is_enough(method):
    graph = graph_of(SMALL)
    assert_sound(graph, briefly(method, graph, dim=1), dim=1)


@pytest.mark.parametrize("method", [name for name in SHALLOW if name not in ROLE_METHODS])
def test_the_nearest_node_is_in_the_same_block(method):
    graph = blocks()
    block = graph.nodes["class"].to_numpy()
    assert np.mean(block[nearest(run(method, graph))] == block) > 0.85


@pytest.mark.parametrize("method", ROLE_METHODS)
def test_the_nearest_node_plays_the_same_part(method):
    trees = nx.disjoint_union_all([nx.balanced_tree(4, 2)] * 4)
    degree = np.array([each for _, each in trees.degree])
    assert np.array_equal(degree[nearest(run(method, from_networkx(trees)))], degree)


@every_method
def test_threads_change_nothing(method):
    # Large enough for several blocks of rows; a grid, because its eigenvalues come in equal pairs.
    graph = from_networkx(nx.convert_node_labels_to_integers(nx.grid_2d_graph(47, 47)))
    with parallel.threads(1):
        one = briefly(method, graph)
    with parallel.threads(3):
        assert np.array_equal(briefly(method, graph), one)


@every_method
def test_row_order_changes_nothing(method):
    assert np.array_equal(briefly(method, graph_of(SMALL[::-1])), briefly(method, graph_of(SMALL)))


def test_another_process_and_hash_seed_change_nothing(tmp_path):
    code = (
        "import sys, numpy; from tests.embeddings.test_contract import everything; "
        "numpy.save(sys.argv[1], everything())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", code, tmp_path / "other.npy"], env=environment, check=True)
    assert np.array_equal(np.load(tmp_path / "other.npy"), everything())


def everything():
    graph = graph_of([(a, b, "XYZ"[k % 3]) for k, (a, b) in enumerate(SMALL)], "type")
    return [
        *(briefly(method, graph) for method in SHALLOW),
        briefly("node2vec", graph, trainer="gensim"),
    ]


@pytest.mark.parametrize("method", [name for name in SHALLOW if name != "graphlets"])
def test_the_seed_matters(method):
    graph = blocks()
    assert not np.allclose(briefly(method, graph, seed=1), briefly(method, graph, seed=2))


@every_method
def test_weights_missing_zero_repeated_or_in_another_unit(method):
    plain = [(a, b, 2.0 if (a, b) == SMALL[0] else 1.0) for a, b in SMALL]
    expected = briefly(method, graph_of(plain, "weight"))
    assert np.array_equal(briefly(method, graph_of([*SMALL, SMALL[0]])), expected)
    assert np.array_equal(
        briefly(method, graph_of([*plain, ("a", "g", 0.0), ("b", "b", 1.0)], "weight")), expected
    )
    assert np.array_equal(
        briefly(method, graph_of([(a, b, w * 2.0**900) for a, b, w in plain], "weight")), expected
    )


@every_method
def test_weights_far_apart(method):
    graph = graph_of([(a, b, 10.0 ** (80 * k - 280)) for k, (a, b) in enumerate(SMALL)], "weight")
    assert_sound(graph, briefly(method, graph))


@every_method
@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_an_unusable_weight_is_refused_by_name(method, weight):
    graph = graph_of([("a", "b", 1), ("b", "c", weight)], "weight")
    with pytest.raises(InputError, match=r"b -\[INTERACTED\]-> c .* --unweighted"):
        briefly(method, graph)
    unweighted = Selection(unweighted=True).apply(graph, "all")
    assert_sound(unweighted, briefly(method, unweighted))


@every_method
def test_no_edges_is_a_message(method):
    with pytest.raises(InputError, match="no edges"):
        briefly(method, graph_of([("a", "a")], loners=["b"]))


@pytest.fixture(scope="module")
def hub():
    return graph_of([("hub", str(leaf)) for leaf in range(20_000)] + [("1", "2")])


@pytest.mark.parametrize("method", [name for name in SHALLOW if name != "grarep"])
def test_a_hub_costs_memory_by_its_edges(method, hub):
    briefly(method, graph_of(SMALL))  # compile first
    tracemalloc.start()
    try:
        vectors = briefly(method, hub, **({"rank": 16} if "netmf" in method else {}))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000**2 / 4
    assert_sound(hub, vectors)


@pytest.mark.parametrize("method", SHALLOW)
def test_work_that_would_not_fit_is_refused_with_a_way_out(method, hub, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 1e9 if method == "grarep" else 1e6)
    expected = (
        r"needs about 3\.2 GB .* 1\.0 GB is free\. Use --method prone"
        if method == "grarep"
        else "or a selection"
    )
    with pytest.raises(InputError, match=expected):
        briefly(method, hub)


def test_embed_keeps_ids_as_text_and_counts_loners(caplog):
    caplog.set_level("INFO", "graphdb_app")
    answer = embed(graph_of([("007", "NA"), ("NA", "1e5")], loners=["7"]), dim=3)
    assert list(answer.rows) == ["id", "label", "v0", "v1", "v2"]
    assert answer.rows["id"].tolist() == answer.stored[0].rows["id"].tolist() == ["007", "1e5", "NA"]
    assert np.array_equal(answer.stored[0].vectors, answer.rows.iloc[:, 2:])
    assert "no vector: 1 of 4" in caplog.text
    assert answer.details["settings"]["dim"] == 3


@pytest.mark.parametrize(
    "settings", [{"p": "0"}, {"q": "nan"}, {"walks": "-1"}, {"dim": "0"}, {"trainer": "x"}, {"r": 1}]
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=f"node2vec option '?{next(iter(settings))}"):
        embed(graph_of(SMALL), method="node2vec", settings=settings)

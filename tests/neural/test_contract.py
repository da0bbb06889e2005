"""What holds for every neural embedding, and that the rest of the application does without torch."""

import os
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from graphdb_app.algorithms.embeddings import NEURAL
from graphdb_app.base import memory
from graphdb_app.errors import InputError
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import blocks, from_networkx, graph_of, nearest, run
from tests.embeddings.test_contract import SHAPES, SMALL, assert_sound

embed = on_graph("embed")
classify = on_graph("classify")

every_method = pytest.mark.parametrize("method", NEURAL)


def briefly(method, graph, **settings):
    return run(method, graph, **{"epochs": 2, "hidden": 8} | settings)


@every_method
def test_every_connected_node_and_no_loner_gets_a_vector(method):
    for shape, directed in (("one edge", True), ("clique", False), ("pieces", True)):
        graph = from_networkx(SHAPES[shape], directed=directed)
        assert_sound(graph, briefly(method, graph))
    graph = graph_of([(a, b, 10.0 ** (80 * k - 280)) for k, (a, b) in enumerate(SMALL)], "weight")
    assert_sound(graph, briefly(method, graph, dim=1), dim=1)


@every_method
def test_the_seed_matters_and_row_order_units_zeros_and_loops_do_not(method):
    expected = briefly(method, graph_of([*SMALL, SMALL[0]]))
    other = [(a, b, 2.0**900 * (2 if (a, b) == SMALL[0] else 1)) for a, b in SMALL[::-1]]
    assert np.array_equal(
        briefly(method, graph_of([*other, ("a", "g", 0), ("b", "b", 1)], "weight")), expected
    )
    assert not np.allclose(briefly(method, graph_of([*SMALL, SMALL[0]]), seed=1), expected)


@pytest.mark.parametrize("method", ["graphsage", "gae", "vgae", "dgi", "sdne"])
def test_each_objective_learns_the_blocks(method):
    graph = blocks(4, 20, 0.35, 0.05)
    block = graph.nodes["class"].to_numpy()

    def agreement(**settings):
        return np.mean(
            block[nearest(run(method, graph, hidden=16, dim=32 if method == "dgi" else 4, **settings))]
            == block
        )

    # An untrained network of DGI's width already finds the blocks, so that one only must not lose them.
    untrained = 0 if method == "dgi" else agreement(epochs=1, rate=1e-9)
    assert agreement(epochs=80, rate=0.003 if method == "dgi" else 0.02) > max(0.7, untrained)


@pytest.mark.parametrize("sampler", ["neighbours", "layers", "clusters"])
@pytest.mark.parametrize("method", ["graphsage", "dgi", "sdne"])
def test_each_sampler_serves_each_kind_of_objective(method, sampler):
    graph = from_networkx(SHAPES["pieces"], directed=True)
    assert_sound(graph, briefly(method, graph, sampler=sampler, batch=40, epochs=1))


@pytest.mark.parametrize("settings", [{"aggregator": "lstm"}, {"encoder": "gat"}])
def test_a_hub_costs_by_its_edges(settings, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 20_000**2 / 4)
    hub = graph_of([("hub", str(leaf)) for leaf in range(20_000)])
    small = {"encoder": "graphsage", "hidden": 2, "dim": 2, "heads": 1, "epochs": 1, "layers": 1}
    assert_sound(hub, run("gae", hub, **small | settings), dim=2)


def test_what_cannot_be_done_is_refused_with_a_way_out(monkeypatch):
    negative = graph_of([("a", "b", 1), ("b", "c", -1)], "weight")
    with pytest.raises(InputError, match=r"b -\[INTERACTED\]-> c .* --unweighted"):
        briefly("gcn", negative)
    assert_sound(negative, briefly("gcn", replace(negative, weighted=False)))
    with pytest.raises(InputError, match="no edges"):
        briefly("gcn", graph_of([("a", "a")], loners=["b"]))
    for settings, message in (
        ({"device": f"cuda:{torch.cuda.device_count()}"}, "needs a CUDA GPU.* --device cpu"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"encoder": "gnn"}, "one of gcn"),
        ({"dropout": 1}, "dropout"),
    ):
        with pytest.raises(InputError, match=message):
            embed(negative.with_events(negative.weight > 0), method="gae", settings=settings)
    monkeypatch.setattr(memory, "available", lambda: 1e3)
    with pytest.raises(InputError, match="or a selection"):
        briefly("gcn", from_networkx(nx.path_graph(9)))


def test_a_callers_random_state_is_left_alone():
    state = torch.get_rng_state()
    briefly("gcn", graph_of(SMALL))
    assert torch.equal(torch.get_rng_state(), state)


WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["torch", "torch_geometric", "safetensors"]))  # importing them now fails
import pandas as pd, pytest
import graphdb_app.cli, graphdb_app.workspace
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

classify, embed = on_graph("classify"), on_graph("embed")
graph = Graph.from_edges(pd.DataFrame({"source": list("abc"), "target": list("bcd")}))
graph.nodes["role"] = ["x", "y", "y", None]
assert classify(graph, target="role", method="neighbours").rows["value"].tolist() == ["y"]
with pytest.raises(InputError, match="pip install .*neural"):
    classify(graph, target="role", method="gcn")
with pytest.raises(InputError, match="pip install .*neural"):
    embed(graph, method="dgi")
"""


def test_without_the_extra_the_rest_works_and_these_say_what_to_install():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], env=environment, check=True)

"""The encoders against PyG's own layers, and the samplers against the whole graph."""

from copy import deepcopy
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch_geometric import nn as pyg

from graphdb_app.algorithms.neural import ENCODERS, encoders, features, training
from graphdb_app.algorithms.neural.encoders import Encoder
from graphdb_app.algorithms.neural.objectives import OBJECTIVES, Examples
from graphdb_app.algorithms.neural.options import Options, Schedule
from graphdb_app.algorithms.neural.sampling import Source
from graphdb_app.algorithms.neural.ties import Ties
from graphdb_app.errors import ConvergenceError
from tests.embeddings.graphs import blocks, from_networkx, graph_of

CPU = torch.device("cpu")
CLUB = from_networkx(nx.karate_club_graph())
KINDS = [{"encoder": name} for name in ENCODERS] + [
    {"encoder": "graphsage", "aggregator": each} for each in ("pool", "lstm")
]
every_kind = pytest.mark.parametrize("kind", KINDS, ids=lambda kind: "-".join(kind.values()))
EXTRAS = {"residual": True, "jumping": "cat", "drop_edge": 0.3, "context": True}


def prepared(graph=CLUB, device=CPU, **options):
    torch.manual_seed(0)
    options, encoding = Options(hidden=8, **options), features.fit(graph)
    source = Source(graph, encoding, options, device)
    return source, Encoder(options, encoding.width, 3, source.ties.edge_width).to(device).eval()


@pytest.mark.parametrize("encoder", ["gcn", "chebnet", "graphsage", "gat", "gin", "ggnn", "appnp"])
def test_a_layer_and_its_gradient_are_pygs(encoder):
    weighted = encoder in ("gcn", "chebnet", "appnp")
    graph = replace(CLUB, weighted=weighted)
    source, network = prepared(graph, encoder=encoder, layers=3, heads=2)
    layer = network.layers[2 if encoder == "appnp" else 1]
    stock = {
        "gcn": lambda: pyg.GCNConv(8, 8),
        "chebnet": lambda: pyg.ChebConv(8, 8, 3),
        "graphsage": lambda: pyg.SAGEConv(8, 8),
        "gat": lambda: pyg.GATConv(8, 4, heads=2),
        "gin": lambda: pyg.GINConv(deepcopy(layer.conv.nn)),
        "ggnn": lambda: pyg.GatedGraphConv(8, 1, aggr="mean"),
        "appnp": lambda: pyg.APPNP(10, 0.1),
    }[encoder]().eval()
    weights = layer.conv.state_dict()
    if encoder in ("gcn", "gat"):
        weights["lin.weight"] = (layer.project if encoder == "gat" else layer.conv.lin).weight.T
    stock.load_state_dict(weights)
    matrix, x = features.weights(graph).tocoo(), torch.randn(graph.size, 8, requires_grad=True)
    edges = [torch.tensor(np.array(matrix.coords)).long(), *[torch.tensor(matrix.data).float()] * weighted]
    ours, theirs = layer(x, source.ties), stock(layer.project(x) if encoder == "appnp" else x, *edges)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad(each.sin().sum(), x)[0] for each in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("encoder", ["graphsage", "gat"])
def test_a_tie_of_weight_2_counts_as_two(encoder):
    _, network = prepared(encoder=encoder, layers=3)
    x, (twice, once) = torch.randn(3, 8), [("a", "b"), ("a", "c")]
    heavy = Ties.of(graph_of([twice, twice, once]), network.design, CPU)
    assert heavy.matrix[[0]].toarray()[0] == pytest.approx([0, 2 / 3, 1 / 3])
    even = Ties.of(graph_of([twice, once]), network.design, CPU)
    assert not torch.allclose(network.layers[1](x, heavy)[0], network.layers[1](x, even)[0], atol=1e-3)


@every_kind
def test_a_batch_with_every_neighbour_or_a_pass_in_parts_gives_the_whole_graphs_rows(kind, monkeypatch):
    source, network = prepared(**kind, sampler="neighbours", fanout=100, residual=True, jumping="max")
    whole, asked = source.whole(), np.array([[5], [33], [0]])
    expected = network(whole.x, whole.ties)
    if not ENCODERS[kind["encoder"]].one_hop:
        source.hops = 10
    if kind.get("aggregator") != "lstm":  # which pads to the longest sequence of its batch
        batch = source.fixed(asked)
        torch.testing.assert_close(network(batch.x, batch.ties), expected[asked[:, 0]], atol=1e-4, rtol=1e-4)
        monkeypatch.setattr(encoders, "ENTRIES_AT_ONCE", 100)
        torch.testing.assert_close(network(whole.x, whole.ties), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("sampler", ["neighbours", "layers", "clusters"])
def test_batches_are_small_and_hold_only_real_ties(sampler):
    graph = blocks(20, 20, 0.5, 0.002)
    source, _ = prepared(graph, encoder="graphsage", sampler=sampler, batch=20, fanout=2)
    examples, whole, kept = np.arange(0, 400, 4)[:, None], graph.adjacency.toarray(), []
    batches = list(source.epoch(examples))
    for batch in batches:
        assert len(batch.nodes) <= 20 * 7
        assert np.array_equal(batch.nodes[batch.rows.numpy()], examples[batch.examples])
        rows, columns = batch.ties.matrix.nonzero()
        assert whole[batch.nodes[rows], batch.nodes[columns]].all()
        assert batch.ties.matrix.sum(axis=1)[rows] == pytest.approx(1, abs=1e-5)
        kept.append(len(rows) / whole[batch.nodes].sum())
    seen = np.concatenate([batch.examples for batch in batches])
    assert len(set(seen)) == len(seen) > 80
    assert sampler != "clusters" or np.mean(kept) > 0.7


def test_sampled_neighbours_average_to_the_mean():
    source, _ = prepared(encoder="graphsage", sampler="neighbours", fanout=6, layers=1)
    total = np.zeros(CLUB.size)
    for _ in range(200):
        batch = source.fixed(np.array([[0]]))
        total[batch.nodes] += batch.ties.matrix.toarray()[0] / 200
    assert total == pytest.approx(source.ties.matrix.toarray()[0], abs=0.03)


def test_pinsage_weighs_nodes_as_short_walks_visit_them():
    steps = (matrix := CLUB.adjacency.toarray()) / matrix.sum(axis=1, keepdims=True)
    visits = (steps + steps @ steps) * (1 - np.eye(CLUB.size))
    found = prepared(encoder="pinsage")[0].ties.matrix.toarray()
    assert np.abs(found - visits / visits.sum(axis=1, keepdims=True)).sum(axis=1).mean() < 0.25
    assert not found[visits == 0].any()


def test_only_a_context_node_carries_news_between_components():
    def changes(context):
        source, network = prepared(graph_of([("a", "b"), ("c", "d")]), context=context)
        x = torch.randn(4, source.features.shape[1])
        return not torch.allclose(
            network(x, source.ties)[0], network(x * torch.tensor([[1], [1], [9], [9]]), source.ties)[0]
        )

    assert changes(True)
    assert not changes(False)


def test_edges_are_dropped_in_training_only():
    source, network = prepared(drop_edge=0.5, dropout=0)
    whole = source.whole()
    assert torch.equal(network(whole.x, whole.ties), network(whole.x, whole.ties))
    assert not torch.equal(network.train()(whole.x, whole.ties), network(whole.x, whole.ties))
    assert source.ties.thinned(0.5).matrix.nnz == pytest.approx(source.ties.matrix.nnz / 2, rel=0.25)


class OneDevice(TorchDispatchMode):
    """Fails as a GPU would, when an operation mixes devices."""

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        tensors = [each for each in tree_leaves(arguments) if isinstance(each, torch.Tensor) and each.dim()]
        assert len({each.device for each in tensors}) <= 1, operation
        return operation(*arguments, **keywords or {})


@pytest.mark.parametrize(
    "objective, kind",
    [("gae", kind | EXTRAS) for kind in KINDS[:-1]] + [(name, {"sampler": "layers"}) for name in OBJECTIVES],
)
def test_a_step_stays_on_its_device(objective, kind):
    source, _ = prepared(device=torch.device("meta"), steps=1, layers=1, **kind)
    network = OBJECTIVES[objective](source.options, source.features.shape[1], 4, source.ties.edge_width)
    network.columns = np.arange(CLUB.size)
    network.to("meta")
    with OneDevice():
        batch = next(source.epoch(network.examples(Examples(features.weights(CLUB), source, False))))
        assert network.loss(batch).is_meta


def test_training_stops_early_at_its_best_weights_and_refuses_to_diverge():
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)
    schedule = Schedule(rate=0.1, decay=0, patience=4)
    trained = training.train(
        module, lambda: [-module.weight.sum()], lambda: -abs(module.weight.item() - 0.5), schedule, ""
    )
    assert (trained.best_epoch, trained.epochs) == (5, 9)
    assert module.weight.item() == pytest.approx(0.5)
    with pytest.raises(ConvergenceError, match=r"rate=0\.01"):
        training.train(module, lambda: [module.weight.sum() / 0], None, schedule, "")

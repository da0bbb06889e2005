"""Whole graphs: which nodes they hold, how they are read, and how honestly they are scored."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from torch_geometric.nn import dense_diff_pool

from graphdb_app.algorithms.neural import ENCODERS, readout, whole_graphs_training
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.algorithms.neural.whole_graphs import Collection
from graphdb_app.base import memory
from graphdb_app.errors import InputError
from graphdb_app.facts.groups import Groups
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_subgraphs = on_graph("evaluate-subgraphs")
subgraphs_classify = on_graph("subgraphs-classify")
subgraphs_embed = on_graph("subgraphs-embed")

QUICK, BARELY = (
    {"epochs": 20, "hidden": 16, "layers": 2, "rate": 0.02},
    {"epochs": 2, "hidden": 8, "layers": 1},
)


def tables(count=24):
    """Crews of 5 to 8, in turn around one boss and in a chain. The last four have no known `style`."""
    nodes, edges = [], []
    for crew in range(count):
        style, size = ("star", "chain")[crew % 2], 5 + crew // 2 % 4
        nodes += [(f"{crew}.{n}", f"c{crew:02}", style if crew < count - 4 else None) for n in range(size)]
        edges += [(f"{crew}.{0 if style == 'star' else n - 1}", f"{crew}.{n}") for n in range(1, size)]
    return pd.DataFrame(nodes, columns=["id", "crew", "style"]), pd.DataFrame(
        edges, columns=["source", "target"]
    )


def graph_of(nodes, edges, **options):
    ends = {end: pd.Index(nodes["id"]).get_indexer(edges[end]) for end in ("source", "target")}
    return Graph.build(nodes.assign(label=nodes.get("label", "Person")), edges.assign(**ends), **options)


@pytest.fixture(scope="module")
def crews():
    return graph_of(*tables())


@settings(max_examples=15)
@given(seed=st.integers(0, 1000))
def test_overlapping_subgraphs_are_those_that_networkx_induces(seed):
    oracle = nx.gnm_random_graph(12, 30, seed=seed, directed=True)
    graph = Graph.from_edges(nx.to_pandas_edgelist(oracle), directed=True)
    members = np.random.default_rng(seed).random((5, graph.size)) < 0.5
    members[:, 0] = True
    graphs = Collection.of(graph, sparse.csr_array(members))
    ids, union = graphs.union.nodes["id"].astype(int).to_numpy(), graphs.union
    assert (graphs.group[union.source] == graphs.group[union.target]).all()
    for group, row in enumerate(members):
        inside = graphs.group[union.source] == group
        found = zip(ids[union.source[inside]], ids[union.target[inside]], strict=True)
        assert sorted(found) == sorted(oracle.subgraph(graph.nodes["id"][row].astype(int)).edges)


def test_a_project_holds_its_tasks_their_parts_and_their_people():
    labels = {"a": "Person", "b": "Person", "c": "Person", "t": "Task", "u": "Task", "v": "Task"}
    nodes = pd.DataFrame([*labels.items(), *((each, "Project") for each in "PQR")], columns=["id", "label"])
    ties = {
        "PART_OF": "tP ut vu tv",
        "ASSIGNED_TO": "av",
        "WORKS_ON": "bP bQ cQ",
        "MET": "ab bc",
        "NEEDS": "QP",
    }
    edges = [(*pair, type) for type, pairs in ties.items() for pair in pairs.split()]
    groups = Groups.find(
        graph_of(nodes, pd.DataFrame(edges, columns=["source", "target", "type"])), "project"
    )
    members = ["".join(groups.graph.nodes["id"][row > 0]) for row in groups.members.toarray()]
    assert dict(zip(groups.table["id"], members, strict=True)) == {"P": "abtuv", "Q": "bc"}


def test_sparse_diffpool_is_pygs_dense_one():
    blocks = [nx.to_numpy_array(nx.gnm_random_graph(size, 8, seed=0), dtype=np.float32) for size in (6, 9)]
    x, logits, groups = torch.randn(15, 4), torch.randn(15, 3), torch.tensor([0] * 6 + [1] * 9)
    adjacency = Sparse(sparse.csr_array(sparse.block_diag(list(map(sparse.csr_array, blocks)))), x.device)
    *ours, entropy = readout.pooled(x, adjacency, logits, groups)
    theirs = [
        dense_diff_pool(x[groups == at], torch.tensor(block), logits[groups == at], normalize=False)
        for at, block in enumerate(blocks)
    ]
    for at, (clusters, between, distance, _) in enumerate(theirs):
        torch.testing.assert_close([each[at] for each in ours], [clusters[0], between[0], distance**2])
    torch.testing.assert_close(entropy, (6 * theirs[0][3] + 9 * theirs[1][3]) / 15)


@pytest.mark.parametrize("kind", ["sum", "topk", "diffpool"])
def test_each_readout_tells_stars_from_chains(crews, kind):
    answer = subgraphs_classify(
        crews, of="Crew", target="style", readout=kind, folds=2, top=0, settings=QUICK
    )
    rows = answer.rows
    assert (rows["value"] == np.where(rows["id"].str[1:].astype(int) % 2, "chain", "star")).all()
    assert rows["known"].isna().tolist() == [True] * 4 + [False] * 20
    accuracy = {
        row["method"]: row["value"] for row in answer.details["backtest"] if row["metric"] == "accuracy"
    }
    assert accuracy == {f"gin {kind}": 1, "totals": 1, "constant": 0.5}
    assert (
        len(answer.stored[0].rows) == crews.size
    )  # no node stands for a crew, so its members hold the result


def test_a_tested_graph_is_neither_trained_on_nor_used_to_stop_and_its_class_is_no_feature(
    crews, monkeypatch
):
    calls = []

    def spy(graphs, classes, taught, checked, options, seed):
        calls.append((taught, checked))
        assert not {"style", "crew"} & set(graphs.union.nodes) and len(checked) and not {*taught} & {*checked}
        said = np.eye(2)[classes]
        said[[*taught, *checked]] = 1 - said[[*taught, *checked]]  # wrong for every graph that it has seen
        return said

    monkeypatch.setattr(whole_graphs_training, "probabilities", spy)
    table = evaluate_subgraphs(crews, of="crew", target="style").set_index(["method", "metric"])
    assert table["value"]["gin sum", "accuracy"] == 1 and len(calls) == 10
    assert np.bincount(np.concatenate([part for call in calls for part in call])).tolist() == [9] * 20


def test_like_shapes_get_like_vectors_whatever_the_row_order(crews):
    rows = subgraphs_embed(crews, of="crew", dim=8, settings=QUICK).rows
    vectors = rows.iloc[:, 2:].to_numpy()
    distances = np.linalg.norm(vectors[:8, None] - vectors[8:16], axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(8))
    shuffled = graph_of(*(each.sample(frac=1, random_state=0) for each in tables()))
    pd.testing.assert_frame_equal(rows, subgraphs_embed(shuffled, of="crew", dim=8, settings=QUICK).rows)


@pytest.mark.parametrize("method", ENCODERS)
def test_every_encoder_copes_with_loners_loops_and_groups_without_edges(method):
    nodes = pd.DataFrame({"id": list("abcdefg"), "of `x`": ["007", "007", "007", "NA", "NA", "1e5", None]})
    edges = pd.DataFrame({"source": list("aabdfg"), "target": list("bbbefa"), "weight": [1, 1, 1, 0, 1, 1]})
    for kind in ("topk", "diffpool"):
        graph, brief = graph_of(nodes, edges, directed=kind == "topk"), BARELY | {"batch": 2, "epochs": 1}
        rows = subgraphs_embed(graph, of="of `x`", method=method, readout=kind, dim=4, settings=brief).rows
        assert rows["id"].tolist() == ["007", "1e5", "NA"] and np.isfinite(rows.iloc[:, 2:].to_numpy()).all()


def test_someone_in_every_group_costs_no_more_than_their_edges(monkeypatch):
    groups = np.arange(20_000).astype(str)
    nodes = pd.DataFrame({"id": ["hub", *groups], "crew": [list(groups), *groups]})
    graph = graph_of(nodes, pd.DataFrame({"source": "hub", "target": groups}))
    monkeypatch.setattr(memory, "available", lambda: 1e7)
    assert len(Groups.find(graph, "crew").collection().union.events) == 20_000
    with pytest.raises(memory.WouldNotFit, match="--set batch"):
        subgraphs_embed(graph, of="crew", settings={"batch": 20_000})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"of": "crwe"}, "Nearest: 'crew'"),
        ({"of": "label"}, "two groups"),
        ({"target": "stile"}, "Nearest: 'style'"),
        ({"of": "style", "target": "crew"}, "differ in crew"),
        ({"known": {"c00": "a", "C01": "b", "nobody": "a"}}, "known for 2 subgraphs"),
        ({"known": {}}, "nothing to learn"),
        ({"method": "gim"}, "Nearest: 'gin'"),
        ({"settings": {"ratio": 2}}, "ratio"),
    ],
)
def test_bad_requests_are_refused_in_words(crews, options, message):
    with pytest.raises(InputError, match=message):
        subgraphs_classify(crews, **{"of": "crew", "target": "style"} | options)


def test_bad_weights_and_no_edges_are_refused(crews):
    with pytest.raises(InputError, match="has weight -1"):
        subgraphs_embed(replace(crews, events=crews.events.assign(weight=-1.0)), of="crew")
    with pytest.raises(InputError, match="No two members"):
        subgraphs_embed(crews.with_events(crews.weight < 0), of="crew")


def test_through_the_command_line(workspace, load, cli, cypher):
    nodes, edges = tables(12)
    projects = nodes.groupby("crew").agg(members=("id", ";".join), style=("style", "first")).rename_axis("id")
    load(projects=projects.to_csv(), edges=edges.to_csv(index=False))
    quick = ["--set", "epochs=2", "--format", "json"]
    rows = cli(workspace, "subgraphs", "classify", "--target", "style", "--folds", 2, "--write", *quick).rows
    assert list(rows)[:4] == ["id", "name", "value", "probability"]
    stored = cypher("MATCH (p:Project) RETURN p.id AS id, p.predicted_project_style AS value")
    assert {each["id"]: each["value"] for each in stored} == dict(zip(rows["id"], rows["value"], strict=True))
    assert len(cli(workspace, "subgraphs", "embed", "--dim", 8, "--write", *quick).rows) == 12
    assert workspace.similar("c00", property="project_embedding", top=1)["id"][0] == "c08"

    table = "Outcomes\n\nPROJECT;Label\n" + "".join(f"C{n:02};{'ab'[n % 2]}\n" for n in range(8))
    (file := workspace.folder / "outcomes.txt").write_text(table)
    rows = cli(workspace, "evaluate", "subgraphs", "--known", file, "--folds", 2, *quick).rows
    assert set(rows["method"]) == {"gin sum", "totals", "constant"}
    file.write_text(table + "C03;a\n")
    outcome = cli(workspace, "subgraphs", "classify", "--known", file)
    assert outcome.status == 2 and "row 12: C03 already has another value" in outcome.err

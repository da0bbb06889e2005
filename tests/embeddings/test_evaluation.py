import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.multiclass import OneVsRestClassifier

from graphdb_app.algorithms.embeddings import METHODS, auto
from graphdb_app.algorithms.embeddings.validation import Labels, f1_scores, retrieval, sides, without_answers
from graphdb_app.errors import InputError
from graphdb_app.evaluation.grid import variants
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import DIM, blocks, from_networkx, labelled

evaluate_labels = on_graph("evaluate-labels")
evaluate_reconstruction = on_graph("evaluate-reconstruction")
embed = on_graph("embed")

GRAPH = blocks()


def values(rows, metric):
    return rows[rows["metric"] == metric].set_index("method")["value"]


def test_a_grid_gives_each_method_the_settings_that_it_has():
    found = variants(METHODS, ["node2vec", "fastrp"], {"p": "0.25, 4", "dim": [8, 16], "weights": "0,1"})
    assert [each.name for each in found] == [
        *(f"node2vec p={p} dim={dim}" for p in (0.25, 4) for dim in (8, 16)),
        "fastrp dim=8",
        "fastrp dim=16",
    ]
    assert found[-1].settings == {"dim": 16, "weights": "0,1"}


@pytest.mark.parametrize(
    ("grid", "complaint"),
    [
        ({"p": "1,-1"}, "p='-1'"),
        ({"wlaks": 1}, "'walks'"),
        ({"p": []}, "no value"),
        ({"p": [1] * 40, "q": [1] * 40}, "1,600"),
    ],
)
def test_a_mistaken_grid(grid, complaint):
    with pytest.raises(InputError, match=complaint):
        variants(METHODS, ["node2vec"], grid)


def test_f1_matches_scikit_learn():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 6))
    truth = vectors[:, :4] + random.normal(size=(300, 4)) > [0, 0.5, 1, 1.5]
    train, test = np.split(np.random.default_rng(7).permutation(300), [90])
    model = OneVsRestClassifier(LogisticRegression(tol=1e-8)).fit(vectors[train], truth[train])
    given = np.zeros_like(truth[test])
    for row, (scores, count) in enumerate(
        zip(model.decision_function(vectors[test]), truth[test].sum(axis=1), strict=True)
    ):
        given[row, np.argsort(-scores)[:count]] = True
    expected = [f1_score(truth[test], given, average=kind) for kind in ("micro", "macro")]
    assert f1_scores(vectors, Labels(np.arange(300), truth), 0.3, seed=7) == pytest.approx(expected)


@settings(max_examples=15)
@given(st.sampled_from(["cosine", "dot", "distance"]), st.integers(0, 1000))
def test_average_precision_matches_scikit_learn(closeness, seed):
    random = np.random.default_rng(seed)
    vectors, kind = (
        random.normal(size=(20, 3)),
        random.integers(4, size=(20, 20)) * (1 - np.eye(20, dtype=int)),
    )
    scores = (
        vectors @ vectors.T
        if closeness == "dot"
        else -cdist(vectors, vectors, closeness.replace("distance", "euclidean"))
    )
    ranked = (kind != 2) & ~np.eye(20, dtype=bool)
    expected = [
        average_precision_score(kind[u, ranked[u]] == 1, scores[u, ranked[u]])
        for u in range(20)
        if 1 in kind[u]
    ]
    wanted, barred = sparse.csr_array(kind == 1), sparse.csr_array(kind == 2)
    assert retrieval(*sides(vectors, closeness), wanted, barred, np.ones(20, bool), 0)[
        "map"
    ] == pytest.approx(expected)


def test_labels_beside_outside_vectors_and_the_baseline():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 4))).assign(id=GRAPH.nodes["id"])
    outside = {"noise": noise, "ours": embed(GRAPH, dim=8).rows[::-1]}
    rows = evaluate_labels(GRAPH, settings={"dim": "8,16"}, vectors=outside, repeats=3)
    assert list(rows) == ["method", "metric", "value", "low", "high"]
    micro = values(rows, "micro-f1")
    assert micro["ours"] == micro["prone dim=8"] > 0.9
    assert max(micro["noise"], micro["most-frequent"]) < 0.4 < 0.8 < micro["neighbours"]
    assert (rows["low"] <= rows["value"] + 1e-12).all()
    assert rows.attrs["settings"]["prone dim=16"]["theta"] == 0.5


def test_a_list_of_classes():
    both = [[f"block {k // 25}", f"half {k // 50}"] if k % 10 else None for k in range(100)]
    rows = evaluate_labels(
        Graph(GRAPH.nodes.assign(tags=both), GRAPH.events), target="tags", settings={"dim": 4}, repeats=2
    )
    assert rows.attrs["nodes"] == 90
    assert values(rows, "macro-f1")["prone dim=4"] > 0.9


def test_the_answer_cannot_be_read_off_the_graph():
    graph = labelled(
        {"ada": "Person", "bo": "Person", "cy": "Person", "Ops": "Team", "Web": "Team"},
        [
            ("ada", "Ops", "MEMBER_OF"),
            ("bo", "Web", "MEMBER_OF"),
            ("ada", "bo", "EMAILED"),
            ("cy", "Ops", "MEMBER_OF"),
        ],
        team={"ada": "ops", "bo": "Web", "cy": "Ops"},
    )
    assert without_answers(graph, "team").events["type"].tolist() == ["EMAILED"]
    for method, option in (("fastrp", "properties"), ("auto", "target"), ("ohmnet", "by")):
        with pytest.raises(InputError, match="Unknown property"):
            evaluate_labels(GRAPH, methods=[method], settings={option: "class"})


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"target": "klass"}, "Nearest: 'class'"),
        ({"target": "id"}, "cannot be learned"),
        ({"vectors": {"f": pd.DataFrame({"id": ["x"], "v": [1]})}}, "No id in f"),
        ({"vectors": {"f": pd.DataFrame({"id": ["x", "x"], "v": [1, 2]})}}, "more than one vector for 'x'"),
        ({"vectors": {"f": pd.DataFrame({"id": ["x"], "v": [np.inf]})}}, "not a usable number"),
        ({"vectors": {"f": pd.DataFrame({"v": [1]})}}, "needs the column `id`"),
    ],
)
def test_what_cannot_be_evaluated(options, complaint):
    with pytest.raises(InputError, match=complaint):
        evaluate_labels(GRAPH, **options)


def test_reconstruction_of_cliques_is_perfect():
    graph = from_networkx(nx.disjoint_union_all([nx.complete_graph(6)] * 5))
    rows = evaluate_reconstruction(graph, methods=["prone", "hope"], settings={"dim": 10})
    assert values(rows, "map").round(2).to_dict() == {"prone dim=10": 1, "hope dim=10": 1, "popularity": 0.19}
    assert values(rows, "precision@10")["prone dim=10"] == 0.5


def test_auto_picks_the_method_that_suits_the_question():
    network = nx.barabasi_albert_graph(300, 2, seed=0)
    graph = from_networkx(network)
    graph = Graph(graph.nodes.assign(busy=[degree > 3 for _, degree in network.degree]), graph.events)
    answer = embed(graph, method="auto", dim=DIM, settings={"target": "busy"})
    assert answer.details["method"] == "graphlets"
    assert set(answer.details["trials"]) == set(auto.COSTS)
    assert answer.rows.equals(embed(graph, method="graphlets", dim=DIM).rows)


def test_auto_leaves_out_what_the_budget_cannot_pay_for(monkeypatch):
    monkeypatch.setattr(auto, "COSTS", {"prone": (1, 1), "deepwalk": (1e9, 1), "fastrp": (1, 1)})
    assert list(auto.trials(GRAPH, DIM, 0, budget=1000, target="")) == ["prone", "fastrp"]

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from graphdb_app.algorithms.classifiers import evidence
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.questions.dispatch import on_graph
from tests.staffing.graphs import build, ties, value

classify = on_graph("classify")
evaluate_classify = on_graph("evaluate-classify")


def blocks(size=100, inside=0.06, outside=0.012):
    network = nx.planted_partition_graph(4, size, inside, outside, seed=1)
    facts = [(str(one), "MET", str(other)) for one, other in network.edges]
    return network, facts, {str(node): "ABCD"[node // size] for node in network}


def half(values):
    return {id: each for id, each in values.items() if int(id) % 2}


def test_probabilities_are_calibrated_and_auto_beats_the_majority():
    _, facts, truth = blocks(250, 0.025, 0.005)
    graph, right = build(facts, team=half(truth)), {}
    for method in ("auto", "neighbours"):
        rows = classify(graph, target="team", method=method, top=0).rows
        hits = (rows["value"] == rows["id"].map(truth)).to_numpy()
        for part in np.array_split(np.arange(len(rows)), 2):
            assert hits[part].mean() == pytest.approx(rows["probability"][part].mean(), abs=0.08)
        right[method] = hits.mean()
    assert right["auto"] > right["neighbours"] > 0.5


def test_neighbours_is_the_majority_and_the_reason_counts_it():
    network, facts, truth = blocks()
    known = half(truth)
    rows = classify(build(facts, team=known), target="team", method="neighbours", top=50).rows
    for row in rows.itertuples():
        votes = Counter(known[str(each)] for each in network[int(row.id)] if str(each) in known)
        assert votes[row.value] == max(votes.values())
        assert row.reason.startswith(f"{votes[row.value]} of {votes.total()} known neighbour")


def test_nothing_beats_chance_on_random_values():
    _, facts, truth = blocks()
    shuffled = dict(zip(truth, np.random.default_rng(0).permutation(list(truth.values())), strict=True))
    rows = evaluate_classify(build(facts, team=shuffled), target="team")
    assert (rows.query("metric == 'accuracy'")["low"] < 0.26).all()
    assert value(rows, "auto", "confidence") < 0.33


def test_a_tie_or_property_that_restates_the_target_does_not_flatter_the_backtest():
    _, facts, truth = blocks()
    known = half(dict(zip(truth, np.random.default_rng(0).permutation(list(truth.values())), strict=True)))
    facts += [(id, "MEMBER_OF", team) for id, team in known.items()]
    answer = classify(build(facts, team=known, cost_centre=known), target="team")
    assert all(row["value"] < 0.4 for row in answer.details["backtest"] if row["metric"] == "accuracy")


@pytest.mark.parametrize("estimator", evidence.VOTERS)
def test_a_vote_never_reads_the_value_that_it_is_about(estimator, monkeypatch):
    monkeypatch.setattr(evidence.Case, "mean", np.zeros(1))
    graph = build([*blocks(10, 0.5)[1], *ties("0-0")])
    values = np.arange(graph.size, dtype=float)[:, None]

    def said(own):
        values[0] = own
        return estimator(evidence.Case(graph, np.ones(graph.size, bool), sparse.csr_array(values), 0))[:, 0]

    low, high = said(0), said(1000)
    assert high[0] == pytest.approx(low[0])
    assert high.sum() > low.sum()


def test_ridge_estimates_are_those_of_a_model_that_never_saw_the_node(monkeypatch):
    monkeypatch.setattr(evidence, "RIDGES", (3.0,))
    graph, random = build(blocks(5, 1)[1]), np.random.default_rng(0)
    features, values, known = random.normal(size=(20, 4)), random.normal(size=20), np.arange(20) < 15
    found = evidence._ridge(
        evidence.Case(graph, known, sparse.csr_array((values * known)[:, None]), 0), features
    )
    others = [known & (np.arange(20) != node) for node in range(20)]
    expected = [
        Ridge(3).fit(features[rest], values[rest]).predict(features)[at] for at, rest in enumerate(others)
    ]
    assert found[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("method", evidence.ESTIMATORS)
def test_every_method_answers_for_five_people_with_a_loner_and_a_bad_rating(method):
    facts = [*ties("a-b b-c c-d e-e"), ("d", "RATED", "a", 0, -5)]
    rows = classify(
        build(facts, role={"a": "Cook", "b": "cook ", "c": "Pilot"}), target="ROLE", method=method
    ).rows
    assert set(rows["id"]) == {"d", "e"}
    assert set(rows["value"]) <= {"Cook", "Pilot"}
    assert rows["probability"].between(0.5, 0.95).all()


def test_a_duration_is_regressed_with_a_range_that_holds_most_outcomes():
    random = np.random.default_rng(0)
    estimates = {f"t{number}": int(random.choice([1, 5, 20])) for number in range(600)}
    took = {task: estimate * random.lognormal(0, 0.3) for task, estimate in estimates.items()}
    facts = [(f"p{number % 9}", "ASSIGNED_TO", task) for number, task in enumerate(took)]
    graph = build(
        facts, estimate=estimates, created=dict.fromkeys(took, 0), done=dict(list(took.items())[:400])
    )
    answer = classify(graph, target="duration", top=0)
    rows = answer.rows
    assert len(rows) == 200
    assert (rows["value"] / rows["id"].map(estimates)).between(0.75, 1.3).all()
    assert rows["id"].map(took).between(rows["low"], rows["high"]).mean() == pytest.approx(0.8, abs=0.08)
    assert "with estimate 20" in rows["reason"][0]
    errors = {row["method"]: row["value"] for row in answer.details["backtest"]}
    assert errors["auto"] < errors["constant"] / 2


def test_numbered_departments_are_categories():
    _, facts, truth = blocks(20, 0.5)
    numbered = half({id: "ABCD".index(name) for id, name in truth.items()})
    graph = build(facts, department=numbered, floor=numbered)
    assert set(classify(graph, target="department", top=0).rows["value"]) == {"0", "1", "2", "3"}
    assert "low" in classify(graph, target="floor").rows
    assert "low" not in classify(graph, target="floor", kind="category").rows


def test_what_cannot_be_learned_is_refused():
    _, facts, truth = blocks(5, 1)
    graph = build(facts, role={"1": "Cook"}, badge={id: f"b{id}" for id in truth}, left={"1": 0})
    for target, message in {
        "rol": "'role'",
        "role": "two different",
        "badge": "share",
        "duration": "`done`",
    }.items():
        with pytest.raises(Unanswerable, match=message):
            classify(graph, target=target)
    with pytest.raises(InputError, match="is a date"):
        classify(graph, target="left")
    with pytest.raises(InputError, match="not a number"):
        classify(graph, target="badge", kind="number")

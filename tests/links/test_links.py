"""The question, and what holds for every method."""

import json
import logging
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.algorithms.links import METHODS, auto, ranker
from graphdb_app.algorithms.links.pairs import rules_of, suggestions
from graphdb_app.base import memory, models
from graphdb_app.base.parallel import threads
from graphdb_app.base.times import DAY, to_seconds
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import as_people
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.questions.links.reasons import team_names

links = on_graph("links")

every_method = pytest.mark.parametrize("method", [*METHODS.methods, "prone"])
SQUARE = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), ("d", "e")]


@pytest.fixture(scope="module")
def kept():
    return {}


@pytest.fixture
def keeping(kept):
    """Models are trained once for all the tests that use this."""

    class InMemory(models.ModelStore):
        def model(self, name, key, train):
            if key not in kept:
                kept[key] = train()
            return kept[key]

    with models.kept_in(InMemory()):
        yield


def pairs_in(rows):
    return set(zip(rows["source"], rows["target"], strict=True))


def with_nodes(graph, **columns):
    return replace(graph, nodes=graph.nodes.assign(**columns))


@every_method
def test_rows_are_ranked_new_ties_and_the_same_for_one_person(keeping, company, events, method):
    answer = links(company, method=method, top=4)
    rows = answer.rows
    assert list(rows) == ["source", "target", "rank", "score", "reason", "source_name", "target_name"]
    assert rows["source"].nunique() == company.size
    assert not pairs_in(rows) & (pairs_in(events) | {(b, a) for a, b in pairs_in(events)})
    assert (rows["source"] != rows["target"]).all() and np.isfinite(rows["score"]).all()
    assert (rows["rank"] == rows.groupby("source").cumcount() + 1).all() and rows["rank"].max() == 4
    assert not (rows.groupby("source")["score"].diff() > 0).any()
    assert rows["reason"].str.contains("Name|Team").all()
    assert answer.stored[0].type == "SUGGESTED" and answer.stored[0].rows.equals(rows.iloc[:, :5])
    json.dumps(answer.details, allow_nan=False)
    alone = links(company, person="name 77", method=method, top=4).rows
    pd.testing.assert_frame_equal(
        alone, rows[rows["source"] == "p077"].reset_index(drop=True), check_exact=True
    )


@pytest.mark.parametrize("method", ["auto", "srw", "katz"])
def test_row_order_and_thread_count_change_nothing(company, method):
    with threads(1):
        first = links(company, method=method)
    with threads(3):
        second = links(
            Graph.build(company.nodes, company.events.sample(frac=1, random_state=1)), method=method
        )
    pd.testing.assert_frame_equal(first.rows, second.rows, check_exact=True)
    assert first.details == second.details


@every_method
@pytest.mark.parametrize("directed", [False, True])
def test_tiny_graphs_with_loners_loops_and_zero_weights(graph_of, method, directed):
    if method in METHODS.methods:  # an embedding refuses a graph with no tie at all
        assert links(graph_of([("a", "a")], directed=directed), method=method).rows.empty
    two = links(graph_of([("a", "b")], directed=directed), method=method).rows
    assert pairs_in(two) <= ({("b", "a")} if directed else set())
    edges = [*((*pair, 1) for pair in SQUARE), ("a", "a", 1), ("a", "c", 0), ("x", "y", 1), ("z", "a", 0)]
    rows = links(graph_of(edges, loners=["007"], directed=directed), method=method).rows
    assert ("a", "c") in pairs_in(rows) and np.isfinite(rows["score"]).all()
    assert not {"007", "z"} & {*rows["source"], *rows["target"]} and (rows["reason"] != "").all()


@every_method
def test_negative_weights_are_refused_unless_weights_are_ignored(graph_of, method):
    edges = [*((*pair, 1) for pair in SQUARE), ("c", "a", -5)]
    with pytest.raises(InputError, match="--unweighted"):
        links(graph_of(edges), method=method)
    rows = links(graph_of(edges, weighted=False, directed=True), method=method).rows
    assert len(rows) and not {("a", "c"), ("c", "a")} & pairs_in(rows)


def test_an_adverse_pair_is_neither_suggested_nor_a_path():
    edges = pd.DataFrame(
        [("a", "b", "MET"), ("b", "c", "MET"), ("a", "c", "FEUD"), ("c", "d", "MET")],
        columns=["source", "target", "type"],
    )
    rows = links(Graph.from_edges(edges), method="common-neighbours", adverse=["feud"]).rows
    assert pairs_in(rows) == {("b", "d"), ("d", "b")}


@pytest.mark.parametrize("method", ["auto", "adamic-adar", "popularity"])
def test_those_who_have_left_are_left_out(graph_of, method, caplog):
    left = pd.to_datetime([None, "2200-01-01", "2020-01-01", None, None], utc=True)
    graph = with_nodes(graph_of(SQUARE), left=left)
    rows = links(graph, method=method).rows
    assert "c" not in {*rows["source"], *rows["target"]} and ("d", "b") in pairs_in(rows)
    with caplog.at_level(logging.INFO):
        assert links(graph, person="c", method=method).rows.empty
    assert "c has left" in caplog.text
    assert ("a", "c") in pairs_in(links(graph.until(to_seconds("2019-01-01")), method=method).rows)


@pytest.mark.parametrize("method", ["auto", "popularity"])
def test_across_and_among_still_fill_the_list(keeping, company, method):
    team = company.nodes.set_index("id")["team"]
    rows = links(company, method=method, across="team").rows
    assert len(rows) == 10 * company.size and (rows["source"].map(team) != rows["target"].map(team)).all()
    rows = links(company, method=method, among=["p003", "Name 64"]).rows
    assert set(rows["target"]) == {"p003", "p064"} and rows["source"].nunique() > 100


def test_across_a_list_means_no_item_in_common(graph_of):
    graph = with_nodes(graph_of(SQUARE), site=[["x", "y"], ["x"], ["Y"], ["z"], None])
    assert pairs_in(links(graph, method="popularity", across="site").rows) == {("b", "d"), ("d", "b")}
    with pytest.raises(InputError, match="site"):
        links(graph, across="sight")


def test_every_fact_in_a_reason_is_true(keeping, company, events):
    both = pd.concat([events, events.rename(columns={"source": "target", "target": "source"})])
    met = both.groupby(["source", "target"])["time"].min()
    knows = {person: set(met[person].index) for person in company.nodes["id"]}
    nodes, seen = company.nodes.set_index("id"), set()
    for row in links(company, top=25).rows.itertuples():
        shared = knows[row.source] & knows[row.target]
        for clause in row.reason.split("; "):
            named = [f"p{int(n):03}" for n in re.findall(r"Name (\d+)", clause)]
            seen.add(form := re.sub(r"(Name |Team )?[\d-]+", "_", clause))
            if form.startswith("both know"):
                assert set(named) == shared
            elif form.startswith("_ shared"):
                assert int(clause.split()[0]) == len(shared) and set(named) < shared and len(set(named)) == 2
            elif form.startswith("connected through"):
                assert (
                    not shared and named[0] in knows[row.source] and {named[0], row.target} <= knows[named[1]]
                )
            elif form.startswith("both are in"):
                assert clause.endswith(nodes["team"][row.source]) and clause.endswith(
                    nodes["team"][row.target]
                )
            elif form.startswith("_ has made"):
                assert int(clause.split()[4]) == (met[row.target] >= to_seconds(clause.split()[-1])).sum()
            elif form.startswith("_ has dealt"):
                lately = both[
                    (both["source"] == row.target) & (both["time"] >= to_seconds(clause.split()[-1]))
                ]
                assert int(clause.split()[5]) == lately["target"].nunique()
            else:
                assert clause.startswith(f"{row.target_name} has {len(knows[row.target])} contact")
    assert len(seen) >= 6


@pytest.mark.parametrize(
    "method", ["auto", "srw", "rwr", "jaccard", "popularity", "katz", "hitting-time", "prone"]
)
def test_a_predictor_can_be_sent_to_another_process(keeping, company, method):
    predictor, asked = METHODS.bind(method)(company), (np.arange(9), rules_of(company), 5)
    sent = suggestions(pickle.loads(pickle.dumps(predictor)), *asked)
    assert sent.nnz == 45 and not (sent != suggestions(predictor, *asked)).nnz


def test_auto_reports_its_check_and_reuses_its_model(keeping, company, monkeypatch):
    answer = links(company)
    checked = {row["method"]: row for row in answer.details["backtest"] if row["metric"] == "ndcg@10"}
    assert answer.details["chosen"] == "auto" and set(checked) == {"auto", *auto.SIMPLE}
    assert checked["auto"]["low"] > checked["adamic-adar"]["value"]
    assert answer.details["weights"]["time since last contact"] < 0
    monkeypatch.delattr(ranker, "fit")
    assert links(company).rows.equals(answer.rows)


def test_auto_gives_way_to_a_simple_method_that_beats_it(company, monkeypatch):
    predict = ranker.predict
    monkeypatch.setattr(ranker, "predict", lambda model, features: 1 - predict(model, features))
    answer = links(company)
    assert answer.details["chosen"] in auto.SIMPLE
    assert answer.rows.equals(links(company, method=answer.details["chosen"]).rows)


@pytest.mark.parametrize("method", ["auto", "srw"])
def test_without_timestamps_or_history_it_says_what_it_did(events, graph_of, method, caplog):
    with caplog.at_level(logging.INFO):
        assert len(links(Graph.from_edges(events.drop(columns="time")), method=method).rows)
        assert "hidden at random" in caplog.text and "too few ties" not in caplog.text
        assert len(links(graph_of(SQUARE), method=method).rows)
        assert "too few ties" in caplog.text


def test_srw_learns_from_the_columns_that_the_user_names(company):
    random = np.random.default_rng(0)
    warmth = np.where(random.random(len(company.events)) < 0.2, np.nan, random.random(len(company.events)))
    # A name that no relationship has is pulled as an empty column.
    graph = with_nodes(
        replace(company, events=company.events.assign(warmth=warmth, grade=np.nan, grad=np.nan)),
        grade=np.arange(company.size) % 5,
    )
    chosen = {
        "columns": "warmth, grade",
        "strength": "logistic",
        "loss": "wmw",
        "candidates": "two-hop",
        "sources": 32,
    }
    answer = links(graph, method="srw", settings=chosen)
    expected = {"warmth", "their grade", "own grade", "difference in grade", "MET count", "same team"}
    assert expected <= set(answer.details["weights"])
    assert answer.rows["reason"].str.match(r"both know|\d+ shared").all()
    with pytest.raises(InputError, match="grade"):
        links(graph, method="srw", settings={"columns": "grad"})


def test_an_answer_that_would_not_fit_is_refused_up_front(company, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 2e6)
    with pytest.raises(memory.WouldNotFit, match="--top"):
        links(company, method="popularity", top=0)
    assert len(links(company, method="popularity", top=0, person="p001").rows) > 80


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    seed=st.integers(0, 10**6),
    people=st.integers(3, 60),
    count=st.integers(3, 300),
    moments=st.sampled_from([1, 2, 3, 1000]),
    undated=st.sampled_from([0, 0.5, 0.95]),
    directed=st.booleans(),
)
def test_any_small_history_gets_a_sound_answer(seed, people, count, moments, undated, directed):
    random = np.random.default_rng(seed)
    source, target = random.integers(people, size=(2, count))
    time = np.where(random.random(count) < undated, np.nan, random.integers(moments, size=count) * DAY)
    edges = pd.DataFrame(
        {"source": source, "target": target, "time": time, "weight": 10.0 ** random.integers(-9, 9, count)}
    )
    graph = Graph.from_edges(edges.astype({"source": str, "target": str}), directed=directed)
    for method in ("auto", "srw"):
        answer = links(graph, method=method)
        json.dumps(answer.details, allow_nan=False)
        assert np.isfinite(answer.rows["score"]).all() and (answer.rows["reason"].str.len() > 0).all()
        assert not pairs_in(answer.rows) & set(zip(source.astype(str), target.astype(str), strict=True))


def test_a_team_is_called_by_its_name():
    nodes = pd.DataFrame(
        {"label": ["Person"] * 3 + ["Team"], "id": [*"abc", "g6"], "team": ["g6", ["Ops"], None, None]}
    )
    nodes["name"] = [*"ABC", "Billing"]
    graph = as_people(Graph.build(nodes, pd.DataFrame({"source": [0, 1], "target": [1, 2]})))
    assert team_names(graph).tolist() == ["Billing", "Ops", ""]

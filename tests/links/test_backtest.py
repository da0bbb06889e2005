import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from graphdb_app.algorithms.links.splits import cut_at, first_meetings, hide_ties, strangers, time_when
from graphdb_app.base.times import DAY
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_links = on_graph("evaluate-links")
links = on_graph("links")

CUT = 250 * DAY


def values(table, metric):
    return table[table["metric"] == metric].set_index("method")["value"]


@pytest.mark.parametrize("method", ["auto", "srw"])
def test_nothing_after_the_cut_changes_a_prediction(events, method):
    later, random = events["time"] > CUT, np.random.default_rng(0)
    other = events.copy()
    # Newcomers whose ids sort among the others, so that every position shifts too.
    other.loc[later, "target"] = [f"p{n:03}x" for n in random.integers(120, size=later.sum())]
    other.loc[later, ["type", "time"]] = "CALLED", 9000 * DAY
    first, second = (links(Graph.from_edges(each).until(CUT), method=method) for each in (events, other))
    pd.testing.assert_frame_equal(first.rows, second.rows, check_exact=True)
    assert first.details == second.details and first.details["weights"]


def test_on_a_random_graph_nothing_beats_chance():
    random, people = np.random.default_rng(0), 300
    ends = random.integers(people, size=(4000, 2)).astype(str)
    graph = Graph.from_edges(
        pd.DataFrame({"source": ends[:, 0], "target": ends[:, 1], "time": np.arange(4000)})
    )
    table = evaluate_links(graph)
    assert values(table, "auc").between(0.46, 0.54).all()
    assert (values(table, "recall@10") < 1.5 * 10 / people).all()


def test_learned_methods_beat_the_baselines_where_there_is_a_pattern(company):
    table = evaluate_links(company)
    assert list(table) == ["method", "metric", "value", "low", "high"]
    assert (table["low"] <= table["value"]).all() and (table["value"] <= table["high"]).all()
    ndcg = values(table, "ndcg@10")
    assert ndcg[["auto", "srw"]].min() > 1.1 * ndcg[["adamic-adar", "rwr", "popularity"]].max()


def test_a_tie_that_was_not_suggested_is_a_miss():
    # After the cut a meets c, two steps away, and x, whom no path reaches. The newcomer is not counted.
    edges = [
        ("a", "b", 1),
        ("b", "c", 1),
        ("x", "y", 1),
        ("a", "c", 5),
        ("a", "x", 5),
        ("a", "new", 5),
        ("a", "b", 6),
    ]
    table = evaluate_links(
        Graph.from_edges(pd.DataFrame(edges, columns=["source", "target", "time"])),
        methods=["jaccard"],
        cut=3,
    )
    assert values(table, "recall@10")["jaccard"] == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert values(table, "mrr")["jaccard"] == pytest.approx(2 / 3)


def test_an_adverse_tie_is_no_path_no_suggestion_and_no_tie_to_find():
    # The feud would make b the only suggestion that outranks d for a, and c's later feud a tie to find.
    edges = [
        *((*pair, "MET", 1) for pair in ("ax", "ay", "bx", "by", "dx", "cy", "cz", "ez")),
        ("a", "b", "FEUD", 1),
        ("b", "e", "FEUD", 1),
        ("a", "d", "MET", 5),
        ("c", "x", "FEUD", 5),
    ]
    graph = Graph.from_edges(pd.DataFrame(edges, columns=["source", "target", "type", "time"]))
    table = evaluate_links(graph, methods=["jaccard"], cut=3, adverse=["feud"])
    assert "Ties to find: 1 " in table.attrs["tested_on"]
    rows = links(graph.until(3), method="jaccard", adverse=["feud"]).rows.set_index(["source", "target"])
    assert values(table, "mrr")["jaccard"] == (1 / rows["rank"][[("a", "d"), ("d", "a")]]).mean() == 1


def test_the_default_cut_is_where_four_fifths_of_the_pairs_had_met(company):
    split = cut_at(company, time_when(first_meetings(company), 0.8))
    assert split.before.adjacency.nnz / company.adjacency.nnz == pytest.approx(0.8, abs=0.005)
    assert time_when(np.array([1.0, 2, 2, 2, 2]), 0.8) == 1 and time_when(np.array([2.0, 2]), 0.8) is None


def test_hiding_half_the_ties_keeps_the_graph_connected_and_the_non_ties_are_real(company):
    split, everyone = hide_ties(company, 0.5, seed=0), np.arange(company.size)
    assert split.new.nnz / company.adjacency.nnz == pytest.approx(0.5, abs=0.005)
    assert connected_components(split.before.adjacency)[0] == 1
    apart = strangers(everyone, everyone, company.adjacency, 500, np.random.default_rng(0))
    assert apart.nnz == 500 and not (apart * company.adjacency).nnz and not apart.diagonal().any()


def test_grids_repeats_operators_and_outside_vectors(company):
    angle = np.arange(company.size) * 2 * np.pi / company.size  # first contacts were around a ring
    ring = pd.DataFrame({"id": company.nodes["id"], "x": np.cos(angle), "y": np.sin(angle)})
    settings = {"operator": "hadamard,average,l1,l2", "dim": 8, "restart": "0.2,0.6"}
    table = evaluate_links(
        company, methods=["prone", "rwr"], hide=0.3, repeats=2, settings=settings, vectors={"ring": ring}
    )
    auc = values(table, "auc")
    assert len(auc) == 4 + 4 + 2 + 3 and auc["rwr restart=0.2"] != auc["rwr restart=0.6"]
    assert auc["prone operator=hadamard dim=8"] > 0.65
    assert auc["ring operator=l2"] > 0.55 and auc["ring operator=l2"] > auc["ring operator=average"]
    assert table.attrs["settings"]["rwr restart=0.6"]["restart"] == "0.6"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cut": "2100-01-01"}, "met after it"),
        ({"cut": "1900-01-01"}, "met after it"),
        ({"cut": CUT, "hide": 0.5}, "not both"),
        ({"methods": ["adamic"]}, "adamic-adar"),
        ({"methods": ["rwr"], "settings": {"restrat": 1}}, "restart"),
    ],
)
def test_bad_requests_are_refused_in_words(company, options, message):
    with pytest.raises(InputError, match=message):
        evaluate_links(company, **options)


def test_a_graph_with_nothing_to_hide_says_so(graph_of):
    with pytest.raises(InputError, match="nothing to test on"):
        evaluate_links(graph_of([("a", "b"), ("b", "c")]))

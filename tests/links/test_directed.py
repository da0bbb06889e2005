"""No split shows b→a while a→b is to be found."""

import numpy as np
import pandas as pd
import pytest

from graphdb_app.algorithms.links import METHODS, srw
from graphdb_app.algorithms.links.pairs import ties
from graphdb_app.algorithms.neural.relational import Triples
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.evaluation.relations import evaluate_relations, typed_split
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

evaluate_links = on_graph("evaluate-links")

DATES = ["undated", "the same time", "any time", "one way undated"]


def mirrored(dates, people=200, pairs=1200, seed=0):
    """A random graph with every tie stored in both directions."""
    random = np.random.default_rng(seed)
    source, target = random.integers(people, size=(2, pairs))
    there = pd.DataFrame(
        {"source": source, "target": target, "type": random.choice(["MET", "CALLED"], pairs)}
    )
    back = there.assign(source=target, target=source)
    times, others = random.random((2, pairs)) * 1e6
    if dates != "undated":
        there["time"] = times
        back["time"] = {"the same time": times, "any time": others, "one way undated": np.nan}[dates]
    return Graph.from_edges(pd.concat([there, back], ignore_index=True), directed=True)


@pytest.mark.parametrize("dates", DATES)
def test_a_random_graph_stored_both_ways_cannot_be_predicted(dates):
    table = evaluate_links(mirrored(dates), methods=["prone", "srw"], settings={"dim": 64})
    auc = table["value"][table["metric"] == "auc"]
    assert len(auc) == 5 and auc.between(0.4, 0.6).all()


def test_the_default_method_finds_nothing_in_its_own_check():
    check = METHODS.bind("auto")(mirrored("undated")).check
    assert max(marks["recall@10"].mean() for marks in check.values()) < 2 * 10 / 200


@pytest.mark.parametrize("dates", DATES)
def test_a_method_trains_on_strangers_only(dates):
    split = srw.training_split(mirrored(dates), seed=0)
    returned = ties(split.before).T
    assert split.new.nnz and not (split.new * returned).nnz
    assert (split.rules.barred * returned).nnz == returned.nnz


def test_the_direction_of_a_new_tie_still_counts():
    # After the cut a writes to c, and b answers a. Only the first is a tie to find, and c→a is none.
    edges = pd.DataFrame([("a", "b", 1), ("b", "c", 1), ("a", "c", 5), ("b", "a", 5)])
    graph = Graph.from_edges(edges.set_axis(["source", "target", "time"], axis=1), directed=True)
    table = evaluate_links(graph, methods=["jaccard"], cut=3)
    assert "Ties to find: 1 " in table.attrs["tested_on"]
    assert table.set_index(["method", "metric"])["value"]["jaccard", "mrr"] == 1


@pytest.mark.parametrize("dates", DATES)
def test_a_typed_tie_is_tested_only_if_neither_way_is_known(dates):
    split = typed_split(mirrored(dates), None, None, 0)
    triples, seen = split.triples, split.before.events[["source", "target", "type"]].to_numpy()
    seen = {(frozenset(ends), type) for *ends, type in seen}
    every = zip(triples.source, triples.target, triples.types, strict=True)
    assert [(frozenset(ends), type) not in seen for *ends, type in every] == split.tested.tolist()
    assert split.tested.mean() == pytest.approx(0.2, abs=0.01)


def test_decagon_cannot_predict_it_either():
    graph, settings = mirrored("undated"), {"epochs": 60, "layers": 1, "rate": 0.03}
    table = evaluate_relations(Facts(graph), EvaluateLinks(settings=settings))
    assert table["value"][table["metric"] == "auroc"].between(0.38, 0.62).all()


def test_decagon_never_hears_the_way_back_of_a_tie_that_it_must_find(monkeypatch):
    from graphdb_app.algorithms.neural.decagon import Decagon

    graph, forward, masks = mirrored("undated"), Decagon.forward, []

    def listening(network, x, inboxes, heard):
        masks.append(heard > 0)
        return forward(network, x, inboxes, heard)

    monkeypatch.setattr(Decagon, "forward", listening)
    METHODS.bind("decagon", {"epochs": 3, "hidden": 4})(graph)
    triples = Triples.of(graph)
    assert sum(not heard.all() for heard in masks) > 3
    for heard in masks:
        kept = set(zip(triples.source[heard], triples.target[heard], triples.types[heard], strict=True))
        assert kept == {(target, source, type) for source, target, type in kept}

"""`links --relation` and its backtest."""

import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from graphdb_app.algorithms.neural import runtime
from graphdb_app.base import memory
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.errors import InputError
from graphdb_app.evaluation.relations import MEAN, SIGN, evaluate_relations, typed_split
from graphdb_app.facts.core import Facts
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

links = on_graph("links")

QUICK, BARELY = {"epochs": 50, "hidden": 16, "layers": 1, "rate": 0.03}, {"epochs": 2, "hidden": 4}


@pytest.fixture(scope="module")
def events():
    """Four camps. People meet within their own and block the next one; the third type is noise."""
    random = np.random.default_rng(0)
    one, place, step = random.integers([60, 15, 3], size=(700, 3)).T
    other = np.where(step < 2, 4 * place + (one + step) % 4, random.integers(60, size=700))
    rows = {"source": one, "target": other, "type": np.array(["MET", "BLOCKED", "EMAILED"])[step]}
    table = pd.DataFrame(rows).assign(time=np.arange(700.0))[one != other]
    return table.assign(
        source=table["source"].map("p{:02}".format), target=table["target"].map("p{:02}".format)
    )


def predicted(graph, relation, settings=QUICK, **options):
    return links(graph, method="decagon", relation=relation, settings=settings, **options)


def pairs(rows, both_ways=False):
    found = set(zip(rows["source"], rows["target"], strict=True))
    return found | {(b, a) for a, b in found} if both_ways else found


def camps_apart(rows):
    return (rows["target"].str[1:].astype(int) - rows["source"].str[1:].astype(int)) % 4


def test_each_type_is_predicted_apart_and_an_adverse_one_is_no_suggestion(events):
    graph = Graph.from_edges(events, directed=True)
    met, blocked = (predicted(graph, name, adverse=["blocked"], top=2) for name in ("met", "Blocked"))
    assert (camps_apart(met.rows) == 0).mean() > 0.9 and (camps_apart(blocked.rows) == 1).mean() > 0.9
    known = dict(list(events.groupby("type")))
    assert not pairs(met.rows) & (pairs(known["MET"]) | pairs(known["BLOCKED"], both_ways=True))
    assert not pairs(blocked.rows) & pairs(known["BLOCKED"])
    assert pairs(met.rows) & pairs(known["EMAILED"])  # a pair with one type of tie may gain another
    assert [each.stored[0].type for each in (met, blocked)] == ["LIKELY_MET", "LIKELY_BLOCKED"]
    assert blocked.rows["adverse"].all() and not met.rows["adverse"].any()
    assert blocked.rows["reason"].str.startswith("risk of an adverse BLOCKED tie: ").all()
    assert predicted(graph, "blocked", BARELY).stored[0].type == "LIKELY_BLOCKED"  # even if nobody said so


def test_every_fact_in_a_reason_is_true(events):
    quarrels, seen = pairs(events[events["type"] == "BLOCKED"], both_ways=True), set()
    contacts = pairs(events, both_ways=True) - quarrels
    for row in predicted(Graph.from_edges(events), "blocked", BARELY, adverse=["blocked"]).rows.itertuples():
        foes = {a for a, b in quarrels if b == row.target}
        shared = {each for each in foes if (row.source, each) in contacts}
        for clause in row.reason.partition(": ")[2].split("; "):
            seen.add(form := re.sub(r"p?\d+|[A-Z]+", "_", clause))
            if form.startswith("_ contacts"):
                assert int(clause.split()[0]) == len(shared) and clause.split()[-1] in shared
            elif form.startswith("_, a contact"):
                assert shared == {clause[:3]}
            elif form.startswith("already"):
                assert (row.source, row.target) in pairs(events[events["type"] == clause.split()[-1]], True)
            else:
                assert clause.startswith(f"{row.target} has {len(foes)} such tie")
    assert len(seen) >= 4


def test_row_order_direction_and_the_future_change_nothing(events):
    later = events["time"] > 500
    other = events.assign(
        target=events["target"].mask(later, events["target"] + "x"), type=events["type"].mask(later, "NEW")
    )
    other = other.sample(frac=1, random_state=0).rename(columns={"source": "target", "target": "source"})
    first, second = (
        predicted(Graph.from_edges(each).until(500), "met", BARELY).rows for each in (events, other)
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    alone = predicted(Graph.from_edges(events).until(500), "met", BARELY, person="p07").rows
    pd.testing.assert_frame_equal(
        alone, first[first["source"] == "p07"].reset_index(drop=True), check_exact=True
    )


def test_a_type_joins_only_the_labels_that_it_has_joined():
    nodes = pd.DataFrame(
        {"id": ["007", "NA", "1e5", "loner", "t1", "t2", "t3", "t4"], "label": ["Person"] * 4 + ["Task"] * 4}
    ).assign(status=[None] * 4 + ["open", "open", "done", "open"])
    ties = [
        (0, 1, "MET"),
        (1, 2, "MET"),
        (0, 4, "ON `it`"),
        (1, 5, "ON `it`"),
        (2, 6, "ON `it`"),
        (7, 4, "AFTER"),
    ]
    graph = Graph.build(nodes, pd.DataFrame(ties, columns=["source", "target", "type"]))
    answer = predicted(graph, "on `it`", BARELY, top=0)
    everything = {(person, task) for person in ("007", "NA", "1e5") for task in ("t1", "t2", "t4")}
    assert pairs(answer.rows) == everything - {("007", "t1"), ("NA", "t2")}
    assert (answer.stored[0].target_label, answer.stored[0].type) == ("Task", "LIKELY_ON `it`")
    assert np.isfinite(answer.rows["score"]).all()
    with pytest.raises(InputError, match="leads from Person nodes"):
        predicted(graph, "on `it`", person="t1")


def test_the_backtest_has_each_measure_for_each_type_and_tells_friends_from_foes(events):
    graph = Graph.from_edges(events, directed=True)
    table = evaluate_relations(Facts(graph, ["blocked"]), EvaluateLinks(settings={"epochs": 150}))
    table["method"] = table["method"].str.split().str[0]
    value = table.set_index(["relation", "method", "metric"])["value"].sort_index()
    for type in ("MET", "BLOCKED"):
        assert set(value[type, "decagon"].index) == {"auroc", "auprc", "ap@50"}
        assert value[type, "decagon", "auroc"] > 0.75 > value[type, "adamic-adar", "auroc"]
    assert 0.3 < value["EMAILED", "decagon", "auroc"] < 0.7  # noise, so anything better would be a leak
    assert value[MEAN, "decagon", "auprc"] == pytest.approx(
        value.loc[["MET", "BLOCKED", "EMAILED"], "decagon", "auprc"].mean()
    )
    assert value[SIGN, "decagon", "sign-auroc"] > value[SIGN, "balance", "sign-auroc"] > 0.7


@pytest.mark.parametrize("hide", [None, 0.3])
def test_a_tested_tie_is_never_in_the_graph_before(events, hide):
    graph = Graph.from_edges(events)
    split = typed_split(graph, None, hide, 0)
    triples, seen = split.triples, split.before.events
    seen = {(frozenset(ends), type) for *ends, type in seen[["source", "target", "type"]].to_numpy()}
    ties = zip(triples.source, triples.target, triples.types, strict=True)
    assert [(frozenset(ends), type) not in seen for *ends, type in ties] == split.tested.tolist()
    assert split.tested.mean() == pytest.approx(hide or 0.2, abs=0.01)


def test_one_type_with_no_dates_is_tested_on_hidden_ties(events):
    graph = Graph.from_edges(events[["source", "target"]])
    table = evaluate_relations(Facts(graph), EvaluateLinks(settings=BARELY, repeats=2))
    assert set(table["relation"]) == {"INTERACTED"} and "hidden at random" in table.attrs["tested_on"]


def test_negative_weights_are_refused_until_they_are_declared_signs(events):
    ratings = events.assign(weight=np.where(events["type"] == "BLOCKED", -3, 1)).drop(columns="type")
    graph = Graph.from_edges(ratings)
    with pytest.raises(InputError, match=r"has weight -3.*--signed"):
        predicted(graph, "interacted")
    assert predicted(graph, "negative", BARELY, signed=True).rows["adverse"].all()
    friendly = predicted(graph, "interacted", BARELY, signed=True, top=0).rows
    assert not pairs(friendly) & pairs(ratings, both_ways=True)
    for odd in (np.nan, -np.inf):
        with pytest.raises(InputError, match="must be finite"):
            predicted(Graph.from_edges(ratings.replace({"weight": {-3: odd}})), "interacted", signed=True)
    with pytest.raises(InputError, match="Give one of them"):
        predicted(replace(graph, weighted=False), "negative", signed=True)


def test_memory_grows_with_edges_and_what_cannot_fit_is_refused(monkeypatch):
    leaves = np.arange(20_000)
    edges = pd.DataFrame({"source": "hub", "target": leaves.astype(str), "type": (leaves % 100).astype(str)})
    graph, largest = Graph.from_edges(edges), []
    with torch.autograd.graph.saved_tensors_hooks(lambda x: largest.append(x.numel()) or x, lambda x: x):
        tracemalloc.start()
        rows = predicted(graph, "7", {"epochs": 1, "hidden": 8}, person="8").rows
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert len(rows) == 10 and peak < 100e6 and max(largest) < 100 * len(edges)
    monkeypatch.setattr(memory, "available", lambda: 1e7)
    with pytest.raises(memory.WouldNotFit, match="20,000 ties of 100 types"):
        predicted(graph, "7")


def test_without_the_extra_it_says_what_to_install(events, monkeypatch):
    monkeypatch.setattr(runtime, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="extra `neural`"):
        predicted(Graph.from_edges(events), "met")


def test_through_the_command_line(workspace, load, cli, cypher, events):
    load(edges=events.to_csv(index=False))
    (workspace.folder / "graphdb.toml").write_text('adverse = ["blocked"]')
    quick = ["--set", "epochs=2", "--format", "json"]

    def stored():
        found = cypher("MATCH ()-[r]->() WHERE r._result IS NOT NULL RETURN type(r) AS type, count(*) AS n")
        return {row["type"]: row["n"] for row in found}

    assert cli(workspace, "links", "--method", "jaccard", "--top", 1, "--write").status == 0
    for arguments in (
        ["--relation", "blocked"],
        ["--relation", "met"],
        ["p01", "--relation", "blocked", "--top", 4],
    ):
        rows = cli(workspace, "links", "--top", 1, *arguments, "--write", *quick).rows
    assert list(rows)[:5] == ["source", "target", "rank", "score", "reason"] and rows["adverse"].all()
    assert stored() == {"SUGGESTED": 60, "LIKELY_MET": 60, "LIKELY_BLOCKED": 63}
    rows = cli(workspace, "evaluate", "links", "--method", "decagon", *quick).rows
    assert {"ndcg@10", "auroc", "auprc", "ap@50", "sign-auroc"} <= set(rows["metric"])
    rows = cli(workspace, "evaluate", "links", "--relation", "blocked", *quick).rows
    assert set(rows["relation"]) == {"BLOCKED", SIGN}
    for arguments, message in [
        (["links", "--relation", "blokced"], "'BLOCKED'"),
        (["links", "--relation", "met", "--method", "rwr"], "use --type"),
        (["links", "--signed"], "goes with --relation"),
        (["links", "--relation", "met", "--device", "cuda:99"], "CUDA GPU"),
        (["evaluate", "links", "--relation", "met", "--method", "rwr"], "no other method"),
        (["evaluate", "links", "--relation", "met", "--cut", "2100-01-01"], "began after it"),
    ]:
        outcome = cli(workspace, *arguments)
        assert outcome.status == 2 and message in outcome.err
    workspace.clean()
    assert not stored()

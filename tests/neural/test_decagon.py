"""Decagon's parts against slow, obvious versions."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from torch_geometric.nn import RGCNConv

from graphdb_app.algorithms.neural.decagon import Convolution, Decoder, Inboxes
from graphdb_app.algorithms.neural.decagon_training import Examiner
from graphdb_app.algorithms.neural.relational import Triples
from graphdb_app.evaluation.metrics import separation
from graphdb_app.graph.core import Graph

CPU = torch.device("cpu")


def mixed_graph(seed, directed, size=9, count=40):
    random = np.random.default_rng(seed)
    nodes = pd.DataFrame({"id": range(size), "label": ["Person"] * (size - 3) + ["Task"] * 3})
    source, target, type = random.integers([size, size, 3], size=(count, 3)).T
    events = pd.DataFrame({"source": source, "target": target, "type": np.array(list("ABC"))[type]})
    return Graph.build(nodes, events.assign(weight=random.integers(3, size=count)), directed=directed)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), directed=st.booleans())
def test_triples_are_the_distinct_typed_ties_and_no_negative_is_one(seed, directed):
    graph = mixed_graph(seed, directed)
    triples = Triples.of(graph)
    expected = {
        (each.type, *((each.source, each.target) if directed else sorted((each.source, each.target))))
        for each in graph.events.itertuples()
        if each.weight and each.source != each.target
    }
    assert sorted(zip(triples.types, triples.source, triples.target, strict=True)) == sorted(expected)
    true, table, labels = set(zip(*triples.both_ways, strict=True)), triples.relations, graph.nodes["label"]
    assert all((table["near"][r], table["far"][r]) == (labels[a], labels[b]) for r, a, b in true)

    examiner = Examiner(triples, Inboxes(triples, np.ones(len(triples)), CPU), np.random.default_rng(0), CPU)
    asked = examiner.ask(np.arange(0, len(triples), 2), np.ones(len(triples), bool))
    relation, near, far = asked.relation.tolist(), asked.near.tolist(), asked.far.tolist()
    for rows, tried, masked in asked.wrong:
        for row, flags in zip(rows.tolist(), masked.tolist(), strict=True):
            assert flags == [(relation[row], near[row], v) in true or v == near[row] for v in tried.tolist()]
            assert set(labels[tried.tolist()]) == {labels[far[row]]}
    for rival, row in zip(asked.rival.tolist(), asked.rivalled.tolist(), strict=True):
        assert (rival, near[row], far[row]) not in true and table["far"][rival] == labels[far[row]]


@pytest.mark.parametrize("directed", [False, True])
def test_the_convolution_is_pygs_relational_one(directed):
    triples = Triples.of(mixed_graph(0, directed))
    heard, count = np.arange(len(triples)) % 4 > 0, len(triples.relations)
    inboxes, ours, theirs = (
        Inboxes(triples, np.ones(len(triples)), CPU),
        Convolution(count, 5),
        RGCNConv(5, 5, count),
    )
    relation, near, far = (torch.tensor(each[np.tile(heard, 2)]) for each in triples.both_ways)
    h, scale = (
        torch.randn(9, 5),
        torch.tensor([max(len(set(relation[near == i].tolist())), 1) ** -0.5 for i in range(9)]),
    )
    with torch.no_grad():
        ours.weights[:, -1] = theirs.root[:] = 0  # PyG's has no term for the number of ties
        theirs.weight[:] = ours.weights[:, :-1]
        expected = ours.own(h) + scale[:, None] * theirs(h, torch.stack([far, near]), relation)
        torch.testing.assert_close(ours(h, inboxes.counts, *inboxes.open(heard)), expected)


def test_a_tie_given_twice_weighs_more_in_the_mean():
    graph = Graph.from_edges(pd.DataFrame({"source": list("aaa"), "target": list("bbc")}))
    strength, _ = Triples.of(graph).strength_and_age(graph, 0.15)
    assert strength.tolist() == [2, 1]
    gather = Inboxes(Triples.of(graph), strength, CPU).open(np.ones(2))[0]
    assert (gather @ torch.eye(3))[0].tolist() == pytest.approx(np.log([1, 3, 2]) / np.log(6))


@pytest.mark.parametrize("directed", [False, True])
def test_the_decoder_is_dedicom_between_people_and_bilinear_elsewhere(directed):
    triples = Triples.of(mixed_graph(0, directed))
    decoder, table = Decoder(triples, 4), triples.relations
    matrices, _ = decoder()
    torch.testing.assert_close(matrices[table["inverse"].tolist()], matrices.mT)
    diagonals, full = iter(decoder.diagonals), iter(decoder.bilinear)
    for each in table[table["forward"]].itertuples():
        if each.near == each.far == "Person":
            expected = (d := next(diagonals).diag()) @ decoder.shared @ d
        else:
            expected = next(full)
        expected = (expected + expected.T) / 2 if each.near == each.far and not directed else expected
        torch.testing.assert_close(matrices[each.Index], expected / 2)


@settings(max_examples=20)
@given(seed=st.integers(0, 1000), size=st.integers(2, 300))
def test_the_measures_are_scikit_learns(seed, size):
    random = np.random.default_rng(seed)
    truth = np.append([True, False], random.random(size - 2) < 0.5)
    scores = (random.normal(size=size) + truth).round(1)
    found = {name: values.mean() for name, values in separation(scores, truth).items()}
    first = [truth[at] for at in sorted(range(size), key=lambda at: -scores[at])[:50]]
    precisions = sum(sum(first[: at + 1]) / (at + 1) for at, hit in enumerate(first) if hit)
    expected = (
        roc_auc_score(truth, scores),
        average_precision_score(truth, scores),
        precisions / min(50, truth.sum()),
    )
    assert [found["auroc"], found["auprc"], found["ap@50"]] == pytest.approx(expected)

"""Questions about one thing read what `prepare` kept, and the shortcuts that they take agree with the long way."""

import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphdb_app.base import models
from graphdb_app.base.texts import Words, texts, words_of
from graphdb_app.base.times import DAY
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.facts.core import Facts
from graphdb_app.facts.organisation import Organisation
from graphdb_app.facts.work import Work
from graphdb_app.graph import lookup
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.questions.what_if.splits import cut_off_groups

FRESH_PROCESS = """
import pickle, sys
from graphdb_app.base import models
from graphdb_app.questions.dispatch import on_graph
graph, entries, store, asked = pickle.load(sys.stdin.buffer)
graph.memo.entries.update(entries)
with models.kept_in(store):
    for name, options in asked:
        on_graph(name)(graph, **options)
print(sorted({"numba", "sklearn", "networkx", "scipy.stats", "scipy.optimize"} & set(sys.modules)))
"""


@pytest.fixture(scope="module")
def prepared():
    """A generated organisation with its facts kept, the learned weights, and some of each question."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        benchmark = resolve_name("local_questions")
    graph = benchmark.code_organisation(120)
    with models.kept_in(store := models.InMemory()):
        for name in benchmark.PREPARED:
            resolve_name(f"graphdb_app.{QUESTIONS[name].declared.prepare}")(Facts(graph))
    lookup.prepare(graph)
    asked = [(name, each) for _, name, subjects in benchmark.questions(graph, 3) for each in subjects]
    silent = graph.nodes["id"][Facts(graph).organisation().gone]
    return graph, store, [*asked, ("what-if", {"leaves": silent[:5].tolist()})]


def test_after_prepare_questions_derive_nothing_and_change_nothing(prepared):
    graph, store, asked = prepared

    def kept():
        return {
            key: pickle.dumps(entry.value)
            for key, entry in graph.memo.entries.items()
            if key[0] != "labelled"
        }

    before, trained = kept(), set(store.models)
    with models.kept_in(store):
        for name, options in asked:
            found = on_graph(name)(graph, **options).rows
            if name == "what-if":  # the one question that supposes something, which must not stick
                pd.testing.assert_frame_equal(found, on_graph(name)(replace(graph), **options).rows)
    after = kept()
    assert [key for key in after if after[key] != before.get(key)] == []
    assert set(store.models) == trained


def test_a_fresh_process_answers_without_heavy_imports(prepared):
    graph, store, asked = prepared
    given = pickle.dumps((graph, graph.memo.entries, store, asked))
    assert subprocess.check_output([sys.executable, "-c", FRESH_PROCESS], input=given).strip() == b"[]"


def test_the_groups_that_are_cut_off_agree_with_networkx_also_for_leavers_who_are_gone():
    chance, splits = np.random.default_rng(0), 0
    for _ in range(40):
        ends = chance.integers(30, size=(chance.integers(25, 50), 2))
        # Those whose events are all old are gone.
        times = np.where((ends < 4).any(axis=1), 0, 400 * DAY)
        graph = Graph.from_edges(pd.DataFrame(ends, columns=["source", "target"]).assign(time=times))
        leavers = np.unique(chance.integers(graph.size, size=4))
        org = Organisation(Work(graph), also_here=leavers)
        found = cut_off_groups(org, np.isin(np.arange(graph.size), leavers))

        ties = nx.Graph(zip(graph.source, graph.target, strict=True)).subgraph(np.flatnonzero(org.here))
        expected = []
        for whole in nx.connected_components(ties):
            pieces = map(sorted, nx.connected_components(ties.subgraph(whole - set(leavers))))
            expected += sorted(pieces, key=lambda piece: (-len(piece), piece))[1:]
        assert sorted(each.tolist() for each in found) == sorted(expected)
        splits += len(expected)
    assert splits > 40


def test_the_index_of_words_finds_what_a_search_of_each_text_does():
    chance, gap = np.random.default_rng(0), r"[^\pL\pN]+"
    titles = ["".join(chance.choice(list("abÉéΣς1 /_-."), chance.integers(12))) for _ in range(300)]
    index = Words.of(texts(titles), gap)
    for typed in ("a", "AB", "é", "\N{GREEK SMALL LETTER SIGMA}", "Σa", "b1", "zz"):
        [word] = words_of(typed, gap)
        for exactly, ending in ((True, r"(?![^\W_])"), (False, "")):
            pattern = re.compile(rf"(?<![^\W_]){typed}{ending}", re.IGNORECASE)
            expected = {at for at, title in enumerate(titles) if pattern.search(title)}
            assert set(index.holding(word, exactly=exactly)) == expected


def test_the_walk_in_sweeps_agrees_with_networkx():
    from graphdb_app.algorithms.staffing.walk import restart_walk

    ties = nx.gnm_random_graph(60, 90, seed=0, directed=True)  # it has dead ends
    nx.set_edge_attributes(ties, {edge: 1 + at % 5 for at, edge in enumerate(ties.edges)}, "weight")
    start = sparse.csr_array(([0.25, 0.75], ([0, 0], [3, 7])), shape=(1, 60))
    expected = nx.pagerank(ties, 0.85, {3: 0.25, 7: 0.75}, tol=1e-13, max_iter=1000)
    found = restart_walk(nx.to_scipy_sparse_array(ties, dtype=float), start, 0.15, 10**6)
    assert found == pytest.approx([expected[node] for node in ties], abs=1e-9)

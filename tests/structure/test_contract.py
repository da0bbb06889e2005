"""What holds for every method of `rank`, `communities`, `spread` and `profile`."""

import os
import subprocess
import sys
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from graphdb_app.algorithms import centrality, communities, profile, spread
from graphdb_app.base import parallel
from graphdb_app.errors import InputError
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import graph_of
from tests.structure.graphs import hub

QUESTIONS = {"rank": centrality, "communities": communities, "spread": spread, "profile": profile}
CASES = [
    (name, method, choose)
    for name, module in QUESTIONS.items()
    for method in module.METHODS.methods
    for choose in ((None, "seeds", "sensors") if name == "spread" else (None,))
]
CLUB = [(f"n{u}", f"n{v}", w) for u, v, w in nx.karate_club_graph().edges(data="weight")]
CLUB += [("n33", "n0", 1), ("n5", "n0", 2)]


def answer(case, graph):
    name, method, choose = case
    options = {"top": 0} if name == "rank" else {"choose": choose, "runs": 200} if name == "spread" else {}
    if method == "rwr" or (name == "spread" and not choose):
        options["start"] = [graph.nodes["id"][graph.connected].iloc[0]]
    return on_graph(name)(graph, method=method, **options)


def rows(case, edges, **options):
    return answer(case, graph_of(edges, "weight", **options)).rows


@pytest.fixture(params=CASES, ids=lambda case: "-".join(filter(None, case)))
def case(request):
    return request.param


@pytest.mark.parametrize("directed", [False, True])
def test_row_order_and_threads_change_nothing(case, directed):
    with parallel.threads(1):
        first = rows(case, CLUB, directed=directed)
    with parallel.threads(3):
        assert_frame_equal(rows(case, CLUB[::-1], directed=directed), first, check_exact=True)


def everything():
    return "".join(rows(case, CLUB).to_csv() for case in CASES)


def test_another_process_and_hash_seed_change_nothing():
    code = "from tests.structure.test_contract import everything; print(ascii(everything()))"
    options = {"env": os.environ | {"PYTHONHASHSEED": "123"}, "cwd": Path(__file__).parents[2], "text": True}
    assert subprocess.check_output([sys.executable, "-c", code], **options).strip() == ascii(everything())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "edges", [[("a", "b", 1), ("b", "a", 1)], [*CLUB, ("x", "y", 1), ("z", "z", 1), ("x", "x", 9)]]
)
def test_loners_loops_and_components_give_finite_values(case, edges, directed, caplog):
    with caplog.at_level("INFO", "graphdb_app"):
        found = rows(case, edges, loners=["z", "zz"], directed=directed)
    assert len(found)
    assert np.isfinite(found.select_dtypes("number")).all(axis=None)
    if case[0] == "profile":
        assert found.set_index("measure")["value"]["loners"] == 2
    else:
        assert "2 nodes have no edges" in caplog.text
    if case[0] == "communities":
        sizes = found.groupby("community")["id"].transform("size")
        assert sizes[found["id"].isin(["z", "zz"])].tolist() == [1, 1]


def test_repeats_add_up_and_zero_is_no_edge(case):
    split = [(u, v, 1) for u, v, w in CLUB for _ in range(w)]
    assert_frame_equal(rows(case, [*split, ("n1", "n25", 0)]), rows(case, CLUB))


@pytest.mark.parametrize("unit", [2.0**-600, 2.0**600])
def test_the_unit_of_weight_does_not_matter(case, unit):
    found = rows(case, [(u, v, w * unit) for u, v, w in CLUB])
    if case[1] in ("degree", "closeness"):
        found["score"] /= unit
    assert_frame_equal(found, rows(case, CLUB))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, -np.inf])
def test_a_bad_weight_is_refused_by_name(case, weight):
    edges = [*CLUB, ("n1", "odd", weight)]
    if (case[0], weight) == ("profile", -1):
        assert "balance" in set(rows(case, edges)["section"])
        return
    with pytest.raises(InputError, match=r"n1 .* odd.*--unweighted"):
        rows(case, edges)
    assert len(rows(case, edges, weighted=False))


def test_ids_stay_text(case):
    ids = ["007", "1e5", "NA", "a `b'"]
    found = answer(case, graph_of([(u, v) for u in ids for v in ids if u < v]))
    for table in (found.rows, found.stored[0].rows):
        assert set(table.get("id", pd.Series(ids))) <= set(ids)
    assert len(found.stored[0].rows)


@pytest.fixture(scope="module")
def star():
    return hub()


def test_a_hub_costs_no_degree_squared_memory(case, star, monkeypatch):
    monkeypatch.setattr("graphdb_app.algorithms.centrality.paths.SAMPLE_WORK", 1)
    rows(case, CLUB)  # so that loading code is not counted
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="leiden") if case[1] == "girvan-newman" else nullcontext():
            answer(case, star)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000**2 / 2


def test_the_defaults_do_not_wait_for_numba():
    code = (
        "import sys, pandas; from graphdb_app.graph.core import Graph;"
        "from graphdb_app.questions.dispatch import on_graph;"
        "graph = Graph.from_edges(pandas.DataFrame({'source': ['a'], 'target': ['b']}));"
        "on_graph('rank')(graph); on_graph('communities')(graph); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

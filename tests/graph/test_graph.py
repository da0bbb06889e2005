import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.graph.lookup import find, matching
from graphdb_app.graph.people import LARGEST_GROUP, fold_people
from graphdb_app.graph.selection import Selection

LABELS = {"p": "Person", "t": "Task", "j": "Project", "s": "Skill"}
NAN = float("nan")


def typed_graph(*events, **properties):
    """Events are (source, type, target, time[, weight]); an id's first letter gives its label."""
    rows = pd.DataFrame(
        [(*event, 1.0)[:5] for event in events], columns=["source", "type", "target", "time", "weight"]
    )
    ids = pd.Index(sorted({*rows["source"], *rows["target"]}))
    nodes = pd.DataFrame({"id": ids, "label": [LABELS[id[0]] for id in ids]})
    nodes = nodes.assign(**{name: nodes["id"].map(values) for name, values in properties.items()})
    return Graph.build(
        nodes, rows.assign(source=ids.get_indexer(rows["source"]), target=ids.get_indexer(rows["target"]))
    )


def ties(graph):
    ids, matrix = graph.nodes["id"], graph.adjacency.tocoo()
    return {(ids[a], ids[b]): w for a, b, w in zip(matrix.row, matrix.col, matrix.data, strict=True) if a < b}


def edge_list(*rows, **options):
    return Graph.from_edges(
        pd.DataFrame(rows, columns=["source", "target", "weight", "time"][: len(rows[0])]), **options
    )


ids = st.sampled_from(["007", "7", "NA", "1e5", "a", "é"])
edge_rows = st.lists(
    st.tuples(ids, ids, st.sampled_from([0.5, 1.0, 3.0]), st.sampled_from([NAN, 1.0, 2.0])), min_size=1
)


@given(edge_rows, st.booleans())
def test_adjacency_matches_networkx(rows, directed):
    graph = edge_list(*rows, directed=directed)
    oracle = nx.MultiDiGraph() if directed else nx.MultiGraph()
    oracle.add_weighted_edges_from(row[:3] for row in rows)
    assert np.allclose(graph.adjacency.toarray(), nx.to_numpy_array(oracle, list(graph.nodes["id"])))


@given(edge_rows, st.randoms())
def test_row_order_leaves_no_trace(rows, chance):
    one, other = edge_list(*rows), edge_list(*chance.sample(rows, len(rows)))
    pd.testing.assert_frame_equal(one.events, other.events)
    assert one.digest == other.digest != edge_list(*rows, rows[0]).digest


def test_repeated_events_add_up_and_zero_is_no_edge():
    graph = edge_list(("a", "b", 1), ("a", "b", 1), ("a", "c", 1), ("a", "d", 0))
    assert ties(graph) == {("a", "b"): 2, ("a", "c"): 1}
    assert graph.connected.tolist() == [True, True, True, False]


@pytest.mark.parametrize("weight", [-1, NAN, float("inf")])
def test_unusable_weights_are_refused_with_the_way_out(weight):
    graph = edge_list(("a", "b", 5), ("b", "c", weight))
    with pytest.raises(InputError, match=r"b -\[INTERACTED\]-> c .*--unweighted"):
        Selection().apply(graph, "people")
    unless_negative = {} if weight < 0 else {("b", "c"): 1}
    assert ties(Selection(unweighted=True).apply(graph, "people")) == {("a", "b"): 1, **unless_negative}


memberships = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.integers(0, 9)), min_size=1)


@given(memberships, st.integers(0, 9))
def test_folding_matches_the_obvious_way_at_any_date(rows, cut):
    graph = typed_graph(*((f"p{person}", "ASSIGNED_TO", f"t{task}", time) for person, task, time in rows))
    expected = {}
    for task in range(4):
        members = sorted({f"p{person}" for person, each, time in rows if each == task and time <= cut})
        for pair in itertools.combinations(members, 2):
            expected[pair] = expected.get(pair, 0) + 1 / (len(members) - 1)
    assert ties(fold_people(graph).until(cut)) == pytest.approx(expected)


def test_people_share_a_project_through_its_tasks_and_subtasks():
    graph = typed_graph(
        ("p1", "ASSIGNED_TO", "t1", 1), ("t1", "PART_OF", "t2", 1), ("t2", "PART_OF", "j1", 1),
        ("t2", "PART_OF", "t1", 1), ("p2", "WORKS_ON", "j1", NAN), ("p1", "EMAILED", "p2", 5),
        ("p1", "HAS_SKILL", "s1", NAN), ("p3", "HAS_SKILL", "s1", NAN),
    )  # fmt: skip
    assert ties(fold_people(graph)) == {("p1", "p2"): 2}
    assert ties(fold_people(graph).until(0)) == {}


def test_a_group_that_everyone_is_in_makes_no_ties():
    everyone = [(f"p{n}", "WORKS_ON", "j1", n) for n in range(20_000)]
    folded = fold_people(typed_graph(*everyone))
    assert folded.events.empty
    assert np.allclose(folded.until(LARGEST_GROUP - 1).adjacency.sum(axis=1).max(), 1)


SAMPLE = typed_graph(
    ("p1", "EMAILED", "p2", 86_400 + 7_200), ("p2", "REVIEWED", "p3", 3 * 86_400), ("p3", "EMAILED", "p4", NAN),
    ("p4", "HAS_SKILL", "s1", NAN),
    name={"p1": "Ada Example", "p2": "Sam", "p3": "Sam"}, email={"p1": "Ada@example.com"}, level={"p1": 2, "p2": 3},
)  # fmt: skip


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["p1p2", "p2p3", "p3p4"]),
        ({"graph": "all"}, ["p1p2", "p2p3", "p3p4", "p4s1"]),
        ({"types": "emailed"}, ["p1p2", "p3p4"]),
        ({"until": "1970-01-02"}, ["p1p2", "p3p4"]),
        ({"until": "1970-01-02T01:00"}, ["p3p4"]),
        ({"since": "1970-01-03"}, ["p2p3", "p3p4"]),
        ({"around": "ada example", "hops": 1}, ["p1p2"]),
    ],
)
def test_selection(options, expected):
    assert [a + b for a, b in ties(Selection(**options).apply(SAMPLE, "people"))] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": ["HAS_SKILL"]}, "no edges"),
        ({"types": ["EMAIL"]}, "Nearest: 'EMAILED'"),
        ({"around": ["Ada Exmple"]}, "Nearest: 'Ada Example'"),
        ({"around": ["sam"]}, "Person:p2, Person:p3"),
        ({"since": "last week"}, "not a time"),
    ],
)
def test_a_selection_that_cannot_be_made_says_why(options, message):
    with pytest.raises(InputError, match=message):
        Selection(**options).apply(SAMPLE, "people")


def test_nodes_are_found_by_what_people_call_them():
    assert {find(SAMPLE, each) for each in ("p1", "ADA@example.com", "ada example", "Person:p1")} == {0}
    assert find(edge_list(("jira:HARB-3", "jira:HARB-13")), "harb-3") == 1
    assert np.flatnonzero(matching(SAMPLE, {"level": "3"})).tolist() == [1]

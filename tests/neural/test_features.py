from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.algorithms.neural import features
from graphdb_app.algorithms.neural.features import Encoding
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from tests.staffing.graphs import at, build, ties

RING = ties("a-b b-c c-d d-a")


def columns(encoding):
    return {(block.property, block.kind): block.columns for block in encoding.blocks}


def test_each_kind_of_property_becomes_columns():
    facts = [*RING, ("a", "ASSIGNED_TO", "t1"), ("b", "ASSIGNED_TO", "t2")]
    graph = build(
        facts,
        age={"a": 20, "b": 40, "c": np.inf},
        city={"a": "Oslo", "b": " oslo", "c": "Rome"},
        tags={"a": ["x", "y"], "b": ["y"], "c": ["x"]},
        place={"a": [0.0, 5.0], "b": [2.0, 7.0]},
        name={"t1": "Mend the laser", "t2": "Laser tests", "a": "Ada Laser", "b": "Bo Laser"},
        feature_names={"a": ["p"], "b": ["p"]},
        feature_values={"a": [3.0], "b": [4.0]},
    )
    encoding = features.fit(graph, structure="none")
    rows = {(block.property, block.kind): block.apply(graph).toarray() for block in encoding.blocks}
    assert rows["age", "numbers"][:3, 0] == pytest.approx(np.arcsinh([-1, 1, 0]))
    assert rows["city", "categories"].T.tolist() == [[1, 1, 0, 0, 0, 0]]
    assert rows["tags", "categories"][:2] == pytest.approx(np.array([[0.5**0.5] * 2, [0, 1]]))
    assert rows["place", "numbers"][0] == pytest.approx(-rows["place", "numbers"][1])
    assert rows["name", "words"].T.tolist() == [[0, 0, 0, 0, 1, 1]]
    assert rows["feature_names", "listed"][:2, 0] == pytest.approx(np.array([3, 4]) / 12.5**0.5)


def test_no_answer_and_nothing_of_one_person_is_a_feature():
    pairs = dict(zip("abcd", "xxyy", strict=True))
    own = {id: f"{id}-secret" for id in "abcd"}
    graph = build(RING, **{"class": pairs}, split=pairs, embedding=pairs, email=own, phone=own, name=own)
    encoding = features.fit(graph)
    assert list(columns(encoding)) == []
    assert "secret" not in encoding.to_json()
    assert list(columns(features.fit(graph, ["class"]))) == [("class", "categories")]
    with pytest.raises(InputError, match="'phone'"):
        features.fit(graph, ["phon"])


def test_a_saved_encoding_gives_old_nodes_the_same_rows_and_knows_newcomers():
    floors = {"a": 1, "b": 1, "c": 2, "d": 2}
    old = build(RING, floor=floors, city=dict(zip("abcd", "xxyy", strict=True)))
    new = build(
        ties("a-b b-c c-d d-a e-f"), floor=floors | {"e": 2}, city=dict(zip("abcdef", "xxyyyz", strict=True))
    )
    encoding = features.fit(old, structure="none")
    rows = Encoding.from_json(encoding.to_json()).apply(new).toarray()
    assert np.array_equal(rows[:4], encoding.apply(old).toarray())
    assert np.array_equal(rows[4], rows[3])
    assert not rows[5].any()
    assert not encoding.applies_to(build(RING, floor=floors))


def test_structure_stands_in_for_properties():
    graph = build([*ties("a-b a-c a-d d-e"), ("b", "REPORTS_TO", "a"), ("e", "REPORTS_TO", "d")])
    assert {kind for _, kind in columns(features.fit(graph))} == {"degrees", "types"}
    assert features.fit(graph).buckets
    rich = graph.nodes.assign(tags=[[f"t{k}" for k in range(10 * node, 10 * node + 30)] for node in range(5)])
    assert features.fit(replace(graph, nodes=rich)).buckets == 0


def test_nothing_after_a_cut_reaches_the_features():
    def as_it_stood(later, status):
        facts = [("a", "MET", "b", 0), ("b", "MET", "c", 0), ("x", later, "y", 9), ("a", later, "c", 9)]
        graph = build(facts, team={"a": "A", "b": "A", "x": later, "y": later}, status=status).until(at(5))
        encoding = features.fit(graph)
        return encoding, encoding.apply(graph).toarray().tolist()

    assert as_it_stood("MET", {"a": "done", "b": "done"}) == as_it_stood("HIRED", {"b": "open", "c": "open"})


def test_edge_features_tell_type_direction_weight_and_age():
    graph = build([("a", "MET", "b", 0, 3), ("c", "ASKED", "a", 10, 1)])
    matrix = features.weights(graph)
    a_b, a_c, b_a, _ = features.of_edges(graph, matrix, ["ASKED", "MET"])
    assert a_b == pytest.approx([np.log1p(1.5), 0, 0, 0, 1, 0])
    assert a_c == pytest.approx([np.log1p(0.5), 1, 0, 1, 0, 0])
    assert b_a[2:].tolist() == [0, 0, 0, 1]


cell = st.none() | st.floats() | st.booleans() | st.text(max_size=3) | st.lists(st.floats(), max_size=2)


@settings(max_examples=15)
@given(st.lists(cell, min_size=8, max_size=8), st.sampled_from(["odd", "title", "feature_names"]))
def test_any_values_give_finite_rows(values, name):
    graph = build(RING)
    fitted, applied = (
        Graph(graph.nodes.assign(**{name: pd.Series(part, dtype=object).infer_objects()}), graph.events)
        for part in (values[:2] * 2, values[4:])
    )
    encoding = features.fit(fitted)
    rows = encoding.apply(applied).toarray()
    assert rows.shape == (4, encoding.width)
    assert np.isfinite(rows).all()

import logging
from dataclasses import replace
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest

from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph

plan = on_graph("plan")
stakeholders = on_graph("stakeholders")
what_if = on_graph("what-if")


def team(id, members):
    pairs = [f"{a} MET {b};" for a, b in combinations(members, 2)]
    return "".join([*pairs, *(f"{each} MEMBER_OF {id};" for each in members)])


OFFICE = (
    team("g1", ["al", "bo", "cy", "di"])
    + team("g2", ["ed", "flo", "gus", "hal"])
    + """link MET al; link MET ed; link MEMBER_OF g3; sage MET bo; sage HAS_SKILL s1; t1 REQUIRES s1; t1 PART_OF p1
    sage WORKS_ON p1; slow ASSIGNED_TO t2; t2 PART_OF p2; cy ASSIGNED_TO t1; t1 AFFECTS c1; hal OWNS c1
    t1 DEPENDS_ON t2; t3 DEPENDS_ON t1; t4 DEPENDS_ON t3; t3 PART_OF p1; t4 PART_OF p2; slow ASSIGNED_TO t4"""
)


def test_each_way_of_mattering_is_named_with_its_facts(build):
    rows = stakeholders(build(OFFICE)).rows.set_index("id")
    assert rows["kind"][["link", "sage", "slow", "bo"]].tolist() == ["broker", "knowledge", "blocking", "hub"]
    assert rows["reason"]["link"].startswith("links g3 with g1 and g2")
    assert rows["reason"]["sage"].startswith("the only one who knows s1")
    assert rows["reason"]["slow"] == "2 tasks of others wait for their open work"
    assert rows["score"].is_monotonic_decreasing
    assert rows["score"].between(0, 1).all()


def test_a_project_has_stakeholders_outside_it_too(build):
    graph = build(OFFICE)
    rows = stakeholders(graph, project="p1", top=0).rows
    assert rows.set_index("id")["reason"]["hal"] == "owns the process c1"
    assert {"cy", "sage", "slow", "bo"} <= set(rows["id"])
    assert "flo" not in set(rows["id"])
    together = (
        stakeholders(graph, storing=True)
        .stored[1]
        .rows.query("target == 'p1'")
        .rename(columns={"source": "id"})
    )
    pd.testing.assert_frame_equal(together[rows.columns.drop("name")], rows.drop(columns="name"))


def test_hubs_are_in_the_order_of_pagerank_and_brokers_join_communities():
    club = nx.karate_club_graph()
    edges = nx.to_pandas_edgelist(club).assign(weight=1.0)
    rows = stakeholders(Graph.from_edges(edges), top=0).rows
    assert set(rows["id"][:2]) == {"0", "33"}
    assert "the circle around 0" in rows.set_index("id")["reason"]["2"]
    only_hubs = rows["id"][
        rows["id"].isin([str(n) for n, b in nx.betweenness_centrality(club).items() if not b])
    ]
    pageranks = only_hubs.astype(int).map(nx.pagerank(club, weight=None, tol=1e-12)).round(9)
    assert len(pageranks) > 5
    assert pageranks.is_monotonic_decreasing


def test_recent_activity_counts_for_more(build):
    facts = [f"then MET no{n} 2020-08-01; now MET no{n} 2020-12-01" for n in range(6)] + [
        "then MET no0 2020-08-02"
    ]
    rows = stakeholders(build(";".join(facts)), top=0).rows.set_index("id")
    assert rows["score"]["now"] > 2 * rows["score"]["then"]


def test_those_who_left_neither_matter_nor_cover(build):
    graph = build(
        "ada HAS_SKILL s1; old HAS_SKILL s1; old MET ada; old MET bo; ada MET bo", old={"left": "2020-01-01"}
    )
    rows = stakeholders(graph).rows
    assert list(rows["id"]) == ["ada", "bo"]
    assert "the only one who knows s1" in rows["reason"][0]


def test_who_matters_more_than_the_org_chart_says(build):
    chart = "".join(f"no{n} REPORTS_TO boss{n % 4}; boss{n % 4} REPORTS_TO chief;" for n in range(12))
    for star, flagged in (("no0", ["no0"]), ("chief", [])):
        rows = stakeholders(build(chart + "".join(f"{star} MET no{n};" for n in range(1, 12))), top=0).rows
        assert rows["id"][0] == star
        assert list(rows["id"][rows["beyond_chart"]]) == flagged


def test_adverse_ties_make_nobody_a_hub(build):
    graph = build("ada MET bo; foe BLAMED ada; foe BLAMED bo; foe BLAMED cy")
    assert stakeholders(graph).rows["id"][0] == "foe"
    assert list(stakeholders(graph, adverse=["Blamed"]).rows["id"]) == ["ada", "bo"]


def test_among_limits_the_rows_and_leaves_the_scores(build):
    everyone = stakeholders(build(OFFICE), top=0).rows.set_index("id")
    rows = stakeholders(build(OFFICE), among=["di", "flo", "sage"], top=1).rows
    assert (rows["id"].item(), rows["score"].item()) == ("sage", everyone["score"]["sage"])


def test_thin_data_gets_a_partial_answer_and_a_note(build, caplog):
    with caplog.at_level(logging.INFO):
        rows = stakeholders(build("ada REPORTS_TO cy; bo REPORTS_TO cy"), storing=True).rows
    assert rows["id"][0] == "cy"
    assert all(part in caplog.text for part in ("Nothing is dated", "Only reporting lines", "(`skills`)"))
    assert stakeholders(build("ada MEMBER_OF g1"), storing=True).rows.empty
    with pytest.raises(Unanswerable, match="no projects"):
        stakeholders(build("ada MET bo"), project="p1")
    with pytest.raises(Unanswerable, match="needs people"):
        stakeholders(build("t1 PART_OF p1"))


@pytest.mark.parametrize("question", [stakeholders, what_if, plan])
def test_row_order_changes_nothing_and_bad_weights_are_refused(build, question):
    lines = OFFICE.replace("\n", ";").split(";")
    graph = build(OFFICE)
    pd.testing.assert_frame_equal(question(graph).rows, question(build(";".join(reversed(lines)))).rows)
    assert len(question(replace(graph, directed=True)).rows)
    with pytest.raises(InputError, match="has weight -1"):
        question(build(OFFICE + "; al RATED bo weight=-1"))


def test_a_sample_of_paths_finds_the_broker_too(build):
    sides = [[f"{side}{n}x" for n in range(12)] for side in "ab"]
    graph = build(
        team("g1", sides[0]) + team("g2", sides[1]) + "link MET a0x; link MET b0x; link MEMBER_OF g3"
    )
    rows = stakeholders(graph, samples=10, top=0).rows
    assert list(rows["id"][rows["kind"] == "broker"]) == ["link"]

import logging

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.base.times import to_seconds
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts import traversal
from graphdb_app.questions.dispatch import on_graph

plan = on_graph("plan")

PAIRS = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=1, max_size=16)
HOURS = st.lists(st.integers(1, 40), min_size=9, max_size=9)


def of(answer, kind):
    return answer.rows[answer.rows["kind"] == kind]


def network(build, pairs, hours=(1,) * 9):
    """Task `after` depends on task `before`, for each pair; each task has an assignee of its own."""
    facts = [f"t{n} PART_OF p1; own{n} ASSIGNED_TO t{n}" for n in range(9)]
    facts += [f"t{after} DEPENDS_ON t{before}" for before, after in pairs]
    oracle = nx.DiGraph([(f"t{before}", f"t{after}") for before, after in pairs])
    oracle.add_nodes_from(f"t{n}" for n in range(9))
    return build(";".join(facts), **{f"t{n}": {"estimate": each} for n, each in enumerate(hours)}), oracle


def project(build, facts, **tasks):
    return build(facts + "".join(f"; {id} PART_OF p1" for id in tasks if id[0] == "t"), **tasks)


@settings(max_examples=30)
@given(PAIRS, HOURS)
def test_the_critical_path_and_slack_agree_with_networkx(build, pairs, hours):
    graph, oracle = network(build, [(0, 1), *((a, b) for a, b in map(sorted, pairs) if a != b)], hours)

    def longest(hours):
        timed = nx.DiGraph()
        timed.add_weighted_edges_from((a, b, hours[int(b[1])]) for a, b in oracle.edges)
        timed.add_weighted_edges_from(("now", task, hours[int(task[1])]) for task in oracle)
        return nx.dag_longest_path_length(timed)

    answer = plan(graph)
    path = list(of(answer, "critical")["id"])
    assert nx.is_path(oracle, path)
    assert (
        sum(hours[int(task[1])] for task in path) == longest(hours) == of(answer, "summary")["hours"].item()
    )
    slack = answer.stored[0].rows.set_index("id")["plan_slack"]
    for n in range(9):  # using up a task's slack and one hour more delays the end by that hour
        assert longest([*hours[:n], hours[n] + slack[f"t{n}"] + 1, *hours[n + 1 :]]) == longest(hours) + 1


@settings(max_examples=30)
@given(PAIRS)
def test_cycles_and_reach_agree_with_networkx(build, pairs):
    graph, oracle = network(build, pairs)
    answer = plan(graph, late=["t0"], top=0)
    loops = [each for each in nx.strongly_connected_components(oracle) if oracle.subgraph(each).edges]
    assert sorted(of(answer, "cycle")["people"]) == sorted(
        [f"own{t[1]}" for t in sorted(each)] for each in loops
    )
    assert set(of(answer, "late")["people"].item()) == {
        f"own{task[1]}" for task in nx.descendants(oracle, "t0")
    }
    assert np.isfinite(of(answer, "critical")["hours"]).all()


@pytest.mark.parametrize(
    ("link", "hours"),
    [
        ("", 50),
        ("link=finish-start lag=8", 58),
        ("link=finish-start lag=-4", 46),
        ("link=start-start lag=35", 45),
        ("link=start-start lag=5", 40),
        ("link=finish-finish lag=2", 42),
        ("link=FF lag=2", 42),
        ("link=start-finish lag=45", 45),
    ],
)
def test_kinds_of_link_and_lags(build, link, hours):
    graph = project(build, f"t2 DEPENDS_ON t1 {link}", t1={"estimate": 40}, t2={"estimate": 10})
    assert of(plan(graph), "summary")["hours"].item() == hours


def test_only_the_work_that_is_left_counts(build):
    graph = project(
        build,
        "t2 DEPENDS_ON t1; t3 DEPENDS_ON t2; t3 DEPENDS_ON t4",
        t1={"estimate": 100, "status": "done"},
        t2={"estimate": 80, "duration": 40, "percent_complete": 75},
        t3={"estimate": 5},
        t4={"estimate": 100, "status": "cancelled"},
    )
    path = of(plan(graph), "critical")
    assert (list(path["id"]), list(path["hours"])) == (["t2", "t3"], [10, 15])


def test_a_planned_start_counts_in_working_days(build):
    friday, tuesday = "2024-03-08T17:00", "2024-03-12T08:00"
    graph = project(
        build, f"t2 DEPENDS_ON t1 {friday}", t1={"estimate": 4, "start": tuesday}, t2={"estimate": 1}
    )
    assert list(of(plan(graph), "critical")["hours"]) == [12, 13]


def test_dependencies_pass_through_parent_tasks_and_other_projects(build):
    graph = build(
        """t1 PART_OF p1; t2 PART_OF t1; t3 PART_OF t1; t4 PART_OF p1; t5 PART_OF p2
        t4 DEPENDS_ON t1; t1 DEPENDS_ON t5; t1 DEPENDS_ON t2""",
        **{f"t{n}": {"estimate": hours} for n, hours in enumerate([99, 3, 7, 1, 2], 1)},
    )
    answer = plan(graph, project="p1")
    path = of(answer, "critical")
    assert (list(path["id"]), list(path["hours"])) == (["t5", "t3", "t4"], [2, 9, 10])
    assert "part of p2" in path["reason"].iloc[0]
    assert of(answer, "cycle").empty


def test_late_tasks_and_risks_reach_people_and_processes(build):
    graph = project(
        build,
        """ada MET bo 2024-03-10T12:00; t2 DEPENDS_ON t1; t3 DEPENDS_ON t2; bo ASSIGNED_TO t2; old ASSIGNED_TO t3
        t3 AFFECTS c1; cy OWNS c1; r1 THREATENS t2; r2 THREATENS c1; r3 THREATENS t4; r4 THREATENS p1; r5 THREATENS p1""",
        t1={"due": "2024-03-09"},
        t2={"due": "2024-03-10"},
        t3={},
        t4={"due": "2024-01-01", "status": "done"},
        old={"left": "2024-01-01"},
        r1={"probability": "low", "impact": "Low"},
        r2={"probability": "high", "impact": "high"},
        r5={"status": "closed"},
    )
    answer = plan(graph)
    [late] = of(answer, "late").itertuples()
    assert (late.id, late.people, late.processes) == ("t1", ["bo", "cy"], ["c1"])
    assert "1 day overdue" in late.reason
    assert "holds up 2 open tasks" in late.reason
    risks = of(answer, "risk")
    assert list(zip(risks["id"], risks["people"], strict=True)) == [
        ("r2", ["cy"]),
        ("r4", ["bo", "cy"]),
        ("r1", ["bo", "cy"]),
    ]
    assert "no owner since old left" in of(answer, "critical")["reason"].iloc[-1]
    assert of(plan(graph.until(to_seconds("2024-03-09T12:00"))), "late").empty


HANDOVER = """t2 DEPENDS_ON t1; ada ASSIGNED_TO t1; bo ASSIGNED_TO t2; t1 PART_OF p1; t2 PART_OF p1
ada REPORTS_TO lead; lead REPORTS_TO chief; bo REPORTS_TO chief; chief MET lead;"""


@pytest.mark.parametrize(
    ("more", "listed"),
    [
        ("", True),
        ("ada ESCALATED bo", True),
        ("ada EMAILED bo", False),
        ("bo COMMENTED t1", False),
        ("cy ASSIGNED_TO t2; cy MET ada", False),
        ("ada ASSIGNED_TO t2", False),
    ],
)
def test_owners_who_never_talked(build, more, listed):
    found = of(plan(build(HANDOVER + more), adverse=["escalated"]), "handover")
    assert list(found["people"]) == [["bo", "ada"]] * listed
    assert found["reason"].str.endswith("nearest common manager is chief").all()


def test_nobody_is_called_a_stranger_when_no_contact_at_all_is_loaded(build, caplog):
    with caplog.at_level(logging.INFO):
        answer = plan(build(HANDOVER.replace("chief MET lead", "")))
    assert of(answer, "handover").empty
    assert "who has never talked is not known" in caplog.text
    assert "8 hours are assumed" in caplog.text


def test_a_reach_that_was_cut_short_says_so(build, monkeypatch):
    monkeypatch.setattr(traversal, "REACHED_IN_ALL", 3)
    monkeypatch.setattr(traversal, "REACHED_BY_EACH", 3)
    graph, _ = network(build, [(n, n + 1) for n in range(8)])
    assert "at least 3 open tasks" in of(plan(graph, late=["t0"]), "late")["reason"].item()


def test_what_cannot_be_planned(build):
    with pytest.raises(Unanswerable, match="Load a tasks table"):
        plan(build("ada MET bo"))
    graph = project(build, "ada MET bo", t1={"status": "done"}, t2={})
    assert "no critical path" in plan(graph).rows["reason"].item()
    with pytest.raises(InputError, match="Unknown project 'p2'"):
        plan(graph, project="p2")
    with pytest.raises(InputError, match="t1 is not open"):
        plan(graph, late=["t1"])

import logging

import numpy as np
import pytest

from graphdb_app.base.times import day, to_seconds
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.presence import has_left, listed, present
from graphdb_app.facts.recency import Recency
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.people import fold_people
from graphdb_app.graph.selection import Selection


def ids(graph, chosen):
    return sorted(graph.nodes["id"][chosen])


def here(graph, **options):
    return ids(graph, present(Work(graph), **options))


def test_a_left_date_after_the_last_event_has_passed_unless_an_earlier_time_is_asked(build):
    graph = build(
        "ada MET bo 2020-01-01; bo MET cy 2020-03-01", ada={"left": "2021-01-01"}, cy={"left": "2200-01-01"}
    )
    assert here(graph) == ["bo", "cy"]
    assert here(Selection(until="2020-12-31").apply(graph, "all")) == ["ada", "bo", "cy"]
    assert here(Selection(until="2021-01-01").apply(graph, "people")) == ["bo", "cy"]
    assert here(graph.until(to_seconds("2020-06-01")).until(to_seconds("2022-01-01"))) == ["ada", "bo", "cy"]


def test_the_time_asked_about_survives_folding(build):
    graph = fold_people(build("ada ASSIGNED_TO t1; bo ASSIGNED_TO t1", ada={"left": "2021-01-01"}))
    assert has_left(graph).any()
    assert not has_left(graph.until(to_seconds("2020-01-01"))).any()


def test_without_left_dates_180_silent_days_mean_gone(build, caplog):
    graph = build(
        """now MET too 2020-12-31; just MET too 2020-07-04; late MET too 2020-07-03
        mailed MET too 2020-01-01; now EMAILED mailed 2020-12-30; now EMAILED reader 2020-12-30
        slow ASSIGNED_TO t1 2020-01-01; booked ASSIGNED_TO t2 2020-01-01; now REPORTS_TO chief""",
        t1={"done": "2020-12-01"},
        t2={"due": "2021-03-01"},
    )
    with caplog.at_level(logging.INFO):
        assert here(graph) == ["booked", "chief", "just", "now", "reader", "slow", "too"]
    assert "2 of 9 people with no activity in the 180 days up to 2020-12-31" in caplog.text
    assert len(here(graph, silence=False)) == 9


def test_one_slip_into_the_future_does_not_make_everyone_gone(build):
    graph = build("ada MET bo 2020-01-01;" * 200 + "cy MET di 2220-01-01")
    assert day(Recency.of(graph).now) == "2020-01-01"
    assert {"ada", "bo"} <= set(here(graph))


def test_the_half_life_follows_the_spread_of_events(build):
    recency = Recency.of(build(";".join(f"ada MET bo {second}" for second in range(1001))))
    assert recency.half_life == pytest.approx(900 / 8)
    assert recency.weight(np.array([1000, 1000 - 225, np.nan])) == pytest.approx([1, 0.25, 1])


def test_tasks_are_open_or_finished_as_of_the_time_asked(build):
    graph = build(
        "ada ASSIGNED_TO t1; ada ASSIGNED_TO t2; ada ASSIGNED_TO t4; ada ASSIGNED_TO t6",
        t1={"status": "DONE "},
        t2={"done": "2020-06-01"},
        t3={"status": "Won't do"},
        t4={"status": "In Progress", "done": "2020-01-01"},
        t5={"created": "2020-09-01"},
        t6={"status": "review"},
    )
    work, then = Work(graph), Work(graph.until(to_seconds("2020-03-01")))
    assert (ids(graph, work.finished), ids(graph, work.open)) == (["t1", "t2"], ["t4", "t5", "t6"])
    assert (ids(graph, then.finished), ids(graph, then.open)) == (["t1"], ["t2", "t4", "t6"])
    assert (work.load[0], then.load[0]) == (2, 3)


def test_a_task_is_in_the_project_of_its_parents_even_in_a_loop(build):
    graph = build("t1 PART_OF p1; t2 PART_OF t1; t3 PART_OF t2; t1 PART_OF t3; t4")
    assert ids(graph, Work(graph).project == 0) == ["t1", "t2", "t3"]


def test_skills_are_declared_or_come_from_finished_tasks(build):
    graph = build(
        "ada HAS_SKILL s1; bo ASSIGNED_TO t1; t1 REQUIRES s1; cy ASSIGNED_TO t2; t2 REQUIRES s1",
        t1={"status": "done"},
    )
    assert Work(graph).strength.sum(axis=1)[:3] == pytest.approx([1, 1, 0])


def test_skills_are_found_by_any_part_of_their_name(build):
    graph = build(
        "ada HAS_SKILL s1", s1={"name": "scipy:sparse"}, s2={"name": "Sparse-Solvers"}, s3={"name": "C++"}
    )
    found = {
        text: list(graph.nodes["id"][find_skills(graph, text)])
        for text in ("SPARSE", "sparse solvers", "c++")
    }
    assert found == {"SPARSE": ["s1", "s2"], "sparse solvers": ["s2"], "c++": ["s3"]}
    with pytest.raises(InputError, match="Unknown skill"):
        find_skills(graph, " ")
    with pytest.raises(Unanswerable, match="no skills"):
        find_skills(build("ada MET bo"), "sparse")


def test_people_are_listed_by_id_name_or_email(build):
    graph = build("ada MET bo; cy MET di", bo={"name": "Bo Bell"}, cy={"email": "cy@example.com"})
    assert ids(graph, listed(graph, ["ada", "bo bell", "CY@example.com"])) == ["ada", "bo", "cy"]
    with pytest.raises(InputError, match="Unknown person 'adda'"):
        listed(graph, ["adda"])

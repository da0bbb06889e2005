import logging

import numpy as np
import pytest

from graphdb_app.base.times import day, to_seconds
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.presence import absences, has_left, listed, present, suggestible
from graphdb_app.facts.recency import Recency
from graphdb_app.facts.work import Work, find_skills
from graphdb_app.graph.people import fold_people
from graphdb_app.graph.selection import Selection
from graphdb_app.questions.dispatch import on_graph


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


def test_180_silent_days_mean_gone(build, caplog):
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


def test_one_persons_left_date_says_nothing_about_the_others(build):
    for left in ("2019-01-01", "2200-01-01"):
        graph = build("ada MET bo 2026-01-01; bo MET old 2020-01-01", zed={"left": left})
        assert here(graph) == ["ada", "bo", *["zed"] * (left > "2100")]


def test_only_what_someone_did_is_activity(build):
    graph = build(
        """ada MET bo 2024-01-01; cy MET bo 2024-01-01; di ASSIGNED_TO t1 2024-01-01; di ASSIGNED_TO t2 2024-01-01
        bo BUILT_ON ada 2025-06-01; bo REVIEWED cy 2025-06-01; cy ASKED_TO_REVIEW t2 2025-06-01""",
        t1={"done": "2024-01-02"},
        t2={"due": "2026-01-01"},
    )
    assert here(graph) == ["bo"]


def test_each_record_of_leaving_or_staying_outranks_activity(build):
    graph = build(
        "a MET b 2025-06-01; c MET d 2025-06-01; e MET f 2020-01-01; g MET h 2025-06-01",
        a={"employment": "left"},
        b={"deactivated": True},
        c={"roster": "left"},
        d={"roster": "present", "left": "2020-01-01"},
        e={"employment": "active"},
        g={"only_coauthor": True},
    )
    assert here(graph) == ["d", "e", "h"]
    assert here(graph.until(to_seconds("2025-07-01"))) == ["a", "b", "c", "d", "e", "h"]
    marks = absences(Work(fold_people(graph))).to_dict()
    assert marks == {"a": "left", "b": "left", "c": "left", "f": "gone", "g": "co-author only"}


def test_now_never_passes_today_however_many_events_claim_so(build):
    graph = build("ada MET bo 2020-01-01;" + "cy MET di 2220-01-01;" * 9)
    assert day(Recency.of(graph).now) == "2020-01-01"


def test_now_follows_the_selected_sources(build):
    graph = build(
        "ada ASSIGNED_TO t1 2020-01-01 origin=old; bo ASSIGNED_TO t2 2025-01-01 origin=new",
        t1={"done": "2020-01-01"},
        t2={"done": "2025-01-01"},
    )
    assert here(graph) == ["bo"]
    assert here(Selection(sources=["old"]).apply(graph, "all")) == ["ada"]


def test_a_newcomer_to_a_project_does_not_revive_its_old_members(build):
    graph = build("old WORKS_ON p1 2020-01-01; new WORKS_ON p1 2025-01-01")
    assert absences(Work(fold_people(graph))).to_dict() == {"old": "gone"}
    assert on_graph("rank")(fold_people(graph)).rows.attrs["absent"] == {"old": "gone"}


@pytest.mark.parametrize("seasonal", [True, False])
def test_silence_is_final_where_almost_nobody_returns_from_it(build, seasonal):
    """In both histories `quiet` was last seen 300 days ago. In one, people come back each summer."""
    months = [6] if seasonal else range(1, 13, 2)
    dates = [f"{year}-{month:02}-01" for year in range(2020, 2025) for month in months] + ["2025-03-01"]
    lines = [f"ada MET {name} {date}" for name in ("bo", "cy", "di") for date in dates]
    graph = build(";".join([*lines, "ada MET quiet 2024-05-05", "ada MET old 2020-01-01"]))
    assert ids(graph, suggestible(Work(graph))) == ["ada", "bo", "cy", "di", *["quiet"] * seasonal]
    suggested = on_graph("links")(graph, person="bo", method="adamic-adar").rows["target"]
    assert sorted(suggested) == ["cy", "di", *["quiet"] * seasonal]


def test_being_named_as_a_co_author_is_no_return(build):
    graph = build(
        """old ASSIGNED_TO t1 2020-01-01; paper COAUTHORED fellow 2020-01-01; paper COAUTHORED fellow 2025-01-01
        ada ASSIGNED_TO t2 2025-01-01; old ASSIGNED_TO t2 2025-01-01; ada COAUTHORED old 2025-01-01""",
        t2={"done": "2025-01-01"},
    )
    assert here(graph) == ["ada", "fellow", "paper"]

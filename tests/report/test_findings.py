"""The risks that the page leads with, and what it tells of each person."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import Selection
from graphdb_app.report import html, sections, trust
from graphdb_app.report.code_map import squarified
from graphdb_app.report.details import describe, places
from graphdb_app.report.findings import findings
from graphdb_app.report.study import Study
from graphdb_app.report.text import pieces
from tests.code.histories import history, usual
from tests.organisation.conftest import _build as build

LEFT = {"left": np.datetime64("2024-03-01")}


def of_code(graph):
    return Study(graph.with_nodes(~graph.labelled("File")), with_files=graph)


def by_kind(study):
    return {each.kind: each for each in reversed(findings(study))}


def told(study, id):
    """A person's panel as text, by title."""
    (entry,) = describe(study, [id])
    return {
        part["title"]: [
            "".join(each if isinstance(each, str) else each[1] for each in line) for line in part["lines"]
        ]
        for part in entry["parts"]
    }


def shared_code(days=60):
    """Four people know core/, which is most of the work."""
    return [(day, ("ada", "bo", "cy", "di")[day % 4], f"core/m{day % 7}.py") for day in range(days)]


def test_a_project_that_nobody_is_left_on_comes_first_with_a_successor(payroll):
    study = Study(payroll)
    first, *rest = findings(study)
    assert (first.kind, first.headline) == ("orphaned-project", "Nobody who knows Payroll is still here.")
    assert first.stake == "4 open tasks have nobody who knows the work, and 4 are overdue."
    assert first.evidence == (
        "Cy Quill had all its 10 tasks, and has left.",
        "Nobody who is here knows cobol.",
    )
    assert first.step.startswith("Ask Cy Fern to take over Payroll. Cy Fern works with Cy Quill")
    assert first.people == (("u2-0", "Cy Quill"), ("u2-1", "Cy Fern"))
    # Neither its skill nor its tasks are told of again, and three who share evenly are no risk.
    assert not [each for each in rest if "Payroll" in each.headline + each.stake or "cobol" in each.headline]
    assert not [each for each in rest if "rests on" in each.headline]
    listed = sections.projects(study)["rows"]
    assert (listed[0]["name"], listed[0]["bus_factor"], listed[0]["heir"]["name"]) == (
        "Payroll",
        0,
        "Cy Fern",
    )


def test_a_project_that_ended_long_ago_is_no_risk():
    old = [f"ada ASSIGNED_TO t{at} 2020-01-0{at}; t{at} PART_OF p1" for at in range(1, 7)]
    done = {f"t{at}": {"done": "2020-02-01"} for at in range(1, 7)}
    study = Study(build("\n".join([*old, "bo MET cy 2024-01-01"]), **done))
    assert findings(study) == [] and sections.projects(study)["dormant"] == "p1"


def test_code_that_one_person_or_nobody_knows():
    alone = [(day, "ada", "radio/r.py") for day in range(0, 60, 5)]
    orphaned = [(day, "eve", "tax/t.py") for day in range(20)]
    helped = [(59, "bo", "tax/t.py")]
    study = of_code(history([*shared_code(), *alone, *orphaned, *helped], eve=LEFT))
    first, second = findings(study)
    assert first.headline == "Nobody who is still here knows tax/ in shop."
    assert first.evidence == (
        "In tax/, eve made 20 of its 21 commits, the latest on 2024-01-20, and has left.",
    )
    assert first.step == "Ask bo to take over tax/. bo made 1 of its 21 commits on 2024-02-29."
    assert (
        second.headline == "Only ada knows radio/ in shop."
        and "with 12 commits in the last year" in second.stake
    )
    assert re.match(r"Pair (bo|cy|di) with ada on radio/\.", second.step)
    assert told(study, "ada")["What rests on them, and who could cover"][-1].startswith(
        "The code in radio/. To cover, ask"
    )
    assert told(study, "eve")["What they left behind"][0].startswith(
        "The code in tax/. To cover, ask bo, who made 1 of"
    )
    tiles = re.findall(r'<a class="([\w-]+)"[^>]*title="(\S+):', html.section(study, "code"))
    assert sorted(tiles) == [("one-person", "radio/"), ("orphaned", "tax/"), ("shared", "core/")]
    assert "93 commits" in html.page(replace(study, live=True), later=html.SECTIONS)


def test_visitors_and_trifles_are_no_findings():
    visitors = [(50 + at, f"guest{at}", f"port{at}/a.py port{at}/b.py port{at}/c.py") for at in range(3)]
    trifle = [(day, "ada", "tools/x.sh") for day in (1, 2, 3)]
    study = of_code(history([*shared_code(), *visitors, *trifle], guest0=LEFT))
    assert (study.folders.held < 2).sum() == 4 and findings(study) == []


def test_a_visitor_is_never_the_successor():
    solo = [(day, "ada", f"core/m{day % 3}.py") for day in range(900, 940)]
    visits = [
        (0, "bo", "core/m0.py"),
        (1, "bo", "core/m0.py"),
        (935, "bo", "core/m0.py"),
        (936, "cy", "core/m1.py"),
    ]
    (found,) = findings(of_code(history([*solo, *visits])))
    assert found.headline == "shop rests on ada alone."
    assert found.step == "Bring in someone to learn core/ from ada: nobody else commits regularly."


def test_a_repository_that_rests_on_one_person_is_told_of_once():
    found = findings(of_code(history(usual())))
    assert [each.headline for each in found if "ada" in each.headline] == ["shop rests on ada alone."]


def test_skills_that_open_work_needs():
    facts = """
        ada HAS_SKILL s1; eve HAS_SKILL s2; ada HAS_SKILL s3; ada HAS_SKILL s4; bo HAS_SKILL s4
        t1 REQUIRES s1; t2 REQUIRES s2; t3 REQUIRES s2; eve MET cy; ada MET bo
    """
    found = findings(Study(build(facts, eve={"left": "2020-01-01"})))
    assert [(each.headline, each.step.partition(".")[0]) for each in found] == [
        ("Nobody who is still here knows s2.", "Ask cy to take over s2"),
        ("Only ada knows s1.", "Pair bo with ada on s1"),
    ]


def test_late_work_a_cycle_and_what_a_leaver_left_open():
    facts = """
        t1 PART_OF p1; t2 PART_OF p1; t3 PART_OF p1; t2 DEPENDS_ON t1; ada ASSIGNED_TO t1; bo ASSIGNED_TO t2
        t4 PART_OF p2; t5 PART_OF p2; t4 DEPENDS_ON t5; t5 DEPENDS_ON t4; ada ASSIGNED_TO t4
        eve ASSIGNED_TO t6; eve OWNS c1; eve MET bo 2024-02-01; ada MET bo 2024-03-11
    """
    due = {"t1": {"due": "2024-03-01", "estimate": 9}, "t3": {"due": "2024-01-01", "estimate": 1}}
    found = by_kind(Study(build(facts, **due, eve={"left": "2024-02-02"})))
    assert found["late"].headline == "“t1” is 10 days late, and delays p1."  # not t3, which is later still
    assert found["late"].stake == "It is on the critical path, and it holds up 1 open task."
    assert found["late"].step.startswith("Agree on a new date for “t1” with ada, and tell bo.")
    assert found["cycle"].headline == "In p2, 2 open tasks wait for each other."
    assert found["stranded-work"].headline == "1 open task and 1 process are still with eve, who has left."
    assert found["stranded-work"].step.startswith("Ask bo to take over this work.")


@pytest.mark.parametrize("met", [False, True])
def test_teams_that_hand_work_over_should_talk(met):
    facts = (
        "t1 PART_OF p1; t2 PART_OF p1; t2 DEPENDS_ON t1; ada ASSIGNED_TO t1; bo ASSIGNED_TO t2; ada MET cy"
    )
    teams = {"ada": {"team": "Optics"}, "bo": {"team": "Sales"}}
    found = by_kind(Study(build(facts + "; ada MET bo" * met, **teams))).get("should-talk")
    assert found is None if met else found.headline == "Optics and Sales should talk."
    assert met or found.step == "Bring bo and ada together to agree on the handover of “t1”."


def test_ties_alone_show_the_overloaded_and_the_isolated():
    staff = [f"w{at:02}x" for at in range(30)]
    facts = [f"hub MET {each}" for each in staff] + [f"{staff[at - 1]} MET {staff[at]}" for at in range(30)]
    facts += [f"{each} MEMBER_OF g1" for each in ("hub", "new", *staff)]
    found = by_kind(Study(build("\n".join(facts))))
    assert found["overloaded"].headline == "hub has a part in 50% of all recent collaboration."
    assert found["isolated"].step == "Ask hub, of the same team, to check in with new."
    assert found.keys() == {"overloaded", "isolated"}


def test_a_period_forgets_no_knowledge():
    graph = history([*shared_code(), *((day, "ada", f"core/m{day % 7}.py") for day in range(60, 68))])
    period = of_code(Selection(since="2024-03-01").apply(graph, "all"))
    assert findings(period)[0].headline == "shop rests on ada alone."  # as if the others had never been
    assert "one-person-project" not in by_kind(replace(period, history=of_code(graph)))


def test_everyone_has_a_reason_and_cover_and_the_same_count_of_contacts(payroll):
    study = Study(payroll, live=True)
    leader = sections.key_people(study)[0]
    assert told(study, leader["id"])["Why they matter"][0][1:] == leader["reason"][1:] + "."
    assert study.ids[study.by_reliance[0]] == leader["id"]
    for id in study.ids[study.here][::9]:
        panel = told(study, id)
        assert (
            panel["Why they matter"]
            and " To cover, ask " in panel["What rests on them, and who could cover"][0]
        )
    panel = told(study, "u2-1")
    assert "Cy Quill (left)" in panel["Strongest ties"]
    contacts = sum("(left)" not in each for each in panel["Strongest ties"])
    assert f"as {contacts} contacts" in panel["Why they matter"][0]


@pytest.mark.parametrize("pseudonymous", [False, True])
def test_private_findings_and_code_name_nobody(payroll, pseudonymous):
    alone = [(day, "zq", "zq-own/zq.py") for day in range(0, 60, 3)]
    code = of_code(history([*shared_code(), *alone, *((day, "eve", "core/m1.py") for day in (1, 2, 3))]))
    for study in (code, Study(payroll)):
        study = study.pseudonymised() if pseudonymous else study.without_individuals()
        text = html.page(replace(study, live=True), later=html.SLOW) + repr(places(study))
        assert findings(study) or study.graph.size == payroll.size
        assert not re.search(
            r"zq|Quill|core/|cobol|Payroll|\bada\b", text + repr(describe(study, list(study.ids)))
        )
    assert findings(code.without_individuals())[0].headline == "In shop, 1 folder rests on one person."


@pytest.mark.parametrize("seed", range(12))
def test_any_part_of_a_graph_gives_whole_sentences(firm, seed):
    random = np.random.default_rng(seed)
    graph = firm if seed % 2 else history([*usual(), (9, "eve", "tax/t.py", "bo")], eve=LEFT)
    graph = graph.with_nodes(random.random(graph.size) < random.uniform(0.3, 1))
    graph = graph.with_events(random.random(len(graph.events)) < random.uniform(0.3, 1))
    study = replace(of_code(Graph(graph.nodes, graph.events, directed=seed % 3 == 0)), live=True)
    found = findings(study)
    assert [each.severity for each in found] == sorted((each.severity for each in found), reverse=True)
    for each in found:
        assert all(text.endswith(".") for text in (each.headline, each.stake, *each.evidence, each.step))
    text = html.page(study, later=html.SLOW) + repr([describe(study, list(study.ids)), places(study)])
    assert not re.search(r"\bnan\b|\bNone\b|\binf\b", text)


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict", "figures"),
    [
        (0.71, 0.38, "Better than", "in 7 of 10 past cases; asking the busiest gives 4 of 10."),
        (
            0.62,
            0.58,
            "Not clearly better than",
            "in 62 of 100 past cases; asking the busiest gives 58 of 100.",
        ),
        (0.5, 0.97, "Worse than", "in 50 of 100 past cases; asking the busiest gives 97 of 100."),
    ],
)
def test_a_backtest_gets_a_verdict(ours, theirs, verdict, figures):
    rows = [
        {"method": method, "metric": "hit@5", "value": value, "low": value - 0.05, "high": value + 0.05}
        for method, value in (("experts", ours), ("busiest-lately", theirs))
    ]
    found = trust.verdict(trust.CODE, rows, "experts")
    assert found["verdict"] == f"{verdict} asking the busiest." and found["figures"].endswith(figures)


def test_the_verdicts_come_from_the_real_backtests(firm):
    assert trust.backtests(Study(firm))[0]["title"] == trust.ASSIGN.title
    years = history([(7 * day, *change) for day, *change in usual(120)])
    (code, *_) = trust.backtests(of_code(years))
    assert code["title"] == trust.CODE.title and "in 100 of 100 past cases" in code["figures"]


def test_only_whole_names_become_links():
    links = [("1", "Ada"), ("2", "Ada Fern"), ("3", "7"), ("", "Bo")]
    assert pieces("Ada Fern, Adam, Bo, Ada/ and Ada: 7", links) == [
        ("2", "Ada Fern"),
        ", Adam, Bo, Ada/ and ",
        ("1", "Ada"),
        ": 7",
    ]


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=30))
def test_tiles_fill_their_box_in_proportion(sizes):
    sizes = -np.sort(-np.array(sizes))
    tiles = squarified(sizes, np.array([1, 2, 4, 3]))
    low, high = tiles[:, :2], tiles[:, :2] + tiles[:, 2:]
    assert tiles[:, 2:].prod(axis=1) == pytest.approx(12 * sizes / sizes.sum())
    assert (low > [1 - 1e-6, 2 - 1e-6]).all() and (high < [5 + 1e-6, 5 + 1e-6]).all()
    overlap = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(0).prod(axis=2)
    assert overlap.sum() == pytest.approx(12)

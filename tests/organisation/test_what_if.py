from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.questions.what_if.bus_factor import fewest

what_if = on_graph("what-if")

FRIENDS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=14)
FIRM = """
ada HAS_SKILL s1; ada HAS_SKILL s2; bo HAS_SKILL s2; old HAS_SKILL s1; old HAS_SKILL s2; cy HAS_SKILL s3
ada ASSIGNED_TO t1; ada ASSIGNED_TO t2; ada ASSIGNED_TO t3; cy ASSIGNED_TO t3; ada ASSIGNED_TO t4; old ASSIGNED_TO t4
t1 REQUIRES s2; t4 REQUIRES s3; t1 PART_OF p1; t2 PART_OF p1; t3 PART_OF p1; ada WORKS_ON p1
ada OWNS c1; ada OWNS c2; bo OWNS c2; t3 AFFECTS c1; ada OWNS r1; r1 THREATENS p1; ada OWNS r2
di REPORTS_TO ada; ada MET bo; ada MET cy; bo MET cy; ada MET old; cy MET ed; ada MET di; di MET old; old MET bo
"""


@pytest.fixture(scope="module")
def firm(build):
    return build(
        FIRM, old={"left": "2020-01-01"}, t2={"status": "done"}, r2={"status": "closed"}, p1={"lead": "ADA"}
    )


def test_what_a_departure_leaves_uncovered_and_who_takes_it(firm):
    rows = what_if(firm, leaves=["ada"]).rows
    assert list(zip(rows["kind"], rows["id"], rows["successor"], strict=True)) == [
        ("project", "p1", "cy"),
        ("process", "c1", "cy"),
        ("risk", "r1", "cy"),
        ("task", "t1", "bo"),
        ("task", "t4", "cy"),
        ("skill", "s1", "bo"),
        ("reports", "ada", "di"),
        ("group", "di", "cy"),
    ]
    assert "bo knows s2" in rows["reason"][3]


def test_leaving_together_exposes_what_neither_would_alone(firm):
    assert {"s2", "c2"} <= set(what_if(firm, leaves=["ada", "bo"]).rows["id"])
    assert what_if(firm, leaves=["bo"]).rows.empty


def test_successors_come_from_those_listed_and_have_not_left(firm):
    assert set(what_if(firm, leaves=["ada"], among=["bo", "old", "ada"]).rows["successor"].dropna()) == {"bo"}


def test_many_tasks_are_spread_over_equal_successors(build):
    tasks = "".join(f"ada ASSIGNED_TO t{n}; t{n} REQUIRES s1;" for n in range(4))
    rows = what_if(build(tasks + "bo HAS_SKILL s1; cy HAS_SKILL s1"), leaves=["ada"]).rows
    assert list(rows["successor"]) == ["bo", "cy", "bo", "cy"]


def test_one_old_task_is_no_cover_for_an_expert(build):
    work = "".join(f"ada ASSIGNED_TO t{n} 2020-06-01; t{n} REQUIRES s1;" for n in range(1, 20))
    done = {f"t{n}": {"done": "2020-06-01"} for n in range(20)}
    [row] = what_if(
        build(work + "bo ASSIGNED_TO t0; t0 REQUIRES s1", **done), leaves=["ada"]
    ).rows.itertuples()
    assert (row.kind, row.successor) == ("skill", "bo")
    assert "known only to ada (19 finished tasks)" in row.reason


@settings(max_examples=25)
@given(FRIENDS)
def test_who_is_cut_off_agrees_with_networkx(build, pairs):
    oracle = nx.Graph((f"no{a}", f"no{b}") for a, b in pairs)
    graph = build(";".join(f"{a} MET {b}" for a, b in oracle.edges))

    def pieces(leaver):
        rest = oracle.subgraph(nx.node_connected_component(oracle, leaver) - {leaver})
        return sorted(map(len, nx.connected_components(rest)))[:-1]

    rows = what_if(graph).rows
    cut = {id: int(reason.split()[-2]) for id, reason in zip(rows["id"], rows["reason"], strict=True)}
    assert cut == {each: sum(pieces(each)) for each in nx.articulation_points(oracle)}
    leaver = max(oracle, key=oracle.degree)
    reasons = what_if(graph, leaves=[leaver]).rows["reason"]
    assert sorted(int(each.split()[3][:-1]) if "group of" in each else 1 for each in reasons) == pieces(
        leaver
    )


def lost(holders, weights, leavers):
    return sum(weight for held, weight in zip(holders, weights, strict=True) if held <= set(leavers))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sets(st.integers(0, 7), min_size=1), st.integers(1, 4)), min_size=1, max_size=7))
def test_the_bus_factor_agrees_with_brute_force(build, skills):
    holders, weights = (
        [{f"no{each}" for each in held} for held, _ in skills],
        [weight for _, weight in skills],
    )
    facts = [f"{id} HAS_SKILL s{n}; {id} WORKS_ON p1" for n, held in enumerate(holders) for id in held]
    facts += [
        f"t{n}{k} REQUIRES s{n}; t{n}{k} PART_OF p1" for n, tasks in enumerate(weights) for k in range(tasks)
    ]
    [row] = what_if(build(";".join(facts))).rows.itertuples()
    everyone = set.union(*holders)
    subsets = (subset for size in range(1, 9) for subset in combinations(everyone, size))
    assert row.bus_factor == len(
        next(each for each in subsets if lost(holders, weights, each) > sum(weights) / 2)
    )
    assert len(row.people) == row.bus_factor
    assert lost(holders, weights, row.people) > sum(weights) / 2


def test_a_large_crew_gets_a_set_that_suffices():
    chance = np.random.default_rng(0)
    holders = [set(chance.integers(0, 200, chance.integers(1, 4)).tolist()) for _ in range(500)]
    person, part = np.array([(each, n) for n, held in enumerate(holders) for each in held]).T
    key = fewest(person, part, np.ones(500))
    assert lost(holders, [1] * 500, key) > 250 >= lost(holders, [1] * 500, key[:-1])


def test_projects_without_skills_without_tasks_or_without_anyone(build):
    graph = build(
        """ada ASSIGNED_TO t1; ada ASSIGNED_TO t2; bo ASSIGNED_TO t3; t1 PART_OF p1; t2 PART_OF p1; t3 PART_OF p1
        ada WORKS_ON p2; bo WORKS_ON p2; old ASSIGNED_TO t4; t4 PART_OF p3; p4""",
        old={"left": "2020-01-01"},
    )
    rows = what_if(graph).rows
    assert list(zip(rows["id"], rows["people"], strict=True)) == [
        ("p3", []),
        ("p1", ["ada"]),
        ("p2", ["ada", "bo"]),
    ]
    assert rows["reason"][1].startswith("without ada, 67% of its work")


def test_without_projects_rare_skills_are_shown(build):
    rows = what_if(build("ada HAS_SKILL s1; ada HAS_SKILL s2; bo HAS_SKILL s2; cy HAS_SKILL s2")).rows
    assert list(zip(rows["kind"], rows["id"], rows["people"], strict=True)) == [("skill", "s1", ["ada"])]


def test_what_cannot_be_asked(build, firm):
    with pytest.raises(Unanswerable, match="needs people"):
        what_if(build("t1 PART_OF p1"))
    with pytest.raises(InputError, match="Unknown person 'adda'"):
        what_if(firm, leaves=["adda"])
    with pytest.raises(InputError, match="needs --leaves"):
        what_if(firm, among=["bo"])

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from graphdb_app.algorithms.staffing import METHODS, forming
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.closeness import timeline
from graphdb_app.questions.dispatch import on_graph
from tests.staffing.graphs import at, build, history, skills, ties, value

evaluate_team = on_graph("evaluate-team")
team = on_graph("team")

MEMBERS = [("a", "WORKS_ON", "moon"), ("b", "WORKS_ON", "moon")]
OFFICE = [
    *MEMBERS,
    *ties("a-c b-c c-d d-e e-f f-g a-h"),
    *skills(a="maps", c="locks", g="locks", d="boats", f="maps boats", h="maps"),
]


def ids(graph, **options):
    return list(team(graph, **options).rows["id"])


@pytest.mark.parametrize("method", METHODS.methods)
def test_every_method_ranks_outsiders_on_a_small_undated_graph(method):
    rows = team(build(OFFICE), join="moon", method=method, top=0).rows
    assert set(rows["id"]) == set("cdefgh")
    assert list(rows["rank"]) == [1, 2, 3, 4, 5, 6]
    assert rows["score"].is_monotonic_decreasing
    assert rows["id"][0] in "ch"
    assert "knows a and b (2 meetings)" in rows.set_index("id")["reason"]["c"]
    assert "knows c, who knows a" in rows.set_index("id")["reason"]["d"]


def test_ppr_is_personalised_pagerank():
    karate = nx.Graph(nx.karate_club_graph().edges)
    graph = build([(str(one), "MET", str(other)) for one, other in karate.edges])
    expected = nx.pagerank(karate, personalization={0: 1, 9: 1}, tol=1e-12, max_iter=1000)
    rows = team(graph, members=["0", "9"], method="ppr", top=0).rows
    assert list(rows["score"]) == pytest.approx([expected[int(id)] for id in rows["id"]], abs=1e-6)
    assert len(rows) == 32


def test_exclusions_load_size_and_leaving_are_respected():
    busy = build([*OFFICE, *(("c", "ASSIGNED_TO", f"t{number}") for number in range(10))], left={"h": 0})
    free, loaded = (
        team(each, join="moon", method="ppr").rows.set_index("id") for each in (build(OFFICE), busy)
    )
    assert (loaded["load"]["c"], loaded["score"]["c"]) == (10, pytest.approx(free["score"]["c"] / 2))
    assert set(ids(busy, join="moon", max_load=9, exclude=["d"])) == set("efg")
    assert ids(busy, join="moon", among=["e", "h"]) == ["e"]
    assert len(ids(busy, join="moon", size=5)) == 3
    assert ids(busy, join="moon", skills=["locks"]) == ["c", "g"]
    with pytest.raises(InputError, match="2 people already"):
        team(busy, join="moon", size=2)


def test_silence_counts_as_gone_when_nobody_has_a_leaving_date():
    assert ids(build([("a", "MET", "old", 0), ("a", "MET", "new", 400)]), members=["a"]) == ["new"]


@pytest.mark.parametrize(
    ("quarrel", "options"),
    [
        (("a", "RATED", "g", 0, -9), {}),
        (("a", "RATED", "g", 0, -9), {"unweighted": True}),
        (("g", "COMPLAINED", "a"), {"adverse": ["complained"]}),
    ],
)
def test_an_adverse_tie_is_flagged_and_is_no_closeness(quarrel, options):
    ask = {"members": ["a"], "method": "ppr", **options}
    without = team(build([*OFFICE, ("a", "MET", "b", 0)]), **ask).rows.set_index("id")
    rows = team(build([*OFFICE, ("a", "MET", "b", 0), quarrel, ("a", "MET", "g")]), **ask).rows.set_index(
        "id"
    )
    assert rows["score"].to_dict() == pytest.approx(without["score"].to_dict())
    assert list(rows.index[rows["adverse"]]) == ["g"]
    assert rows["reason"]["g"].startswith("ADVERSE TIE with a")


def test_a_team_is_formed_from_those_who_are_close():
    graph = build(OFFICE)
    assert set(ids(graph, skills=["locks", "map"], exclude=["a"])) == {"f", "g"}
    answer = team(graph, skills=["locks", "boats"], members=["a"])
    assert set(answer.rows["id"]) == {"a", "c", "d"}
    assert answer.details["cost"] == pytest.approx(3)
    assert len(ids(graph, skills=["locks", "boats"], size=4)) == 4
    with pytest.raises(InputError, match="Raise --size"):
        team(graph, skills=["locks", "boats"], size=1)


def test_a_formed_team_avoids_a_quarrel_or_else_flags_it():
    graph = build([*ties("a-x x-b x-y y-c"), ("a", "RATED", "b", 0, -1), *skills(a="one", b="two", c="two")])
    assert set(ids(graph, skills=["one", "two"])) == {"a", "c"}
    assert team(graph, skills=["one", "two"], exclude=["c"]).rows["adverse"].all()


def test_skills_come_from_finished_tasks_and_what_nobody_has_is_reported(caplog):
    tasks = [(person, "ASSIGNED_TO", task) for person, task in (("e", "t1"), ("b", "t2"))]
    graph = build(
        [*OFFICE, *tasks, ("t1", "REQUIRES", "kites"), ("t2", "REQUIRES", "rope")], status={"t1": "done"}
    )
    answer = team(graph, skills=["kites", "rope"])
    assert list(answer.rows["reason"]) == ["covers kites (finished 1 task needing kites)"]
    assert answer.details["uncovered"] == ["rope"]
    assert "rope, so that is NOT covered" in caplog.text


def test_a_project_without_members_is_staffed_from_its_tasks():
    graph = build([*OFFICE, ("t", "PART_OF", "sun"), ("t", "REQUIRES", "maps"), ("t", "REQUIRES", "boats")])
    assert ids(graph, join="sun") == ["f"]


def cheapest_and_found(seed, people, wanted, holding, size=None):
    random = np.random.default_rng(seed)
    network = nx.connected_watts_strogatz_graph(people, 4, 0.2, seed=seed)
    nx.set_edge_attributes(network, {edge: random.uniform(1, 2) for edge in network.edges}, "weight")
    holders = [random.choice(people, holding, replace=False) for _ in range(wanted)]
    apart = dict(nx.all_pairs_dijkstra_path_length(network))

    def cost(members):
        pairs = nx.Graph((a, b, {"weight": apart[a][b]}) for a, b in itertools.combinations(members, 2))
        return nx.minimum_spanning_tree(pairs).size("weight")

    covers = [
        each for each in set(map(frozenset, itertools.product(*holders))) if len(each) <= (size or wanted)
    ]
    lengths, none = nx.to_scipy_sparse_array(network, range(people)), sparse.csr_array((people, people))
    found = forming.form(lengths, holders, np.zeros(people), none, size)
    if found:
        assert all(set(each) & set(found.members) for each in holders)
        assert found.cost == pytest.approx(cost(found.members))
    return min(map(cost, covers), default=None), found and found.cost


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.integers(1, 4), st.sampled_from([None, 2, 3]))
def test_the_formed_team_is_the_cheapest_of_all(seed, wanted, size):
    cheapest, found = cheapest_and_found(seed, 25, wanted, 4, size)
    assert found == pytest.approx(cheapest)


def test_the_search_stays_within_a_tenth_of_the_optimum_when_it_must_cut_corners(monkeypatch):
    monkeypatch.setattr(forming, "BEAM_EFFORT", 0)
    monkeypatch.setattr(forming, "SEARCH_EFFORT", 16 * 480)
    for seed in range(4):
        cheapest, found = cheapest_and_found(seed, 120, 4, 6)
        assert found <= 1.1 * cheapest


def test_a_replacement_has_the_skills_and_knows_those_who_stay():
    rows = team(build([*OFFICE, *ties("b-h")]), join="moon", replace="a").rows
    assert list(rows["id"][:2]) == ["h", "f"]
    assert rows["reason"][0] == "matches 100% of a's skills (maps); knows b (1 meeting)"
    assert not {"a", "b"} & set(rows["id"])
    assert ids(build(ties("a-b a-c b-c c-d")), replace="a")[-1] == "d"


def test_data_that_cannot_answer_says_what_is_missing():
    people = build(ties("a-b b-c"))
    with pytest.raises(Unanswerable, match="no skills"):
        team(people, skills=["x"])
    with pytest.raises(Unanswerable, match="no projects"):
        team(people, join="x")
    with pytest.raises(Unanswerable, match="nothing to test"):
        evaluate_team(people)
    with pytest.raises(InputError, match="Nearest: 'moon'"):
        team(build(OFFICE), join="mon")


@pytest.mark.parametrize("method", METHODS.methods)
def test_what_comes_after_the_cut_changes_no_prediction(method):
    def predictions(graph):
        past = timeline(graph).until(at(149.5))
        members = past.now.teams(np.flatnonzero(graph.nodes["id"] == "area04"))
        return METHODS.bind(method)(past).score(members)

    expected = predictions(history(days=200))
    assert np.ptp(expected) > 0
    assert predictions(history(days=250, random_from=150, future="z")) == pytest.approx(expected, abs=1e-5)


def test_habits_are_found_and_nothing_beats_chance_without_them():
    ask = {"cuts": [at(200)], "days": 200}
    habitual = evaluate_team(history(days=400), methods=["auto"], **ask)
    assert value(habitual, "auto", "recall@10", "low") > value(habitual, "popularity", "recall@10", "high")
    graph = history(days=400, random_from=0)
    period = timeline(graph).period(at(200), at(400))
    chance = np.mean(10 / (period.scene.here.sum() - np.diff(period.teams.indptr)))
    random = evaluate_team(graph, **ask).query("metric == 'recall@10'")
    assert len(random) == len(METHODS.methods)
    standard_error = (random["high"] - random["low"]) / 4
    assert (random["value"] < chance + 3 * standard_error).all()

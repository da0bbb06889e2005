import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import logsumexp

from graphdb_app.algorithms.staffing import assigning, balancing, choice
from graphdb_app.base.parallel import threads
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.questions.assign.records import TaskRecords
from graphdb_app.questions.dispatch import on_graph
from tests.staffing.graphs import at, build, history, skills, ties, value

assign = on_graph("assign")
evaluate_assign = on_graph("evaluate-assign")
experts = on_graph("experts")


def office(*more, left=None, backlog=1):
    done = {"t1": ("ada", "Tune the laser", "lasers"), "t2": ("ada", "Align laser mirrors", "lasers")}
    done |= {"t3": ("bo", "Send invoices", "billing"), "t4": ("cy", "Write C++ bindings", "code")}
    facts = [*skills(di="lasers"), *more]
    for day, (task, (person, _, skill)) in enumerate(done.items()):
        facts += [(person, "ASSIGNED_TO", task, day), (task, "REQUIRES", skill, day)]
    waiting = [f"w{number}" for number in range(backlog)]
    facts += [(task, "REQUIRES", "lasers", 5) for task in waiting]
    return build(
        facts,
        name={task: title for task, (_, title, _) in done.items()}
        | dict.fromkeys(waiting, "Clean the laser"),
        status=dict.fromkeys(done, "done"),
        created={task: day for day, task in enumerate(done)},
        **({"left": left} if left else {}),
    )


def test_the_backlog_goes_to_whoever_did_such_work_with_the_facts_as_reason():
    rows = assign(office()).rows
    assert rows[["task", "person", "rank"]].to_numpy().tolist()[:2] == [["w0", "ada", 1], ["w0", "di", 2]]
    assert "took 2 tasks needing lasers, the latest on 2020-09-14" in rows["reason"][0]
    assert '"Tune the laser"' in rows["reason"][0]
    assert rows["reason"][1] == "lists lasers as a skill"


def test_a_new_task_is_matched_by_its_title_or_a_skill_that_it_names():
    assert assign(office(), title="send more INVOICES").rows["person"][0] == "bo"
    assert assign(office(*skills(ed="welding")), title="Some welding").rows["person"][0] == "ed"
    assert assign(office(), skills=["bill"]).rows["person"][0] == "bo"
    assert not assign(office(), title="Anything").stored


def test_titles_that_only_look_alike_are_not_called_similar():
    rows = assign(office(), title="Turn the wheel", top=0).rows
    assert rows["reason"].str.startswith("nothing like this task").all()


def test_a_task_is_no_evidence_for_itself():
    rows = assign(office(), task="t3", top=0).rows.set_index("person")
    assert rows["reason"]["bo"] == "has this task already; nothing like this task on record"


def test_whoever_took_what_a_task_depends_on_is_favoured():
    rows = assign(office(("x", "DEPENDS_ON", "t4")), task="x").rows
    assert (rows["person"][0], rows["reason"][0]) == ("cy", "took the related task t4")


def test_leavers_and_those_ruled_out_are_never_suggested():
    assert "ada" not in set(assign(office(left={"ada": 4}), top=0).rows["person"])
    assert set(assign(office(), top=0, exclude=["ada"], among=["ada", "bo"]).rows["person"]) == {"bo"}
    with pytest.raises(Unanswerable, match="nobody"):
        assign(office(), exclude=["bo"], among=["bo"])


def test_balancing_counts_the_load_that_people_have_and_names_what_is_left(caplog):
    rows = assign(office(("ada", "ASSIGNED_TO", "busy"), backlog=9), cap=2).rows
    assert rows["person"].value_counts().to_dict() == {"ada": 1, "bo": 2, "cy": 2, "di": 2}
    assert rows["task"].is_unique
    assert "picked over ada to spread the load" in rows.set_index("person")["reason"]["di"].iloc[0]
    assert all(task in caplog.text for task in {f"w{n}" for n in range(9)} - set(rows["task"]))


def test_balancing_reaches_beyond_a_full_shortlist():
    crowd = skills(**{f"p{number}": "lasers" for number in range(70)})
    assert assign(office(*crowd, backlog=60), cap=1).rows["person"].nunique() == 60


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(1, 5), st.integers(1, 3))
def test_the_balanced_plan_is_the_best_of_all_plans(seed, tasks, cap):
    random = np.random.default_rng(seed)
    chances, load = random.dirichlet(np.ones(3), tasks), random.integers(3, size=3)

    def cost(plan):
        total, held = 0.0, load.copy()
        for task, person in enumerate(plan):
            if person < 0:
                total += balancing.UNPLACED
                continue
            total += 1 - np.log(chances[task, person]) + balancing.CROWDING * held[person]
            total += np.inf if held[person] >= cap else 0
            held[person] += 1
        return total

    found = balancing.balanced(np.tile(np.arange(3), (tasks, 1)), chances, load, cap)
    assert cost(found) == pytest.approx(
        min(map(cost, itertools.product(range(-1, 3), repeat=tasks))), abs=0.01
    )


def test_no_backlog_needs_no_model_and_clears_old_suggestions(monkeypatch):
    monkeypatch.delattr(TaskRecords, "ledger")
    answer = assign(office(backlog=0))
    assert answer.rows.empty
    assert answer.stored[0].rows.empty


def test_data_that_cannot_answer_says_what_to_load():
    people = build(ties("a-b"))
    with pytest.raises(Unanswerable, match="no tasks"):
        assign(people)
    with pytest.raises(Unanswerable, match="who does what"):
        assign(people, title="x")
    with pytest.raises(Unanswerable, match="no skills or tasks"):
        experts(people, text="x")
    with pytest.raises(Unanswerable, match="`created`"):
        evaluate_assign(office())
    with pytest.raises(InputError, match="not both"):
        assign(office(), task="t1", title="x")


def test_the_fit_is_the_optimum_that_a_general_solver_finds():
    random = np.random.default_rng(0)
    features, offered = random.normal(size=(80, 5, 3)), random.random((80, 5)) < 0.8
    offered[:, 0], prior = True, np.array([5.0, 0, -5])

    def loss(weights):
        logits = np.where(offered, features @ weights, -np.inf)
        return (logsumexp(logits, axis=1) - logits[:, 0]).sum() + ((weights - prior) ** 2).sum()

    picked = np.tile(np.arange(5) == 0, (80, 1))
    found = choice.fit(choice.Choices(features, offered, picked), prior, 2.0)
    assert found == pytest.approx(minimize(loss, np.zeros(3)).x, abs=1e-4)


def test_what_comes_after_the_cut_changes_no_prediction():
    def predictions(graph):
        source = TaskRecords(Work(graph))
        records = source.records(source.ledger)
        weights, taught = assigning.train(records, at(299.5), [7])
        assert taught > 100
        skill, project = (np.flatnonzero(graph.nodes["id"] == id) for id in ("area04", "project1"))
        wanted = source.new_task(records.ledger, "Mend part4 part4z", skill, project)
        lists = assigning.Moment(records, at(299.5)).shortlists(wanted, np.array([-1]))
        return dict(zip(graph.nodes["id"][lists.people[0]], lists.probabilities(weights)[0], strict=True))

    expected = predictions(history(days=300))
    assert predictions(history(days=450, random_from=300, future="z")) == pytest.approx(expected, abs=1e-6)


def test_habits_are_found_and_nothing_beats_chance_without_them():
    chance = sum(1 / rank for rank in range(1, 11)) / 60
    habitual = evaluate_assign(history(), cuts=[at(400)], days=200)
    assert value(habitual, "auto", "mrr@10", "low") > 4 * chance
    random = evaluate_assign(history(random_from=0), cuts=[at(400)], days=200).query("metric == 'mrr@10'")
    assert len(random) == 4
    assert (random["low"] < chance).all()


def test_row_order_and_threads_change_nothing():
    graph = history(days=150)
    shuffled = Graph.build(graph.nodes, graph.events.sample(frac=1, random_state=0))
    with threads(1):
        one = assign(graph, title="Mend part3")
    with threads(3):
        assert assign(shuffled, title="Mend part3").rows.equals(one.rows)
    assert {row["method"] for row in one.details["backtest"]} >= {"auto", "similar-titles"}


def test_experts_are_found_by_skill_or_by_title():
    rows = experts(office(), text="LASER").rows
    assert set(rows["id"]) == {"ada", "di"}
    assert rows.set_index("id")["reason"].to_dict() == {
        "ada": "finished 2 tasks in lasers, the latest on 2020-09-14",
        "di": "lists lasers as a skill",
    }
    assert list(experts(office(), text="c++").rows["id"]) == ["cy"]
    assert list(experts(office(), text="mirror align").rows["id"]) == ["ada"]
    assert list(experts(office(*skills(ed="app:ui/forms")), text="app/ui").rows["id"]) == ["ed"]
    with pytest.raises(InputError, match="Nearest: 'billing'"):
        experts(office(), text="biling")


def test_recent_experts_come_first_and_those_who_left_are_only_named(caplog):
    facts = [(person, "ASSIGNED_TO", person + "1", day) for person, day in (("old", 0), ("new", 100))]
    facts += [(person + "1", "REQUIRES", "maps") for person in ("old", "new")]
    graph = build(facts, done={"old1": 0, "new1": 100})
    assert list(experts(graph, text="maps").rows["id"]) == ["new", "old"]
    with caplog.at_level("INFO"):
        assert experts(office(left={"bo": 4}), text="billing").rows.empty
    assert "gone: bo" in caplog.text

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from graphdb_app.algorithms.classifiers import METHODS
from graphdb_app.algorithms.classifiers.neural import options_for
from graphdb_app.algorithms.neural import ENCODERS, supervised
from graphdb_app.errors import InputError
from graphdb_app.evaluation import classify as testing
from graphdb_app.graph.core import Graph
from graphdb_app.questions.classify import answer as question
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import blocks
from tests.staffing.graphs import build, ties, value

evaluate_labels = on_graph("evaluate-labels")
classify = on_graph("classify")
evaluate_classify = on_graph("evaluate-classify")

QUICK = {"epochs": 25, "hidden": 16, "rate": 0.03, "dropout": 0.1}
BLOCKS = blocks(3, 40, 0.25, 0.02)
BLOCK = np.repeat(np.arange(3), 40)
SHOWN = np.arange(120) % 2 == 0


@pytest.fixture(autouse=True)
def one_round(monkeypatch):
    monkeypatch.setattr(question, "ENOUGH_FOR_A_NETWORK", 1)


def having(**properties):
    return Graph(BLOCKS.nodes.drop(columns="class").assign(**properties), BLOCKS.events)


@pytest.mark.parametrize(
    "method, settings",
    [(name, {}) for name in ENCODERS]
    + [("gcn", {"sampler": name, "batch": 30, "fanout": 3}) for name in ("neighbours", "layers", "clusters")]
    + [("gcn", {"pretrain": name, "pretrain_epochs": 5}) for name in ("mask", "context")],
)
def test_every_network_learns_the_blocks(method, settings):
    said = METHODS.bind(method, QUICK | settings)(BLOCKS, np.where(SHOWN, BLOCK, -1))
    assert said.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert (said.argmax(axis=1) == BLOCK)[~SHOWN].mean() > 0.8


@pytest.mark.parametrize("pretrain", ["mask", "context"])
def test_fine_tuning_starts_from_the_pretrained_weights(pretrain):
    def weights(epochs):
        options = options_for(
            "gcn", {"hidden": 4, "epochs": 1, "dropout": 0, "pretrain": pretrain, "pretrain_epochs": epochs}
        )
        return supervised.fit(BLOCKS, np.where(np.arange(120) % 20, -1, BLOCK), options)[
            "weights.encoder.layers.0.conv.lin.weight"
        ]

    assert np.abs(weights(20) - weights(1)).max() > 0.05  # one step moves a weight by 0.01 at most


@pytest.mark.parametrize(
    "facts", [[*ties("a-b b-c c-d e-e"), ("d", "RATED", "a", 0, -5)], ties("a-a b-b c-c d-d e-e")]
)
@pytest.mark.parametrize("method", ENCODERS)
def test_five_people_with_loners_or_a_bad_rating_get_an_answer(method, facts):
    graph = build(facts, role={"a": "Cook", "b": "cook ", "c": "Pilot"})
    rows = classify(graph, target="ROLE", method=method, settings={"epochs": 1, "hidden": 8}).rows
    assert set(rows["id"]) == {"d", "e"}
    assert set(rows["value"]) <= {"Cook", "Pilot"}
    assert rows["probability"].between(0.5, 0.95).all()


def test_nothing_beats_chance_on_random_values():
    team = np.random.default_rng(0).choice(list("ABC"), 120)
    rows = evaluate_classify(having(team=team), target="team", methods=["graphsage"], settings={"epochs": 10})
    assert value(rows, "graphsage epochs=10", "accuracy") < 0.45


def test_a_node_gets_each_of_its_classes():
    site = np.where(np.arange(120) % 4 < 2, "north", "south")
    truth = [
        ["ABC"[block], *["Remote"] * (where == "north")] for block, where in zip(BLOCK, site, strict=True)
    ]
    graph = having(site=site, tags=pd.Series(truth).where(SHOWN))
    answer = classify(graph, target="tags", method="graphsage", settings=QUICK | {"epochs": 60}, top=0)
    stored = answer.stored[0].rows
    assert (
        np.mean(
            [
                set(said) == set(truth[int(id)])
                for id, said in zip(stored["id"], stored["predicted_tags"], strict=True)
            ]
        )
        > 0.85
    )
    assert len(answer.rows) == stored["predicted_tags_probability"].str.len().sum() > 80
    assert answer.rows.query("value == 'Remote'")["reason"].str.contains("site north").mean() > 0.9
    backtest = pd.DataFrame(answer.details["backtest"])
    assert value(backtest, "graphsage", "micro-f1") > value(backtest, "constant", "micro-f1") + 0.2


def test_micro_f1_is_scikit_learns():
    given, truth = np.random.default_rng(0).random((2, 50, 6)) < 0.3
    assert testing._micro_f1(given, truth * 1.0).mean() == pytest.approx(
        f1_score(truth, given, average="micro")
    )


def test_the_datas_own_split_is_followed():
    split = np.tile(["train", "Val", "test", "test"], 30)
    honest = having(split=split, team=BLOCK)
    lying = having(split=split, team=np.where(split == "train", BLOCK, (BLOCK + 1) % 3))
    vectors = {"true": BLOCKS.nodes[["id"]].join(pd.DataFrame(np.eye(3)[BLOCK]))}
    for graph, expected in ((honest, 1), (lying, 0)):
        rows = evaluate_labels(graph, target="team", methods=["fastrp"], vectors=vectors, split=True)
        assert value(rows, "true", "micro-f1") == expected
    rows = evaluate_classify(honest, target="team", methods=["gcn"], settings=QUICK, split=True)
    assert rows["value"][0] > 0.85
    assert (
        value(
            evaluate_classify(lying, target="team", methods=["neighbours"], split=True),
            "neighbours",
            "accuracy",
        )
        < 0.15
    )
    with pytest.raises(InputError, match="--split needs"):
        evaluate_classify(BLOCKS, target="class", split=True)


def projects(count=12, people=30):
    """In each project, the hub leads and a member with a task builds. Who they are differs from one to the next."""
    random, facts, roles = np.random.default_rng(0), [], {}
    for number in range(count):
        project = f"j{number:02}"
        lead, *others = (f"p{each}" for each in random.choice(people, 6, replace=False))
        for person, role in zip(
            [lead, *others], ["lead", "builder", "builder", "guest", "guest", "guest"], strict=True
        ):
            roles[person, project] = role
            facts.append((person, "WORKS_ON", project))
            for task in range({"lead": 4, "builder": 1, "guest": 0}[role]):
                name = f"{project}{person}-{task}"
                facts += [(person, "ASSIGNED_TO", name), (name, "PART_OF", project)]
    graph = build(facts)
    ids = graph.nodes["id"].to_numpy()
    given = [
        roles.get(pair) if pair[1] != "j00" else None
        for pair in zip(ids[graph.source], ids[graph.target], strict=True)
    ]
    return replace(graph, events=graph.events.assign(role=given)), roles


def test_roles_are_predicted_within_a_project_that_training_never_saw(monkeypatch):
    (graph, roles), seen, fit = projects(), [], supervised.features.fit
    monkeypatch.setattr(
        supervised.features,
        "fit",
        lambda graph, *rest: seen.append(set(graph.nodes["_group"])) or fit(graph, *rest),
    )
    answer = classify(graph, target="role", per="project", method="graphsage", settings=QUICK)
    assert {(row.id, row.project): row.value for row in answer.rows.itertuples()} == {
        pair: role for pair, role in roles.items() if pair[1] == "j00"
    }
    tested, final = seen
    assert tested < final == set(range(1, 12))
    assert (answer.stored[0].type, answer.stored[0].target_label) == ("PREDICTED_ROLE", "Project")


def test_a_persons_own_value_is_hidden_in_all_their_projects():
    graph, _ = projects(20, 30)
    people = graph.nodes["id"][graph.labelled("Person")]
    own = {"badge": people, "role": pd.Series(np.random.default_rng(0).choice(list("AB"), len(people)))}
    graph = Graph(graph.nodes.assign(**own), graph.events.drop(columns="role"))
    rows = evaluate_classify(graph, target="role", per="project", methods=["properties"], labelled=0.8)
    assert value(rows, "properties", "accuracy") < 0.7


def test_what_a_network_cannot_do_is_refused():
    with pytest.raises(InputError, match="cannot predict a number"):
        classify(having(age=np.arange(120.0)), target="age", method="gcn")
    with pytest.raises(InputError, match="Unknown property 'team'"):
        classify(having(team=BLOCK), target="team", method="gcn", settings={"properties": "team"})
    with pytest.raises(InputError, match="only one group"):
        classify(having(site=BLOCK, team=pd.Series(SHOWN * 1).where(BLOCK == 0)), target="team", per="site")

"""Saved networks in a workspace, on a real server."""

import time

import numpy as np
import pytest
from safetensors import safe_open

from graphdb_app import Workspace
from graphdb_app.algorithms.neural import training
from graphdb_app.base.models import NetworkRequest
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.questions.classify import answer as classify
from tests.embeddings.graphs import blocks

SET = "set = { epochs = 20, hidden = 16, rate = 0.03 }"
CONFIG = f"""
[[analysis]]
run = "embed"
method = "graphsage"
dim = 8
{SET}

[[analysis]]
run = "classify"
target = "role"
method = "gcn"
{SET}
"""


@pytest.fixture
def trainings(monkeypatch):
    calls, train = [], training.train
    monkeypatch.setattr(classify, "ENOUGH_FOR_A_NETWORK", 1)
    monkeypatch.setattr(training, "train", lambda *arguments: calls.append(1) or train(*arguments))
    return calls


def saved(workspace):
    return {file.name: file.read_bytes() for file in workspace.files.models.glob("*-stored.*.safetensors")}


def test_sync_places_newcomers_without_training_and_forget_trains_anew(
    workspace, load, cli, cypher, trainings
):
    graph = blocks(2, 15, 0.6, 0.02)
    people = "id,role,hobby\n" + "".join(
        f"p{n},{'Cook' if n < 15 else 'Pilot'},{'zorbing' * (n < 2)}\n" for n in range(30)
    )
    mail = "source,target\n" + "".join(
        f"p{a},p{b}\n" for a, b in zip(graph.source, graph.target, strict=True)
    )
    load(people=people, mail=mail)
    workspace.load(workspace.folder / "people.csv", keep=["hobby"])
    (workspace.folder / "graphdb.toml").write_text(CONFIG)
    workspace.sync()
    first = saved(workspace)
    assert len(first) == 2 and all(b"zorbing" in content for content in first.values())
    for name in first:
        with safe_open(workspace.folder / ".graphdb/models" / name, "numpy") as file:
            assert "encoding" in file.metadata()

    load(people=people + "new,,\n", mail=mail + "new,p20\nnew,p21\nnew,p22\n")
    options = (
        "--method",
        "graphsage",
        "--dim",
        8,
        "--set",
        "epochs=20",
        "--set",
        "hidden=16",
        "--set",
        "rate=0.03",
    )
    assert "new" in set(cli(workspace, "embed", *options, "--format", "json").rows["id"])
    trainings.clear()
    assert workspace.sync()["state"].tolist()[1:] == ["done", "done"]
    assert not trainings and saved(workspace) == first
    assert cypher("MATCH (p {id: 'new'}) RETURN p.predicted_role AS role") == [{"role": "Pilot"}]
    assert all(int(id[1:]) >= 15 for id in workspace.similar("new", top=3)["id"])

    workspace.forget("p0")
    assert trainings and len(saved(workspace)) == 2
    assert not any(
        b"zorbing" in file.read_bytes() for file in (workspace.folder / ".graphdb/models").iterdir()
    )


def test_when_a_saved_network_is_trained_anew(tmp_path):
    workspace = Workspace(tmp_path)

    def trains(data, size=10, suits=True, in_sync=True, **common):
        trained = []
        store = SavedModels(workspace.files, repr(common), storing=True, in_sync=in_sync)
        request = NetworkRequest("embed", "settings", lambda: data, size, lambda model: suits)
        store.network(request, lambda: trained.append(1) or {"w": np.ones(1)})
        return bool(trained)

    assert trains("a") and not trains("a", in_sync=False) and not trains("b", size=20)
    assert trains("b", in_sync=False), "a command by hand answers from this very graph"
    assert trains("c", size=21) and trains("d", size=21, suits=False) and trains("d", until="2020-01-01")
    assert not trains("e", size=21)
    (workspace.folder / "graphdb.toml").write_text('retrain_after = "1s"')
    time.sleep(1)
    assert trains("e", size=21) and not trains("e", size=21)
    for file in (workspace.folder / ".graphdb/models").iterdir():
        file.write_bytes(file.read_bytes()[:-3])
    assert trains("e", size=21)


def test_roles_on_memberships_are_read_predicted_and_stored(workspace, load, cli, cypher):
    rows, work = ["source,target,type,target_label,Role"], ["source,target"]
    for project in range(6):
        lead, *others = (f"p{project}{k}" for k in range(4))
        known = project > 0
        rows += [f"{lead},j{project},WORKS_ON,Project,{'lead;reviewer' * known}"]
        rows += [f"{each},j{project},WORKS_ON,Project,{'builder' * known}" for each in others]
        work += [f"{lead},{each}" for each in others]
    load(members="\n".join(rows), mail="\n".join(work))
    options = (
        "--target",
        "role",
        "--per",
        "project",
        "--method",
        "graphsage",
        "--set",
        "epochs=25",
        "--set",
        "dropout=0",
    )
    found = cli(workspace, "classify", *options, "--write", "--format", "json").rows
    expected = [
        ("p00", "lead"),
        ("p00", "reviewer"),
        ("p01", "builder"),
        ("p02", "builder"),
        ("p03", "builder"),
    ]
    assert sorted(zip(found["id"], found["value"], strict=True)) == expected
    stored = cypher("MATCH (p)-[r:PREDICTED_ROLE]->(:Project {id: 'j0'}) RETURN p.id AS id, r.value AS value")
    assert sorted((row["id"], row["value"]) for row in stored) == expected
    refused = cli(workspace, "classify", *options, "--device", "cuda:999")
    assert refused.status == 2 and "--device cpu" in refused.err

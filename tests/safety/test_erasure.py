"""`forget`, `unload` and retention reach everything that was written."""

import json
from datetime import date, timedelta

import pandas as pd
import pytest

from graphdb_app import InputError, Workspace
from graphdb_app.sync import job

CONFIG = 'report = "page.html"\n' + "".join(
    f'[[analysis]]\nrun = "{run}"\n' for run in ("rank", "stakeholders", "what-if", "assign")
)
MENTION = """id,title,project,assignee,status,created,notes
t6,Plan for Quirinus Zanzibar,Borealis,p3,open,2026-12-05,ask quirinus.zanzibar@example.com
"""


def holders(workspace, word):
    """The graph, and each file of the workspace, that holds the word."""
    graph = workspace.query("MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN n, r")
    found = ["graph"] * (word in json.dumps(graph.to_numpy().tolist(), default=str).lower())
    for file in sorted(workspace.folder.rglob("*")):
        if file.is_file() and file.stat().st_size:
            content = (
                pd.read_parquet(file).to_csv().encode() if file.suffix == ".parquet" else file.read_bytes()
            )
            if word.encode() in content.lower().replace(b"\0", b""):
                found.append(file.relative_to(workspace.folder).as_posix())
    return found


def test_forget_leaves_the_name_only_in_the_files_that_it_lists(tmp_path, files, configure):
    for name, text in {**files, "more tasks": MENTION}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    with Workspace(tmp_path, environment={}) as workspace:
        try:
            configure(workspace, CONFIG)
            workspace.load(*tmp_path.glob("*.csv"))
            workspace.sync()
            workspace.experts("billing", write=True)
            workspace.team(replace="Quirinus Zanzibar", write=True)
            workspace.export(tmp_path / "old.graphml")
            assert {"graph", "page.html"} < set(holders(workspace, "zanzibar"))

            listed = workspace.forget("quirinus.zanzibar@example.com")["may still hold them"].tolist()
            assert holders(workspace, "zanzibar") == ["more tasks.csv", "old.graphml", "people.csv"]
            assert listed == [
                "edges.csv",
                "more tasks.csv",
                "people.csv",
                "tasks.csv",
                str(tmp_path / "old.graphml"),
            ]
            assert workspace.query("experts")["id"].tolist() == ["p3", "p2"]
            assert "Kim Fern" in (tmp_path / "page.html").read_text()
        finally:
            workspace.db_stop()


def test_forget_lists_a_source_that_is_named_after_the_person(workspace, files):
    people, theirs = workspace.folder / "people.csv", workspace.folder / "Quirinus_Zanzibar-notes.csv"
    people.write_text(files["people"])
    theirs.write_text("source,target\np2,p3\n")
    workspace.load(people, theirs)

    notes = dict(workspace.forget("quirinus.zanzibar@example.com").to_numpy())
    assert "named after them" in notes[theirs.name] and "never changed" in notes[people.name]

    workspace.unload(theirs)
    workspace.load(theirs.rename(theirs.with_name("notes.csv")))
    assert holders(workspace, "zanzibar") == ["people.csv"]


def test_a_forget_that_fails_changes_nothing(firm, address, tmp_path_factory, cypher):
    firm.rank(write=True)
    before = cypher("MATCH (n) RETURN n ORDER BY n.id")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    with Workspace(elsewhere, address=address) as other, pytest.raises(InputError, match="another workspace"):
        other.forget("p4")
    assert cypher("MATCH (n) RETURN n ORDER BY n.id") == before and not list(elsewhere.rglob("*.json"))


def test_unload_takes_names_out_of_reasons_snapshots_and_the_page(firm, configure):
    configure(firm, CONFIG)
    firm.sync()
    firm.unload("people.csv")
    assert holders(firm, "zanzibar") == ["people.csv"]
    assert len(firm.query("top-people")) == 6 and not (firm.status(check=True)["section"] == "problem").any()
    firm.unload("edges.csv", "tasks.csv")
    assert holders(firm, "borealis") == ["tasks.csv"]


def test_an_erasure_that_was_cut_short_is_finished_by_the_next_sync(firm, configure, monkeypatch):
    configure(firm, CONFIG)
    firm.sync()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(job.Job, "refresh", lambda self: 1 / 0)
        firm.unload("people.csv")
    assert "page.html" in holders(firm, "zanzibar")
    firm.sync()
    assert holders(firm, "zanzibar") == ["people.csv"]


def test_retention_reaches_saved_tables_snapshots_and_models(workspace, load, configure):
    lately, rank = date.today() - timedelta(days=3), '[[analysis]]\nrun = "rank"\n'
    configure(workspace, rank)
    edges = f"source,target,time\nida,jon,{lately}\njon,kim,{lately}\nida,ancient.one,2015-01-01\n"
    load(edges=edges)
    workspace.sync()
    workspace.links()
    (model := workspace.files.models / "learned-from-old-events").touch()

    (workspace.folder / "edges.csv").write_text(f"{edges}ida,kim,{lately}\n")
    configure(workspace, f'retention = "1y"\n{rank}')
    workspace.sync()
    assert holders(workspace, "ancient") == ["edges.csv"] and not model.exists()
    assert workspace.changes().query("change == 'new tie'")[["id", "other_id"]].to_numpy().tolist() == [
        ["ida", "kim"]
    ]

    model.touch()
    workspace.sync()
    assert model.exists(), "nothing more has expired"

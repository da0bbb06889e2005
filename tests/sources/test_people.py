"""One person across sources; and none, once forgotten."""

import pandas as pd
import pytest

from graphdb_app.base.tables import Tables, no_edges
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading


def with_export(catalog, name, *people, ties=()):
    edges = pd.DataFrame(list(ties), columns=["source", "target"], dtype="str").assign(
        source_label="Person", target_label="Person", type="MET", weight=1.0, time=1.0, record=name
    )
    tables = Tables({"Person": pd.DataFrame(list(people))}, edges if ties else no_edges())
    return catalog.with_reading(name, Reading("export", tables), False, SourceOptions())


def test_an_address_joins_and_a_first_name_does_not(folder, nodes, edges):
    catalog = folder.read(people="id,name,email\np1,Ada Quill,Ada@Example.com\np2,Bo Ek,\n")
    catalog = with_export(
        catalog,
        "chat",
        {"id": "slack:1", "name": "ada", "email": "ada@example.com", "login": "aq"},
        {"id": "slack:2", "name": "Bo"},
        ties=[("slack:1", "slack:2"), ("slack:1", "slack:unknown")],
    )
    assert set(nodes(catalog)) == {"p1", "p2", "slack:2"}
    assert nodes(catalog)["p1"] == {
        "name": "Ada Quill",
        "email": "Ada@Example.com",
        "login": "aq",
        "aliases": ["slack:1"],
    }
    assert edges(catalog) == ["p1 MET slack:2"]
    assert catalog.built.matched == {"Person": 1}


def test_a_shared_mailbox_joins_nobody(folder, nodes):
    catalog = folder.read(
        people="id,name,email\n1,Ada,hr@example.com\n2,Bo,hr@example.com\n3,Cy,n/a\n4,Di,n/a\n"
    )
    assert len(nodes(catalog)) == 4
    assert catalog.built.shared_addresses == ["hr@example.com"]


def test_aliases_merge_and_removing_them_undoes_it(folder, nodes, edges):
    folder.write("aliases.csv", "alias,id\nquill,ADA@example.com\nold,quill\nSam Lee,p3\n")
    files = {
        "people": "id,name,email\np1,Ada,ada@example.com\np2,Sam Lee,\np3,Sam Lee,\n",
        "edges": "source,target\nold,p2\nquill,p1\n",
        "tasks": "id,assignee\nt,Sam Lee\n",
    }
    merged = folder.read(**files)
    assert edges(merged) == ["p1 INTERACTED p2", "p3 ASSIGNED_TO t"]
    assert nodes(merged)["p1"]["aliases"] == ["old", "quill"]
    (folder.path / "aliases.csv").unlink()
    apart = folder.read(**files)
    assert edges(apart) == ["old INTERACTED p2", "quill INTERACTED p1"]
    assert apart.digest != merged.digest


def test_duplicates_are_sure_only_when_nobody_else_fits(folder, nodes):
    catalog = folder.read(
        people="id,name\np1,Ada Quill\np2,Sam Lee\np3,Sam Lee\np4,Bo Ek\n",
        staff="id,name,role\n=x1,Quill Adá,dev\n",
    )
    catalog = with_export(
        catalog,
        "jira",
        {"id": "jira:2", "name": "Sam Lee"},
    )
    catalog = with_export(
        catalog, "hub", {"id": "github:bek", "login": "bek"}, {"id": "github:zed", "login": "Zed"}
    )
    catalog = with_export(catalog, "repo", {"id": "mail:z", "email": "12+zed@users.noreply.github.com"})
    found = catalog.duplicates
    assert found[["id", "alias", "sure"]].to_numpy().tolist() == [
        ["=x1", "p1", True],
        ["p2", "jira:2", False],
        ["p3", "jira:2", False],
        ["p4", "github:bek", False],
    ]
    catalog.save()
    assert saved.read_index(folder.path).duplicates == 1
    catalog.with_aliases(found[found["sure"]][["alias", "id"]].itertuples(index=False, name=None)).save()
    assert "\np1,'=x1" in (folder.path / "aliases.csv").read_text()
    assert nodes(folder.open())["=x1"]["aliases"] == ["p1"]
    assert folder.open().probable_duplicates == 0


def test_a_chain_of_evidence_never_joins_two_rows_of_one_table(folder):
    catalog = folder.read(people="id,name,email\np1,Ada Quill,\np2,Bo Ek,\n")
    catalog = with_export(
        catalog, "mail", {"id": "mail:x", "emails": ["ada.quill@example.com", "bo.ek@example.com"]}
    )
    assert catalog.duplicates["sure"].tolist() == [False, False]


@pytest.fixture
def forgotten(folder):
    folder.write("aliases.csv", "alias,id\nquilly,e1234\nb,p2\n")
    folder.write(
        "people.csv",
        "id,name,email,manager,Buddy\ne1234,Ada Quill,ada@example.com,,\np2,Bo,,e1234,Ada Quill\n",
    )
    folder.write("projects.csv", 'id,lead,members\nh,"Quill, Ada",p2\n')
    folder.write("mail.csv", "source,target\nADA@example.com,p2\nquilly,p2\np2,p3\n")
    folder.load(".")
    folder.open().forgetting("e1234").save()
    return folder


def test_forgetting_leaves_no_trace_in_the_workspace(forgotten, edges):
    home = saved.home(forgotten.path)
    kept = [pd.read_parquet(each).to_csv() for each in home.glob("*.parquet")]
    kept += [(home / saved.INDEX).read_text(), (forgotten.path / "aliases.csv").read_text()]
    assert not [word for word in ("e1234", "ada@", "quill") if word in "".join(kept).lower()]
    assert edges(forgotten.open()) == ["p2 INTERACTED p3", "p2 WORKS_ON h"]
    assert forgotten.open().aliases == (("b", "p2"),)


def test_the_forgotten_stay_out_under_new_ids_but_namesakes_load(forgotten, nodes, edges):
    catalog = with_export(
        forgotten.load("."),
        "chat",
        {"id": "slack:1", "email": "Ada@example.com"},
        {"id": "slack:2", "name": "Ada Quill"},
        ties=[("slack:1", "slack:2")],
    )
    assert set(nodes(catalog)) == {"p2", "p3", "slack:2"}
    assert edges(catalog) == ["p2 INTERACTED p3", "p2 WORKS_ON h"]


def test_forgetting_spares_those_who_share_a_mailbox(folder, nodes):
    folder.read(people="id,name,email\n1,Ada,hr@example.com\n2,Bo,hr@example.com\n").forgetting("1").save()
    assert set(nodes(folder.load("people.csv"))) == {"2"}


def test_adding_aliases_keeps_the_notes_beside_the_others(folder):
    path = folder.write("aliases.csv", "ID;Alias;Why\np1;quill;her old login\n")
    folder.open().with_aliases([("bek", "p2")]).save()
    assert path.read_text() == "alias,id,Why\nquill,p1,her old login\nbek,p2,\n"

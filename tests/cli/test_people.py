"""The roster through the command line, and what happens to the nodes of merged people."""

import pytest

from tests.exports.repositories import commit, repository

OLD, NEW, BO = "mail:old@one.example", "mail:new@two.example", "mail:bo@one.example"


@pytest.fixture
def kiln(workspace):
    authors = ("Ada Quill <old@one.example>", "Bo <bo@one.example>", "Release Bot <r@one.example>")
    commits = (commit(each, "work", "oven/a.py") for each in (*authors, "Ada Quill <new@two.example>"))
    workspace.load(repository(workspace.folder / "kiln", *commits))
    return workspace


def test_everyone_is_listed_and_can_be_marked(kiln, cli):
    rows = cli(kiln, "people", "list", "--format", "json").rows
    assert list(rows) == ["id", "name", "status", "last_active", "aliases", "reason"]
    assert rows[["name", "status", "aliases"]].to_numpy().tolist() == [
        ["Bo", "present", []],
        ["Ada Quill", "present", [OLD]],
        ["Release Bot", "bot", []],
    ]
    marked = cli(kiln, "people", "mark", "old@one.example", "left", "--format", "json").rows
    assert marked[["id", "status", "reason"]].to_numpy().tolist() == [[NEW, "left", "marked as left"]]
    assert kiln.experts("oven")["id"].tolist() == [BO]
    assert "Ada Quill (left)" in kiln.rank().attrs["notes"][-1]
    assert kiln.people_mark("Release Bot", "person")["status"].tolist() == ["present"]
    assert kiln.people_mark("Ada Quill", "bot")["status"].tolist() == ["bot"]
    assert "Ada Quill" not in kiln.rank()["name"].tolist()


def test_a_merge_keeps_all_that_users_attached(kiln, cypher):
    assert sorted(kiln.people_split(OLD)["id"]) == [NEW, OLD]
    cypher(
        """MATCH (old {id: $old})-[work:ASSIGNED_TO]->(), (new {id: $new}), (bo {id: $bo})
        SET old:Mentor, old.desk = 'a', new.desk = 'b', old.tea = 'green', work.note = 'first'
        CREATE (bo)-[:THANKED {times_: 2}]->(old), (old)-[:WON]->(:Prize)""",
        old=OLD,
        new=NEW,
        bo=BO,
    )
    assert kiln.people_merge(NEW, OLD)["id"].tolist() == [NEW]
    [found] = cypher(
        """MATCH (:Person {id: $bo})-[thanks:THANKED]->(ada:Mentor)-[:WON]->(:Prize)
        RETURN properties(ada) AS ada, thanks.times_ AS thanks,
               COLLECT { MATCH (ada)-[work:ASSIGNED_TO]->() RETURN work.note ORDER BY work.note } AS notes""",
        bo=BO,
    )
    assert (found["thanks"], found["notes"]) == (2, ["first", None])
    assert found["ada"].items() >= {"id": NEW, "desk": "b", f"desk ({OLD})": "a", "tea": "green"}.items()
    assert not cypher("MATCH (n {id: $old}) RETURN n", old=OLD)


def test_forget_asks_about_what_only_a_name_joined(kiln, cli, cypher):
    (kiln.folder / "graphdb.toml").write_text("analysis = []\n")
    refused = cli(kiln, "forget", "old@one.example")
    assert refused.status == 2
    assert NEW in refused.err
    assert "--no-by-name" in refused.err
    assert cli(kiln, "forget", "old@one.example", "--no-by-name").status == 0
    rows = cypher("MATCH (p:Person) RETURN p.id AS id, p.aliases AS aliases ORDER BY id")
    assert rows == [{"id": BO, "aliases": None}, {"id": NEW, "aliases": None}]

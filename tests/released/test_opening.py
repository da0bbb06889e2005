"""What release 0.1.0 stored (commit 42f2667; database 1, tables 1) opens whole.

Its workspace loaded invented tables, a Jira export and a git repository, synced, forgot p4, stored `experts lasers` and
`team --join Apollo`, and was given `desk`, `budget` and `WON` by a user's Cypher. Then it was backed up.
"""

import tarfile
from pathlib import Path

import pytest

from graphdb_app import Workspace

HERE = Path(__file__).parent


@pytest.fixture(params=["workspace", "backup"])
def released(request, tmp_path):
    with tarfile.open(HERE / "workspace-0.1.0.tar.xz") as archive:
        wanted = [each for each in archive if request.param == "workspace" or ".graphdb" not in each.name]
        archive.extractall(tmp_path, wanted, filter="tar")
    with Workspace(tmp_path) as workspace:
        try:
            if request.param == "backup":
                workspace.db_restore(HERE / "backup-0.1.0.zip")
            yield workspace
        finally:
            workspace.db_stop()


def check_whole(workspace):
    def values(statement):
        return sorted(workspace.query(statement).iloc[:, 0])

    assert values("MATCH (t:Task) RETURN count(t)") == [11]
    assert values("MATCH (p:Person) RETURN DISTINCT p.name") == [
        *("Ada Quill", "Bo Finch", "Cy Marsh", "Eve Lark", "Fay Wren", "Gil Reed", "Hal Moss", "Ivy Stone")
    ]
    assert values("MATCH (p:Person {id: 'p1'}) RETURN p.`Favourite tea`") == ["green"]
    assert values("MATCH ()-[r:INTERACTED]->() UNWIND r.note AS note RETURN note") == ["lunch"]
    assert values("MATCH (:Person {id: 'p3'})-[:INTERACTED]-(other) RETURN other.id") == ["p2", "p6"]
    assert values("MATCH (p:Person {desk: 'by the window'})-[:WON]->(:Prize) RETURN p.name") == [
        *("Ada Quill", "Ivy Stone", "Ivy Stone")
    ]
    assert values("MATCH (:Task)-[:PART_OF]->(j:Project {budget: 7}) RETURN count(*)") == [5]
    assert values("MATCH (p:Person)-[:EXPERT_IN]->() RETURN p.id") == ["p1", "p2", "p5"]
    assert values("MATCH ()-[:SUGGESTED_FOR]->(j) RETURN DISTINCT j.id") == ["Apollo"]
    assert len(workspace.similar("p1", top=3)) == 3


def test_it_opens_syncs_and_loads_again_with_nothing_lost(released):
    check_whole(released)
    assert "failed" not in set(released.sync()["state"])
    check_whole(released)
    assert released.query("MATCH (j:Project {budget: 7}) RETURN j.id").to_numpy().tolist() == [
        ["git:git.example.com/red/backend/api"]
    ]
    [ivy] = released.people_list().query("name == 'Ivy Stone'").to_dict("records")
    assert len(released.query("MATCH (p:Person {name: 'Ivy Stone'}) RETURN p.id")) == 1
    assert released.query("MATCH (n) WHERE n.id IS NOT NULL AND n.desk IS NOT NULL RETURN n.id").size == 2
    assert len(released.rank(start=ivy["aliases"])) and len(released.stakeholders("github:backend/api"))
    released.load()
    check_whole(released)

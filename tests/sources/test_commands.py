"""`load`, `unload`, `init` and `people duplicates`, on the real server."""

import networkx as nx
import pandas as pd
import pytest

from graphdb_app import Workspace
from graphdb_app.errors import InputError


@pytest.fixture
def people(cypher):
    return lambda: [row["id"] for row in cypher("MATCH (p:Person) RETURN p.id AS id ORDER BY id")]


def test_a_dry_run_gives_the_same_summary_and_writes_nothing(workspace, cli, people):
    (workspace.folder / "people.csv").write_text("id,manager,salary\na,b,1\nb,NULL,2\n")
    (workspace.folder / "mail.csv").write_text("source,target\na,b\na,b\n")
    dry = cli(workspace, "load", workspace.folder, "--dry-run", "--format", "json").rows
    assert people() == []
    assert not (workspace.folder / ".graphdb").exists()
    pd.testing.assert_frame_equal(cli(workspace, "load", workspace.folder, "--format", "json").rows, dry)
    assert dry.to_numpy().tolist() == [
        ["source", "mail.csv", 2, "edge list, added"],
        ["columns", "mail.csv", 2, "source, target"],
        ["source", "people.csv", 4, "people table, added"],
        ["columns", "people.csv", 2, "id, manager"],
        ["skipped", "people.csv", 1, "columns that may be personal: salary. To store one: --keep salary"],
        ["nodes", "Person", 2, ""],
        ["relationships", "INTERACTED", 1, "2 events"],
        ["relationships", "REPORTS_TO", 1, ""],
        ["matched", "Person", 2, "in more than one source"],
        ["skipped", "NULL", 1, "placeholders"],
    ]
    assert "nothing changed" in cli(workspace, "load").err


def test_a_bad_file_leaves_everything_as_it_was(workspace, load, cli, people):
    load(people="id\na\n")
    (workspace.folder / "people.csv").write_text("id\nb\n")
    (workspace.folder / "tasks.csv").write_text("id,due\nt,01/02/2024\n")
    outcome = cli(workspace, "load", workspace.folder)
    assert (outcome.status, people()) == (2, ["a"])
    assert "tasks.csv, row 2, column 'due'" in outcome.err
    assert cli(workspace, "load", workspace.folder, "--date-order", "dmy").status == 0
    assert people() == ["b"]


def test_unload_takes_out_one_source_even_another_workspaces(workspace, load, address, tmp_path, people):
    load(one="source,target\na,b\n", two="source,target\nb,c\n")
    workspace.unload("one.csv")
    assert people() == ["b", "c"]
    with Workspace(tmp_path / "other", address=address) as other:
        other.unload("two.csv")
    assert people() == []


def test_frames_and_graphs(workspace, cypher, people):
    staff = pd.DataFrame({"id": [1, 2], "manager": [None, 1], "left": pd.to_datetime([None, "2024-03-01"])})
    workspace.load({"people": staff}, nx.Graph([(2, 3)]))
    assert people() == ["1", "2", "3"]
    assert cypher("MATCH (p)-[:REPORTS_TO]->(m) RETURN toString(date(p.left)) AS left, m.id AS boss") == [
        {"left": "2024-03-01", "boss": "1"}
    ]
    workspace.unload("NetworkX graph")
    workspace.load({"people": staff.head(1)})
    assert people() == ["1"]
    with pytest.raises(InputError, match="not a list"):
        workspace.load([1, 2])


def test_accepting_duplicates_and_undoing_it(workspace, load, cli, people):
    load(people="id,name\np1,Ada Quill\n", staff='id,name\ns1,"Quill, Ada"\n')
    assert cli(workspace, "people", "duplicates", "--format", "json").rows["sure"].tolist() == [True]
    assert people() == ["p1", "s1"]
    assert cli(workspace, "people", "duplicates", "--accept").status == 0
    assert people() == ["p1"]
    (workspace.folder / "aliases.csv").write_text("alias,id\n")
    workspace.load()
    assert people() == ["p1", "s1"]


def test_init_drafts_a_configuration_that_loads(workspace, cli, cypher):
    (workspace.folder / "hr.csv").write_text('Employee ID,Reports to,Salary,"a ""b""\nc"\n1,,5,x\n2,1,6,y\n')
    (workspace.folder / "pairs.csv").write_text("Mentor,Mentee\n1,2\n")
    assert cli(workspace, "init", workspace.folder).status == 0
    file = workspace.folder / "graphdb.toml"
    recognised, _, other = file.read_text().partition("remove the # signs.\n")
    file.write_text(recognised + "\n" + other.replace("\n# ", "\n").removeprefix("# "))
    edited = file.read_text()
    assert cli(workspace, "init", workspace.folder).status == 0
    assert file.read_text() == edited
    assert cli(workspace, "load").status == 0
    assert cypher("MATCH (a:Person)-[r]->() RETURN type(r) AS type, a.Salary AS pay ORDER BY type") == [
        {"type": "INTERACTED", "pay": None},
        {"type": "REPORTS_TO", "pay": None},
    ]


def test_init_without_paths_maps_a_database_of_ones_own(workspace, cypher, cli):
    assert cli(workspace, "init").status == 2
    cypher("CREATE (:Employee {badge: 'a'})-[:KNOWS]->(:Employee {badge: 'b'})")
    assert cli(workspace, "init").status == 0
    assert sorted(cli(workspace, "rank", "--format", "json").rows["id"]) == ["a", "b"]
    assert "has a mapping already" in cli(workspace, "init").err

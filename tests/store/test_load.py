from datetime import UTC, datetime

import pandas as pd
import pytest

from graphdb_app import GraphdbError, InputError, Workspace

PEOPLE = "id,name,role\nada,Ada,lead\nbo,Bo,\ncy,Cy,tester\n"
MAIL = "source,target,type,time\nada,bo,emailed,200\nada,bo,emailed,100\nbo,cy,emailed,300\n"


def everything(cypher):
    nodes = cypher(
        "MATCH (n:!_GraphdbLock) RETURN elementId(n) AS at, labels(n) AS labels, properties(n) AS is ORDER BY at"
    )
    return nodes, cypher("MATCH ()-[r]->() RETURN elementId(r) AS at, properties(r) AS is ORDER BY at")


def test_a_pair_has_one_relationship_with_its_events(load, cypher):
    load(mail=MAIL)
    [row] = cypher("MATCH (:Person {id: 'ada'})-[r:EMAILED]->() RETURN r.weight, r.times, r.sources")
    assert row == {"r.weight": 2, "r.times": [100, 200], "r.sources": ["mail.csv", "mail.csv"]}


def test_loading_again_changes_nothing(load, cypher):
    load(people=PEOPLE, mail=MAIL)
    before = everything(cypher)
    load(
        people=PEOPLE,
        mail="source,target,type,time\nbo,cy,emailed,300\nada,bo,emailed,100\nada,bo,emailed,200\n",
    )
    after = everything(cypher)
    assert [n for n in before[0] if "loaded" not in n["is"]] == [
        n for n in after[0] if "loaded" not in n["is"]
    ]
    assert before[1] == after[1]


def test_a_changed_source_replaces_what_it_gave_and_nothing_else(load, cypher):
    load(people=PEOPLE, mail=MAIL, chat="source,target,type\nada,bo,emailed\ncy,di,chatted\n")
    load(people="id,name\nada,Ada L\nbo,Bo\n", mail="source,target,type,time\nada,bo,emailed,100\n")
    ties = cypher("MATCH (a)-[r]->(b) RETURN a.id + b.id AS pair, r.weight AS weight ORDER BY pair")
    assert ties == [{"pair": "adabo", "weight": 2}, {"pair": "cydi", "weight": 1}]
    people = cypher("MATCH (p:Person) RETURN [p.id, p.name, p.role] AS row ORDER BY p.id")
    assert [each["row"] for each in people] == [
        ["ada", "Ada L", None],
        ["bo", "Bo", None],
        ["cy", None, None],
        ["di", None, None],
    ]


def test_what_users_added_survives_reloading_unloading_and_cleaning(workspace, load, cypher):
    cypher("CREATE (:Person {id: 'cy', name: 'Mine'}), (:Note {text: 'unrelated'})")
    load(people=PEOPLE + "di,Di,\ned,Ed,\n", mail=MAIL)
    cypher("MATCH (p {id: 'bo'}) SET p.role = 'set by hand'")
    cypher("MATCH ({id: 'ada'})-[r]->() SET r.note = 'keep'")
    cypher("MATCH (p {id: 'di'}), (n:Note) CREATE (p)-[:WROTE]->(n)")
    load(
        people=PEOPLE.replace("bo,Bo,", "bo,Bob,from the file") + "di,Di,\ned,Ed,\n",
        mail=MAIL + "ada,bo,emailed,400\n",
    )
    assert cypher("MATCH ({id: 'ada'})-[r]->(p) RETURN r.weight, r.note, p.name, p.role") == [
        {"r.weight": 3, "r.note": "keep", "p.name": "Bob", "p.role": "set by hand"}
    ]
    workspace.rank(write=True)
    workspace.clean()
    workspace.unload("people.csv", "mail.csv")
    assert {row["p"]["id"]: row["p"] for row in cypher("MATCH (p:Person) RETURN p")} == {
        "ada": {"id": "ada"},
        "bo": {"id": "bo", "role": "set by hand"},
        "cy": {"id": "cy", "name": "Mine"},
        "di": {"id": "di"},
    }
    kept = cypher("MATCH ()-[r]->() RETURN type(r) AS type, r.note AS note, r.weight AS weight ORDER BY type")
    assert kept == [
        {"type": "EMAILED", "note": "keep", "weight": 0},
        {"type": "WROTE", "note": None, "weight": None},
    ]
    load(mail=MAIL)
    assert cypher("MATCH ({id: 'ada'})-[r]->() RETURN r.weight, r.note") == [
        {"r.weight": 2, "r.note": "keep"}
    ]


@pytest.mark.parametrize(
    "name", ["a b", 'it\'s "so"', "x`y", "x\\u0060) DETACH DELETE n //", "{{key}}", "a\\b"]
)
def test_awkward_names_stay_exactly_that_text(workspace, cypher, name):
    ids = ["007", "1e5", "NA", name]
    pd.DataFrame({"id": ids, name: name}).to_csv(workspace.folder / "nodes.csv", index=False)
    pd.DataFrame({"source": ids[:3], "target": name}).to_csv(workspace.folder / "edges.csv", index=False)
    workspace.load(workspace.folder / "nodes.csv", workspace.folder / "edges.csv", label=name)
    assert workspace.rank(write=True, property=name + "!", top=1)[["id", "label"]].values.tolist() == [
        [name, name]
    ]
    stored = cypher(
        "MATCH (n) WHERE labels(n) = [$name] AND n[$name] = $name AND n[$name + '!'] > 0 RETURN n.id",
        name=name,
    )
    assert sorted(row["n.id"] for row in stored) == sorted(ids)


def test_dates_and_further_columns_make_the_round_trip(workspace, load, cypher):
    load(
        tasks="id,title,assignee,created,estimate\nt1,Plan,ada,2024-03-12T14:05:00Z,2.5\nt2,Do,bo,,\n",
        mail="source,target,weight,size\nada,bo,2,10\nada,bo,0.5,\n",
    )
    created = datetime(2024, 3, 12, 14, 5, tzinfo=UTC)
    assert cypher(
        "MATCH (t:Task) WHERE t.created = datetime($t) RETURN t.estimate", t=created.isoformat()
    ) == [{"t.estimate": 2.5}]
    graph = workspace.reading(lambda session: session.pull(columns=["size"]))
    assert graph.nodes.set_index("id").loc["t1", ["name", "created"]].tolist() == ["Plan", created]
    mail = graph.events[graph.typed("INTERACTED")]
    assert mail[["weight", "size"]].fillna(-1).values.tolist() == [[0.5, -1], [2, 10]]
    assert graph.span == (created.timestamp(), created.timestamp())


def test_bad_input_leaves_the_database_as_it_was(load, cypher):
    load(people=PEOPLE)
    before = everything(cypher)
    with pytest.raises(InputError, match=r"mail\.csv.*3"):
        load(people=PEOPLE + "di,Di,\n", mail="source,target,time\nada,bo,100\nbo,cy,soon\n")
    assert everything(cypher) == before


def test_another_workspace_refuses_to_load_rather_than_remove_sources(
    load, address, cypher, tmp_path_factory
):
    load(mail=MAIL)
    folder = tmp_path_factory.mktemp("other")
    (folder / "people.csv").write_text(PEOPLE)
    with Workspace(folder, address=address) as other, pytest.raises(InputError, match=r"holds mail\.csv"):
        other.load(folder / "people.csv")
    assert len(cypher("MATCH ()-[r:EMAILED]->() RETURN r")) == 2


def test_a_newer_format_is_refused(workspace, load, cypher):
    load(mail=MAIL)
    cypher("MATCH (state:_GraphdbState) SET state.format = 99")
    workspace.close()
    with pytest.raises(GraphdbError, match="newer graphdb-app"):
        workspace.rank()


def test_a_networkx_graph_goes_out_and_comes_back(workspace, load):
    load(people=PEOPLE, mail=MAIL, tasks="id,title,assignee,created\nada,Same id as a person,bo,2024-03-12\n")
    before, exported = workspace.graph(), workspace.to_networkx(directed=True)
    assert (exported.number_of_edges("Person:ada", "bo"), exported.nodes["bo"]["name"]) == (2, "Bo")
    workspace.unload("people.csv", "mail.csv", "tasks.csv")
    workspace.load(exported)
    pd.testing.assert_frame_equal(workspace.graph().events, before.events)
    pd.testing.assert_frame_equal(workspace.graph().nodes, before.nodes)

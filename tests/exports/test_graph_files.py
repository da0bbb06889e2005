import gzip
import math
from datetime import date

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.errors import InputError
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems import from_networkx
from tests.exports.helpers import nodes, read, recognised, utc, write

MAY_6 = utc("2024-05-06").timestamp()


def edges(reading, *columns):
    table = reading.tables.edges[["source", "target", *columns]].astype(object)
    return [tuple(row) for row in table.where(table.notna(), None).to_numpy()]


def test_gexf(tmp_path):
    text = """<gexf xmlns="http://www.gexf.net/1.1draft"><graph defaultedgetype="directed" timeformat="date">
    <attributes class="node"><attribute id="0" title="grade" type="integer"><default>1</default></attribute>
      <attribute id="1" title="node_label" type="string"/><attribute id="2" title="node_id" type="string"/>
      <attribute id="3" title="tags" type="liststring"/></attributes>
    <attributes class="edge"><attribute id="0" title="weight" type="float"/></attributes>
    <nodes><node id="007" label="Ada"><attvalues><attvalue for="0" value="3"/>
        <attvalue for="3" value="[a, b]"/></attvalues></node>
      <node id="n1" label="Fire"><attvalues><attvalue for="1" value="Task"/><attvalue for="2" value="007"/>
      </attvalues></node></nodes>
    <edges><edge source="007" target="n1" type="undirected" weight="0"/>
      <edge source="007" target="NA" kind="knows" start="2024-05-06"/>
      <edge source="NA" target="007"><attvalues><attvalue for="0" value="2" start="2024-05-06"/>
        <attvalue for="0" value="5" start="2024-05-07"/></attvalues></edge></edges></graph></gexf>"""
    reading = read(write(tmp_path / "a.gexf", text), "gexf")
    assert nodes(reading, "Person") == {"007": {"name": "Ada", "grade": 3, "tags": ["a", "b"]}, "NA": {}}
    assert nodes(reading, "Task") == {"007": {"name": "Fire", "grade": 1}}
    assert edges(reading, "target_label", "type", "weight", "time") == [
        ("007", "007", "Task", "INTERACTED", 0, None),
        ("007", "NA", "Person", "KNOWS", 1, MAY_6),
        ("NA", "007", "Person", "INTERACTED", 2, MAY_6),
        ("NA", "007", "Person", "INTERACTED", 5, MAY_6 + 86400),
    ]


def test_graphml(tmp_path):
    text = f"""<!-- {"licence " * 20_000} --><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="name" for="node" attr.name="labelV"/><key id="d1" for="node" attr.name="name"/>
    <key id="d2" for="node" attr.name="created"/><key id="d3" for="node" attr.name="id" attr.type="long"/>
    <key id="e" for="edge" attr.name="labelE"/><key id="t" for="edge" attr.name="time"/>
    <key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
    <key id="l" for="edge" attr.name="lag" attr.type="double"/>
    <graph><edge source="1" target="2"><data key="e">assigned_to</data><data key="t">2024-05-06</data>
      <data key="l">1.5</data></edge>
    <node id="1"><data key="d1">Ada</data><data key="d3">9007199254740993</data></node>
    <node id="2"><data key="name">Task</data><data key="d2">2024-05-06T00:00:00Z</data></node></graph></graphml>"""
    reading = read(write(tmp_path / "a.xml", text), "graphml", label="Member")
    assert nodes(reading, "Member") == {"1": {"name": "Ada", "id_2": 9007199254740993}}
    assert nodes(reading, "Task") == {"2": {"created": utc("2024-05-06")}}
    assert edges(reading, "type", "weight", "time", "lag") == [("1", "2", "ASSIGNED_TO", 2, MAY_6, 1.5)]


IDS = st.sampled_from(["007", "7", "NA", "1e5", "a b", "<é>", 'q"', "null"])


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.lists(st.tuples(IDS, IDS, st.sampled_from([0, 0.1, 3, 1e-9]), st.sampled_from("AB")), max_size=8))
def test_what_networkx_writes_is_read_back(tmp_path_factory, ties):
    graph, folder = nx.MultiDiGraph(), tmp_path_factory.mktemp("graphs")
    graph.add_node("loner", name="Lo", grade=2, share=0.5, senior=True)
    for source, target, weight, type in ties:
        graph.add_edge(source, target, weight=weight, type=type)
    nx.write_gexf(graph, folder / "a.gexf")
    nx.write_graphml(graph, folder / "a.graphml")
    for reading in (
        read(folder / "a.gexf", "gexf"),
        read(folder / "a.graphml", "graphml"),
        from_networkx(graph, SourceOptions()),
    ):
        assert sorted(edges(reading, "weight", "type")) == sorted(ties)
        assert nodes(reading, "Person") == dict(graph.nodes(data=True))


def test_networkx_values():
    graph = nx.Graph([(1, 2, {"time": date(2024, 5, 6), "weight": math.nan}), (2, (3, 4))])
    graph.add_node(1, skills=["a", "b"], code="12", label="x")
    graph.add_node(2, label="x", emails="a@example.com;b@example.com")
    reading = from_networkx(graph, SourceOptions())
    assert nodes(reading, "Person")["1"] == {"skills": ["a", "b"], "code": "12", "class": "x"}
    assert nodes(reading, "Person")["2"]["emails"] == ["a@example.com", "b@example.com"]
    assert edges(reading, "weight", "time") == [("1", "2", None, MAY_6), ("2", "(3, 4)", 1, None)]
    with pytest.raises(InputError, match="earlier node"):
        from_networkx(nx.Graph([(1, "1")]), SourceOptions())


def test_gephi(tmp_path):
    people = write(tmp_path / "kiln [Nodes].csv", "Id,Label,node_label,grade\r007,Ada,,3\r2,Fire,Task,\r")
    ties = write(
        tmp_path / "kiln [Edges].csv",
        "source;TARGET;Type;Id;weight\r007;2;Directed;0;1,5\r2;007;Undirected;1;\r",
    )
    assert nodes(read(people, "gephi"), "Person") == {"007": {"name": "Ada", "grade": 3}}
    assert edges(read(ties, "gephi", decimal=","), "target_label", "type", "weight") == [
        ("007", "2", "Task", "INTERACTED", 1.5),
        ("2", "007", "Person", "INTERACTED", 1),
    ]


def test_neo4j_admin(tmp_path):
    people = write(
        tmp_path / "people.csv",
        "id:ID(People);name:String;tags:string[];marks:int[];ok:boolean;x:IGNORE;"
        "since:datetime{timezone:Europe/Oslo};:LABEL\n"
        '1;Ada;"a;b";"1;2";true;x;2024-05-06T02:00:00;"Person;Lead"\n2;Ben;;;TRUE;x;2024-05-06T00:00:00Z;Person\n',
    )
    header = write(tmp_path / "tasks_header.csv", "taskId:ID(Task-ID)\ttitle\n")
    tasks = write(tmp_path / "tasks-part1.csv", "1\tFire\n")
    work = write(
        tmp_path / "work.csv", ":END_ID(Task-ID),weight:float,:START_ID(People),:TYPE\n1,2,1,assigned_to\n"
    )
    since = utc("2024-05-06")
    assert nodes(read(people, "neo4j-admin"), "Person") == {
        "1": {
            "name": "Ada",
            "tags": ["a", "b"],
            "marks": [1, 2],
            "ok": True,
            "since": since,
            "labels": ["Person", "Lead"],
        },
        "2": {"name": "Ben", "ok": False, "since": since, "labels": ["Person"]},
    }
    assert read(header, "neo4j-admin").tables.nodes == {}
    assert nodes(read(tasks, "neo4j-admin"), "Task") == {"1": {"title": "Fire"}}
    assert edges(read(work, "neo4j-admin"), "source_label", "target_label", "type", "weight") == [
        ("1", "1", "Person", "Task", "ASSIGNED_TO", 2)
    ]


def test_id_spaces_that_share_a_label_stay_apart(tmp_path):
    staff = write(tmp_path / "staff.csv", ":ID(Staff),:LABEL\n1,Person\n")
    write(tmp_path / "guests.csv", ":ID(Guest),:LABEL\n1,Person\n")
    knows = write(tmp_path / "knows.csv", ":START_ID(Staff),:END_ID(Guest)\n1,1\n")
    assert list(nodes(read(staff, "neo4j-admin"), "Person")) == ["Staff:1"]
    assert edges(read(knows, "neo4j-admin")) == [("Staff:1", "Guest:1")]


@pytest.mark.parametrize(
    ("text", "weight", "time"),
    [
        ("# A graph, undirected\n# FromNodeId\tToNodeId\n007\tNA\n\nNA  007\n", 1, None),
        ("% asym\r007 NA 2 1714953600\rNA 007 2 1714953600\r", 2, MAY_6),
        ("007 NA 1714953600\nNA 007 1714953600", 1, MAY_6),
        ("# source target time\n007 NA 5\nNA 007 5\n", 1, 5),
        ("source target weight\n007 NA 0.5\nNA 007 0.5\n", 0.5, None),
        ("007 NA {'weight': 3, 'a': 'b c'}\nNA 007 {'weight': 3}\n", 3, None),
    ],
)
def test_edge_lists(tmp_path, text, weight, time):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(text.encode()))
    reading = read(tmp_path / "a.txt.gz", "edgelist")
    assert edges(reading, "weight", "time") == [("007", "NA", weight, time), ("NA", "007", weight, time)]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.edges", "# c\n1 2\n3\n", "row 3"),
        ("a.edges", "1 2 1\n2 3 heavy\n", "row 2, column 'weight'"),
        ("a.graphml", '<graphml><graph><node id="1"/><node id="1"/></graph></graphml>', "earlier node"),
        ("a.graphml", '<graphml><graph><edge source="1"/></graph></graphml>', "column 'target'"),
        ("a.gexf", "<html/>", "not <gexf>"),
        ("a.csv", ":ID,age:int\n1,old\n", "row 2, column 'age:int'"),
    ],
)
def test_refusals(tmp_path, name, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(write(tmp_path / name, text), recognised(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("edges.csv", "source,target,type\na,b,knows\n"),
        ("edges.tsv", "source\ttarget\na\tb\nb\ta\n"),
        ("labels.csv", "id,label\n1,a\n"),
        ("tasks.csv", "Task ID,Name,Assignee,Status\n1,Fire,Ada,open\n"),
        ("tasks.csv", "Key,Summary,Status\nT1,Fire,open\n"),
        ("people.jsonl", '{"number": 1, "login": "ada"}\n'),
        ("notes.txt", "From here on\nwe fire daily\n"),
        ("requirements.txt", "numpy 2.0\nscipy 1.15\n"),
        ("pom.xml", "<project/>"),
        ("damaged.zip", "PK"),
        ("damaged.csv.gz", "\x1f\x8b"),
        ("empty.csv", ""),
        ("binary.txt", "\0\0\0\x01\x02"),
    ],
)
def test_other_files_are_not_claimed(tmp_path, name, text):
    assert recognised(write(tmp_path / name, text, "latin-1")) is None
    assert recognised(tmp_path) is recognised(tmp_path / "absent") is None

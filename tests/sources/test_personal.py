"""Personal data is stored by choice, and a negative rating is never closeness."""

import networkx as nx
import pandas as pd
import pytest

from graphdb_app.sources.catalog.summary import summary
from graphdb_app.sources.formats import read_object
from graphdb_app.sources.options import SourceOptions

STAFF = (
    "id,name,team,Office,Job Level,Start Date,Palkka,Base,Notes,class\n"
    "p1,Ada Quill,Optics,Lyon,4,2020-01-06,91001,91002,on sick leave,x\n"
)


def test_of_people_only_organisational_columns_are_stored(folder, nodes):
    catalog = folder.read(people=STAFF)
    assert set(nodes(catalog)["p1"]) == {"name", "team", "Office", "Job Level", "Start Date", "class"}
    assert catalog.sources["people.csv"].left_out == ("Palkka", "Base", "Notes")
    assert "Palkka, Base, Notes. To store one: --keep Palkka" in " ".join(summary(catalog)["detail"])


def test_keep_takes_a_header_or_a_propertys_name(folder, nodes):
    options = {"keep": ["palkka", "id_2", "Team", "Plakka"], "columns": {"id": "Badge"}}
    catalog = folder.read(options, people="Badge,id,team,Palkka,Base\np1,x,Optics,5,6\n", tasks="Badge\nt\n")
    assert nodes(catalog)["p1"] == {"id_2": "x", "team": "Optics", "Palkka": 5}
    assert summary(catalog).query("what == 'doubt'")["name"].tolist() == ["Plakka"]


def test_events_keep_no_free_text(folder):
    log = (
        "From,To,Date,Subject,Aihe,件名,Channel,Message ID,size,layer_code\n"
        "a,b,2026-01-05,Chemo,Oma diagnoosi,私の診断,Team chat,<1@example.com>,12,work\n"
    )
    assert folder.read(mail=log).sources["mail.csv"].left_out == ("Subject", "Aihe", "件名")
    edges = folder.read({"keep": ["subject"]}, mail=log).wanted().edges
    assert edges.loc[0, ["Subject", "Channel", "size"]].tolist() == ["Chemo", "Team chat", 12]
    assert "Aihe" not in edges


def test_other_tables_lose_only_what_is_sensitive(folder, nodes):
    catalog = folder.read(
        tasks="id,Assignee Salary,Hourly Rate,Owner phone,Health,Age\nt,1,2,3,green,4\n",
        nodes="id,club,Jahresgehalt,basesalary,Âge,Address 1\na,chess,1,2,3,Elm Way\n",
    )
    assert nodes(catalog, "Task") == {"t": {"Health": "green", "Age": 4}}
    assert nodes(catalog) == {"a": {"club": "chess"}}


def test_an_employment_status_is_stored_without_its_reason(folder, nodes):
    staff = "id,Employment Status\na,Active\nb,Terminated for Cause\nc,Maternity leave\n"
    assert nodes(folder.read(people=staff)) == {
        "a": {"employment": "active"},
        "b": {"employment": "left"},
        "c": {"employment": "active"},
    }


def test_frames_and_graphs_follow_the_same_rules():
    frame = pd.DataFrame({"id": ["a"], "manager": ["b"], "Palkka": [1]})
    assert read_object(frame, "people", SourceOptions())[1][0].left_out == ("Palkka",)
    graph = nx.Graph()
    graph.add_node("a", club="chess", Gehalt=1)
    graph.add_edge("a", "b", subject="My diagnosis", rating=-3)
    reading = read_object(graph, None, SourceOptions())[1][0]
    assert reading.left_out == ("Gehalt", "subject")
    assert list(reading.tables.nodes["Person"]) == ["id", "club"]
    assert "subject" not in reading.tables.edges
    assert reading.tables.edges["weight"].tolist() == [-3]
    assert read_object(graph, None, SourceOptions(keep=("gehalt",)))[1][0].left_out == ("subject",)


@pytest.mark.parametrize(
    ("content", "weights"),
    [
        ("source,target,rating\na,b,-10\na,c,+5\na,d,\n", [-10, 5, 1]),
        ("source;target;Score (-5 to 5)\na;b;-1,5\na;c;2\n", [-1.5, 2]),
        ("source,target,count,rating\na,b,3,-1\na,c,2,9\n", [-3, 2]),
        ("source,target,rating\na,b,good\n", [1]),
    ],
)
def test_a_rating_is_a_signed_weight(folder, content, weights):
    assert folder.read(edges=content).wanted().edges.sort_values("target")["weight"].tolist() == weights

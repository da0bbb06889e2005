"""Exports load back to the same graph, on the real server."""

import csv
import stat
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app import Workspace
from graphdb_app.base.spreadsheets import csv_pieces
from graphdb_app.errors import InputError
from graphdb_app.export import FORMATS, files_for, tabular
from graphdb_app.export.columns import Export
from graphdb_app.graph.core import Graph
from graphdb_app.sources.formats import format_of, read_path
from graphdb_app.sources.options import SourceOptions

FORMULA = '=HYPERLINK("x")'
FILES = {
    "people": 'id,name,email,team,manager,skills,left,badge,remote,Label,note\n007,"=HYPERLINK(""x"")",a@example.com,R&D <1>,,c++;-x,,0042,true,red,"two\nlines"\n'
    "7,Zoë 'Q',z@example.com,R&D <1>,007,c++,2024-05-01,17,false,blue,'=kept\nNA,@everyone,,Sales,007,,,,,,_x000D_\n1e5,,,,,,,,,,\n",
    "projects": "id,name,lead,members,badge\n7,Seven,007,7;NA,12\n",
    "tasks": "id,title,project,assignee,status,created,due,estimate,depends_on\n"
    "t1,+1 for this,7,007,open,2024-01-02T03:04:05.678Z,2024-03-01,0.1,\nt2,Second,7,7,done,2024-01-03,,8,t1\n",
    "edges": "source,target,type,weight,time,channel,kind,size\n007,7,mutual,0.30000000000000004,2024-01-01T10:00:00Z,-general,a,3\n"
    "007,7,mutual,2,2024-01-01T10:00:00Z,,b,\n007,7,mutual,2,1704103200.25,,,1.5\n7,NA,rated,-3,,,,\nNA,NA,rated,NaN,,,,\nNA,7,rated,inf,1965-01-01,,,\n",
    "aliases": "alias,id\nzq,7\n",
    "more_edges": "source,target\nzq,NA\n",
}


@pytest.fixture
def elsewhere(tmp_path_factory):
    return tmp_path_factory.mktemp("elsewhere")


def held(cypher):
    """Everything in the database but bookkeeping and the names of sources, read without the application."""

    def plain(properties):
        return {
            key: repr(value) if isinstance(value, list) else value
            for key, value in properties.items()
            if key[0] != "_" and key != "sources"
        }

    nodes = cypher("MATCH (n) WHERE n._hash IS NOT NULL RETURN labels(n)[0] AS label, properties(n) AS p")
    ties = cypher(
        "MATCH (a)-[r]->(b) RETURN [labels(a)[0], a.id, type(r), labels(b)[0], b.id] AS key, properties(r) AS p"
    )
    events = {}
    for tie in ties:
        lists = {key: value for key, value in tie["p"].items() if key[0] != "_" and key != "weight"}
        rows = zip(*(values for key, values in sorted(lists.items()) if key != "sources"), strict=True)
        events[tuple(tie["key"])] = (
            repr(tie["p"]["weight"]),
            sorted(lists),
            len(lists["sources"]),
            sorted(map(repr, rows)),
        )
    return {(row["label"], row["p"]["id"]): plain(row["p"]) for row in nodes}, events


@pytest.mark.parametrize("ending", FORMATS)
def test_an_export_loads_back_to_the_same_graph(
    ending, workspace, cypher, wipe, address, elsewhere, monkeypatch
):
    monkeypatch.setattr("graphdb_app.export.columns.ROWS_AT_A_TIME", 3)
    for name, text in FILES.items():
        (workspace.folder / f"{name}.csv").write_text(text, encoding="utf-8")
    workspace.load(*(workspace.folder / f"{name}.csv" for name in FILES if name != "aliases"))
    nodes, events = held(cypher)
    assert (
        nodes["Person", "7"]["aliases"] == "['zq']"
        and events["Person", "007", "MUTUAL", "Person", "7"][2] == 3
    )
    workspace.rank(write=True, unweighted=True)
    files = workspace.export(elsewhere / f"out{ending}")
    assert sys.platform == "win32" or {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}

    wipe()
    with Workspace(elsewhere / "other", address=address) as other:
        other.load(*files)
        assert held(cypher) == (nodes, events)
        other.rank(write=True, unweighted=True)  # the exported ranks are not in the way


def test_results_selection_and_other_programs(workspace, load, cli, elsewhere):
    load(
        people=FILES["people"],
        mail="source,target,time\n007,7,2024-01-01\n007,7,2024-02-01\n7,NA,2024-06-01\n",
    )
    ranks = workspace.rank(write=True, top=0).set_index("id")["score"]
    workspace.embed(write=True, dim=4)
    for ending in FORMATS:
        options = ("--label", "Person", "--type", "INTERACTED", "--until", "2024-03-01")
        assert cli(workspace, "export", "--out", elsewhere / f"g{ending}", *options).status == 0

    gexf, graphml = nx.read_gexf(elsewhere / "g.gexf"), nx.read_graphml(elsewhere / "g.graphml")
    for graph in (gexf, graphml):
        assert sorted(data["time"] for *_, data in graph.edges(data=True)) == [
            "2024-01-01T00:00:00Z",
            "2024-02-01T00:00:00Z",
        ]
        assert dict(graph.nodes(data="pagerank")) == pytest.approx(ranks.to_dict())
        assert "embedding" not in graph.nodes["7"]
    assert len({tuple(viz["position"].values()) for _, viz in gexf.nodes(data="viz")}) == 4
    assert pd.read_parquet(elsewhere / "g.edges.parquet")["time"].dt.month.tolist() == [1, 2]

    with (elsewhere / "g.nodes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'" + FORMULA in cells and not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    sheet = openpyxl.load_workbook(elsewhere / "g.xlsx")["nodes"]
    assert (sheet["A2"].value, sheet["C2"].value, sheet["C2"].data_type) == ("007", FORMULA, "s")


def test_sources_are_neither_overwritten_nor_added_to(workspace, cli):
    data = workspace.folder / "data"
    data.mkdir()
    source = data / "g.edges.csv"
    source.write_text("source,target\na,b\n")
    workspace.load(data)
    for out, complaint in (
        (data / "g.csv", "sources"),
        (data / "new.gexf", "every event twice"),
        (data, "is a folder"),
        ("g.pdf", ".graphml"),
    ):
        outcome = cli(workspace, "export", "--out", out)
        assert outcome.status == 2 and complaint in outcome.err
    workspace.unload(data)
    workspace.load(source)
    with pytest.raises(InputError, match="never overwritten"):
        workspace.export(data / "g.csv")
    assert list(data.iterdir()) == [source] and source.read_text() == "source,target\na,b\n"
    assert workspace.export() == [workspace.folder / "graph.gexf"]


def test_an_export_that_is_stopped_or_refused_leaves_the_earlier_files(
    workspace, load, elsewhere, monkeypatch
):
    load(mail="source,target\na,b\n")
    earlier = {file: file.read_bytes() for file in workspace.export(elsewhere / "g.csv")}
    load(more="source,target\nb,c\n")

    def stopped_among_the_edges(table, text):
        yield from csv_pieces(table, text)
        if "source" in table:
            raise KeyboardInterrupt

    monkeypatch.setattr(tabular, "csv_pieces", stopped_among_the_edges)
    with pytest.raises(KeyboardInterrupt):
        workspace.export(elsewhere / "g.csv")
    monkeypatch.setattr("graphdb_app.export.writing.BYTES_PER_ITEM", 1e15)
    with pytest.raises(InputError, match="export on 3 nodes and 2 events needs about"):
        workspace.export(elsewhere / "g.csv")
    assert {file: file.read_bytes() for file in elsewhere.iterdir()} == earlier


def reread(graph, ending, folder):
    files, options = files_for(folder / f"g{ending}"), SourceOptions()
    for file, content in zip(files, FORMATS[ending].write(Export(graph, graph.nodes[[]])), strict=True):
        file.write_bytes(b"".join(content))
    readings = [read_path(file, format_of(file, options), [options]).tables for file in files]
    return readings[0].nodes, readings[-1].edges


texts = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=6) | st.sampled_from(
    ["007", "NA", "null", "=1", "'=1", " a", "true", "1.0", "-1", "e\u0301", "_x0041_"]
)
columns = st.one_of(
    st.lists(each, min_size=2, max_size=2)
    for each in (
        texts,
        st.integers(-(2**62), 2**62),
        st.floats(allow_nan=False),
        st.booleans(),
        st.lists(texts, min_size=1, max_size=2),
    )
)


@pytest.mark.parametrize("ending", FORMATS)
@settings(max_examples=6)
@given(ids=st.lists(texts, min_size=2, max_size=2, unique=True), values=columns)
def test_any_id_and_value_survives(ending, tmp_path_factory, ids, values):
    graph = Graph.build(
        pd.DataFrame({"label": "Thing", "id": ids, "value": values}),
        pd.DataFrame({"source": [0], "target": [1]}),
    )
    nodes, edges = reread(graph, ending, tmp_path_factory.mktemp("any"))
    assert dict(zip(nodes["Thing"]["id"], nodes["Thing"]["value"].tolist(), strict=True)) == dict(
        zip(ids, values, strict=True)
    )
    assert edges[["source", "target"]].to_numpy().tolist() == [ids]


@pytest.mark.parametrize("ending", FORMATS)
def test_a_graph_without_edges_and_with_further_dates(ending, tmp_path):
    hired = pd.to_datetime(["2020-02-03T04:05:06Z", None], utc=True)
    nothing = np.empty(0, int)
    graph = Graph.build(
        pd.DataFrame({"label": "Person", "id": ["a", "b"], "hired": hired}),
        pd.DataFrame({"source": nothing, "target": nothing}),
    )
    nodes, edges = reread(graph, ending, tmp_path)
    assert edges.empty and nodes["Person"]["hired"].dropna().tolist() == [hired[0]]

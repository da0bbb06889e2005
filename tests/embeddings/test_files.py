from itertools import pairwise

import numpy as np
import pytest

from graphdb_app import Workspace
from graphdb_app.engine import vector_files
from graphdb_app.errors import InputError
from graphdb_app.questions.dispatch import on_graph
from tests.embeddings.graphs import graph_of, labelled

embed = on_graph("embed")

IDS = ["007", "NA", "1e5", "=1+1", 'a, "b"', "Zoë"]
ROWS = embed(graph_of(pairwise(IDS)), dim=3).rows


@pytest.mark.parametrize("name", ["v.csv", "V.PARQUET"])
def test_vectors_come_back_exactly(tmp_path, name):
    vector_files.save(ROWS, tmp_path / name)
    back = vector_files.load(tmp_path / name)
    assert back["id"].tolist() == ROWS["id"].tolist()
    assert np.array_equal(back.iloc[:, 2:].to_numpy(np.float32), ROWS.iloc[:, 2:])
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    vector_files.save(ROWS, tmp_path / "v.csv")
    text = (tmp_path / "v.csv").read_text("utf-8")
    assert text.startswith("id,label,v0,v1,v2\n")
    assert '"\'=1+1"' in text


def test_gensim_reads_keyed_vectors(tmp_path):
    from gensim.models import KeyedVectors

    rows = embed(
        labelled({"a": "Person", "t": "Task", "u": "Task"}, [("a", "t", "ON"), ("t", "u", "ON")]), dim=3
    ).rows
    vector_files.save(rows.assign(id=["1", "1", "2"]), tmp_path / "v.kv")
    loaded = KeyedVectors.load(str(tmp_path / "v.kv"))
    assert loaded.index_to_key == ["Person:1", "Task:1", "2"]
    assert np.array_equal(loaded.vectors, rows.iloc[:, 2:])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v.emb", "2 2\n007 1.5 2 \nNA -1 0.25 \n"),
        ("v.csv", "Vectors of May\n\nID;x;y\n007;1,5;2\nNA;-1;0,25\n"),
        ("v.csv", ",node,0,1\n0,007,1.5,2\n1,NA,-1,0.25\n"),
    ],
)
def test_files_as_other_tools_write_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert vector_files.load(tmp_path / name).to_numpy().tolist() == [["007", 1.5, 2], ["NA", -1, 0.25]]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("v.csv", "id,x\na,1\nb,oops\n", "row 3, column 'x': 'oops'"),
        ("v.csv", "a,1\nb,2\n", "needs a header"),
        ("v.emb", "a 1\nb 2\n", "first line"),
        ("v.emb", "", "cannot be read"),
        ("v.parquet", "nothing", "cannot be read"),
        ("v.kv", "", "can run code"),
    ],
)
def test_files_that_cannot_be_used(tmp_path, name, text, complaint):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=complaint):
        vector_files.load(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "complaint"), [("v.xlsx", "must end in"), ("nowhere/v.csv", "does not exist")]
)
def test_a_destination_is_checked_first(tmp_path, name, complaint):
    with pytest.raises(InputError, match=complaint):
        Workspace(tmp_path).embed(out=tmp_path / name)

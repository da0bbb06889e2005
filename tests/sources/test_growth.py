"""Reading only a file's new rows, and building only their part of the graph, give what starting afresh gives."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from graphdb_app import InputError
from graphdb_app.sources.catalog import saved, update
from graphdb_app.sources.catalog.core import Catalog
from graphdb_app.sources.catalog.summary import summary
from tests.sources.edits import Editor

MAIL = "source,target,time\nada,bo,100\nbo,cy,200\ncy,ada,300\n"


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr(saved, "EDGES_PER_PART", 4)


@pytest.fixture
def read_whole(monkeypatch):
    """The names of the files that were read from their start."""
    names, read_path = [], update.read_path
    monkeypatch.setattr(
        update, "read_path", lambda path, *rest: names.append(path.name) or read_path(path, *rest)
    )
    return names


def rows_of(tables):
    named = [("", tables.edges), *tables.nodes.items()]
    return Counter(
        (label, *sorted((name, repr(cell)) for name, cell in row.items() if pd.isna(cell) is not True))
        for label, table in named
        for row in table.to_dict("records")
    )


def said(catalog):
    return sorted(map(str, summary(catalog).to_numpy().tolist()))


def read_twice(folder, *paths):
    """With the bookmarks, and without."""
    before = folder.open()
    sources = {name: each.model_copy(update={"memo": ""}) for name, each in before.index.sources.items()}
    for catalog in (before, replace(before, index=before.index.model_copy(update={"sources": sources}))):
        try:
            yield catalog.with_paths(paths)
        except InputError as error:
            yield str(error)


@pytest.mark.parametrize("seed", range(2))
def test_after_random_edits_the_grown_graph_is_the_one_that_is_built_whole(folder, seed):
    editor, grown = Editor(folder.path / "data", seed), 0
    if seed % 2:
        folder.write("aliases.csv", "alias,id\nn4,p3\n")
        folder.write("roster-marks.csv", "id,mark\nnew-*,bot\n")
    earlier = folder.load("data")
    basis, graph = earlier.basis, rows_of(earlier.wanted())
    for _ in range(12):
        editor.edit()
        quick, whole = read_twice(folder, "data")
        if isinstance(whole, str):
            assert quick == whole
            break
        quick = replace(quick, earlier=basis)
        assert (quick.digest, said(quick)) == (whole.digest, said(whole))
        assert quick.probable_duplicates == whole.probable_duplicates
        before, graph = graph, rows_of(whole.wanted())
        if quick.growth:
            grown += 1
            assert rows_of(quick.growth.before) <= before + rows_of(quick.growth.after)
            before.update(rows_of(quick.growth.after))
            before.subtract(rows_of(quick.growth.before))
            assert before == graph
        basis = quick.basis
        quick.save()
    assert grown > 1


def test_only_the_rows_that_a_file_gained_are_read(folder, read_whole):
    folder.write("people.csv", "id,name\nada,Ada\n")
    folder.write("mail.csv", MAIL)
    folder.load(".")
    folder.write("mail.csv", MAIL + "ada,di,400\nbo,di,500\n")
    read_whole.clear()
    grown = folder.load(".")
    assert read_whole == [] and len(grown.wanted().edges) == 5
    # A copy is known for one, whichever way the original came to be.
    shutil.copy(folder.path / "mail.csv", folder.path / "copy.csv")
    assert folder.load(".").names == ["mail.csv", "people.csv"]


@pytest.mark.parametrize(
    ("start", "more"),
    [
        ("source,target,time\na,b,13/01/2024\nb,c,14/01/2024\n", "c,a,01/15/2024\n"),
        ('source,target,weight\na,b,"1,5"\nb,c,2\n', "c,a,1.250\n"),
        ("source,target,size\na,b,3.1\nb,c,2.5\n", "c,a,3.10\n"),
        ("source,target,size\na,b,3\nb,c,2\n", "c,a,large\n"),
        ("source,target,tag\na,b,x1\nb,c,x2\n", "c,a,what she said to me\n"),
        ("source,target\na,b\nb,c\n", "Total,2\n"),
        ("source,target\na,b\nb,c\nTotal,2\n", "c,a\n"),
        ("source,target\na,b\nb,c\n", "source,target\nc,a\n"),
        ("source,target\na,b\nb,c", "d\nc,a\n"),
        ("source,target,time\na,b,1\nb,c,2\n", "c,a,soon\n"),
        ("source,target,time\na,b,1\nb,c,2\n", "c,a"),
        ("Mail of May\nsource,target,time\na,b,1\nb,c,2\n", "c,a,3\n"),
        ("1,2\n2,3\n3,1\n", "1,3\n"),
        ("id,name,role\na,Ada,lead\n", "a,Bo,lead\n"),
    ],
)
def test_rows_that_bear_on_each_other_are_read_together(folder, start, more):
    folder.load(folder.write("list.csv", start))
    quick, whole = read_twice(folder, folder.write("list.csv", start + more))
    assert (
        quick == whole
        if isinstance(whole, str)
        else (quick.digest, quick.outcomes) == (whole.digest, whole.outcomes)
    )


def test_damaged_tables_are_read_again_though_their_file_is_the_same(folder):
    [source] = folder.load(people := folder.write("people.csv", "id,name\nada,Ada\n")).sources.values()
    (saved.home(folder.path) / f"{source.nodes['Person']}.parquet").write_bytes(b"damaged")
    assert folder.load(people).wanted().nodes["Person"]["name"].tolist() == ["Ada"]


def test_tables_of_format_2_open_and_grow(folder, monkeypatch):
    monkeypatch.setattr(saved, "EDGES_PER_PART", 100)
    folder.load(folder.write("mail.csv", MAIL))
    stored = json.loads((index := saved.home(folder.path) / saved.INDEX).read_text())
    stored["sources"]["mail.csv"] |= {"edges": stored["sources"]["mail.csv"]["edges"][0], "memo": ""}
    index.write_text(json.dumps(stored | {"format": 2}))
    monkeypatch.setattr(saved, "EDGES_PER_PART", 2)
    earlier = Catalog.open(folder.path)
    assert earlier.digest == stored["digest"] and len(earlier.wanted().edges) == 3
    later = replace(
        earlier.with_paths([folder.write("mail.csv", MAIL + "ada,di,400\n")]), earlier=earlier.basis
    )
    assert later.overview.counts.events == {"INTERACTED": 4}

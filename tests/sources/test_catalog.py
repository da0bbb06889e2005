"""What a workspace remembers of its sources, and what it does when they change."""

import json
import os
import shutil
import time
from datetime import timedelta

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphdb_app.base.tables import Tables
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.catalog import saved, update
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading


def ties(*times):
    return "source,target,time\n" + "".join(f"a,b,{each}\n" for each in times)


def times(catalog):
    return sorted(catalog.wanted().edges["time"])


def test_names_are_short_and_distinct(folder):
    paths = [
        folder.write(name, ties(at))
        for at, name in enumerate(["in/x.csv", "../a/data/x.csv", "../b/data/x.csv"])
    ]
    assert folder.load(*paths).names == ["b/data/x.csv", "data/x.csv", "in/x.csv"]


def test_a_file_counts_once_however_it_is_reached(folder):
    data = folder.write("../data/x.csv", ties(1)).parent.resolve()
    digest = folder.load(data).digest
    assert folder.load(data / "x.csv").digest == digest
    assert folder.load(moved := data.rename(data.with_name("moved"))).digest == digest
    assert not folder.sync().stale
    assert folder.load(shutil.copytree(moved, data.with_name("copy"))).digest == digest
    assert folder.open().without(["data/x.csv"]).names == []


def test_a_folder_passes_over_what_is_not_data(folder):
    folder.write("sub/edges.csv", ties(1))
    for name in (
        ".hidden/edges.csv",
        "node_modules/edges.csv",
        "other/edges.csv",
        "other/.graphdb/x",
        "~$edges.csv",
    ):
        folder.write(name, ties(2))
    folder.write("links.csv", "source,target,rank,score,reason\na,c,1,0.5,x\n")
    folder.write("aliases.csv", "alias,id\n")
    folder.write("notes.txt", "Café au lait\n".encode("cp1252"))
    folder.write("log.jsonl", '{"level": [1, "a"]}')
    catalog = folder.load(".")
    assert catalog.names == ["sub/edges.csv"]
    assert [each.source for each in catalog.outcomes if each.state == "skipped"] == ["log.jsonl", "notes.txt"]


def test_a_path_with_nothing_to_load_is_an_error(folder):
    folder.write("docs/a.md", "hello")
    for path, message in (
        ("nope.csv", "does not exist"),
        ("docs", "holds nothing"),
        ("docs/a.md", "not a table"),
    ):
        with pytest.raises(InputError, match=message):
            folder.load(path)


def test_sync_sees_new_files_and_parses_only_those(folder, monkeypatch):
    folder.write("in/1.csv", ties(1))
    folder.write("m1.csv", ties(2))
    folder.load("in", "m*.csv", label="Paper")
    folder.write("in/2.csv", ties(3))
    folder.write("m2.csv", ties(4))
    parsed, read_path = [], update.read_path
    monkeypatch.setattr(
        update, "read_path", lambda path, *rest: parsed.append(path.name) or read_path(path, *rest)
    )
    catalog = folder.sync()
    assert (parsed, times(catalog), list(catalog.wanted().nodes)) == (
        ["2.csv", "m2.csv"],
        [1, 2, 3, 4],
        ["Paper"],
    )
    assert folder.sync().digest == catalog.digest


@pytest.mark.parametrize(
    "damaged",
    [None, "", ties(), ties(1, 2), ties(*range(20))[:-16], ties(*range(20)) + "a\n"],
    ids=["missing", "empty", "header only", "much smaller", "half-written", "invalid"],
)
def test_a_damaged_source_keeps_its_last_good_tables(folder, damaged):
    path = folder.write("in/edges.csv", ties(*range(20)))
    digest = folder.load("in").digest
    path.unlink() if damaged is None else path.write_text(damaged)
    for _ in range(2):
        catalog = folder.sync()
        assert catalog.digest == digest
        assert "graphdb-app unload in/edges.csv" in catalog.stale[0].notes[0]


def test_loading_again_confirms_a_change_and_keeps_the_options(folder):
    folder.write("in/edges.csv", ties(*range(20)))
    other = folder.write("in/other.csv", ties(99))
    folder.load("in", label="Paper")
    folder.write("in/edges.csv", ties(0))
    other.unlink()
    catalog = folder.load("in")
    assert (times(catalog), list(catalog.wanted().nodes), catalog.removed) == (
        [0],
        ["Paper"],
        ["in/other.csv"],
    )


def test_an_unloaded_file_stays_out_of_its_folder_until_loaded_again(folder):
    folder.write("in/1.csv", ties(1))
    folder.write("in/2.csv", ties(2))
    folder.load("in").without(["in/1.csv"]).save()
    assert times(folder.sync()) == [2]
    assert times(folder.load("in/1.csv")) == [1, 2]
    folder.open().without(["in"]).save()
    assert folder.sync().names == []
    with pytest.raises(InputError, match="Unknown source"):
        folder.open().without(["in"])


def test_configured_sources_follow_the_configuration(folder):
    folder.write("x.csv", ties(1))
    assert list(folder.sync({"path": "x.csv"}).wanted().nodes) == ["Person"]
    assert list(folder.sync({"path": "x.csv", "label": "Paper"}).wanted().nodes) == ["Paper"]
    with pytest.raises(InputError, match=r"graphdb.toml sets another `label`"):
        folder.open({"path": "x.csv", "label": "Paper"}).with_paths(["x.csv"], SourceOptions(label="Book"))
    catalog = folder.sync({"path": "y.csv"})
    assert not catalog.names and catalog.stale[0].notes[0].startswith("y.csv does not exist.")


@settings(max_examples=5, suppress_health_check=list(HealthCheck))
@given(cuts=st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=3))
def test_windows_accumulate_to_their_union(folder, cuts):
    shutil.rmtree(folder.path / ".graphdb", ignore_errors=True)
    seen = set()
    for start, length in cuts:
        window = range(start, start + length)
        folder.write("x.csv", ties(*window, *window))
        seen.update(window)
        assert times(folder.sync({"path": "x.csv", "accumulate": True})) == sorted([*seen, *seen])
    (folder.path / "x.csv").unlink()
    assert times(folder.sync()) == sorted([*seen, *seen])


def test_an_accumulating_table_replaces_only_the_rows_that_it_lists(folder, edges):
    folder.write("tasks.csv", "id,assignee\nt1,a\nt2,a\n")
    folder.load("tasks.csv", accumulate=True)
    folder.write("tasks.csv", "id,assignee\nt2,b\n")
    assert edges(folder.sync()) == ["a ASSIGNED_TO t1", "b ASSIGNED_TO t2"]


def test_retention_drops_old_events_and_long_finished_tasks(folder, nodes, edges):
    now = int(time.time())
    folder.read(
        mail=f"source,target,time\na,old,1000\na,new,{now}\na,undated,\n",
        tasks=f"id,assignee,status,created,done\nopen,a,open,1000,\nover,a,done,1000,\nlate,a,done,1000,{now}\n",
    ).save()
    catalog = folder.open(retention=timedelta(days=30))
    assert edges(catalog) == [
        "a ASSIGNED_TO late",
        "a ASSIGNED_TO open",
        "a INTERACTED new",
        "a INTERACTED undated",
    ]
    assert (set(nodes(catalog)), set(nodes(catalog, "Task"))) == ({"a", "new", "undated"}, {"open", "late"})
    assert catalog.digest != folder.open().digest


def issues(*rows):
    """Rows of id, updated, done and assignee."""
    table = pd.DataFrame(rows, columns=["id", "updated", "done", "source"])
    dates = {name: pd.to_datetime(table[name], unit="s", utc=True) for name in ("updated", "done")}
    edges = table.dropna(subset="source")[["source", "id"]].astype("str").rename(columns={"id": "target"})
    edges = edges.assign(
        source_label="Person",
        target_label="Task",
        type="ASSIGNED_TO",
        weight=1.0,
        time=1.0,
        record=edges["target"],
    )
    return Reading(
        "issues",
        Tables({"Task": table[["id"]].assign(**dates), "Person": pd.DataFrame({"id": ["a", "b"]})}, edges),
    )


@pytest.mark.parametrize("names", [("x", "x (1)"), ("x (1)", "x")])
def test_of_overlapping_exports_the_newest_copy_of_each_record_wins(folder, nodes, edges, names):
    older = issues(
        ("same", 1, None, "a"), ("moved", 1, None, "a"), ("reopened", 1, 1, "a"), ("first", 1, None, "a")
    )
    newer = issues(("same", 1, None, "a"), ("moved", 2, None, "b"), ("reopened", 2, None, None))
    catalog = folder.open()
    for name, reading in zip(names, (older, newer), strict=True):
        catalog = catalog.with_reading(name, reading, False, SourceOptions())
    assert edges(catalog) == ["a ASSIGNED_TO first", "a ASSIGNED_TO same", "b ASSIGNED_TO moved"]
    assert "done" not in nodes(catalog, "Task")["reopened"]


def test_a_save_that_stops_halfway_leaves_the_old_catalog(folder, monkeypatch):
    folder.write("x.csv", ties(1))
    folder.load("x.csv")
    folder.write("x.csv", ties(2))
    write = saved.write_atomically

    def dying(path, content):
        if path.name == saved.INDEX:
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(saved, "write_atomically", dying)
        folder.load("x.csv")
    assert times(folder.open()) == [1]
    assert times(folder.sync()) == [1, 2]
    kept = list(saved.home(folder.path).iterdir())
    assert len(kept) == 3  # the index, the edges and the bookmark
    assert os.name == "nt" or not any(each.stat().st_mode & 0o077 for each in kept)


def test_a_catalog_of_a_newer_format_is_refused(folder):
    folder.write(".graphdb/sources/catalog.json", json.dumps({"format": saved.FORMAT + 1}))
    with pytest.raises(GraphdbError, match="newer graphdb-app"):
        folder.open()


def test_a_forced_format_applies_to_the_files_of_a_folder(folder):
    folder.write("repo/.git/HEAD", "")
    folder.write("repo/logo.png", b"\x89PNG\0")
    folder.write("repo/edges.csv", ties(1))
    assert folder.load("repo", format="table").names == ["repo/edges.csv"]

"""When learned weights serve a graph that has changed, and what one sync hands to the next."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphdb_app import Workspace
from graphdb_app.base import models
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.graph.core import Graph
from graphdb_app.store.runs import Run


def history(events, first=0):
    times = np.arange(first, events, dtype=float)
    return Graph.from_edges(pd.DataFrame({"source": "a", "target": "b", "time": times}))


@pytest.fixture
def files(tmp_path):
    return Workspace(tmp_path).files


def taught_by(files, graph, *, storing=True, selection="{}", holds=True):
    """How many events the model that is given for this graph has learned from."""
    with models.kept_in(SavedModels(files, selection, storing, in_sync=storing)):
        model = models.learned("m", 0, graph, lambda: {"n": np.array(len(graph.time))}, lambda _: holds)
    assert list(model) == ["n"]
    return int(model["n"])


def test_weights_serve_until_the_small_changes_add_up(files):
    assert [taught_by(files, history(n)) for n in (100, 105, 110, 111, 112)] == [100, 100, 100, 111, 111]
    assert taught_by(files, history(122, first=10)) == 112, "as many came as went"


def test_weights_that_fail_their_check_or_are_old_or_damaged_are_learned_anew(files, monkeypatch):
    assert [taught_by(files, history(n), holds=False) for n in (100, 101)] == [100, 101]
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert [taught_by(files, history(n)) for n in (102, 103)] == [102, 102]
    for file in files.models.iterdir():
        file.write_bytes(file.read_bytes()[:-30])
    assert taught_by(files, history(104)) == 104
    files.drop_derived()
    assert taught_by(files, history(105)) == 105


def test_no_backtest_or_cut_or_other_selection_gets_weights_from_other_data(files):
    assert taught_by(files, history(100)) == 100
    assert taught_by(files, history(101), storing=False, selection=None) == 101
    assert taught_by(files, history(102), storing=False, selection="{'types': ['MET']}") == 102
    assert taught_by(files, history(100).until(97)) == 98
    assert taught_by(files, history(99), storing=False) == 99, "the model has seen the hundredth"
    assert taught_by(files, history(101)) == 100


def test_a_question_gets_the_model_of_the_sync_and_cannot_change_the_next_one(files):
    assert taught_by(files, history(100), storing=False) == 100
    assert [taught_by(files, history(n)) for n in (101, 102)] == [101, 101]
    assert taught_by(files, history(102), storing=False, holds=False) == 101
    assert taught_by(files, history(103), storing=False, holds=False) == 103
    assert taught_by(files, history(103)) == taught_by(files, history(103), storing=False) == 101


def test_a_model_is_read_once_while_its_file_stays(files, monkeypatch):
    assert [taught_by(files, history(100)) for _ in range(2)] == [100, 100]
    monkeypatch.setattr(np, "load", None)
    assert taught_by(files, history(100)) == 100


def test_only_a_sync_gets_the_arrays_of_the_stored_run_matched_by_label_and_id(files):
    before = pd.DataFrame({"label": ["Person", "Person", "Task"], "id": ["a", "é", "a"]})
    after = pd.DataFrame({"label": ["Person", "Person", "Task"], "id": ["0", "a", "a"]})
    first, unstored = Run("rank"), Run("rank")
    with models.kept_in(SavedModels(files, "{}", storing=True, run=first)):
        models.keep_for_next_sync("rank", before, {"score": np.array([1.0, 2, 3])})
    with models.kept_in(SavedModels(files, "{}")):
        models.keep_for_next_sync("rank", before, {"score": np.zeros(3)})

    sync = SavedModels(files, "{}", storing=True, in_sync=True, run=Run("rank"), earlier_run=lambda: first)
    with models.kept_in(sync):
        last = models.last_run("rank", after)
    assert last.of_nodes("score", -1).tolist() == [-1, 1, 3] and last.now.tolist() == [1, -1, 2]
    for store in (replace(sync, in_sync=False), replace(sync, earlier_run=lambda: unstored)):
        with models.kept_in(store):
            assert models.last_run("rank", after) is None

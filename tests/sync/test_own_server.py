"""Faults and backups, which need a server of their own to kill and to pause."""

import random
import stat
import sys

import psutil
import pytest

from graphdb_app import GraphdbError, InputError, Workspace
from tests.sync.faults import Trial


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    try:
        yield Trial(folder)
    finally:
        Workspace(folder).db_stop()


@pytest.mark.parametrize(
    ("victim", "seed"), [("application", 1), ("application", 3), ("application", 7), ("server", 4)]
)
def test_after_kill_9_the_next_sync_ends_as_an_undisturbed_one(trial, victim, seed):
    chance = random.Random(seed)
    assert any(trial.disturb(victim, chance) for _ in range(5))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on another process's file size")
def test_a_server_whose_disk_takes_no_more_gives_a_clear_error_and_loses_nothing(trial):
    workspace = trial.workspace
    before = workspace.graph().digest
    (workspace.folder / "more.csv").write_text("source,target\ne001,e200\n")
    server = psutil.Process(workspace.server.pid)
    room = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (1, room[1]))
    try:
        with pytest.raises(GraphdbError, match="disk is full"):
            workspace.load(workspace.folder / "more.csv")
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, room)
    workspace.db_stop()
    assert workspace.graph().digest == before
    assert "failed" not in workspace.sync()["state"].tolist()


def test_a_backup_brings_back_the_database_and_the_tables(trial, tmp_path):
    workspace = trial.workspace
    workspace.query("CREATE (:Note {text: 'mine'})", write=True)
    workspace.people_mark("e011", "left")
    workspace.sync()
    similar = workspace.similar("e010")
    backup = workspace.db_backup(tmp_path / "backup.zip")
    assert sys.platform == "win32" or stat.S_IMODE(backup.stat().st_mode) == 0o600
    with pytest.raises(InputError, match="name a new file"):
        workspace.db_backup(backup)

    workspace.unload("data/interactions.csv")
    (workspace.folder / "roster-marks.csv").unlink()
    workspace.query("MATCH (n:Note) DELETE n", write=True)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:9_000])
    for file, replace, message in (
        (backup, False, "--replace"),
        (tmp_path / "cut.zip", True, "not a whole backup"),
    ):
        with pytest.raises(InputError, match=message):
            workspace.db_restore(file, replace=replace)
    assert workspace.query("MATCH (n:Note) RETURN n").empty

    workspace.db_restore(backup, replace=True)
    assert workspace.query("MATCH (n:Note) RETURN n.text AS text")["text"].tolist() == ["mine"]
    assert workspace.similar("e010").equals(similar)
    assert workspace.people_list().set_index("id").loc["e011", "reason"] == "marked as left"
    assert set(workspace.sync()["state"]) == {"unchanged"}

"""The server through the life of a workspace: empty, synced on its schedule, and with its Neo4j restarted."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from graphdb_app import Workspace
from graphdb_app.report.opening import Privacy
from graphdb_app.server.freshness import look, read_freshness
from graphdb_app.server.service import starter
from graphdb_app.store.failures import ConnectionLost
from tests.server.firm import READER, serving, write_firm


def until(found):
    deadline = time.monotonic() + 240
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return value


def test_from_an_empty_folder_through_syncs_and_a_restart(tmp_path):
    def status(token=READER):
        return served.get("api/status", token).json()

    def sync_beside_questions():
        before = status()["last_sync"]
        assert served.ask("sync").status_code == 202
        assert served.ask("people-mark", id="zq-p00", mark="left").status_code == 409
        while (now := status())["syncing"] or now["last_sync"] == before:
            assert len(served.rows("rank", top=0)) in (14, 15) and served.get("").status_code == 200
        return now

    with Workspace(tmp_path) as workspace, serving(tmp_path, os.environ) as served:
        try:
            assert "no data" in served.get("").text and served.ask("rank").status_code == 400
            assert not workspace.has_database and status()["next_sync"] is None

            mail = write_firm(tmp_path / "data") / "zq-mail.csv"
            (tmp_path / "graphdb.toml").write_text(
                '[[source]]\npath = "data"\n[[analysis]]\nrun = "rank"\n[schedule]\nevery = "1h"\n'
            )
            first = until(lambda: (now := status())["last_sync"] and not now["syncing"] and now)
            assert not first["last_sync_failed"] and first["next_sync"] > first["last_sync"]
            until(lambda: "14 people" in served.get("").text)

            mail.write_text(mail.read_text() + "zq-p00,newcomer,zq_mailed,2024-01-01\n")
            assert sync_beside_questions()["data"] != first["data"]
            assert "14 people" not in served.get("").text and len(served.rows("rank", top=0)) == 15

            neo4j = psutil.Process(workspace.server.pid)
            neo4j.kill()
            until(lambda: not status()["reachable"])
            with ThreadPoolExecutor() as pool:
                assert set(pool.map(lambda _: len(served.rows("rank", top=0)), range(4))) == {15}
            assert status()["reachable"] and workspace.server.pid != neo4j.pid
        finally:
            workspace.db_stop()


def test_work_that_nobody_asked_for_does_not_start_a_neo4j_that_was_stopped_just_as_it_began(
    tmp_path, monkeypatch
):
    with Workspace(tmp_path) as workspace:
        reading = workspace.reading

        def stop_and_read(*arguments, **options):
            workspace.db_stop()
            return reading(*arguments, **options)

        try:
            workspace.start_server()
            assert asyncio.run(look(workspace, read_freshness)).reachable
            monkeypatch.setattr(workspace, "reading", stop_and_read)
            assert asyncio.run(look(workspace, read_freshness)) is None
            assert workspace.server.pid is None

            service = starter(workspace, Privacy())()
            service.prepare_again()
            for make in (lambda: service.frame([]), lambda: service.section("projects")):
                with pytest.raises(ConnectionLost):
                    make()
            assert workspace.server.pid is None
        finally:
            workspace.db_stop()

"""One real server through its life. Starts are slow, so the tests share it and leave it with its one node."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, Neo4jError

from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.store.local import LocalServer, running_servers
from graphdb_app.store.local.jars import LTS

START = """
import logging, pathlib, sys
from graphdb_app.store.local import LocalServer
logging.basicConfig(level="INFO")
server = LocalServer(pathlib.Path(sys.argv[1]))
print(server.start().uri, server.pid)
"""
FOREIGN = {"NEO4J_CONF": "elsewhere", "NEO4J_PASSWORD": "theirs", "JAVA_TOOL_OPTIONS": "-Xmx1m"}


def run(address, cypher, **parameters):
    auth = (address.username, address.password)
    with GraphDatabase.driver(address.uri, auth=auth) as driver, driver.session() as session:
        return session.run(cypher, parameters).value()


def names(server):
    return run(server.address, "MATCH (n) RETURN n.name ORDER BY n.name")


def kill(server):
    psutil.Process(server.pid).kill()
    while server.pid:
        time.sleep(0.01)


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """Two programs start a server at once, and end. Reading their output to its end shows it is detached."""
    server = LocalServer(tmp_path_factory.mktemp("life") / "Zoë's 図 $x %d #1" / "neo4j")
    command, environment = [sys.executable, "-c", START, server.home], os.environ | FOREIGN | {"LC_ALL": "C"}
    try:
        options = {"env": environment, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        starters = [subprocess.Popen(command, **options) for _ in range(2)]
        outputs = [starter.communicate(timeout=600) for starter in starters]
        assert server.address, outputs
        run(server.address, "CREATE INDEX by_name FOR (n:Person) ON n.name")
        run(server.address, "CREATE (:Person {name: 'Ada'})")
        yield server, outputs
    finally:
        server.stop()


@pytest.fixture
def server(first_start):
    first_start[0].start()
    return first_start[0]


def test_two_starts_at_once_give_one_server(first_start):
    server, outputs = first_start
    assert [printed.split() for printed, _ in outputs] == [[server.address.uri, str(server.pid)]] * 2
    assert sum("stays running" in logged for _, logged in outputs) == 1


def test_the_users_settings_for_other_servers_do_not_reach_it(server):
    assert not FOREIGN.keys() & psutil.Process(server.pid).environ().keys()


def test_java_options_for_this_server_do_reach_it(server):
    assert os.environ["GRAPHDB_JAVA_OPTIONS"] in psutil.Process(server.pid).cmdline()


def test_it_listens_only_for_bolt_and_browser_on_loopback(server):
    sockets = psutil.Process(server.pid).net_connections("inet")
    listening = {f"{each.laddr.ip}:{each.laddr.port}" for each in sockets if not each.raddr}
    assert listening == {url.split("/")[2] for url in (server.address.uri, server.browser_url())}
    assert all(place.startswith("127.0.0.1:") for place in listening)


def test_browser_is_served_with_the_address_filled_in(server):
    with build_opener(ProxyHandler({})).open(server.browser_url()) as page:
        assert b"<title>Neo4j Browser</title>" in page.read()
    assert server.address.uri.replace("//", "//neo4j@") in unquote(server.browser_url())


def test_the_password_is_needed_and_only_in_its_file(server, first_start):
    password = server.address.password
    with pytest.raises(AuthError):
        run(replace(server.address, password="neo4j"), "RETURN 1")
    files = [file for file in server.home.rglob("*") if file.is_file() and "lock" not in file.name]
    assert [file for file in files if password.encode() in file.read_bytes()] == [server.password_file]
    process = psutil.Process(server.pid)
    assert password not in str([process.cmdline(), process.environ(), server.browser_url(), first_start])
    if sys.platform != "win32":
        assert server.password_file.stat().st_mode & 0o077 == server.home.stat().st_mode & 0o077 == 0


def test_it_reports_nothing_and_reads_no_files(server, tmp_path):
    reporting = ["dbms.usage_report.enabled", "server.bolt.telemetry.enabled", "client.allow_telemetry"]
    assert run(server.address, "SHOW SETTINGS $names YIELD value", names=reporting) == ["false"] * 3
    (file := tmp_path / "private.csv").write_text("private")
    with pytest.raises(Neo4jError, match="allow_csv_import_from_file_urls"):
        run(server.address, "LOAD CSV FROM $url AS row RETURN row", url=file.as_uri())


def test_it_is_listed_once(server):
    assert [found.pid for found in running_servers() if found.home == server.home] == [server.pid]


def test_a_copy_of_its_folder_neither_uses_nor_stops_it(server, tmp_path):
    pid = server.pid
    copy = LocalServer(
        shutil.copytree(server.home, tmp_path / "copy", ignore=shutil.ignore_patterns("*lock"))
    )
    assert (copy.pid, copy.address, copy.stop()) == (None, None, False)
    assert server.pid == pid
    assert names(server) == ["Ada"]


@pytest.mark.parametrize("stale", ["", "junk", "-1", "9" * 30, pytest.param(str(os.getpid()), id="reused")])
def test_a_stale_pid_file_is_not_a_server(tmp_path, stale):
    (tmp_path / "pid").write_text(stale)
    server = LocalServer(tmp_path)
    assert (server.pid, server.address, server.stop()) == (None, None, False)


def test_a_killed_server_is_backed_up_and_restored(server, tmp_path):
    address, backup, cut_off = server.address, tmp_path / "graph.dump", tmp_path / "cut-off.dump"
    kill(server)
    assert server.address is None
    server.dump(backup)
    assert server.pid is None
    assert sys.platform == "win32" or backup.stat().st_mode & 0o077 == 0
    assert server.start() == address
    run(address, "DROP INDEX by_name")
    run(address, "CREATE (:Person {name: 'Bo'})")

    cut_off.write_bytes(backup.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a whole backup"):
        server.restore(cut_off)
    assert names(server) == ["Ada", "Bo"]

    server.restore(backup)
    assert server.address == address
    assert names(server) == ["Ada"]
    assert "by_name" in run(address, "SHOW INDEXES YIELD name")

    # This backup unpacks, but then the server does not start.
    assert server.stop()
    (marker := server.home / "data" / "databases" / "neo4j" / "not-in-the-backup").touch()
    with pytest.raises(GraphdbError, match="nothing was changed"):
        LocalServer(server.home, replace(LTS, settings={"no.such.setting": "1"})).restore(backup)
    assert marker.exists()
    assert server.pid is None


def test_a_lost_password_is_replaced_and_the_graph_kept(first_start):
    server = first_start[0]
    lost = server.password_file.read_text()
    server.password_file.unlink()
    assert server.start().password not in ("", lost)
    assert names(server) == ["Ada"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not move a folder that is in use")
def test_a_folder_moved_while_its_server_runs_loses_nothing(server, tmp_path):
    address, process = server.address, psutil.Process(server.pid)
    run(address, "MATCH (n) SET n.moved = true")
    moved = LocalServer(server.home.rename(tmp_path / "moved"))
    try:
        assert moved.start() == address
        assert moved.pid != process.pid
        assert run(address, "MATCH (n) RETURN n.moved") == [True]
        assert not server.home.exists()
    finally:
        assert moved.stop()
        moved.home.rename(server.home)
    assert not moved.stop()

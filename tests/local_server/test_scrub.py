"""Deleted data leaves the files of a real server, and everything else stays."""

import random
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import ConstraintError

from graphdb_app.errors import GraphdbError
from graphdb_app.store.local import LocalServer, admin, remnants
from graphdb_app.store.local.jars import LTS

SECRET = "quixote"
SCHEMA = [
    "CREATE CONSTRAINT by_id FOR (n:Person) REQUIRE n.id IS UNIQUE",
    "CREATE TEXT INDEX by_note FOR (n:Person) ON n.note",
    "CREATE FULLTEXT INDEX by_word FOR (n:Person) ON EACH [n.note]",
    "CREATE INDEX by_why FOR ()-[r:KNOWS]-() ON r.why",
    "CREATE VECTOR INDEX by_vector FOR (n:Person) ON n.vector OPTIONS {indexConfig: {`vector.dimensions`: 2}}",
]
EVERY_TYPE = """
CREATE (n:Person:`Zoë's 図` {
  id: 'ada', note: 'a kept remark', zero: 0.0, large: 9223372036854775807, yes: true, bytes: $bytes, none: [],
  day: date('+20000-01-02'), at: datetime('2026-10-25T02:30:00.000000001+01:00[Europe/Berlin]'),
  clock: time('01:02+03:00'), local: localdatetime('1970-01-01T00:00'), took: duration('P1M2DT3.000000004S'),
  place: point({x: 0, y: 0, z: 0}), places: [point({latitude: 1, longitude: 2})], days: [date('2026-01-02')],
  zeros: [i IN range(1, 99) | 0.0], numbers: range(-99, 99), texts: ['', '図']
})-[:KNOWS {why: 'kept', times: [1, 2]}]->(n)
WITH n CALL db.create.setNodeVectorProperty(n, 'vector', [0.1, 0.2])
"""
CONTENT = [
    "MATCH (n) RETURN id(n), labels(n), [key IN keys(n) | [key, valueType(n[key]),"
    " CASE key WHEN 'day' THEN toString(n.day) ELSE n[key] END]] ORDER BY id(n)",
    "MATCH (a)-[r]->(b) RETURN id(r), id(a), type(r), id(b), properties(r) ORDER BY id(r)",
    "SHOW INDEXES YIELD createStatement, state ORDER BY createStatement",
    "SHOW CONSTRAINTS YIELD createStatement",
    "MATCH (n:Person {id: 'ada'}) RETURN n.note",
    "CALL db.index.fulltext.queryNodes('by_word', 'remark') YIELD node RETURN node.id",
    "CALL db.index.vector.queryNodes('by_vector', 1, [1.0, 2.0]) YIELD node RETURN node.id",
]
KILLED_BEFORE_THE_SWAP_IS_FINAL = """
import os, pathlib, sys
from graphdb_app.store.local import LocalServer, startup
startup.await_answer = lambda *_: os._exit(9)
LocalServer(pathlib.Path(sys.argv[1])).scrub()
"""


def connect(server):
    auth = ("neo4j", server.address.password)
    return GraphDatabase.driver(server.address.uri, auth=auth, notifications_min_severity="OFF")


def content(driver):
    return [[row.values() for row in driver.execute_query(text).records] for text in CONTENT]


def holding(server):
    files = [file for file in server.home.rglob("*") if file.is_file() and "lock" not in file.name]
    return sorted(file for file in files if SECRET.encode() in file.read_bytes().lower())


def add_and_delete(driver, seed):
    """Values of all lengths, and then others in part of the space that they leave."""
    chance = random.Random(seed)
    create = """
        UNWIND $texts AS text
        CREATE (n:Person {id: randomUUID() + text, note: text, list: [text, 'x'], goes: $goes})
        CREATE (n)-[:KNOWS {why: text}]->(n)"""
    for word, count, goes in ((f"{SECRET.title()}, ", 300, True), ("kept 図 ", 100, False)):
        texts = [word * chance.randint(1, 60) for _ in range(count)]
        driver.execute_query(create, texts=texts, goes=goes)
        driver.execute_query("MATCH (n {goes: true}) DETACH DELETE n")
    # Short texts are bit-packed, out of a search's sight. This number lies where they do, and spells the secret.
    driver.execute_query("CREATE (:Short {code: $code})", code=int.from_bytes(f"{SECRET}!".encode()))
    driver.execute_query("MATCH (n:Short) DELETE n")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("scrub") / "Zoë's 図")
    try:
        server.start()
        with connect(server) as driver:
            for text in SCHEMA:
                driver.execute_query(text)
            driver.execute_query(EVERY_TYPE, bytes=bytes(range(256)))
            driver.execute_query("CALL db.awaitIndexes()")
        yield server
    finally:
        server.stop()


def test_deleted_text_leaves_every_file_and_all_else_stays(server):
    address = server.address
    with connect(server) as driver:  # This client stays, with its bookmarks.
        add_and_delete(driver, seed=1)
        before = content(driver)
        (server.home / "logs" / "previous-debug.log").write_text(SECRET)
        assert server.files_holding([SECRET.upper()]) == holding(server) != []
        server.scrub()
        assert server.files_holding([SECRET]) == holding(server) == []
        assert server.address == address
        assert content(driver) == before
        with pytest.raises(ConstraintError):
            driver.execute_query("CREATE (:Person {id: 'ada'})")


def test_after_a_full_disk_and_a_kill_the_next_start_finishes_it(server, monkeypatch):
    with connect(server) as driver:
        add_and_delete(driver, seed=2)
        before = content(driver)
    pid = server.pid

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        with pytest.raises(GraphdbError, match=r"not yet removed.*free space"):
            server.scrub()
    assert server.pid == pid
    assert holding(server)

    command = [sys.executable, "-c", KILLED_BEFORE_THE_SWAP_IS_FINAL, server.home]
    assert subprocess.run(command).returncode == 9
    server.start()
    assert holding(server) == []
    with connect(server) as driver:
        assert content(driver) == before
    server.stop()
    admin._run(server.home, LTS, ["check"])  # Neo4j's own consistency check raises on any fault.


def test_a_server_that_never_ran_is_not_made(tmp_path):
    server = LocalServer(tmp_path / "neo4j")
    server.scrub()
    assert server.files_holding([SECRET]) == list(tmp_path.iterdir()) == []


def test_a_text_is_found_across_the_pieces_in_which_a_file_is_read(tmp_path):
    (file := tmp_path / "long").write_bytes(bytes(remnants.CHUNK - 3) + "Zoë Quill".encode())
    (tmp_path / "other").write_text("Zoe")
    assert LocalServer(tmp_path).files_holding(["", "zoë quill"]) == [file]
    assert LocalServer(tmp_path).files_holding([""]) == []

"""Errors of clusters and of Aura, and broken connections, put between the driver and the real server."""

import errno
import gc
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from graphdb_app import Workspace
from graphdb_app.store import database as database_module
from graphdb_app.store.database import Database
from graphdb_app.store.failures import ConnectionLost, OverQuota, explained
from graphdb_app.store.lock import write_lock
from graphdb_app.store.pull import pull
from graphdb_app.store.schema import Schema

BEGIN = b"\xb1\x11"
COMMIT, ROLLBACK = b"\x00\x02\xb0\x12\x00\x00", b"\x00\x02\xb0\x13\x00\x00"
READ_ONLY = "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase"
EXPIRED = "Neo.ClientError.Security.AuthorizationExpired"
UNCONFIRMED = "Neo.TransientError.Cluster.ReplicationFailure"
QUOTA = "Neo.ClientError.Transaction.TransactionHookFailed"


def failure(code, message="No."):
    """Bolt's FAILURE message."""
    texts = ["code", code, "neo4j_code", code, "message", message, "gql_status", "50N42", "description", ""]
    body = b"\xb1\x7f\xa5" + b"".join(bytes([0xD0, len(text)]) + text.encode() for text in texts)
    return len(body).to_bytes(2) + body + b"\x00\x00"


class Passage(socketserver.BaseRequestHandler):
    """`server.meddle(request)` gives what to pass on, and an answer to send back in place of the real one."""

    def handle(self):
        self.answers = []
        self.server.clients.append(self.request)
        with suppress(OSError), socket.create_connection(self.server.upstream) as upstream:
            threading.Thread(target=self.carry_back, args=[upstream], daemon=True).start()
            try:
                while request := self.request.recv(65_536):
                    request, *self.answers = self.server.meddle(request)
                    upstream.sendall(request)
            finally:
                upstream.shutdown(socket.SHUT_RDWR)

    def carry_back(self, upstream):
        with suppress(OSError):
            while answer := upstream.recv(65_536):
                self.request.sendall(self.answers.pop() if self.answers else answer)


@pytest.fixture
def relay(address, wipe):
    wipe()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Passage) as relay:
        real = urlsplit(address.uri)
        relay.daemon_threads, relay.upstream, relay.clients = True, (real.hostname, real.port), []
        relay.meddle = lambda request: [request]
        relay.address = replace(address, uri=f"bolt://127.0.0.1:{relay.server_address[1]}")
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        yield relay
        relay.shutdown()


@pytest.fixture
def database(relay):
    database = Database.connect(relay.address, Schema())
    with database.driver:
        yield database


def fail_first(relay, kind, code, passed_on=None):
    """Answer the first request of a kind with an error. Returns a list that is empty once that has happened."""
    faults = [failure(code)]

    def meddle(request):
        return [passed_on or request, faults.pop()] if faults and request[2:4] == kind else [request]

    relay.meddle = meddle
    return faults


@pytest.mark.parametrize(
    ("kind", "code", "passed_on"),
    [
        (BEGIN, READ_ONLY, None),
        (BEGIN, EXPIRED, None),
        (BEGIN, UNCONFIRMED, None),
        (COMMIT[2:4], EXPIRED, ROLLBACK),
    ],
)
def test_a_write_that_was_turned_away_is_sent_again(relay, database, cypher, kind, code, passed_on):
    faults = fail_first(relay, kind, code, passed_on)
    database.write("CREATE (:Note)")
    assert not faults
    assert len(cypher("MATCH (n:Note) RETURN n")) == 1


def test_a_write_that_may_have_been_committed_is_not(relay, database, cypher):
    fail_first(relay, COMMIT[2:4], UNCONFIRMED)
    with pytest.raises(ConnectionLost):
        database.write("CREATE (:Note)")
    assert len(cypher("MATCH (n:Note) RETURN n")) == 1


def test_a_connection_that_was_dropped_while_idle_is_not_used(relay, monkeypatch):
    monkeypatch.setattr(database_module, "IDLE_SECONDS", 0)
    checked = Database.connect(relay.address, Schema())
    with checked.driver:
        checked.read("RETURN 1")
        relay.clients.pop().shutdown(socket.SHUT_RDWR)
        assert checked.write("RETURN 2")[0][0] == 2


# A cut in the handshake leaves the driver a half-made object, which fails to close itself.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cut_at_any_request_is_a_lost_connection(relay, cypher):
    cypher("CREATE (:Person {id: 'a'})-[:KNOWS]->(:Person {id: 'b'})")
    requests = []

    def meddle(request):
        requests.append(request)
        if len(requests) > allowed:
            raise ConnectionResetError
        return [request]

    relay.meddle, allowed = meddle, 0
    while True:
        requests.clear()
        database = Database.connect(relay.address, Schema())
        with suppress(ConnectionLost), database.driver:
            with write_lock(database, "test") as locked:
                locked.write("MERGE (:Person {id: 'a'})")
            assert pull(database).size == 2
            break
        allowed += 1
    gc.collect()
    assert allowed > 10


@pytest.mark.parametrize("counted", ["nodes", "relationships"])
def test_a_quota_stops_a_load_once_and_less_can_then_be_loaded(relay, tmp_path, cypher, counted):
    pattern = {"nodes": "(n:Person)", "relationships": "()-[n]->()"}[counted]
    creation = {"nodes": b"CREATE (n", "relationships": b"]->("}[counted]
    creating, refusals = threading.local(), []

    def meddle(request):
        """A full database takes no transaction that adds to it."""
        if request != COMMIT:
            creating.now = getattr(creating, "now", False) or (b"CREATE" in request and creation in request)
        elif vars(creating).pop("now", False) and len(cypher(f"MATCH {pattern} RETURN 1")) >= 20:
            refusals.append(request)
            return [ROLLBACK, failure(QUOTA, f"You have exceeded the logical size limit of 20 {counted}.")]
        return [request]

    (tmp_path / "large.csv").write_text("source,target\n" + "".join(f"p{n},p{n + 1}\n" for n in range(20)))
    (tmp_path / "small.csv").write_text("source,target\na,b\n")
    with Workspace(tmp_path, address=relay.address) as workspace:
        workspace.load(tmp_path / "large.csv")
        relay.meddle = meddle
        with pytest.raises(OverQuota, match=r"quota.*needs 23 nodes and 21 relationships.*unload SOURCE"):
            workspace.load(tmp_path / "small.csv")
        assert len(refusals) == 1
        workspace.unload("large.csv")
    assert cypher("MATCH (a)-->(b) RETURN a.id, b.id") == [{"a.id": "a", "b.id": "b"}]
    assert len(cypher("MATCH (n:Person) RETURN n")) == 2


def test_of_the_systems_errors_only_a_lost_connection_is_called_one():
    with pytest.raises(ConnectionLost), explained("Neo4j"):
        raise OSError(errno.ENOTCONN, "Not connected")
    with pytest.raises(OSError, match="No space"), explained("Neo4j"):
        raise OSError(errno.ENOSPC, "No space")

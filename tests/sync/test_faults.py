"""Locks, dropped connections, deadlocks, the memory limit and a full disk, on the real server."""

import socket
import socketserver
import sys
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import pytest

from graphdb_app import GraphdbError, Workspace
from graphdb_app.engine import core
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.failures import ConnectionLost, TooLarge

MAIL = "source,target,time\n" + "".join(f"p{n},p{n * 7 % 1_000},{n}\n" for n in range(3_000))


def database_of(workspace):
    return workspace.reading(lambda session: session.database)


WRITERS = [["sync"], ["clean"], ["rank", "--write"], ["query", "--write", "RETURN 1"], ["load"]]


def test_a_second_writer_is_told_who_holds_the_lock_while_readers_go_on(workspace, load, cli):
    load(mail="source,target\na,b\n")

    def meanwhile(session):
        for arguments in WRITERS:
            outcome = cli(workspace, *arguments)
            assert outcome.status == 1
            assert "locked by `the first` of" in outcome.err
        assert cli(workspace, "rank").status == 0

    workspace.writing("the first", meanwhile)
    assert cli(workspace, "rank", "--write").status == 0


def test_a_users_statement_over_every_node_does_not_wait_for_its_own_lock(workspace, load):
    load(ties="source,target\na,b")
    workspace.query("MATCH (n) DETACH DELETE n", write=True)
    assert workspace.query("MATCH (n) RETURN n").empty
    workspace.load()
    assert len(workspace.rank(write=True)) == 2


def test_the_lock_ends_with_its_holder(workspace, load, spawn, cypher):
    load(mail="source,target\na,b\n")
    holder = spawn(
        workspace, "query", "--write", "UNWIND range(1, 100000000000) AS n WITH n WHERE n < 0 RETURN n"
    )
    waiting = "SHOW TRANSACTIONS YIELD currentQuery AS query, transactionId AS id WHERE query STARTS WITH 'UNWIND range' RETURN id"
    while holder.poll() is None and not cypher(waiting):
        time.sleep(0.1)
    with pytest.raises(GraphdbError, match=f"process {holder.pid}"):
        workspace.clean()
    holder.kill()
    assert len(workspace.rank(write=True)) == 2
    for row in cypher(waiting):
        cypher("TERMINATE TRANSACTION $id", id=row["id"])


def test_a_writer_that_lost_the_lock_commits_nothing(workspace, cypher):
    def work(session):
        [lock] = cypher(
            "SHOW TRANSACTIONS YIELD transactionId, metaData WHERE metaData.graphdb_app IS NOT NULL RETURN transactionId AS id"
        )
        cypher("TERMINATE TRANSACTION $id", id=lock["id"])
        session.database.write("CREATE (:Note)")

    with pytest.raises(ConnectionLost):
        workspace.writing("test", work, repeatable=False)
    assert not cypher("MATCH (n:Note) RETURN n")


@pytest.fixture
def cutting_relay(address):
    """A way to the test server that cuts every connection once, just after passing on a large request."""
    server, sockets, cuts = urlsplit(address.uri), [], []

    def carry(source, target):
        carried = 0
        with suppress(OSError):
            while data := source.recv(65_536):
                target.sendall(data)
                carried += len(data)
                if not cuts and carried > 100_000:
                    cuts.append(carried)
                    for each in list(sockets):
                        with suppress(OSError):
                            each.shutdown(socket.SHUT_RDWR)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((server.hostname, server.port)) as upstream:
                sockets.extend([upstream, self.request])
                threading.Thread(target=carry, args=(upstream, self.request), daemon=True).start()
                carry(self.request, upstream)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"bolt://127.0.0.1:{relay.server_address[1]}", cuts
        relay.shutdown()


def test_a_load_goes_on_after_a_dropped_connection(workspace, address, cutting_relay, cypher, monkeypatch):
    monkeypatch.setattr(core, "RECONNECT_PAUSES", (0.1,))
    (workspace.folder / "mail.csv").write_text(MAIL)
    uri, cuts = cutting_relay
    with Workspace(
        workspace.folder, address=uri, username=address.username, password=address.password
    ) as relayed:
        relayed.load(workspace.folder / "mail.csv")
    assert cuts
    assert cypher("MATCH ()-[r]->() RETURN count(r) AS ties, sum(r.weight) AS events") == [
        {"ties": 3_000, "events": 3_000}
    ]


def test_a_deadlock_is_retried(workspace, driver, cypher):
    cypher("CREATE (:Note {id: 1}), (:Note {id: 2})")
    touch, attempts = "MATCH (n:Note {id: $id}) SET n.by = $by", []
    with driver.session() as session, session.begin_transaction() as rival:
        # Neo4j gives up on the transaction that holds fewer locks.
        rival.run("UNWIND range(1, 50) AS n CREATE (:Other)-[:TO]->(:Other)").consume()
        rival.run(touch, id=2, by="rival").consume()

        def finish_rival():
            rival.run(touch, id=1, by="rival").consume()
            rival.commit()

        other = threading.Thread(target=finish_rival)

        def work(transaction):
            attempts.append(transaction.run(touch, id=1, by="us").consume())
            if len(attempts) == 1:
                other.start()
                while not cypher(
                    "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
                ):
                    time.sleep(0.05)
            transaction.run(touch, id=2, by="us").consume()

        database_of(workspace)._commit(work)
        other.join()
    assert len(attempts) == 2
    assert cypher("MATCH (n:Note) RETURN DISTINCT n.by") == [{"n.by": "us"}]


def test_a_batch_beyond_the_memory_limit_is_halved(workspace, cypher):
    # Two rows together ask for more memory than any server allows; one alone asks for none.
    greedy = """
        WITH reduce(s = 'x', n IN range(1, CASE WHEN size($ids) > 1 THEN 16 ELSE 1 END) | s + s) AS text
        UNWIND range(1, CASE WHEN size($ids) > 1 THEN 100000000 ELSE 1 END) AS n
        WITH collect(text + toString(n)) AS texts
        UNWIND $ids AS id CREATE (:Note {id: id, size: size(texts)})
    """
    with pytest.raises(TooLarge):
        database_of(workspace).write(greedy, ids=[1, 2])
    database_of(workspace).write_in_batches(Bulk.of(greedy, ids=np.arange(3)))
    assert cypher("MATCH (n:Note) RETURN n.id ORDER BY n.id") == [{"n.id": 0}, {"n.id": 1}, {"n.id": 2}]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_takes_no_more_gives_a_clear_error_and_loses_nothing(workspace, load, cli, cypher):
    import resource

    load(mail="source,target\na,b\n")
    (workspace.folder / "mail.csv").write_text(MAIL)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, limits[1]))
    try:
        outcome = cli(workspace, "load")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.status == 1
    assert "File too large" in outcome.err
    assert workspace.rank()["id"].tolist() == ["a", "b"]
    workspace.load()
    assert cypher("MATCH ()-[r]->() RETURN count(r) AS ties") == [{"ties": 3_000}]

"""One writer at a time. The lock is an open transaction, so it ends with its holder's connection.

That transaction also stops Neo4j from giving a deleted node's internal id to a new one, which is what lets
writers address nodes by internal id.
"""

import os
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import neo4j
import psutil

from graphdb_app.errors import GraphdbError
from graphdb_app.store.database import Database
from graphdb_app.store.failures import Refused, explained
from graphdb_app.store.statements import statement

PATIENCE = 2.0
"""Seconds to wait for the lock: enough for the server to notice that its last holder died."""
GLANCE = 0.5
HEARTBEAT = 30.0
"""Servers and load balancers close connections that stay silent through a long computation."""


class Locked(GraphdbError):
    """Another command is writing."""


@contextmanager
def write_lock(database: Database, command: str, *, gives_way: bool = False) -> Iterator[Database]:
    """The database, as a copy that checks the lock before each commit.

    A lock that `gives_way` ends when a statement waits for its node, as a user's `MATCH (n) SET ...` would forever.
    """
    if not database.read(statement("lock_exists")):
        with suppress(Refused):  # two first commands at once: the other one made it
            database.write(statement("create_key_constraint", label="_GraphdbLock", key="id"))
        database.write(statement("create_lock"))
    with database.session(write=True) as session:
        holder = _holder(command)
        transaction = session.begin_transaction(metadata={"graphdb_app": holder}, timeout=0)
        _take(database, transaction, holder)
        in_use, released = threading.Lock(), threading.Event()

        def check() -> None:
            with in_use, explained(database.description):
                transaction.run(statement("ping")).consume()

        def keep_alive() -> None:
            with suppress(GraphdbError):  # the next commit's check reports it
                while not released.wait(GLANCE if gives_way else HEARTBEAT):
                    check()
                    if gives_way and _is_in_the_way(database, holder):
                        with explained(database.description):
                            return transaction.close()
            return None

        heart = threading.Thread(target=keep_alive, daemon=True)
        heart.start()
        try:
            yield replace(database, before_commit=check)
        finally:
            released.set()
            heart.join()
            with suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
                transaction.close()


def is_locked(database: Database) -> bool:
    """Whether a command is writing. On a server with roles, another user's may not show."""
    return any(row["holder"] for row in database.write(statement("lock_transactions")))


def _take(database: Database, transaction: neo4j.Transaction, holder: str) -> None:
    """A holder's transaction can have no timeout, so a wait for the lock is ended from another one."""
    answered = threading.Event()
    rivals: list[str] = []

    def give_up() -> None:
        with suppress(GraphdbError):
            while not answered.wait(PATIENCE):
                open_now = database.write(statement("lock_transactions"))
                for waiting in (row for row in open_now if row["holder"] == holder and row["blocked"]):
                    rivals.extend(
                        [*(row["holder"] for row in open_now if not row["blocked"]), "another user"]
                    )
                    database.write(statement("end_transaction"), id=waiting["id"])

    watcher = threading.Thread(target=give_up, daemon=True)
    watcher.start()
    try:
        transaction.run(statement("take_lock")).consume()
    except neo4j.exceptions.Neo4jError:
        if not rivals:
            raise
        raise Locked(f"The database is locked by {rivals[0]}. Try again when that has finished.") from None
    finally:
        answered.set()
        watcher.join()


def _is_in_the_way(database: Database, holder: str) -> bool:
    open_now = database.write(statement("lock_transactions"))
    ours = {row["id"] for row in open_now if row["holder"] == holder}
    return any(ours & set(re.findall(r"[\w.-]+", row["status"])) for row in open_now if not row["holder"])


def _holder(command: str) -> str:
    since = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    user = psutil.Process().username()
    return f"`{command}` of {user} on {socket.gethostname()} (process {os.getpid()}, since {since})"

"""A connection to Neo4j: explicit transactions, retries and batches."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

import neo4j

from graphdb_app.base import progress
from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import thread_count
from graphdb_app.errors import InputError
from graphdb_app.store import statements
from graphdb_app.store.address import Address
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.failures import ConnectionLost, RolledBack, TooLarge, Transient, explained
from graphdb_app.store.schema import Schema

T = TypeVar("T")
Rows = list[neo4j.Record]
RETRY_PAUSES = (0.05, 0.2, 0.5, 1, 2, 4)
IDLE_SECONDS = 2.0
"""A connection that was idle for longer is checked before use, since firewalls and Aura drop idle ones."""
COUNTERS = 4
"""A counter is locked until its commit ends, so writers that shared one would wait for each other."""


@dataclass
class Database:
    driver: neo4j.Driver
    name: str | None = None
    schema: Schema = field(default_factory=Schema)
    description: str = "Neo4j"
    before_commit: Callable[[], None] = lambda: None
    """The holder of the write lock checks here that it still has it."""
    counted_as: Literal["results", "loads"] | None = None
    """Its commits are counted, which tells them from other clients'."""
    bookmarks: neo4j.api.BookmarkManager = field(default_factory=neo4j.GraphDatabase.bookmark_manager)

    @classmethod
    def connect(cls, address: Address, schema: Schema) -> "Database":
        if "@" in address.uri:
            raise InputError(
                "Give the user and password in NEO4J_USERNAME and NEO4J_PASSWORD, not in the address."
            )
        description = f"Neo4j at {address.uri}"
        try:
            _ = urlsplit(address.uri).port
        except ValueError as error:
            raise InputError(f"{description} is not a usable Neo4j address: {error}") from None
        auth = None if address.password is None else (address.username, address.password)
        with explained(description):
            driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=auth,
                connection_timeout=10,
                liveness_check_timeout=IDLE_SECONDS,
                telemetry_disabled=True,
            )
        return cls(driver, address.database, schema, description)

    def for_call(self, schema: Schema) -> "Database":
        """With bookmarks of its own: after a restore, the server would wait in vain for those of earlier calls."""
        fresh = replace(self, schema=schema, bookmarks=neo4j.GraphDatabase.bookmark_manager())
        if isinstance(self.driver, neo4j.Neo4jDriver):  # in a cluster, reads must not lag behind the leader
            fresh.write(statements.statement("ping"))
        return fresh

    @contextmanager
    def session(self, *, write: bool) -> Iterator[neo4j.Session]:
        """Reads are sent as reads, and the shared bookmarks make them see our earlier writes."""
        with (
            explained(self.description),
            self.driver.session(
                database=self.name,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self.bookmarks,
                notifications_min_severity="OFF",
                fetch_size=-1,
            ) as session,
        ):
            yield session

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        def attempt() -> Rows:
            with self.session(write=False) as session:
                return list(session.run(statement, _unprinted(parameters)))

        return _retried(attempt)

    def write(self, statement: str, /, **parameters: Any) -> Rows:
        def work(transaction: neo4j.Transaction) -> Rows:
            result = transaction.run(statement, _unprinted(parameters))
            rows = list(result)
            if result.consume().query_type in ("w", "rw"):  # a change of schema allows no other beside it
                self._count(transaction)
            return rows

        return self._commit(work)

    def for_results(self) -> "Database":
        """For writing what no pull reads, so that the kept graph stays valid."""
        return replace(self, counted_as="results")

    def for_loading(self) -> "Database":
        """For writing loaded facts, which changes the value of no stored result."""
        return replace(self, counted_as="loads")

    def _count(self, transaction: neo4j.Transaction) -> None:
        if self.counted_as:
            id = f"{self.counted_as}-{threading.get_native_id() % COUNTERS}"
            transaction.run(statements.statement("count_commit"), id=id, kind=self.counted_as).consume()

    def write_in_batches(self, bulk: Bulk, advance: progress.Advance = lambda rows: None) -> Rows:
        """A transaction per batch. A batch that is too large for the server is halved."""
        stopped = threading.Event()

        def write(rows: Ints) -> Rows:
            try:
                returned = self.write(bulk.statement, **bulk.parameters(rows))
            except TooLarge:
                if not (middle := len(rows) // 2):
                    raise
                return write(rows[:middle]) + write(rows[middle:])
            advance(len(rows))
            return returned

        def write_lane(batches: list[Ints]) -> Rows:
            try:
                return [row for rows in batches if not stopped.is_set() for row in write(rows)]
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(thread_count.get()) as pool:
            try:
                return [
                    row for lanes in bulk.rounds() for rows in pool.map(write_lane, lanes) for row in rows
                ]
            finally:
                stopped.set()  # after Ctrl-C, each writer only finishes its batch

    def write_at_once(self, bulks: Sequence[Bulk], advance: progress.Advance) -> None:
        """All or nothing."""

        def work(transaction: neo4j.Transaction) -> None:
            for bulk in bulks:
                for rows in bulk.batches():
                    transaction.run(bulk.statement, _unprinted(bulk.parameters(rows))).consume()
                    advance(len(rows))
            self._count(transaction)

        self._commit(work)

    def _commit(self, work: Callable[[neo4j.Transaction], T]) -> T:
        # Not the driver's managed transactions: those resend work that may have been committed, and
        # retry running out of memory for a minute.
        def attempt() -> T:
            with self.session(write=True) as session, session.begin_transaction() as transaction:
                result = work(transaction)
                self.before_commit()
                self._send_commit(transaction)
                return result

        return _retried(attempt)

    def _send_commit(self, transaction: neo4j.Transaction) -> None:
        try:
            with explained(self.description):
                transaction.commit()
        except RolledBack:
            raise
        except Transient as error:  # A cluster that failed to confirm a commit may yet have made it.
            raise ConnectionLost(str(error)) from None


class _Unprinted(list[Any]):
    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def _unprinted(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The driver formats all parameters for its log, even when that is off: 20 times the cost of sending floats."""
    return {name: _Unprinted(value) if type(value) is list else value for name, value in parameters.items()}


def _retried(attempt: Callable[[], T]) -> T:
    for pause in RETRY_PAUSES:
        try:
            return attempt()
        except Transient:
            time.sleep(pause)
    return attempt()

"""A workspace's folder, connection and cache: all that threads share. The rest is in each call's `Session`."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from graphdb_app.base.context import setting
from graphdb_app.config import Config, read_config
from graphdb_app.engine import last_load
from graphdb_app.engine.cache import Cache
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.session import Session
from graphdb_app.engine.unmapped import mapping_advised
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import NO_GRAPH
from graphdb_app.store.address import Address
from graphdb_app.store.database import Database
from graphdb_app.store.failures import ConnectionLost
from graphdb_app.store.local import LocalServer
from graphdb_app.store.lock import write_lock
from graphdb_app.store.state import read_state

if TYPE_CHECKING:
    from neo4j import Driver

log = logging.getLogger(__name__)

T = TypeVar("T")

RECONNECT_PAUSES = (1, 3, 10)

_may_start_server = ContextVar("may_start_server", default=True)


@contextmanager
def unasked() -> Iterator[None]:
    """Around work that nobody asked for. It does not start Neo4j, which someone may have stopped on purpose."""
    with setting(_may_start_server, False):
        yield


class Engine:
    def __init__(
        self,
        folder: str | os.PathLike[str] = ".",
        *,
        address: str | Address | None = None,
        username: str = "neo4j",
        password: str | None = None,
        database: str | None = None,
        driver: "Driver | None" = None,
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        """The database is the `driver`'s, else the one at `address`, else the one in the environment's
        NEO4J_URI, else the workspace's own. A driver that you pass stays yours to close.
        """
        self.folder = Path(folder).resolve()
        if self.folder.is_file():
            raise InputError(f"A workspace is a folder, and {folder} is a file.")
        own_server = self.config.own_server  # a mistake in graphdb.toml is reported at once
        self.server = LocalServer(self.files.state / "neo4j")
        if isinstance(address, str):
            address = Address(address, username, password, database)
        self.address = address or (None if own_server else Address.from_environment(environment))
        self._driver, self._database_name = driver, database
        self._connection: Database | None = None
        self._connected_to: Address | None = None
        self._calls: Counter[Driver] = Counter()
        """How many calls are using each driver, which is closed only after the last."""
        self._connecting = threading.RLock()
        self.environment = environment
        """Where the tokens of live sources are looked up."""
        self.cache = Cache()
        self.writers_turn = threading.RLock()
        """Threads queue here, where other processes are turned away by the database's lock."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection, once no call is using it. The workspace's own server stays running."""
        with self._connecting:
            closing, self._connection = self._connection, None
            if closing:
                self._release(closing.driver, calls=0)

    @property
    def config(self) -> Config:
        """As graphdb.toml stands now. By an older one, a sync would unload the sources that were added since."""
        return read_config(self.folder)

    @property
    def is_local(self) -> bool:
        """Whether the database is the workspace's own."""
        return self._driver is None and self.address is None

    @property
    def has_database(self) -> bool:
        return not self.is_local or self.server.home.exists()

    @property
    def files(self) -> Folder:
        return Folder(self.folder, self.config)

    def require_database(self) -> None:
        if not self.has_database:
            raise InputError(NO_GRAPH)  # and no server is started in whatever folder this happens to be

    def start_server(self) -> Address:
        self.files.create_state()
        return self.server.start()

    def reading(self, action: Callable[[Session], T], *, repeatable: bool = True) -> T:
        """Do `action`; after a dropped connection, do it again from the start."""
        pauses, reached = iter(RECONNECT_PAUSES if repeatable else ()), False
        while True:
            files = self.files
            try:
                with self._connected(files.config) as database:
                    reached = True  # a server that cannot be reached at all is reported at once
                    with mapping_advised(session := Session(files, database, self.cache)):
                        return action(session)
            except ConnectionLost as error:
                self.close()
                if not reached or (pause := next(pauses, None)) is None:
                    raise
                log.warning(f"{error} Trying again in {pause} s.")
            time.sleep(pause)

    def writing(
        self,
        command: str,
        action: Callable[[Session], T],
        *,
        repeatable: bool = True,
        gives_way: bool = False,
    ) -> T:
        """The same under the write lock."""

        def locked(session: Session) -> T:
            with (
                write_lock(session.database, command, gives_way=gives_way) as database,
                # What gives way is a user's own statement, which may change loaded facts.
                nullcontext() if gives_way else last_load.outlasting(session.files, database),
            ):
                return action(Session(session.files, database, self.cache, holds_lock=True))

        with self.writers_turn:
            return self.reading(locked, repeatable=repeatable)

    @contextmanager
    def _connected(self, config: Config) -> Iterator[Database]:
        """Connects, and starts the workspace's own server, when first needed."""
        with self._connecting:
            if self._connection and self.is_local and self.server.address != self._connected_to:
                self.close()
            database = self._connection = self._connection or self._connect()
            self._calls[database.driver] += 1
        try:
            yield database.for_call(config.mapping)
        finally:
            with self._connecting:
                self._release(database.driver, calls=1)

    def _connect(self) -> Database:
        if self._driver:
            database = Database(self._driver, self._database_name)
        else:
            self._connected_to = self.address or (
                self.start_server() if _may_start_server.get() else self.server.address
            )
            if not self._connected_to:
                raise ConnectionLost("The workspace's Neo4j is not running.")
            database = Database.connect(self._connected_to, self.config.mapping)
        try:
            read_state(database)  # refuses a newer format
        except BaseException:
            self._release(database.driver, calls=0)
            raise
        return database

    def _release(self, driver: "Driver", calls: int) -> None:
        self._calls -= Counter({driver: calls})
        current = self._connection and self._connection.driver
        if not self._calls[driver] and driver is not current and driver is not self._driver:
            driver.close()

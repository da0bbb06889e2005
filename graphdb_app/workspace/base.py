"""A workspace's folder, configuration and connection."""

import logging
import os
import shutil
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from graphdb_app.config import Config, read_config
from graphdb_app.errors import InputError
from graphdb_app.sources.catalog.saved import read_index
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

STATE_FOLDER = ".graphdb"
RECONNECT_PAUSES = (1, 3, 10)


class Base:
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
        self.config: Config = read_config(self.folder)
        self.server = LocalServer(self.folder / STATE_FOLDER / "neo4j")
        if isinstance(address, str):
            address = Address(address, username, password, database)
        self._address = address or (None if self.config.own_server else Address.from_environment(environment))
        self._driver, self._database_name = driver, database
        self._connection: Database | None = None
        self._locked: Database | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. The workspace's own server stays running."""
        if self._connection and self._connection.driver is not self._driver:
            self._connection.driver.close()
        self._connection = None

    @property
    def is_local(self) -> bool:
        """Whether the database is the workspace's own."""
        return self._driver is None and self._address is None

    @property
    def _state(self) -> Path:
        """The folder of the application's files: the owner's alone, and ignored by git."""
        folder = self.folder / STATE_FOLDER
        if not (folder / ".gitignore").exists():
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
            (folder / ".gitignore").write_text("*\n")
        return folder

    @property
    def _database(self) -> Database:
        """Connects, and starts the workspace's own server, when first needed."""
        if self._locked:
            return self._locked
        if self._connection and self.is_local and not self.server.address:
            self.close()
        if not self._connection:
            if self._driver:
                connection = Database(self._driver, self._database_name, self.config.mapping)
            else:
                connection = Database.connect(self._address or self._start_server(), self.config.mapping)
            self._connection = connection
            try:
                read_state(connection)
            except BaseException:
                self.close()
                raise
        return self._connection

    def _mention_duplicates(self, count: int | None = None) -> None:
        """By default, those of the last load."""
        if count := read_index(self.folder).duplicates if count is None else count:
            log.warning(f"{count:,} people are probably in the graph twice: `graphdb-app people duplicates`.")

    def _drop_derived_files(self) -> None:
        for name in ("models", "snapshots"):
            if (self._state / name).exists():
                shutil.rmtree(self._state / name)

    def _start_server(self) -> Address:
        _ = self._state
        return self.server.start()

    def _writing(
        self, command: str, action: Callable[[], T], *, repeatable: bool = True, gives_way: bool = False
    ) -> T:
        """Do `action` under the write lock; after a dropped connection, do it again from the start."""
        if self._locked:
            return action()
        _ = self._database  # a server that cannot be reached at all is reported at once
        pauses = iter(RECONNECT_PAUSES if repeatable else ())
        while True:
            try:
                with write_lock(self._database, command, gives_way=gives_way) as self._locked:
                    return action()
            except ConnectionLost as error:
                if (pause := next(pauses, None)) is None:
                    raise
                log.warning(f"{error} Trying again in {pause} s.")
            finally:
                self._locked = None
            self.close()
            time.sleep(pause)

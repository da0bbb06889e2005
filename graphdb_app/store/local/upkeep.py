"""What a scrub asks of the running server, before it is stopped and once it runs again."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from graphdb_app.store.address import Address
from graphdb_app.store.database import Database
from graphdb_app.store.local.settings import LOG_FILE_BYTES
from graphdb_app.store.schema import Schema
from graphdb_app.store.statements import statement

log = logging.getLogger(__name__)


def store_format(address: Address) -> str:
    with _connected(address) as database:
        return str(database.read(statement("store_format"))[0]["store"])


def start_new_log_files(address: Address) -> None:
    """Write filler. A stop removes all but the last files of the transaction log, which then hold only that.

    Deleting the log instead would number transactions from 1 again, and clients would wait for their bookmarks.
    """
    with _connected(address) as database:
        for _ in range(2):
            database.write(statement("fill_log"), filler=secrets.token_bytes(LOG_FILE_BYTES))
        database.write(statement("remove_filler"))


def await_indexes(address: Address) -> None:
    """An index that is being built cannot be searched."""
    with _connected(address) as database:
        while any(row["state"] == "POPULATING" for row in database.read(statement("index_states"))):
            time.sleep(0.2)
        for row in database.read(statement("index_states")):
            if row["state"] == "FAILED":
                log.warning("Neo4j could not build the index %s. Drop it and create it again.", row["name"])


@contextmanager
def _connected(address: Address) -> Iterator[Database]:
    database = Database.connect(address, Schema())
    with database.driver:
        yield database

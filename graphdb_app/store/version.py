"""Has the database changed? The bookmark of a transaction that only reads names the last commit, by anyone."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass

from graphdb_app.store.database import Database
from graphdb_app.store.failures import Refused
from graphdb_app.store.statements import statement

_BOOKMARK = re.compile(rb"\x91\xcc\x10(.{16})(?:([\x00-\x7f])|\xc9(..)|\xca(....)|\xcb(.{8}))\x90", re.DOTALL)
"""In PackStream: one database's id and its last transaction's number, in any of an integer's four lengths."""


@dataclass(frozen=True)
class Version:
    everything: str
    """Changes with every commit."""
    graph: str
    """Changes with every commit, except those in which we stored nothing but results."""
    others: str
    """Changes with every commit, except those in which we stored results or loaded facts."""


def version(database: Database) -> Version | None:
    """None if the server gives no bookmark, or commits come too fast to be counted."""
    started = None
    with suppress(Refused):  # a restore makes transaction numbers repeat, but needs a restart
        started = database.read(statement("server_started"))[0]["started"]
    first, second = _last_commit(database), _last_commit(database)
    bookmark, results, loads = second
    if first != second or not bookmark:
        return None
    everything = f"{started} {bookmark}"
    # The bookmark's format is not a public one. Where it differs, storing results counts as a change.
    with suppress(ValueError):
        if found := _BOOKMARK.fullmatch(base64.b64decode(bookmark.removeprefix("FB:"))):
            number = int.from_bytes(found[found.lastindex or 0])
            store = f"{started} {found[1].hex()}"
            return Version(everything, f"{store} {number - results}", f"{store} {number - results - loads}")
    return Version(everything, everything, everything)


def _last_commit(database: Database) -> tuple[str, int, int]:
    with database.session(write=True) as session:  # in a cluster, only the leader is sure to know
        [row] = session.run(statement("counted_commits"))
        return " ".join(sorted(session.last_bookmarks().raw_values)), row["results"], row["loads"]

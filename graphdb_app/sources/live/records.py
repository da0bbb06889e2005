"""The private copy of a tracker or a feed: its records without their text, and how far fetching has got.

Pages are saved as they come, apart from what readers see, and are published together once a fetch is complete.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.live import copies

FORMAT = 1
ABOUT = "about"
"""The kind of the one record that says which system and which project the others are of."""
Content = dict[str, Any]
_COLUMNS = "kind TEXT, key TEXT, updated REAL, is_open INTEGER, content TEXT, PRIMARY KEY (kind, key)"
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS records ({_COLUMNS});
    CREATE TABLE IF NOT EXISTS incoming ({_COLUMNS});
    CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT);
    CREATE INDEX IF NOT EXISTS stamps ON records (kind, updated, key);
    PRAGMA user_version = {FORMAT};
"""


class Record(NamedTuple):
    kind: str
    key: str
    content: Content | None
    """None deletes it."""
    updated: float | None = None
    """None for what has no age, such as a team."""
    is_open: bool = False


class Records:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.clean: Callable[[Content], Content] = lambda content: content
        """Applied to each record before it is written."""
        self.is_published = False

    def mark(self, name: str) -> Any:
        row = self._connection.execute("SELECT value FROM marks WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    def save(self, records: Iterable[Record] = (), /, **marks: Any) -> None:
        """In one transaction, so that a cursor moves only with its page."""
        rows = (
            (kind, key, updated, is_open, content and _text(self.clean(content)))
            for kind, key, content, updated, is_open in records
        )
        with self._connection as connection:
            connection.executemany("REPLACE INTO incoming VALUES (?, ?, ?, ?, ?)", rows)
            self._set(marks)

    def replace(self, kind: str, keys: Iterable[str], records: list[Record]) -> None:
        self.save([*(Record(kind, key, None) for key in keys), *records])

    def stamps(self, kind: str) -> dict[str, Any]:
        """By key, when each record was updated. What is not published yet counts."""
        ask = self._connection.execute
        found = dict(ask("SELECT key, updated FROM records WHERE kind = ?", [kind]))
        for key, updated, is_gone in ask(
            "SELECT key, updated, content IS NULL FROM incoming WHERE kind = ?", [kind]
        ):
            found[key] = updated
            if is_gone:
                del found[key]
        return found

    def contents(self, kind: str) -> Iterator[Content]:
        """Of the published records, in an order that does not depend on how they came."""
        rows = self._connection.execute("SELECT content FROM records WHERE kind = ? ORDER BY key", [kind])
        return (json.loads(content) for (content,) in rows)

    def publish(self, since: float | None, expired_before: float | None) -> None:
        """What was last updated before `since` goes, and so does what is closed and has expired."""
        with self._connection as connection:
            before = connection.total_changes
            connection.execute(
                "DELETE FROM records WHERE (kind, key) IN (SELECT kind, key FROM incoming WHERE content IS NULL)"
            )
            connection.execute(
                "REPLACE INTO records SELECT i.* FROM incoming i LEFT JOIN records r USING (kind, key) WHERE "
                "i.content IS NOT NULL AND (i.content IS NOT r.content OR i.updated IS NOT r.updated)"
            )
            if since or expired_before:
                too_old = "DELETE FROM records WHERE updated < ? OR (updated < ? AND NOT is_open)"
                connection.execute(too_old, [since, expired_before])
            if connection.total_changes > before:
                self._set({"version": secrets.token_hex(8)})
            connection.execute("DELETE FROM incoming")
        some = "SELECT 1 FROM records WHERE updated IS NOT NULL OR kind = 'team' LIMIT 1"
        self.is_published = bool(self._connection.execute(some).fetchone())

    def clean_all(self) -> None:
        """Apply `clean` to what is saved already."""
        with self._connection as connection:
            connection.create_function("clean", 1, lambda text: text and _text(self.clean(json.loads(text))))
            for table in ("records", "incoming"):
                connection.execute(f"UPDATE {table} SET content = clean(content)")
        connection.execute("VACUUM")

    def _set(self, marks: dict[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in marks.items()]
        self._connection.executemany("REPLACE INTO marks VALUES (?, ?)", rows)


@contextmanager
def reading(path: Path) -> Iterator[Records]:
    """All that is read meanwhile is of one version."""
    try:
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=60)
        ) as connection:
            connection.execute("BEGIN")
            _check_format(connection, path)
            yield Records(connection)
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


@contextmanager
def writing(path: Path) -> Iterator[Records]:
    """A new copy gets its name only once it has something to show. A damaged one is started afresh."""
    is_there = path.is_file() and path.stat().st_size
    work = path if is_there else path.with_name(path.name + copies.UNFINISHED)
    work.parent.mkdir(0o700, parents=True, exist_ok=True)
    os.close(os.open(work, os.O_CREAT, 0o600))
    try:
        with closing(sqlite3.connect(work, timeout=600)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            if not _check_format(connection, path):
                connection.executescript(_SCHEMA)
            yield (records := Records(connection))
    except sqlite3.OperationalError as error:
        raise GraphdbError(f"{work} could not be written: {error}.") from None
    except sqlite3.DatabaseError:
        work.unlink()
        raise GraphdbError(f"{work} was damaged. The next load or sync fetches it anew.") from None
    if records.is_published:
        work.replace(path)


def _check_format(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file."""
    [(format,)] = connection.execute("PRAGMA user_version")
    if format > FORMAT:
        raise GraphdbError(f"{path} was written by a newer graphdb-app. Upgrade graphdb-app.")
    return int(format)


def _text(content: Content) -> str:
    return json.dumps(content, separators=(",", ":"))

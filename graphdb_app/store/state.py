"""What the database records about the application itself."""

from dataclasses import asdict, dataclass, field

from graphdb_app.errors import GraphdbError
from graphdb_app.store.database import Database
from graphdb_app.store.statements import statement

FORMAT = 1
OWN_LABELS = ("_GraphdbApp", "_GraphdbLock", "_GraphdbState")
"""The labels of our bookkeeping nodes, which no analysis sees."""


@dataclass(frozen=True)
class State:
    format: int = FORMAT
    sources: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    """Labels and types that may hold loaded facts."""
    loaded: str | None = None
    """The digest of the tables that were loaded in full; None while a load is unfinished."""

    @property
    def unfinished(self) -> bool:
        return bool(self.labels) and self.loaded is None


def read_state(database: Database) -> State:
    rows = database.read(statement("read_state"))
    stored = rows[0]["state"] if rows else {}
    if stored.get("format", FORMAT) > FORMAT:
        raise GraphdbError(
            f"This database was written by a newer graphdb-app (format {stored['format']}; this one reads up "
            f"to {FORMAT}). Upgrade graphdb-app."
        )
    return State(**stored)


def write_state(database: Database, state: State) -> None:
    database.write(statement("write_state"), state=asdict(state))

"""`Run` nodes: what was computed, from what, and how it went."""

import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

from graphdb_app.store.database import Database
from graphdb_app.store.statements import statement

HISTORY = 1_000
"""How many runs are kept, beyond those whose results are still stored."""
_JSON_FIELDS = ("settings", "written", "changed", "timings", "details", "checksums")


class Checksum(TypedDict):
    sum: int
    kind: Literal["values", "vectors", "ties"]
    columns: list[str]
    """The properties of the ties."""


@dataclass
class Run:
    analysis: str
    settings: dict[str, Any] = field(default_factory=dict)
    input_hash: str | None = None
    loaded: str | None = None
    """The digest of the load that its results were last found to hold for."""
    graph: str | None = None
    """The size and dates of the input, in words."""
    state: Literal["running", "writing", "done", "failed"] = "running"
    current: bool = False
    """Whether the database holds this run's results, and not a later run's."""
    properties: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """The node properties and relationship types written, and the labels that may hold those properties."""
    written: dict[str, int] = field(default_factory=dict)
    changed: dict[str, int] = field(default_factory=dict)
    """How many values or ties each result has, and how many had to be written or removed for that."""
    timings: dict[str, float] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    mark: str = ""
    """The `_result` of its ties: its id or, if it updated an earlier run's ties, that run's mark."""
    checksums: dict[str, Checksum] = field(default_factory=dict)
    """Of each result in `written`."""
    checked_at: str | None = None
    """The database's version, by other clients' commits, at which its ties were last known to be as it left them."""

    def __post_init__(self) -> None:
        self.mark = self.mark or self.id

    def asks_the_same(self, other: "Run") -> bool:
        return (self.analysis, self.settings) == (other.analysis, other.settings)


def as_stored(value: Any) -> Any:
    """The value as it reads back from a run."""
    return json.loads(_json(value))


def _json(value: Any) -> str:
    return json.dumps(value, default=lambda odd: odd.tolist() if hasattr(odd, "tolist") else str(odd))


def save_run(database: Database, run: Run) -> None:
    fields = {name: _json(value) if name in _JSON_FIELDS else value for name, value in vars(run).items()}
    database.for_results().write(statement("save_run"), run=fields, history=HISTORY)


def read_runs(database: Database, *, only_current: bool = False, only_running: bool = False) -> list[Run]:
    """Newest first."""
    runs = []
    for row in database.read(statement("read_runs"), only_current=only_current, only_running=only_running):
        present = {name: value for name, value in row["run"].items() if value is not None}
        fields = {name: json.loads(v) if name in _JSON_FIELDS else v for name, v in present.items()}
        runs.append(Run(**fields | {"started": fields["started"].to_native().astimezone(UTC)}))
    return runs

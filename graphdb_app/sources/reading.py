"""What a reader gives back."""

from collections import Counter
from dataclasses import dataclass, field

from graphdb_app.base.tables import Tables

Line = tuple[str, int | None, str]
"""A summary's `what`, `count` and `detail` about one source."""


@dataclass(frozen=True)
class Reading:
    """One source, parsed.

    Beyond what `Tables` says:

    - An end of an edge need not be among the nodes: it may be in another source, or in none.
    - A `Person` with an `email` (or several, in the list `emails`) is joined to others that have it.
    - Edges of an export have a `record`, the id of the issue or message that gave them, unique across
      systems. When sources overlap, only the newest copy of a record counts. A record that is a node has
      that node's id; its `updated` property, where the system has one, says which copy is newest.
    """

    format: str
    """What was recognised, in the user's words: "Jira CSV", "people table"."""
    tables: Tables
    skipped: Counter[str] = field(default_factory=Counter)
    """How many things were left out, by reason: {"messages by bots": 3}."""
    notes: list[str] = field(default_factory=list)
    """Doubts that the user should hear about."""
    left_out: tuple[str, ...] = ()
    """The headers of the columns that are stored only when `keep` names them."""
    lines: list[Line] = field(default_factory=list)
    """Further rows for the summary of the load."""
    memo: bytes | None = None
    """What spares the reader work the next time. It may name people, so it is kept only while nothing is erased."""
    bots: dict[str, str] = field(default_factory=dict)
    """The accounts that were left out as bots: each one's id, and its name if it has one."""
    row_by_row: bool = False
    """Whether each row means the same whatever the others hold, so that further rows can be read on their own."""

"""Readers of what other systems export. A format is one module, one signature and one row of `EXPORTS`."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits

if TYPE_CHECKING:
    from graphdb_app.sources.options import SourceOptions
    from graphdb_app.sources.reading import Reading


@dataclass(frozen=True)
class Format:
    """Its code is imported on first use, so that listing the formats costs no start-up time."""

    module: str
    """Has `read`, and `fingerprint` if that takes more than the files at the path."""
    signature: str
    """The function in `signatures` that recognises it."""

    def recognises(self, path: Path) -> bool:
        """Whether a file or folder is of this format, judged by its first lines or its listing."""
        try:
            return bool(getattr(_module("systems.signatures"), self.signature)(path))
        except (*limits.UNREADABLE, InputError):
            return False

    def read(self, path: Path, options: SourceOptions, memo: bytes | None = None) -> Reading:
        """Only a reader that gave a `memo` is handed one."""
        try:
            reading: Reading = _module(self.module).read(path, options, *filter(None, [memo]))
        except (*limits.UNREADABLE, UnicodeError) as error:
            raise InputError(f"{path} cannot be read: {error}") from error
        return reading

    def fingerprint(self, path: Path) -> str:
        """Changes when the source does, without reading it."""
        own = getattr(_module(self.module), "fingerprint", None)
        return str(own(path)) if own else limits.stamp(limits.within(path))


EXPORTS: dict[str, Format] = {
    "git": Format("systems.git.commits", "git"),
    "slack": Format("systems.slack", "slack"),
    "mbox": Format("systems.mbox", "mbox"),
    "calendar": Format("systems.calendars", "calendar"),
    "trello": Format("systems.trello", "trello"),
    "github": Format("systems.github", "github"),
    "msproject": Format("systems.msproject", "msproject"),
    "gexf": Format("graphs.gexf", "gexf"),
    "graphml": Format("graphs.graphml", "graphml"),
    "gml": Format("graphs.gml", "gml"),
    "pajek": Format("graphs.pajek", "pajek"),
    "graphdb": Format("graphs.own", "own_tables"),
    "neo4j-admin": Format("graphs.neo4j_admin", "neo4j_admin"),
    "jira": Format("systems.jira", "jira"),
    "asana": Format("systems.asana", "asana"),
    "gephi": Format("graphs.gephi", "gephi"),
    "edgelist": Format("graphs.edgelist", "edgelist"),
}
"""In the order in which to try them, all before plain tables."""
FETCHED = "fetched"
READERS = EXPORTS | {FETCHED: Format("live.reading", "")}
"""Also that of the records which were fetched from a tracker or a feed. They are known by where they lie."""


def from_networkx(graph: Any, options: SourceOptions) -> Reading:
    """Any kind of NetworkX graph, with the attributes that a graph file would have."""
    reading: Reading = _module("graphs.networkx").read_graph(graph, options)
    return reading


def _module(name: str) -> Any:
    return import_module(f"graphdb_app.sources.{name}")

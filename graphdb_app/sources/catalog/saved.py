"""What a workspace remembers of its sources: an index in JSON, and tables in Parquet.

A table's file is named by its content and the index is replaced last, so a save is all or nothing.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict

from graphdb_app.base.files import write_atomically
from graphdb_app.base.tables import Tables
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.options import SourceOptions

FORMAT = 2
INDEX = "catalog.json"
_TYPES = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


class Source(BaseModel):
    model_config = ConfigDict(frozen=True)

    path: str | None
    """Relative to the workspace if inside it. None for what was handed over in memory."""
    format: str
    plain: bool
    """Whether it is a plain table, not an export."""
    stamp: str = ""
    """Of the file and the options, when it was read."""
    state: str = ""
    """Of the file alone."""
    entries: tuple[str, ...] = ()
    """The paths and globs through which it was found."""
    rows: int = 0
    """How many nodes and edges the last reading gave."""
    whole_lines: bool = False
    """Whether the file ended with a line end."""
    accumulates: bool = False
    """Whether it was told to, and so outlives its file."""
    latest: tuple[str, ...] = ()
    """If its tables hold rows that the file no longer has: the `content` of the file alone."""
    keep: tuple[str, ...] | None = ()
    """Columns that it stored before they had to be chosen. None stands for all that its tables have."""
    since: float | None = None
    """The start of the retention period that its tables were cut to."""
    forgotten_rows: int = 0
    """How many rows of the last reading were left out as forgotten."""
    empty: bool = False
    left_out: tuple[str, ...] = ()
    """The headers of the columns that were not stored."""
    bots: dict[str, str] = {}
    """The accounts that its reader left out as bots: each one's id and name."""
    bot_rules: str = ""
    """The hash of the rules and marks that they were told by."""
    newest: float | None = None
    """The time of its latest event."""
    nodes: dict[str, str] = {}
    edges: str = ""
    """The hashes of its tables."""
    memo: str = ""
    """The hash of what spares its reader work the next time."""

    @property
    def content(self) -> tuple[str, ...]:
        tables = (self.edges, *(f"{label}:{each}" for label, each in sorted(self.nodes.items())))
        return (*tables, str(self.path)) if self.empty else tables  # two empty sources are no copies


class Index(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    sources: dict[str, Source] = {}
    entries: tuple[SourceOptions, ...] = ()
    """What `load` was given, oldest first."""
    excluded: tuple[str, ...] = ()
    """Files that were unloaded, though a folder or glob has them."""
    salt: str = ""
    forgotten: tuple[str, ...] = ()
    digest: str = ""
    duplicates: int = 0
    """How many people the graph of that digest probably has twice."""


@dataclass(frozen=True)
class Draft:
    """Sources while they are being changed, with the tables that are not saved yet."""

    workspace: Path
    sources: dict[str, Source]
    fresh: dict[str, bytes]

    def tables(self, source: Source) -> Tables:
        return unpacked(self.workspace, source, self.fresh)

    def replace(self, name: str, tables: Tables, **changes: object) -> None:
        """What is taken out of the tables must not stay in the memo, so that goes."""
        source = self.sources[name].model_copy(update={**changes, "memo": ""})
        self.sources[name] = packed(source, tables, self.fresh)

    def memo(self, source: Source | None) -> bytes | None:
        if not (source and source.memo):
            return None
        path = home(self.workspace) / f"{source.memo}.parquet"
        return self.fresh.get(source.memo) or (path.read_bytes() if path.exists() else None)


def distinct(sources: Mapping[str, Source]) -> dict[str, Source]:
    first = {source.content: name for name, source in reversed(list(sources.items()))}
    return {name: source for name, source in sources.items() if first[source.content] == name}


def home(workspace: Path) -> Path:
    return workspace / ".graphdb" / "sources"


def read_index(workspace: Path) -> Index:
    path = home(workspace) / INDEX
    if not path.exists():
        return Index()
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise GraphdbError(f"{path} was written by a newer graphdb-app. Upgrade graphdb-app.")
        if stored["format"] == 1:  # which stored every column, and its sources go on doing so
            stored["sources"] = {name: {**each, "keep": None} for name, each in stored["sources"].items()}
        return Index(**{**stored, "format": FORMAT})
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise GraphdbError(
            f"{path} is damaged. Restore a backup, or remove it and load the sources again."
        ) from None


def write(workspace: Path, index: Index, fresh: Mapping[str, bytes]) -> None:
    folder = home(workspace)
    try:
        for each in (folder.parent, folder):
            each.mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise GraphdbError(f"{folder} could not be made: {error.strerror}.") from None
    used = {
        each
        for source in index.sources.values()
        for each in (source.edges, source.memo, *source.nodes.values())
    }
    for name in used & fresh.keys():
        write_atomically(folder / f"{name}.parquet", fresh[name])
    entries = [entry.model_dump(exclude_unset=True) for entry in index.entries]
    write_atomically(
        folder / INDEX, json.dumps({**index.model_dump(), "entries": entries}, indent=1).encode()
    )
    for path in folder.iterdir():
        if path.name != INDEX and path.stem not in used:
            path.unlink(missing_ok=True)


def packed(source: Source, tables: Tables, fresh: dict[str, bytes]) -> Source:
    """The source with these tables, whose bytes are added to `fresh`."""

    def pack(frame: pd.DataFrame) -> str:
        columns = {}
        for name, column in frame.items():
            try:
                columns[name] = pa.array(column, from_pandas=column.dtype != float)
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise InputError(
                    f"{source.path or source.format}: Neo4j cannot store {name!r}: {error}."
                ) from None
        sink = pa.BufferOutputStream()
        pq.write_table(pa.table(columns).combine_chunks(), sink, write_statistics=False)
        return added(sink.getvalue().to_pybytes(), fresh)

    latest = tables.edges["time"].max()
    nodes = {label: pack(table) for label, table in sorted(tables.nodes.items())}
    newest = None if pd.isna(latest) else float(latest)
    changes = {"nodes": nodes, "edges": pack(tables.edges), "newest": newest, "empty": not size(tables)}
    return source.model_copy(update=changes)


def added(data: bytes, fresh: dict[str, bytes]) -> str:
    """The name under which these bytes are now in `fresh`."""
    name = hashlib.sha256(data).hexdigest()[:32]
    fresh[name] = data
    return name


def size(tables: Tables) -> int:
    return len(tables.edges) + sum(map(len, tables.nodes.values()))


def unpacked(workspace: Path, source: Source, fresh: Mapping[str, bytes]) -> Tables:
    def unpack(name: str) -> pd.DataFrame:
        path = home(workspace) / f"{name}.parquet"
        try:
            table = pq.ParquetFile(pa.BufferReader(fresh.get(name) or path.read_bytes())).read()
        except (OSError, pa.ArrowException):
            raise GraphdbError(
                f"The saved tables of {source.path or source.format} are missing or damaged. Load it again."
            ) from None
        frame = table.to_pandas(types_mapper=_TYPES.get)
        for field in table.schema:
            if pa.types.is_list(field.type):
                frame[field.name] = pd.Series(table[field.name].to_pylist(), dtype=object)
        return frame

    return Tables({label: unpack(name) for label, name in source.nodes.items()}, unpack(source.edges))

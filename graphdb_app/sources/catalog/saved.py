"""What a workspace remembers of its sources: an index in JSON, and tables in Parquet.

A table's file is named by its content and the index is replaced last, so a save is all or nothing. Edges are
saved in parts of a fixed length, so that adding some rewrites only the last.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict

from graphdb_app.base.files import write_atomically
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.base.tables import Tables
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables.properties import stack

FORMAT = 3
INDEX = "catalog.json"
EDGES_PER_PART = 2**18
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
    edges: tuple[str, ...] = ()
    """The hashes of its tables."""
    memo: str = ""
    """The hash of what spares its reader work the next time."""

    @property
    def content(self) -> tuple[str, ...]:
        tables = (*self.edges, *(f"{label}:{each}" for label, each in sorted(self.nodes.items())))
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
        return self._intact(source.memo)

    def is_intact(self, source: Source) -> bool:
        return all(map(self._intact, (*source.edges, *source.nodes.values())))

    def extended(self, source: Source, old: Source, edges: pd.DataFrame) -> Source:
        """The source with the tables of `old`, and these edges after its own."""
        tables = old.model_dump(include={"nodes", "edges", "newest", "empty"})
        if len(edges):
            last = edges_of(self.workspace, old, self.fresh, slice(-1, None))
            end = packed(source, Tables(edges=stack([last, edges])), self.fresh)
            newest = max((each for each in (old.newest, end.newest) if each is not None), default=None)
            tables |= {"edges": old.edges[:-1] + end.edges, "newest": newest, "empty": False}
        return source.model_copy(update=tables)

    def _intact(self, name: str) -> bytes | None:
        with suppress(OSError):
            if _name_of(data := _bytes(self.workspace, name, self.fresh)) == name:
                return data
        return None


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
        if stored["format"] < 3:  # which had one file of edges, however long
            stored["sources"] = {
                name: {**each, "edges": [each["edges"]]} for name, each in stored["sources"].items()
            }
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
        for each in (*source.edges, source.memo, *source.nodes.values())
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

    def as_arrow(frame: pd.DataFrame) -> pa.Table:
        columns = {}
        for name, column in frame.items():
            try:
                columns[name] = pa.array(column, from_pandas=column.dtype != float)
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise InputError(
                    f"{source.path or source.format}: Neo4j cannot store {name!r}: {error}."
                ) from None
        return pa.table(columns)

    def pack(table: pa.Table) -> str:
        sink = pa.BufferOutputStream()
        pq.write_table(table.combine_chunks(), sink, write_statistics=False)
        return added(sink.getvalue().to_pybytes(), fresh)

    latest, edges = tables.edges["time"].max(), as_arrow(tables.edges)
    parts = [edges[rows] for rows in chunks(len(edges), EDGES_PER_PART)] or [edges]
    changes = {
        "nodes": {label: pack(as_arrow(table)) for label, table in sorted(tables.nodes.items())},
        "edges": tuple(parallel_map(pack, parts)),
        "newest": None if pd.isna(latest) else float(latest),
        "empty": not size(tables),
    }
    return source.model_copy(update=changes)


def added(data: bytes, fresh: dict[str, bytes]) -> str:
    """The name under which these bytes are now in `fresh`."""
    fresh[name := _name_of(data)] = data
    return name


def size(tables: Tables) -> int:
    return len(tables.edges) + sum(map(len, tables.nodes.values()))


def unpacked(workspace: Path, source: Source, fresh: Mapping[str, bytes]) -> Tables:
    nodes = {label: _frame(workspace, source, fresh, [name]) for label, name in source.nodes.items()}
    return Tables(nodes, edges_of(workspace, source, fresh))


def edges_of(
    workspace: Path, source: Source, fresh: Mapping[str, bytes], parts: slice = slice(None)
) -> pd.DataFrame:
    return _frame(workspace, source, fresh, source.edges[parts])


def edges_among(
    workspace: Path, source: Source, fresh: Mapping[str, bytes], wanted: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """The edges that have one of the `wanted` texts in each of those columns."""
    choices = {name: pa.array(texts, pa.large_string()) for name, texts in wanted.items()}

    def read(file: pq.ParquetFile) -> pa.Table:
        fits = pa.scalar(True)
        for name, texts in choices.items():
            fits = pc.and_(fits, pc.is_in(file.read([name])[name], texts))
            if not pc.any(fits).as_py():  # as in most parts, whose other columns then stay packed
                return file.schema_arrow.empty_table()
        return file.read().filter(fits)

    return _frame(workspace, source, fresh, source.edges, read)


def _frame(
    workspace: Path,
    source: Source,
    fresh: Mapping[str, bytes],
    names: Sequence[str],
    read: Callable[[pq.ParquetFile], pa.Table] = pq.ParquetFile.read,
) -> pd.DataFrame:
    def part(name: str) -> pa.Table:
        return read(pq.ParquetFile(pa.BufferReader(_bytes(workspace, name, fresh))))

    try:
        table = pa.concat_tables(parallel_map(part, names))
    except (OSError, pa.ArrowException):
        raise GraphdbError(
            f"The saved tables of {source.path or source.format} are missing or damaged. Load it again."
        ) from None
    frame = table.to_pandas(types_mapper=_TYPES.get)
    for field in table.schema:
        if pa.types.is_list(field.type):
            frame[field.name] = pd.Series(table[field.name].to_pylist(), dtype=object)
    return frame


def _bytes(workspace: Path, name: str, fresh: Mapping[str, bytes]) -> bytes:
    return fresh.get(name) or (home(workspace) / f"{name}.parquet").read_bytes()


def _name_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]

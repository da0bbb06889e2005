"""How far a table file has been read. One that has only grown is read from there, and one that has not is not read."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import pandas as pd
import xxhash
from pydantic import BaseModel, ValidationError

from graphdb_app.base.revision import revision
from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError
from graphdb_app.sources.formats import reading_of
from graphdb_app.sources.io.files import stem
from graphdb_app.sources.io.grid import DELIMITED, grids_under_header
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Line, Reading
from graphdb_app.sources.tables import layouts

BLOCK = 2**22


class Understanding(BaseModel):
    """All that a reading says of a file, except its rows."""

    format: str
    skipped: dict[str, int]
    notes: list[str]
    left_out: tuple[str, ...]
    lines: list[Line]
    row_by_row: bool
    nodes: dict[str, list[str]]
    """By label, the names of the columns."""
    edges: list[tuple[str, str]]
    """Each column's name and type."""

    @classmethod
    def of(cls, reading: Reading) -> "Understanding":
        return cls(
            format=reading.format,
            skipped=+reading.skipped,
            notes=reading.notes,
            left_out=reading.left_out,
            lines=reading.lines,
            row_by_row=reading.row_by_row,
            nodes={label: list(table) for label, table in reading.tables.nodes.items()},
            edges=[(name, str(column.dtype)) for name, column in reading.tables.edges.items()],
        )

    def without_rows(self) -> Reading:
        nodes = {label: pd.DataFrame(columns=names, dtype="str") for label, names in self.nodes.items()}
        edges = pd.DataFrame(columns=list(dict(self.edges)), dtype="str")
        said = Counter(self.skipped), self.notes, self.left_out, self.lines
        return Reading(self.format, Tables(nodes, edges), *said, row_by_row=self.row_by_row)


class Bookmark(BaseModel):
    settings: str
    size: int
    checksum: str
    """Of the bytes that were read."""
    understanding: Understanding

    def as_memo(self) -> bytes:
        """Like all that is saved of a source, it is a table."""
        return bytes(pd.DataFrame({"bookmark": [self.model_dump_json()]}).to_parquet())

    @classmethod
    def from_memo(cls, memo: bytes) -> "Bookmark | None":
        with suppress(KeyError, ValidationError):  # another reader's, or another release's
            return cls.model_validate_json(pd.read_parquet(io.BytesIO(memo))["bookmark"][0])
        return None


def marked(reading: Reading, path: Path, options: Sequence[SourceOptions]) -> Reading:
    """The reading of a whole file, with a bookmark at its end as the `memo`."""
    size = path.stat().st_size
    with path.open("rb") as file:
        checksum = _checksum(file, size).hexdigest()
    bookmark = Bookmark(
        settings=_settings(options), size=size, checksum=checksum, understanding=Understanding.of(reading)
    )
    return replace(reading, memo=bookmark.as_memo())


def read_on(memo: bytes | None, path: Path, options: Sequence[SourceOptions]) -> Reading | None:
    """The rows after the bookmark in `memo`, which may be none. None if the whole file must be read."""
    if not (memo and (bookmark := Bookmark.from_memo(memo))):
        return None
    understanding = bookmark.understanding
    can_grow = understanding.row_by_row and path.suffix.lower() in DELIMITED
    if bookmark.settings != _settings(options) or (path.stat().st_size != bookmark.size and not can_grow):
        return None
    with path.open("rb") as file:
        checksum = _checksum(file, bookmark.size)
        if checksum.hexdigest() != bookmark.checksum:
            return None
        file.seek(bookmark.size - 1)
        last, more = file.read(1), file.read()
    if not more:
        return replace(understanding.without_rows(), memo=memo)
    checksum.update(more)
    bookmark.size, bookmark.checksum = bookmark.size + len(more), checksum.hexdigest()
    if last == more[-1:] == b"\n":
        with suppress(InputError):  # reading it all reports the fault, with the right row number
            [each] = options
            grids = grids_under_header(path, more, each, layouts.known_headers(each))
            reading = reading_of(stem(path), [(grid, each) for grid in grids], path.name, "")
            if Understanding.of(reading) == understanding:
                return replace(reading, memo=bookmark.as_memo())
    return None


def _settings(options: Sequence[SourceOptions]) -> str:
    """A new release may read the same file better."""
    dumps = [each.model_dump_json(exclude={"path"}) for each in options]
    return xxhash.xxh3_128_hexdigest(repr((revision(("sources",)), dumps)).encode())


def _checksum(file: IO[bytes], size: int) -> xxhash.xxh3_128:
    checksum = xxhash.xxh3_128()
    for start in range(0, size, BLOCK):
        checksum.update(file.read(min(BLOCK, size - start)))
    return checksum

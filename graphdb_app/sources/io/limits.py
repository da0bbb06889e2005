"""Opening other people's files, within limits that are far above real ones."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from graphdb_app.errors import InputError
from graphdb_app.sources.io.files import read_bytes, read_text

MB = 2**20
LARGEST_FIELD = 16 * MB
DEEPEST_XML = 100
UNREADABLE = (OSError, EOFError, zlib.error, zipfile.BadZipFile)
_NOT_SPACE = re.compile(r"\S")


def within(path: Path) -> list[Path]:
    return sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]


def stamp(paths: Iterable[Path], *more: object) -> str:
    """A digest of the files' names, sizes and times of change."""
    facts = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in paths if each.exists()]
    return hashlib.sha256(repr((facts, more)).encode()).hexdigest()[:32]


def open_bytes(path: Path) -> IO[bytes]:
    """A plain file is streamed. One that ends in `.gz` is unpacked whole, within the limit on that."""
    return io.BytesIO(read_bytes(path)) if path.suffix.lower() == ".gz" else path.open("rb", buffering=MB)


def head(path: Path, size: int = 2**16) -> str:
    """The start of a file, good enough to recognise it by; nothing for a folder."""
    return read_text(path, first=size) if path.is_file() else ""


def json_values(text: str, where: object) -> list[Any]:
    """The JSON values in a text: one, or several end to end, as paged downloads have them."""
    values, end, decoder = [], 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON ({error}). Export it again.") from None
    except RecursionError:
        raise InputError(f"{where} is nested far more deeply than any real export.") from None
    return values


@contextmanager
def expecting(what: str, where: object) -> Iterator[None]:
    """Turn the failures that a record of the wrong shape causes into a message that says where it is."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where} is not {what}: it has no {error}.") from error
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{where} is not {what}: {str(error)[:200]}.") from error

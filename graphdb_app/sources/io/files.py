"""A file's bytes and text, within stated limits."""

import gzip
import json
import zipfile
import zlib
from pathlib import Path

from graphdb_app.base import memory
from graphdb_app.errors import InputError

LARGEST_EXPANSION = 200
"""How many times its own size a compressed file may expand to. Real tables stay under 30."""
ALWAYS_EXPANDS_TO = 100 * 2**20
BYTES_PER_BYTE = 6
"""The least memory that parsing a file takes."""


def suffix(path: Path) -> str:
    """The lower-case extension, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem


def read_bytes(path: Path, first: int | None = None) -> bytes:
    """The content, or its `first` bytes, unpacked if the name ends in `.gz`."""
    try:
        if path.suffix.lower() != ".gz":
            with path.open("rb") as plain:
                return plain.read(first)
        with gzip.open(path) as packed:
            data = _unpack(packed, first or _most_unpacked(path) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{path.name} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None
    _check_expansion(path, len(data))
    return data


def read_text(path: Path, encoding: str | None = None, first: int | None = None) -> str:
    """The text, in Unicode unless an `encoding` is given. A look at the `first` bytes forgives bad ones."""
    if not first and path.is_file():
        advice = "Split it into several files, or use a machine with more memory."
        memory.require(BYTES_PER_BYTE * path.stat().st_size, f"Reading {path.name}", advice)
    return decoded(path, read_bytes(path, first), encoding, "replace" if first else "strict")


def decoded(path: Path, data: bytes, encoding: str | None, errors: str = "strict") -> str:
    try:
        text = data.decode(encoding or json.detect_encoding(data), errors)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path.name}, line {line}: this is not {encoding or 'Unicode'} text. Save it as UTF-8, or load "
            "this file on its own and name its encoding: --encoding cp1252 suits most files from Windows."
        ) from None
    return text.removeprefix("\ufeff")


def check_archive(path: Path) -> None:
    """Refuse a zip file (a workbook is one) that would expand beyond the limit."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_expansion(path, sum(member.file_size for member in archive.infolist()))


def _most_unpacked(path: Path) -> int:
    return max(ALWAYS_EXPANDS_TO, LARGEST_EXPANSION * path.stat().st_size)


def _check_expansion(path: Path, size: int) -> None:
    if size > _most_unpacked(path):
        raise InputError(
            f"{path.name} expands to more than {LARGEST_EXPANSION} times its size, which is the limit. "
            "If it is genuine, unpack it or save it as CSV, and load that."
        )


def _unpack(packed: gzip.GzipFile, most: int) -> bytes:
    """Read in pieces, since one `read(most)` would reserve that much memory."""
    pieces = []
    while most and (piece := packed.read(min(most, 2**24))):
        pieces.append(piece)
        most -= len(piece)
    return b"".join(pieces)

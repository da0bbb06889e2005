"""Copy a cleanly stopped server's data without what it still holds of deleted values, and search for those.

Neo4j only marks the records of a deleted value as free, and Community has no tool that rewrites a store: a
dump copies them. So this module knows the one thing about the format that it takes to blank them, which is
where a record says how much of it is in use. No byte that is in use changes.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphdb_app.store.local.data import DATABASE
from graphdb_app.store.local.settings import LOG_FILE_BYTES

Bytes = NDArray[np.uint8]

FORMAT = "record-aligned-1.1"
"""The store format that the layouts below describe. Neo4j gives any change of layout a new name."""
PAGE = 8192
CHUNK = 1024 * PAGE
PROPERTY_RECORD, PROPERTY_HEADER = 41, 9
BLOCK_HEADER, BLOCK_IN_USE = 8, 0x10


def copy_without_remnants(data: Path, copy: Path) -> None:
    """The graph's indexes are left out: the next start builds them again."""
    store = data / "databases" / DATABASE
    copy.mkdir(parents=True)
    for folder, folders, files in os.walk(data, onerror=_raise, followlinks=True):
        folders[:] = [name for name in folders if Path(folder, name) != store / "schema"]
        target = copy / Path(folder).relative_to(data)
        target.mkdir(exist_ok=True)
        for file in (Path(folder, name) for name in files):
            _copy(file, target / file.name, _blanker(file) if file.parent == store else None)


def room_needed(data: Path) -> int:
    """Twice the store's size, since an index takes more while it is built, and some for the log's filler."""
    size = 0
    for file in (data / "databases").rglob("*"):
        with suppress(FileNotFoundError):  # A running server removes files as it goes.
            size += file.stat().st_size
    return 2 * size + 32 * LOG_FILE_BYTES


def log_files(data: Path) -> set[Path]:
    return set((data / "transactions" / DATABASE).glob("neostore.transaction.db.*"))


def files_holding(folder: Path, texts: Iterable[str]) -> list[Path]:
    """The files under a folder whose bytes hold any of the texts, as UTF-8 and whatever the case of A to Z."""
    wanted = list(texts)
    return [file for file in sorted(folder.rglob("*")) if holds(file, wanted)]


def holds(file: Path, texts: Iterable[str]) -> bool:
    if not (wanted := [text.encode().lower() for text in texts if text]):
        return False
    overlap, window = max(map(len, wanted)), b""
    try:
        # Lock files are empty, and closing one would release this process's lock on it.
        if not file.is_file() or not file.stat().st_size:
            return False
        with file.open("rb") as source:
            while chunk := source.read(CHUNK):
                window = window[-overlap:] + chunk.lower()
                if any(text in window for text in wanted):
                    return True
    except FileNotFoundError:  # A running server removes files as it goes.
        pass
    return False


def _copy(file: Path, target: Path, blank: Callable[[Bytes], None] | None) -> None:
    with file.open("rb") as source, target.open("wb") as output:
        while chunk := bytearray(source.read(CHUNK)):
            if blank:
                blank(np.frombuffer(chunk, np.uint8))
            output.write(chunk)
        output.flush()
        os.fsync(output.fileno())


def _blanker(file: Path) -> Callable[[Bytes], None] | None:
    if file.name == "neostore.propertystore.db":
        return _blank_properties
    if file.name in ("neostore.propertystore.db.strings", "neostore.propertystore.db.arrays"):
        with file.open("rb") as source:
            return partial(_blank_blocks, size=int.from_bytes(source.read(4)))
    return None


def _records(pages: Bytes, size: int) -> Bytes:
    """A view by page, record and byte. No record crosses the end of a page."""
    return pages.reshape(-1, PAGE)[:, : PAGE - PAGE % size].reshape(-1, PAGE // size, size)


def _blank_properties(pages: Bytes) -> None:
    """Short values lie in property records. A free one starts with eight zeros, which no property does."""
    values = _records(pages, PROPERTY_RECORD)[..., PROPERTY_HEADER:]
    values[~values[..., :8].any(axis=-1)] = 0


def _blank_blocks(pages: Bytes, size: int) -> None:
    """Long texts and lists lie in blocks. One that was used again keeps the end of its former value."""
    blocks = _records(pages, size)
    header = blocks[..., :4].astype(np.int32)
    length = header[..., 1] << 16 | header[..., 2] << 8 | header[..., 3]
    used = np.where(header[..., 0] & BLOCK_IN_USE, length, 0)
    blocks[..., BLOCK_HEADER:][np.arange(size - BLOCK_HEADER) >= used[..., None]] = 0


def _raise(error: OSError) -> None:
    raise error

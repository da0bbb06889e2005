"""One kept value as a file: a pickle, followed by its arrays as they lie in memory.

Unpickling can run code, and a workspace may come from someone else. So each file is signed with a key that only
this user can read, and nothing in it is looked at unless the signature fits. That also catches any damage.
"""

import hmac
import io
import pickle
import secrets
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from graphdb_app.base.files import replacing, write_atomically
from graphdb_app.errors import GraphdbError
from graphdb_app.store.local.jars import cache_folder

HEADER = struct.Struct("<32sQ")
"""The signature and the pickle's length."""
ALIGNMENT = 64


class Unreadable(Exception):
    """The file is missing, damaged or not ours."""


def write(file: Path, value: Any, reference: Callable[[Any], Any] = lambda part: None) -> None:
    """`reference` may name a part of the value that is stored elsewhere."""
    stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()

    class Pickler(pickle.Pickler):
        persistent_id = staticmethod(reference)

    Pickler(stream, protocol=5, buffer_callback=buffers.append).dump(value)
    arrays = [each.raw() for each in buffers]
    pickled = pickle.dumps([each.nbytes for each in arrays]) + stream.getvalue()
    body: list[Any] = [bytes(-(HEADER.size + len(pickled)) % ALIGNMENT)]
    for each in arrays:
        body += [each, bytes(-each.nbytes % ALIGNMENT)]
    with replacing(file, durable=False) as out:
        out.writelines([HEADER.pack(_signature(file, pickled, body), len(pickled)), pickled, *body])


def read(file: Path, resolve: Callable[[Any], Any] = lambda reference: None) -> Any:
    # Not memory-mapped: the signature needs every byte anyway, and later damage could not be noticed.
    try:
        content = np.fromfile(file, np.uint8).data
        signature, length = HEADER.unpack_from(content)
    except (OSError, struct.error) as error:
        raise Unreadable from error
    at = HEADER.size + length
    pickled = bytes(content[HEADER.size : at])
    if not hmac.compare_digest(signature, _signature(file, pickled, [content[at:]])):
        raise Unreadable
    stream, arrays = io.BytesIO(pickled), []
    for size in pickle.load(stream):
        at += -at % ALIGNMENT
        arrays.append(content[at : (at := at + size)])

    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(resolve)

    return Unpickler(stream, buffers=arrays).load()


def _signature(file: Path, pickled: bytes, body: Sequence[Any]) -> bytes:
    checksum = xxhash.xxh3_128()
    for part in body:
        checksum.update(part)
    return hmac.digest(
        _key(), f"{file.parent.name}/{file.name}".encode() + checksum.digest() + pickled, "sha256"
    )


@cache
def _key() -> bytes:
    file = cache_folder() / "cache.key"
    with suppress(OSError):
        if len(key := file.read_bytes()) == 32:
            return key
    key = secrets.token_bytes(32)
    with suppress(OSError, GraphdbError):  # then it lasts as long as the process
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, key)
    return key

"""Refusing, before it starts, work that would not fit in memory."""

import gc
from pathlib import Path

import psutil

from graphdb_app.errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
"""Inside a container, psutil reports the host's memory; this file holds the container's own limit."""


class WouldNotFit(InputError):
    """The work was refused before it began."""


def total() -> float:
    """The bytes that this machine, or this container, has."""
    return min(psutil.virtual_memory().total, _container_limit())


def available() -> float:
    """The bytes that this process can still take."""
    return min(psutil.virtual_memory().available, _container_limit() - psutil.Process().memory_info().rss)


def _container_limit() -> float:
    limited = CONTAINER_LIMIT.is_file() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit()
    return float(limit if limited else "inf")


def release() -> None:
    """Hand back to the system what earlier work has freed. The allocators would keep gigabytes for themselves."""
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # the C library's, which NumPy uses


def require(needed: float, work: str, alternative: str) -> None:
    """Refuse `work` ("grarep on 90,000 nodes") unless `needed` bytes are free.

    `alternative` is a sentence that tells the user what to do instead.
    """
    if needed > available():
        release()
    if needed > (free := available()):
        raise WouldNotFit(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            f"{alternative}"
        )

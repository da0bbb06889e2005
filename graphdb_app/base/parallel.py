"""Threads for kernels that release the GIL. Results come back in order, whatever the thread count."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import threadpool_limits

from graphdb_app.base.context import setting

T = TypeVar("T")
R = TypeVar("R")

thread_count: ContextVar[int] = ContextVar("thread_count", default=os.cpu_count() or 1)


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Use at most `count` threads, here and in BLAS and OpenMP. None leaves everything as it is."""
    if count is None:
        yield
        return
    with setting(thread_count, count), threadpool_limits(count):
        yield


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads."""
    with ThreadPoolExecutor(thread_count.get()) as pool:
        yield from pool.map(function, items)


def chunks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `range(length)`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]

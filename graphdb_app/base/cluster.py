"""Work that can leave this machine: per-person scoring and the folds of a backtest, on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, TypeVar

from graphdb_app.base.context import setting
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.errors import GraphdbError, InputError, missing_extra

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
R = TypeVar("R")
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

PATIENCE = 10
"""Seconds to wait for the scheduler, and for its first worker."""
SENDINGS = 3
LOST = "The cluster lost its scheduler, or keeps losing workers. Their logs say why; often it is too little memory."
MOST_TASKS = 256
"""Items travel in runs, so that the scheduler has few enough tasks to place."""

_client: ContextVar["Client | None"] = ContextVar("client", default=None)


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Meanwhile `cluster_map` runs on the workers of this scheduler. None leaves everything as it is."""
    if address is None:
        yield
        return
    with _connect(address) as client:
        _check_workers(client, address)
        with setting(_client, client):
            yield


def cluster_map(function: Callable[[T], R], items: Iterable[T], locally: Map = parallel_map) -> Iterator[R]:
    """`map`, on the cluster if there is one and else by `locally`. `function` must have no side effects.

    It travels once to each worker, with the graph and all else that it holds.
    """
    client, listed = _client.get(), list(items)
    if client is None or len(listed) < 2:
        yield from locally(function, listed)
        return
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    waiting = deque(listed[run] for run in chunks(len(listed), -(-len(listed) // MOST_TASKS)))
    try:
        for _ in range(SENDINGS):
            # Dask redoes a lost worker's tasks, but cancels them all when the last copy of the function is lost.
            with suppress(FutureCancelledError):
                # In a tuple, Dask leaves the function whole.
                [sent] = client.scatter([(function,)], broadcast=True, hash=False, timeout=PATIENCE)
                for future in [client.submit(_apply, sent, run, pure=False) for run in waiting]:
                    yield from future.result()
                    waiting.popleft()
                return
    except (KilledWorker, OSError) as error:
        raise GraphdbError(f"{LOST} ({error})") from None
    raise GraphdbError(LOST)


def _apply(sent: tuple[Callable[[T], R]], items: Sequence[T]) -> list[R]:
    return list(map(sent[0], items))


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--cluster needs the address of a Dask scheduler, such as tcp://HOST:8786.")
    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"{address!r} is not a usable address of a Dask scheduler: {error}") from None
    except OSError:
        raise GraphdbError(f"Cannot reach a Dask scheduler at {address}. Is it running?") from None


def _check_workers(client: "Client", address: str) -> None:
    ours = version("graphdb-app")
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
        theirs = client.run(version, "graphdb-app", on_error="return")
    except TimeoutError:
        raise GraphdbError(
            f"The scheduler at {address} has no workers. Start some: dask worker {address}"
        ) from None
    if unfit := sorted(worker for worker, found in theirs.items() if found != ours):
        raise GraphdbError(
            f"Every worker needs graphdb-app {ours} installed, and {unfit[0]} does not have it."
        )

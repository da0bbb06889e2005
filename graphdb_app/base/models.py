"""Trained models are plain arrays, kept in the store that the engine sets and reused until their input changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Model = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class NetworkRequest:
    """An inductive model, which can also serve a graph that it was not trained on."""

    name: str
    settings: str
    data: Callable[[], str]
    """A digest of what it would be trained on now."""
    size: int
    """How many nodes it would learn from now."""
    suits: Callable[[Model], bool]
    """Whether a network that was trained on other data can be applied to this."""


class ModelStore:
    """This one keeps nothing."""

    def model(self, name: str, key: str, train: Callable[[], Model]) -> Model:
        return train()

    def network(self, request: NetworkRequest, train: Callable[[], Model]) -> Model:
        return train()


_NO_STORE = ModelStore()
_store: ContextVar[ModelStore] = ContextVar("model_store", default=_NO_STORE)


@contextmanager
def kept_in(store: ModelStore) -> Iterator[None]:
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


def remembered(name: str, inputs: object, train: Callable[[], Model]) -> Model:
    """The kept model if it was trained on the same `inputs` (by `repr`: digests, settings), else a new one."""
    return _store.get().model(name, repr(inputs), train)


def saved_network(request: NetworkRequest, train: Callable[[], Model]) -> Model:
    """The saved network if it was trained on the same data or, in a sync, if it still suits. Else a new one."""
    return _store.get().network(request, train)

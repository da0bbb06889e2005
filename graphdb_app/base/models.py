"""Trained models are kept as plain arrays, and reused until their input changes."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Model = dict[str, NDArray[Any]]
Keeper = Callable[[str, str, Callable[[], Model]], Model]

keeper: ContextVar[Keeper] = ContextVar("keeper", default=lambda name, key, train: train())
"""A workspace sets this to keep models in its folder."""


def remembered(name: str, inputs: object, train: Callable[[], Model]) -> Model:
    """The kept model if it was trained on the same `inputs` (by `repr`: digests, settings), else a new one."""
    return keeper.get()(name, repr(inputs), train)


@dataclass(frozen=True)
class Wanted:
    """An inductive model, which can also serve a graph that it was not trained on."""

    name: str
    settings: str
    data: Callable[[], str]
    """A digest of what it would be trained on now."""
    size: int
    """How many nodes it would learn from now."""


Shelf = Callable[[Wanted, Callable[[Model], bool], Callable[[], Model]], Model]

shelf: ContextVar[Shelf] = ContextVar("shelf", default=lambda wanted, suits, train: train())
"""A workspace sets this for `embed` and `classify` alone, so that no backtest gets a model that has seen more."""


def saved(wanted: Wanted, suits: Callable[[Model], bool], train: Callable[[], Model]) -> Model:
    """The saved model if it was trained on the same data or, in a sync, if it still `suits`. Else a new one."""
    return shelf.get()(wanted, suits, train)

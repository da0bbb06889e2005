"""Trained models are plain arrays, kept in the store that the engine sets.

`remembered` keeps what holds for one input only, `learned` keeps weights that can serve a graph that has changed a
little, and `last_run` lets a sync start from what the last one found.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.context import setting

Model = dict[str, NDArray[Any]]


class Events(Protocol):
    """What is read of a `Graph`, which lies in a higher layer."""

    @property
    def digest(self) -> str: ...
    @property
    def time(self) -> Floats: ...
    @property
    def as_of(self) -> float | None: ...


@dataclass(frozen=True)
class WeightsRequest:
    name: str
    settings: str
    graph: Events
    holds: Callable[[Model], bool]
    """Whether weights that were learned from other data still pass their check on this."""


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

    def weights(self, request: WeightsRequest, train: Callable[[], Model]) -> Model:
        return self.model(request.name, f"{request.settings} {request.graph.digest}", train)

    def network(self, request: NetworkRequest, train: Callable[[], Model]) -> Model:
        return train()

    def last_run(self, name: str) -> Model | None:
        return None

    def keep_run(self, name: str, arrays: Callable[[], Model]) -> None:
        pass


@dataclass
class InMemory(ModelStore):
    """Without a workspace, each answer follows the one before as in a series of syncs. Weights never expire."""

    models: dict[tuple[str, str], Model] = field(default_factory=dict)
    runs: dict[str, Model] = field(default_factory=dict)

    def model(self, name: str, key: str, train: Callable[[], Model]) -> Model:
        if (name, key) not in self.models:
            self.models[name, key] = train()
        return self.models[name, key]

    def weights(self, request: WeightsRequest, train: Callable[[], Model]) -> Model:
        if request.graph.as_of is not None:
            return super().weights(request, train)
        key, served = (
            (request.name, request.settings),
            (request.name, f"{request.settings} {request.graph.digest}"),
        )
        if (
            key in self.models
            and self.models.get(served) is not self.models[key]
            and not request.holds(self.models[key])
        ):
            del self.models[key]
        self.models[served] = self.model(*key, train)
        return self.models[served]

    def last_run(self, name: str) -> Model | None:
        return self.runs.get(name)

    def keep_run(self, name: str, arrays: Callable[[], Model]) -> None:
        self.runs[name] = arrays()


@dataclass(frozen=True)
class LastRun:
    """The arrays that a run kept, and how its nodes match today's."""

    arrays: Model
    then: Ints
    """For each of today's nodes, its position in that run; -1 if it is new."""
    now: Ints
    """For each node of that run, its position today; -1 if it is gone."""

    def of_nodes(self, name: str, missing: Any = 0) -> NDArray[Any]:
        """An array that had a row for each node, rearranged for today's nodes."""
        values = self.arrays[name][self.then]
        values[self.then < 0] = missing
        return values


_NO_STORE = ModelStore()
_store: ContextVar[ModelStore] = ContextVar("model_store", default=_NO_STORE)


@contextmanager
def kept_in(store: ModelStore) -> Iterator[None]:
    with setting(_store, store):
        yield


def remembered(name: str, inputs: object, train: Callable[[], Model]) -> Model:
    """The kept model if it was trained on the same `inputs` (by `repr`: digests, settings), else a new one."""
    return _store.get().model(name, repr(inputs), train)


def saved_network(request: NetworkRequest, train: Callable[[], Model]) -> Model:
    """The saved network if it was trained on the same data or, in a sync, if it still suits. Else a new one."""
    return _store.get().network(request, train)


def learned(
    name: str,
    settings: object,
    graph: Events,
    train: Callable[[], Model],
    holds: Callable[[Model], bool] = lambda model: True,
) -> Model:
    """Weights that were learned with these `settings` (by `repr`) from this graph, or from one much like it.

    So the model must hold nothing that depends on the positions of nodes. `holds` is asked only about weights from
    other data. A backtest, or a graph as of some time, gets only weights that were learned from exactly that graph.
    """
    return _store.get().weights(WeightsRequest(name, repr(settings), graph, holds), train)


def keep_for_next_sync(name: str, nodes: pd.DataFrame, arrays: Model) -> None:
    """Nothing is kept unless the answer is stored. `nodes` has the `label` and `id` of those whom the arrays number."""

    def with_keys() -> Model:
        keys = _keys(nodes)
        _, ends, text = keys.buffers()
        return arrays | {
            "_ends": np.frombuffer(ends, np.int64)[: len(keys) + 1],
            "_keys": np.frombuffer(text, np.uint8),
        }

    _store.get().keep_run(name, with_keys)


def last_run(name: str, nodes: pd.DataFrame) -> LastRun | None:
    """In a sync, what the same analysis kept when it stored the results that the database still holds."""
    if (kept := _store.get().last_run(name)) is None:
        return None
    arrays = dict(kept)
    ends, text = arrays.pop("_ends"), arrays.pop("_keys")
    earlier = pa.LargeStringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), pa.py_buffer(text))
    then = np.asarray(pc.index_in(_keys(nodes), earlier).fill_null(-1), np.int64)
    now = np.full(len(earlier), -1)
    now[then[then >= 0]] = np.flatnonzero(then >= 0)
    return LastRun(arrays, then, now)


def _keys(nodes: pd.DataFrame) -> pa.Array:
    table = pa.table({name: pa.array(nodes[name], pa.large_string()) for name in ("label", "id")})
    return pc.binary_join_element_wise(*table.columns, pa.scalar("\0", pa.large_string())).combine_chunks()

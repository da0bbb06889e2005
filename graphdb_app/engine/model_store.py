"""Trained models on disk: NumPy archives and safetensors files, which hold arrays and never code."""

import hashlib
import os
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from graphdb_app.base import notes
from graphdb_app.base.files import replacing
from graphdb_app.base.models import Model, ModelStore, NetworkRequest
from graphdb_app.base.revision import revision
from graphdb_app.base.times import day
from graphdb_app.engine.folder import Folder
from graphdb_app.errors import GraphdbError

KEPT_PER_NAME = 4
"""A few selections of the same question can alternate without retraining."""
NETWORKS_PER_NAME = 16
"""More, since a sync relies on one for each of its neural analyses."""
GROWTH = 2
"""A network is trained anew when the nodes to learn from have grown or shrunk by this factor."""


@dataclass(frozen=True)
class SavedModels(ModelStore):
    files: Folder
    selection: str | None = None
    """The part of the graph that networks are for. With None, none is saved or reused."""
    storing: bool = False
    in_sync: bool = False

    def model(self, name: str, key: str, train: Callable[[], Model]) -> Model:
        file = self._file(name, key, "npz")
        with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(file) as arrays:
            return dict(arrays)
        model = train()
        self._write(file, lambda stream: np.savez(stream, allow_pickle=False, **model), KEPT_PER_NAME)
        return model

    def network(self, request: NetworkRequest, train: Callable[[], Model]) -> Model:
        """A run that stores nothing has a file of its own, so that trying things out cannot change the next sync."""
        if self.selection is None:
            return train()
        key = f"{request.settings} {self.selection}"
        stored, tried = (
            self._file(f"{request.name}-{use}", key, "safetensors") for use in ("stored", "tried")
        )
        data, model = request.data(), _read_network(stored)
        if model and self.in_sync:
            if not (why := None if str(model["data"]) == data else self._why_expired(model, request)):
                notes.note(f"Using the network that was trained on {day(float(model['trained']))}.")
                return model
            notes.note(f"Training the network anew: {why}.")
        elif model and str(model["data"]) == data:
            return model
        model = _read_network(tried)
        if not model or str(model["data"]) != data:
            model = {**train(), "data": np.array(data), "size": np.array(request.size)}
        content = _as_safetensors({**model, "trained": np.array(time.time())})
        self._write(
            stored if self.storing else tried, lambda stream: stream.write(content), NETWORKS_PER_NAME
        )
        return model

    def _why_expired(self, model: Model, request: NetworkRequest) -> str | None:
        if time.time() - float(model["trained"]) > self.files.config.retrain_after.total_seconds():
            return "it is older than `retrain_after`"
        if not 1 / GROWTH <= request.size / int(model["size"]) <= GROWTH:
            return f"it learned from {int(model['size']):,} nodes, and there are now {request.size:,}"
        return None if request.suits(model) else "the properties or the classes have changed"

    def _file(self, name: str, key: str, ending: str) -> Path:
        digest = hashlib.sha256(f"{revision()} {key}".encode()).hexdigest()[:32]
        return self.files.models / f"{name}.{digest}.{ending}"

    def _write(self, file: Path, write: Callable[[IO[bytes]], object], kept: int) -> None:
        with suppress(OSError, GraphdbError):  # a cache that cannot be written costs time, and nothing else
            self.files.create_state()
            file.parent.mkdir(0o700, exist_ok=True)
            with replacing(file) as stream:
                write(stream)
            for old in sorted(file.parent.glob(f"{file.name.partition('.')[0]}.*"), key=os.path.getmtime)[
                :-kept
            ]:
                old.unlink()


def _read_network(file: Path) -> Model | None:
    """None if it is missing or damaged."""
    from safetensors import SafetensorError, safe_open

    with suppress(OSError, SafetensorError), safe_open(file, "numpy") as opened:
        with suppress(OSError):
            file.touch()  # the ones that go first are those that were used longest ago
        texts = {name: np.array(text) for name, text in opened.metadata().items()}
        return texts | {name: opened.get_tensor(name).copy() for name in list(opened.keys())}
    return None


def _as_safetensors(model: Model) -> bytes:
    """Texts go into the file's metadata."""
    from safetensors.numpy import save

    texts = {name: str(value) for name, value in model.items() if value.dtype.kind == "U"}
    return save({name: value for name, value in model.items() if name not in texts}, texts)

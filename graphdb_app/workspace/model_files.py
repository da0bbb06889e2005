"""Trained models on disk: NumPy archives and safetensors files, which hold arrays and never code."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO

import numpy as np

from graphdb_app.base.models import Model

KEPT_PER_NAME = 4
"""A few selections of the same question can alternate without retraining."""
NETWORKS_PER_NAME = 16
"""More, since a sync relies on one for each of its neural analyses."""


def kept_model(folder: Path, name: str, key: str, train: Callable[[], Model]) -> Model:
    file = folder / f"{name}.{_digest(key)}.npz"
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(file) as arrays:
        return dict(arrays)
    model = train()
    with suppress(OSError):  # a cache that cannot be written costs time, and nothing else
        _write(file, lambda stream: np.savez(stream, allow_pickle=False, **model), KEPT_PER_NAME)
    return model


def network_file(folder: Path, name: str, key: str) -> Path:
    return folder / f"{name}.{_digest(key)}.safetensors"


def read_network(file: Path) -> Model | None:
    """None if it is missing or damaged."""
    from safetensors import SafetensorError, safe_open

    with suppress(OSError, SafetensorError), safe_open(file, "numpy") as opened:
        with suppress(OSError):
            file.touch()  # the ones that go first are those that were used longest ago
        texts = {name: np.array(text) for name, text in opened.metadata().items()}
        return texts | {name: opened.get_tensor(name).copy() for name in list(opened.keys())}
    return None


def write_network(file: Path, model: Model) -> None:
    """Texts go into the file's metadata."""
    from safetensors.numpy import save

    texts = {name: str(value) for name, value in model.items() if value.dtype.kind == "U"}
    content = save({name: value for name, value in model.items() if name not in texts}, texts)
    _write(file, lambda stream: stream.write(content), NETWORKS_PER_NAME)


def _digest(key: str) -> str:
    return hashlib.sha256(f"{version('graphdb-app')} {key}".encode()).hexdigest()[:32]


def _write(file: Path, write: Callable[[IO[bytes]], object], kept: int) -> None:
    folder, name = file.parent, file.name.partition(".")[0]
    folder.mkdir(0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, prefix=f"{name}.", delete=False) as partial:
        write(partial)
    Path(partial.name).replace(file)
    for old in sorted(folder.glob(f"{name}.*"), key=os.path.getmtime)[:-kept]:
        old.unlink()

"""Whether the extra is installed, and where and how a network runs."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from graphdb_app.base import parallel
from graphdb_app.errors import GraphdbError, InputError, missing_extra

if TYPE_CHECKING:
    import torch

PACKAGES = ("torch", "torch_geometric", "safetensors")

_ONE_AT_A_TIME = threading.RLock()
"""Torch has one random state for the process, which the threads of a Dask worker would share."""


def require() -> None:
    """Call this before importing any module that imports torch."""
    if not all(map(find_spec, PACKAGES)):
        raise missing_extra("neural", "A neural method")
    # Threads that spin while they wait make training tens of times slower as soon as another program wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"`torch\.jit\.script` is deprecated")  # PyG's, as it loads
        import_module("torch_geometric")


@contextmanager
def session(device: str, seed: int) -> Iterator["torch.device"]:
    """Seeded, and within `--threads`. A caller's own random state and thread count are put back afterwards."""
    require()
    import torch

    place, threads = _available(device), torch.get_num_threads()
    with _ONE_AT_A_TIME, torch.random.fork_rng([place] if place.type == "cuda" else []):
        torch.manual_seed(seed % 2**63)
        torch.set_num_threads(min(threads, parallel.thread_count.get()))
        try:
            yield place
        except torch.OutOfMemoryError:
            raise GraphdbError(
                f"{device} ran out of memory. Use --set sampler=neighbours with a smaller batch, or --device cpu."
            ) from None
        finally:
            torch.set_num_threads(threads)


def _available(device: str) -> "torch.device":
    import torch

    kind, _, number = device.partition(":")
    if kind == "cuda" and int(number or 0) >= (count := torch.cuda.device_count()):
        found = f"only {count}, numbered from 0" if count else "none"
        why = "" if torch.version.cuda else " (this build of it has no CUDA)"
        raise InputError(
            f"--device {device} needs a CUDA GPU, and PyTorch finds {found}{why}. Use --device cpu."
        )
    return torch.device(kind, int(number)) if number else torch.device(kind)

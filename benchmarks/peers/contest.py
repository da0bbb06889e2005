"""Contenders, the environments that peers run in, and the results that are kept of them."""

import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.peers import outside
from graphdb_app.base.parallel import thread_count
from graphdb_app.store.local.jars import cache_folder

FOLDER = cache_folder() / "peers"
OURS = "graphdb-app"
PEERS = {
    "pecanpy": ("PecanPy", "pecanpy==2.0.9", "numpy<2"),
    "fastnode2vec": ("fastnode2vec", "fastnode2vec==0.0.7"),
    "gensim": ("gensim", "gensim==4.4.0"),
    "igraph": ("igraph", "igraph==1.0.0"),
    "networkit": ("NetworKit", "networkit==11.2.2"),
    "sknetwork": ("scikit-network", "scikit-network==0.33.5"),
    "scipy": ("SciPy", "scipy==1.17.1"),
}
"""The name to show, and what to install."""


class Result(NamedTuple):
    seconds: float
    accuracy: str
    setting: str = ""


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], Result]

    @property
    def is_ours(self) -> bool:
        return self.name.startswith(OURS)


def peer(key: str, run: Callable[[str], Result]) -> Contender:
    name, package, *_ = PEERS[key]
    return Contender(f"{name} {package.partition('==')[2]}", lambda: run(key))


def kept(work: str, contender: Contender, again: bool) -> Result | None:
    """The contender's last result on this many threads, after running it if `again`."""
    file, key = FOLDER / "results.json", f"{work}, {contender.name}, {thread_count.get()} threads"
    result = contender.run() if again else None
    results = json.loads(file.read_text()) if file.exists() else {}
    if result:
        FOLDER.mkdir(parents=True, exist_ok=True)
        results[key] = result
        file.write_text(json.dumps(results, indent=1))
    return Result(*results[key]) if key in results else None


def run_outside(
    key: str, work: str, matrix: sparse.csr_array, *, forks: bool = False, **given: np.ndarray
) -> tuple[float, np.ndarray, str]:
    """The seconds, the result and the setting of a function of `outside`. One that `forks` gets no threads."""
    threads = str(thread_count.get())
    limits = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
    variables = os.environ | dict.fromkeys(limits, "1" if forks else threads)
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "input.npz"), Path(folder, "output.npz")
        np.savez(files[0], indptr=matrix.indptr, indices=matrix.indices, **given)
        command = [environment(key), "-I", outside.__file__, f"{key}_{work}", *files, threads]
        subprocess.run(command, check=True, env=variables, cwd=folder, stdout=subprocess.DEVNULL)
        with np.load(files[1]) as found:
            return float(found["seconds"]), found["result"], str(found["setting"])


def environment(key: str) -> str:
    """The Python of the peer's own environment, which uv makes when first needed."""
    packages = PEERS[key][1:]
    folder = FOLDER / f"{key}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    if not (folder / "ready").exists():
        subprocess.run(
            ["uv", "venv", "-q", "--clear", "--no-project", "--python", "3.11", folder], check=True
        )
        subprocess.run(
            ["uv", "pip", "install", "-q", "--no-config", "--python", folder, "scipy", *packages], check=True
        )
        (folder / "ready").touch()
    return str(folder / "bin" / "python")

"""Trained models on disk: NumPy archives and safetensors files, which hold arrays and never code.

A run that stores its results keeps its models in `stored` files, and every other run in `tried` ones. So a question
gets the model of the last sync, and trying things out cannot change the next one.
"""

import hashlib
import json
import logging
import os
import time
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from graphdb_app.base import notes
from graphdb_app.base.files import replacing
from graphdb_app.base.models import Model, ModelStore, NetworkRequest, WeightsRequest
from graphdb_app.base.revision import revision
from graphdb_app.base.times import day
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.session import Session
from graphdb_app.errors import GraphdbError
from graphdb_app.store.runs import Run, read_runs

log = logging.getLogger(__name__)

KEPT_PER_NAME = 4
"""A few selections of the same question can alternate without retraining."""
SYNCED_PER_NAME = 16
"""More, since a sync relies on one for each of its analyses."""
IN_MEMORY = 32
GROWTH = 2
"""A network is trained anew when the nodes to learn from have grown or shrunk by this factor."""
MUCH_CHANGE = 0.1
"""Weights are learned anew when the events that came or went are more than this share of those they learned from."""


@dataclass(frozen=True)
class SavedModels(ModelStore):
    files: Folder
    selection: str | None = None
    """The part of the graph that models are for. With None, as in a backtest, none serves any data but its own."""
    storing: bool = False
    in_sync: bool = False
    networks: bool = True
    """Whether neural networks are saved and reused."""
    run: Run | None = None
    """The one that is under way, if it stores its results."""
    earlier_run: Callable[[], Run | None] = lambda: None
    """The one that asked the same, if the database holds all its results."""

    @classmethod
    def of(cls, session: Session, selection: Mapping[str, Any], run: Run, storing: bool) -> "SavedModels":
        """The store for one question, which its `prepare` uses too."""

        def earlier_run() -> Run | None:
            from graphdb_app.store.publish import is_whole

            current = read_runs(session.database, only_current=True)
            same = (each for each in current if each.asks_the_same(run))
            return next((each for each in same if is_whole(session.database, each, current)), None)

        is_backtest = run.analysis.startswith("evaluate")
        return cls(
            session.files,
            None if is_backtest else repr(dict(selection)),
            storing,
            in_sync=session.sync_runs is not None,
            # Other questions test the networks that they train, so those must not have seen more than they should.
            networks=run.analysis in ("embed", "classify"),
            run=run if storing else None,
            earlier_run=earlier_run,
        )

    def model(self, name: str, key: str, train: Callable[[], Model]) -> Model:
        file = self._file(name, key, "npz")
        if (model := _read_model(file)) is None:
            self._save(file, model := train(), KEPT_PER_NAME)
        return model

    def weights(self, request: WeightsRequest, train: Callable[[], Model]) -> Model:
        """A file also says what its weights were learned from, and which graph they were last found to serve."""
        graph = request.graph
        if self.selection is None or graph.as_of is not None:
            return super().weights(request, train)
        key = f"{request.settings} {self.selection} {list(self.files.config.adverse)}"
        stored_file, tried_file = (
            self._file(f"{request.name}-{use}", key, "npz") for use in ("stored", "tried")
        )
        stored = _read_model(stored_file)
        if stored and str(stored["_serves"]) == graph.digest:
            return _weights_alone(stored)
        tried = _read_model(tried_file)
        if tried and not self.storing and str(tried["_serves"]) == graph.digest:
            return _weights_alone(tried)
        usable = [stored] if self.storing else [stored, tried]
        model = next((each for each in usable if each and self._serves(each, request)), None)
        if model is None:
            # A trial on this very graph gave what training would give again.
            model = (tried if tried and str(tried["_data"]) == graph.digest else train()) | {
                "_data": np.array(graph.digest),
                "_events": np.array(len(graph.time)),
                "_latest": np.array(np.fmax.reduce(graph.time, initial=-np.inf)),
                "_trained": np.array(time.time()),
            }
        served = model | {"_serves": np.array(graph.digest)}
        self._save(stored_file if self.storing else tried_file, served, SYNCED_PER_NAME)
        return _weights_alone(model)

    def _serves(self, model: Model, request: WeightsRequest) -> bool:
        """Whether weights that were learned from other data may be used for this."""
        times, learned_from = request.graph.time, int(model["_events"])
        later = np.count_nonzero(times > model["_latest"])
        if self._is_old(float(model["_trained"])):
            why = "it is older than `retrain_after`"
        elif np.fmax.reduce(times, initial=-np.inf) < model["_latest"]:
            why = "it has seen later events than the graph now holds"
        elif later + abs(len(times) - later - learned_from) > MUCH_CHANGE * learned_from:
            why = "the data has changed much"
        elif not request.holds(_weights_alone(model)):
            why = "it failed its check on the new events"
        else:
            return True
        log.debug(f"The saved model of {request.name} is not used: {why}.")
        return False

    def last_run(self, name: str) -> Model | None:
        if not (self.in_sync and self.run and (earlier := self.earlier_run())):
            return None
        return _read_arrays(self._run_file(name, earlier))

    def keep_run(self, name: str, arrays: Callable[[], Model]) -> None:
        """The file is named by the run, so it counts only once that run's results are in the database."""
        if self.run:
            file = self._run_file(name, self.run)
            for earlier in file.parent.glob(f"{file.name.rsplit('.', 2)[0]}.*"):
                with suppress(OSError):
                    earlier.unlink()
            self._save(file, arrays(), SYNCED_PER_NAME)

    def _run_file(self, name: str, run: Run) -> Path:
        return self._file(f"{name}-last", json.dumps(run.settings, sort_keys=True), f"{run.id}.npz")

    def network(self, request: NetworkRequest, train: Callable[[], Model]) -> Model:
        if self.selection is None or not self.networks:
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
        self._write(stored if self.storing else tried, lambda stream: stream.write(content), SYNCED_PER_NAME)
        return model

    def _why_expired(self, model: Model, request: NetworkRequest) -> str | None:
        if self._is_old(float(model["trained"])):
            return "it is older than `retrain_after`"
        if not 1 / GROWTH <= request.size / int(model["size"]) <= GROWTH:
            return f"it learned from {int(model['size']):,} nodes, and there are now {request.size:,}"
        return None if request.suits(model) else "the properties or the classes have changed"

    def _is_old(self, trained: float) -> bool:
        return time.time() - trained > self.files.config.retrain_after.total_seconds()

    def _file(self, name: str, key: str, ending: str) -> Path:
        digest = hashlib.sha256(f"{revision()} {key}".encode()).hexdigest()[:32]
        return self.files.models / f"{name}.{digest}.{ending}"

    def _save(self, file: Path, model: Model, kept: int) -> None:
        self._write(file, lambda stream: np.savez(stream, allow_pickle=False, **model), kept)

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


def _weights_alone(model: Model) -> Model:
    return {name: value for name, value in model.items() if not name.startswith("_")}


def _read_model(file: Path) -> Model | None:
    """From memory, for as long as the file stays as it is."""
    try:
        state = file.stat()
    except OSError:
        return None
    model = _read_once(file, state.st_ino, state.st_mtime_ns, state.st_size)
    return model and dict(model)


@lru_cache(IN_MEMORY)
def _read_once(file: Path, *version: int) -> Model | None:
    return _read_arrays(file)


def _read_arrays(file: Path) -> Model | None:
    """None if it is missing or damaged."""
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), file.open("rb") as stream:
        return dict(np.load(stream))
    return None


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

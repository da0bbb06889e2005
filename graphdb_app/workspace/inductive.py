"""Which saved network answers: one that was trained on this very graph or, in a sync, the last one stored."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from graphdb_app.base import models
from graphdb_app.base.models import Model, Wanted
from graphdb_app.base.times import day
from graphdb_app.config import validated
from graphdb_app.graph.selection import Selection
from graphdb_app.workspace import model_files
from graphdb_app.workspace.asking import Asking, Common

log = logging.getLogger(__name__)

GROWTH = 2
"""A network is trained anew when the nodes to learn from have grown or shrunk by this factor."""


class Inductive(Asking):
    @contextmanager
    def _saving_networks(self, common: Mapping[str, Any]) -> Iterator[None]:
        token = models.shelf.set(partial(self._network, common))
        try:
            yield
        finally:
            models.shelf.reset(token)

    def _network(
        self,
        common: Mapping[str, Any],
        wanted: Wanted,
        suits: Callable[[Model], bool],
        train: Callable[[], Model],
    ) -> Model:
        """A run that stores nothing has a file of its own, so that trying things out cannot change the next sync."""
        chosen = validated(Common, dict(common))
        selection = chosen.model_dump(mode="json", include=set(Selection.model_fields))
        key, folder = f"{wanted.settings} {json.dumps(selection)}", self._models
        stored, tried = (
            model_files.network_file(folder, f"{wanted.name}-{use}", key) for use in ("stored", "tried")
        )
        data, model = wanted.data(), model_files.read_network(stored)
        if model and str(model["data"]) == data and not self._batch:
            return model
        if model and self._batch:
            if not (why := self._outworn(model, wanted, suits)):
                log.info(f"Using the network that was trained on {day(float(model['trained']))}.")
                return model
            log.info(f"Training the network anew: {why}.")
        model = model_files.read_network(tried)
        if not model or str(model["data"]) != data:
            model = {**train(), "data": np.array(data), "size": np.array(wanted.size)}
        with suppress(OSError):  # a workspace that cannot be written to keeps no models
            model_files.write_network(
                stored if chosen.write else tried, {**model, "trained": np.array(time.time())}
            )
        return model

    def _outworn(self, model: Model, wanted: Wanted, suits: Callable[[Model], bool]) -> str | None:
        if str(model["data"]) == wanted.data():
            return None
        if time.time() - float(model["trained"]) > self.config.retrain_after.total_seconds():
            return "it is older than `retrain_after`"
        if not 1 / GROWTH <= wanted.size / int(model["size"]) <= GROWTH:
            return f"it learned from {int(model['size']):,} nodes, and there are now {wanted.size:,}"
        return None if suits(model) else "the properties or the classes have changed"


def on_device(settings: Mapping[str, Any] | None, device: str) -> Mapping[str, Any] | None:
    """Every method runs on the CPU. One that can run elsewhere has the option `device`."""
    return settings if device == "cpu" else {**(settings or {}), "device": device}

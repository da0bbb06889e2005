"""`embed`, `similar`, and the evaluations of vectors."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from graphdb_app.algorithms.embeddings import METHODS, ROLE_METHODS, stored_name
from graphdb_app.errors import InputError, unknown
from graphdb_app.export import vector_files
from graphdb_app.graph.lookup import find
from graphdb_app.questions.answer import best
from graphdb_app.store import vectors
from graphdb_app.store.census import node_counts
from graphdb_app.store.pull import NAMES
from graphdb_app.store.runs import read_runs
from graphdb_app.workspace.inductive import Inductive, on_device

log = logging.getLogger(__name__)

File = str | os.PathLike[str]
Vectors: TypeAlias = File | Sequence[File] | pd.DataFrame


class Embeddings(Inductive):
    def embed(
        self,
        *,
        method: str | None = None,
        dim: int = 128,
        settings: Mapping[str, Any] | None = None,
        layer: str | None = None,
        property: str | None = None,
        out: File | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """A vector for each node, also saved to `out` if that is given. A `layer` implies the method `ohmnet`."""
        method, settings = with_layer(method, settings, layer)
        method = method or METHODS.default
        if property is None:
            property = stored_name(method, (settings or {}).get("layer"))
        how: dict[str, Any] = {
            "method": method,
            "dim": dim,
            "settings": on_device(settings, device),
            "seed": seed,
        }
        with self._saving_networks(common):
            return vector_files.saved(
                lambda: self._ask("embed", "all", common, property=property, **how), out
            )

    def similar(
        self,
        id: str,
        *,
        top: int = 10,
        label: str | None = None,
        by: str = "position",
        layer: str | None = None,
        property: str | None = None,
    ) -> pd.DataFrame:
        """The nodes whose vectors are nearest, by cosine; of the same label unless `label` is given.

        Vectors of roles or of a layer are made on the spot if none are stored.
        """
        if top < 0:
            raise InputError("top must not be negative; 0 means all rows.")
        if by not in ("position", "role"):
            raise unknown("--by", by, ("position", "role"))
        if (by == "role") + (layer is not None) + (property is not None) > 1:
            raise InputError("Give only one of --by role, --layer and --property.")
        graph = self._pull(edges=False, ids=[id])  # by the key's index; only a name needs every node
        graph = graph if graph.size else self._nodes()
        node = graph.nodes.iloc[find(graph, id)]
        counts = node_counts(self._database)
        if label and label not in counts:
            labels = {name.casefold(): name for name in counts}
            if label.casefold() not in labels:
                raise unknown("label", label, counts)
            label = labels[label.casefold()]
        label = label or node["label"]
        method = ROLE_METHODS[0] if by == "role" else METHODS.default if layer is None else "ohmnet"
        name = property or stored_name(method, layer)
        if method != METHODS.default and not self._is_stored(name):
            log.info(f"No {name!r} is stored, so {method} runs now. `embed --write` would keep its vectors.")
            settings = {} if layer is None else {"layer": layer}
            question = "questions.embed:similar"
            return self._ask(
                question, "all", {}, id=id, method=method, settings=settings, label=label, top=top
            )
        found = vectors.nearest(self._database, name, node["label"], node["id"], label, top or counts[label])
        near = self._pull(edges=False, ids=found["id"].tolist(), properties=NAMES)
        return best(near.describe(near.labelled(label)).merge(found, on="id"), top)

    def _is_stored(self, property: str) -> bool:
        return any(property in run.properties for run in read_runs(self._database, only_current=True))

    def evaluate_labels(
        self,
        *,
        methods: Sequence[str] = (),
        target: str = "class",
        labelled: float = 0.5,
        repeats: int = 10,
        split: bool = False,
        dim: int | str | Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How well each method's vectors, and any outside `vectors`, predict a property of the nodes."""
        options: dict[str, Any] = {"target": target, "labelled": labelled, "repeats": repeats, "seed": seed}
        contenders = contender_options(methods, dim, on_device(settings, device), vectors)
        return self._ask(
            "evaluation.labels:evaluate_labels", "all", common, split=split, **contenders, **options
        )

    def evaluate_reconstruction(
        self,
        *,
        methods: Sequence[str] = (),
        closeness: str = "cosine",
        dim: int | str | Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How well each method's vectors, and any outside `vectors`, give back the graph's own ties."""
        options = {
            "closeness": closeness,
            "seed": seed,
            **contender_options(methods, dim, on_device(settings, device), vectors),
        }
        return self._ask("evaluation.reconstruction:evaluate_reconstruction", "all", common, **options)


def with_layer(
    method: str | None, settings: Mapping[str, Any] | None, layer: str | None
) -> tuple[str | None, Mapping[str, Any] | None]:
    """The method and the settings that a `layer` implies."""
    if layer is None:
        return method, settings
    if method not in (None, "ohmnet"):
        raise InputError(f"Only ohmnet has layers. To run {method} on one relationship type, use --type.")
    return "ohmnet", {**(settings or {}), "layer": layer}


def contender_options(
    methods: Sequence[str], dim: Any, settings: Mapping[str, Any] | None, given: Vectors
) -> dict[str, Any]:
    if isinstance(given, pd.DataFrame):
        outside = {"vectors": given}
    else:
        files = [given] if isinstance(given, str | os.PathLike) else given
        outside = {str(file): vector_files.load(Path(file)) for file in files}
    grid = {**({} if dim is None else {"dim": dim}), **(settings or {})}
    return {"methods": methods, "settings": grid, "vectors": outside}

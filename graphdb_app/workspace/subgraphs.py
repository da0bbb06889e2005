"""`subgraphs classify`, `subgraphs embed` and `evaluate subgraphs`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.export import vector_files
from graphdb_app.sources.io.grid import read_grid
from graphdb_app.sources.options import SourceOptions
from graphdb_app.workspace.asking import Asking
from graphdb_app.workspace.embeddings import File
from graphdb_app.workspace.inductive import on_device

Known = File | Mapping[Any, Any] | None


class Subgraphs(Asking):
    def subgraphs_classify(
        self,
        of: str = "project",
        *,
        target: str = "class",
        known: Known = None,
        method: str = "gin",
        readout: str = "sum",
        folds: int = 10,
        top: int = 20,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """A class for the subgraph of each node with the label `of`, or of each value of that property.

        `known` is a file or a mapping that gives classes by id, where the graph does not hold the `target`.
        """
        what: dict[str, Any] = {
            "of": of,
            "target": target,
            "known": _known(known, of, target),
            "folds": folds,
        }
        how: dict[str, Any] = {"method": method, "readout": readout, "settings": on_device(settings, device)}
        question = "questions.subgraphs:subgraphs_classify"
        return self._ask(question, "all", common, top=top, property=property, seed=seed, **what, **how)

    def subgraphs_embed(
        self,
        of: str = "project",
        *,
        method: str = "gin",
        readout: str = "sum",
        dim: int = 32,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        out: File | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """A vector for each such subgraph, also saved to `out` if that is given."""
        how: dict[str, Any] = {"method": method, "readout": readout, "settings": on_device(settings, device)}
        question = "questions.subgraphs:subgraphs_embed"
        how |= {"of": of, "dim": dim, "property": property, "seed": seed}
        return vector_files.saved(lambda: self._ask(question, "all", common, **how), out)

    def evaluate_subgraphs(
        self,
        of: str = "project",
        *,
        target: str = "class",
        known: Known = None,
        methods: Sequence[str] = (),
        readouts: Sequence[str] = (),
        folds: int = 10,
        settings: Mapping[str, Any] | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How well each method, with each read-out, classifies subgraphs that it never saw."""
        what: dict[str, Any] = {
            "of": of,
            "target": target,
            "known": _known(known, of, target),
            "folds": folds,
        }
        how: dict[str, Any] = {
            "methods": methods,
            "readouts": readouts,
            "settings": on_device(settings, device),
        }
        return self._ask("questions.subgraphs:evaluate_subgraphs", "all", common, seed=seed, **what, **how)


def _known(given: Known, of: str, target: str) -> dict[str, str] | None:
    if not isinstance(given, str | os.PathLike):
        return (
            None if given is None else {str(id): str(value) for id, value in given.items() if pd.notna(value)}
        )
    if not Path(given).is_file():
        raise InputError(f"There is no file {given}.")
    ids, values = ("id", of, "name"), (target, "class", "label", "value")
    grid, _ = read_grid(Path(given), SourceOptions(), known=(*ids, *values)).data_rows()
    for names in (ids, values):
        if not grid.columns(*names):
            raise InputError(f"{grid.where} needs a column called one of: {', '.join(dict.fromkeys(names))}.")
    rows = pd.DataFrame({"id": grid.column(*ids), "value": grid.column(*values)}).dropna()
    rows = rows[~rows.assign(value=rows["value"].str.casefold()).duplicated()]
    if len(twice := rows[rows["id"].duplicated()]):
        raise InputError(
            f"{grid.where}, row {twice.index[0]}: {twice['id'].iloc[0]} already has another value."
        )
    return dict(sorted(zip(rows["id"], rows["value"], strict=True)))

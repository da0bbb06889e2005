"""The sets of vectors that an evaluation compares: our methods over a grid, and vectors made elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from graphdb_app.algorithms.embeddings import METHODS
from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.progress import track
from graphdb_app.errors import InputError
from graphdb_app.evaluation.grid import Variant, variants
from graphdb_app.graph.core import PERSON, Graph

Outside = Annotated[
    Mapping[str, InstanceOf[pd.DataFrame]], "by name: `id`, perhaps `label`, then the numbers"
]


@dataclass(frozen=True)
class Contenders:
    graph: Graph
    ours: list[Variant]
    outside: dict[str, Floats]
    shared: Bools
    """The nodes that every contender has a vector for."""
    seed: int

    @classmethod
    def of(
        cls,
        graph: Graph,
        methods: Sequence[str],
        settings: Mapping[str, Any] | None,
        outside: Outside,
        seed: int,
    ) -> "Contenders":
        shared, placed = graph.connected.copy(), {}
        for name, table in outside.items():
            placed[name], found = _placed(graph, name, table)
            shared &= found
        return cls(graph, variants(METHODS, methods or [METHODS.default], settings), placed, shared, seed)

    def __iter__(self) -> Iterator[tuple[str, str | None, Floats]]:
        """The name, our method if it is one, and the vectors. One set is in memory at a time."""
        for each in track(self.ours, "Comparing methods"):
            yield each.name, each.method, METHODS.bind(each.method, each.settings, seed=self.seed)(self.graph)
        for name, vectors in self.outside.items():
            yield name, None, vectors

    def settings(self) -> dict[str, dict[str, Any]]:
        """Every option of each of our contenders, defaults included."""
        return {each.name: settings_used(each.method, each.settings, seed=self.seed) for each in self.ours}


def settings_used(method: str, settings: Mapping[str, Any] | None, **shared: Any) -> dict[str, Any]:
    used = METHODS.options(method) | METHODS.bind(method, settings, **shared).keywords
    return {key: list(value) if isinstance(value, tuple) else value for key, value in used.items()}


def _placed(graph: Graph, name: str, table: pd.DataFrame) -> tuple[Floats, Bools]:
    """The vectors by node position, and which nodes have one. Without labels, an id means a person first."""
    keys = ["id", "label"] if "label" in table else ["id"]
    if "id" not in table or table.shape[1] == len(keys):
        raise InputError(f"{name} needs the column `id`, perhaps `label`, and a column for each dimension.")
    given = pd.MultiIndex.from_frame(table[keys].astype("str"))
    if given.has_duplicates:
        raise InputError(f"{name} has more than one vector for {given[given.duplicated()][0][0]!r}.")
    numbers = table.drop(columns=keys).apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(bad := np.flatnonzero(~(np.abs(numbers) < 1e15).all(axis=1))):
        raise InputError(
            f"{name}: the vector of {given[bad[0]][0]!r} holds something that is not a usable number."
        )
    rows = given.get_indexer(pd.MultiIndex.from_frame(graph.nodes[keys]))
    if keys == ["id"]:
        rows[graph.nodes["id"].duplicated(keep=False).to_numpy() & ~graph.labelled(PERSON)] = -1
    found = rows >= 0
    if not (found & graph.connected).any():
        raise InputError(
            f"No id in {name} is that of a node with an edge, such as {graph.nodes['id'].iloc[0]!r}."
        )
    if missing := int((graph.connected & ~found).sum()):
        notes.warn(f"{name} has no vector for {missing:,} nodes, so no method is judged on those.")
    return np.where(found[:, None], numbers[rows], 0).astype(np.float32), found

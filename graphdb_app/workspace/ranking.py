"""`rank`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from graphdb_app.algorithms.centrality import METHODS
from graphdb_app.workspace.asking import Asking


class Ranking(Asking):
    def rank(
        self,
        *,
        method: str = METHODS.default,
        start: Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        top: int = 20,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """Central nodes; as seen from `start` and the nodes that match `where`, if those are given."""
        return self._ask(
            "rank",
            "people",
            common,
            results=list(where or ()),
            only_ties=not (start or where),
            method=method,
            start=start,
            where=where,
            top=top,
            settings=settings,
            property=property,
            seed=seed,
        )

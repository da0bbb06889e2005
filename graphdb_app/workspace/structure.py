"""`communities`, `spread`, `profile` and `evaluate clusters`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from graphdb_app.algorithms import communities, profile, spread
from graphdb_app.workspace.asking import Asking
from graphdb_app.workspace.embeddings import Vectors, contender_options


class Structure(Asking):
    def communities(
        self,
        *,
        method: str = communities.METHODS.default,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """The group of each node, numbered by size. Stored groups keep the numbers that they had."""
        return self._ask(
            "communities",
            "people",
            common,
            only_ties=True,
            method=method,
            settings=settings,
            property=property,
            seed=seed,
        )

    def spread(
        self,
        *,
        method: str = spread.METHODS.default,
        start: Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        choose: str | None = None,
        top: int = 10,
        runs: int | None = None,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """Who adopts after `start` and those that match `where`; or `choose` the `top` "seeds" or "sensors"."""
        return self._ask(
            "spread",
            "people",
            common,
            results=list(where or ()),
            method=method,
            start=start,
            where=where,
            choose=choose,
            top=top,
            runs=runs,
            settings=settings,
            property=property,
            seed=seed,
        )

    def profile(
        self,
        *,
        method: str = profile.METHODS.default,
        samples: int | None = None,
        property: str = "bow_tie",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """The shape of the whole graph, beside that of a random graph made by `method`."""
        return self._ask(
            "profile", "all", common, method=method, samples=samples, property=property, seed=seed
        )

    def evaluate_clusters(
        self,
        *,
        methods: Sequence[str] = (),
        target: str | None = None,
        repeats: int = 5,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How well each method, and k-means on any outside `vectors`, recovers `target` (`class` by default)."""
        options: dict[str, Any] = {"target": target, "repeats": repeats, "seed": seed}
        options |= contender_options(methods, None, settings, vectors)
        return self._ask("evaluation.clusters:evaluate_clusters", "people", common, **options)

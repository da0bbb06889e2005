"""`links` and its backtest."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from graphdb_app.algorithms.links import METHODS
from graphdb_app.errors import InputError
from graphdb_app.times import Moment
from graphdb_app.workspace.asking import Asking
from graphdb_app.workspace.embeddings import Vectors, contender_options


class Links(Asking):
    def links(
        self,
        person: str | None = None,
        *,
        method: str | None = None,
        top: int = 10,
        settings: Mapping[str, Any] | None = None,
        across: str | None = None,
        among: Sequence[str] = (),
        layer: str | None = None,
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """New ties to expect or make, for one person or for everyone. A `layer` implies the method `ohmnet`."""
        if layer is not None:
            if method not in (None, "ohmnet"):
                raise InputError(
                    f"Only ohmnet has layers. To run {method} on one relationship type, use --type."
                )
            method, settings = "ohmnet", {**(settings or {}), "layer": layer}
        how: dict[str, Any] = {
            "method": method or METHODS.default,
            "top": top,
            "settings": settings,
            "seed": seed,
        }
        who: dict[str, Any] = {
            "person": person,
            "across": across,
            "among": among,
            "adverse": self.config.adverse,
        }
        return self._ask("links", "people", common, columns=_columns(settings), **how, **who)

    def evaluate_links(
        self,
        *,
        methods: Sequence[str] = (),
        cut: Moment | None = None,
        hide: float | None = None,
        repeats: int = 1,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How the methods would have done on the ties that really came next, or on hidden ones."""
        how: dict[str, Any] = {"cut": cut, "hide": hide, "repeats": repeats, "seed": seed}
        how |= contender_options(methods, None, settings, vectors) | {"adverse": self.config.adverse}
        return self._ask(
            "evaluation.links:evaluate_links", "people", common, columns=_columns(settings), **how
        )


def _columns(settings: Mapping[str, Any] | None) -> tuple[str, ...]:
    """The properties that a supervised walk is to learn from, which must be pulled if they are a relationship's."""
    if not settings or "columns" not in settings:
        return ()
    return tuple(METHODS.bind("srw", {"columns": settings["columns"]}).keywords["columns"])

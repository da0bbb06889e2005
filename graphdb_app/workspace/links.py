"""`links` and its backtest."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from graphdb_app.algorithms.links import METHODS, TYPED
from graphdb_app.base.times import Moment
from graphdb_app.errors import InputError
from graphdb_app.workspace.asking import Asking
from graphdb_app.workspace.embeddings import Vectors, contender_options, with_layer
from graphdb_app.workspace.inductive import on_device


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
        relation: str | None = None,
        adverse: Sequence[str] = (),
        signed: bool = False,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """New ties to expect or make, for one person or for everyone.

        A `layer` implies the method `ohmnet`. A `relation` implies `decagon`, on the whole graph.
        """
        method, settings = with_layer(method, settings, layer)
        how: dict[str, Any] = {
            "method": method or (METHODS.default if relation is None else TYPED),
            "top": top,
            "settings": on_device(settings, device),
            "seed": seed,
        }
        who: dict[str, Any] = {
            "person": person,
            "across": across,
            "among": among,
            "adverse": self._adverse(adverse),
        }
        if relation is None and not signed:
            return self._ask("links", "people", common, columns=_columns(settings), **how, **who)
        return self._ask("links", "all", common, relation=relation, signed=signed, **how, **who)

    def evaluate_links(
        self,
        *,
        methods: Sequence[str] = (),
        cut: Moment | None = None,
        hide: float | None = None,
        repeats: int = 1,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        relations: Sequence[str] = (),
        adverse: Sequence[str] = (),
        signed: bool = False,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How the methods would have done on the ties that really came next, or on hidden ones.

        `decagon` is also tested type by type, on the whole graph. With `relations` or `signed`, that is the only test.
        """
        how: dict[str, Any] = {"cut": cut, "hide": hide, "repeats": repeats, "seed": seed}
        how |= {"adverse": self._adverse(adverse)}
        methods = [methods] if isinstance(methods, str) else methods
        tested = contender_options(methods, None, on_device(settings, device), vectors)

        by_type = partial(self._ask, "evaluation.relations:evaluate_relations", "all", common, **how)
        if relations or signed:
            if tested["vectors"] or set(methods) - {TYPED}:
                raise InputError(
                    f"Only {TYPED} tells types apart, so --relation and --signed take no other method."
                )
            return by_type(relations=relations, signed=signed, settings=tested["settings"])
        typed = None
        if TYPED in methods:  # first, since it knows what to do about negative weights
            own = METHODS.options(TYPED)
            typed = by_type(
                settings={k: v for k, v in tested["settings"].items() if k.replace("-", "_") in own}
            )
        question = "evaluation.links:evaluate_links"
        rows = self._ask(question, "people", common, columns=_columns(settings), **how, **tested)
        if typed is None:
            return rows
        both = pd.concat([rows, typed], ignore_index=True)
        both.attrs = {**rows.attrs, "by_type": typed.attrs}
        return both


def _columns(settings: Mapping[str, Any] | None) -> tuple[str, ...]:
    """The properties that a supervised walk is to learn from, which must be pulled if they are a relationship's."""
    if not settings or "columns" not in settings:
        return ()
    return tuple(METHODS.bind("srw", {"columns": settings["columns"]}).keywords["columns"])

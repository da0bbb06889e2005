"""`evaluate links`: on the people graph and, for the method that tells types apart, type by type on the whole one."""

from dataclasses import replace

import pandas as pd

from graphdb_app.algorithms.links import METHODS, TYPED
from graphdb_app.catalogue.links import EvaluateLinks
from graphdb_app.errors import InputError
from graphdb_app.evaluation.links import evaluate_links
from graphdb_app.facts.core import Facts


def backtest(facts: Facts, asked: EvaluateLinks) -> pd.DataFrame:
    """With `relations` or `signed`, the test by type is the only one."""
    if not (asked.relations or asked.signed or TYPED in asked.methods):
        return evaluate_links(facts, asked)
    from graphdb_app.evaluation.relations import evaluate_relations

    if asked.relations or asked.signed:
        if asked.vectors or set(asked.methods) - {TYPED}:
            raise InputError(
                f"Only {TYPED} tells types apart, so --relation and --signed take no other method."
            )
        return evaluate_relations(facts, asked)
    own = METHODS.options(TYPED)
    settings = {key: value for key, value in (asked.settings or {}).items() if key.replace("-", "_") in own}
    typed = evaluate_relations(
        facts, replace(asked, settings=settings)
    )  # first: it explains negative weights
    rows = evaluate_links(facts.of_people, asked)
    both = pd.concat([rows, typed], ignore_index=True)
    both.attrs = {**rows.attrs, "by_type": typed.attrs}
    return both

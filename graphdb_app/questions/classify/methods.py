"""The methods of `classify` behind one signature, and how they compare on hidden values."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.algorithms.classifiers import METHODS
from graphdb_app.algorithms.classifiers.evidence import ESTIMATORS
from graphdb_app.algorithms.classifiers.stacking import as_rows, regress
from graphdb_app.algorithms.classifiers.traits import CHECKED, GROUP
from graphdb_app.algorithms.neural import ENCODERS, runtime
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.progress import track
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.evaluation import classify as testing
from graphdb_app.evaluation import metrics
from graphdb_app.evaluation.labels import Split
from graphdb_app.questions.classify.targets import Target

Predict = Callable[[Floats], Floats]
BASELINE, BLIND = "neighbours", "constant"
"""The last gives every node the commonest class or the median."""


def predictor(aim: Target, method: str, settings: Mapping[str, Any] | None, seed: int) -> Predict:
    bound, classes = METHODS.bind(method, settings, seed=seed), aim.classes
    if classes is None:
        if method not in ESTIMATORS:
            raise InputError(
                f"{method} cannot predict a number. Use one of: {', '.join(ESTIMATORS)}; or --kind category."
            )
        return lambda known: regress(aim.graph, known, method, seed)
    if method in ENCODERS:
        runtime.require()
    return lambda known: padded(bound(aim.graph, aim.known(known)), len(classes))


def padded(said: Floats, classes: int) -> Floats:
    """Columns are lacking when every node of the last classes is hidden."""
    lacking = classes - said.shape[1]
    return np.asarray(np.pad(said, ((0, 0), (0, lacking))) if lacking else said)


def on_split(
    aim: Target, split: Split, method: str, settings: Mapping[str, Any] | None, seed: int
) -> Predict:
    """It learns from the training nodes alone. A network also stops early by the validation nodes."""
    shown = split.train | (split.validation & (method in ENCODERS))
    graph = replace(aim.graph, nodes=aim.graph.nodes.assign(**{CHECKED: split.validation}))
    predict = blind(aim) if method == BLIND else predictor(replace(aim, graph=graph), method, settings, seed)
    return lambda known: predict(np.where(shown, known, np.nan))


def blind(aim: Target) -> Predict:
    def predict(known: Floats) -> Floats:
        seen = known[~np.isnan(known)]
        if aim.classes is None:
            return np.full(len(known), np.median(seen))
        shares = padded(as_rows(aim.known(known)).sum(axis=0)[None] / len(seen), len(aim.classes))
        return np.broadcast_to(shares, (len(known), len(aim.classes)))

    return predict


def rounds_of(
    aim: Target, seed: int, labelled: float | None = None, enough: int = testing.ENOUGH_TESTED
) -> list[Ints]:
    """The nodes to hide in each round; whole groups, where the graph has any."""
    known = np.flatnonzero(~np.isnan(aim.values))
    groups = aim.graph.nodes[GROUP].to_numpy()[known] if GROUP in aim.graph.nodes else None
    if groups is not None and len(np.unique(groups)) < 2:
        raise Unanswerable(f"{aim.name} is known in only one group, and testing on unseen ones takes two.")
    return list(testing.folds(known, seed, labelled, groups, enough))


def compared(
    aim: Target, predictors: dict[str, Predict], rounds: list[Ints], seed: int
) -> tuple[pd.DataFrame, dict[str, testing.HeldOut]]:
    everyone = track(
        {**predictors, BLIND: predictors.get(BLIND) or blind(aim)}.items(), "Testing on hidden values"
    )
    tested = {
        name: testing.held_out(_unseen(aim, predict), aim.values, rounds, aim.sets)
        for name, predict in everyone
    }

    def measures(each: testing.HeldOut) -> dict[str, Floats]:
        if aim.classes:
            return testing.class_measures(each) if aim.sets is None else testing.set_measures(each)
        return {"absolute-error": np.abs(aim.numbers(each.said) - aim.numbers(each.truth.astype(float)))}

    return metrics.summary({name: measures(each) for name, each in tested.items()}, seed), tested


def _unseen(aim: Target, predict: Predict) -> Predict:
    """A value that a node has in all its groups is hidden in all of them."""
    if (original := aim.original) is None:
        return predict

    def without_copies(known: Floats) -> Floats:
        known = np.where(np.isin(original, original[np.isnan(known)]), np.nan, known)
        if np.isnan(known).all():
            raise Unanswerable(
                f"{aim.name} is the members' own, and one group has them all, so no test can keep them unseen. "
                f"Give {aim.name} on the relationships to the groups, or leave out --per."
            )
        return predict(known)

    return without_copies

"""The backtest of `classify`: hide known values, predict them, and learn from that how sure to be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.staffing import choice
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.cluster import cluster_map

FOLDS = 5
ENOUGH_TESTED = 2000
PLATT_SAMPLE = 20_000
THRESHOLDS = np.arange(10, 0, -1) / 20
"""For calibrated probabilities the best is half the F1 that it reaches, so never above a half."""
COVERAGE = 0.8
"""Of the range that is given with a predicted number."""


@dataclass(frozen=True)
class HeldOut:
    truth: Floats | Ints
    """Each hidden value; or, where a node can have several classes, a row of zeros and ones."""
    said: Floats
    """For each hidden value, a number, or the probability of each class."""

    def half(self, first: int) -> "HeldOut":
        return HeldOut(self.truth[first::2], self.said[first::2])


def folds(
    nodes: Ints,
    seed: int,
    labelled: float | None = None,
    groups: Ints | None = None,
    enough: int = ENOUGH_TESTED,
) -> Iterator[Ints]:
    """The nodes to hide in each round: a fifth at a time, or all but a `labelled` share several times over.

    Nodes of the same one of the `groups` are hidden together.
    """
    units = nodes if groups is None else np.unique(groups)
    random, tested = np.random.default_rng(seed), 0
    order = random.permutation(units)
    for fold in range(min(FOLDS, len(units))):
        if labelled is None:
            hidden = order[fold::FOLDS]
        else:
            hidden = random.permutation(units)[np.clip(round(labelled * len(units)), 1, len(units) - 1) :]
        hidden = hidden if groups is None else random.permutation(nodes[np.isin(groups, hidden)])
        yield hidden
        if (tested := tested + len(hidden)) >= enough:
            return


def held_out(
    predict: Callable[[Floats], Floats],
    values: Floats,
    rounds: list[Ints],
    sets: sparse.csr_array | None = None,
) -> HeldOut:
    """`predict` goes from values with NaN for the unknown to a result for each node."""

    def fold(hidden: Ints) -> Floats:
        known = values.copy()
        known[hidden] = np.nan
        return predict(known)[hidden[:ENOUGH_TESTED]]

    said = list(cluster_map(fold, rounds, map))
    tested = np.concatenate([hidden[:ENOUGH_TESTED] for hidden in rounds])
    return HeldOut(values[tested] if sets is None else sets[tested].toarray(), np.concatenate(said))


def calibration(tested: HeldOut) -> Callable[[Floats], Floats]:
    return partial(tempered, temperature(tested))


def temperature(tested: HeldOut) -> float:
    """Temperature scaling (Guo, Pleiss, Sun and Weinberger 2017), which never changes the likeliest class."""
    picked = tested.truth[:, None] == np.arange(tested.said.shape[1])
    choices = choice.Choices(np.log(tested.said + 1e-4)[..., None], np.ones_like(picked), picked)
    return max(float(choice.fit(choices, np.ones(1), 2.0)[0]), 0.01)


def tempered(power: float, probabilities: Floats) -> Floats:
    return choice.shares(power * np.log(probabilities + 1e-4))


def set_rule(tested: HeldOut) -> Floats:
    """For several classes a node: the slope and bias of Platt scaling, and the threshold with the best Micro-F1."""
    sample = np.random.default_rng(0).permutation(tested.said.size)[:PLATT_SAMPLE]
    holds, features = tested.truth.ravel()[sample] > 0, np.zeros((len(sample), 2, 2))
    features[:, 0, 0], features[:, 0, 1] = _log_odds(tested.said.ravel()[sample]), 1
    picked = np.column_stack([holds, ~holds])
    slope, bias = choice.fit(choice.Choices(features, np.ones_like(picked), picked), np.array([1.0, 0]), 2.0)
    rules = [np.array([max(slope, 0.01), bias, threshold]) for threshold in THRESHOLDS]
    return max(rules, key=lambda rule: _micro_f1(chosen(rule, tested.said)[1], tested.truth).sum())


def chosen(rule: Floats, said: Floats) -> tuple[Floats, Bools]:
    """Each class's calibrated probability, and which classes a node gets: those over the threshold, at least one."""
    chances = 1 / (1 + np.exp(-rule[0] * _log_odds(said) - rule[1]))
    return chances, (chances >= rule[2]) | (np.arange(said.shape[1]) == said.argmax(axis=1)[:, None])


def _log_odds(probabilities: Floats) -> Floats:
    return np.asarray(np.log((probabilities.astype(float) + 1e-4) / (1 + 1e-4 - probabilities)))


def _micro_f1(given: Bools, truth: Floats | Ints) -> Floats:
    """A value per node, whose mean is the Micro-F1 and whose spread is that ratio's (the delta method)."""
    right, counted = 2.0 * (given * truth).sum(axis=1), given.sum(axis=1) + truth.sum(axis=1)
    if not len(counted):
        return np.empty(0)
    f1 = right.sum() / counted.sum()
    return np.asarray(f1 + (right - f1 * counted) / counted.mean())


def set_measures(tested: HeldOut) -> dict[str, Floats]:
    """Micro-F1 and the Brier score, by a rule that was fitted on the other half of the hidden nodes."""
    chances, given = np.empty(tested.said.shape), np.empty(tested.said.shape, bool)
    for half in (0, 1):
        chances[half::2], given[half::2] = chosen(set_rule(tested.half(1 - half)), tested.said[half::2])
    return {"micro-f1": _micro_f1(given, tested.truth), "brier": ((chances - tested.truth) ** 2).sum(axis=1)}


def class_measures(tested: HeldOut) -> dict[str, Floats]:
    """Accuracy and the Brier score of each hidden value, calibrated on the other half of them."""
    said = np.empty_like(tested.said)
    for half in (0, 1):
        said[half::2] = calibration(tested.half(1 - half))(tested.said[half::2])
    picked = tested.truth[:, None] == np.arange(said.shape[1])
    right = (said.argmax(axis=1) == tested.truth).astype(float)
    return {"accuracy": right, "confidence": said.max(axis=1), "brier": ((said - picked) ** 2).sum(axis=1)}


def margins(tested: HeldOut) -> Floats:
    """What to add to an estimate for the ends of its range: quantiles of the errors on hidden values."""
    errors, tail = tested.truth - tested.said, (1 - COVERAGE) / 2
    low, high = np.quantile(errors, tail, method="lower"), np.quantile(errors, 1 - tail, method="higher")
    return np.array([min(low, 0), max(high, 0)])

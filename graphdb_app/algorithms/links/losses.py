"""What a supervised walk minimises. Each loss takes one walk's log-probabilities of its candidates and
which of them were right, and gives its value and its gradient.
"""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from graphdb_app.base.arrays import Bools, Floats

Loss = Literal["listwise", "squared-hinge", "wmw"]
MARGIN = 1.0
"""Of the squared hinge: a right candidate should be e times as likely as a wrong one."""
WIDTH = 0.5
"""Of the sigmoid with which the Wilcoxon-Mann-Whitney loss counts pairs in the wrong order."""


def listwise(scores: Floats, right: Bools) -> tuple[float, Floats]:
    """The mean negative log-likelihood of the right candidates, among all of them."""
    odds, wanted = np.exp(scores), right / np.count_nonzero(right)
    total = odds.sum()
    return math.log(total) - float((scores * wanted).sum()), odds / total - wanted


def squared_hinge(scores: Floats, right: Bools) -> tuple[float, Floats]:
    """The mean of max(0, wrong − right + margin)² over pairs of a wrong and a right candidate."""
    excess = np.maximum(_gaps(scores, right) + MARGIN, 0)
    return (excess**2).mean(), _by_candidate(2 * excess, right)


def wmw(scores: Floats, right: Bools) -> tuple[float, Floats]:
    """The mean of 1 / (1 + exp((right − wrong) / width)) over such pairs: a smooth 1 − AUC."""
    wrong = 1 / (1 + np.exp(-_gaps(scores, right) / WIDTH))
    return wrong.mean(), _by_candidate(wrong * (1 - wrong) / WIDTH, right)


def _gaps(scores: Floats, right: Bools) -> Floats:
    return np.subtract.outer(scores[~right], scores[right])


def _by_candidate(slopes: Floats, right: Bools) -> Floats:
    gradient = np.empty(len(right))
    gradient[~right], gradient[right] = slopes.sum(axis=1), -slopes.sum(axis=0)
    return gradient / slopes.size


LOSSES: dict[Loss, Callable[[Floats, Bools], tuple[float, Floats]]] = {
    "listwise": listwise,
    "squared-hinge": squared_hinge,
    "wmw": wmw,
}

"""The shortlist that a learned method ranks. Training and use share it, or the model would meet strangers."""

from typing import Literal

import numpy as np

from graphdb_app.algorithms.links.history import LASTING, RECENT, History
from graphdb_app.algorithms.links.pairs import Pairs, Rules, Score, best_allowed
from graphdb_app.algorithms.links.push import transitions, walks_from
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import with_values

Reach = Literal["walk", "two-hop"]
SHORTLIST = 150
ACTIVE_SHARE = 0.3
RESTART = 0.2
EFFORT = 3000


class Candidates:
    """Those whom a restart walk over recent ties reaches most, then those who lately made the most new ties.

    The cost for a person is bounded, whatever the size of the graph. `two-hop` is the choice of Backstrom
    and Leskovec instead: all contacts of contacts, and no one else.
    """

    def __init__(self, history: History, size: int = SHORTLIST, reach: Reach = "walk") -> None:
        self.size, self.reach = size, reach
        self.steps = transitions(with_values(history.ties, history.spread(closeness(history))))
        self.active = most_active(history)

    def __call__(self, sources: Ints, rules: Rules) -> Pairs:
        if self.reach == "two-hop":
            return best_allowed(self.steps[sources] @ self.steps, sources, rules, len(self.active))
        return shortlists(
            walks_from(self.steps, RESTART, EFFORT, sources), self.active, sources, rules, self.size
        )


def closeness(history: History) -> Floats:
    """How strongly each pair draws the walk."""
    return np.sqrt(history.contact(LASTING))


def most_active(history: History) -> Ints:
    """Everyone, those who lately made the most new ties first."""
    return np.argsort(-history.by_node(history.newness(RECENT)), kind="stable").astype(np.int32)


def shortlists(walks: Pairs, active: Ints, sources: Ints, rules: Rules, size: int) -> Pairs:
    # Where few may be suggested, each source would search the whole order for them.
    if 2 * np.count_nonzero(rules.open) < len(rules.open):
        active = active[rules.open[active]]
    extras = int(size * ACTIVE_SHARE)
    return best_allowed(walks, sources, rules, size - extras, active, extras)


def best_shortlisted(candidates: Candidates, score: Score, sources: Ints, rules: Rules, top: int) -> Pairs:
    pairs = candidates(sources, rules)
    return best_allowed(with_values(pairs, score(sources, pairs)), sources, rules, top)

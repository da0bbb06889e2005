"""What the ranker knows of a pair: the paths between them, how active each has been, and what they share."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.links.candidates import closeness, most_active, shortlists
from graphdb_app.algorithms.links.history import LASTING, LATEST, RECENT, History, alike, fading
from graphdb_app.algorithms.links.occasions import occasions
from graphdb_app.algorithms.links.pairs import Pairs, Rules, look_up, positions
from graphdb_app.algorithms.links.paths import Paths
from graphdb_app.algorithms.links.srw import Columns, walk_steps
from graphdb_app.algorithms.links.twin_walks import TwinWalks, Walked
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import transitions, with_values

OWN = ("contacts", "idle", "tenure", "recent new ties", "lasting new ties")
"""The features of a person that are also given for the source."""


class PairFeatures:
    """Names start with the kind of fact that a feature stands for, as in `shared: 2 steps, plain`.

    No value is negative. The names are the same for every graph, so a feature that a graph lacks is constant.
    It holds only arrays, and describing a person's candidates reads only those of their neighbourhood.
    """

    def __init__(self, history: History, columns: Columns, walk_weights: Mapping[str, float]) -> None:
        self.walks = TwinWalks(history, walk_steps(history, columns, walk_weights, "exponential").data)
        self.active = most_active(history)
        self.occasions = dict(occasions(history))
        self.team, self.role = history.codes("team"), history.codes("role")
        self.team_shares = _team_shares(history, self.team)
        self.ties = with_values(history.ties, np.ones(len(history.far), bool))
        self.totals: dict[str, Floats] = {}
        self.paths = Paths(history, chain([np.ones(history.pairs, np.float32)], self._balanced(history)))
        self.weightings = ["plain", *self.totals]
        of_people = _of_people(history)
        self.personal = list(of_people)
        self.people = np.array(list(of_people.values()), np.float32).T.copy()
        """A row of the `personal` features for each node, so that one read from memory brings them all."""

    def _balanced(self, history: History) -> Iterator[Floats]:
        """Each weighting over the root of both ends' totals, which are kept."""
        for name, weights in _weightings(history):
            self.totals[name] = (history.by_node(weights) + 1).astype(np.float32)
            yield weights * _of_both_ends(history, self.totals[name] ** -0.5)

    def shortlisted(self, sources: Ints, rules: Rules, size: int) -> tuple[Pairs, list[str], Floats]:
        """Each source's candidates, the names of the features, and a row of values for each feature."""
        walks = self.walks(sources)
        pairs = shortlists(walks.plain, self.active, sources, rules, size)
        return pairs, *self._table(sources, pairs, walks)

    def of(self, sources: Ints, pairs: Pairs) -> Floats:
        return self._table(sources, pairs, self.walks(sources))[1]

    def _table(self, sources: Ints, pairs: Pairs, walks: Walked) -> tuple[list[str], Floats]:
        features = dict(self._each(sources, pairs, walks))
        return list(features), np.array(list(features.values()), np.float32)

    def _each(self, sources: Ints, pairs: Pairs, walks: Walked) -> Iterator[tuple[str, Floats]]:
        counts, target = np.diff(pairs.indptr), pairs.indices.astype(np.intp)

        def own(values: Any) -> Any:
            return np.repeat(values[sources], counts)

        theirs = dict(zip(self.personal, self.people.take(target, axis=0).T, strict=True))
        ours = {name: own(self.people[:, self.personal.index(name)]) for name in OWN}
        paths = self.paths.between(sources, pairs)
        # Turns the live paths into the chance that a walker from the source takes one.
        walked = np.sqrt(self.totals["live"][target] / own(self.totals["live"]))
        for steps, by_weighting in enumerate(paths, 2):
            for name, values in zip(self.weightings, by_weighting, strict=True):
                yield f"shared: {steps} steps, {name}", values
            yield f"shared: {steps} steps, walked", by_weighting[self.weightings.index("live")] * walked
        yield "shared: overlap", paths[0, 0] / np.sqrt((ours["contacts"] + 1) * (theirs["contacts"] + 1))
        at = positions(walks.plain, pairs)
        yield "shared: restart walk", (plain := walks.plain.data[at] * (at >= 0))
        yield "shared: restart walk back", plain / self.totals["lasting"][target]
        yield "shared: supervised walk", walks.learned[at] * (at >= 0)
        for name, each in self.occasions.items():
            yield f"shared: same {name}", (together := each.together(sources, pairs))
            yield f"shared: same {name}, as a share", together / np.sqrt(own(each.total) * each.total[target])
        for name, values in theirs.items():
            yield f"{'known' if name in ('contacts', 'tenure', 'clustering') else 'active'}: {name}", values
        for name, values in ours.items():
            yield f"own: {name}", values
        source, team = np.repeat(sources, counts), self.team[target]
        yield "team: same", alike(self.team, source, target).astype(np.float32)
        in_team = sparse.csr_array(
            (pairs.data, team + 1, pairs.indptr), (len(sources), self.team_shares.shape[1])
        )
        yield "team: share of contact", look_up(self.team_shares[sources], in_team)
        yield "role: same", alike(self.role, source, target).astype(np.float32)
        yield "reply: has been in touch", look_up(self.ties[sources], pairs)


def _weightings(history: History) -> Iterator[tuple[str, Floats]]:
    yield "equal", np.ones(history.pairs, np.float32)
    yield "lasting", (lasting := closeness(history))
    yield "recent", np.log1p(history.contact(RECENT))
    yield "live", fading(history.last_age, LASTING / 2)
    yield "young", history.newness(LASTING)
    yield "newest", history.newness(LATEST)
    embedded = (1 + history.shared) * _of_both_ends(history, np.maximum(history.degree, 1) ** -0.5)
    yield "embedded", 10 * embedded * lasting


def _of_both_ends(history: History, values: Floats) -> Floats:
    """For each pair, the product of its two ends' values."""
    values = values.astype(np.float32)
    return np.asarray(values.take(history.low) * values.take(history.high))


def _of_people(history: History) -> Mapping[str, Floats]:
    degree = history.degree.astype(float)
    new = {
        name: history.by_node(history.newness(half_life))
        for name, half_life in {
            "newest": LATEST / 4,
            "latest": LATEST,
            "recent": RECENT,
            "lasting": LASTING,
        }.items()
    }
    return {
        "contacts": degree,
        "tenure": 1 - history.least_by_node(1 - history.first_age),
        "clustering": history.by_node(history.shared) / np.maximum(degree * (degree - 1), 1),
        "idle": history.least_by_node(history.last_age),
        "since a new tie": history.least_by_node(history.first_age),
        **{f"{name} new ties": values for name, values in new.items()},
        "trend": new["recent"] / (new["lasting"] + 0.5),
        "latest contacts": history.by_node(fading(history.last_age, LATEST)),
        "lasting contacts": history.by_node(fading(history.last_age, LASTING)),
        "recent events": history.by_node(history.contact(RECENT)),
        "events per tie": history.by_node(history.contact(LASTING)) / (new["lasting"] + 0.5),
    }


def _team_shares(history: History, team: Ints) -> Pairs:
    """The share of each person's contact that goes to each team. Column 0, for no team, is empty."""
    contact = history.spread(closeness(history)) * (team >= 0)[history.far]
    shape = (history.size, team.max(initial=-1) + 2)
    shares = sparse.csr_array((contact, (team + 1)[history.far], history.ties.indptr.copy()), shape)
    shares.sum_duplicates()
    shares.eliminate_zeros()
    return transitions(shares)

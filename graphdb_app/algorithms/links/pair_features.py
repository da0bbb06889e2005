"""What the ranker knows of a pair: the paths between them, how active each has been, and what they share."""

from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np
from scipy import sparse

from graphdb_app.algorithms.links.candidates import Candidates
from graphdb_app.algorithms.links.history import LASTING, LATEST, RECENT, History, alike, fading
from graphdb_app.algorithms.links.occasions import occasions
from graphdb_app.algorithms.links.pairs import Pairs, look_up
from graphdb_app.algorithms.links.paths import Paths
from graphdb_app.algorithms.links.push import transitions, walks_from
from graphdb_app.algorithms.links.simple import RESTART
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import row_numbers, with_values

EFFORT = 3000
OWN = ("contacts", "idle", "tenure", "recent new ties", "lasting new ties")
"""The features of a person that are also given for the source."""


class PairFeatures:
    """Names start with the kind of fact that a feature stands for, as in `shared: 2 steps, plain`.

    No value is negative. The names are the same for every graph, so a feature that a graph lacks is constant.
    """

    def __init__(self, history: History, candidates: Candidates, learned_steps: Pairs) -> None:
        self.candidates, self.learned_steps = candidates, learned_steps
        self.occasions = dict(occasions(history))
        self.team, self.role = history.codes("team"), history.codes("role")
        self.team_shares = _team_shares(history, self.team)
        self.of_people = {name: values.astype(np.float32) for name, values in _of_people(history).items()}
        self.degree, self.ties = history.degree, with_values(history.ties, history.ties.data > 0)
        self.totals: dict[str, Floats] = {}
        self.paths = Paths(history, chain([history.ties.data], self._balanced(history)))
        self.weightings = ["plain", *self.totals]

    def _balanced(self, history: History) -> Iterator[Floats]:
        """Each weighting over the root of both ends' totals, which are kept."""
        for name, weights in _weightings(history):
            self.totals[name] = history.by_node(weights) + 1
            yield weights * _of_both_ends(history, self.totals[name] ** -0.5)

    def __call__(self, sources: Ints, pairs: Pairs, walks: Pairs) -> tuple[list[str], Floats]:
        """The names, and a row of values for each. `walks` are `candidates.walks(sources)`."""
        features = dict(self._each(sources, pairs, walks))
        return list(features), np.array(list(features.values()), np.float32)

    def _each(self, sources: Ints, pairs: Pairs, walks: Pairs) -> Iterator[tuple[str, Floats]]:
        source, target = sources[row_numbers(pairs)], pairs.indices
        paths = self.paths.between(sources, pairs)
        for steps, by_weighting in enumerate(paths, 2):
            for name, values in zip(self.weightings, by_weighting, strict=True):
                yield f"shared: {steps} steps, {name}", values
            # The same paths as the chance that a walker from the source takes one.
            total = self.totals["live"]
            yield (
                f"shared: {steps} steps, walked",
                by_weighting[self.weightings.index("live")] * np.sqrt(total[target] / total[source]),
            )
        degree = self.degree
        yield "shared: overlap", paths[0, 0] / np.sqrt((degree[source] + 1.0) * (degree[target] + 1.0))
        walked = look_up(walks, pairs)
        yield "shared: restart walk", walked
        yield "shared: restart walk back", walked / self.totals["lasting"][target]
        learned = walks_from(self.learned_steps, RESTART, EFFORT, sources)
        yield "shared: supervised walk", look_up(learned, pairs)
        for name, (took_part, brought, total) in self.occasions.items():
            together = look_up(took_part[sources] @ brought, pairs)
            yield f"shared: same {name}", together
            yield f"shared: same {name}, as a share", together / np.sqrt(total[source] * total[target])
        for name, values in self.of_people.items():
            yield (
                f"{'known' if name in ('contacts', 'tenure', 'clustering') else 'active'}: {name}",
                values[target],
            )
        for name in OWN:
            yield f"own: {name}", self.of_people[name][source]
        yield "team: same", alike(self.team, source, target).astype(float)
        in_team = sparse.csr_array(
            (pairs.data, self.team[target] + 1, pairs.indptr), (len(sources), self.team_shares.shape[1])
        )
        yield "team: share of contact", look_up(self.team_shares[sources], in_team)
        yield "role: same", alike(self.role, source, target).astype(float)
        yield "reply: has been in touch", look_up(self.ties[sources], pairs)


def _weightings(history: History) -> Iterator[tuple[str, Floats]]:
    yield "equal", history.ties.data
    yield "lasting", (lasting := np.sqrt(history.contact(LASTING)))
    yield "recent", np.log1p(history.contact(RECENT))
    yield "live", fading(history.last_age, LASTING / 2)
    yield "young", history.newness(LASTING)
    yield "newest", history.newness(LATEST)
    embedded = (1 + history.shared) * _of_both_ends(history, np.maximum(history.degree, 1) ** -0.5)
    yield "embedded", 10 * embedded * lasting


def _of_both_ends(history: History, values: Floats) -> Floats:
    """For each tie, the product of its two ends' values."""
    values = values.astype(np.float32)
    return np.asarray(np.repeat(values, history.degree) * values[history.far])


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
    contact = np.sqrt(history.contact(LASTING)) * (team >= 0)[history.far]
    shape = (history.size, team.max(initial=-1) + 2)
    shares = sparse.csr_array((contact, (team + 1)[history.far], history.ties.indptr.copy()), shape)
    shares.sum_duplicates()
    shares.eliminate_zeros()
    return transitions(shares)

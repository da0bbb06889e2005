"""Training Decagon: each epoch hides some ties from the encoder, and asks the decoder to find them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphdb_app.algorithms.links.history import fading
from graphdb_app.algorithms.neural import features, runtime, training
from graphdb_app.algorithms.neural.decagon import Decagon, Inboxes, by_relation
from graphdb_app.algorithms.neural.options import Schedule
from graphdb_app.algorithms.neural.relational import Triples
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.models import Model
from graphdb_app.graph.core import Graph

HIDDEN, MOST_HIDDEN = 0.2, 32_768
"""The share of the ties that an epoch hides, and the most."""
HELD_OUT, FEWEST_HELD_OUT, MOST_HELD_OUT = 0.1, 5, 2000
"""The ties that are never trained on, and say when to stop."""
NEGATIVES = 128
FLOOR = 0.05
"""Added to each tie's chance of being an example, or a small graph would be learned from its last few ties."""


@dataclass(frozen=True)
class Question:
    """Ties to find, from either end, in the order of their relations."""

    counts: list[int]
    relation: Tensor
    near: Tensor
    far: Tensor
    wrong: list[tuple[Tensor, Tensor, Tensor]]
    """For each label: the rows whose far end has it, nodes to try in its place, and which of those are true too."""
    rival_counts: list[int]
    rival: Tensor
    rivalled: Tensor
    """Relations that some of the pairs could have but do not, and the rows of those pairs."""


class Examiner:
    """Samples the negatives. A tie that is known is never one."""

    def __init__(
        self, triples: Triples, inboxes: Inboxes, random: np.random.Generator, place: torch.device
    ) -> None:
        self.triples, self.random, self.place = triples, random, place
        self.inbox, self.senders = inboxes.of_end, inboxes.senders.tocsc()
        self.labels = triples.labels.codes
        self.nodes = [np.flatnonzero(self.labels == code) for code in np.unique(self.labels)]
        forward = triples.relations[triples.relations["forward"]]
        alike = forward.groupby(["near", "far"]).ngroup().to_numpy()
        self.by_ends, sizes = np.argsort(alike, kind="stable"), np.bincount(alike)
        self.first, self.rivals = (np.cumsum(sizes) - sizes)[alike], sizes[alike]

    def ask(self, chosen: Ints, known: Bools) -> Question:
        triples, count = self.triples, len(self.triples.relations)
        ends = np.append(chosen, chosen + len(triples))
        ends = ends[np.argsort(triples.both_ways[0][ends], kind="stable")]
        relation, near, far = (each[ends] for each in triples.both_ways)
        wrong = []
        for nodes in self.nodes:
            if len(rows := np.flatnonzero(self.labels[far] == self.labels[nodes[0]])):
                tried = self.random.choice(nodes, min(NEGATIVES, len(nodes)), replace=False)
                tied = self.senders[:, tried]
                tied.data = known[tied.data % len(triples)]
                true = tied.tocsr()[self.inbox[ends[rows]]].toarray() | (near[rows, None] == tried)
                wrong.append((self._on(rows), self._on(tried), self._on(true)))
        rows = np.flatnonzero(ends < len(triples))
        rival = self.by_ends[self.first[relation[rows]] + self.random.integers(self.rivals[relation[rows]])]
        false = np.flatnonzero(~triples.holds(rival, near[rows], far[rows]))
        false = false[np.argsort(rival[false], kind="stable")]
        return Question(
            np.bincount(relation, minlength=count).tolist(),
            self._on(relation),
            self._on(near),
            self._on(far),
            wrong,
            np.bincount(rival[false], minlength=count).tolist(),
            self._on(rival[false]),
            self._on(rows[false]),
        )

    def _on(self, values: Ints | Bools) -> Tensor:
        return torch.as_tensor(values, device=self.place)


def loss(z: Tensor, decoded: tuple[Tensor, Tensor], asked: Question) -> Tensor:
    """Cross-entropy of each tie against wrong far ends, and against a wrong relation between the same two.

    The second is what makes the scores of two types comparable: will this pair get on, or fall out?
    """
    matrices, bias = decoded
    near, far = z.index_select(0, asked.near), z.index_select(0, asked.far)
    queries = by_relation(near, asked.counts, matrices)
    right, total = (queries * far).sum(dim=1), z.new_zeros(())
    for rows, tried, true in asked.wrong:
        scores = (queries.index_select(0, rows) @ z.index_select(0, tried).T).masked_fill(true, -1e4)
        total = total + functional.softplus(scores.logsumexp(dim=1) - right.index_select(0, rows)).sum()
    if len(rows := asked.rivalled):
        rivals = by_relation(near.index_select(0, rows), asked.rival_counts, matrices)
        wrong = (rivals * far.index_select(0, rows)).sum(dim=1) + bias.index_select(0, asked.rival)
        own = (right + bias.index_select(0, asked.relation)).index_select(0, rows)
        total = total + 2 * functional.softplus(wrong - own).sum()
    return total / len(near)


def fit(
    graph: Graph,
    triples: Triples,
    shape: tuple[int, int, float],
    half_life: float,
    schedule: Schedule,
    device: str,
    seed: int,
) -> Model:
    """The `vectors` of the nodes, and the `matrices` and `bias` of the relations.

    `shape` is the width, the number of layers and the dropout. Ties count for half with every `half_life` of
    their age, as messages and as examples, since the next ties are most like the latest.
    """
    random, count = np.random.default_rng(seed), len(triples)
    strength, age = triples.strength_and_age(graph, half_life)
    first_of_bond = np.unique(triples.bond, return_index=True)[1][triples.bond]

    def drawn(among: Bools, number: int) -> Ints:
        """About that many, each with its mirror image. Without replacement, by the Gumbel trick."""
        luck = np.where(among, random.gumbel(size=count) + np.log(fading(age, half_life) + FLOOR), -np.inf)
        luck = luck[first_of_bond]
        return np.flatnonzero(luck >= np.partition(luck, -number)[-number]) if number else np.empty(0, int)

    def without(heard: Bools, hidden: Ints) -> Floats:
        return np.asarray(heard & (np.bincount(hidden, minlength=count) == 0), float)

    everything = np.ones(count, bool)
    held = min(int(HELD_OUT * count), MOST_HELD_OUT)
    held_out = drawn(everything, held if held >= FEWEST_HELD_OUT else 0)
    taught = without(everything, held_out) > 0
    with runtime.session(device, seed) as place:
        encoding = features.fit(graph, structure="none")
        x, inboxes = Sparse(encoding.apply(graph), place), Inboxes(triples, strength, place)
        network = Decagon(triples, encoding.width, *shape).to(place)
        examiner = Examiner(triples, inboxes, random, place)

        def lesson() -> list[Tensor]:
            hidden = drawn(taught, min(1 + int(HIDDEN * taught.sum()), MOST_HIDDEN))
            z = network(x, inboxes, without(taught, hidden))
            return [loss(z, network.decoder(), examiner.ask(hidden, taught))]

        test = examiner.ask(held_out, everything)

        def score() -> float:
            return -loss(network(x, inboxes, taught), network.decoder(), test).item()

        trained = training.train(
            network, lesson, score if len(held_out) else None, schedule, "Training Decagon"
        )
        with torch.no_grad():
            learned = network(x, inboxes, everything), *network.decoder()
    arrays = dict(zip(("vectors", "matrices", "bias"), (each.cpu().numpy() for each in learned), strict=True))
    return {**arrays, "epochs": np.array([trained.best_epoch, trained.epochs])}

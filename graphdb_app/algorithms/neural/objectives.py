"""What a network can learn without any known class. Each objective draws examples, and has a loss for a batch."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from graphdb_app.algorithms.embeddings.walks import END, Walks
from graphdb_app.algorithms.neural import training
from graphdb_app.algorithms.neural.encoders import Encoder
from graphdb_app.algorithms.neural.options import Options
from graphdb_app.algorithms.neural.sampling import Batch, Source
from graphdb_app.algorithms.neural.sparse import Projection, Sparse
from graphdb_app.base.arrays import Ints
from graphdb_app.base.matrices import row_numbers

MOST_EXAMPLES = 20_000
"""In a step on the whole graph."""
NEGATIVES = 128
WINDOW = 3
SHARPNESS = 5.0
MASKED = 0.15


class Examples:
    """Draws nodes, edges and walks from the ties that training may see."""

    def __init__(self, ties: sparse.csr_array, source: Source, directed: bool) -> None:
        self.random, self.ties = source.random, ties
        self._edges = np.column_stack([row_numbers(ties), ties.indices])
        self._edges = self._edges if directed else self._edges[self._edges[:, 0] < self._edges[:, 1]]
        self._walks: Walks | None = None
        # A batch of clusters holds only the few examples that happen to lie in it.
        self.count = max(MOST_EXAMPLES, len(source.ties)) if source.sampler == "clusters" else MOST_EXAMPLES

    def _some(self, rows: Ints) -> Ints:
        return rows if len(rows) <= self.count else rows[self.random.integers(len(rows), size=self.count)]

    def nodes(self) -> Ints:
        return self._some(np.arange(self.ties.shape[0]))[:, None]

    def edges(self) -> Ints:
        return self._some(self._edges)

    def walks(self, steps: int) -> Ints:
        """A walk that meets a dead end stays there."""
        self._walks = self._walks or Walks.on(self.ties, 1, steps + 1, 0)
        key = self.random.integers(2**63, dtype=np.uint64)
        walks = replace(self._walks, origins=self._some(self._walks.origins), key=key)[:]
        last = np.minimum(np.arange(steps + 1), (walks != END).sum(axis=1, keepdims=True) - 1)
        return np.take_along_axis(walks, last, axis=1)


class Objective(nn.Module):
    """`objective(batch)` gives the nodes' vectors."""

    foresees_ties = True
    """Whether hidden ties can tell when to stop."""
    keeps_lengths = False
    """Whether its vectors' dot products mean something as they are."""

    def __init__(self, options: Options, inputs: int, dim: int, edge_inputs: int) -> None:
        super().__init__()
        self.options, self.inputs, self.dim, self.edge_inputs = options, inputs, dim, edge_inputs
        self.build()

    def build(self) -> None:
        self.encoder: nn.Module = Encoder(self.options, self.inputs, self.dim, self.edge_inputs)

    def forward(self, batch: Batch) -> Tensor:
        vectors: Tensor = self.encoder(batch.x, batch.ties, batch.groups)
        return vectors

    def examples(self, drawn: Examples) -> Ints:
        return drawn.edges()

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def learn(
        self, source: Source, drawn: Examples, hidden: Ints | None = None, epochs: int = 0
    ) -> training.Trained:
        """`hidden` holds pairs that are tied and then as many that are not; their AUC is the score."""

        def auc() -> float:
            tied, apart = _dots(*_rows(self(pairs), pairs.rows)).chunk(2)
            return torch.searchsorted(apart.sort().values, tied).float().mean().item() / len(apart)

        def losses() -> Iterator[Tensor]:
            return map(self.loss, source.epoch(self.examples(drawn)))

        if hidden is not None:
            pairs = source.fixed(hidden)
        schedule = replace(self.options, epochs=epochs or self.options.epochs)
        return training.train(
            self, losses, None if hidden is None else auc, schedule, "Training on the graph"
        )


def _rows(vectors: Tensor, rows: Tensor) -> list[Tensor]:
    """Unlike plain indexing, this sums its gradients in the same order every time."""
    return [vectors.index_select(0, column) for column in rows.T]


def _dots(one: Tensor, other: Tensor) -> Tensor:
    return (one * other).sum(dim=1)


def _any_rows(vectors: Tensor, count: int) -> Tensor:
    return vectors.index_select(0, torch.randint(len(vectors), (count,), device=vectors.device))


def _told_apart(right: Tensor, wrong: Tensor) -> Tensor:
    """-log sigmoid(right) - log sigmoid(-wrong)."""
    return functional.softplus(-right).mean() + functional.softplus(wrong).mean()


class RandomWalks(Objective):
    """Nodes that short walks join come close, and random pairs do not (Hamilton, Ying and Leskovec, NIPS 2017)."""

    def forward(self, batch: Batch) -> Tensor:
        return functional.normalize(super().forward(batch))

    def examples(self, drawn: Examples) -> Ints:
        walks = drawn.walks(WINDOW)
        ends = walks[np.arange(len(walks)), drawn.random.integers(1, WINDOW + 1, len(walks))]
        return np.column_stack([walks[:, 0], ends])

    def loss(self, batch: Batch) -> Tensor:
        vectors = self(batch)
        start, end = _rows(vectors, batch.rows)
        right, wrong = _dots(start, end), start @ _any_rows(vectors, NEGATIVES).T
        return (
            (SHARPNESS * (torch.cat([right[:, None], wrong], dim=1) - right[:, None])).logsumexp(dim=1).mean()
        )


class Autoencoder(Objective):
    """GAE (Kipf and Welling 2016): a tie has the probability sigmoid(z_u·z_v)."""

    keeps_lengths = True

    def loss(self, batch: Batch) -> Tensor:
        return self.reconstruction(self(batch), batch)

    def reconstruction(self, vectors: Tensor, batch: Batch) -> Tensor:
        # The pairs without a tie are those of two samples of nodes, which one product of matrices scores.
        wrong = _any_rows(vectors, 4 * NEGATIVES) @ _any_rows(vectors, NEGATIVES).T
        return _told_apart(_dots(*_rows(vectors, batch.rows)), wrong)


class VariationalAutoencoder(Autoencoder):
    """VGAE, from the same paper: each vector is drawn from a Gaussian, which is pulled towards the standard one."""

    def build(self) -> None:
        self.encoder = Encoder(self.options, self.inputs, 2 * self.dim, self.edge_inputs)

    def forward(self, batch: Batch) -> Tensor:
        return super().forward(batch)[:, : self.dim]

    def loss(self, batch: Batch) -> Tensor:
        mean, log_spread = super().forward(batch).chunk(2, dim=1)
        log_spread = log_spread.clamp(max=10) - math.log(self.dim) / 2  # the noise starts at a length of 1
        spread = log_spread.exp()
        divergence = (mean**2 + spread**2 - 1 - 2 * log_spread).sum(dim=1).mean() / 2
        drawn = mean + spread * torch.randn_like(mean)
        return self.reconstruction(drawn, batch) + divergence / len(batch.nodes)


class Infomax(Objective):
    """DGI (Veličković et al., ICLR 2019): tell the graph's nodes from those of one with its features shuffled."""

    foresees_ties = False

    def build(self) -> None:
        super().build()
        self.activation, self.judge = nn.PReLU(self.dim), Projection(self.dim, self.dim, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        vectors: Tensor = self.activation(super().forward(batch))
        return vectors

    def examples(self, drawn: Examples) -> Ints:
        return drawn.nodes()

    def loss(self, batch: Batch) -> Tensor:
        real, fake = self(batch), self(replace(batch, x=batch.x[torch.randperm(len(batch.x)).numpy()]))
        summary = self.judge(real.mean(dim=0).sigmoid())
        return _told_apart(real @ summary, fake @ summary)


class DeepAutoencoder(Objective):
    """SDNE (Wang, Cui and Zhu, KDD 2016): a perceptron squeezes a node's row of ties, and another restores it.

    The error on the row's ones, which are the batch's edges, counts as much as that on its zeros, which are
    sampled. Tied nodes are also drawn together.
    """

    FIRST_ORDER = 0.1
    foresees_ties = False

    def build(self) -> None:
        hidden = self.options.hidden
        self.encoder = nn.Sequential(
            Projection(self.inputs, hidden), nn.Tanh(), nn.Linear(hidden, self.dim), nn.Tanh()
        )
        self.decoder = nn.Sequential(nn.Linear(self.dim, hidden), nn.Tanh())
        self.restored = Projection(self.inputs, hidden, bias=False)
        self.columns: Ints = np.empty(0, int)
        """Each node's column in the rows."""

    def forward(self, batch: Batch) -> Tensor:
        vectors: Tensor = self.encoder(batch.x)
        return vectors

    def loss(self, batch: Batch) -> Tensor:
        vectors = self(batch)
        states = self.decoder(vectors)
        own = torch.as_tensor(self.columns[batch.nodes], device=states.device)
        columns = self.restored.weight.index_select(0, own)
        ends = zip(_rows(states, batch.rows), _rows(columns, batch.rows)[::-1], strict=True)
        ones = torch.cat([_dots(state, column) for state, column in ends]).sigmoid()
        zeros = (states @ _any_rows(columns, NEGATIVES).T).sigmoid()
        one, other = _rows(vectors, batch.rows)
        error: Tensor = (1 - ones).square().mean() + zeros.square().mean()
        return error + self.FIRST_ORDER * functional.mse_loss(one, other)


class AttributeMasking(Objective):
    """Hu et al., ICLR 2020: hide some nodes' features, and guess them. A fixed random sketch stands for them."""

    def build(self) -> None:
        super().build()
        self.guess = nn.Sequential(nn.ReLU(), nn.Linear(self.dim, 128))
        self.sketch = nn.Buffer(torch.randn(self.inputs, 128), persistent=False)

    def examples(self, drawn: Examples) -> Ints:
        nodes = drawn.nodes()
        return drawn.random.permutation(nodes)[: math.ceil(MASKED * len(nodes))]

    def loss(self, batch: Batch) -> Tensor:
        x: Sparse = batch.x
        shown = torch.ones(len(x), device=x.values.device).index_fill(0, batch.rows[:, 0], 0)
        masked = x.with_values(x.values * shown.repeat_interleave(x.starts.diff(), output_size=len(x.values)))
        [states], [truth] = (
            _rows(self(replace(batch, x=masked)), batch.rows),
            _rows(x @ self.sketch, batch.rows),
        )
        return 1 - functional.cosine_similarity(self.guess(states), truth).mean()


class ContextPrediction(Objective):
    """Hu et al., ICLR 2020: tell a node's context, as a second network sums it up, from other nodes' contexts.

    The context is where a walk from the node is at the rim of what the encoder sees, and one step beyond.
    """

    def build(self) -> None:
        super().build()
        self.surroundings = Encoder(self.options, self.inputs, self.dim, self.edge_inputs)

    def examples(self, drawn: Examples) -> Ints:
        return drawn.walks(self.options.layers + 1)[:, [0, -2, -1]]

    def loss(self, batch: Batch) -> Tensor:
        [centre] = _rows(self(batch), batch.rows[:, :1])
        rim, beyond = _rows(self.surroundings(batch.x, batch.ties, batch.groups), batch.rows[:, 1:])
        context = (rim + beyond) / 2
        return _told_apart(_dots(centre, context), centre @ _any_rows(context, NEGATIVES).T)


OBJECTIVES: dict[str, type[Objective]] = {
    "walks": RandomWalks,
    "gae": Autoencoder,
    "vgae": VariationalAutoencoder,
    "dgi": Infomax,
    "sdne": DeepAutoencoder,
    "mask": AttributeMasking,
    "context": ContextPrediction,
}

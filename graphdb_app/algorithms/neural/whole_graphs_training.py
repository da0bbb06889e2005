"""Training a network on whole graphs: to classify them, or to tell them apart."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from graphdb_app.algorithms.neural import runtime, training
from graphdb_app.algorithms.neural.readout import Batch, Reader
from graphdb_app.algorithms.neural.sparse import Sparse
from graphdb_app.algorithms.neural.ties import Ties
from graphdb_app.algorithms.neural.whole_graphs import Collection, Options
from graphdb_app.base.arrays import Floats, Ints

Batches = Callable[[Ints], Iterator[tuple[Ints, Batch]]]


def probabilities(
    graphs: Collection, classes: Ints, taught: Ints, checked: Ints, options: Options, seed: int
) -> Floats:
    """Of each class for every graph, learned from those `taught`, at the epoch that suits those `checked` best."""
    random = np.random.default_rng(seed)
    with runtime.session(options.device, seed) as place:
        reader, batches = _prepared(graphs, int(classes.max()) + 1, options, place)
        truth, held_out = torch.tensor(classes, device=place), list(batches(checked))

        def losses() -> Iterator[Tensor]:
            for chosen, batch in batches(random.permutation(taught)):
                logits, _, penalty = reader(batch)
                yield functional.cross_entropy(logits, truth[chosen]) + penalty

        def score() -> float:
            return -functional.cross_entropy(_read(reader, held_out), truth[checked]).item()

        training.train(reader, losses, score, options, "Training")
        return np.asarray(_read(reader, batches(np.arange(len(graphs)))).softmax(dim=1).cpu().numpy(), float)


def vectors(graphs: Collection, dim: int, options: Options, seed: int) -> Floats:
    """InfoGraph (Sun, Hoffmann, Verma and Tang, ICLR 2020): a graph's vector must tell its own nodes from others'."""
    random = np.random.default_rng(seed)
    with runtime.session(options.device, seed) as place:
        reader, batches = _prepared(graphs, dim, options, place)
        local = nn.Sequential(nn.ReLU(), nn.Linear(options.hidden, dim)).to(place)

        def losses() -> Iterator[Tensor]:
            for chosen, batch in batches(random.permutation(len(graphs))):
                wholes, nodes, penalty = reader(batch)
                scores = local(nodes) @ wholes.T * dim**-0.5
                own = functional.one_hot(batch.groups, len(chosen)).bool()
                apart = (functional.softplus(scores) * ~own).sum() / (~own).sum().clamp(min=1)
                yield functional.softplus(-scores[own]).mean() + apart + penalty

        training.train(nn.ModuleList([reader, local]), losses, None, options, "Training")
        return np.asarray(_read(reader, batches(np.arange(len(graphs)))).cpu().numpy())


def _prepared(
    graphs: Collection, outputs: int, options: Options, place: torch.device
) -> tuple[Reader, Batches]:
    ties = Ties.of(graphs.union, options, place, graphs.encoding.types)

    def batches(groups: Ints) -> Iterator[tuple[Ints, Batch]]:
        for chosen in np.array_split(groups, -(-len(groups) // options.batch)):
            nodes, position = graphs.nodes_of(chosen)
            x = Sparse(graphs.rows[nodes], place)
            yield chosen, Batch(x, ties.among(nodes), torch.as_tensor(position, device=place))

    return Reader(options, graphs.rows.shape[1], outputs, ties.edge_width).to(place), batches


def _read(reader: Reader, batches: Iterable[tuple[Ints, Batch]]) -> Tensor:
    with torch.no_grad():
        return torch.cat([reader(batch)[0] for _, batch in batches])

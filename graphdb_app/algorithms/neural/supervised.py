"""Training a network on the nodes whose classes are known, and classifying any graph's nodes with it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from graphdb_app.algorithms.classifiers.stacking import Known, as_rows
from graphdb_app.algorithms.classifiers.traits import CHECKED, GROUP
from graphdb_app.algorithms.neural import features, runtime, saving, training
from graphdb_app.algorithms.neural.encoders import Encoder
from graphdb_app.algorithms.neural.objectives import OBJECTIVES, Examples
from graphdb_app.algorithms.neural.options import ClassifyOptions
from graphdb_app.algorithms.neural.sampling import Batch, Source
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.models import Model
from graphdb_app.graph.core import Graph

KEPT_BACK, FEWEST_KEPT_BACK, MOST_KEPT_BACK = 0.2, 10, 2000
"""The known nodes that are kept from training, to tell when to stop. With too few, the loss tells."""
LOSS_WEIGHT = 0.1


class Classifier(nn.Module):
    def __init__(self, options: ClassifyOptions, inputs: int, classes: int, edge_inputs: int) -> None:
        super().__init__()
        headed = options.pretrain != "none"
        self.encoder = Encoder(options, inputs, options.hidden if headed else classes, edge_inputs)
        head = [nn.ReLU(), nn.Dropout(options.dropout), nn.Linear(options.hidden, classes)] if headed else []
        self.head = nn.Sequential(*head)

    def forward(self, batch: Batch) -> Tensor:
        logits: Tensor = self.head(self.encoder(batch.x, batch.ties, batch.groups))
        return logits


def fit(graph: Graph, known: Known, options: ClassifyOptions) -> Model:
    several, truth = sparse.issparse(known), as_rows(known).astype(np.float32)
    if GROUP in graph.nodes:  # a group with no known node is not seen at all
        seen = graph.nodes[GROUP].isin(graph.nodes[GROUP][np.diff(truth.indptr) > 0]).to_numpy()
        graph, truth = graph.with_nodes(seen), truth[seen]
    with runtime.session(options.device, options.seed) as device:
        encoding = features.fit(graph, options.properties, options.structure)
        source = Source(graph, encoding, options, device)
        source.require_memory(encoding.width, truth.shape[1])
        network = Classifier(options, encoding.width, truth.shape[1], source.ties.edge_width).to(device)
        if options.pretrain != "none" and graph.connected.any():
            teacher = OBJECTIVES[options.pretrain](
                options, encoding.width, options.hidden, source.ties.edge_width
            )
            teacher.encoder = network.encoder
            drawn = Examples(features.weights(graph), source, graph.directed)
            teacher.to(device).learn(source, drawn, epochs=options.pretrain_epochs)
        nodes = np.flatnonzero(np.diff(truth.indptr))
        given = CHECKED in graph.nodes
        kept_back = graph.nodes[CHECKED].to_numpy()[nodes] if given else _kept_back(source, nodes)

        def rows(of: Ints) -> Tensor:
            return torch.as_tensor(truth[of].toarray(), device=device)

        def logits(batch: Batch) -> Tensor:
            return torch.index_select(network(batch), 0, batch.rows[:, 0])

        def loss(said: Tensor, wanted: Tensor) -> Tensor:
            if several:
                return (
                    functional.binary_cross_entropy_with_logits(said, wanted, reduction="sum") / wanted.sum()
                )
            return functional.cross_entropy(said, wanted)

        def losses(taught: Ints) -> Iterator[Tensor]:
            for batch in source.epoch(taught[:, None]):
                yield loss(logits(batch), rows(taught[batch.examples]))

        def score() -> float:
            """The loss alone would stop too soon, as it punishes sureness that calibration mends anyway."""
            said = logits(exam)
            right = answers.gather(1, said.argmax(dim=1, keepdim=True)).mean()
            return (right - LOSS_WEIGHT * loss(said, answers)).item()

        if kept_back.any():
            tested = source.random.permutation(nodes[kept_back])[:MOST_KEPT_BACK]
            exam, answers = source.fixed(tested[:, None]), rows(tested)
        judge = score if kept_back.any() else None
        trained = training.train(network, lambda: losses(nodes[~kept_back]), judge, options, "Training")
        if not given and kept_back.mean() > KEPT_BACK / 2:  # too many to waste
            more = replace(options, epochs=1 + trained.best_epoch // 2, rate=options.rate / 2)
            training.train(network, lambda: losses(nodes), None, more, "Training on all that is known")
        return {
            **saving.packed(network, encoding, trained),
            "classes": np.array(truth.shape[1]),
            "several": np.array(several),
        }


def probabilities(model: Model, graph: Graph, options: ClassifyOptions) -> Floats:
    with runtime.session(options.device, options.seed) as device:
        encoding, classes = saving.encoding_of(model), int(model["classes"])
        source = Source(graph, encoding, options, device)
        source.require_memory(encoding.width, classes)
        network = Classifier(options, encoding.width, classes, source.ties.edge_width)
        saving.restore(network, model, device)
        logits = network(source.whole())
        return np.asarray((logits.sigmoid() if model["several"] else logits.softmax(dim=1)).cpu().numpy())


def _kept_back(source: Source, nodes: Ints) -> Bools:
    """Whole groups, if the graph has any, since the network is meant for groups that it has not seen."""
    units = np.arange(len(nodes)) if source.groups is None else source.groups[nodes]
    distinct = np.unique(units)
    share = min(KEPT_BACK, MOST_KEPT_BACK / len(nodes))
    count = max(round(share * len(distinct)), 1 if len(distinct) > 2 else 0)
    kept_back = np.isin(units, source.random.permutation(distinct)[:count])
    return kept_back if kept_back.sum() >= FEWEST_KEPT_BACK else np.zeros_like(kept_back)

"""The training loop of every neural method."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from graphdb_app.algorithms.neural.options import Schedule
from graphdb_app.base import progress
from graphdb_app.errors import ConvergenceError


@dataclass(frozen=True)
class Trained:
    epochs: int
    best_epoch: int
    score: float
    settled: bool
    """It stopped because the score did, not because the epochs ran out."""

    def __str__(self) -> str:
        advice = "" if self.settled else " It had not stopped improving: more --set epochs may help."
        return f"The network was best at epoch {self.best_epoch:,} of {self.epochs:,}.{advice}"


def train(
    module: nn.Module,
    losses: Callable[[], Iterable[Tensor]],
    score: Callable[[], float] | None,
    schedule: Schedule,
    description: str,
) -> Trained:
    """Adam with early stopping. The module is left in evaluation mode, with the weights of its best epoch.

    `losses()` is one epoch: it yields a loss per batch, and a step is taken before the next is asked for.
    `score()` judges the module on held-out data, higher being better. Without it, the lowest mean loss wins.
    """
    optimiser = torch.optim.Adam(module.parameters(), schedule.rate, weight_decay=schedule.decay, fused=True)
    best, best_epoch, weights = -math.inf, 0, {}
    with progress.step(description, schedule.epochs) as advance:
        for epoch in range(1, schedule.epochs + 1):
            module.train()
            total, batches = 0.0, 0
            for loss in losses():
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                total, batches = total + loss.item(), batches + 1
            module.eval()
            advance(1)
            if not batches:  # a sampler may find no example in what it drew
                continue
            with torch.no_grad():
                reached = score() if score else -total / batches
            if not math.isfinite(total + reached):
                raise ConvergenceError(
                    f"Training diverged in epoch {epoch}. Try a lower rate, such as --set rate={schedule.rate / 10:g}."
                )
            if reached > best:
                best, best_epoch = reached, epoch
                weights = {name: value.clone() for name, value in module.state_dict().items()}
            if epoch - best_epoch >= schedule.patience:
                break
    module.load_state_dict(weights or module.state_dict())
    return Trained(epoch, best_epoch, best, epoch - best_epoch >= schedule.patience)

"""The conditional logit (McFadden 1974): option i of a choice is picked with probability ∝ exp(w·xᵢ).

It is fitted towards prior weights, so the same model serves with no examples, with ten and with thousands.
"""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from graphdb_app.base.arrays import Bools, Floats
from graphdb_app.base.parallel import chunks
from graphdb_app.errors import ConvergenceError

MOST_STEPS = 100
TOLERANCE = 1e-10
"""Of the loss per choice that a further step is expected to save."""


@dataclass(frozen=True)
class Choices:
    features: Floats
    """Choice by option by feature."""
    offered: Bools
    """Choice by option: choices with fewer options are padded."""
    picked: Bools


def joined(parts: list[Choices]) -> Choices:
    return Choices(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))


def shares(logits: Floats, offered: Bools | bool = True) -> Floats:
    """The softmax along the last axis, over what is offered."""
    logits = np.where(offered, logits, -1e30)
    grown = np.exp(logits - logits.max(axis=-1, keepdims=True, initial=-1e30)) * offered
    return np.asarray(grown / np.maximum(grown.sum(axis=-1, keepdims=True), 1e-30))


def fit(choices: Choices, prior: Floats, penalty: float) -> Floats:
    """Minimise the negative log-likelihood plus penalty·|w − prior|²/2, by Newton's method."""
    usable = (choices.picked & choices.offered).any(axis=1)
    features, offered = choices.features[usable], choices.offered[usable]
    wanted = choices.picked[usable] & offered
    wanted = wanted / wanted.sum(axis=1, keepdims=True)

    def measure(weights: Floats) -> tuple[float, Floats, Floats]:
        loss = penalty * float(((weights - prior) ** 2).sum()) / 2
        gradient, curvature = penalty * (weights - prior), penalty * np.eye(len(prior))
        for part in chunks(len(features), 64):
            block = features[part].astype(float)
            chances = shares(block @ weights, offered[part])
            loss -= float((wanted[part] * np.log(chances + 1e-300)).sum())
            block -= chances[:, None, :] @ block
            flat = block.reshape(chances.size, len(prior))
            gradient = gradient - wanted[part].ravel() @ flat
            flat *= np.sqrt(chances).reshape(-1, 1)
            curvature += flat.T @ flat
        return loss, gradient, curvature

    with threadpool_limits(1):
        weights, (loss, gradient, curvature), length = prior, measure(prior), 1.0
        for _ in range(MOST_STEPS):
            step = length * np.linalg.solve(curvature, gradient)
            if step @ gradient <= TOLERANCE * max(len(features), 1):
                return np.asarray(weights - step)
            if (tried := measure(weights - step))[0] < loss:
                weights, (loss, gradient, curvature), length = weights - step, tried, min(2 * length, 1.0)
            else:
                length /= 4
    raise ConvergenceError(f"The model's weights did not settle in {MOST_STEPS} steps.")

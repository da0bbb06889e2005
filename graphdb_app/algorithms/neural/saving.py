"""A trained network as plain arrays: its weights, and the encoding that its features need."""

import numpy as np
import torch
from torch import nn

from graphdb_app.algorithms.neural.features import Encoding
from graphdb_app.algorithms.neural.training import Trained
from graphdb_app.base.models import Model

WEIGHTS = "weights."


def packed(network: nn.Module, encoding: Encoding, trained: Trained) -> Model:
    weights = {WEIGHTS + name: np.array(value.cpu().numpy()) for name, value in network.state_dict().items()}
    return {**weights, "encoding": np.array(encoding.to_json()), "training": np.array(str(trained))}


def encoding_of(model: Model) -> Encoding:
    return Encoding.from_json(str(model["encoding"]))


def restore(network: nn.Module, model: Model, device: torch.device) -> None:
    weights = {
        name.removeprefix(WEIGHTS): torch.tensor(model[name]) for name in model if name.startswith(WEIGHTS)
    }
    network.load_state_dict(weights)
    network.to(device).eval().requires_grad_(False)

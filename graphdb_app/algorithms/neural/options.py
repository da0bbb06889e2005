"""The options that neural methods share."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from graphdb_app.algorithms.embeddings.common import LIST
from graphdb_app.algorithms.neural import ENCODERS


def _is_encoder(name: str) -> str:
    if name not in ENCODERS:
        raise ValueError(f"it should be one of {', '.join(ENCODERS)}")
    return name


def _is_device(name: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:[0-9]{1,3})?", name):
        raise ValueError("it should be cpu, cuda or cuda:N")
    return name


EncoderName = Annotated[str, AfterValidator(_is_encoder)]
Device = Annotated[str, AfterValidator(_is_device)]
Width = Annotated[int, Field(ge=1, le=4096)]
Few = Annotated[int, Field(ge=1, le=64)]
Epochs = Annotated[int, Field(ge=1, le=100_000)]
Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=10)]
Structure = Literal["auto", "none", "degrees", "ties"]


@dataclass(frozen=True, kw_only=True)
class Design:
    """The shape of an encoder."""

    encoder: EncoderName = "gcn"
    hidden: Width = 64
    layers: Few = 2
    dropout: Share = 0.5
    residual: bool = False
    jumping: Literal["none", "cat", "max", "lstm"] = "none"
    drop_edge: Share = 0.0
    context: bool = False
    aggregator: Literal["mean", "pool", "lstm"] = "mean"
    """GraphSAGE's."""
    heads: Few = 8
    """GAT's. They share `hidden` between them."""
    order: Few = 2
    """ChebNet's: how many hops a filter reaches."""
    steps: Few = 10
    """APPNP's."""
    restart: Annotated[float, Field(gt=0, le=1)] = 0.1
    """APPNP's."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long and how fast to train."""

    epochs: Epochs = 300
    patience: Epochs = 50
    """Stop after this many epochs without a better score."""
    rate: Rate = 0.01
    decay: Annotated[float, Field(ge=0, le=1)] = 5e-4


@dataclass(frozen=True, kw_only=True)
class Options(Schedule, Design):
    """Everything about a network that gives a result for each node."""

    properties: Annotated[tuple[str, ...], LIST] = ()
    structure: Structure = "auto"
    sampler: Literal["auto", "none", "neighbours", "layers", "clusters"] = "auto"
    batch: Annotated[int, Field(ge=2, le=1_000_000)] = 512
    fanout: Annotated[int, Field(ge=1, le=1000)] = 10
    device: Device = "cpu"
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class ClassifyOptions(Options):
    pretrain: Literal["none", "mask", "context"] = "none"
    pretrain_epochs: Epochs = 100


@dataclass(frozen=True, kw_only=True)
class EmbedOptions(Options):
    objective: Literal["walks", "gae", "vgae", "dgi", "sdne"] = "walks"
    dim: Width = 128
    hidden: Width = 128
    dropout: Share = 0.2
    rate: Rate = 0.005
    decay: Annotated[float, Field(ge=0, le=1)] = 0.0


def not_for(encoder: str) -> set[str]:
    """The options that mean nothing once this encoder is chosen."""
    return {"encoder", *(name for row in ENCODERS.values() for name in row.own)} - {*ENCODERS[encoder].own}

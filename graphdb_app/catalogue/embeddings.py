"""Vectors for nodes, and how good they are."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, replace
from typing import Annotated, Any, Literal, Self

from graphdb_app.algorithms.embeddings import METHODS, stored_name
from graphdb_app.catalogue.declaring import Option, Question, question
from graphdb_app.catalogue.options import (
    Device,
    Dim,
    Layer,
    Names,
    Seed,
    Settings,
    Split,
    Top,
    VectorsOut,
    method_of,
    repeat_count,
    share,
    stored_as,
    vector_files,
)
from graphdb_app.errors import InputError

Methods = Annotated[Names, method_of(METHODS)]
Dims = Annotated[
    int | str | Sequence[int] | None, Option("The lengths to try.  [default: 128]", metavar="D,...")
]
Outside = Annotated[Any, vector_files("Also vectors made elsewhere: .csv, .parquet or .emb.")]


def with_layer(
    method: str | None, settings: Mapping[str, Any] | None, layer: str | None
) -> tuple[str | None, Mapping[str, Any] | None]:
    """The method and the settings that a `layer` implies."""
    if layer is None:
        return method, settings
    if method not in (None, "ohmnet"):
        raise InputError(f"Only ohmnet has layers. To run {method} on one relationship type, use --type.")
    return "ohmnet", {**(settings or {}), "layer": layer}


def _with_dim(settings: Mapping[str, Any] | None, dim: object) -> dict[str, Any]:
    return {**({} if dim is None else {"dim": dim}), **(settings or {})}


@question("embed", "questions.embed:embed", methods=METHODS, stores=True, by_default=True)
class Embed(Question):
    """A vector for each node; by ProNE unless --method says otherwise."""

    _: KW_ONLY
    method: Annotated[str | None, method_of(METHODS)] = None
    dim: Dim = 128
    settings: Settings = None
    layer: Layer = None
    property: Annotated[str | None, stored_as("embedding, role_embedding or embedding_LAYER")] = None
    out: VectorsOut = None
    device: Device = "cpu"
    seed: Seed = 0

    def resolved(self) -> Self:
        method, settings = with_layer(self.method, super().resolved().settings, self.layer)
        method = method or METHODS.default
        name = stored_name(method, (settings or {}).get("layer")) if self.property is None else self.property
        return replace(self, method=method, settings=settings, property=name)


@question("similar", "engine.searching:similar", needs=None, selects=False)
class Similar(Question):
    """The nodes most like one node, from the vector index."""

    id: Annotated[str, Option("An id, name or e-mail address.", argument=True)]
    _: KW_ONLY
    top: Top = 10
    label: Annotated[str | None, Option("Search nodes of this label.  [default: the node's own]")] = None
    by: Annotated[
        Literal["position", "role"], Option("Who is nearby, or who plays the same part elsewhere.")
    ] = "position"
    layer: Layer = None
    property: Annotated[str | None, Option("The stored vectors to search.  [default: embedding]")] = None


@question("evaluate labels", "evaluation.labels:evaluate_labels", distributes=True)
class EvaluateLabels(Question):
    """Embeddings at predicting a property. Repeat --method to compare several; --set p=0.25,1,4 tries each."""

    _: KW_ONLY
    methods: Methods = ()
    target: Annotated[str, Option("What to predict; it may be a list.", metavar="PROPERTY")] = "class"
    labelled: Annotated[float, share("The share of nodes to learn from.")] = 0.5
    repeats: Annotated[int, repeat_count("How many random splits.")] = 10
    split: Split = False
    dim: Dims = None
    settings: Settings = None
    vectors: Outside = ()
    device: Device = "cpu"
    seed: Seed = 0

    def resolved(self) -> Self:
        return replace(self, settings=_with_dim(super().resolved().settings, self.dim))


@question("evaluate reconstruction", "evaluation.reconstruction:evaluate_reconstruction")
class EvaluateReconstruction(Question):
    """Embeddings at giving back the graph's own ties."""

    _: KW_ONLY
    methods: Methods = ()
    closeness: Annotated[Literal["cosine", "dot", "distance"], Option("How to compare two vectors.")] = (
        "cosine"
    )
    dim: Dims = None
    settings: Settings = None
    vectors: Outside = ()
    device: Device = "cpu"
    seed: Seed = 0

    def resolved(self) -> Self:
        return replace(self, settings=_with_dim(super().resolved().settings, self.dim))

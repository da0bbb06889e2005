"""`embed`, `similar`, `evaluate labels` and `evaluate reconstruction`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from graphdb_app.algorithms.embeddings import METHODS
from graphdb_app.cli.app import command, evaluate
from graphdb_app.cli.options import (
    Seed,
    Settings,
    Top,
    distributing,
    method_option,
    pairs,
    selection,
    writing,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

Layer = Annotated[
    str | None, Option(help="OhmNet's vectors for this relationship type, org unit or inner level.")
]
Device = Annotated[str, Option(help="Where a neural method runs: cpu, cuda or cuda:N.")]
Split = Annotated[bool, Option("--split", help="Train and test as the nodes' property `split` says.")]


@command(writing, selection)
def embed(
    workspace: "Workspace",
    method: Annotated[str | None, method_option(METHODS)] = None,
    dim: Annotated[int, Option(min=1, help="The length of each vector.")] = 128,
    settings: Settings = None,
    layer: Layer = None,
    property: Annotated[
        str | None,
        Option(help="Where --write stores it.  [default: embedding, role_embedding or embedding_LAYER]"),
    ] = None,
    out: Annotated[
        Path | None, Option(dir_okay=False, help="Save the vectors as .csv, .parquet or .kv, and print none.")
    ] = None,
    device: Device = "cpu",
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame | None":
    """A vector for each node; by ProNE unless --method says otherwise."""
    options: dict[str, Any] = {"method": method, "dim": dim, "layer": layer, "property": property, "out": out}
    rows = workspace.embed(settings=pairs(settings) or None, device=device, seed=seed, **options, **common)
    return None if out else rows


@command()
def similar(
    workspace: "Workspace",
    id: Annotated[str, Argument(help="An id, name or e-mail address.")],
    top: Top = 10,
    label: Annotated[
        str | None, Option(help="Search nodes of this label.  [default: the node's own]")
    ] = None,
    by: Annotated[
        Literal["position", "role"], Option(help="Who is nearby, or who plays the same part elsewhere.")
    ] = "position",
    layer: Layer = None,
    property: Annotated[
        str | None, Option(help="The stored vectors to search.  [default: embedding]")
    ] = None,
) -> "DataFrame":
    """The nodes most like one node, from the vector index."""
    return workspace.similar(id, top=top, label=label, by=by, layer=layer, property=property)


def contenders(
    methods: Annotated[list[str] | None, method_option(METHODS)] = None,
    dim: Annotated[str | None, Option(metavar="D,...", help="The lengths to try.  [default: 128]")] = None,
    vectors: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Also vectors made elsewhere: .csv, .parquet or .emb.")
    ] = None,
    device: Device = "cpu",
    seed: Seed = 0,
) -> None: ...


@command(contenders, distributing, selection, into=evaluate, name="labels")
def evaluate_labels(
    workspace: "Workspace",
    target: Annotated[str, Option(metavar="PROPERTY", help="What to predict; it may be a list.")] = "class",
    labelled: Annotated[float, Option(metavar="SHARE", help="The share of nodes to learn from.")] = 0.5,
    repeats: Annotated[int, Option(min=1, help="How many random splits.")] = 10,
    split: Split = False,
    settings: Settings = None,
    **common: Any,
) -> "DataFrame":
    """Embeddings at predicting a property. Repeat --method to compare several; --set p=0.25,1,4 tries each."""
    grid = pairs(settings)
    return workspace.evaluate_labels(
        target=target, labelled=labelled, repeats=repeats, split=split, settings=grid, **common
    )


@command(contenders, selection, into=evaluate, name="reconstruction")
def evaluate_reconstruction(
    workspace: "Workspace",
    closeness: Annotated[
        Literal["cosine", "dot", "distance"], Option(help="How to compare two vectors.")
    ] = "cosine",
    settings: Settings = None,
    **common: Any,
) -> "DataFrame":
    """Embeddings at giving back the graph's own ties."""
    return workspace.evaluate_reconstruction(closeness=closeness, settings=pairs(settings), **common)

"""`subgraphs classify`, `subgraphs embed` and `evaluate subgraphs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from graphdb_app.algorithms.neural import ENCODERS
from graphdb_app.cli.app import app, command, evaluate, group
from graphdb_app.cli.embeddings import Device
from graphdb_app.cli.options import Seed, Settings, Top, distributing, pairs, selection, writing

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

subgraphs = group("Each project's or team's subgraph as a whole, by a graph neural network.")
app.add_typer(subgraphs, name="subgraphs")

METHOD = Option("--method", metavar="METHOD", help=f"One of: {', '.join(ENCODERS)}.")
READOUT = Option("--readout", metavar="READOUT", help="How nodes become one vector: sum, topk or diffpool.")


def grouping(
    of: Annotated[
        str, Option(metavar="NAME", help="A subgraph for each node of this label, or value of this property.")
    ] = "project",
    device: Device = "cpu",
    seed: Seed = 0,
) -> None: ...


def learning(
    target: Annotated[
        str,
        Option(metavar="PROPERTY", help="What to predict: the group's own, or one that its members share."),
    ] = "class",
    known: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="Take the known values from this table of `id` and `class`."
        ),
    ] = None,
    folds: Annotated[int, Option(min=2, help="Of the cross-validation.")] = 10,
) -> None: ...


@command(grouping, learning, writing, distributing, selection, into=subgraphs)
def classify(
    workspace: "Workspace",
    method: Annotated[str, METHOD] = "gin",
    readout: Annotated[str, READOUT] = "sum",
    top: Top = 20,
    settings: Settings = None,
    property: Annotated[
        str | None, Option(help="Where --write stores it.  [default: predicted_OF_TARGET]")
    ] = None,
    **common: Any,
) -> "DataFrame":
    """A class for each subgraph, with its probability and a cross-validated score."""
    return workspace.subgraphs_classify(
        method=method, readout=readout, top=top, settings=pairs(settings), property=property, **common
    )


@command(grouping, writing, selection, into=subgraphs)
def embed(
    workspace: "Workspace",
    method: Annotated[str, METHOD] = "gin",
    readout: Annotated[str, READOUT] = "sum",
    dim: Annotated[int, Option(min=1, help="The length of each vector.")] = 32,
    settings: Settings = None,
    property: Annotated[str | None, Option(help="Where --write stores it.  [default: OF_embedding]")] = None,
    out: Annotated[
        Path | None, Option(dir_okay=False, help="Save the vectors as .csv, .parquet or .kv, and print none.")
    ] = None,
    **common: Any,
) -> "DataFrame | None":
    """A vector for each subgraph, learned without labels."""
    rows = workspace.subgraphs_embed(
        method=method,
        readout=readout,
        dim=dim,
        settings=pairs(settings),
        property=property,
        out=out,
        **common,
    )
    return None if out else rows


@command(grouping, learning, distributing, selection, into=evaluate, name="subgraphs")
def evaluate_subgraphs(
    workspace: "Workspace",
    methods: Annotated[list[str] | None, METHOD] = None,
    readouts: Annotated[list[str] | None, READOUT] = None,
    settings: Settings = None,
    **common: Any,
) -> "DataFrame":
    """Whole-graph classifiers, cross-validated; gin and sum by default. Repeat --method or --readout to compare."""
    return workspace.evaluate_subgraphs(
        methods=methods or (), readouts=readouts or (), settings=pairs(settings), **common
    )

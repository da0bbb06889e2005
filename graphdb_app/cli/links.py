"""`links` and `evaluate links`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from graphdb_app.algorithms.links import METHODS
from graphdb_app.cli.app import command, evaluate
from graphdb_app.cli.embeddings import Device, Layer
from graphdb_app.cli.options import Among, Seed, Settings, distributing, names_in, pairs, selection, writing

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

METHOD = Option(
    "--method",
    metavar="METHOD",
    help=f"One of: {', '.join(METHODS.methods)}; or any method of `embed`.  [default: {METHODS.default}]",
)


def by_type(
    adverse: Annotated[
        list[str] | None, Option(metavar="TYPE", help="A relationship type that means friction; repeatable.")
    ] = None,
    signed: Annotated[
        bool,
        Option("--signed", help="For decagon: a negative weight is an adverse tie of the type NEGATIVE."),
    ] = False,
    device: Device = "cpu",
) -> None: ...


@command(by_type, writing, distributing, selection)
def links(
    workspace: "Workspace",
    person: Annotated[
        str | None, Argument(help="An id, name or e-mail address; everyone when left out.")
    ] = None,
    method: Annotated[str | None, METHOD] = None,
    top: Annotated[int, Option(min=0, help="How many for each person; 0 means all.")] = 10,
    across: Annotated[
        str | None, Option(metavar="PROPERTY", help="Only pairs who differ in this, such as team.")
    ] = None,
    among: Among = None,
    layer: Layer = None,
    relation: Annotated[
        str | None, Option(metavar="TYPE", help="Predict ties of this type, adverse or not, by decagon.")
    ] = None,
    settings: Settings = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """New ties to expect or make, with reasons."""
    return workspace.links(
        person,
        method=method,
        top=top,
        settings=pairs(settings) or None,
        across=across,
        among=names_in(among),
        layer=layer,
        relation=relation,
        seed=seed,
        **common,
    )


@command(by_type, distributing, selection, into=evaluate, name="links")
def evaluate_links(
    workspace: "Workspace",
    methods: Annotated[list[str] | None, METHOD] = None,
    cut: Annotated[
        str | None,
        Option(metavar="DATE", help="Predict what came after.  [default: when 80% of pairs had met]"),
    ] = None,
    hide: Annotated[
        float | None, Option(metavar="SHARE", help="Instead, hide this share of the ties at random.")
    ] = None,
    repeats: Annotated[int, Option(min=1, help="Pool this many runs, each with another seed.")] = 1,
    vectors: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Also vectors made elsewhere, without the tested ties."),
    ] = None,
    relations: Annotated[
        list[str] | None,
        Option("--relation", metavar="TYPE", help="Only test decagon on this type; repeatable."),
    ] = None,
    settings: Settings = None,
    seed: Seed = 0,
    **common: Any,
) -> "DataFrame":
    """Link methods on the ties that really came next. Repeat --method to compare; --set K=a,b tries each."""
    return workspace.evaluate_links(
        methods=methods or (),
        cut=cut,
        hide=hide,
        repeats=repeats,
        vectors=vectors or (),
        relations=relations or (),
        settings=pairs(settings) or None,
        seed=seed,
        **common,
    )

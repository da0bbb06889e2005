"""`report` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from graphdb_app.cli.app import command
from graphdb_app.cli.options import selection

if TYPE_CHECKING:
    from graphdb_app.workspace import Workspace


@command(selection)
def report(
    workspace: "Workspace",
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to write it.  [default: report.html in the workspace]"),
    ] = None,
    pseudonymise: Annotated[
        bool, Option("--pseudonymise", help="Leave no name, e-mail address, id or free text in it.")
    ] = False,
    groups_only: Annotated[
        bool, Option("--groups-only", help="Show no individual, and no group of fewer than 5 people.")
    ] = False,
    named: Annotated[
        bool, Option("--named", help="Replace a pseudonymised or groups-only page by one with names.")
    ] = False,
    **common: Any,
) -> None:
    """One web page to forward: the main findings, a map of who works with whom, risks and suggestions."""
    workspace.report(out, pseudonymise=pseudonymise, groups_only=groups_only, named=named, **common)


@command(selection)
def export(
    workspace: "Workspace",
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Its ending gives the format: .gexf, .graphml, .xlsx, .csv or .parquet. The last two make "
            "NAME.nodes and NAME.edges.  [default: graph.gexf in the workspace]",
        ),
    ] = None,
    **common: Any,
) -> None:
    """The graph and its stored results, as files for Gephi, a spreadsheet or `load`."""
    workspace.export(out, **common)

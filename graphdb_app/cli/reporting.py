"""`report`, `digest` and `export`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Exit, Option

from graphdb_app.cli.app import command
from graphdb_app.cli.first_run import conclude, sole_holders
from graphdb_app.cli.options import selection
from graphdb_app.cli.output import write
from graphdb_app.cli.terminal import log, stage

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.report.findings import Finding
    from graphdb_app.workspace import Workspace


@command(selection)
def report(
    workspace: "Workspace",
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH_OR_URL]...", help="Load these first: a repository, an address, or files."),
    ] = None,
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
    """Write one web page of risks and what to do. Given a repository or other sources, load them first."""
    from graphdb_app.workspace.reporting import findings_of

    privacy: dict[str, Any] = {"pseudonymise": pseudonymise, "groups_only": groups_only, "named": named}
    if not paths:
        workspace.report(out, **privacy, **common)
        return
    if page_name := next((each for each in paths if each.lower().endswith((".html", ".htm"))), None):
        raise BadParameter(
            f"A web page is no source. To write the report there, put --out before {page_name}."
        )
    with stage("Reading the sources"):
        summary = workspace.load(*paths)
    _sum_up(summary)
    with stage("Working out who knows what, and what is at risk"):
        page = workspace.report(out, **privacy, **common)
        findings = None if pseudonymise or groups_only else findings_of(workspace, **common)
    conclude(findings, page, workspace.folder, _next_commands(workspace, summary, findings or []))
    if summary.attrs.get("failed"):  # only a part could be fetched, as a warning has said
        raise Exit(1)


def _sum_up(summary: "DataFrame") -> None:
    from graphdb_app.base.readable import holdings

    log.info(holdings(summary))
    if summary["what"].isin(("skipped", "doubt")).any():
        log.info("`graphdb-app load --dry-run` lists what was left out or is in doubt.")


def _next_commands(workspace: "Workspace", summary: "DataFrame", findings: list["Finding"]) -> Iterator[str]:
    """Only what this data can answer."""
    labels = set(summary["name"][summary["what"] == "nodes"])
    if "File" in labels:
        yield "ownership"
    yield "stakeholders" if "Person" in labels else "rank"
    for id, _ in sole_holders(findings)[:1]:
        yield f"what-if --leaves {shlex.quote(id)}"
    if any(source.newest for source in workspace.files.catalog().sources.values()):
        yield "digest --period quarter"
    if workspace.is_local:
        yield "db stop"


@command()
def digest(
    workspace: "Workspace",
    since: Annotated[str | None, Option(metavar="DATE", help="The first day, in place of --period.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="The last day.  [default: today]")] = None,
    period: Annotated[Literal["week", "quarter"], Option(help="How far back it looks.")] = "week",
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it to this file instead.")] = None,
    threads: Annotated[int | None, Option(min=1, help="At most this many threads.")] = None,
) -> None:
    """What changed this week or quarter and what to do, as Markdown."""
    text = workspace.digest(since, until=until, period=period, out=out, threads=threads)
    if out is None:
        write([text])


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

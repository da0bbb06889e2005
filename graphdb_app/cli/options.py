"""Options that several commands share. A group is a function, of which only the signature matters."""

from typing import Annotated, Literal

import typer
from typer import Option

Format = Literal["table", "csv", "json"]
Top = Annotated[int, Option(min=0, help="How many rows; 0 means all.")]


def pairs(given: list[str] | None) -> dict[str, str]:
    """The values of a repeated KEY=VALUE option."""
    for each in given or ():
        if "=" not in each:
            raise typer.BadParameter(f"{each!r} should be KEY=VALUE.")
    return {key.strip(): value for key, _, value in (each.partition("=") for each in given or ())}


def selection(
    graph: Annotated[
        Literal["people", "all"] | None, Option(help="The people graph, or every node and relationship.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", help="Only nodes with this label; repeatable.")
    ] = None,
    types: Annotated[
        list[str] | None, Option("--type", help="Only relationships of this type; repeatable.")
    ] = None,
    sources: Annotated[
        list[str] | None, Option("--source", help="Only events from this source; repeatable.")
    ] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only events from then on.")] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="The graph as it stood at the end of that day.")
    ] = None,
    around: Annotated[
        list[str] | None, Option(metavar="ID", help="Only nodes near this one; repeatable.")
    ] = None,
    hops: Annotated[int, Option(min=1, help="How many steps --around reaches.")] = 2,
    unweighted: Annotated[bool, Option("--unweighted", help="Every edge weighs 1.")] = False,
    directed: Annotated[bool, Option("--directed", help="Follow edges only the way they point.")] = False,
    threads: Annotated[int | None, Option(min=1, help="At most this many threads.")] = None,
) -> None: ...


def writing(write: Annotated[bool, Option("--write", help="Store the result in Neo4j.")] = False) -> None: ...


def distributing(
    cluster: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Score and backtest on the workers of this Dask scheduler."),
    ] = None,
) -> None: ...


def printing(format: Annotated[Format, Option(help="How to print the rows.")] = "table") -> None: ...


# A global option, which people also type after the command.
Verbose = Annotated[bool, Option("--verbose", "-v", hidden=True)]


def verbosity(verbose: Verbose = False) -> None: ...

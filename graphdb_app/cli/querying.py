"""`query` and `clean`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from graphdb_app.cli.app import command
from graphdb_app.cli.options import pairs
from graphdb_app.cli.terminal import log

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace


@command()
def query(
    workspace: "Workspace",
    query: Annotated[
        str | None, Argument(help="A shipped query's name, a file, or Cypher; none lists the names.")
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A parameter: JSON, or else text; repeatable.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Allow the query to change the database.")] = False,
) -> "DataFrame":
    """Run a Cypher query: a shipped one, or your own."""
    rows = workspace.query(query, typed=pairs(param), write=write)
    if changes := rows.attrs.get("changes"):
        log.info(", ".join(f"{count:,} {what}" for what, count in changes.items()) + ".")
    elif rows.empty and query and query in set(workspace.query()["name"]):
        log.info("Most shipped queries read stored results. If there are none yet, run `graphdb-app sync`.")
    return rows


@command()
def clean(workspace: "Workspace") -> "DataFrame":
    """Remove every result, run and model that graphdb-app wrote. The graph stays."""
    return workspace.clean()

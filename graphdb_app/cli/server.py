"""`db`: the workspace's own Neo4j."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from graphdb_app.cli.app import app, command, group
from graphdb_app.cli.terminal import log

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

db = group("Start, stop, back up or browse the workspace's own Neo4j.")
app.add_typer(db, name="db")


@command(into=db)
def start(workspace: "Workspace") -> "DataFrame":
    """Start the server, and show how to connect to it."""
    return workspace.db_start()


@command(into=db)
def stop(
    workspace: "Workspace",
    all: Annotated[bool, Option("--all", help="Stop the servers of all your workspaces.")] = False,
) -> None:
    """Stop the server. Its data stays."""
    stopped = workspace.db_stop(all=all)
    log.info("\n".join(f"Stopped the server in {home}." for home in stopped) or "No server was running.")


@command(into=db)
def browser(
    workspace: "Workspace", open: Annotated[bool, Option(help="Open it in your web browser.")] = True
) -> None:
    """Open Neo4j Browser on the server."""
    import webbrowser

    print(url := workspace.db_browser())
    log.info(f"Log in as neo4j, with the password in {workspace.server.password_file}.")
    if open:
        webbrowser.open(url)


@command(into=db)
def backup(
    workspace: "Workspace",
    file: Annotated[Path | None, Argument(help="A new file.  [default: graphdb-backup-TIME.zip]")] = None,
) -> None:
    """Save the database and the workspace's tables to one file."""
    print(workspace.db_backup(file))


@command(into=db)
def restore(
    workspace: "Workspace",
    file: Annotated[Path, Argument(exists=True, dir_okay=False)],
    replace: Annotated[
        bool, Option("--replace", help="Replace the data that the workspace holds now.")
    ] = False,
) -> None:
    """Bring a backup back."""
    workspace.db_restore(file, replace=replace)
    log.info(f"Restored {file}.")

"""`serve` and `mcp`."""

import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from graphdb_app.cli.app import command
from graphdb_app.cli.terminal import log

if TYPE_CHECKING:
    from graphdb_app.workspace import Workspace

Pseudonymise = Annotated[
    bool, Option("--pseudonymise", help="Neither give nor take any name, e-mail address, id or free text.")
]
GroupsOnly = Annotated[
    bool, Option("--groups-only", help="Show no individual, and no group of fewer than 5 people.")
]
Timeout = Annotated[float, Option(min=1, metavar="SECONDS", help="Stop a question that takes longer.")]


@command(long_running=True)
def serve(
    workspace: "Workspace",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str | None, Option(help="Its public address, behind a reverse proxy.")] = None,
    pseudonymise: Pseudonymise = False,
    groups_only: GroupsOnly = False,
    every: Annotated[
        str | None, Option(metavar="PERIOD", help="Sync this often, if graphdb.toml has no schedule.")
    ] = None,
    schedule: Annotated[bool, Option(help="Run the scheduled syncs.")] = True,
    workers: Annotated[int, Option(min=2, max=64, help="How many questions are answered at once.")] = 3,
    timeout: Timeout = 60,
) -> None:
    """The page, live, with search, questions and an HTTP API.

    Every request needs a token: a printed one, GRAPHDB_TOKEN, or GRAPHDB_READ_TOKEN, which only reads.
    """
    from graphdb_app.config import Schedule, validated
    from graphdb_app.report.opening import Privacy
    from graphdb_app.server import app
    from graphdb_app.server.access import Site, Tokens

    tokens, privacy = Tokens.from_environment(workspace.environment), Privacy(pseudonymise, groups_only)
    period = validated(Schedule, {"every": every}).every
    settings = app.Settings(tokens, Site(host, url), privacy, workers, timeout, period, schedule)

    def announce(address: str) -> None:
        print(f"Open this, and keep it to yourself:  {address}?token={tokens.printed['owner']}")
        print(f"For colleagues, who can only read:   {address}?token={tokens.printed['reader']}", flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        app.serve(workspace, settings, port, announce)
    log.info("Stopped.")


@command(long_running=True)
def mcp(
    workspace: "Workspace",
    pseudonymise: Pseudonymise = False,
    groups_only: GroupsOnly = False,
    timeout: Timeout = 60,
) -> None:
    """The questions as read-only tools for an AI assistant.

    It speaks the Model Context Protocol on standard input and output.
    """
    from graphdb_app.report.opening import Privacy
    from graphdb_app.server.assistant import serve_tools

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve_tools(workspace, Privacy(pseudonymise, groups_only), timeout)

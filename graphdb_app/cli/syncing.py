"""`sync`, `status`, `runs` and `forget`."""

import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, confirm

from graphdb_app.cli.app import command
from graphdb_app.cli.options import Top, distributing
from graphdb_app.cli.terminal import harmless, log

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace


@command(distributing, long_running=True)
def sync(
    workspace: "Workspace",
    full: Annotated[
        bool, Option("--full", help="Start afresh: compare every row, and learn and compute everything anew.")
    ] = False,
    every: Annotated[
        str | None, Option(metavar="PERIOD", help="Keep running, this often: 15m, 1h, 1d.")
    ] = None,
    cron: Annotated[
        str | None, Option(metavar="EXPR", help="Keep running, at these times: '0 6 * * MON'.")
    ] = None,
    timezone: Annotated[str | None, Option(help="The zone of --cron, such as Europe/Oslo.")] = None,
    scheduled: Annotated[
        bool, Option("--scheduled", help="Keep running, on graphdb.toml's schedule.")
    ] = False,
    threads: Annotated[int | None, Option(min=1, help="At most this many threads.")] = None,
    **common: Any,
) -> "DataFrame | None":
    """Reread the sources, analyse what changed, and store the results."""
    # A service manager's stop is treated as Ctrl-C: the run is recorded as stopped, and the next one finishes it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if every is None and cron is None and not scheduled:
        return workspace.sync(full=full, threads=threads, **common)
    with suppress(KeyboardInterrupt):
        workspace.keep_in_sync(
            every=every, cron=cron, timezone=timezone, full=full, threads=threads, **common
        )
    log.info("Stopped.")
    return None


@command()
def status(
    workspace: "Workspace",
    check: Annotated[bool, Option("--check", help="Exit with 1 when results or sources are stale.")] = False,
) -> "DataFrame":
    """The server, what it holds, the sources and the last runs."""
    rows = workspace.status(check=check)
    rows.attrs["failed"] = check and (rows["section"] == "problem").any()
    return rows


@command()
def runs(
    workspace: "Workspace",
    id: Annotated[
        str | None, Argument(help="A run's id, or an analysis for its latest run: show it whole.")
    ] = None,
    top: Top = 20,
) -> "DataFrame":
    """Past runs, with their steps, times, counts, backtests and errors."""
    return workspace.runs(id, top=top)


@command()
def forget(
    workspace: "Workspace",
    id: Annotated[str, Argument(help="The person's id, name or e-mail address.")],
    by_name: Annotated[
        bool | None,
        Option(
            help="Also erase the accounts that were joined by name alone.  [default: ask]", show_default=False
        ),
    ] = None,
) -> "DataFrame":
    """Erase a person from the workspace and the graph, and keep them out."""
    can_ask = by_name is None and sys.stdin.isatty() and sys.stderr.isatty()
    return workspace.forget(id, by_name=_confirm if can_ask else by_name)


def _confirm(accounts: list[str]) -> bool:
    listed = "".join(f"  {harmless(each)}\n" for each in accounts)
    return confirm(f"Only a name ties these to the person:\n{listed}Erase them too?", default=None, err=True)

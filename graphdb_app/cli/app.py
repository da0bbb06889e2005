"""The application, its global options, and the decorator that turns a function into a command."""

import gc
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from graphdb_app.cli import options, terminal
from graphdb_app.cli.output import show
from graphdb_app.cli.sections import Sectioned

if TYPE_CHECKING:
    from graphdb_app.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])


def group(help: str, **settings: Any) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        **settings,
    )


app = group(
    "Who knows what, what rests on one person, and who should review, take or join something: answers from "
    "your repositories, trackers and mail.",
    cls=Sectioned,
    epilog="`graphdb-app COMMAND --help` gives a command's options.",
)


@dataclass(frozen=True)
class Globals:
    folder: Path
    env_file: Path | None

    def workspace(self) -> "Workspace":
        from dotenv import dotenv_values

        from graphdb_app.workspace import Workspace

        if not self.env_file:
            return Workspace(self.folder)
        # Passwords may hold `$`, so nothing is expanded.
        values = dotenv_values(self.env_file, interpolate=False, encoding="utf-8-sig")
        environment = dict(os.environ)
        if not values or any(name.startswith("NEO4J_") for name in values):
            if not values.get("NEO4J_URI"):
                raise typer.BadParameter(
                    f"{self.env_file} does not set NEO4J_URI. Add a line NEO4J_URI=ADDRESS to it.",
                    param_hint="--env-file",
                )
            # The file alone names the server, so that a password from the environment is never sent to another.
            environment = {
                name: value for name, value in environment.items() if not name.startswith("NEO4J_")
            }
        given = {name: value or "" for name, value in values.items()}
        return Workspace(self.folder, environment=environment | given)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("graphdb-app"))
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Option("--workspace", "-C", file_okay=False, help="The workspace.")
    ] = Path(),
    env_file: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="A file of variables: NEO4J_URI and its login, or tokens for `load`.",
        ),
    ] = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Only warnings and errors on standard error.")
    ] = False,
    verbose: Annotated[
        bool,
        typer.Option("--verbose", "-v", help="Also show ids, metrics, weights and counts of stored rows."),
    ] = False,
    log_json: Annotated[bool, typer.Option("--log-json", help="Log a JSON object per line.")] = False,
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    terminal.attach(quiet=quiet, as_json=log_json)
    if verbose:
        terminal.be_verbose()
    context.obj = Globals(folder, env_file)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Imports and pulls make millions of objects and next to no cycles. Searching them for garbage as often as
    Python would is a fifth of a short command's time.
    """
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        # This moves them all to the oldest generation, so that they do not set off a collection at once.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)


def command(
    *shared: Callable[..., None],
    into: typer.Typer = app,
    name: str | None = None,
    own: Sequence[inspect.Parameter] = (),
    long_running: bool = False,
) -> Callable[[F], F]:
    """Register `function(workspace, own options..., **common)`, and print the rows that it returns.

    Each of `shared` is a group from `options`; their values arrive in `common`, as do those of `own`.
    """

    def register(function: F) -> F:
        @wraps(function)
        def run(
            context: typer.Context, format: options.Format = "table", verbose: bool = False, **values: Any
        ) -> None:
            if verbose:
                terminal.be_verbose()
            with nullcontext() if long_running else _rare_collections(), context.obj.workspace() as workspace:
                rows = function(
                    workspace, **{key: value for key, value in values.items() if value is not None}
                )
            if rows is not None:
                typed = context.command_path.split(maxsplit=1)[1]
                show(rows, format, command=typed, briefly=values.get("write", False))
                raise typer.Exit(1 if rows.attrs.get("failed") else 0)

        declared = [*list(inspect.signature(function).parameters.values())[1:], *own]
        printing = () if function.__annotations__["return"] is None else (options.printing,)
        added = [
            each
            for group in (*shared, *printing, options.verbosity)
            for each in inspect.signature(group).parameters.values()
        ]
        context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
        parameters = [context, *(each for each in (*declared, *added) if each.kind is not each.VAR_KEYWORD)]
        keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in keywords}
        del run.__wrapped__
        into.command(name)(run)
        return function

    return register

"""`load`, `unload`, `init` and the `people` commands."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from graphdb_app.cli.app import app, command, group
from graphdb_app.cli.options import selection
from graphdb_app.sources.systems import EXPORTS

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphdb_app.workspace import Workspace

DryRun = Annotated[bool, Option("--dry-run", help="Show the summary and write nothing.")]
Person = Annotated[str, Argument(help="An id, a name or an e-mail address.")]
people = group("List everyone, and correct who is who and who is here.")
app.add_typer(people, name="people")


def opening(
    label: Annotated[str | None, Option(help="The label of an edge list's ends.  [default: Person]")] = None,
    encoding: Annotated[str | None, Option(help="Of files that are not Unicode, such as cp1252.")] = None,
) -> None: ...


def reading(
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="Of dates such as 01/02/2024.")
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark of numbers such as 1,500.")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="KIND", help="What a table holds: people, projects, tasks, edges, ...")
    ] = None,
    sheet: Annotated[str | None, Option(help="Only this sheet of a workbook.")] = None,
    type: Annotated[
        str | None, Option(help="The type of an edge list's rows.  [default: INTERACTED]")
    ] = None,
    read_as: Annotated[
        str | None, Option("--as", metavar="FORMAT", help=f"Read as one of: table, {', '.join(EXPORTS)}.")
    ] = None,
    name: Annotated[str | None, Option(help="What to call a git repository.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Also store this column; repeatable.")
    ] = None,
    accumulate: Annotated[
        bool | None, Option(help="Keep what earlier versions of the files gave.", show_default=False)
    ] = None,
) -> None: ...


@command(opening, reading)
def load(
    workspace: "Workspace",
    paths: Annotated[
        list[str] | None,
        Argument(help="Files, folders, globs or addresses. With none, the known ones are read again."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Of a tracker or a feed, fetch only what changed since then.")
    ] = None,
    dry_run: DryRun = False,
    **options: Any,
) -> "DataFrame":
    """Read a git repository, a tracker's address, files or exports.

    Paths, addresses and options are remembered for `sync`.
    """
    if since:
        options["since"] = since
    if "read_as" in options:
        options["format"] = options.pop("read_as")
    return workspace.load(*paths or (), dry_run=dry_run, **options)


@command()
def unload(
    workspace: "Workspace",
    sources: Annotated[
        list[str], Argument(help="Names as `status` shows them, paths, folders or addresses.")
    ],
    dry_run: DryRun = False,
) -> "DataFrame":
    """Take out what a source gave, and stop reading it."""
    return workspace.unload(*sources, dry_run=dry_run)


@command(opening)
def init(
    workspace: "Workspace",
    paths: Annotated[list[str] | None, Argument(help="Files, folders or globs.")] = None,
    **options: Any,
) -> None:
    """Draft graphdb.toml for your files, or for a database that you already have."""
    workspace.init(*paths or (), **options)


@command(selection, into=people, name="list")
def everyone(workspace: "Workspace", **chosen: Any) -> "DataFrame":
    """Everyone, as present, gone (silent), left (recorded) or bot, with the reason."""
    return workspace.people_list(**chosen)


@command(into=people)
def mark(
    workspace: "Workspace",
    id: Person,
    mark: Annotated[
        Literal["left", "present", "bot", "person"],
        Argument(help="`person` vouches for them, and leaves their presence to the rules."),
    ],
) -> "DataFrame":
    """Say that someone has left, is present, is a bot or is a person. It is kept in roster-marks.csv."""
    return workspace.people_mark(id, mark)


@command(into=people)
def merge(
    workspace: "Workspace",
    ids: Annotated[list[str], Argument(metavar="ID ID...", help="The first is the id to keep.")],
) -> "DataFrame":
    """Make one person of several. It is kept in aliases.csv."""
    return workspace.people_merge(*ids)


@command(into=people)
def split(workspace: "Workspace", id: Person) -> "DataFrame":
    """Take an alias out of its person; or, given the person's own id, take them all apart."""
    return workspace.people_split(id)


@command(into=people)
def duplicates(
    workspace: "Workspace",
    accept: Annotated[bool, Option("--accept", help="Merge the sure ones, through aliases.csv.")] = False,
) -> "DataFrame":
    """People who may be in the graph twice, with the evidence."""
    return workspace.duplicates(accept=accept)

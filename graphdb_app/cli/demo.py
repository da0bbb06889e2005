"""`demo`."""

import shutil
from datetime import timedelta

from typer import Context

from graphdb_app.cli.app import app
from graphdb_app.cli.first_run import conclude, sole_holders
from graphdb_app.cli.options import Verbose
from graphdb_app.cli.terminal import be_verbose, stage

FOLDER = "graphdb-demo"
REPOSITORY = "firmware"
CODE_COMMANDS = ("ownership", "reviewers --diff HEAD~1")
CONFIG = """\
# Commands in this workspace never reach the database in NEO4J_URI.
own_server = true
report = "report.html"
"""


@app.command()
def demo(context: Context, verbose: Verbose = False) -> None:
    """Try everything on a fictional company, in a folder of its own."""
    from graphdb_app.cli.example import DAYS, START, write_example
    from graphdb_app.cli.example_repository import write_repository
    from graphdb_app.workspace import Workspace
    from graphdb_app.workspace.reporting import findings_of

    if verbose:
        be_verbose()
    folder, has_git = context.obj.folder / FOLDER, bool(shutil.which("git"))
    with stage("Making up a company, Imaginary Instruments, in which nobody is real"):
        if not (folder / "data").exists():  # what the user changed there stays
            write_example(folder / "data")
        if not (folder / "graphdb.toml").exists():
            (folder / "graphdb.toml").write_text(CONFIG, encoding="utf-8")
        if has_git and not (folder / REPOSITORY).exists():
            write_repository(folder / REPOSITORY)
    with Workspace(folder, environment={}) as workspace:
        with stage("Loading its people, tasks and mail" + ", and the history of its code" * has_git):
            workspace.load(workspace.folder / "data")
            if has_git:
                workspace.load(workspace.folder / REPOSITORY, name=REPOSITORY)
        with stage("Working out who knows what, and what is at risk"):
            workspace.sync()
            findings = findings_of(workspace)
    last_day = (START + timedelta(DAYS - 1)).date()
    commands = (
        *(CODE_COMMANDS if has_git else ()),
        *(f'what-if --leaves "{name}"' for _, name in sole_holders(findings)[:1]),
        "stakeholders --top 5",
        'team --join "Fog Ruler"',
        f"digest --period quarter --until {last_day}",
        "db stop",
    )
    conclude(findings, workspace.folder / "report.html", folder, commands)
    if not has_git:
        print("With git installed, the demo also shows who knows each part of a repository.")
    print("\nFor your own repository, in an empty folder: graphdb-app report PATH_OR_URL")
    print("In a checkout, put `uv run` in front of each command.")

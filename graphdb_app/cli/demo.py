"""`demo`."""

import shlex
import shutil
from typing import TYPE_CHECKING

from typer import Context

from graphdb_app.cli.app import app
from graphdb_app.cli.output import show

if TYPE_CHECKING:
    from pandas import DataFrame

FOLDER = "graphdb-demo"
REPOSITORY = "firmware"
CODE_COMMANDS = ("ownership --files", "reviewers --diff HEAD~1", "codeowners")
CONFIG = """\
# Commands in this workspace never reach the database in NEO4J_URI.
own_server = true
report = "report.html"
"""


@app.command()
def demo(context: Context) -> None:
    """Run the whole job on a fictional company, in a workspace of its own."""
    from graphdb_app.cli.example import write_example
    from graphdb_app.cli.example_repository import write_repository
    from graphdb_app.workspace import Workspace

    folder = context.obj.folder / FOLDER
    if not (folder / "data").exists():  # what the user changed there stays
        write_example(folder / "data")
    if not (folder / "graphdb.toml").exists():
        (folder / "graphdb.toml").write_text(CONFIG, encoding="utf-8")
    has_git = bool(shutil.which("git"))
    if has_git and not (folder / REPOSITORY).exists():
        write_repository(folder / REPOSITORY)
    with Workspace(folder, environment={}) as workspace:
        workspace.load(workspace.folder / "data")
        if has_git:
            workspace.load(workspace.folder / REPOSITORY, name=REPOSITORY)
        workspace.sync()
        print("\nImaginary Instruments is a generated company. Nobody in it exists.")
        central = workspace.query("top-people", {"top": 5})
        person = central["name"][0]
        _answer("Who is most central?", central)
        _answer("Who matters now, and why?", workspace.query("stakeholders", {"top": 3}))
        _answer(f"Who is most like {person}?", workspace.similar(person, top=3)[["id", "name", "score"]])
        _answer(f"Whom should {person} meet?", workspace.query("suggestions", {"person": person}).head(3))
        if has_git:
            areas = workspace.ownership(top=3)[["path", "state", "reason"]]
            _answer("Who knows the firmware's code?", areas)
        else:
            print("\nWith git installed, the demo also shows who knows each part of a repository.")
        print(f"\nThe full report, for your browser: {(workspace.folder / 'report.html').as_uri()}")
    print("\nTry next:")
    for arguments in (
        f'rank --from "{person}"',
        f'what-if --leaves "{person}"',
        'team --join "Fog Ruler"',
        *(CODE_COMMANDS if has_git else ()),
        "evaluate links",
        "query",
        "db browser",
        "db stop",
    ):
        print(f"  graphdb-app -C {shlex.quote(folder.as_posix())} {arguments}")
    print(
        "In a checkout, put `uv run` in front. For your own data: graphdb-app load PATH && graphdb-app sync"
    )


def _answer(question: str, rows: "DataFrame") -> None:
    print(f"\n{question}")
    show(rows)

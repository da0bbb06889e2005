"""`report` and `export`."""

from pathlib import Path
from typing import Unpack

from graphdb_app.base import parallel
from graphdb_app.catalogue.options import File
from graphdb_app.config import validated
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import Selection
from graphdb_app.workspace.keywords import Selecting


def report(
    self: Engine,
    out: File | None = None,
    *,
    pseudonymise: bool = False,
    groups_only: bool = False,
    named: bool = False,
    threads: int | None = None,
    **selection: Unpack[Selecting],
) -> Path:
    """Write one HTML page of findings, by default to report.html in the workspace. Nothing is stored.

    It takes `named` to put a page with names in the place of a pseudonymised or groups-only one.
    """
    from graphdb_app.report.writing import Privacy, privacy_of, write_report

    chosen, privacy = validated(Selection, dict(selection)), Privacy(pseudonymise, groups_only)
    file = self.files.destination(out, "report.html")
    if named and privacy:
        raise InputError("Give --named, or else --pseudonymise or --groups-only; not both.")
    if not (named or privacy) and privacy_of(file):
        raise InputError(
            f"{file} names nobody, and may be shared for that reason. To rewrite it, give --pseudonymise or "
            "--groups-only again. For a page with names, give another --out, or --named to replace this one."
        )

    def write(session: Session) -> None:
        write_report(session, file, chosen, privacy)
        session.warn_if_outdated()

    self.require_database()
    with parallel.threads(threads):
        self.reading(write)
    return file


def export(
    self: Engine, out: File | None = None, *, threads: int | None = None, **selection: Unpack[Selecting]
) -> list[Path]:
    """Write the graph and its stored results in the format that the name's ending says; returns the files.

    The default is graph.gexf in the workspace. For .csv and .parquet there are two: NAME.nodes and NAME.edges.
    """
    from graphdb_app.export import files_for
    from graphdb_app.export.writing import write_export

    chosen = validated(Selection, dict(selection))
    file = self.files.destination(out, "graph.gexf")
    self.files.check_sources_spared(files_for(file), loadable=True)
    self.require_database()
    with parallel.threads(threads):
        return self.reading(lambda session: write_export(session, file, chosen))

"""`report`, `digest` and `export`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from graphdb_app.base import notes, parallel
from graphdb_app.base.times import Moment
from graphdb_app.catalogue.options import File
from graphdb_app.config import validated
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import Selection
from graphdb_app.workspace.keywords import Selecting

if TYPE_CHECKING:
    from graphdb_app.report.findings import Finding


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


def findings_of(
    engine: Engine, *, threads: int | None = None, **selection: Unpack[Selecting]
) -> list["Finding"]:
    """What the report leads with, the worst first."""
    from graphdb_app.report.findings import findings
    from graphdb_app.report.opening import Privacy, study_of

    chosen = validated(Selection, dict(selection))
    # The report has given the warnings already.
    with parallel.threads(threads), notes.collecting(logging.CRITICAL):
        return engine.reading(lambda session: findings(study_of(session, chosen, Privacy())))


def digest(
    self: Engine,
    since: Moment | None = None,
    *,
    until: Moment | None = None,
    period: Literal["week", "quarter"] = "week",
    out: File | None = None,
    threads: int | None = None,
) -> str:
    """What changed and what to do, as Markdown: `since` a date, or else in the `period` up to `until` or today.

    With `out`, it is also written to that file. Nothing is stored.
    """
    from graphdb_app.report.digest import writing

    file = None if out is None else writing.destination(self.files, out)
    self.require_database()
    with parallel.threads(threads):
        text = self.reading(lambda session: writing.digest_of(session, period, since, until))
    if file:
        writing.save(self.files, file, text)
    return text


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

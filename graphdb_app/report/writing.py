"""From the database to the report's file."""

import logging
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.base.files import write_atomically
from graphdb_app.engine import sizing
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import Selection
from graphdb_app.report.html import GROUPS_ONLY, PSEUDONYMOUS, page
from graphdb_app.report.opening import Privacy as Privacy
from graphdb_app.report.opening import computing, study_of

log = logging.getLogger(__name__)

BYTES_PER_ITEM = 400


def privacy_of(file: Path) -> Privacy:
    """What the page that is there now says of itself, under its heading."""
    header = file.read_text("utf-8", "replace").partition("</header>")[0] if file.is_file() else ""
    return Privacy(PSEUDONYMOUS in header, GROUPS_ONLY in header)


def write_report(session: Session, file: Path, selection: Selection, privacy: Privacy) -> None:
    files = session.files
    check_destination(session, file)
    study = study_of(session, selection, privacy)
    sizing.make_room("report", study.graph, BYTES_PER_ITEM)
    with progress.step("Making the report"), computing(files, privacy, selection):
        text = page(study)
    write_atomically(file, text.encode())
    files.record_written(file)
    log.info(f"Wrote {file}.")


def check_destination(session: Session, file: Path) -> None:
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so its name must end in .html, unlike {file.name!r}.")
    session.files.check_sources_spared([session.files.destination(file, "report.html")])


def empty_report(file: Path) -> None:
    """In place of a page that cannot be made any more. It keeps its privacy for the next one."""
    if file.is_file() and file.suffix.lower() in (".html", ".htm"):
        privacy = privacy_of(file)
        said = f"{PSEUDONYMOUS * privacy.pseudonymous} {f'{GROUPS_ONLY}.' * privacy.groups_only}"
        write_atomically(
            file, f"<!doctype html><header>There is no data to report on. {said}</header>\n".encode()
        )

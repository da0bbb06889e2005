"""From the database to a digest, and to its file."""

import logging
from pathlib import Path

from graphdb_app.base import notes, progress
from graphdb_app.base.files import write_atomically
from graphdb_app.base.times import Moment, day
from graphdb_app.catalogue import Needs
from graphdb_app.catalogue.options import File
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.selection import Selection
from graphdb_app.report.digest.period import Length, Period, Span
from graphdb_app.report.digest.text import markdown
from graphdb_app.report.findings import findings
from graphdb_app.report.opening import Privacy, study_of

log = logging.getLogger(__name__)


def digest_of(
    session: Session, length: Length, since: Moment | None = None, until: Moment | None = None
) -> str:
    span, selection = Span.of(length, since, until), Selection(until=until)
    if until is not None:
        _check_begun(session, span)
    # A question's notes are for whoever asks it by its own command. Its warnings still show.
    with progress.step("Making the digest"), notes.collecting(logging.WARNING):
        study = study_of(session, selection, Privacy())
        period = Period(session.facts(selection, Needs(files=True)), span)
        text = markdown(period, findings(study), study.doubts)
    if (newest := period.after.work.recency.now) < span.start:
        log.info(
            f"The newest activity is from {day(newest)}. `graphdb-app sync` rereads the sources, and "
            f"`graphdb-app digest --until {day(newest)}` covers the last days with any."
        )
    return text


def _check_begun(session: Session, span: Span) -> None:
    dates = session.facts(Selection(), Needs(files=True)).graph.span
    if dates and span.end < dates[0]:
        raise InputError(f"The data runs from {day(dates[0])} to {day(dates[1])}. Give a later --until.")


def destination(files: Folder, out: File) -> Path:
    file = files.destination(out, "digest.md")
    if file.suffix.lower() not in (".md", ".txt"):
        raise InputError(f"A digest is Markdown. Give it a name that ends in .md, unlike {file.name!r}.")
    files.check_sources_spared([file])
    return file


def save(files: Folder, file: Path, text: str) -> None:
    write_atomically(file, text.encode())
    files.record_written(file)
    log.info(f"Wrote {file}.")

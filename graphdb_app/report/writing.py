"""From the database to the report's file."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from graphdb_app.base import models, notes, progress
from graphdb_app.base.files import write_atomically
from graphdb_app.catalogue import Needs
from graphdb_app.engine import sizing, snapshots
from graphdb_app.engine.model_store import SavedModels
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.facts.schedule import LINK_COLUMNS
from graphdb_app.graph.selection import Selection
from graphdb_app.report.html import GROUPS_ONLY, PSEUDONYMOUS, page
from graphdb_app.report.study import Study, chosen_methods

log = logging.getLogger(__name__)

BYTES_PER_ITEM = 400


@dataclass(frozen=True)
class Privacy:
    pseudonymous: bool = False
    groups_only: bool = False

    def __bool__(self) -> bool:
        return self.pseudonymous or self.groups_only


def privacy_of(file: Path) -> Privacy:
    """What the page that is there now says of itself, under its heading."""
    header = file.read_text("utf-8", "replace").partition("</header>")[0] if file.is_file() else ""
    return Privacy(PSEUDONYMOUS in header, GROUPS_ONLY in header)


def write_report(session: Session, file: Path, selection: Selection, privacy: Privacy) -> None:
    files = session.files
    check_destination(session, file)
    if session.sync_runs is None:  # a sync shares one already
        session.share_pull(LINK_COLUMNS)
    graph = session.facts(selection, Needs(columns=LINK_COLUMNS)).graph
    code = session.facts(selection, Needs(files=True))
    sizing.make_room("report", graph, BYTES_PER_ITEM)
    selected = selection != Selection()
    synced = [] if selected else snapshots.kept(files.snapshots)
    study = Study(graph, files.config.adverse, synced, selected, methods=chosen_methods(files.config))
    study = replace(study, with_files=code.graph) if code.knowledge.has_files else study
    study = study.pseudonymised() if privacy.pseudonymous else study
    study = replace(study.without_people_in_names(), groups_only=True) if privacy.groups_only else study
    # Pseudonyms are new each time, so a model of them would only push a useful one out.
    store = models.ModelStore() if privacy.pseudonymous else SavedModels(files)
    # A question's notes are for whoever asks it by its own command. Its warnings still show.
    with progress.step("Making the report"), models.kept_in(store), notes.collecting(logging.WARNING):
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

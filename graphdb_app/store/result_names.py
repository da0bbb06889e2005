"""Finding a result for a shipped query, under whatever name it was stored."""

import logging

from graphdb_app.algorithms.embeddings import stored_name
from graphdb_app.errors import unknown
from graphdb_app.graph.core import PERSON
from graphdb_app.store.database import Database
from graphdb_app.store.runs import Run, read_runs
from graphdb_app.store.statements import statement

log = logging.getLogger(__name__)


def property_to_read(database: Database, usual: str, given: str | None) -> str:
    """The `given` property; or else the `usual` one, unless its analysis stored it only under another name."""
    runs, name = read_runs(database, only_current=True), given or usual
    results = [each for run in runs for each in run.properties]
    if name in results:
        return name
    theirs = database.schema.property(PERSON, name)
    if given:
        if theirs not in database.read(statement("labels_and_types"))[0]["keys"]:
            raise unknown("property", given, results)
        return theirs
    for run in runs:
        if (renamed := run.settings.get("property")) in run.properties and _usual_name(run) == usual:
            log.info(f"Reading {renamed!r}, which {run.analysis} stored in place of {usual!r}.")
            return str(renamed)
    return theirs


def _usual_name(run: Run) -> str | None:
    """What a shipped query calls the run's result. A rank as seen from some people is none that they read."""
    asked = run.settings
    match run.analysis:
        case "rank" if not (asked.get("start") or asked.get("where")):
            return str(asked["method"])
        case "communities":
            return "community"
        case "embed":
            return stored_name(asked["method"], (asked.get("settings") or {}).get("layer"))
        case "classify":
            return f"predicted_{asked['target'].casefold()}"
    return None

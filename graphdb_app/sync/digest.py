"""The step of a sync that rewrites the digest."""

from graphdb_app.engine.session import Session
from graphdb_app.errors import GraphdbError, Unanswerable
from graphdb_app.sync import erasure

NO_DIGEST = "# Digest\n\nThere is no data to report on.\n"


def rewrite_digest(session: Session) -> tuple[str, str]:
    """The step's state and detail. It runs even if no data changed, since the period has moved on."""
    from graphdb_app.report.digest import writing

    files = session.files
    file = writing.destination(files, files.path / str(files.config.digest))
    try:
        text = writing.digest_of(session, files.config.digest_period)
    except GraphdbError as error:
        # The old one must not go on naming someone who was erased.
        if file.exists() and (erasure.pending(files) or isinstance(error, Unanswerable)):
            writing.save(files, file, NO_DIGEST)
        if not isinstance(error, Unanswerable):
            raise
        return "skipped", str(error)
    writing.save(files, file, text)
    return "done", str(file)

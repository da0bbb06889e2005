"""In a database that another program filled, what seems to be missing may only have another name."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.graph.selection import NO_GRAPH
from graphdb_app.store import census
from graphdb_app.store.pull import MODEL_LABELS
from graphdb_app.store.state import read_state

DRAFT = "Run `graphdb-app init` to draft a mapping from the database's own names."
CHECK = (
    "Check the labels and keys under [mapping] in graphdb.toml, or remove that and run `graphdb-app init`."
)


class Unmapped(Unanswerable):
    """It has its advice already."""


@contextmanager
def mapping_advised(session: Session) -> Iterator[None]:
    """Loading a file or trying the demo is no help to someone whose data is there already."""
    try:
        yield
    except InputError as error:
        if isinstance(error, Unmapped) or not (isinstance(error, Unanswerable) or str(error) == NO_GRAPH):
            raise
        database, is_mapped = session.database, "mapping" in session.files.config.model_fields_set
        if read_state(database).labels or not census.holds_data(database):
            raise
        if str(error) == NO_GRAPH:
            step = CHECK if is_mapped else DRAFT
            raise Unmapped(f"The database holds data, but none of it could be read. {step}") from None
        held = {label for label, number in census.node_counts(database).items() if number}
        if is_mapped or held <= {*MODEL_LABELS, "Run"}:
            raise
        raise Unmapped(f"{error} Or is it in the database under other labels? {DRAFT}") from None

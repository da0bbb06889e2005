"""Making the database match a catalog, under the write lock."""

from collections import Counter
from typing import TYPE_CHECKING

from graphdb_app.engine.session import Session
from graphdb_app.store.load import load
from graphdb_app.sync import erasure

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog


def store(
    session: Session, catalog: "Catalog", *, forgetting: bool = False, full: bool = False
) -> Counter[str]:
    """Save the catalog and write the difference. If data goes for good, an erasure is left pending.

    A `full` load compares everything with the database, whatever is known of the last one.
    """
    files = session.files
    unloading = any(name not in catalog.index.sources for name in catalog.opened_with)
    expiring = files.catalog().has_expired_rows()

    def save() -> None:
        files.create_state()
        if forgetting or unloading or expiring:
            erasure.mark(files, "sources" if forgetting or unloading else "events")
        catalog.save()

    return load(
        session.database,
        catalog.wanted(),
        sources=catalog.names,
        digest=catalog.digest,
        removed=catalog.removed,
        save=save,
    )

"""Making the database match a catalog, under the write lock, by comparing no more than may have changed.

| What is known                                | Built                | Compared with the database |
|----------------------------------------------|----------------------|----------------------------|
| the last load, and that only events are new  | those events' pairs  | what differs in them       |
| the last load                                | the whole graph      | what differs from it       |
| nothing for sure                             | the whole graph      | everything                 |
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from graphdb_app.base.tables import Tables
from graphdb_app.engine import last_load
from graphdb_app.engine.folder import Folder
from graphdb_app.engine.last_load import Seal
from graphdb_app.engine.session import Session
from graphdb_app.store.load import load
from graphdb_app.store.load_scope import Fingerprint, Scope
from graphdb_app.sync import erasure

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog


@dataclass(frozen=True)
class Grown:
    """What was added since the graph was last built whole, which spares rewriting that graph's fingerprint."""

    whole: str
    latest: str
    """The digests of the two graphs."""
    difference: Fingerprint


def prepared(files: Folder, catalog: "Catalog") -> "Catalog":
    """With as much of its graph built as a load will probably need. That takes neither a server nor the lock."""
    if catalog.earlier is None and (earlier := last_load.read(files, "basis")):
        catalog = replace(catalog, earlier=earlier)
    if not catalog.growth:
        catalog.wanted()
    return catalog


def store(
    session: Session, catalog: "Catalog", *, forgetting: bool = False, full: bool = False
) -> Counter[str]:
    """Save the catalog and write the difference. If data goes for good, an erasure is left pending.

    A `full` load compares everything with the database, whatever is known of the last one.
    """
    files, database = session.files, session.database.for_loading()
    unloading = any(name not in catalog.index.sources for name in catalog.opened_with)
    expiring = files.catalog().has_expired_rows()

    def save() -> None:
        files.create_state()
        if forgetting or unloading or expiring:
            erasure.mark(files, "sources" if forgetting or unloading else "events")
        catalog.save()

    def write(wanted: Tables, scope: Scope | None) -> Counter[str]:
        names, digest = catalog.names, catalog.digest
        return load(
            database, wanted, sources=names, digest=digest, removed=catalog.removed, save=save, scope=scope
        )

    grown: Grown | None = last_load.read(files, "growth")
    if full or (grown and grown.latest != last_load.untouched(files, database)):
        grown = None
    if grown:
        catalog = prepared(files, catalog)
    if grown and (growth := catalog.growth) and growth.since == grown.latest:
        difference = Fingerprint.of(growth.after) - Fingerprint.of(growth.before)
        changes = write(growth.after, difference.scope(growth.after, is_whole=False))
        grown = Grown(grown.whole, catalog.digest, grown.difference + difference)
    else:
        wanted = catalog.wanted()
        changes = write(wanted, _scope(files, wanted, catalog.digest, grown))
        grown = Grown(catalog.digest, catalog.digest, Fingerprint.of(Tables()))
    _remember(session, catalog, grown)
    return changes


def _scope(files: Folder, wanted: Tables, digest: str, grown: Grown | None) -> Scope | None:
    """Where the whole graph differs from the last one. Its fingerprint takes the place of that one's."""
    now, scope = Fingerprint.of(wanted), None
    if grown and (last := last_load.read(files, "fingerprint")) and last[0] == grown.whole:
        scope = (now - (last[1] + grown.difference)).scope(wanted, is_whole=True)
    files.create_state()
    last_load.write(files, "fingerprint", (digest, now))
    return scope


def _remember(session: Session, catalog: "Catalog", grown: Grown) -> None:
    files, seal, counts = session.files, Seal.of(session.database), catalog.overview.counts
    # Fewer than were loaded: another client has deleted some meanwhile.
    if Counter(seal.nodes) >= counts.nodes and Counter(seal.relationships) >= counts.relationships:
        last_load.write(files, "basis", catalog.basis)
        last_load.write(files, "growth", grown)
        last_load.write(files, "seal", seal)

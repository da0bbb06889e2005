"""`load`, `unload`, `init` and `people duplicates`."""

import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from graphdb_app import config
from graphdb_app.engine.asking import mention_duplicates
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.sources.live import addresses, copies
from graphdb_app.sources.options import SourceOptions
from graphdb_app.store.draft import draft_mapping
from graphdb_app.store.state import read_state
from graphdb_app.sync.erasure import scrub_server
from graphdb_app.sync.job import finish_erasure
from graphdb_app.sync.loading import prepared, store
from graphdb_app.workspace import fetching

if TYPE_CHECKING:
    import networkx as nx

    from graphdb_app.sources.catalog.core import Catalog

log = logging.getLogger(__name__)
PathLike: TypeAlias = str | os.PathLike[str]
InMemory: TypeAlias = "pd.DataFrame | nx.Graph"


def load(
    self: Engine,
    *sources: "PathLike | InMemory | Mapping[str, InMemory]",
    dry_run: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Read files, folders, globs, addresses, DataFrames and NetworkX graphs into Neo4j, and return a summary.

    `{"people": frame}` gives a frame or graph a name; loading under that name again replaces it.
    `options` are the keys of a `[[source]]` entry. With no sources, those known are read again.
    If only part of an address could be fetched, that part is loaded, with a warning and `attrs["failed"]`.
    """
    from graphdb_app.sources.formats import read_object
    from graphdb_app.sources.live.freshness import behind

    settings: SourceOptions = config.validated(SourceOptions, options)
    paths = [_path_or_address(self, each) for each in sources if isinstance(each, str | os.PathLike)]
    remote = list(filter(addresses.is_address, paths))
    in_memory = list(_in_memory(sources))
    if options and not sources:
        raise InputError(
            "Options need the path that they are for. Give it too: `graphdb-app load PATH --OPTION ...`."
        )
    if settings.since and not remote:
        raise InputError("`since` is for an address. To limit a question, give --since to that question.")

    def change(catalog: "Catalog") -> "Catalog":
        if not (sources or catalog.index.sources or catalog.configured):
            raise InputError("Give a file or folder to load, such as: graphdb-app load people.csv")
        if paths or not sources:
            catalog = catalog.with_paths(paths, settings)
        names = set()
        for given, data in in_memory:
            name, (reading, plain) = read_object(data, given, settings)
            if (
                keeping := catalog.options_for(name, settings)
            ) != settings:  # columns that it had stored stay
                _, (reading, plain) = read_object(data, given, keeping)
            if name in names:
                raise InputError('Several tables of one kind need names: load({"mail": one, "chat": other}).')
            names.add(name)
            catalog = catalog.with_reading(name, reading, plain, settings)
        return catalog

    with fetching.fetched(self, remote if sources else None, settings, dry_run) as problems:
        catalog = change_catalog(self, "load", change, dry_run)
        rows = _summarised(catalog)
    read = {outcome.source for outcome in catalog.outcomes}
    for problem in (*behind(catalog, read, ask_remote=False).values(), *problems):
        log.warning(problem)
    if problems:
        rows.attrs["failed"] = True
    return rows


def unload(self: Engine, *sources: PathLike, dry_run: bool = False) -> pd.DataFrame:
    """Take out what these sources gave, and stop reading them. Give a name, a path, a folder or an address."""
    given = [_path_or_address(self, each) if addresses.is_address(each) else each for each in sources]
    before = self.files.catalog()
    given = [each for each in given if not fetching.abandon(before, str(each), dry_run)]
    if sources and not given:
        return _summarised(before)
    self.require_database()
    elsewhere = self.reading(lambda session: read_state(session.database).sources)

    def change(catalog: "Catalog") -> "Catalog":
        known = {*catalog.index.sources, *elsewhere}
        references = []
        for each in map(str, given):
            if addresses.is_address(each):
                references += fetching.references(catalog, each)
            else:
                references.append(each if each in known else _path(each))
        return catalog.without(references, elsewhere)

    catalog = change_catalog(self, "unload", change, dry_run)
    if not dry_run:
        fetching.prune(catalog)
    return _summarised(catalog)


def duplicates(self: Engine, *, accept: bool = False) -> pd.DataFrame:
    """Pairs of people who may be one, with the evidence. `accept` merges the `sure` ones and returns them."""
    found = self.files.catalog().duplicates
    sure = found[found["sure"]]
    if not accept:
        if len(sure):
            log.info("`graphdb-app people duplicates --accept` merges the sure ones.")
        return found
    if len(sure):
        pairs = list(zip(sure["alias"], sure["id"], strict=True))
        change_catalog(self, "people duplicates", lambda catalog: catalog.with_aliases(pairs))
    log.info(f"Added {len(sure):,} rows to aliases.csv. `graphdb-app people split ID` undoes a merge.")
    if left := len(self.files.catalog().duplicates):
        log.info(f"{left:,} possible pairs remain for you to decide: `graphdb-app people duplicates`.")
    return sure


def init(self: Engine, *paths: PathLike, **options: Any) -> Path:
    """Add a commented `[[source]]` entry to graphdb.toml for each table and export that it lacks.

    With no paths, draft instead how the database's own labels and types map onto ours.
    """
    from graphdb_app.sources.tables.draft import draft

    if any(map(addresses.is_address, paths)):
        raise InputError("An address needs no mapping. Give it to `graphdb-app load`.")
    entries = [config.validated(SourceOptions, {**options, "path": _path(each)}) for each in paths]
    file = self.folder / config.FILE
    text = draft(self.folder, entries, self.config.source) if paths else _drafted_mapping(self)
    self.folder.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as opened:
        opened.write("\n" * bool(text and opened.tell()) + text)
    then = "load" if paths else "rank"
    log.info(
        f"Wrote {file}. Check it, then run `graphdb-app {then}`." if text else f"Nothing to add to {file}."
    )
    return file


def _drafted_mapping(self: Engine) -> str:
    if "mapping" in self.config.model_fields_set:
        raise InputError(f"{config.FILE} has a mapping already. Remove it to draft a new one.")
    text = self.reading(lambda session: draft_mapping(session.database)) if self.has_database else ""
    if not text:
        raise InputError(
            "The database holds no graph of its own to map. "
            "For files, run `graphdb-app init PATH`, or just `graphdb-app load PATH`."
        )
    return text


def _path_or_address(self: Engine, given: PathLike) -> str:
    """A fetched copy stands for its address."""
    if addresses.is_address(given):
        return addresses.parse(str(given)).text
    return copies.address_of(self.folder, self.folder / _path(given)) or _path(given)


def _path(given: PathLike) -> str:
    """Relative to the current folder; or to the workspace, if only that has such a file."""

    path = Path(given).expanduser()
    here = path.exists() or glob(str(path), recursive=True)  # noqa: PTH207
    return str(path.absolute() if here else path)


def change_catalog(
    self: Engine, command: str, change: Callable[["Catalog"], "Catalog"], dry_run: bool = False
) -> "Catalog":
    """Files are read and checked first, so that a bad one neither starts a server nor holds the lock."""
    before = self.files.catalog()
    catalog = prepared(self.files, change(before))

    def action(session: Session) -> None:
        nonlocal catalog
        now = session.files.catalog()
        is_same = (now.index, now.opened_rows) == (before.index, before.opened_rows)
        if not is_same and now.index.digest != catalog.digest:  # another command came between
            catalog = prepared(session.files, change(now))
        done = ", ".join(f"{count:,} {what}" for what, count in store(session, catalog).items())
        if done:
            log.debug(f"In the database: {done}.")
        else:
            log.info("In the database, nothing changed.")
        finish_erasure(session)

    if dry_run:
        log.info("A dry run: nothing was written.")
    else:
        self.writing(command, action)
        scrub_server(self)
    return catalog


def _summarised(catalog: "Catalog") -> pd.DataFrame:
    from graphdb_app.sources.catalog.behind import far_behind
    from graphdb_app.sources.catalog.summary import summary

    for outcome in catalog.outcomes:
        for note in outcome.notes if outcome.state != "skipped" else ():
            log.warning(note)
    if behind := far_behind(catalog.index):
        log.info(behind)
    mention_duplicates(catalog.probable_duplicates)
    return summary(catalog)


def _in_memory(sources: Collection[object]) -> Iterator[tuple[str | None, object]]:
    for source in sources:
        if isinstance(source, Mapping):
            yield from source.items()
        elif not isinstance(source, str | os.PathLike):
            yield None, source

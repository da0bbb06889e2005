"""Fetching the sources that are given by address, before `load` and `sync` read them."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING

from graphdb_app.engine.core import Engine
from graphdb_app.errors import GraphdbError
from graphdb_app.sources.live import addresses, copies
from graphdb_app.sources.options import SourceOptions

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog
    from graphdb_app.sources.live.run import Settings

log = logging.getLogger(__name__)


def fetch_for_sync(engine: Engine) -> None:
    """Each failure is recorded with its address, for the sync to report. No database lock is held meanwhile."""
    catalog = engine.files.catalog()
    known = _entries(catalog)
    if not (known or copies.addresses(catalog.folder)):
        return
    from graphdb_app.sources.live.fetching import fetch
    from graphdb_app.workspace.loading import change_catalog

    engine.files.create_state()
    prune(catalog)
    settings = _settings(engine, catalog)
    for address, entry in (_pending(catalog) | known).items():
        folder = copies.folder_of(catalog.folder, address)
        try:
            run = fetch(entry, settings, pending=address not in known)
            if address not in known and any(copies.within(folder)):
                change_catalog(engine, "sync", methodcaller("with_paths", [address], entry))
                _update_state(folder, pending=None)
            elif address not in known and not run.problems:
                copies.remove(folder)
        except GraphdbError as error:
            _update_state(folder, problems=[str(error)])


@contextmanager
def fetched(
    engine: Engine, given: Sequence[str] | None, options: SourceOptions, dry_run: bool
) -> Iterator[list[str]]:
    """Fetch these addresses, or with None all that are known, for a load that runs meanwhile.

    Gives what could not be fetched. It is an error if that leaves an address with nothing to load.
    """
    if given is not None and not given:
        yield []
        return
    from graphdb_app.sources.catalog.finding import layered
    from graphdb_app.sources.live.fetching import fetch
    from graphdb_app.sources.live.freshness import described

    catalog = engine.files.catalog()
    known = _entries(catalog)
    entries = known
    if given:
        earlier = _pending(catalog) | known
        entries = {
            each: layered([earlier.get(each, options), options.model_copy(update={"path": each})])
            for each in given
        }
    settings = replace(
        _settings(engine, catalog), compare_after=0, excluded=() if given else catalog.index.excluded
    )
    folders = {each: copies.folder_of(catalog.folder, each) for each in entries}
    new = [folder for folder in folders.values() if not folder.exists()]
    is_new_workspace, problems = not engine.files.state.exists(), []
    try:
        for address, entry in entries.items():
            if dry_run and folders[address] not in new:
                log.info(f"A dry run reads {address} as it was last fetched.")
                continue
            engine.files.create_state()
            run = fetch(entry, settings, pending=address not in known and not dry_run)
            if not any(copies.within(run.folder)):
                if not run.problems:  # it is empty, so there is nothing to go on with
                    copies.remove(run.folder)
                raise GraphdbError(
                    described(run.problems or run.notes or [f"{address} has nothing to load."])
                )
            for note in run.notes:
                log.warning(note)
            if run.problems:
                problems.append(f"{address} could not be fetched in full.\n{described(run.problems)}")
        yield problems
        for folder in () if dry_run else folders.values():
            _update_state(folder, pending=None)
    finally:
        for folder in new:
            # A mistyped address leaves nothing behind, but saved pages stay for the next attempt.
            held = copies.within(folder, unfinished=True)
            if dry_run or all(each.name.endswith(copies.HISTORY + copies.UNFINISHED) for each in held):
                copies.remove(folder)
        with suppress(OSError):
            copies.home(catalog.folder).rmdir()
        if is_new_workspace and [each.name for each in engine.files.state.glob("*")] == [".gitignore"]:
            copies.remove(engine.files.state)


def references(catalog: "Catalog", address: str) -> list[str]:
    """What to unload for an address: itself, or else its part of an organisation that was loaded whole."""
    parsed = addresses.parse(address)
    if parsed.text in _entries(catalog):
        return [parsed.text]
    names = (
        name
        for name, source in catalog.index.sources.items()
        if f"{name.lower()}/".startswith(f"{parsed.name.lower()}/")
        and any(map(addresses.is_address, source.entries))
    )
    return list(names) or [parsed.text]


def abandon(catalog: "Catalog", address: str, dry_run: bool) -> bool:
    """Whether the address was one whose first load did not finish, and has now been given up."""
    if address in _entries(catalog) or address not in _pending(catalog):
        return False
    if not dry_run:
        copies.remove(copies.folder_of(catalog.folder, address))
        log.info(f"Removed the unfinished copy of {address}.")
    return True


def forget_in_copies(engine: Engine) -> list[tuple[str, str]]:
    """Erase those who are forgotten from the fetched records. Gives the repositories, which cannot be changed."""
    from graphdb_app.sources.live import erasing, records

    catalog, places = engine.files.catalog(), []
    forgotten = _settings(engine, catalog).forgotten
    for address in copies.addresses(engine.folder):
        for copy in copies.within(copies.folder_of(engine.folder, address), unfinished=True):
            if copy.is_dir():
                note = f"a private copy with whole commit messages: `unload {address}` deletes it"
                places.append((copy.relative_to(engine.folder).as_posix(), note))
            elif copy.stat().st_size:
                with records.writing(copy) as held:
                    erasing.keep_out(held, forgotten)
    return places


def prune(catalog: "Catalog") -> None:
    copies.prune(catalog.folder, _entries(catalog), catalog.index.excluded)


def _entries(catalog: "Catalog") -> dict[str, SourceOptions]:
    from graphdb_app.sources.catalog.finding import layered

    every = [
        each for each in (*catalog.index.entries, *catalog.configured) if addresses.is_address(each.path)
    ]
    return {entry.path: layered([each for each in every if each.path == entry.path]) for entry in every}


def _pending(catalog: "Catalog") -> dict[str, SourceOptions]:
    states = {
        each: copies.read_state(copies.folder_of(catalog.folder, each))
        for each in copies.addresses(catalog.folder)
    }
    return {address: SourceOptions(**state.pending) for address, state in states.items() if state.pending}


def _update_state(folder: Path, **changes: object) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    copies.write_state(folder, copies.read_state(folder).model_copy(update=changes))


def _settings(engine: Engine, catalog: "Catalog") -> "Settings":
    from graphdb_app.sources.live.run import Settings
    from graphdb_app.sources.merge.forgetting import Forgotten

    config, index = engine.config, catalog.index
    return Settings(
        catalog.folder,
        engine.environment,
        longest_wait=config.longest_wait.total_seconds(),
        compare_after=config.find_deletions_after.total_seconds(),
        excluded=index.excluded,
        expired_before=catalog.since,
        forgotten=Forgotten(index.salt, frozenset(index.forgotten)),
    )

"""`forget`."""

import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from graphdb_app.base.markdown import escaped
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.graph.lookup import find
from graphdb_app.sources.live.copies import is_copy
from graphdb_app.store.load_nodes import erase
from graphdb_app.sync import steps
from graphdb_app.sync.erasure import scrub_server
from graphdb_app.sync.job import finish_erasure
from graphdb_app.sync.loading import store
from graphdb_app.workspace import fetching
from graphdb_app.workspace.backups import DUMP

log = logging.getLogger(__name__)

PACKED = (".xlsx", ".parquet")
"""A search of their bytes would find nothing, whatever they hold."""
SEARCHED = (".html", ".htm", ".toml", ".gexf", ".graphml", ".csv", ".zip", ".md")
"""The files at the top of the workspace that may be ours, though not on record."""


def forget(
    self: Engine, id: str, *, by_name: bool | Callable[[list[str]], bool] | None = None
) -> pd.DataFrame:
    """Erase a person from the workspace and the graph for good, and compute all results anew.

    Returns the files that may still hold them. If some of their accounts were joined by name alone, `by_name`
    must say whether those go too. It may be a function that is given their list.
    """
    from graphdb_app.sources.catalog.people import account_named, joined_by_name

    steps.configured(self.config)  # a mistake there is reported before anything changes
    self.require_database()
    everyone = self.reading(lambda session: session.pull(edges=False))
    person = everyone.nodes.iloc[find(everyone, str(id), PERSON)]
    catalog = self.files.catalog()
    account = account_named(catalog, person["id"], str(id))
    doubtful = joined_by_name(catalog, account)
    everything = doubtful.empty or _erases_namesakes(account, doubtful, by_name)
    known_by = person.reindex(["id", "name", "email", "emails", "aliases"]).explode().dropna().astype("str")
    if not everything:
        known_by = known_by[~known_by.isin(doubtful.reindex(columns=["id", "email"]).stack())]
    # A short id such as p4 would be found in any file.
    texts = sorted({text for text in known_by if "@" in text or " " in text} or {person["name"]})
    sources = catalog.files_naming(account, by_name=everything)

    def action(session: Session) -> None:
        # All that can be refused is, before the first change.
        store(session, session.files.catalog().forgetting(account, by_name=everything), forgetting=True)
        if everything or person["id"] not in set(doubtful["id"]):
            erase(session.database, PERSON, person["id"])
        for alias in set(catalog.accounts_of(account)["id"]) - {
            person["id"],
            *([] if everything else doubtful["id"]),
        }:
            erase(session.database, PERSON, alias)  # an earlier version may have left a node under that id
        log.info("The person is erased, and will be left out of later loads.")
        finish_erasure(session)

    self.writing("forget", action)
    scrub_server(self)
    notes = {
        path: "a source file: it is never changed" for path in sources if not is_copy(self.folder / path)
    }
    for path in _named_after(
        texts, (source.path for source in catalog.index.sources.values() if source.path)
    ):
        notes[path] = "a source named after them: the workspace keeps that name until you `unload` it"
    places = list(notes.items())
    places += fetching.forget_in_copies(self)
    places += _other_places(self, texts, {(self.folder / path).resolve() for path in sources})
    return pd.DataFrame(places, columns=["may still hold them", "note"])


def _erases_namesakes(
    account: str, doubtful: pd.DataFrame, by_name: bool | Callable[[list[str]], bool] | None
) -> bool:
    accounts = sorted(doubtful["id"])
    if by_name is None:
        raise InputError(
            f"Only a name ties {account} to {', '.join(accounts)}, so nothing was erased. Add --by-name if they "
            "are the same person, or --no-by-name to keep those (in Python, by_name=True or False)."
        )
    erases = by_name(accounts) if callable(by_name) else by_name
    log.info(f"Joined by name alone, and {'erased too' if erases else 'kept'}: {', '.join(accounts)}.")
    return erases


def _named_after(texts: list[str], paths: Iterable[str]) -> list[str]:
    def words(text: str) -> str:
        return re.sub(r"[\W_]+", " ", f" {text.casefold()} ")

    return [path for path in paths if any(words(text) in words(path) for text in texts)]


def _other_places(engine: Engine, texts: list[str], sources: set[Path]) -> Iterator[tuple[str, str]]:
    from graphdb_app.store.local.remnants import holds

    nearby = [
        file for file in sorted(engine.folder.iterdir()) if file.suffix.lower() in SEARCHED and file.is_file()
    ]
    for file in (file for file in dict.fromkeys([*engine.files.written(), *nearby]) if file not in sources):
        if _is_backup(file):
            yield str(file), "a backup: delete it, or run `forget` again after restoring it"
        elif file.suffix.lower() in PACKED or holds(file, [*texts, *map(escaped, texts)]):
            yield str(file), "delete it, or make it again"
    if not engine.is_local:
        yield (
            engine.address.uri if engine.address else "the Neo4j server",
            "its logs and freed space, until reused",
        )
    for file in engine.server.files_holding(texts) if engine.server.home.exists() else ():
        yield str(file), "the database: a namesake, a source's name, or data of your own has this text"


def _is_backup(file: Path) -> bool:
    if not zipfile.is_zipfile(file):
        return False
    with zipfile.ZipFile(file) as archive:
        return DUMP in archive.namelist()

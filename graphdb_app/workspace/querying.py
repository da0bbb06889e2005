"""`query` and `clean`, and the graph in memory."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from graphdb_app.base import notes
from graphdb_app.catalogue import Needs
from graphdb_app.config import validated
from graphdb_app.engine.core import Engine
from graphdb_app.engine.session import Session
from graphdb_app.errors import InputError
from graphdb_app.graph.core import Graph
from graphdb_app.graph.selection import Selection
from graphdb_app.store import publish
from graphdb_app.store import query as queries
from graphdb_app.store.state import read_state
from graphdb_app.workspace.keywords import Selecting

if TYPE_CHECKING:
    import networkx as nx


def query(
    self: Engine,
    query: str | os.PathLike[str] | None = None,
    parameters: Mapping[str, Any] | None = None,
    *,
    write: bool = False,
    typed: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Run a shipped query by name, a file, or Cypher; with none, list the shipped queries.

    The transaction is read-only unless `write`. `typed` parameters are text as typed on a command line.
    """
    if query is None:
        return queries.catalogue()
    if os.path.isfile(query):  # noqa: PTH113 (Path.is_file raises on text too long to be a path)
        try:
            text = Path(query).read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{query} is not UTF-8 text. Save it as UTF-8.") from None
    else:
        text = queries.text_of(self.config.mapping, str(query))
    values = {**queries.typed(text, typed or {}), **(parameters or {})}

    def run(session: Session) -> pd.DataFrame:
        if isinstance(text, queries.Shipped):
            session.whole_state()
        if read_state(session.database).unfinished:  # the user's own Cypher may be a look at what went wrong
            notes.warn(
                "A load has not finished, so the data is partial. If none is under way, run `graphdb-app sync`."
            )
        elif not write:
            session.warn_if_outdated()
        return queries.run(session.database, text, values, write=write)

    with notes.collecting() as made:
        rows = self.writing("query", run, repeatable=False, gives_way=True) if write else self.reading(run)
    rows.attrs["notes"] = list(made)
    return rows


def clean(self: Engine) -> pd.DataFrame:
    """Remove every result, run and trained model. The loaded graph, and all that users added, stay."""
    removed = self.writing("clean", lambda session: publish.clean(session.database))
    self.files.drop_derived()
    return pd.DataFrame(removed.items(), columns=["result", "removed"])


def graph(self: Engine, **selection: Unpack[Selecting]) -> Graph:
    """The selected part of the database, in memory; the whole of it by default."""
    chosen = validated(Selection, dict(selection))
    self.require_database()
    kept = self.reading(lambda session: session.facts(chosen, Needs(files=True)).graph)
    return replace(kept, nodes=kept.nodes.copy(), events=kept.events.copy())  # the caller may change these


def to_networkx(self: Engine, **selection: Unpack[Selecting]) -> "nx.MultiGraph":
    """The same as a NetworkX multigraph. With `directed=True`, `load` takes it back as it was."""
    from graphdb_app.graph import networkx

    return networkx.to_networkx(graph(self, **selection))

"""`query` and `clean`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.store import query as queries
from graphdb_app.store.publish import clean
from graphdb_app.workspace.base import Base


class Querying(Base):
    def query(
        self,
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

        def run() -> pd.DataFrame:
            return queries.run(self._database, text, values, write=write)

        return self._writing("query", run, repeatable=False, gives_way=True) if write else run()

    def clean(self) -> pd.DataFrame:
        """Remove every result, run and trained model. The loaded graph, and all that users added, stay."""
        removed = self._writing("clean", lambda: clean(self._database))
        self._drop_derived_files()
        return pd.DataFrame(removed.items(), columns=["result", "removed"])

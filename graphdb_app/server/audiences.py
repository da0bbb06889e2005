"""Answers from the graph as it is, for those who may see names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from graphdb_app.base import notes
from graphdb_app.catalogue import QUESTIONS, Needs
from graphdb_app.config import validated
from graphdb_app.engine import asking
from graphdb_app.facts.core import Facts
from graphdb_app.graph.selection import Selection
from graphdb_app.server.offers import Search
from graphdb_app.server.refusals import shown
from graphdb_app.server.search import search
from graphdb_app.workspace import Workspace


class Audience(Protocol):
    def answer(self, name: str, options: Mapping[str, Any]) -> pd.DataFrame:
        """The rows of an offered question, with its notes in `attrs`."""

    def facts(self) -> Facts:
        """The whole graph, as far as this audience may see it."""


@dataclass(frozen=True)
class Named:
    workspace: Workspace

    def answer(self, name: str, options: Mapping[str, Any]) -> pd.DataFrame:
        with shown():
            if name in QUESTIONS:
                return asking.ask(self.workspace, asking.Request.of(QUESTIONS[name], options))
            with notes.collecting() as made:
                if name == "search":
                    rows = search(self.facts(), **vars(validated(Search, dict(options))))
                elif name == "people-list":
                    rows = self.workspace.people_list(**options)
                else:
                    rows = self.workspace.duplicates()
            rows.attrs["notes"] = list(made)
            return rows

    def facts(self) -> Facts:
        with shown():
            self.workspace.require_database()
            return self.workspace.reading(lambda session: session.facts(Selection(), Needs(files=True)))

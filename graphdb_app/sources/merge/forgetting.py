"""Erasing a person from the sources' tables, and knowing them again without keeping who they were."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge.identity import emails
from graphdb_app.sources.merge.names import addresses, short_key
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.values import among


@dataclass(frozen=True)
class Forgotten:
    """Salted hashes of ids, addresses and names. A name erases mentions, never a namesake's own row."""

    salt: str = field(default_factory=lambda: secrets.token_hex(16))
    hashes: frozenset[str] = frozenset()

    def including(self, people: pd.DataFrame, shared: list[str]) -> "Forgotten":
        """Also these rows of a table of people, but not the addresses that are `shared` with others."""
        found = emails(people)
        names = people.get("name", people["id"][:0]).astype("str").dropna().map(short_key)
        known = [("id", people["id"]), ("address", found[~among(found, shared)]), ("name", names)]
        return replace(self, hashes=self.hashes.union(*(self._hashed(kind, each) for kind, each in known)))

    def rows(self, people: pd.DataFrame) -> pd.Series:
        """Which rows of a table of people are forgotten, by id or by address."""
        found = emails(people)
        return self._holds("id", people["id"]) | people.index.isin(found.index[self._holds("address", found)])

    def erased(self, tables: Tables, plain: bool) -> Tables:
        """The tables without the forgotten people, their edges, or cells that name them."""
        nodes, edges = dict(tables.nodes), tables.edges
        if PERSON in nodes:
            nodes[PERSON] = nodes[PERSON][~self.rows(nodes[PERSON])]
        for end in ("source", "target"):
            ids = edges[end][edges[f"{end}_label"] == PERSON]
            gone = self._holds("id", ids)
            if plain:
                own = edges[REFERENCE][ids.index].fillna(end) != end if REFERENCE in edges else False
                gone |= self._mentions(ids) & ~(
                    among(ids, nodes[PERSON]["id"] if PERSON in nodes else []) | own
                )
            edges = edges.drop(ids.index[gone])
        if "record" in edges:  # the id of a comment may hold that of its writer
            parts = edges["record"].dropna().str.split("/").explode().astype("str")
            edges = edges.drop(parts.index[self._holds("id", parts) & parts.str.contains(":")].unique())
        for label, table in nodes.items():
            own_columns = ["id", "name"] if label == PERSON else ["id"]
            nodes[label] = self._blanked(table, table.columns.difference(own_columns))
        return Tables(nodes, self._blanked(edges, edges.columns.difference(["source", "target", "type"])))

    def _blanked(self, table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
        for name in names:
            if (
                table[name].dtype == "str"
                and not name.endswith("_label")
                and name not in ("record", REFERENCE)
            ):
                cells = table[name].dropna()
                gone = self._mentions(cells, full_names=name != "lead")
                # A short id such as 7 could be anything, except in a column that holds ids of people.
                gone |= self._holds("id", cells) & ((name == "lead") | cells.str.contains(r"\D.*\d|[:@]"))
                table = table.assign(**{name: table[name].mask(table.index.isin(cells.index[gone]))})
        return table

    def _mentions(self, cells: pd.Series, full_names: bool = False) -> pd.Series:
        distinct = cells.drop_duplicates().reset_index(drop=True)
        found, keys = addresses(distinct), distinct.map(short_key).astype("str")
        named = self._holds("name", keys) & (keys.str.contains(" ") | (not full_names))
        return among(cells, distinct[named | distinct.index.isin(found.index[self._holds("address", found)])])

    def _holds(self, kind: str, cells: pd.Series) -> pd.Series:
        distinct = cells.unique().tolist()
        pairs = zip(distinct, self._hashed(kind, distinct), strict=True)
        return among(cells, [cell for cell, hashed in pairs if hashed in self.hashes])

    def _hashed(self, kind: str, texts: Iterable[str]) -> list[str]:
        return [hashlib.sha256(f"{self.salt}\0{kind}\0{text}".encode()).hexdigest() for text in texts]

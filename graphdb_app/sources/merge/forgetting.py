"""Erasing a person from the sources' tables, and knowing them again without keeping who they were."""

import hashlib
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

from graphdb_app.base.tables import EDGE_KEY, Tables
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge import mentions
from graphdb_app.sources.merge.identity import emails
from graphdb_app.sources.merge.joining import spellings
from graphdb_app.sources.merge.names import addresses, short_key
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.values import among

PLACEHOLDER = "[forgotten]"
KEYS = ("id", "source", "target", "record", "team")
"""Texts that identify something, so that different ones must stay different."""
NOT_TEXT = ("source_label", "target_label", "type", REFERENCE)
OWN = ("id", "name", "email", "emails", "login", "names", "former_ids")
"""These say who a row's person is, and mention nobody."""


@dataclass(frozen=True)
class Forgotten:
    """Salted hashes, each of a kind and a text.

    - `id`, `address`, `name`: who they were. A name erases mentions, never a namesake's own row.
    - `unnamed`: an id that came without a name, so that nobody can be told from its holder.
    - `reused`: an id that a new person has now.
    - `tie`: a table's edge under a forgotten id, which must not pass to that new person.
    """

    salt: str = field(default_factory=lambda: secrets.token_hex(16))
    hashes: frozenset[str] = frozenset()

    def including(self, people: pd.DataFrame, shared: list[str]) -> "Forgotten":
        """Also these rows of one person, but not the addresses that are `shared` with others."""
        known = self._knowing(people, shared)._without("reused", people["id"])
        return known if len(_names(people)) else known._with("unnamed", people["id"])

    def learning(self, people: pd.DataFrame, shared: list[str], plain: bool) -> "Forgotten":
        """With what a table of people reveals: further ids, addresses and names, and ids in new hands."""
        theirs = self.rows(people, plain)
        newcomers = people["id"][self._holds("id", people["id"]) & ~theirs]
        return self._knowing(people[theirs], shared)._with("reused", newcomers)

    def reused(self, ids: pd.Series) -> pd.Series:
        return self._holds("reused", ids)

    def ties(self, tables: Tables) -> frozenset[str]:
        """The hashes of the edges under forgotten ids that nobody else has taken."""
        edges, theirs = tables.edges, pd.Series(False, tables.edges.index)
        for end in ("source", "target"):
            held = edges[end][(edges[f"{end}_label"] == PERSON) & self._holds("id", edges[end])]
            theirs[held.index[~self.reused(held)]] = True
        return frozenset(self._hashed("tie", _spelled(edges[theirs])))

    def rows(self, people: pd.DataFrame, plain: bool) -> pd.Series:
        """Which rows of a table of people are forgotten. Only a table can give their id to someone else."""
        found, held = emails(people), people[self._holds("id", people["id"])]
        names = _names(held)
        same_name = held.index.isin(names.index[self._holds("name", names)])
        another = held.index.isin(names.index) & plain & ~self._holds("unnamed", held["id"])
        by_id = held.index[same_name | ~(another | self.reused(held["id"]))]
        by_address = found.index[self._holds("address", found)]
        theirs = [*by_id, *by_address]
        if "former_ids" in people and not plain:  # several people may have had that id, so the name decides
            former, called = people["former_ids"].explode().dropna().astype("str"), _names(people)
            theirs += (
                former.index[self._holds("id", former)]
                .intersection(called.index[self._holds("name", called)])
                .tolist()
            )
        return pd.Series(people.index.isin(theirs), people.index)

    def namesakes(self, people: pd.DataFrame, plain: bool) -> set[str]:
        """The forgotten names that someone else in this table has."""
        names = _names(people[~self.rows(people, plain)])
        return set(names[self._holds("name", names)])

    def erased(self, tables: Tables, plain: bool, namesakes: Collection[str]) -> Tables:
        """The tables without the forgotten people, their edges, or their addresses and names in any text."""
        nodes, edges = dict(tables.nodes), tables.edges
        people = nodes.get(PERSON, pd.DataFrame(columns=["id"], dtype="str"))
        theirs = self.rows(people, plain)
        if PERSON in nodes:
            nodes[PERSON] = people[~theirs]
        for end in ("source", "target"):
            edges = edges.drop(self._edges_at(edges, end, people["id"][~theirs], people["id"][theirs], plain))
        if "record" in edges:  # the id of a comment may hold that of its writer
            parts = edges["record"].dropna().str.split("/").explode().astype("str")
            edges = edges.drop(parts.index[self._holds("id", parts) & parts.str.contains(":")].unique())
        for label, table in nodes.items():
            nodes[label] = self._cleaned(table, OWN if label == PERSON else (), namesakes)
        edges = self._cleaned(edges, (*NOT_TEXT, "source", "target"), namesakes)
        for end in ("source", "target"):
            things = self._texts(edges[end][edges[f"{end}_label"] != PERSON].rename("id"), namesakes)
            edges = edges.assign(**{end: edges[end].mask(edges[f"{end}_label"] != PERSON, things)})
        return Tables(nodes, edges)

    def scrubbed(self, text: str, namesakes: Collection[str], is_key: bool = False) -> str:
        """The text with a placeholder for each forgotten address and full name."""
        return mentions.replaced(
            text,
            lambda address: self._hash("address", address) in self.hashes,
            lambda name: self._hash("name", name) in self.hashes and name not in namesakes,
            f"[forgotten {self._hash('key', text)[:8]}]" if is_key else PLACEHOLDER,
        )

    def _edges_at(
        self, edges: pd.DataFrame, end: str, staying: pd.Series, leaving: pd.Series, plain: bool
    ) -> pd.Index:
        """The edges that have a forgotten person at this end. The ids are those of the source's own rows."""
        ids = edges[end][edges[f"{end}_label"] == PERSON]
        own = edges[REFERENCE][ids.index].fillna(end) != end if REFERENCE in edges else False
        listed, gone = among(ids, staying), self._holds("id", ids)
        passed_on = ids.index[gone & (listed | ~among(ids, leaving))]
        passed_on = passed_on[self.reused(ids[passed_on])]
        gone[passed_on] = self._holds("tie", _spelled(edges.loc[passed_on])) & ~(listed & own)[passed_on]
        if plain:
            gone |= self._mentions(ids) & ~(listed | own)
        return ids.index[gone]

    def _cleaned(
        self, table: pd.DataFrame, spared: Collection[str], namesakes: Collection[str]
    ) -> pd.DataFrame:
        table = table.copy(deep=False)
        for name in table.columns.difference(list(spared)):
            cells = table[name].dropna()
            if cells.dtype == object:
                table[name] = table[name].map(lambda items: self._items(items, namesakes), "ignore")
            elif cells.dtype == "str":
                cells = self._texts(cells, namesakes)
                gone = cells == PLACEHOLDER
                if name not in ("id", "record"):
                    # A short id such as 7 could be anything, except in a column that holds ids of people.
                    ids = cells[(name == "lead") | cells.str.contains(r"\D.*\d|[:@]")]
                    gone[ids.index[self._holds("id", ids) & ~self.reused(ids)]] = True
                if name == "lead":
                    gone |= self._mentions(table[name].dropna())
                table[name] = cells[~gone]
        return table.rename(columns=lambda name: self.scrubbed(name, namesakes, is_key=True))

    def _texts(self, cells: pd.Series, namesakes: Collection[str]) -> pd.Series:
        worded = cells[cells.str.contains(r"[^A-Za-z0-9]")].unique().tolist()
        after = (self.scrubbed(text, namesakes, cells.name in KEYS) for text in worded)
        changes = {text: clean for text, clean in zip(worded, after, strict=True) if clean != text}
        changed = among(cells, list(changes))
        return cells.mask(changed, cells[changed].map(changes).astype("str"))

    def _items(self, items: object, namesakes: Collection[str]) -> object:
        if not isinstance(items, list):
            return items
        return [self.scrubbed(item, namesakes) if isinstance(item, str) else item for item in items]

    def _mentions(self, cells: pd.Series) -> pd.Series:
        distinct = cells.drop_duplicates().reset_index(drop=True)
        found, named = addresses(distinct), self._holds("name", distinct.map(short_key).astype("str"))
        return among(cells, distinct[named | distinct.index.isin(found.index[self._holds("address", found)])])

    def _knowing(self, people: pd.DataFrame, shared: list[str]) -> "Forgotten":
        found, names = emails(people), _names(people)
        known = self._with("id", people["id"])._with("address", found[~among(found, shared)])
        return known._with("name", names)._without("unnamed", people["id"][names.index])

    def _with(self, kind: str, texts: Iterable[str]) -> "Forgotten":
        return replace(self, hashes=self.hashes.union(self._hashed(kind, texts)))

    def _without(self, kind: str, texts: Iterable[str]) -> "Forgotten":
        return replace(self, hashes=self.hashes.difference(self._hashed(kind, texts)))

    def _holds(self, kind: str, cells: pd.Series) -> pd.Series:
        return among(
            cells, [cell for cell in cells.unique().tolist() if self._hash(kind, cell) in self.hashes]
        )

    def _hashed(self, kind: str, texts: Iterable[str]) -> list[str]:
        return [self._hash(kind, text) for text in texts]

    def _hash(self, kind: str, text: str) -> str:
        return hashlib.sha256(f"{self.salt}\0{kind}\0{text}".encode()).hexdigest()


def _names(people: pd.DataFrame) -> pd.Series:
    """Under each row's index, every spelling of its name."""
    hinted = people.rename(columns={"names": "_names"}) if "_names" not in people else people
    return spellings(hinted).map(short_key).astype("str")


def _spelled(edges: pd.DataFrame) -> pd.Series:
    rows = edges[[*EDGE_KEY, "time"]].itertuples(index=False, name=None)
    return pd.Series(["\0".join(map(str, row)) for row in rows], edges.index, dtype="str")

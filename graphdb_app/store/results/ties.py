"""Results that are relationships. Each has its run's `mark` in `_result`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.questions.answer import Ties
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.columns import numbers, property_bulk, property_map
from graphdb_app.store.database import Database
from graphdb_app.store.keys import internal_ids
from graphdb_app.store.results.checksums import Hashes, content_hashes, place_hashes, read_back
from graphdb_app.store.results.values import Keys, report_gone
from graphdb_app.store.schema import Cypher, quoted
from graphdb_app.store.statements import statement

PER_STATEMENT = 20_000


class Scope(NamedTuple):
    """The stored ties that an answer replaces."""

    relationships: Ints
    other_marks: Collection[str] = ()
    """Of the ties of this type that stay, where that takes no further reading."""


class Held(NamedTuple):
    relationships: Ints
    places: Hashes
    hashes: Hashes
    marked: Bools
    """Which have the mark that was asked for."""
    marks: set[str]


@dataclass(frozen=True)
class Wanted:
    """An answer's ties of one type."""

    type: str
    sources: Ints
    targets: Ints
    values: pd.DataFrame
    places: Hashes
    hashes: Hashes

    @classmethod
    def of(cls, parts: Sequence[Ties], keys: Keys) -> "Wanted":
        rows = pd.concat([part.rows for part in parts if len(part.rows)] or [parts[0].rows])
        sources = np.concatenate([internal_ids(keys(p.source_label), p.rows["source"]) for p in parts])
        targets = np.concatenate([internal_ids(keys(p.target_label), p.rows["target"]) for p in parts])
        values = rows.drop(columns=["source", "target"])
        if not (both := (sources >= 0) & (targets >= 0)).all():
            report_gone(pd.concat([rows["source"][sources < 0], rows["target"][targets < 0]]))
            sources, targets, values = sources[both], targets[both], values[both]
        places = place_hashes(sources, targets)
        hashes = content_hashes(places, {str(name): column for name, column in values.items()})
        return cls(parts[0].type, sources, targets, values, places, hashes)

    def bulks(self, database: Database, held: Held, mark: str) -> Iterator[Bulk]:
        """A stored tie with the right ends is kept, and given the right values if it lacks them."""
        at = np.full(len(self.places), -1)
        if len(held.places):
            firsts = np.flatnonzero(~pd.Index(held.places).duplicated())
            at = np.append(firsts, -1)[pd.Index(held.places[firsts]).get_indexer(pd.Index(self.places))]
            at[pd.Index(at).duplicated()] = -1
        yield removal(np.delete(held.relationships, at[at >= 0]))

        kept, properties = np.flatnonzero(at >= 0), property_map(self.values)
        rows = kept[(held.hashes[at[kept]] != self.hashes[kept]) | ~held.marked[at[kept]]]
        text = statement("update_ties", properties=Cypher(f"{properties}," if properties else ""))
        bulk = property_bulk(text, self.values.iloc[rows], {"mark": mark}, ids=held.relationships[at[rows]])
        yield replace(bulk, independent=True)

        new = at < 0 if len(kept) else slice(None)
        text = statement("create_ties", type=database.schema.type(self.type), properties=properties)
        ends = {"from": self.sources[new], "to": self.targets[new]}
        bulk = property_bulk(text, self.values[new], {"mark": mark}, **ends)
        yield replace(bulk, batch=5_000, ends=(ends["from"], ends["to"]))


def scope(database: Database, parts: Sequence[Ties], keys: Keys, mark: str) -> Scope:
    first = parts[0]
    if first.only_from is None and first.about is None:
        return Scope(every(database, first.type))
    sources = None
    if first.only_from is not None:
        asked = [internal_ids(keys(p.source_label), pd.Series(p.only_from, dtype="str")) for p in parts]
        sources = np.setdiff1d(np.concatenate(asked), -1).tolist()
    name = database.schema.type(first.type)
    if first.continues:
        [row] = database.read(statement("ties_from", type=name), sources=sources)
        return Scope(numbers(row["relationships"]))
    [row] = database.read(statement("result_ties", type=name), sources=sources, about=first.about, mark=mark)
    return Scope(numbers(row["relationships"]), row["other_marks"])


def every(database: Database, type: str) -> Ints:
    """The relationships of the type, the user's own too."""
    [row] = database.read(statement("ties_of_type", type=database.schema.type(type)))
    return numbers(row["relationships"])


def count(database: Database, type: str) -> int:
    return int(database.read(statement("count_ties", type=database.schema.type(type)))[0]["count"])


def held(database: Database, relationships: Ints, columns: Sequence[str], mark: str) -> Held:
    """Those of the relationships that are results, with the hashes of these properties."""
    lists = ", ".join(f"collect(coalesce(r.{quoted(name)}, NaN))" for name in columns)
    text = statement("tie_values", lists=Cypher(lists))

    def read(rows: slice) -> list[Held]:
        found = []
        for row in database.read(text, ids=relationships[rows].tolist()):
            places = place_hashes(numbers(row["sources"]), numbers(row["targets"]))
            hashes = content_hashes(places, dict(zip(columns, map(read_back, row["columns"]), strict=True)))
            marked = np.full(len(places), row["mark"] == mark)
            found.append(Held(numbers(row["relationships"]), places, hashes, marked, {str(row["mark"])}))
        return found

    parts = [Held(np.empty(0, int), np.empty(0, np.uint64), np.empty(0, np.uint64), np.empty(0, bool), set())]
    parts += [part for some in parallel_map(read, chunks(len(relationships), PER_STATEMENT)) for part in some]
    ids, places, hashes, marked, marks = zip(*parts, strict=True)
    return Held(
        np.concatenate(ids),
        np.concatenate(places),
        np.concatenate(hashes),
        np.concatenate(marked),
        set().union(*marks),
    )


def ours(database: Database, type: str, mark: str | None) -> Ints:
    """The results of the type: all, or those with this mark."""
    [row] = database.read(statement("marked_ties", type=database.schema.type(type)), mark=mark)
    return numbers(row["relationships"])


def removal(relationships: Ints) -> Bulk:
    return Bulk.of(statement("delete_ties"), relationships=relationships)

"""Results that are properties of nodes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.parallel import parallel_map
from graphdb_app.errors import InputError
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.columns import cell, numbers, property_bulk
from graphdb_app.store.database import Database
from graphdb_app.store.keys import internal_ids
from graphdb_app.store.results.checksums import Hashes, content_hashes, place_hashes, read_back
from graphdb_app.store.schema import Cypher
from graphdb_app.store.statements import statement

Keys = Callable[[str], pd.DataFrame]
"""`node_keys` of a label, read once for all that a run stores."""


@dataclass(frozen=True)
class Held:
    """What the database holds under a result's name."""

    values: pd.Series
    """By the internal id of each node that lists the result: its value, a vector's fingerprint, or NaN."""
    theirs: Ints
    """The nodes with a property of this name that is not our result."""

    @property
    def hashes(self) -> Hashes:
        return hashes(self.values.index.to_numpy(), self.values)


@dataclass(frozen=True)
class Claim:
    """The nodes that are to hold a result, beside what they hold now."""

    name: str
    rows: Ints
    """Those of the answer whose node still exists, in the order in which the server keeps the nodes."""
    nodes: Ints
    stored: pd.Series
    """For each of the nodes, its value or NaN."""
    listed: Bools
    """Which of them have the name in `_results`."""
    others: Ints
    """The nodes that hold the result and are to lose it."""

    def bulks(self, values: pd.Series, changed: Bools) -> Iterator[Bulk]:
        for kind, listed in (("update_results", self.listed), ("set_results", ~self.listed)):
            text, rows = statement(kind, name=self.name, value=cell(values)), changed & listed
            bulk = property_bulk(text, values[rows].to_frame(), {"name": self.name}, nodes=self.nodes[rows])
            yield replace(bulk, independent=True)


def hashes(nodes: Ints, values: pd.Series) -> Hashes:
    return content_hashes(place_hashes(nodes), {"value": values})


def held(database: Database, labels: Sequence[str], name: str, *, vectors: bool) -> Held:
    def read(label: str) -> tuple[pd.Series, Ints]:
        names = {"label": database.schema.label(label), "name": name, "vectors": Cypher(vectors)}
        [row] = database.read(statement("result_holders", **names), name=name)
        return read_back(row["values"]).set_axis(pd.Index(numbers(row["ours"]))), numbers(row["theirs"])

    nothing = pd.Series([], pd.Index([], np.int64), object), np.empty(0, np.int64)
    ours, theirs = zip(nothing, *parallel_map(read, labels), strict=True)
    values = pd.concat(ours)
    return Held(values[~values.index.duplicated()], np.concatenate(theirs))  # a node may have two labels


def claim(
    database: Database, labels: Sequence[str], name: str, rows: pd.DataFrame, keys: Keys, *, vectors: bool
) -> Claim:
    """Refuses where a node of the `rows` has a property of this name that is not ours."""
    if not name or name.startswith("_"):
        raise InputError(f"{name!r} cannot name a result: names that start with _ are the application's.")
    nodes = np.full(len(rows), -1)
    with ThreadPoolExecutor(1) as meanwhile:
        reading = meanwhile.submit(held, database, labels, name, vectors=vectors)
        for label in labels:
            if (here := (rows["label"] == label).to_numpy()).any():
                nodes[here] = internal_ids(keys(label), rows["id"][here])
    now = reading.result()
    if len(theirs := rows[np.isin(nodes, now.theirs)]):
        raise InputError(
            f"{theirs['label'].iloc[0]} {theirs['id'].iloc[0]!r} has a property {name!r} that is no result of "
            f"graphdb-app ({len(theirs):,} nodes do), so nothing was stored. Choose another name with "
            "--property, or with `property` in graphdb.toml."
        )
    report_gone(rows["id"][nodes < 0])
    order = np.argsort(nodes)
    order = order[np.diff(nodes[order], prepend=-1) > 0]
    nodes = nodes[order]
    at = now.values.index.get_indexer(pd.Index(nodes))
    stored = pd.Series(np.append(now.values.to_numpy(), np.nan)[at], dtype=object)
    return Claim(name, order, nodes, stored, at >= 0, np.delete(now.values.index.to_numpy(), at[at >= 0]))


def spared(values: pd.Series, stored: pd.Series, tolerance: float) -> pd.Series:
    """The values, but the stored ones where those differ least, up to a summed difference of `tolerance`."""
    old: Floats = np.fromiter((each if type(each) is float else np.nan for each in stored), float)
    new = values.to_numpy(float, copy=True)
    gaps = np.abs(new - old)
    order = np.argsort(gaps)  # NaN comes last
    close = order[np.cumsum(gaps[order]) <= tolerance]
    new[close] = old[close]
    return pd.Series(new, name=values.name)


def removal(name: str, nodes: Ints) -> Bulk:
    text = statement("remove_results", name=name)
    return Bulk(
        text, len(nodes), lambda rows: {"nodes": nodes[rows].tolist(), "name": name}, independent=True
    )


def report_gone(ids: pd.Series) -> None:
    if len(gone := ids.unique()):
        notes.warn(f"{len(gone):,} nodes were deleted meanwhile and get no result: {', '.join(gone[:5])}.")

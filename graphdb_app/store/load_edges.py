"""The relationships' part of a load: one per pair and type, holding lists of its events."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import progress
from graphdb_app.base.arrays import Ints, order_by
from graphdb_app.base.tables import EDGE_COLUMNS, ENDS
from graphdb_app.graph.core import pair_keys
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.columns import numbers, row_hashes
from graphdb_app.store.database import Database
from graphdb_app.store.load_scope import nodes_at
from graphdb_app.store.schema import entries
from graphdb_app.store.statements import statement

LISTS = {"time": "times", "weight": "weights", "origin": "sources"}
EVENTS_PER_BATCH = 5_000


@dataclass(frozen=True)
class Relationships:
    """The wanted relationships of one type. The events of the i-th are `events[starts[i]:starts[i + 1]]`."""

    events: pd.DataFrame
    starts: Ints
    sources: Ints
    targets: Ints
    hashes: Ints

    @classmethod
    def of(cls, events: pd.DataFrame, sources: Ints, targets: Ints) -> "Relationships":
        """`sources` and `targets` are the internal ids of each event's ends."""
        events = events.dropna(axis=1, how="all").assign(weight=events["weight"])
        hashes = row_hashes(events)
        # Within a pair: by time, and then by content, so that a file's row order leaves no trace.
        content = [hashes, *(events[name].to_numpy() for name in ("weight", "time") if name in events)]
        order = order_by(
            pair_keys(sources, targets, directed=True), lambda rows: [each[rows] for each in content]
        )
        sources, targets = sources[order], targets[order]
        starts = np.flatnonzero((np.diff(sources, prepend=-1) != 0) | (np.diff(targets, prepend=-1) != 0))
        bounds = np.append(starts, len(order))
        hashes = hashes[order] + row_hashes(pd.DataFrame({"_source": sources, "_target": targets}))
        # In a plain sum, two events could swap their weights unseen.
        hashes *= (2 * (np.arange(len(order)) - np.repeat(starts, np.diff(bounds))) + 1).astype(np.uint64)
        total = (np.add.reduceat(hashes, starts) | 1).view(np.int64) if len(starts) else starts
        return cls(events.iloc[order], bounds, sources[starts], targets[starts], total)

    @property
    def further(self) -> dict[str, str]:
        """The property for each column beyond the usual ones."""
        names = (name for name in self.events if name not in LISTS)
        return {name: name + "_" * (name in LISTS.values()) for name in names}

    @property
    def is_plain(self) -> bool:
        """Whether no relationship needs `weights` or a further property, which a quicker statement leaves out."""
        weights, firsts = self.events["weight"].to_numpy(float), self.starts[:-1]
        return not self.further and np.array_equal(weights, np.repeat(weights[firsts], np.diff(self.starts)))

    def parameters(self, chosen: Ints, rows: Ints) -> dict[str, Any]:
        chosen = chosen[rows]
        counts = self.starts[chosen + 1] - self.starts[chosen]
        bounds = np.append(0, np.cumsum(counts))
        events = np.repeat(self.starts[chosen] - bounds[:-1], counts) + np.arange(bounds[-1])

        def lists(name: str, needed: Any = None) -> list[tuple[Any, ...] | None]:
            """A list cannot hold null, so a gap is NaN or empty text; a list of gaps is left out."""
            if name not in self.events:
                return [None] * len(chosen)
            column = self.events[name].array.take(events)
            if needed is None:
                needed = np.logical_or.reduceat(~column.isna(), bounds[:-1])
            kind, gap = (float, np.nan) if pd.api.types.is_numeric_dtype(column) else (object, "")
            # Unlike lists, tuples of numbers and text cost the garbage collector next to nothing.
            flat = tuple(column.to_numpy(kind, na_value=gap).tolist())
            spans = zip(pairwise(bounds.tolist()), needed.tolist(), strict=True)
            return [flat[start:stop] if need else None for (start, stop), need in spans]

        weights = self.events["weight"].to_numpy(float)[events]
        uneven = np.minimum.reduceat(weights, bounds[:-1]) != np.maximum.reduceat(weights, bounds[:-1])
        return {
            "from": self.sources[chosen].tolist(),
            "to": self.targets[chosen].tolist(),
            "hashes": self.hashes[chosen].tolist(),
            "weight": np.add.reduceat(weights, bounds[:-1]).tolist(),
            "weights": lists("weight", uneven),
            "times": lists("time"),
            "sources": lists("origin"),
            "columns": [lists(name) for name in self.further],
            "names": list(self.further.values()) or None,
        }


def write(
    database: Database,
    edges: pd.DataFrame,
    held: Mapping[str, pd.DataFrame],
    types: Sequence[str],
    changes: Counter[str],
    pairs: pd.DataFrame | None = None,
    *,
    only_remove: bool = False,
) -> None:
    """Make our relationships of these types, or only these `pairs`, those of `edges`.

    `held` has the nodes of each label, or at least those at their ends.
    """
    # The server lists what it holds while we work out what is wanted.
    with ThreadPoolExecutor(1) as meanwhile:
        stored = meanwhile.map(lambda type: _held(database, type, pairs, held), types)
        ends = [nodes_at(edges, end, held) for end in ENDS]
        events = edges[["weight", "time", *(name for name in edges if name not in EDGE_COLUMNS)]]
        rows_of = edges.groupby("type", observed=True).indices
        for type in types:
            rows = rows_of.get(type, np.empty(0, int))
            if only_remove:  # Not every wanted node is there yet.
                rows = rows[(ends[0][rows] >= 0) & (ends[1][rows] >= 0)]
            sources, targets = ends[::-1] if database.schema.relationship(type).reverse else ends
            wanted = Relationships.of(events.iloc[rows], sources[rows], targets[rows])
            _write_type(database, type, wanted, next(stored), changes, only_remove)


def _held(
    database: Database, type: str, pairs: pd.DataFrame | None, nodes: Mapping[str, pd.DataFrame]
) -> pd.Series:
    """The hash of each of our relationships of this type, by internal id."""
    stored_type = database.schema.type(type)
    if pairs is None:
        [row] = database.read(statement("relationship_hashes", type=stored_type))
    else:
        ends = [nodes_at(pairs[pairs["type"] == type], end, nodes).tolist() for end in ENDS]
        sources, targets = ends[::-1] if database.schema.relationship(type).reverse else ends
        [row] = database.read(
            statement("some_relationship_hashes", type=stored_type), sources=sources, targets=targets
        )
    return pd.Series(numbers(row["hashes"]), numbers(row["relationships"]))


def _write_type(
    database: Database,
    type: str,
    wanted: Relationships,
    held: pd.Series,
    changes: Counter[str],
    only_remove: bool,
) -> None:
    stored_type = database.schema.type(type)
    codes, distinct = pd.factorize(np.concatenate([wanted.hashes, held]))
    ours, theirs = np.split(codes, [len(wanted.hashes)])
    holder = np.full(len(distinct), -1)  # by hash, the first relationship that has it; copies are stale
    holder[theirs[::-1]] = np.arange(len(held))[::-1]
    kept = holder[ours]
    missing, stale_ids = np.flatnonzero(kept < 0), np.delete(held.index.to_numpy(), kept[kept >= 0])

    # A relationship whose events changed is updated in place, which keeps what its user added to it.
    [stale] = database.read(statement("relationship_ends"), relationships=stale_ids.tolist())
    stale_ids = np.array(stale["relationships"], np.int64)
    pairs = pd.MultiIndex.from_arrays([np.array(stale[end], np.int64) for end in ("sources", "targets")])
    match = pd.MultiIndex.from_arrays([wanted.sources[missing], wanted.targets[missing]]).get_indexer(pairs)
    match[pairs.duplicated()] = -1
    changed, changed_ids = missing[match[match >= 0]], stale_ids[match >= 0]
    new = np.delete(missing, match[match >= 0])
    if only_remove:
        changed, new = changed[:0], new[:0]

    further = entries({name: f"$columns[{at}][i]" for at, name in enumerate(wanted.further.values())})
    batch = max(EVENTS_PER_BATCH * len(wanted.hashes) // max(len(wanted.events), 1), 1)

    creation = "create_plain_relationships" if wanted.is_plain else "create_relationships"

    def changed_parameters(rows: Ints) -> dict[str, Any]:
        return {**wanted.parameters(changed, rows), "relationships": changed_ids[rows].tolist()}

    bulks = [
        Bulk.of(statement("remove_relationships"), relationships=stale_ids[match < 0]),
        Bulk(statement("update_relationships", properties=further), len(changed), changed_parameters, batch),
        Bulk(
            statement(creation, type=stored_type, properties=further),
            len(new),
            partial(wanted.parameters, new),
            batch,
            ends=(wanted.sources[new], wanted.targets[new]),
        ),
    ]
    with progress.step(f"Loading {type} relationships", sum(bulk.length for bulk in bulks)) as advance:
        for bulk in bulks:
            database.write_in_batches(bulk, advance)
    changes["relationships removed"] += int(np.array(stale["live"], bool)[match < 0].sum())
    changes["relationships changed"] += len(changed)
    changes["relationships added"] += len(new)

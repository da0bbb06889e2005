"""Writing results back, under the write lock.

A node lists the properties that are our results in `_results`, and a relationship of ours has `_result`.
Nothing else is ever overwritten or removed.
"""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphdb_app.base import notes, progress
from graphdb_app.base.arrays import Ints
from graphdb_app.errors import InputError
from graphdb_app.questions.answer import NodeValues, NodeVectors, Stored, Ties
from graphdb_app.store import vectors
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.columns import cell, numbers, property_bulk, property_map
from graphdb_app.store.database import Database
from graphdb_app.store.failures import TooLarge
from graphdb_app.store.groups import renumbered
from graphdb_app.store.keys import internal_ids, node_keys
from graphdb_app.store.runs import Run, read_runs, save_run
from graphdb_app.store.state import read_state, write_state
from graphdb_app.store.statements import statement

log = logging.getLogger(__name__)

Keys = Callable[[str], pd.DataFrame]
"""`node_keys` of a label, read once for all that a run stores."""

LARGEST_TRANSACTION = 250_000
"""Rows. Larger results are written in batches, while their `Run` says `writing`."""


class Overlap(InputError):
    """Two analyses of one sync would store the same thing."""


class TieRemoval(NamedTuple):
    bulk: Bulk
    runs: list[str]
    """Those that wrote the ties that go."""
    other_runs: list[str]
    """Those that wrote the ties of this type that stay."""


def publish(database: Database, run: Run, stored: Sequence[Stored], beside: Sequence[Run] = ()) -> None:
    """Replace the last results that had these property names and types, unless they are of a run `beside` it."""
    began = time.perf_counter()
    ties = [part for part in stored if isinstance(part, Ties)]
    embeddings = [part for part in stored if isinstance(part, NodeVectors)]
    columns = {
        name: part.rows[["label", "id", name]].dropna()
        for part in stored
        if isinstance(part, NodeValues)
        for name in part.rows.columns.drop(["label", "id"])
    }
    targets = {**columns, **{part.name: part.rows for part in embeddings}}
    run.properties, run.types = sorted(targets), sorted({part.type for part in ties})
    keys = cache(partial(node_keys, database))
    earlier_runs = read_runs(database, only_current=True)
    removals = [
        _tie_removal(database, tie.type, sources=_asked_about(tie, keys), about=tie.about) for tie in ties
    ]
    replaced = _replaced(run, earlier_runs, ties, removals)
    for other in (earlier for earlier in replaced if earlier.id in {each.id for each in beside}):
        way_out = (
            "Give one of them another `property`"
            if run.properties and "property" in run.settings
            else "Remove one of them"
        )
        raise Overlap(
            f"{run.analysis} would overwrite {', '.join(other.written)}, which an earlier analysis of this sync "
            f"stores. {way_out} in graphdb.toml."
        )
    labels = sorted({label for rows in targets.values() for label in rows["label"].unique()})
    run.labels = sorted({*labels, *(label for earlier in replaced for label in earlier.labels)})

    bulks: list[Bulk] = []
    for name, rows in columns.items():
        nodes, marked = _claim(database, run, name, rows, keys)
        nodes, values = nodes[nodes >= 0], rows[name][nodes >= 0]
        if any(isinstance(part, NodeValues) and part.are_groups and name in part.rows for part in stored):
            values = renumbered(database, nodes, values)
        bulks += [_removal(name, marked[~np.isin(marked, nodes)]), *_value_bulks(name, nodes, values, marked)]
    for part in embeddings:
        nodes, marked = _claim(database, run, part.name, part.rows, keys)
        nodes, found = nodes[nodes >= 0], part.vectors[nodes >= 0]
        found = vectors.turned(database, part.name, nodes, found) if part.turnable else found
        bulks += [_removal(part.name, marked[~np.isin(marked, nodes)]), vectors.bulk(part.name, nodes, found)]
    bulks += [each.bulk for each in removals] + [_tie_creation(database, run, tie, keys) for tie in ties]
    surviving = {
        (other, tie.type) for tie, each in zip(ties, removals, strict=True) for other in each.other_runs
    }

    run.state, run.current = "writing", True
    write_state(database, read_state(database))  # records the format
    save_run(database, run)
    for earlier in replaced:
        _supersede(database, earlier, run, surviving)
    dimensions = {part.name: part.vectors.shape[1] for part in embeddings}
    for name in targets:
        indexed = targets[name]["label"].unique() if name in dimensions else ()
        vectors.drop_indexes(database, name, keep=dict.fromkeys(indexed, dimensions.get(name, 0)))
    _write(database, bulks)
    for part in embeddings:
        vectors.create_indexes(database, part.name, part.rows["label"].unique(), dimensions[part.name])
    run.state, run.labels = "done", labels
    run.timings["write"] = time.perf_counter() - began
    save_run(database, run)
    log.info("Stored " + ", ".join(f"{name} ({count:,})" for name, count in run.written.items()) + ".")


def _replaced(
    run: Run, earlier_runs: Sequence[Run], ties: Sequence[Ties], removals: Sequence[TieRemoval]
) -> list[Run]:
    """The runs that lose results to this one. An answer about one topic or person leaves the others alone."""
    whole_types = {tie.type for tie in ties if tie.only_from is None and tie.about is None}
    losing_ties = {id for each in removals for id in each.runs}
    return [
        earlier
        for earlier in earlier_runs
        if set(earlier.properties) & set(run.properties)
        or set(earlier.types) & whole_types
        or earlier.id in losing_ties
        or earlier.asks_the_same(run)
    ]


def _supersede(database: Database, earlier: Run, run: Run, surviving: Collection[tuple[str, str]]) -> None:
    """`surviving` holds the run and the type of the ties that are not replaced."""
    earlier.properties = [name for name in earlier.properties if name not in run.properties]
    earlier.types = [
        name for name in earlier.types if name not in run.types or (earlier.id, name) in surviving
    ]
    earlier.current = bool(earlier.properties or earlier.types)
    earlier.input_hash = earlier.input_hash if not earlier.current else None  # half a result is redone
    save_run(database, earlier)


def _write(database: Database, bulks: Sequence[Bulk]) -> None:
    total = sum(bulk.length for bulk in bulks)
    if total <= LARGEST_TRANSACTION:
        with suppress(TooLarge), progress.step("Storing results", total) as advance:
            return database.write_at_once(bulks, advance)
    with progress.step("Storing results in batches", total) as advance:
        for bulk in bulks:
            database.write_in_batches(bulk, advance)
    return None


def _claim(database: Database, run: Run, name: str, rows: pd.DataFrame, keys: Keys) -> tuple[Ints, Ints]:
    """The internal id for each row (-1 where the node is gone), and the nodes that hold this result already."""
    if not name or name.startswith("_"):
        raise InputError(f"{name!r} cannot name a result: names that start with _ are the application's.")
    nodes = np.full(len(rows), -1)
    marked = [np.empty(0, np.int64)]
    for label in run.labels:
        text = statement("result_holders", label=database.schema.label(label), name=name)
        with ThreadPoolExecutor(1) as meanwhile:
            holders = meanwhile.submit(database.read, text, name=name)
            held, here = keys(label), (rows["label"] == label).to_numpy()
            nodes[here] = internal_ids(held, rows["id"][here])
        [row] = holders.result()
        if len(theirs := np.intersect1d(row["theirs"], nodes) if row["theirs"] else ()):
            raise InputError(
                f"{label} {held['id'][held['node'].isin(theirs)].iloc[0]!r} has a property {name!r} that is no "
                f"result of graphdb-app ({len(theirs):,} nodes do), so nothing was stored. Choose another name "
                "with --property, or with `property` in graphdb.toml."
            )
        marked.append(numbers(row["ours"]))
    _report_gone(rows["id"][nodes < 0])
    run.written[name] = int((nodes >= 0).sum())
    return nodes, np.concatenate(marked)


def _value_bulks(name: str, nodes: Ints, values: pd.Series, marked: Ints) -> Iterator[Bulk]:
    order = np.argsort(nodes)  # as the server keeps them
    again = np.isin(nodes[order], marked)
    for kind, rows in (("update_results", order[again]), ("set_results", order[~again])):
        text = statement(kind, name=name, value=cell(values))
        bulk = property_bulk(text, values.iloc[rows].to_frame(), {"name": name}, nodes=nodes[rows])
        yield replace(bulk, independent=True)


def _removal(name: str, nodes: np.ndarray) -> Bulk:
    text = statement("remove_results", name=name)
    return Bulk(
        text, len(nodes), lambda rows: {"nodes": nodes[rows].tolist(), "name": name}, independent=True
    )


def _asked_about(ties: Ties, keys: Keys) -> list[int] | None:
    if ties.only_from is None:
        return None
    ids = pd.Series(ties.only_from, dtype="str")
    return list(map(int, internal_ids(keys(ties.source_label), ids)))


def _tie_creation(database: Database, run: Run, ties: Ties, keys: Keys) -> Bulk:
    sources = internal_ids(keys(ties.source_label), ties.rows["source"])
    targets = internal_ids(keys(ties.target_label), ties.rows["target"])
    _report_gone(pd.concat([ties.rows["source"][sources < 0], ties.rows["target"][targets < 0]]))
    both = (sources >= 0) & (targets >= 0)
    values = ties.rows.drop(columns=["source", "target"])[both]
    run.written[ties.type] = run.written.get(ties.type, 0) + len(values)
    text = statement("create_ties", type=database.schema.type(ties.type), properties=property_map(values))
    ends = {"from": sources[both], "to": targets[both]}
    bulk = property_bulk(text, values, {"run": run.id}, **ends)
    return replace(bulk, batch=5_000, ends=(ends["from"], ends["to"]))


def _tie_removal(
    database: Database,
    type: str,
    *,
    sources: list[int] | None = None,
    about: tuple[str, str] | None = None,
    run: str | None = None,
) -> TieRemoval:
    """Of our ties of the type: all, or those from these nodes, about this subject or of this run."""
    text = statement("result_ties", type=database.schema.type(type))
    [row] = database.read(text, sources=sources, about=about, run=run)
    bulk = Bulk.of(statement("delete_ties"), relationships=numbers(row["relationships"]))
    return TieRemoval(bulk, row["runs"], row["other_runs"])


def _report_gone(ids: pd.Series) -> None:
    if len(gone := ids.unique()):
        notes.warn(f"{len(gone):,} nodes were deleted meanwhile and get no result: {', '.join(gone[:5])}.")


def is_whole(database: Database, run: Run, current: Sequence[Run]) -> bool:
    """Whether everything that the run wrote is still there. Ties are counted with those of all `current` runs."""

    def is_there(name: str) -> bool:
        if name in run.types:
            [row] = database.read(statement("count_ties", type=database.schema.type(name)))
            whole = (each for each in current if name in each.types and each.input_hash)
            return bool(row["count"] >= sum(each.written[name] for each in whole))
        labels = (database.schema.label(label) for label in run.labels)
        texts = (statement("count_results", label=label, name=name) for label in labels)
        return bool(sum(database.read(text, name=name)[0]["count"] for text in texts) >= run.written[name])

    return run.state == "done" and all(map(is_there, run.written))


def retract(database: Database, runs: Iterable[Run]) -> None:
    """Remove the results of runs that can no longer be repeated."""
    for run in runs:
        run.state = "writing"
        save_run(database, run)
        _remove(database, run.properties, run.types, run=run.id)
        run.state, run.current = "done", False
        save_run(database, run)


def clean(database: Database) -> dict[str, int]:
    """Remove every result and every run; how many of each went."""
    runs = read_runs(database, only_current=True)
    names = {name for run in runs for name in run.properties}
    removed = _remove(database, names, {type for run in runs for type in run.types})
    return {**removed, "Run": database.write(statement("delete_runs"))[0]["count"]}


def _remove(
    database: Database, names: Collection[str], types: Collection[str], *, run: str | None = None
) -> dict[str, int]:
    """Without a `run`, any other result on a node goes too."""
    holders = [
        row for row in database.read(statement("all_result_holders")) if run is None or row["name"] in names
    ]
    bulks = {row["name"]: _removal(row["name"], np.array(row["nodes"], np.int64)) for row in holders}
    for name in {*bulks, *names}:
        vectors.drop_indexes(database, name, keep={})
    bulks |= {type: _tie_removal(database, type, run=run).bulk for type in types}
    for bulk in bulks.values():
        database.write_in_batches(bulk)
    return {name: bulk.length for name, bulk in bulks.items()}

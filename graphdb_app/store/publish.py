"""Writing results back, under the write lock. Only what differs from the stored results is written.

A node lists the properties that are our results in `_results`, and a relationship of ours has `_result`.
Nothing else is ever overwritten or removed.
"""

import logging
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from graphdb_app.base import progress
from graphdb_app.errors import InputError
from graphdb_app.questions.answer import NodeValues, NodeVectors, Stored, Ties
from graphdb_app.store import vectors
from graphdb_app.store.bulk import Bulk
from graphdb_app.store.database import Database
from graphdb_app.store.failures import TooLarge
from graphdb_app.store.keys import node_keys
from graphdb_app.store.results import ties, values
from graphdb_app.store.results.checksums import checksum
from graphdb_app.store.results.groups import renumbered
from graphdb_app.store.results.vectors import Copy, settled
from graphdb_app.store.runs import Checksum, Run, read_runs, save_run
from graphdb_app.store.state import read_state, write_state
from graphdb_app.store.statements import statement
from graphdb_app.store.version import version

log = logging.getLogger(__name__)

LARGEST_TRANSACTION = 250_000
"""Rows. Larger changes are written in batches, while their `Run` says `writing`."""
NUMBERS_PER_ROW = 4
"""A vector counts as a row for every so many of its numbers."""


class Overlap(InputError):
    """Two analyses of one sync would store the same thing."""


@dataclass
class _Difference:
    """The writes that make the database hold a run's results. Working them out fills in the run."""

    database: Database
    run: Run
    last: Run | None
    """The current run that asked the same."""
    keys: values.Keys
    updating: bool
    """Whether results that are within their tolerance may stay."""
    bulks: list[Bulk] = field(default_factory=list)
    rows: int = 0
    copies: dict[str, Copy] = field(default_factory=dict)
    losing: set[tuple[str, str]] = field(default_factory=set)
    surviving: set[tuple[str, str]] = field(default_factory=set)
    """The mark and the type of the stored ties that the run replaces, and of those that it leaves."""

    def add_values(self, part: NodeValues, name: str) -> None:
        rows = part.rows[["label", "id", name]].dropna()
        claim = values.claim(self.database, self.run.labels, name, rows, self.keys, vectors=False)
        wanted = rows[name].iloc[claim.rows].reset_index(drop=True)
        if part.are_groups:
            wanted = renumbered(wanted, claim.stored)
        if part.tolerance and self.updating:
            wanted = values.spared(wanted, claim.stored, part.tolerance)
        hashes = values.hashes(claim.nodes, wanted)
        changed = hashes != values.hashes(claim.nodes, claim.stored)
        bulks = [values.removal(name, claim.others), *claim.bulks(wanted, changed)]
        self._add(name, len(hashes), Checksum(sum=checksum(hashes), kind="values", columns=[]), bulks)

    def add_vectors(self, part: NodeVectors, folder: Path | None) -> None:
        name = part.name
        claim = values.claim(self.database, self.run.labels, name, part.rows, self.keys, vectors=True)
        copy, moved = settled(self.database, part, claim, folder, updating=self.updating)
        writing = vectors.bulk(name, claim.nodes, copy.vectors, np.flatnonzero(moved))
        total = Checksum(sum=checksum(copy.hashes), kind="vectors", columns=[])
        self._add(name, len(moved), total, [values.removal(name, claim.others), writing])
        self.rows += writing.length * (copy.vectors.shape[1] // NUMBERS_PER_ROW)
        if writing.length or len(claim.others):
            self.copies[name] = copy

    def add_ties(self, parts: Sequence[Ties]) -> None:
        database, run, last, type = self.database, self.run, self.last, parts[0].type
        wanted, scope = ties.Wanted.of(parts, self.keys), ties.scope(database, parts, self.keys, run.mark)
        before = last.checksums.get(type) if last else None
        columns = sorted({*wanted.values.columns, *(before["columns"] if before else ())})
        held = ties.held(database, scope.relationships, columns, run.mark)
        count, total = len(wanted.hashes), checksum(wanted.hashes)
        if parts[0].continues and last and before:
            count += last.written[type] - int(held.marked.sum())
            total = (total + before["sum"] - checksum(held.hashes[held.marked])) % 2**64
            run.checked_at = last.checked_at  # the others were not read now
        bulks = list(wanted.bulks(database, held, run.mark))
        self._add(type, count, Checksum(sum=total, kind="ties", columns=columns), bulks)
        self.losing |= {(mark, type) for mark in held.marks}
        self.surviving |= {(mark, type) for mark in scope.other_marks}

    def _add(self, name: str, count: int, total: Checksum, bulks: Sequence[Bulk]) -> None:
        changed = sum(bulk.length for bulk in bulks)
        self.run.written[name], self.run.checksums[name], self.run.changed[name] = count, total, changed
        self.bulks += bulks
        self.rows += changed

    def write(self) -> None:
        total = sum(bulk.length for bulk in self.bulks)
        if not total:
            return None
        if self.rows <= LARGEST_TRANSACTION:
            with suppress(TooLarge), progress.step("Storing results", total) as advance:
                return self.database.write_at_once(self.bulks, advance)
        with progress.step("Storing results in batches", total) as advance:
            for bulk in self.bulks:
                self.database.write_in_batches(bulk, advance)
        return None


def publish(
    database: Database,
    run: Run,
    stored: Sequence[Stored],
    beside: Sequence[Run] = (),
    *,
    in_sync: bool = False,
    copies: Path | None = None,
) -> None:
    """Replace the last results that had these property names and types, unless they are of a run `beside` it.

    A sync leaves results that are within their tolerance as they are, and waits for the vector indexes itself.
    `copies` is the folder for copies of the stored vectors.
    """
    began, database = time.perf_counter(), database.for_results()
    columns = {
        name: part
        for part in stored
        if isinstance(part, NodeValues)
        for name in part.rows.columns.drop(["label", "id"])
    }
    embeddings = {part.name: part for part in stored if isinstance(part, NodeVectors)}
    by_type: dict[str, list[Ties]] = {}
    for part in (part for part in stored if isinstance(part, Ties)):
        by_type.setdefault(part.type, []).append(part)
    run.properties, run.types = sorted({*columns, *embeddings}), sorted(by_type)

    current = read_runs(database, only_current=True)
    last = next((each for each in current if each.asks_the_same(run)), None)
    run.mark = last.mark if last else run.id
    run.checked_at = _others_commits(database) if by_type else None
    updating = in_sync and bool(last and last.input_hash)
    difference = _Difference(database, run, last, cache(partial(node_keys, database)), updating)
    holders = [part.rows["label"][part.rows[name].notna()] for name, part in columns.items()]
    holders += [part.rows["label"] for part in embeddings.values()]
    labels = sorted({label for each in holders for label in each.unique()})
    sharing = [earlier for earlier in current if set(earlier.properties) & set(run.properties)]
    run.labels = sorted({*labels, *(label for earlier in sharing for label in earlier.labels)})
    for name, table in columns.items():
        difference.add_values(table, name)
    for embedding in embeddings.values():
        difference.add_vectors(embedding, copies)
    for parts in by_type.values():
        difference.add_ties(parts)

    # An answer about one topic or person leaves the others alone.
    whole = {type for type, [first, *_] in by_type.items() if first.only_from is None and first.about is None}
    replaced = [
        earlier
        for earlier in current
        if earlier in sharing
        or earlier.asks_the_same(run)
        or any(type in whole or (earlier.mark, type) in difference.losing for type in earlier.types)
    ]
    _refuse_overlap(run, replaced, beside)
    run.state, run.current = "writing", True
    write_state(database, read_state(database))  # records the format
    save_run(database, run)
    for earlier in replaced:
        _supersede(database, earlier, run, difference.surviving)
    indexed = {name: list(part.rows["label"].unique()) for name, part in embeddings.items()}
    for name in run.properties:
        dimension = embeddings[name].vectors.shape[1] if name in embeddings else 0
        vectors.drop_indexes(database, name, keep=dict.fromkeys(indexed.get(name, ()), dimension))
    difference.write()
    for name, embedding in embeddings.items():
        vectors.create_indexes(database, name, indexed[name], embedding.vectors.shape[1])
        if copies and name in difference.copies:
            difference.copies[name].save(copies, name)
        if not in_sync:
            vectors.await_indexes(database, name)
    run.state, run.labels = "done", labels
    run.timings["write"] = time.perf_counter() - began
    save_run(database, run)
    log.debug("Stored " + ", ".join(f"{name} ({count:,})" for name, count in run.written.items()) + ".")


def _refuse_overlap(run: Run, replaced: Sequence[Run], beside: Sequence[Run]) -> None:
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


def _supersede(database: Database, earlier: Run, run: Run, surviving: Collection[tuple[str, str]]) -> None:
    """`surviving` holds the mark and the type of the ties that are not replaced."""
    earlier.properties = [name for name in earlier.properties if name not in run.properties]
    earlier.types = [
        name for name in earlier.types if name not in run.types or (earlier.mark, name) in surviving
    ]
    earlier.current = bool(earlier.properties or earlier.types)
    earlier.input_hash = earlier.input_hash if not earlier.current else None  # half a result is redone
    save_run(database, earlier)


def is_whole(database: Database, run: Run, current: Sequence[Run]) -> bool:
    """Whether the database holds every value as the run left it, and no others in its name."""
    if run.state != "done" or not run.input_hash or run.checksums.keys() != run.written.keys():
        return False
    now = _others_commits(database) if run.types else None

    def is_intact(name: str, total: Checksum) -> bool:
        if total["kind"] != "ties":
            are_vectors = total["kind"] == "vectors"
            if are_vectors and vectors.unindexed(database, name, run.labels):
                return False
            return (
                checksum(values.held(database, run.labels, name, vectors=are_vectors).hashes) == total["sum"]
            )
        # Ties are many. If only we have written since, they need only be counted: a load may remove some.
        expected = sum(each.written[name] for each in current if name in each.types)
        if now and now == run.checked_at and ties.count(database, name) == expected:
            return True
        held = ties.held(database, ties.every(database, name), total["columns"], run.mark)
        return checksum(held.hashes[held.marked]) == total["sum"]

    if not all(is_intact(name, total) for name, total in run.checksums.items()):
        return False
    if now != run.checked_at:
        run.checked_at = now
        save_run(database, run)
    return True


def outdate(database: Database) -> None:
    """The stored results stay, but the next sync computes each afresh and stores it exactly."""
    for run in read_runs(database, only_current=True):
        run.input_hash = None
        save_run(database, run)


def _others_commits(database: Database) -> str | None:
    return found.others if (found := version(database)) else None


def retract(database: Database, runs: Iterable[Run]) -> None:
    """Remove the results of runs that can no longer be repeated."""
    for run in runs:
        run.state = "writing"
        save_run(database, run)
        _remove(database, run.properties, run.types, mark=run.mark)
        run.state, run.current = "done", False
        save_run(database, run)


def clean(database: Database) -> dict[str, int]:
    """Remove every result and every run; how many of each went."""
    runs = read_runs(database, only_current=True)
    names = {name for run in runs for name in run.properties}
    removed = _remove(database, names, {type for run in runs for type in run.types})
    return {**removed, "Run": database.write(statement("delete_runs"))[0]["count"]}


def _remove(
    database: Database, names: Collection[str], types: Collection[str], *, mark: str | None = None
) -> dict[str, int]:
    """Without a run's `mark`, any other result on a node goes too."""
    database = database.for_results()
    holders = [
        row for row in database.read(statement("all_result_holders")) if mark is None or row["name"] in names
    ]
    bulks = {row["name"]: values.removal(row["name"], np.array(row["nodes"], np.int64)) for row in holders}
    for name in {*bulks, *names}:
        vectors.drop_indexes(database, name, keep={})
    bulks |= {type: ties.removal(ties.ours(database, type, mark)) for type in types}
    for bulk in bulks.values():
        database.write_in_batches(bulk)
    return {name: bulk.length for name, bulk in bulks.items()}

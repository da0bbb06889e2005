"""Results that are vectors. Reading them all back would take as long as writing them, so a copy is kept on disk."""

import hashlib
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.files import replacing
from graphdb_app.base.parallel import chunks
from graphdb_app.errors import GraphdbError
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.answer import NodeVectors
from graphdb_app.store.database import Database
from graphdb_app.store.results import values
from graphdb_app.store.results.checksums import Hashes
from graphdb_app.store.statements import statement

ALIGNMENT_SAMPLE = 20_000
"""This many stored vectors fix a rotation well, and are quick to read."""


@dataclass(frozen=True)
class Copy:
    """A row counts only if its hash, of a node and a fingerprint, is that of what the database holds."""

    hashes: Hashes
    vectors: Floats

    @classmethod
    def read(cls, folder: Path | None, name: str, dimension: int) -> "Copy":
        """Empty if it is missing, damaged or of another dimension."""
        if folder:
            with (
                suppress(OSError, EOFError, ValueError, zipfile.BadZipFile),
                np.load(_file(folder, name)) as saved,
            ):
                if (copy := cls(**saved)).vectors.shape[1] == dimension:
                    return copy
        return cls(np.empty(0, np.uint64), np.empty((0, dimension), np.float32))

    def save(self, folder: Path, name: str) -> None:
        with suppress(OSError, GraphdbError):  # without it, the next run writes every vector
            folder.mkdir(0o700, exist_ok=True)
            with replacing(_file(folder, name), durable=False) as stream:
                np.savez(stream, hashes=self.hashes, vectors=self.vectors)


def settled(
    database: Database, part: NodeVectors, claim: values.Claim, folder: Path | None, *, updating: bool
) -> tuple[Copy, Bools]:
    """What the claimed nodes will hold, and which of them are to be written."""
    from graphdb_app.algorithms.embeddings import linear, staleness  # they bring Numba
    from graphdb_app.algorithms.embeddings.align import align

    vectors = np.asarray(part.vectors[claim.rows], np.float32)
    hashes = values.hashes(claim.nodes, claim.stored)
    copy = Copy.read(folder, part.name, vectors.shape[1])
    at = pd.Index(copy.hashes).get_indexer(pd.Index(hashes))
    known = at >= 0
    if part.turnable:  # onto the stored ones, so that runs can be compared
        rows = _sample(known)
        old = copy.vectors[at[rows]]
        if not len(rows):
            rows, old = _read_sample(database, claim, vectors.shape[1])
        if len(rows):
            linear.times(vectors, align(vectors[rows], old), out=vectors)
    moved = ~known
    if known.any():
        codes, labels = pd.factorize(part.rows["label"])
        for code, label in enumerate(labels):
            rows = np.flatnonzero(codes[claim.rows] == code)
            if not known[rows].any():
                continue
            fresh, old = vectors[rows], copy.vectors[at[rows]]
            old[moved[rows]] = fresh[moved[rows]]
            if not updating:
                moved[rows] |= staleness.differ(old, fresh)
            elif label == PERSON or len(rows) <= staleness.CHEAP:
                moved[rows] |= staleness.too_stale(old, fresh)
            else:  # many tasks are all but alike, so keeping their order would mean writing most of them
                moved[rows] |= staleness.differ(old, fresh, by=staleness.FURTHEST)
            vectors[rows[~moved[rows]]] = old[~moved[rows]]
    hashes[moved] = values.hashes(
        claim.nodes[moved], pd.Series(_fingerprints(vectors, np.flatnonzero(moved)))
    )
    return Copy(hashes, vectors), moved


def _fingerprints(vectors: Floats, rows: Ints) -> Floats:
    """Step for step as in result_holders.cypher, and so equal to the last bit."""
    sums = np.ones(len(rows))
    for block in chunks(len(rows), 4_096):
        total = sums[block]
        for column in np.ascontiguousarray(vectors[rows[block]].T, float):
            total *= -1.001
            total += column
    return sums


def _sample(among: Bools) -> Ints:
    return np.flatnonzero(among)[:: among.sum() // ALIGNMENT_SAMPLE + 1]


def _read_sample(database: Database, claim: values.Claim, dimension: int) -> tuple[Ints, Floats]:
    nodes = claim.nodes[_sample(claim.listed)].tolist()
    [old] = database.read(statement("stored_vectors", name=claim.name), nodes=nodes, dimension=dimension)
    vectors = np.array(old["vectors"], np.float32).reshape(-1, dimension)
    usable = np.isfinite(vectors).all(axis=1)
    return np.searchsorted(claim.nodes, old["nodes"])[usable], vectors[usable]


def _file(folder: Path, name: str) -> Path:
    return folder / f"vectors.{hashlib.sha256(name.encode()).hexdigest()[:32]}.npz"

"""Changes to code, filed under keys such as their files, their folders and their author."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import each_in_a_row, flipped, from_entries, over
from graphdb_app.base.texts import Words

KEYED = (
    "file",
    "folder",
    "branch",
    "word",
    "project",
    "author",
    "author and project",
    "reviewed by author",
    "size",
    "hour",
    "any",
)
"""A `branch` is any folder above a file, and a `word` any part of its path."""
GAP = r"[^\pL\pN]+"


class Wanted(NamedTuple):
    """The changes that reviewers are wanted for."""

    keys: dict[str, sparse.csr_array]
    """For each of `KEYED`: change by the keys that it looks for. Keys that no earlier change has come last."""
    authors: sparse.csr_array


@dataclass(frozen=True)
class Changes:
    """A row for each, the oldest first. People are numbered by the caller."""

    touches: sparse.csr_array
    """Change by file."""
    of_files: dict[str, sparse.csr_array]
    """File by key, for the keys that come from paths."""
    of_changes: dict[str, sparse.csr_array]
    """Change by key, for the others."""
    spelled: dict[str, pa.Array]
    """What each key stands for, where that depends on the changes."""
    repeats: Bools
    """Which changes got their reviewer by the same decision as an earlier one. They are evidence, but no examples."""
    filed: dict[str, sparse.csr_array]
    """Key by change. A change of many files says less about each."""

    @classmethod
    def of(
        cls,
        paths: pd.Series,
        projects: Ints,
        times: Floats,
        authors: sparse.csr_array,
        reviewers: sparse.csr_array,
        repeats: Bools,
    ) -> Self:
        """`paths` is indexed by change."""
        size, rows = len(projects), paths.index.to_numpy(int)
        within = pd.Series(projects).astype("str").array[rows] + "/" + paths.array
        file, names = _numbered(within)
        touches = from_entries(rows, file, (size, len(names))).sign()
        folder, folders = _numbered(
            pc.list_element(pc.split_pattern(names, "/", max_splits=1, reverse=True), 0)
        )
        in_folder, (below, branches) = each_in_a_row(folder, len(folders)), _branches(folders)
        words = Words.of(pc.list_element(pc.split_pattern(names, "/", max_splits=1), 1), GAP)
        wrote, author = authors.nonzero()
        numbers = {
            "project": (np.arange(size), projects.astype(np.int64)),
            "author and project": (wrote, author.astype(np.int64) << 32 | projects[wrote]),
            "size": (np.arange(size), np.log2(1 + touches.sum(axis=1)).astype(np.int64)),
        }
        spelled = {"file": names, "folder": folders, "branch": branches, "word": pa.array(words.vocabulary)}
        of_files = {
            "file": each_in_a_row(np.arange(len(names)), len(names)),
            "folder": in_folder,
            "branch": in_folder @ below,
            "word": flipped(words.holders),
        }
        of_changes = {
            "author": authors,
            "reviewed by author": reviewers,
            "hour": _hours(times),
            "any": each_in_a_row(np.zeros(size, int), 1),
        }
        for name, (changes, values) in numbers.items():
            codes, spelled[name] = _numbered(values)
            of_changes[name] = from_entries(changes, codes, (size, len(spelled[name])))
        found = cls(touches, of_files, of_changes, spelled, repeats, {})
        found.filed.update({name: flipped(unit_rows(found.keys(name)).astype(np.float32)) for name in KEYED})
        return found

    @property
    def authors(self) -> sparse.csr_array:
        return self.of_changes["author"]

    @property
    def reviewers(self) -> sparse.csr_array:
        return self.of_changes["reviewed by author"]

    @property
    def reviewed(self) -> Ints:
        return np.flatnonzero((np.diff(self.reviewers.indptr) > 0) & ~self.repeats)

    def keys(self, name: str, rows: Ints | slice = slice(None)) -> sparse.csr_array:
        """Change by key, as an earlier change is filed."""
        if name in self.of_changes:
            return self.of_changes[name][rows]
        return sparse.csr_array(self.touches[rows] @ self.of_files[name]).sqrt()

    def wanted(self, rows: Ints) -> Wanted:
        """Their own reviewers are never among the keys that changes look for."""
        authors = self.authors[rows]
        return Wanted(
            {name: self.keys(name, rows) for name in KEYED} | {"reviewed by author": authors}, authors
        )

    def wanted_for(self, new: "Changes") -> Wanted:
        """For changes that are not among these."""
        keys, authors = new.wanted(np.arange(len(new.repeats)))
        for name, theirs in new.spelled.items():
            ours = self.spelled[name]
            columns, same = len(ours) + np.arange(len(theirs)), pc.index_in(ours, theirs)
            columns[same.drop_null().to_numpy()] = np.flatnonzero(same.is_valid())
            keys[name] = keys[name] @ each_in_a_row(columns, len(ours) + len(theirs))
        return Wanted(keys, authors)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return over(matrix, np.sqrt(matrix.power(2).sum(axis=1)))


def _numbered(values: object) -> tuple[Ints, pa.Array]:
    """A number for each value, and the distinct values."""
    encoded = pa.chunked_array([pa.array(values)]).combine_chunks().dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary


def _branches(folders: pa.Array) -> tuple[sparse.csr_array, pa.Array]:
    """Folder by itself and each folder above it, and the paths of those."""
    above = [
        (at, "/".join(parts[: depth + 1]))
        for at, parts in enumerate(pc.split_pattern(folders, "/").to_pylist())
        for depth in range(len(parts))
    ]
    codes, paths = _numbered(pa.array([path for _, path in above], pa.large_string()))
    return from_entries(np.array([at for at, _ in above]), codes, (len(folders), len(paths))), paths


def _hours(times: Floats) -> sparse.csr_array:
    """Change by the hours of the day around it, since reviewers have time zones. An undated one is at all hours."""
    apart = np.abs((np.append(np.arange(24), np.nan)[:, None] - np.arange(24) + 12) % 24 - 12)
    return sparse.csr_array(~(apart > 1) * 1.0)[np.nan_to_num(times // 3600 % 24, nan=24).astype(int)]

"""The living code, cut into areas where the tree and the work divide; and who holds each."""

from functools import cached_property
from posixpath import commonpath
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    flipped,
    from_entries,
    keep_columns,
    keep_rows,
    largest,
    row_max,
    row_numbers,
    with_values,
)
from graphdb_app.base.texts import Texts, texts
from graphdb_app.base.wording import count, listing
from graphdb_app.facts.ownership.knowledge import Knowledge

LARGE = 0.1
"""A folder with more than this share of its repository's changes is taken apart."""
SMALLEST_SHARE, SEVERAL = 0.01, 5
"""Below the top, an area has that share of the changes, or that many files. A file needs that many changes."""
ENOUGH = 1 / 3
"""Someone holds an area with this share of the knowledge of whoever knows it best, here or not."""
BUSIEST_FILES = 0.9
"""No file weighs more than this quantile of its repository's, or one changelog could outweigh the code."""


class Grouping(NamedTuple):
    """The arrays of `Areas`, which unlike it can be kept."""

    files: Ints
    first_file: Ints
    paths: Texts
    members: sparse.csr_array
    of_file: Ints
    known: sparse.csr_array
    churn: Floats


class Areas:
    """Groups of living files, numbered by project and path. Matrices are area by node."""

    def __init__(self, knowledge: Knowledge, grouping: Grouping) -> None:
        self.knowledge, self.grouping = knowledge, grouping
        self.files, self.first_file, self.paths, self.members, self.of_file, self.known, self.churn = grouping
        """`known` is area by person, leavers included."""

    @classmethod
    def of_all(cls, knowledge: Knowledge) -> "Areas":
        """Those of all living code, as far as its history tells."""

        def grouping() -> Grouping:
            files = knowledge.telling
            return (cls.cut if len(files) else cls.of_each)(knowledge, files).grouping

        return cls(knowledge, knowledge.graph.once("areas", grouping))

    @classmethod
    def of_each(cls, knowledge: Knowledge, files: Ints) -> "Areas":
        return cls(knowledge, _grouped(knowledge, files, knowledge.files.paths[files]))

    @classmethod
    def cut(cls, knowledge: Knowledge, files: Ints) -> "Areas":
        """A file belongs to the innermost folder that is an area, unless it is one itself.

        Top folders are areas. So is a sizeable folder within a large one, or one that whoever knows its
        parent best does not hold. So is a busy file of a large area, unless the area's first two holders hold it.
        """
        tree, churn = knowledge.files.tree, knowledge.churn
        chosen = np.isin(np.arange(len(churn)), files)
        inside = flipped(keep_rows(tree.within, chosen))
        whole = (inside @ churn)[tree.root]
        whole[whole == 0] = np.inf
        share, known = inside @ churn / whole, sparse.csr_array(inside @ knowledge.by_file)

        above = tree.parent.clip(0)
        sizeable = (share >= SMALLEST_SHARE) | (counts(inside) >= SEVERAL)
        apart = sizeable & ((share[above] > LARGE) | ~_holds(known, largest(known, 1)[above]))
        is_area = (tree.parent < 0) | (tree.parent[above] < 0) | apart
        area = np.arange(len(tree.paths))
        for folder in np.flatnonzero(~is_area):
            area[folder] = area[tree.parent[folder]]

        home = area[tree.folder_of[files]]
        large = np.bincount(home, churn[files])[home] / whole[home] > LARGE
        busy = large & (churn[files] / whole[home] >= SMALLEST_SHARE)
        busy &= np.bincount(knowledge.changes["file"], minlength=len(churn))[files] >= SEVERAL
        alone = np.zeros(len(files), bool)
        for holders in (1, 2):  # in turn, or two people's separate files would pass for shared
            rest = sparse.csr_array((1.0 - alone, (home, files)), shape=inside.shape)
            leaders = largest(_enough(sparse.csr_array(rest @ knowledge.by_file)), holders)
            alone |= busy & ~_holds(knowledge.by_file[files], leaders[home])
        # An area is named by the folder that its files have in common.
        folders = pd.DataFrame({"home": home, "folder": tree.folder_of[files]})[~alone].drop_duplicates()
        inner = pd.Series(tree.paths[folders["folder"].to_numpy()]).groupby(folders["home"].to_numpy())
        first, last = inner.min(), inner.max()
        common = pd.Series(map(_common_folder, first.tolist(), last.tolist()), first.index, "str")
        paths = pd.Series(knowledge.files.paths[files]).where(alone, common.reindex(home).array)
        return cls(knowledge, _grouped(knowledge, files, paths.array))

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def project(self) -> Ints:
        return self.knowledge.files.project[self.first_file]

    @cached_property
    def project_ids(self) -> Texts:
        return self.knowledge.files.project_ids[self.first_file]

    @cached_property
    def weight(self) -> Floats:
        """Each area's part of its project's living code, a file counting by how much it changes."""
        files = self.files[self.knowledge.churn[self.files] > 0]
        churn, projects = pd.Series(self.knowledge.churn[files]), self.knowledge.files.repository[files]
        most = churn.groupby(projects).transform("quantile", BUSIEST_FILES, interpolation="nearest")
        capped = churn.clip(upper=most)
        whole = capped.groupby(projects).transform("sum")
        return np.asarray(np.bincount(self.of_file[files], capped / whole, len(self)), float)

    def counted(self, areas: Ints) -> str:
        """`3 folders and 1 file`."""
        folders = sum(path.endswith("/") for path in self.paths[areas])
        numbers = {"folder": folders, "file": len(areas) - folders}
        return listing(count(number, noun) for noun, number in numbers.items() if number)

    def has_inner_areas(self, area: int) -> bool:
        """Whether other areas were cut out of this folder. They would follow it in the order of paths."""
        path, after = self.paths[area], area + 1
        if after == len(self) or self.project_ids[after] != self.project_ids[area]:
            return False
        return bool(path.endswith("/") and self.paths[after].startswith(path))

    def holders(self, here: Bools, areas: Ints | None = None) -> sparse.csr_array:
        """For all areas or some, by person: the knowledge of those who are here and know enough of it."""
        return keep_columns(_enough(self.known if areas is None else self.known[areas]), here)


def _grouped(knowledge: Knowledge, files: Ints, paths: Texts) -> Grouping:
    """`paths` gives the area of each of the `files`."""
    keys = pd.DataFrame({"project": knowledge.files.repository[files], "path": paths})
    numbers, size = keys.groupby(["project", "path"]).ngroup().to_numpy(), knowledge.graph.size
    first = np.unique(numbers, return_index=True)[1]
    members, of_file = from_entries(numbers, files, (len(first), size)), np.full(size, -1)
    of_file[files] = numbers
    known = sparse.csr_array(members @ knowledge.by_file).sorted_indices()
    return Grouping(
        files, files[first], texts(paths[first]), members, of_file, known, members @ knowledge.churn
    )


def _enough(known: sparse.csr_array) -> sparse.csr_array:
    """Only the entries that are large enough, beside their row's largest, to hold it."""
    enough = known.data >= ENOUGH * row_max(known)[row_numbers(known)] - 1e-12
    kept = with_values(known, known.data * enough).copy()
    kept.eliminate_zeros()
    return kept


def _holds(known: sparse.csr_array, people: sparse.csr_array) -> Bools:
    """For each row, whether all its `people` hold it. They do if nobody knows anything of it."""
    holding = _enough(known).sign().multiply(people.sign()).sum(axis=1)
    return np.asarray((holding == counts(people)) | (counts(known) == 0))


def _common_folder(*folders: str) -> str:
    return f"{commonpath([each.lstrip('/') for each in folders]) or '.'}/"

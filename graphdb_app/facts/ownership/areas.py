"""The living code, cut into areas where the tree and the work divide; and who holds each."""

from functools import cached_property
from posixpath import commonpath, dirname

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.matrices import (
    counts,
    flipped,
    keep_columns,
    keep_rows,
    largest,
    row_max,
    row_numbers,
    with_values,
)
from graphdb_app.facts.ownership.knowledge import Knowledge

LARGE = 0.1
"""A folder with more than this share of its repository's changes is taken apart."""
SMALLEST_SHARE, SEVERAL = 0.01, 5
"""Below the top, an area has that share of the changes, or that many files. A file needs that many changes."""
ENOUGH = 1 / 3
"""Someone holds an area with this share of the knowledge of whoever knows it best, here or not."""
BUSIEST_FILES = 0.9
"""No file weighs more than this quantile of its repository's, or one changelog could outweigh the code."""


class Areas:
    """Groups of living files, numbered by project and path. Matrices are area by node."""

    def __init__(self, knowledge: Knowledge, files: Ints, paths: list[str]) -> None:
        """`paths` gives the area of each of the `files`."""
        self.knowledge, self.files, size = knowledge, files, knowledge.work.graph.size
        keys = pd.DataFrame({"project": knowledge.files.project_ids[files], "path": paths})
        numbers = keys.groupby(["project", "path"]).ngroup().to_numpy()
        first = np.unique(numbers, return_index=True)[1]
        self.first_file: Ints = files[first]
        self.paths, self.project_ids = (keys[name].to_numpy(object)[first] for name in ("path", "project"))
        self.project: Ints = knowledge.files.project[self.first_file]
        self.members = sparse.csr_array((np.ones(len(files)), (numbers, files)), shape=(len(first), size))
        self.of_file = np.full(size, -1)
        self.of_file[files] = numbers

    @classmethod
    def of_all(cls, knowledge: Knowledge) -> "Areas":
        """Those of all living code, as far as its history tells."""
        derived = knowledge.work.derived
        if "areas" not in derived:
            files = knowledge.telling
            derived["areas"] = cls.cut(knowledge, files) if len(files) else cls.of_each(knowledge, files)
        areas: Areas = derived["areas"]
        return areas

    @classmethod
    def of_each(cls, knowledge: Knowledge, files: Ints) -> "Areas":
        return cls(knowledge, files, knowledge.files.paths[files].tolist())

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
        paths = pd.Series(knowledge.files.paths[files], dtype=object)
        folders = paths[~alone].groupby(home[~alone]).transform(_common_folder)
        return cls(knowledge, files, paths.where(alone, folders).tolist())

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def known(self) -> sparse.csr_array:
        """Area by person, leavers included."""
        return sparse.csr_array(self.members @ self.knowledge.by_file).sorted_indices()

    @cached_property
    def churn(self) -> Floats:
        return np.asarray(self.members @ self.knowledge.churn)

    @cached_property
    def weight(self) -> Floats:
        """Each area's part of its project's living code, a file counting by how much it changes."""
        files = self.files[self.knowledge.churn[self.files] > 0]
        churn = pd.Series(self.knowledge.churn[files])
        by_project = churn.groupby(self.knowledge.files.project_ids[files])
        capped = churn.clip(upper=by_project.transform("quantile", BUSIEST_FILES, interpolation="nearest"))
        whole = capped.groupby(self.knowledge.files.project_ids[files]).transform("sum")
        return np.asarray(np.bincount(self.of_file[files], capped / whole, len(self)), float)

    def has_inner_areas(self, area: int) -> bool:
        """Whether other areas were cut out of this folder. They would follow it in the order of paths."""
        path, after = self.paths[area], area + 1
        if after == len(self) or self.project_ids[after] != self.project_ids[area]:
            return False
        return bool(path.endswith("/") and self.paths[after].startswith(path))

    def holders(self, here: Bools) -> sparse.csr_array:
        """Area by person: the knowledge of those who are here and know enough of it."""
        return keep_columns(_enough(self.known), here)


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


def _common_folder(paths: pd.Series) -> str:
    return f"{commonpath([dirname(path).lstrip('/') for path in paths]) or '.'}/"

"""The files of the graph as they stood at its `as_of`: their paths, their folders, and finding them by name."""

import fnmatch
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.times import DAY, to_seconds
from graphdb_app.base.wording import count, listing
from graphdb_app.errors import InputError, unknown
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import CHANGED, FILE
from graphdb_app.graph.dates import dates

GLOB = re.compile(r"[*?\[]")


class Match(NamedTuple):
    kind: str
    """How the text was read: `file`, `folder`, `glob`, `former path`, or `ending` of a path."""
    files: Ints


class Tree(NamedTuple):
    """Folders are numbered, each after its parent. Every project has a root, whose path is empty."""

    paths: list[str]
    """With a closing slash."""
    parent: Ints
    root: Ints
    folder_of: Ints
    """By node; -1 for what is no file."""
    within: sparse.csr_array
    """File by every folder above it."""


class Files:
    """Arrays are by node position."""

    def __init__(self, work: Work) -> None:
        graph, self.work = work.graph, work
        known = graph.nodes.reindex(columns=["path", "project", "exists"])
        self.all: Bools = work.labelled(FILE) & known["path"].notna().to_numpy()
        self.changed = work.ties(CHANGED, ("Task",), (FILE,))
        """Task by file, open tasks included."""
        self.paths = known["path"].to_numpy(object, copy=True)
        self.project_ids = known["project"].astype("str").fillna("").to_numpy(object)
        self.on_branch: Bools = known["exists"].isin([True]).to_numpy() & (graph.as_of is None)
        if graph.as_of is None:
            self.living: Bools = self.all & ~known["exists"].isin([False]).to_numpy()
        else:
            # `exists` and `path` describe today, so they would give away what happened later.
            self.all &= self.changed.sum(axis=0) > 0
            self.living = self.all & ~(dates(graph, "deleted") + DAY - 1 <= graph.as_of)
            self._undo_moves(graph.as_of)

    def _undo_moves(self, time: float) -> None:
        moved = self.work.graph.nodes.reindex(columns=["former_paths", "moved"])[self.all].dropna()
        for file, paths, days in moved.itertuples():
            ends = (to_seconds(day, end_of_day=True) for day in days)
            later = [move for move in zip(ends, paths, strict=True) if move[0] > time]
            if later:
                self.paths[file] = min(later)[1]

    @cached_property
    def project(self) -> Ints:
        """The node of each file's project; -1 if it has none."""
        projects = np.flatnonzero(self.work.labelled("Project"))
        found = pd.Index(self.work.graph.nodes["id"].iloc[projects]).get_indexer(pd.Index(self.project_ids))
        return np.where(self.all, np.append(projects, -1)[found], -1)

    @cached_property
    def tree(self) -> Tree:
        numbers: dict[tuple[str, str], int] = {}
        parent: list[int] = []
        files, rows, columns = np.flatnonzero(self.all), [], []
        folder_of = np.full(len(self.all), -1)
        for file, project, path in zip(files, self.project_ids[files], self.paths[files], strict=True):
            above = -1
            for end in (0, *(slash.end() for slash in re.finditer("/", path))):
                folder = numbers.setdefault((project, path[:end]), len(numbers))
                if folder == len(parent):
                    parent.append(above)
                rows.append(file)
                columns.append(above := folder)
            folder_of[file] = above
        within = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self.all), len(numbers)))
        root = np.array([numbers[project, ""] for project, _ in numbers], int)
        return Tree([path for _, path in numbers], np.array(parent, int), root, folder_of, within)

    def match(self, text: str, among: Bools | None = None) -> Match | None:
        """The living files, or those `among`, that a path means. `PROJECT:PATH` keeps to one repository."""
        among = self.living if among is None else among
        project, _, rest = text.strip().rpartition(":")
        if (theirs := among & self._of_project(project)).any():
            among, text = theirs, rest
        files = np.flatnonzero(among)
        wanted = re.sub(r"^(\.?/)+|^\.$", "", text.strip().replace("\\", "/"))
        paths, folder = pd.Series(self.paths[files], dtype="str"), wanted.rstrip("/") + "/"
        rooted = ("/" + paths).str.casefold()
        readings: dict[str, Callable[[], Bools | pd.Series]] = {
            "file": lambda: paths == wanted,
            "folder": lambda: paths.str.startswith(folder if wanted else ""),
            "glob": lambda: _globbed(paths, wanted),
            "former path": lambda: self._formerly(files, wanted, folder),
            "ending": lambda: (
                rooted.str.endswith(f"/{wanted.casefold()}")
                | rooted.str.contains(f"/{folder.casefold()}", regex=False)
            ),
        }
        for kind, reading in readings.items():
            if len(found := files[np.asarray(reading(), bool)]):
                return Match(kind, found)
        return None

    @cached_property
    def names(self) -> set[str]:
        """Of the living files and their folders, in lower case."""
        return {name for path in self.paths[self.living] for name in path.casefold().split("/")}

    def standing_for(self, files: Ints) -> Ints:
        """What a stored answer about these files points at: their projects, or else the files themselves."""
        projects = np.unique(self.project[files])
        return projects[projects >= 0] if projects.max(initial=-1) >= 0 else np.unique(files)

    def is_path(self, text: str) -> bool:
        """Whether the text is meant as a path, though perhaps of nothing that exists. `CI/CD` and `node.js` are not."""
        text = text.strip().replace("\\", "/")
        if not self.all.any():
            return False
        if match := self.match(text) or self.match(text, self.all):
            # A bare word has to be a top folder or file. Elsewhere in a path it is a topic.
            return bool(re.search(r"[/.:*?\[]", text)) or match.kind in ("file", "folder")
        first, slash, _ = text.removeprefix("./").partition("/")
        return " " not in text and bool(
            "*" in text or text.endswith("/") or (slash and (f"{first}/" in self.tree.paths or "." in text))
        )

    def read(self, text: str) -> Match:
        """As `match`, with a note of how the text was read, or an error that says why it means nothing."""
        if match := self.match(text):
            paths = self.paths[match.files]
            meant = {
                "file": "a file",
                "folder": f"a folder of {count(len(paths), 'file')}",
                "glob": f"a glob that matches {count(len(paths), 'file')}",
                "former path": f"the former path of {listing(paths)}",
                "ending": f"a part of the path of {listing(paths)}",
            }
            projects = np.unique(self.project_ids[match.files])
            several = f", in {listing(projects)}. PROJECT:PATH keeps to one" * (len(projects) > 1)
            notes.note(f"Read {text!r} as {meant[match.kind]}{several}.")
            return match
        if self.match(text, self.all):
            raise InputError(f"{text!r} no longer exists, so there is nothing in it to know.")
        known = [*self.paths[self.living], *filter(None, self.tree.paths)]
        raise InputError(f"{unknown('path', text, known)} Vendored, generated and lock files are not loaded.")

    def _of_project(self, name: str) -> Bools:
        nodes = self.work.graph.nodes
        if not name:
            return np.zeros(len(nodes), bool)
        called = nodes["name"].str.casefold().str.rpartition("/")[2] == name.casefold().rpartition("/")[2]
        exact = self.work.labelled("Project") & ((nodes["id"] == name) | (nodes["name"] == name))
        return np.isin(self.project, np.flatnonzero(exact if exact.any() else called))

    def _formerly(self, files: Ints, path: str, folder: str) -> Bools:
        former = self.work.graph.nodes.reindex(columns=["former_paths"])["former_paths"].iloc[files]
        former = former.explode().dropna().astype("str")
        return np.isin(
            files, former.index[(former == path) | (former.str.startswith(folder) & ("/" in path))]
        )


def _globbed(paths: pd.Series, pattern: str) -> Bools:
    """As in `git log -- PATTERN`, a star also crosses slashes."""
    if not GLOB.search(pattern):
        return np.zeros(len(paths), bool)
    pattern = pattern.replace("**/", "*").rstrip("/")
    matches = re.compile(f"{fnmatch.translate(pattern)}|{fnmatch.translate(pattern + '/*')}").match
    return np.array([bool(matches(path)) for path in paths], bool)

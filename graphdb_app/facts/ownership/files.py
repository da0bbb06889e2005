"""The files of the graph as they stood at its `as_of`: their paths, their folders, and finding them by name."""

import fnmatch
import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import distinct, flipped, from_entries
from graphdb_app.base.memo import kept
from graphdb_app.base.texts import Texts, replaced, starting_with, texts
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

    paths: Texts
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
        self.work, self.graph = work, work.graph

    @kept
    def all(self) -> Bools:
        found = self.work.labelled(FILE) & self._property("path").notna().to_numpy()
        return np.asarray(found if self.graph.as_of is None else found & (self.changed.sum(axis=0) > 0))

    @kept
    def on_branch(self) -> Bools:
        return np.asarray(self._property("exists").isin([True]).to_numpy() & (self.graph.as_of is None))

    @kept
    def living(self) -> Bools:
        if self.graph.as_of is None:
            return np.asarray(self.all & ~self._property("exists").isin([False]).to_numpy())
        # `exists` describes today, so it would give away what happened later.
        return self.all & ~(dates(self.graph, "deleted") + DAY - 1 <= self.graph.as_of)

    @property
    def changed(self) -> sparse.csr_array:
        """Task by file, open tasks included."""
        return self.work.ties(CHANGED, ("Task",), (FILE,))

    @kept
    def changed_by(self) -> sparse.csr_array:
        return flipped(self.changed)

    @kept
    def paths(self) -> Texts:
        """With the moves after `as_of` undone."""
        paths, then = texts(self._property("path").astype("str")), dict[int, str]()
        if (time := self.graph.as_of) is None:
            return paths
        for file, former, days in (
            self.graph.nodes.reindex(columns=["former_paths", "moved"])[self.all].dropna().itertuples()
        ):
            ends = (to_seconds(day, end_of_day=True) for day in days)
            if later := [move for move in zip(ends, former, strict=True) if move[0] > time]:
                then[file] = min(later)[1]
        return replaced(paths, np.array(list(then), int), list(then.values()))

    @kept
    def project_ids(self) -> Texts:
        return texts(self._property("project").astype("str").fillna(""))

    @kept
    def repositories(self) -> Texts:
        """The distinct `project_ids` of files, sorted."""
        return texts(sorted(self.project_ids[self.all].unique()))

    @kept
    def repository(self) -> Ints:
        """Each file's place in `repositories`."""
        return np.asarray(pd.Index(self.repositories).get_indexer(self.project_ids), np.int32)

    def repositories_of(self, files: Ints) -> dict[str, str]:
        """The name of each, by its id."""
        a_file = np.full(len(self.repositories), -1)
        a_file[self.repository[files]] = files
        found = zip(self.repositories[a_file >= 0], self.project[a_file[a_file >= 0]], strict=True)
        return {id: self.work.names[node] if node >= 0 else id or "the code" for id, node in found}

    @kept
    def project(self) -> Ints:
        """The node of each file's project; -1 if it has none."""
        projects = np.flatnonzero(self.work.labelled("Project"))
        found = np.append(projects, -1)[pd.Index(self.work.ids[projects]).get_indexer(self.repositories)]
        return np.where(self.all, np.append(found, -1)[self.repository], -1)

    @kept
    def tree(self) -> Tree:
        files = np.flatnonzero(self.all)
        folders = pd.Series(self.paths[files]).str.replace(r"[^/]*$", "", regex=True)
        own, filled = pd.MultiIndex.from_arrays([self.repository[files], folders]).factorize()
        numbers: dict[tuple[int, str], int] = {}
        parent: list[int] = []
        innermost, rows, columns = [], [], []
        for at, (project, path) in enumerate(filled):
            above = -1
            for end in (0, *(slash.end() for slash in re.finditer("/", path))):
                folder = numbers.setdefault((project, path[:end]), len(numbers))
                if folder == len(parent):
                    parent.append(above)
                rows.append(at)
                columns.append(above := folder)
            innermost.append(above)
        folder_of = np.full(len(self.all), -1)
        folder_of[files] = np.array(innermost, int)[own]
        outer = from_entries(np.array(rows), np.array(columns), (len(filled), len(numbers)))
        within = (from_entries(files, own, (len(self.all), len(filled))) @ outer).sorted_indices()
        root = np.array([numbers[project, ""] for project, _ in numbers], int)
        return Tree(texts([path for _, path in numbers]), np.array(parent, int), root, folder_of, within)

    @kept
    def by_path(self) -> pd.DataFrame:
        """`node`, `path` and `rooted` (in lower case, after a slash) of all files, in the order of their paths."""
        table = pd.DataFrame({"node": np.flatnonzero(self.all), "path": self.paths[self.all]})
        table = table.sort_values("path", kind="stable", ignore_index=True)
        return table.assign(rooted=("/" + table["path"]).str.casefold())

    @kept
    def former_paths(self) -> pd.Series:
        """Indexed by file."""
        return self._property("former_paths")[self.all].dropna().explode().dropna().astype("str")

    def match(self, text: str, among: Bools | None = None, kinds: Collection[str] = ()) -> Match | None:
        """The living files, or those `among`, that a path means. `PROJECT:PATH` keeps to one repository.

        `kinds` limits the ways in which it is read.
        """
        among = self.living if among is None else among
        project, _, rest = text.strip().rpartition(":")
        if project and (theirs := among & self._of_project(project)).any():
            among, text = theirs, rest
        wanted = re.sub(r"^(\.?/)+|^\.$", "", text.strip().replace("\\", "/"))
        folder, former = wanted.rstrip("/") + "/", self.former_paths
        nodes, paths, rooted = (
            self.by_path["node"].to_numpy(),
            self.by_path["path"],
            self.by_path["rooted"].str,
        )
        readings: dict[str, Callable[[], Ints]] = {
            "file": lambda: nodes[starting_with(paths.array, wanted, exactly=True)],
            "folder": lambda: nodes[starting_with(paths.array, folder if wanted else "")],
            "glob": lambda: nodes[_globbed(paths, wanted)],
            "former path": lambda: np.asarray(
                former.index[(former == wanted) | (former.str.startswith(folder) & ("/" in wanted))]
            ),
            "ending": lambda: nodes[
                rooted.endswith(f"/{wanted.casefold()}")
                | rooted.contains(f"/{folder.casefold()}", regex=False)
            ],
        }
        for kind in kinds or readings:
            found = readings[kind]()
            if len(found := found[among[found]]):
                return Match(kind, distinct(found, len(among)))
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
        # A bare word has to be a top folder or file. Elsewhere in a path it is a topic.
        is_bare, plainly = not re.search(r"[/.:*?\[]", text), ("file", "folder")
        if is_bare and not self.match(text, self.all, plainly):
            return False
        if match := self.match(text) or self.match(text, self.all):
            return not is_bare or match.kind in plainly
        first, slash, _ = text.removeprefix("./").partition("/")
        return " " not in text and bool(
            "*" in text
            or text.endswith("/")
            or (slash and ((self.tree.paths == f"{first}/").any() or "." in text))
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
            projects = self.repositories_of(match.files)
            several = f", in {listing(projects.values())}. PROJECT:PATH keeps to one" * (len(projects) > 1)
            notes.note(f"Read {text!r} as {meant[match.kind]}{several}.")
            return match
        if self.match(text, self.all):
            raise InputError(f"{text!r} no longer exists, so there is nothing in it to know.")
        known = [*self.paths[self.living], *filter(None, self.tree.paths)]
        raise InputError(f"{unknown('path', text, known)} Vendored, generated and lock files are not loaded.")

    def _of_project(self, name: str) -> Bools:
        projects = self.graph.nodes.loc[self.work.labelled("Project"), ["id", "name"]]
        chosen = (projects["id"] == name) | (projects["name"] == name)
        if not chosen.any():
            ending = name.casefold().rpartition("/")[2]
            chosen = ("/" + projects["name"]).str.casefold().str.endswith("/" + ending)
        return np.isin(self.project, projects.index[chosen])

    def _property(self, name: str) -> pd.Series:
        return self.graph.nodes.reindex(columns=[name])[name]


def _globbed(paths: pd.Series, pattern: str) -> Ints:
    """The rows that match. As in `git log -- PATTERN`, a star also crosses slashes."""
    if not GLOB.search(pattern):
        return np.empty(0, int)
    pattern = pattern.replace("**/", "*").rstrip("/")
    matches = re.compile(f"{fnmatch.translate(pattern)}|{fnmatch.translate(pattern + '/*')}").match
    plain = max(GLOB.split(pattern.partition("[")[0]), key=len)  # far quicker to look for
    rows = np.flatnonzero(paths.str.contains(plain, regex=False))
    return rows.compress([bool(matches(path)) for path in paths.iloc[rows].tolist()])

"""Which part of a code base each changed file belongs to, by the names that its folders have today."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from posixpath import dirname

from graphdb_app.sources.systems.git.history import Commit

_WRAPPERS = {
    *("src", "source", "sources", "lib", "libs", "pkg", "packages", "internal", "app", "apps", "modules"),
    *("crates", "services", "main", "java", "kotlin", "scala", "com", "org"),
}
_MANY_PARTS = 5


def follow_renames(commits: list[Commit], present: Collection[str]) -> dict[str, str]:
    """Give each change the path that its file has now, and return that for each former path.

    `commits` are newest first. A file that was deleted before its folder moved goes with the folder.
    """
    folders = {folder for path in present for folder in _folders(path)}
    files: dict[str, str] = {}
    moved: dict[str, str] = {}

    def now(path: str) -> str:
        if path in files:
            return files[path]
        folder = next((folder for folder in _folders(path) if folder in moved), None) if moved else None
        return (moved[folder] + path[len(folder) :]).lstrip("/") if folder else path

    for commit in commits:
        renamed = {}
        destinations: dict[str, Counter[str]] = defaultdict(Counter)
        for change in commit.changes:
            change.path = now(change.path)
            if change.old_path:
                renamed[change.old_path] = change.path
                for old, new in zip(_folders(change.old_path), _folders(change.path), strict=False):
                    if old not in folders:
                        destinations[old][new] += 1
                    if old.rpartition("/")[2] != new.rpartition("/")[2]:
                        break
        files |= renamed
        moved |= {old: news.most_common(1)[0][0] for old, news in destinations.items()}
    # A branch may go on using a path after the file has moved on another.
    deleted = {each.path for commit in commits for each in commit.changes if each.status == "D"}
    for change in (each for commit in commits for each in commit.changes):
        if change.path not in present and change.path not in deleted:
            change.path = now(change.path)
    return files


class Areas:
    """An area is the first folder on a path that is more than a wrapper around the others."""

    def __init__(self, repository: str, present: Collection[str]) -> None:
        """`repository` is its name on the server, if it has one there."""
        self.repository = repository
        self.total = len(present)
        self.sizes = Counter(folder for path in present for folder in _folders(path))
        self.parts = Counter(dirname(folder) for folder in self.sizes)
        self.with_files = {dirname(path) for path in present}

    def of(self, path: str) -> str | None:
        """Files at the top, which everybody touches, have none, unless there are no folders."""
        folders = _folders(path)[::-1]
        if not folders:
            return None if self.sizes else self.repository or "code"
        return next((each for each in folders if not self._wraps(each)), folders[-1]).rpartition("/")[2]

    def _wraps(self, folder: str) -> bool:
        above, _, name = folder.rpartition("/")
        named = name.lower() in _WRAPPERS or _plain(name) == (_plain(self.repository) or None)
        only_child = bool(above) and self.parts[above] == 1 and above not in self.with_files
        holds_most = self.sizes[folder] > self.total / 2 and self.parts[folder] >= _MANY_PARTS
        return named or only_child or holds_most


def _folders(path: str) -> list[str]:
    """The folders above a path, innermost first."""
    return [path[: slash.start()] for slash in re.finditer("/", path)][::-1]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())

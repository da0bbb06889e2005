"""A repository's own files, and which changes to them show that the author knows them."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from graphdb_app.base.times import day
from graphdb_app.sources.changed_files import MOST_FILES, is_foreign
from graphdb_app.sources.systems.git import history
from graphdb_app.sources.systems.git.areas import Areas, follow_renames
from graphdb_app.sources.systems.git.history import Change, Commit

MOST_AREAS = 6
FEW_FILES = 5
"""Editing up to this many files is no sweep, however small the repository is."""
MANY_FILES = 10
"""From this many edited files on, a commit that says that it only reformats is believed."""
MERE_MOVE = 80
"""A moved file that stays this many percent alike has only had its imports and the like mended."""

_REFORMATTING = re.compile(
    r"\bre-?(format|indent)|\b(prettier|clang-format|[gc]ofmt|rustfmt|isort|whitespace|line endings)\b"
    r"|\b(apply|applied|run|ran|with|using) (black|ruff|(the )?formatt\w+)\b|^(style|format(ting)?)\b"
    r"|\b(licen[sc]e|copyright) (header|year)",
    re.IGNORECASE,
)


class Code:
    def __init__(self, path: Path, name: str, commits: list[Commit], shallow: bool) -> None:
        """`commits` are newest first. Their changes are given today's paths."""
        present = set(history.files_at_head(path))
        renamed = follow_renames(commits, present)
        paths = present | {change.path for commit in commits for change in commit.changes}
        marked = history.marked_foreign(path, paths)
        self.own = {each for each in paths if not (marked[each] if each in marked else is_foreign(each))}
        self.living = present & self.own
        self.former_paths: dict[str, list[str]] = defaultdict(list)
        for old, new in sorted(renamed.items()):
            if old != new:
                self.former_paths[new].append(old)
        self.vacated: dict[str, float] = {}
        """When a file was last moved away from each path, or deleted there."""
        for commit in commits:
            for change in commit.changes:
                if (change.old_path or change.status == "D") and not math.isnan(commit.time):
                    self.vacated.setdefault(change.old_path or change.path, commit.time)
        areas = Areas(name, self.living)
        self.area = {each: area for each in self.own if (area := areas.of(each))}
        self.living_areas = {self.area[each] for each in self.living if each in self.area}
        ignored = history.ask(path, "cat-file", "blob", "HEAD:.git-blame-ignore-revs")
        self.sweeping = set(re.findall(r"^[0-9a-f]{40,64}", ignored, re.MULTILINE))
        existing: set[str] = set()
        for commit in reversed(commits):
            changes = [each for each in commit.changes if each.path in self.own]
            # The first commit of a shallow clone seems to add every file.
            if (shallow and not commit.parents) or self._sweeps(changes, len(existing), commit.subject):
                self.sweeping.add(commit.sha)
            for change in changes:
                (existing.discard if change.status == "D" else existing.add)(change.path)

    def properties(self, path: str) -> dict[str, Any]:
        """Those of a file's node. The days let a question about the past see the tree as it was then."""
        former = [each for each in self.former_paths.get(path, ()) if each in self.vacated]
        gone = path not in self.living
        return {
            "exists": not gone,
            "deleted": day(self.vacated[path]) if gone and path in self.vacated else None,
            "former_paths": former or None,
            "moved": [day(self.vacated[each]) for each in former] or None,
        }

    def written(self, commit: Commit) -> list[str]:
        """The files that a commit added or edited; not those that it only moved or deleted."""
        paths = (each.path for each in commit.changes if each.path in self.own and _is_writing(each))
        return list(dict.fromkeys(paths))

    def _sweeps(self, changes: list[Change], existing: int, subject: str) -> bool:
        edited = [each for each in changes if each.status not in ("A", "D")]
        if len(edited) > min(MOST_FILES, max(FEW_FILES, existing / 2)):
            return True
        if len(edited) >= MANY_FILES and _REFORMATTING.search(subject):
            return True
        # New files are their author's, unless so many arrive all over the tree that they were imported.
        spread = changes if len(changes) > MOST_FILES else edited
        return len({self.area[each.path] for each in spread if each.path in self.area}) > MOST_AREAS


def _is_writing(change: Change) -> bool:
    return int(change.status[1:]) < MERE_MOVE if change.old_path else change.status != "D"

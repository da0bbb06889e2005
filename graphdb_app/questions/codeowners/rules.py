"""The syntax of CODEOWNERS: GitHub's, and GitLab's sections and exclusions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from wcmatch import glob

from graphdb_app.base.arrays import Bools

_SECTION = re.compile(r"\^?\[(?P<name>[^\]]+)\](?:\[\d+\])?(?P<owners>\s.*)?")
_WORD = re.compile(r"(?:\\.|\S)+")


class Rule(NamedTuple):
    line: int
    section: str
    pattern: str
    owners: list[str]

    def matches(self, paths: Sequence[str], *, gitlab: bool) -> Bools:
        """As in .gitignore, except that `docs/*` stops at that folder, and GitLab anchors only at a leading slash."""
        pattern = self.pattern.removeprefix("!")
        anchored = pattern.startswith("/") or ("/" in pattern.rstrip("/") and not gitlab)
        whole = pattern.strip("/") if anchored else f"**/{pattern.strip('/')}"
        patterns = [whole] * (not pattern.endswith("/")) + [f"{whole}/**"] * (not pattern.endswith("/*"))
        found = set(glob.globfilter(paths, patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX))
        return np.array([path in found for path in paths], bool)


def parsed(text: str) -> Iterator[Rule]:
    section, defaults = "", list[str]()
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if heading := _SECTION.fullmatch(line):
            section, defaults = heading["name"].casefold(), (heading["owners"] or "").split()
        elif line:
            pattern, *owners = _WORD.findall(line)
            yield Rule(number, section, pattern, [] if pattern.startswith("!") else owners or defaults)


def pattern_for(path: str) -> str:
    """For one file, or for a folder with its closing slash. GitHub refuses brackets, so they match as any character."""
    return "/" + re.sub(r"[\[\]\x00-\x1f]", "?", re.sub(r"([\\*?# ])", r"\\\1", path))

"""Files as nodes, whichever source names them: which ones count, and how they are called."""

import re
from collections.abc import Iterable
from typing import Any

from graphdb_app.graph.core import CHANGED, FILE
from graphdb_app.sources.systems.builder import Builder, Node

MOST_FILES = 50
"""A change that edits more files than this sweeps over the code without knowing it."""
SWEEPING = "files of sweeping changes, such as reformatting"

_FOREIGN = re.compile(
    r"""
    (^|/)(_?vendor(ed|s)?|vendored[-_][^/]+|third[-_]?party|3rd[-_]?party|node_modules|bower_components|Pods
        |\.yarn|\.?venv|site-packages|dist|_*generated_*|__snapshots__|__pycache__)/
    | ^(build|target|extern(al)?s?)/
    | (^|/)(go(\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved|\.gitmodules|zz_generated[^/]*)$
    | (\.lock(b|file)?|[-.]lock\.(json|ya?ml|hcl|toml)|\.min\.(js|css)|\.(js|css)\.map
        |_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h)|[._]generated\.\w+|\.designer\.cs|\.snap)$
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_foreign(path: str) -> bool:
    """Whether a file is vendored, generated or a lock file, to judge by its path."""
    return bool(_FOREIGN.search(path))


def file_node(builder: Builder, project: str, path: str, **properties: Any) -> Node:
    return builder.node(FILE, f"{project}:{path}", path=path, name=path, project=project, **properties)


def link_files(
    builder: Builder, task: Node, project: str, paths: Iterable[str], time: float, finished: bool
) -> None:
    """The files of a pull request. An open one keeps them however many they are, for it needs a reviewer."""
    own = [path for path in dict.fromkeys(paths) if not is_foreign(path)]
    if finished and len(own) > MOST_FILES:
        builder.skipped[SWEEPING] += len(own)
        return
    for path in own:
        # A record of their own, so that a newer export without the `files` field does not erase them.
        builder.link(task, CHANGED, file_node(builder, project, path), time, f"{task[1]}/files")

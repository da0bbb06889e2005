"""Whether a source says anything about a person."""

import mmap
import re
from pathlib import Path

import pandas as pd

from graphdb_app.base.tables import Tables
from graphdb_app.sources.merge.identity import emails


def differ(one: Tables, other: Tables) -> bool:
    pairs = [(one.edges, other.edges), *((table, other.nodes[label]) for label, table in one.nodes.items())]
    return not all(left.equals(right) for left, right in pairs)


def file_names(path: Path, person: pd.DataFrame, shared: list[str]) -> bool:
    """Whether the file spells out their address or full name, if only in a column that is not stored."""
    names = person.get("name", person["id"][:0]).astype("str").dropna()
    texts = {*emails(person), *names[names.str.contains(" ")]} - set(shared)
    if not texts:
        return False
    pattern = rb"(?i)(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(text.encode()) for text in sorted(texts))
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return bool(re.search(pattern, content))
    except (OSError, ValueError):  # a folder, or a file that is empty or closed to us
        return False

"""Which code gave a result, so that a new release never passes off an old one's as its own."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGES = (
    "base",
    "graph",
    "algorithms",
    "catalogue",
    "facts",
    "evaluation",
    "questions",
    "store",
    "engine",
    "report",
)
"""Those that lie between the database and an answer."""


@cache
def revision(packages: tuple[str, ...] = PACKAGES) -> str:
    digest, root = hashlib.sha256(), Path(__file__).parents[1]
    files = (
        file for name in packages for file in (root / name).rglob("*") if file.suffix in (".py", ".toml")
    )
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]

"""Which code gave a result, so that a new release never passes off an old one's as its own."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGES = ("base", "graph", "algorithms", "catalogue", "facts", "evaluation", "questions")
"""Those that lie between a pulled graph and an answer."""


@cache
def revision() -> str:
    digest, root = hashlib.sha256(), Path(__file__).parents[1]
    for file in sorted(file for name in PACKAGES for file in (root / name).rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]

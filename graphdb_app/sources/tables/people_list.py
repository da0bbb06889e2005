"""A file that lists people, as `--among` takes it."""

import re
from pathlib import Path

from graphdb_app.errors import InputError
from graphdb_app.sources.io.grid import read_grids
from graphdb_app.sources.options import SourceOptions

HEADERS = ("id", "email", "name", "person")
"""A table's people are in the first of these columns that it has."""


def read_roster(file: Path) -> list[str]:
    """One id, name or address on each line; or a table with a header, such as `--format csv` prints."""
    try:
        names = [line.strip() for line in file.read_text("utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV UTF-8.") from None
    if names and set(re.split(r'["\s,;|]+', names[0].lower())) & set(HEADERS) and len(names) > 1:
        grid = read_grids(file, SourceOptions(), HEADERS)[0]
        if header := next((name for name in HEADERS if grid.columns(name)), None):
            names = grid.column(header).dropna().tolist()
    if not names:
        raise InputError(f"{file} names nobody.")
    return [name.strip('"') for name in names]

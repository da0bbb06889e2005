"""The graph as files for other programs. A format is one function and one row of `FORMATS`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from graphdb_app.errors import InputError
from graphdb_app.export import markup, tabular
from graphdb_app.export.columns import Export


class Format(NamedTuple):
    write: Callable[[Export], list[Iterable[bytes]]]
    """For each file, its content in pieces."""
    parts: tuple[str, ...] = ("",)
    """What each file has before its ending."""


FORMATS = {
    ".gexf": Format(markup.gexf),
    ".graphml": Format(markup.graphml),
    ".csv": Format(tabular.csv, (".nodes", ".edges")),
    ".parquet": Format(tabular.parquet, (".nodes", ".edges")),
    ".xlsx": Format(tabular.xlsx),
}


def files_for(out: Path) -> list[Path]:
    if out.suffix.lower() not in FORMATS:
        raise InputError(
            f"The name {out.name!r} must end in one of {', '.join(FORMATS)}, which gives the format."
        )
    return [out.with_stem(out.stem + part) for part in FORMATS[out.suffix.lower()].parts]

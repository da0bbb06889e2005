"""From paths, folders, globs and addresses to the files and export folders that are sources."""

import glob
import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphdb_app.errors import InputError
from graphdb_app.sources.formats import format_of
from graphdb_app.sources.io.files import suffix
from graphdb_app.sources.io.grid import peek_header
from graphdb_app.sources.io.limits import stamp
from graphdb_app.sources.live import addresses, copies
from graphdb_app.sources.merge.aliases import ALIASES, MARKS
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems import READERS

OWN_OUTPUT = (
    "source,target,rank,score,reason",
    "id,label,name,score",
    "id,label,name,community",
    "id,label,v0",
    "id,name,score,",
    "id,name,rank,score,",
    "id,name,value,probability",
    "id,name,alias,",
)
"""How the headers of our own results start. Suggested ties that were saved to a file are no edge list."""
NOT_DATA = {"node_modules", "__pycache__", "__MACOSX", "venv", "graphdb-demo", "graphdb.toml"}


@dataclass(frozen=True)
class Found:
    path: Path
    entries: tuple[SourceOptions, ...]
    """Those that lead to it. Later ones override the options of earlier ones."""
    named: bool
    """Whether one of them is its own path, not a folder's or a glob."""

    @property
    def options(self) -> list[SourceOptions]:
        """One for the file, or one for each sheet that an entry names."""
        sheets: list[str | None] = list(dict.fromkeys(entry.sheet for entry in self.entries if entry.sheet))
        # A fetched copy is whole, so what it lacks was deleted.
        defaults = [SourceOptions(accumulate=False)] * copies.is_copy(self.path)
        return [
            layered([*defaults, *(each for each in self.entries if each.sheet in (None, sheet))])
            for sheet in sheets or [None]
        ]

    def state(self, format: str | None) -> str:
        """Changes with the file."""
        if format in READERS:
            return READERS[format].fingerprint(self.path)
        return stamp([self.path], self.path.stat().st_ctime_ns)

    def stamp(self, state: str) -> str:
        """Changes with the file's `state` or with its options."""
        settings = [each.model_dump_json(exclude={"path"}, exclude_defaults=True) for each in self.options]
        return hashlib.sha256(repr((state, settings)).encode()).hexdigest()[:32]


def layered(entries: Sequence[SourceOptions]) -> SourceOptions:
    """Later settings override earlier ones, but columns to `keep` add up."""
    given = (entry.model_dump(exclude_unset=True) for entry in entries)
    settings = {name: value for each in given for name, value in each.items()}
    if "keep" in settings:
        settings["keep"] = tuple(dict.fromkeys(name for entry in entries for name in entry.keep))
    return SourceOptions(**settings)


def place(workspace: Path, path: Path) -> str:
    """How a path is remembered: relative if inside the workspace, so that the workspace can move.

    The folder of an address's copies is remembered as the address.
    """
    if path.parent == copies.home(workspace):
        return str(copies.address_of(workspace, path))
    return (path.relative_to(workspace) if path.is_relative_to(workspace) else path).as_posix()


def located(workspace: Path, path: str) -> Path:
    """Links in the last part are kept, so that `latest.csv` can point at a new file each day."""
    if addresses.is_address(path):
        return copies.folder_of(workspace, addresses.parse(path).text)
    full = workspace / Path(path).expanduser()
    return full.resolve() if full.is_dir() else full.parent.resolve() / full.name


def name_for(workspace: Path, path: Path, taken: Collection[str]) -> str:
    """The path inside the workspace; else the last of its parts, as few as tell it from other sources."""
    inside = path != workspace and path.is_relative_to(workspace)
    parts = path.parts[1:]
    shortest = len(path.relative_to(workspace).parts) if inside else 1 if path.is_dir() else 2
    choices = ["/".join(parts[-count:]) for count in range(min(shortest, len(parts)), len(parts) + 1)]
    choices = [copies.name_of(workspace, path)] if copies.is_copy(path) else choices
    choices += [f"{choices[0]} ({number})" for number in range(2, len(taken) + 3)]
    return next(name for name in choices if name not in taken).encode(errors="replace").decode()


def find(workspace: Path, entries: Sequence[SourceOptions]) -> dict[str, Found]:
    """By `place`. A path that does not exist gives nothing."""
    found: dict[str, Found] = {}
    for entry in entries:
        root = located(workspace, entry.path)
        is_address = addresses.is_address(entry.path)
        for each in copies.within(root) if is_address else _files(root, entry, workspace):
            earlier = found.get(key := place(workspace, each), Found(each, (), False))
            found[key] = Found(each, (*earlier.entries, entry), earlier.named or each == root or is_address)
    return found


def would_find(workspace: Path, entries: Sequence[SourceOptions], file: Path) -> bool:
    """Whether a file at this place would be a source. One that is not there yet is made for the moment."""
    is_new = not os.path.lexists(file)
    try:
        if is_new:
            file.touch(0o600)
        return any(each.path.resolve() == file.resolve() for each in find(workspace, entries).values())
    finally:
        if is_new:
            file.unlink(missing_ok=True)


def _files(root: Path, options: SourceOptions, workspace: Path) -> Iterator[Path]:
    for path in _matches(root):
        if path == root or _is_data(path, workspace):
            yield from _within(path, options, workspace)


def _matches(root: Path) -> list[Path]:
    if root.exists():
        return [root]
    base = next(each for each in root.parents if each.exists())  # whose name may have brackets of its own
    pattern = str(root.relative_to(base))
    return sorted(base / each for each in glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207


def _within(path: Path, options: SourceOptions, workspace: Path) -> Iterator[Path]:
    if not path.is_dir() or format_of(path, options):
        yield path
        return
    try:
        children = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"{path} cannot be listed: {error.strerror}.") from None
    for child in children:
        if _is_data(child, workspace) and not (child.is_dir() and child.is_symlink()):
            yield from _within(child, options, workspace)


def _is_data(path: Path, workspace: Path) -> bool:
    if (
        path.name.startswith((".", "~$"))
        or path.name in NOT_DATA
        or path in (workspace / ALIASES.name, workspace / MARKS.name)
    ):
        return False
    if path.is_dir():
        return not (path / ".graphdb").exists()  # another workspace
    header = ",".join(peek_header(path)) if suffix(path) == ".csv" else ""
    return path.is_file() and not header.startswith(OWN_OUTPUT)

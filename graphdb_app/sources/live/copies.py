"""Where the private copies are: a folder for each address, with a bare repository or a file of records per source."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic import BaseModel, ValidationError

from graphdb_app.base.files import write_atomically
from graphdb_app.errors import InputError

HISTORY, RECORDS = ".git", ".sqlite"
UNFINISHED = ".partial"
"""Follows the name of a copy until its first fetch is complete, so that the catalog does not see it."""
_STATE = "state.json"
_LONGEST_NAME = 230


class State(BaseModel):
    """What is known of an address between fetches."""

    kind: str = ""
    pending: dict[str, Any] | None = None
    """The options of a `load` that has not finished. A sync goes on with it."""
    problems: list[str] = []
    """Of the last fetch."""
    names: dict[str, str] = {}
    """By the server's id, what each repository's source is called. That stays when the repository is renamed."""
    is_group: bool = False


def home(workspace: Path) -> Path:
    return workspace / ".graphdb" / "live"


def folder_of(workspace: Path, address: str) -> Path:
    name = quote(address, safe="/@").replace("/", "+")
    if len(name) > _LONGEST_NAME:
        raise InputError(f"That address is too long: the limit is about {_LONGEST_NAME} characters.")
    return home(workspace) / name


def address_of(workspace: Path, path: Path) -> str | None:
    """The address that a path in its folder belongs to."""
    if home(workspace) not in path.parents:
        return None
    return unquote(path.relative_to(home(workspace)).parts[0].replace("+", "/"))


def is_copy(path: Path) -> bool:
    return path.suffix in (HISTORY, RECORDS) and f"/{home(Path()).as_posix()}/" in path.as_posix()


def addresses(workspace: Path) -> list[str]:
    return [str(address_of(workspace, each)) for each in sorted(home(workspace).glob("*"))]


def path_of(folder: Path, name: str, suffix: str) -> Path:
    """A server has a say in the name, so no part of it can lead out of the folder."""
    parts = [quote(part, safe="") for part in name.split("/") if part.strip(".")]
    if not parts:
        raise InputError(f"{name!r} cannot be the name of a source.")
    return folder.joinpath(*parts[:-1], parts[-1] + suffix)


def name_of(workspace: Path, copy: Path) -> str:
    return unquote("/".join(copy.with_suffix("").relative_to(home(workspace)).parts[1:]))


def within(folder: Path, *, unfinished: bool = False) -> Iterator[Path]:
    """The copies that can be read, and perhaps the `unfinished` ones too."""
    for child in sorted(folder.glob("*")):
        name = child.name.removesuffix(UNFINISHED)
        if name.endswith(HISTORY) or (name.endswith(RECORDS) and child.is_file()):
            if unfinished or name == child.name:
                yield child
        elif child.is_dir():
            yield from within(child, unfinished=unfinished)


def read_state(folder: Path) -> State:
    """All of it can be found out again, so a damaged file is as good as none."""
    try:
        return State.model_validate_json((folder / _STATE).read_bytes())
    except (OSError, ValidationError):
        return State()


def write_state(folder: Path, state: State) -> None:
    write_atomically(folder / _STATE, state.model_dump_json().encode())


def prune(workspace: Path, known: Collection[str], excluded: Collection[str]) -> None:
    """Delete the copies of what was unloaded. An empty file marks one whose address is still `known`."""
    for address in addresses(workspace):
        folder = folder_of(workspace, address)
        if address not in known and read_state(folder).pending is None:
            remove(folder)
    for path in (workspace / each for each in excluded):
        if address_of(workspace, path) and path.exists():
            remove(path)
            path.touch(0o600)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

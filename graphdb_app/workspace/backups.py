"""`db backup` and `db restore`: the database and the workspace's tables, in one zip file."""

import os
import shutil
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from graphdb_app.base.files import replacing
from graphdb_app.config import FILE as CONFIG
from graphdb_app.engine.core import Engine
from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.merge.aliases import ALIASES, MARKS
from graphdb_app.store import census
from graphdb_app.workspace import fetching
from graphdb_app.workspace.server import require_local

DUMP = "neo4j.dump"
USER_FILES = (CONFIG, ALIASES.name, MARKS.name)


def db_backup(self: Engine, file: str | os.PathLike[str] | None = None) -> Path:
    """Save everything to a new, owner-only file. The server pauses meanwhile."""
    require_local(self)
    if not self.server.home.exists():
        raise InputError("This workspace has no database to back up.")
    target = Path(file or self.folder / f"graphdb-backup-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip")
    if target.exists() or not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: name a new file in a folder that exists.")
    _require_idle(self, "db backup")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        self.server.dump(dump := Path(scratch, DUMP))
        with replacing(target) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.write(dump, DUMP)
            for path in [
                *saved.home(self.folder).glob("*"),
                *(self.folder / name for name in USER_FILES),
            ]:
                if path.is_file():
                    archive.write(path, path.relative_to(self.folder).as_posix())
    self.files.record_written(target)
    return target


def db_restore(self: Engine, file: str | os.PathLike[str], *, replace: bool = False) -> None:
    """Bring a backup back. A workspace that holds data is left alone, unless `replace` says otherwise."""
    require_local(self)
    with tempfile.TemporaryDirectory(dir=self.files.create_state()) as scratch:
        unpacked = _unpack(Path(file), Path(scratch))
        files = [name for name in USER_FILES if (unpacked / name).exists()]
        if not replace and (held := _would_lose(self, unpacked, files)):
            raise InputError(
                f"Restoring would replace this workspace's {held}. Add --replace if you mean that "
                "(`db backup` first keeps it), or restore into an empty folder."
            )
        _require_idle(self, "db restore")
        self.server.restore(unpacked / DUMP)
        self.files.drop_derived()
        shutil.rmtree(saved.home(self.folder), ignore_errors=True)
        if saved.home(unpacked).exists():
            saved.home(unpacked).chmod(0o700)
            saved.home(unpacked).rename(saved.home(self.folder))
        for name in files:
            (unpacked / name).replace(self.folder / name)
    fetching.prune(self.files.catalog())


def _would_lose(self: Engine, unpacked: Path, files: list[str]) -> str:
    mine = [name for name in files if (self.folder / name).exists()]
    held = [name for name in mine if (self.folder / name).read_bytes() != (unpacked / name).read_bytes()]
    if saved.read_index(self.folder).sources:
        held.append("loaded sources")
    if self.server.home.exists() and self.reading(lambda session: census.holds_data(session.database)):
        held.append("graph")
    return " and ".join(held)


def _require_idle(self: Engine, command: str) -> None:
    """The lock cannot outlive the server's pause, but a command that is writing must not be cut short."""
    if self.server.address:
        self.writing(command, lambda session: None)
    self.close()


def _unpack(file: Path, folder: Path) -> Path:
    tables = saved.home(Path()).as_posix() + "/"
    try:
        with zipfile.ZipFile(file) as archive:
            archive.extract(DUMP, folder)
            for name in (
                name for name in archive.namelist() if name in USER_FILES or name.startswith(tables)
            ):
                Path(archive.extract(name, folder)).chmod(0o600)
    except (zipfile.BadZipFile, KeyError):
        raise InputError(
            f"{file} is not a whole backup made by `db backup`, so nothing was changed."
        ) from None
    saved.read_index(folder)  # refuses a newer format
    return folder

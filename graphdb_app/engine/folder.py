"""The application's own files in a workspace, and the files that it writes for the user."""

import errno
import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from graphdb_app.base.files import write_atomically
from graphdb_app.config import Config
from graphdb_app.errors import GraphdbError, InputError

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog


@dataclass(frozen=True)
class Folder:
    path: Path
    config: Config

    @property
    def state(self) -> Path:
        return self.path / ".graphdb"

    @property
    def models(self) -> Path:
        return self.state / "models"

    @property
    def cache(self) -> Path:
        return self.state / "cache"

    @property
    def snapshots(self) -> Path:
        return self.state / "snapshots"

    def create_state(self) -> Path:
        """It is the owner's alone, and git ignores it."""
        if not (self.state / ".gitignore").exists():
            self.state.mkdir(parents=True, exist_ok=True)
            self.state.chmod(0o700)
            (self.state / ".gitignore").write_text("*\n")
        return self.state

    def catalog(self) -> "Catalog":
        from graphdb_app.sources.catalog.core import Catalog

        return Catalog.open(self.path, self.config.source, self.config.retention)

    def drop_derived(self, *, snapshots: bool = True) -> None:
        for folder in (self.cache, self.models, *[self.snapshots] * snapshots):
            while folder.exists():
                try:
                    shutil.rmtree(folder)
                except OSError as error:  # a question that is running may add or remove a file meanwhile
                    if error.errno not in (errno.ENOENT, errno.ENOTEMPTY):
                        raise

    def destination(self, out: str | os.PathLike[str] | None, default: str) -> Path:
        file = self.path / default if out is None else Path(out).expanduser()
        if not file.parent.is_dir():
            raise InputError(f"The folder {file.parent} does not exist. Make it, or give another --out.")
        if file.is_dir():
            raise InputError(f"{file} is a folder. Give the name of a file, such as {file / default}.")
        return file.parent.resolve() / file.name

    def check_sources_spared(self, files: Sequence[Path], *, loadable: bool = False) -> None:
        """No source is overwritten and, for `loadable` files, none is added by accident."""
        from graphdb_app.sources.catalog import finding
        from graphdb_app.sources.merge.aliases import ALIASES, MARKS

        catalog = self.catalog()
        entries = [*catalog.index.entries, *catalog.configured]
        named = [
            ALIASES.name,
            MARKS.name,
            *(each.path for each in entries),
            *(each.path for each in catalog.index.sources.values() if each.path),
        ]
        sources = [path for name in named if (path := finding.located(self.path, name)).exists()]
        # An export may be a folder of files. A repository's files are not read, only its history.
        exports = [self.path / each.path for each in catalog.index.sources.values() if each.path]
        exports = [each.resolve() for each in exports if each.is_dir() and not (each / ".git").exists()]
        for file in files:
            inside = file.suffix.lower() not in (".html", ".htm") and any(map(file.is_relative_to, exports))
            if file.exists() and (inside or any(map(file.samefile, sources))):
                raise InputError(
                    f"{file} is a source of this workspace, and is never overwritten. Give another --out."
                )
            if loadable and finding.would_find(self.path, entries, file):
                raise InputError(
                    f"{file} lies among this workspace's sources, so the next sync would load it and count "
                    "every event twice. Give an --out in another folder."
                )

    def written(self) -> list[Path]:
        """The reports, exports, vectors and backups that were written from here and still exist."""
        try:
            names = json.loads((self.state / "written.json").read_bytes())
        except (OSError, ValueError):
            return []
        return [file for name in names if (file := self.path / name).is_file()]

    def record_written(self, *files: Path) -> None:
        """So that `forget` can name them."""
        every = dict.fromkeys([*self.written(), *(file.resolve() for file in files)])
        names = [
            str(each.relative_to(self.path) if each.is_relative_to(self.path) else each) for each in every
        ]
        with suppress(OSError, GraphdbError):  # a workspace that cannot be written to still answers
            write_atomically(self.create_state() / "written.json", json.dumps(names).encode())

"""One fetch of one address: its settings, its folder and what went wrong."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.errors import GraphdbError
from graphdb_app.sources.live import copies, git
from graphdb_app.sources.live.addresses import Address
from graphdb_app.sources.live.services import Environment, Token
from graphdb_app.sources.merge.forgetting import Forgotten


class Halt(GraphdbError):
    """Further requests to this service would fail too: it is down, or the token or its budget is spent."""


@dataclass(frozen=True)
class Settings:
    """The same for every address of a workspace. Periods are in seconds."""

    workspace: Path
    environment: Environment = field(repr=False)
    longest_wait: float = 300
    compare_after: float = 0
    """How often all ids are compared, to find deletions."""
    excluded: Collection[str] = ()
    """The copies that were unloaded."""
    expired_before: float | None = None
    forgotten: Forgotten = field(default_factory=Forgotten)


@dataclass
class Run:
    address: Address
    settings: Settings
    folder: Path
    state: copies.State
    since: float | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What `load` should say, and a sync need not repeat."""

    def copy(self, name: str, suffix: str) -> Path | None:
        """Where a source's copy belongs; None if it was unloaded."""
        path = copies.path_of(self.folder, name, suffix)
        is_unloaded = path.relative_to(self.settings.workspace).as_posix() in self.settings.excluded
        return None if is_unloaded else path

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure of one repository does not stop the others."""
        try:
            yield
        except Halt:
            raise
        except GraphdbError as error:
            self.problems.append(str(error))

    def history(self, name: str, address: Address, token: Token | None, tracker: str = "") -> Path | None:
        """Fetch a repository, and give its copy if it has one."""
        if copy := self.copy(name, copies.HISTORY):
            with self.attempt(), progress.step(f"Fetching {name}"):
                git.update(copy, address, token, tracker)
        return copy if copy and copy.is_dir() else None

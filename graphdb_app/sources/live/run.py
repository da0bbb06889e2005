"""One fetch of one address: its settings, its folder and what went wrong."""

import logging
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.base.wording import listing
from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Answer, Client, Halt, Refused
from graphdb_app.sources.live import addresses, copies, erasing, git, services
from graphdb_app.sources.live.addresses import Address
from graphdb_app.sources.live.following import Follower, Tracker
from graphdb_app.sources.live.records import ABOUT, Content, Record, Records, writing
from graphdb_app.sources.live.services import Environment, Token
from graphdb_app.sources.merge.forgetting import Forgotten

log = logging.getLogger(__name__)

ISSUES = "/issues"
"""Follows the name of a repository or project in that of its tracker's source."""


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
        """Where a source's copy belongs; None if it was unloaded.

        A repository's history or issues that had not been loaded by then go with the other.
        """
        path, repository = copies.path_of(self.folder, name, suffix), name.removesuffix(ISSUES)
        workspace = self.settings.workspace
        is_unloaded = any(
            each.relative_to(workspace).as_posix() in self.settings.excluded
            for each in ([path] if path.exists() else [path, *self._copies_of(repository)])
        )
        if is_unloaded:
            copies.remove(path.with_name(path.name + copies.UNFINISHED))
        return None if is_unloaded else path

    def _copies_of(self, repository: str) -> list[Path]:
        parts = (repository, copies.HISTORY), (repository + ISSUES, copies.RECORDS)
        return [copies.path_of(self.folder, name, suffix) for name, suffix in parts]

    def token(self, history_of: str | None = None, base: str = "") -> Token | None:
        """The service's token. Without one, git alone fetches the repository at this path."""
        address, kind, environment = self.address, self.state.kind, self.settings.environment
        if token := services.token_for(address, kind, environment):
            return token
        advice = services.how_to_log_in(address, kind, environment)
        if history_of:
            self.history(
                f"{address.host}/{history_of}".lower(),
                addresses.parse(f"{base}/{history_of}.git"),
                None,
                kind,
            )
        if not history_of or self.state.names:
            raise GraphdbError(f"There is no token for {address.host}. {advice}")
        said = self.problems if self.problems else self.notes
        said.append(f"Without a token, issues and reviews are left out. {advice}")
        return None

    def client(
        self, token: Token, authorization: str, is_limited: Callable[[Answer], bool] | None = None
    ) -> Client:
        service = services.SERVICES[self.state.kind]
        users = " JIRA_USER must be its owner's address on Cloud, and unset on Data Center." * (
            self.state.kind == "jira"
        )
        return Client(
            f"{service.title} at {self.address.host}",
            authorization=authorization,
            secrets=[token.secret],
            renew=f"Put a valid one in {service.token_variable}.{users}",
            longest_wait=self.settings.longest_wait,
            is_limited=is_limited,
        )

    def leave_out_forks(self, forks: list[str]) -> None:
        """Their history is mostly that of strangers."""
        if forks:
            self.notes.append(
                f"Forks are left out: {listing(forks)}. To have one, load it by its own address."
            )

    def named(self, paths: dict[str, str]) -> list[tuple[str, str]]:
        """From the server's id and path of each repository, its source's name and that path."""
        names = self.state.names
        for id, path in paths.items():
            if id not in names:
                name = f"{self.address.host}/{path}".lower()
                earlier = next((each for each in names if names[each] == name), None)
                if earlier in paths:  # renamed, and its name given to a new repository
                    name = f"{name}~{len(names)}"
                elif earlier:
                    del names[earlier]
                names[id] = name
        copies.write_state(self.folder, self.state)
        for id in names.keys() - paths.keys():
            if any(
                each.is_dir() or (each.exists() and each.stat().st_size)
                for each in self._copies_of(names[id])
            ):
                self.problems.append(
                    f"{names[id]} is no longer listed: it was deleted or moved, or the token cannot see it. "
                    f"If it is gone, run `graphdb-app unload {self.address.scheme}://{names[id]}`."
                )
        return [(names[id], path) for id, path in paths.items()]

    def history(self, name: str, address: Address, token: Token | None, tracker: str = "") -> Path | None:
        """Fetch a repository, and give its copy if it has one."""
        if copy := self.copy(name, copies.HISTORY):
            if not copy.is_dir():
                log.info(f"Fetching the history of {name}.")
            try:
                with progress.step(f"Fetching {name}"):
                    git.update(copy, address, token, tracker)
            except GraphdbError as error:
                self.problems.append(str(error))
        return copy if copy and copy.is_dir() else None

    @contextmanager
    def records(self, name: str, about: Content) -> Iterator[Records | None]:
        """A source's copy, which is published if all goes well; None if it was unloaded.

        A failure of one repository does not stop the others.
        """
        if not (path := self.copy(name, copies.RECORDS)):
            yield None
            return
        with writing(path) as records:
            try:
                with understanding():
                    records.save(system=about["system"])
                    erasing.keep_out(records, self.settings.forgotten)
                    records.save([Record(ABOUT, "", about)])
                    yield records
                    records.publish(self.since, self.settings.expired_before)
            except Halt:
                raise
            except GraphdbError as error:
                self.problems.append(f"{name}: {explained(error)}")

    def follow(self, name: str, tracker: Tracker, records: Records) -> None:
        Follower(name, tracker, records, self.since, self.settings.expired_before).catch_up(
            self.settings.compare_after
        )


def explained(error: GraphdbError) -> str:
    is_hidden = isinstance(error, Refused) and error.status in (403, 404)
    return str(error) + " Check the address, and that the token may read it." * is_hidden


@contextmanager
def understanding() -> Iterator[None]:
    """An answer of the wrong shape is a failure like any other. It is not quoted, as it may hold text or a secret."""
    try:
        yield
    except (LookupError, AttributeError, TypeError, ValueError, OverflowError) as error:
        log.debug("An answer was not understood, at:\n%s", "".join(traceback.format_tb(error.__traceback__)))
        raise GraphdbError(
            "An answer is incomplete, or not what this service should send. Try again later."
        ) from None

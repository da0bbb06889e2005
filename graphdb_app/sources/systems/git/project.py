"""Which project a repository is, whatever folder it was cloned into."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from graphdb_app.sources.systems.git import history

_URL = re.compile(
    r"""(?: (?!file:)[\w+]+://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d*)?/
          | (?:[\w.-]+@)?(?P<ssh_host>[\w.-]{2,}):(?!//)/? )
        (?P<path>[^?\#]+?)(?:\.git)?/*(?:[?\#].*)?""",
    re.VERBOSE,
)
_GITHUB = re.compile(r"((www|ssh)\.)?github\.com(-[\w-]+)?|github(-[\w-]+)?")
"""With the names that people give it in ~/.ssh/config, such as github.com-work."""


@dataclass(frozen=True)
class Remote:
    host: str
    path: str
    service: str = field(default="", repr=False)
    """`github` or `gitlab`, where a fetch has found that out."""

    @property
    def id(self) -> str:
        """On GitHub, that of the project which its issues and pull requests are part of."""
        return (
            f"github:{self.path}" if _GITHUB.fullmatch(self.host) else f"git:{self.host}/{self.path}"
        ).lower()

    @property
    def tracker(self) -> str:
        """What comes before the `#` in the id of an issue that was exported from this server."""
        is_gitlab = "gitlab" in (self.service or self.host) or self.path.count("/") > 1
        return f"gitlab:{self.path}" if is_gitlab else f"github:{self.path.lower()}"

    @property
    def exported_as(self) -> str | None:
        """The project's id in an export from GitHub Enterprise, which leaves out the host."""
        return self.tracker if self.tracker.startswith("github:") and self.tracker != self.id else None


@dataclass(frozen=True)
class Ids:
    """A project's id, and what the ids of its commits, areas and people without an address start with."""

    project: str
    commits: str
    areas: str

    @classmethod
    def of(cls, project: str) -> "Ids":
        return cls(project, f"git:{project.partition(':')[2]}", project)


@dataclass(frozen=True)
class Project:
    name: str
    remote: Remote | None
    ids: Ids
    former: list[Ids]
    """Those that a database may still hold it under."""


def identify(path: Path, first_commit: str, name: str | None) -> Project:
    """A repository is known by its remote; else by the `name` that the user gave; else by its first commit."""
    remote, folder = remote_of(path), path.resolve()
    called = remote.path if remote else folder.name.removesuffix(".git") or folder.parent.name
    # Version 0.1 knew a repository by the last two parts of its remote's path, or else by its folder.
    short = called.rpartition("/")[2]
    ending = "/".join(called.lower().split("/")[-2:])
    released = Ids(f"github:{ending}" if remote else f"git:{short}", f"git:{short}", short)
    unnamed = Ids.of(remote.id if remote else f"git:{first_commit[:12]}")
    if name and not remote:
        return Project(name, None, Ids.of(f"git:{name}"), [unnamed, released])
    return Project(name or called, remote, unnamed, [released])


def remote_of(path: Path) -> Remote | None:
    """In a fork, pull-request numbers are those of upstream. A user name or token in the address is dropped."""
    for name in ("upstream", "origin"):
        if found := _URL.fullmatch(history.ask(path, "config", "--get", f"remote.{name}.url")):
            service = history.ask(path, "config", "--get", "graphdb.tracker")
            return Remote((found["host"] or found["ssh_host"]).lower(), found["path"], service)
    return None

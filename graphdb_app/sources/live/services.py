"""Which service an address belongs to, and which token may be sent there."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from graphdb_app.errors import InputError, unknown
from graphdb_app.sources.live.addresses import FEED, WEB, Address, is_loopback

Environment = Mapping[str, str]
JIRA_PROJECT = re.compile(r"(?:^|/)(?:browse|projects)/([A-Za-z][A-Za-z0-9_]*)(?:-\d+)?(?:/|$)")
_GH_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


@dataclass(frozen=True)
class Service:
    title: str
    token_variable: str
    host_variable: str
    default_host: str
    looks_like: str
    """Matches the host and path of an address that is probably this service's. That sends no token."""


SERVICES = {
    "jira": Service(
        "Jira", "JIRA_API_TOKEN", "JIRA_URL", "", r"[^/]+\.atlassian\.net/.*|.+/browse/[A-Z][^/]+"
    ),
    "github": Service("GitHub", "GH_TOKEN", "GH_HOST", "github.com", r"github\..+|[^/]+\.ghe\.com/.*"),
    "gitlab": Service("GitLab", "GITLAB_TOKEN", "GITLAB_HOST", "gitlab.com", r"gitlab\..+"),
}


@dataclass(frozen=True)
class Token:
    user: str
    secret: str = field(repr=False)


def kind_of(address: Address, environment: Environment, told: str | None = None) -> str:
    """A key of `SERVICES`, or `git` or `calendar`."""
    if address.scheme == FEED:
        return "calendar"
    if told:
        if told not in (kinds := ["git", *(SERVICES if address.scheme in WEB else ())]):
            raise unknown("format for this address", told, kinds)
        return told
    if address.scheme not in WEB or address.path.endswith(".git"):
        return "git"
    named = [kind for kind in SERVICES if root_of(address, kind, environment) is not None]
    if len(named) > 1 and not JIRA_PROJECT.search(address.path):
        named = [kind for kind in named if kind != "jira"]
    guessed = (
        kind
        for kind, each in SERVICES.items()
        if re.fullmatch(each.looks_like, f"{address.host}/{address.path}")
    )
    return next(iter(named), None) or next(guessed, "git")


def root_of(address: Address, kind: str, environment: Environment) -> str | None:
    """The path under which the service runs, if the address is on the one host that its token is for."""
    service = SERVICES[kind]
    named = environment.get(service.host_variable, "").strip() or service.default_host
    try:
        parts = urlsplit(named if "://" in named else f"//{named}")
        usual = {"https": 443, "http": 80}
        port = parts.port or usual.get(parts.scheme)
    except ValueError:
        raise InputError(f"{service.host_variable} is no host name or address.") from None
    root = parts.path.strip("/")
    is_there = parts.hostname == address.host and port in (None, address.port or usual.get(address.scheme))
    return root if is_there and f"{address.path}/".startswith(f"{root}/".lstrip("/")) else None


def token_for(address: Address, kind: str, environment: Environment) -> Token | None:
    if not is_encrypted(address):
        return None
    variable, secret = SERVICES[kind].token_variable, ""
    if root_of(address, kind, environment) is not None:
        secret = environment.get(variable, "").strip()
    if not secret and kind == "github":
        secret = _from_gh(address, environment)
    if not re.fullmatch(r"[!-~]*", secret):
        raise InputError(f"{variable} is no token: it has spaces or characters beyond ASCII. Copy it again.")
    users = (environment.get(name, "").strip() for name in ("JIRA_USER", "JIRA_EMAIL", "JIRA_USERNAME"))
    user = next(filter(None, users), "") if kind == "jira" else "oauth2"
    return Token(user, secret) if secret else None


def token_for_git(address: Address, environment: Environment) -> Token | None:
    """For a repository that is fetched without its service."""
    kinds = (kind for kind in ("github", "gitlab") if root_of(address, kind, environment) is not None)
    return next(filter(None, (token_for(address, kind, environment) for kind in kinds)), None)


def how_to_log_in(address: Address, kind: str, environment: Environment) -> str:
    service = SERVICES[kind]
    if not is_encrypted(address):
        return "A token is never sent over plain http: give the address with https://."
    advice = f"Set {service.token_variable}" + ", and on Jira Cloud JIRA_USER" * (kind == "jira")
    if root_of(address, kind, environment) is None:
        advice += f", and {service.host_variable}={address.origin} to allow it to go there"
    return f"{advice}."


def is_encrypted(address: Address) -> bool:
    """Or else it does not leave this machine."""
    return address.scheme == "https" or (address.scheme == "http" and is_loopback(address.host))


def _from_gh(address: Address, environment: Environment) -> str:
    """The token that `gh auth login` saved for this host. Left the variables, gh would answer with them for any."""
    host = address.origin.partition("://")[2]
    try:
        answer = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            env={
                name: value
                for name, value in {**os.environ, **environment}.items()
                if name not in _GH_VARIABLES
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=20,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if answer.returncode else answer.stdout.strip()

"""Addresses of repositories, trackers and feeds. One that is refused is never repeated, as it may hold a secret."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from graphdb_app.errors import InputError

FEED = "env"
"""The scheme of `env:NAME`: a calendar feed whose address is in that variable."""
WEB = ("https", "http")
_SCHEMES = (*WEB, "ssh", "git", "file")
_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_SCP = re.compile(r"(?:(?P<user>[^/@\s]+)@)?(?P<host>\w[\w.-]+):(?P<path>(?(user).+|.+\.git/?))")
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SECRET_PARAMETER = re.compile(r"(token|secret|pass\w*|api_?key|auth\w*|sig\w*)=", re.IGNORECASE)
_CALENDAR = re.compile(r"^webcals?:|\.ics($|[?#])|/ical/", re.IGNORECASE)
_HAS_SECRET = (
    "An address with a login, password or token in it is refused, because addresses are saved. Leave that out: "
    "git uses your own credentials, and tokens come from GH_TOKEN, GITLAB_TOKEN or JIRA_API_TOKEN."
)
_IS_FEED = (
    "A calendar feed's address is a secret, and addresses are saved. Put it in a variable such as "
    "TEAM_CALENDAR, in the environment or in an --env-file, and run `graphdb-app load env:TEAM_CALENDAR`."
)


@dataclass(frozen=True)
class Address:
    text: str
    """As it is remembered: without a query or a closing slash."""
    scheme: str
    host: str
    port: int | None
    path: str

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + f":{self.port}" * bool(self.port)

    @property
    def name(self) -> str:
        """What its source is called, or what the names of its sources start with."""
        path = self.path.removesuffix(".git").strip("/")
        if self.scheme == "file":
            return path.rpartition("/")[2]
        return f"calendar/{path}" if self.scheme == FEED else f"{self.host}/{path}".lower()


def is_address(text: object) -> bool:
    """Whether this is an address and no path. It may still be one that `parse` refuses."""
    return isinstance(text, str) and bool(
        _URL.match(text) or text.startswith(f"{FEED}:") or _SCP.fullmatch(text)
    )


def parse(text: str) -> Address:
    text = text.strip()
    if text.startswith(f"{FEED}:"):
        if not _VARIABLE.fullmatch(name := text.partition(":")[2]):
            raise InputError(_IS_FEED)
        return Address(text, FEED, "", None, name)
    if _URL.match(text):
        return _url(text)
    found = _SCP.fullmatch(text)
    if found and ":" in (found["user"] or ""):
        raise InputError(_HAS_SECRET)
    if not found or text.startswith("-") or not text.isprintable():
        raise InputError("That is no address of a repository, such as git@example.com:acme/api.git.")
    return Address(text.rstrip("/"), "ssh", found["host"].lower(), None, found["path"].strip("/"))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _url(text: str) -> Address:
    if _CALENDAR.search(text) and not text.startswith("file:"):
        raise InputError(_IS_FEED)
    try:
        parts = urlsplit(text.replace("://www.github.com/", "://github.com/"))
        host, port = parts.hostname or "", parts.port
    except ValueError:  # a password with a slash in it makes for an impossible port
        raise InputError(_HAS_SECRET if "@" in text else "That address has no valid host and port.") from None
    # A slash or # in a password would end the host there, and pass the rest off as a path.
    if port and "@" in parts.path + parts.query + parts.fragment:
        raise InputError(_HAS_SECRET)
    has_login = parts.password is not None or (parts.username is not None and parts.scheme != "ssh")
    if has_login or _SECRET_PARAMETER.search(parts.query + parts.fragment):
        raise InputError(_HAS_SECRET)
    if parts.scheme not in _SCHEMES:
        raise InputError(
            f"An address starts with https://, ssh:// or file://, not with {parts.scheme}://. Give others as a file."
        )
    path = parts.path.rstrip("/")
    if not (re.fullmatch(r"[\w:][\w.:-]*", host) or parts.scheme == "file") or not text.isprintable():
        raise InputError("That address has no valid host and port.")
    if not path:
        raise InputError(
            f"The address of {host or 'a server'} alone names nothing to load. Add an organisation, "
            "a repository, or a Jira project as /browse/KEY."
        )
    login, at, server = parts.netloc.rpartition("@")
    clean = f"{parts.scheme}://{login}{at}{server.lower()}{path}"
    return Address(clean, parts.scheme, host, port, unquote(path).strip("/"))

"""Who may ask, and from where. Every request passes `Gate` before any route sees it."""

import hashlib
import hmac
import ipaddress
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import SplitResult, parse_qs, urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphdb_app.errors import InputError
from graphdb_app.server import bodies, templates
from graphdb_app.server.refusals import Refusal, refusal_for

Role = Literal["owner", "reader"]
VARIABLES: dict[Role, str] = {"owner": "GRAPHDB_TOKEN", "reader": "GRAPHDB_READ_TOKEN"}
SIGNED_IN_FOR = 30 * 86_400
HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Tokens:
    """The printed ones are new at each start, so that a token from the environment never reaches a log."""

    given: Mapping[Role, str] = field(default_factory=dict)
    printed: Mapping[Role, str] = field(
        default_factory=lambda: {role: secrets.token_urlsafe(24) for role in VARIABLES}
    )

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Tokens":
        given = {
            role: token for role, name in VARIABLES.items() if (token := environment.get(name, "").strip())
        }
        if len(set(given.values())) < len(given):
            raise InputError(f"{' and '.join(VARIABLES.values())} must differ.")
        if not "".join(given.values()).isascii():
            raise InputError("A token is sent in a header, so it must be ASCII.")
        return cls(given)

    def role_of(self, token: str) -> Role | None:
        known = [*self.given.items(), *self.printed.items()]
        return next((role for role, each in known if _same(token, each)), None)

    def cookie(self, role: Role) -> str:
        """Stands for a token without giving it away. With a given token, it outlasts a restart."""
        return hmac.new(
            self.given.get(role, self.printed[role]).encode(), b"browser", hashlib.sha256
        ).hexdigest()

    def role_of_cookie(self, cookie: str) -> Role | None:
        return next((role for role in VARIABLES if _same(cookie, self.cookie(role))), None)


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


@dataclass(frozen=True)
class Site:
    """The names under which the server may be reached."""

    host: str = "127.0.0.1"
    url: str | None = None
    """Its public address, behind a proxy."""

    def __post_init__(self) -> None:
        public = _split(self.url or "")
        if self.url and not (public.scheme in ("http", "https") and public.hostname):
            raise InputError(
                f"--url must be a whole address such as https://people.example.com, not {self.url!r}."
            )

    @property
    def is_private(self) -> bool:
        """Whether tokens stay on this machine, or travel under TLS."""
        local = self.host == "localhost" or (
            _is_ip(self.host) and ipaddress.ip_address(self.host).is_loopback
        )
        return local or _split(self.url or "").scheme == "https"

    def has_host(self, header: str) -> bool:
        """Any other name may be a stranger's that was pointed at this machine. A number cannot be."""
        name = _split(f"//{header}").hostname or ""
        if _is_ip(name):
            return self.host in (name, "0.0.0.0", "::") or ipaddress.ip_address(name).is_loopback
        return name in ("localhost", self.host.lower(), _split(self.url or "").hostname)

    def has_origin(self, origin: str, host_header: str) -> bool:
        """Another port of the same machine is another origin."""
        own = [_split(self.url)] if self.url else []
        if not own or _split(f"//{host_header}").hostname != own[0].hostname:
            own.append(_split(f"http://{host_header}"))
        return _origin(_split(origin)) in map(_origin, own)


def _split(address: str) -> SplitResult:
    """What is no address has no parts."""
    try:
        parts = urlsplit(address)
        _ = parts.port
    except ValueError:
        return urlsplit("")
    return parts


def _origin(address: SplitResult) -> tuple[str, str | None, int]:
    return address.scheme, address.hostname, address.port or (443 if address.scheme == "https" else 80)


def _is_ip(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Gate:
    """Checks Host, Origin and the token, signs browsers in, and turns every failure into a safe reply."""

    def __init__(self, app: ASGIApp, tokens: Tokens, site: Site) -> None:
        self.app, self.tokens, self.site = app, tokens, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                defaults = {name.encode(): value.encode() for name, value in HEADERS.items()}
                message["headers"] = list((defaults | dict(message["headers"])).items())
            await send(message)

        try:
            reply = await self._admit(Request(scope, receive))
            await (reply or self.app)(scope, receive, send_with_headers)
        except Exception as error:
            await reply_to(refusal_for(error))(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> Response | None:
        """None lets the request through, with its role in its state."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self.site.has_host(host):
            raise Refusal(400, "This server does not go by that host name. Start it with --url to add one.")
        if origin is not None and not self.site.has_origin(origin, host):
            raise Refusal(403, "Requests from other sites are refused. Behind a proxy, give --url.")
        # Cookies are shared by all the ports of a host, and several workspaces may be served there.
        cookie_name = f"graphdb_{_split(f'//{host}').port or ''}"
        is_page = request.scope["path"] == "/"
        if is_page and (request.method == "POST" or "token" in request.query_params):
            return await self._sign_in(request, cookie_name)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            role = self.tokens.role_of(token.strip())
        elif request.method in ("GET", "HEAD") or origin:  # a browser's own POST always has an origin
            role = self.tokens.role_of_cookie(request.cookies.get(cookie_name, ""))
        else:
            role = None
        if role is None and is_page:
            return _sign_in_page(failed=False)
        if role is None:
            raise Refusal(401, "This needs a token: send `Authorization: Bearer TOKEN`, or sign in again.")
        request.state.role = role
        return None

    async def _sign_in(self, request: Request, cookie_name: str) -> Response:
        """By the printed link or the form. Either way, the address that stays in the browser holds no token."""
        form = parse_qs((await bodies.read(request)).decode(errors="replace"))
        token = form.get("token", [request.query_params.get("token", "")])[0]
        if not (role := self.tokens.role_of(token.strip())):
            return _sign_in_page(failed=True)
        query = request.url.remove_query_params("token").query
        reply = RedirectResponse(f"./?{query}" if query else "./", 303)
        public = _split(self.site.url or "")
        is_secure = public.scheme == "https" and request.url.hostname == public.hostname
        reply.set_cookie(
            cookie_name, self.tokens.cookie(role), SIGNED_IN_FOR, secure=is_secure, httponly=True
        )
        return reply


def _sign_in_page(failed: bool) -> Response:
    return HTMLResponse(
        templates.render("live-sign-in.html", failed=failed), 401, {"www-authenticate": "Bearer"}
    )


def reply_to(refusal: Refusal) -> Response:
    headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "5"}}.get(refusal.status)
    return JSONResponse({"error": refusal.message}, refusal.status, headers)


def require_owner(request: Request) -> None:
    if request.state.role != "owner":
        raise Refusal(403, "This token only reads.")

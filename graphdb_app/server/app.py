"""The web application, put together and run."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware

from graphdb_app.errors import GraphdbError
from graphdb_app.report.opening import Privacy
from graphdb_app.server import api, pages
from graphdb_app.server.access import Gate, Site, Tokens, reply_to
from graphdb_app.server.front_page import FrontPage
from graphdb_app.server.refusals import Refusal
from graphdb_app.server.service import starter
from graphdb_app.server.syncing import Syncing
from graphdb_app.server.workers import Workers
from graphdb_app.workspace import Workspace

log = logging.getLogger(__name__)

GRACE = 3
"""Seconds that open requests get when the server is told to stop."""


@dataclass(frozen=True)
class Settings:
    tokens: Tokens = field(default_factory=Tokens)
    site: Site = field(default_factory=Site)
    privacy: Privacy = field(default_factory=Privacy)
    workers: int = 3
    seconds: float = 60
    every: timedelta | None = None
    scheduled: bool = True


def application(workspace: Workspace, settings: Settings) -> FastAPI:
    privacy = settings.privacy
    workers = Workers(starter(workspace, privacy), settings.workers, settings.seconds)
    front, syncing = (
        FrontPage(workspace, workers),
        Syncing(workspace, workers, settings.every, settings.scheduled),
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        tasks = [
            asyncio.create_task(each) for each in (workers.prepare("prepare"), front.run(), syncing.run())
        ]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            workers.close()

    app = FastAPI(
        title="graphdb-app",
        version=version("graphdb-app"),
        summary="Each question takes the keywords of its Python method, and gives rows and notes.",
        docs_url=None,  # those pages load scripts from outside
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        middleware=[
            Middleware(Gate, settings.tokens, settings.site),
            Middleware(GZipMiddleware, minimum_size=20_000, compresslevel=1),
        ],
        exception_handlers={HTTPException: _no_such_route},
    )
    app.include_router(api.routes(workers, syncing, front, privacy))
    app.include_router(pages.routes(workers, front, privacy))
    description = app.openapi()
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}]
    return app


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    return reply_to(
        Refusal(error.status_code, f"{error.detail}. A question is POST /api/NAME; see /openapi.json.")
    )


def serve(workspace: Workspace, settings: Settings, port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` gets the address, once a request to it would be answered."""
    site, app = settings.site, application(workspace, settings)
    family = socket.AF_INET6 if ":" in site.host else socket.AF_INET
    try:
        listener = socket.create_server((site.host, port), family=family)
    except OSError as error:
        raise GraphdbError(
            f"Cannot listen on {site.host}, port {port}: {error.strerror}. Give another --port or --host."
        ) from None
    # Or a reply's body would wait 40 ms for the acknowledgement of its header. Connections inherit this.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    if not site.is_private:
        log.warning("Other machines may reach this server without TLS. Put a proxy in front, and give --url.")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(site.host, site.host)
    own = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    announce(f"{(site.url or own).rstrip('/')}/")
    # There is no log of requests, since an address may hold a token or a name.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=GRACE,
    )
    with listener:
        uvicorn.Server(config).run([listener])

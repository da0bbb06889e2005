"""The routes of the page: its frame, its files, and the pieces that its script fetches."""

import asyncio
import hashlib
from functools import cache

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from graphdb_app.errors import GraphdbError
from graphdb_app.report import html
from graphdb_app.report.opening import Privacy
from graphdb_app.server import templates
from graphdb_app.server.front_page import FRAME, FrontPage
from graphdb_app.server.refusals import Refusal, refusal_for
from graphdb_app.server.workers import Workers

FIRST_PAGE, LATER_SECTION = 0.7, 20
"""Seconds to wait for each, before the browser is told to ask again."""
JSON, SCRIPT = "application/json", "text/javascript"
FILES = {
    "page.css": ((*html.STYLES, "live.css"), "text/css"),
    "page.js": ((*html.SCRIPTS, "live.js", "live-roster.js"), SCRIPT),
    "deck.js": ((), SCRIPT),
}


def routes(workers: Workers, front: FrontPage, privacy: Privacy) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def page() -> Response:
        """The same for every view, so that nothing in the address is ever sent back."""
        try:
            frame = await front.part(FRAME, FIRST_PAGE)
        except (Refusal, GraphdbError) as error:
            refusal = refusal_for(error)
            status = refusal.status if refusal.status >= 500 else 200
            return HTMLResponse(templates.render("live-waiting.html", failure=refusal), status)
        return HTMLResponse(frame or templates.render("live-waiting.html", failure=None))

    @router.get("/page/section/{name}")
    async def section(name: str) -> Response:
        if name not in html.SECTIONS:
            raise Refusal(404, "There is no such section.")
        made = await front.part(name, LATER_SECTION)
        return HTMLResponse(made, 202 if made is None else 200)

    @router.get("/page/view")
    async def view(request: Request) -> Response:
        return HTMLResponse(await workers.call("view", _query(request)))

    @router.get("/page/table/{name}.csv")
    async def download(request: Request, name: str) -> Response:
        file_name, content = await workers.call("download", _query(request), name)
        headers = {"content-disposition": f'attachment; filename="{file_name}"'}
        return Response(content, headers=headers, media_type="text/csv")

    @router.get("/page/table/{name}")
    async def table(request: Request, name: str) -> Response:
        can_correct = request.state.role == "owner" and not privacy
        return HTMLResponse(await workers.call("table", _query(request), name, can_correct))

    @router.get("/page/suggestions")
    async def suggestions(text: str = "") -> Response:
        return Response(await workers.call("suggestions", text), media_type=JSON)

    @router.get("/page/details")
    async def details(key: str = "") -> Response:
        return Response(await workers.call("details", key), media_type=JSON)

    @router.get("/page/dots")
    async def dots(request: Request) -> Response:
        return Response(await workers.call("dots", request.query_params.getlist("person")), media_type=JSON)

    @router.get("/files/{name}")
    async def file(request: Request, name: str) -> Response:
        if name not in FILES:
            raise Refusal(404, "There is no such file.")
        content, tag = await asyncio.to_thread(_file, name)
        headers = {"etag": tag, "cache-control": "private, no-cache"}
        if request.headers.get("if-none-match", "").removeprefix("W/") == tag:
            return Response(status_code=304, headers=headers)
        return Response(content, headers=headers, media_type=FILES[name][1])

    return router


def _query(request: Request) -> list[tuple[str, str]]:
    return request.query_params.multi_items()


@cache
def _file(name: str) -> tuple[bytes, str]:
    texts = [(html.PAGE / each).read_text("utf-8") for each in FILES[name][0]] or [html.deck()]
    content = "\n".join(texts).encode()
    return content, f'"{hashlib.sha256(content).hexdigest()[:16]}"'

"""The routes under /api: one for each question that is offered, the status, and the owner's corrections."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from graphdb_app.config import validated
from graphdb_app.report.opening import Privacy
from graphdb_app.server import bodies, offers
from graphdb_app.server.access import require_owner
from graphdb_app.server.freshness import Freshness
from graphdb_app.server.front_page import FrontPage
from graphdb_app.server.refusals import Refusal, shown
from graphdb_app.server.syncing import Syncing
from graphdb_app.server.workers import Workers

CSV = "text/csv"


class Answer(BaseModel):
    rows: list[dict[str, Any]]
    notes: list[str] = Field(description="Caveats that belong with the rows.")


class Failure(BaseModel):
    error: str


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Mark(Correction):
    """Overrule the automatic rules for one person."""

    id: str
    mark: Literal["left", "present", "bot", "person"]


class Merge(Correction):
    """Make one person of several."""

    ids: list[str] = Field(max_length=100)


class Split(Correction):
    """Take an alias out of its person or, given the person's own id, take them all apart."""

    id: str


CORRECTIONS: dict[str, type[Correction]] = {"people-mark": Mark, "people-merge": Merge, "people-split": Split}
Endpoint = Callable[[Request], Awaitable[Response]]


def routes(workers: Workers, syncing: Syncing, front: FrontPage, privacy: Privacy) -> APIRouter:
    router = APIRouter(prefix="/api", responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}})

    def asking(name: str) -> Endpoint:
        async def ask(request: Request) -> Response:
            options = await bodies.options(request)
            offers.check(privacy, name, options)
            if options.get("write"):
                require_owner(request)
            is_csv = request.headers.get("accept", "").startswith(CSV)
            heavy = offers.is_heavy(name, options)
            content = await workers.call("csv" if is_csv else "json", name, options, heavy=heavy)
            return Response(content, media_type=CSV if is_csv else "application/json")

        return ask

    def correcting(name: str) -> Endpoint:
        async def correct(request: Request) -> Response:
            require_owner(request)
            with shown():
                options = vars(validated(CORRECTIONS[name], await bodies.options(request)))
            return Response(await syncing.correct(name, options), media_type="application/json")

        return correct

    def add(name: str, summary: str, schema: Mapping[str, Any], endpoint: Endpoint, tag: str) -> None:
        body = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
        router.post(
            f"/{name}",
            operation_id=name,
            summary=summary,
            tags=[tag],
            response_model=Answer,
            openapi_extra=body,
        )(endpoint)

    for offer in offers.offers(privacy).values():
        add(offer.name, offer.summary, offer.schema, asking(offer.name), "questions")
    for name, correction in () if privacy else CORRECTIONS.items():
        add(name, correction.__doc__ or "", correction.model_json_schema(), correcting(name), "owner")

    @router.get("/status", operation_id="status", summary="How fresh the data is.")
    async def status(request: Request) -> Freshness:
        found = await syncing.freshness()
        found.data, found.role = await front.data_stamp(), request.state.role
        if privacy or request.state.role != "owner":
            found.error = None
        return found

    @router.post("/sync", operation_id="sync", summary="Start a sync.", tags=["owner"], status_code=202)
    async def sync(request: Request) -> Answer:
        require_owner(request)
        syncing.start()
        return Answer(rows=[], notes=["A sync has started. /api/status tells how it goes."])

    @router.post("/{name:path}", include_in_schema=False)
    async def other(name: str) -> None:
        if name in CORRECTIONS:
            raise Refusal(403, "This server names nobody, so its roster cannot be corrected here.")
        offers.check(privacy, name, {})

    return router

"""A request's body, bounded in size and in the time that it may take to arrive."""

import asyncio
from typing import Any

from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from graphdb_app.server.refusals import Refusal

MOST_BYTES = 1 << 20
MOST_SECONDS = 30


async def read(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(MOST_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > MOST_BYTES:
                    raise Refusal(413, f"A body may have at most {MOST_BYTES:,} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, "The body did not arrive.") from None
    return bytes(body)


async def options(request: Request) -> dict[str, Any]:
    """An empty body gives none."""
    try:
        given = from_json((await read(request)).strip() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(400, f"The body is not JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Refusal(400, 'The body must be a JSON object, such as {"top": 5}.')
    return given

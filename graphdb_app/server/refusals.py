"""Failures as a client may see them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from graphdb_app.errors import GraphdbError, InputError, Unanswerable
from graphdb_app.store.lock import Locked

log = logging.getLogger(__name__)


class Refusal(Exception):
    """An HTTP status, and a message that is safe to show to whoever asked."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


@contextmanager
def shown() -> Iterator[None]:
    """Around work whose input errors the client may read."""
    try:
        yield
    except InputError as error:
        raise Refusal(422 if isinstance(error, Unanswerable) else 400, str(error)) from None


def refusal_for(error: Exception) -> Refusal:
    """Any other error's words may hold names, paths or addresses, so they go only to the log."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Locked):
        return Refusal(409, "A sync or another command is writing. Try again when it has finished.")
    if isinstance(error, Unanswerable):
        return Refusal(422, "There is no data to answer from yet.")
    if isinstance(error, GraphdbError | OSError):
        log.error(error)
        return Refusal(503, "The data cannot be read just now. The server's log says why.")
    log.error(f"A request failed unexpectedly: {error!r}", exc_info=error)
    return Refusal(500, "Something went wrong. The server's log says what.")

"""Requests to one service: one at a time, within its rate limits and within limits of our own."""

import json
import logging
import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.limits import MB
from graphdb_app.sources.live.addresses import is_loopback

log = logging.getLogger(__name__)

LARGEST_ANSWER = 100 * MB
MOST_REDIRECTS = 5
SILENT_SECONDS, ANSWER_SECONDS = 30, 300
RETRY_PAUSES = (1, 2, 4)
"""After a timeout, a broken connection or a server's error."""
MOST_WAITS, FIRST_WAIT = 8, 60
"""For a rate limit. One that does not say when it ends is given twice as long each time."""


class Halt(GraphdbError):
    """Further requests to this service would fail too: it is down, or the token or its budget is spent."""


class Refused(GraphdbError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    content: bytes

    @property
    def time(self) -> float:
        """By the server's clock."""
        return _moment(self.headers.get("Date", "")) or time.time()


class Client:
    """`name` stands for the service in messages, which never give an address or a secret.

    `renew` says what to do about a token that is refused. `is_limited` knows the service's own signs of a rate limit.
    """

    def __init__(
        self,
        name: str,
        *,
        authorization: str = "",
        secrets: Collection[str] = (),
        renew: str = "",
        longest_wait: float,
        is_limited: Callable[[Answer], bool] | None = None,
    ) -> None:
        self.name, self.renew, self.longest_wait, self.is_limited = name, renew, longest_wait, is_limited
        self._authorization, self._secrets = authorization, (*secrets, *authorization.split()[1:])
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"graphdb-app/{version('graphdb-app')}"
        self._not_before = 0.0

    def __enter__(self) -> "Client":
        logging.getLogger("urllib3.connectionpool").addFilter(self._has_no_secret)
        return self

    def __exit__(self, *exception: object) -> None:
        logging.getLogger("urllib3.connectionpool").removeFilter(self._has_no_secret)
        self._session.close()

    def ask(
        self,
        url: str,
        query: Mapping[str, Any] = {},
        body: Any = None,
        *,
        smaller: Callable[[], bool] = bool,
    ) -> Answer:
        """A GET, or with a `body` a POST. After a fault, `smaller` asks for less, and says whether it could."""
        pauses, waits = iter(RETRY_PAUSES), 0
        while True:
            self._wait()
            try:
                answer = self._followed(url, query, body)
            except requests.exceptions.SSLError:
                raise Halt(
                    f"The certificate of {self.name} is not trusted. If your organisation signs its own, "
                    "set REQUESTS_CA_BUNDLE to the file of its authority."
                ) from None
            except (requests.RequestException, urllib3.exceptions.HTTPError, TimeoutError) as error:
                is_slow = isinstance(
                    error, requests.Timeout | urllib3.exceptions.ReadTimeoutError | TimeoutError
                )
                what = "did not answer in time" if is_slow else "cannot be reached, or broke off its answer"
                failure: GraphdbError = Halt(f"{self.name} {what}. Check the address and the network.")
            else:
                wait, is_limited = (
                    _asked_wait(answer),
                    answer.status == 429 or (self.is_limited and self.is_limited(answer)),
                )
                if is_limited or (wait is not None and (answer.status == 403 or answer.status >= 500)):
                    if (waits := waits + 1) > MOST_WAITS:
                        raise Halt(
                            f"{self.name} keeps reporting a rate limit. The next load or sync goes on."
                        )
                    wait = FIRST_WAIT * 2 ** (waits - 1) if wait is None else max(wait, 1)
                    self._not_before = time.time() + wait
                    continue
                self._not_before = time.time() + (wait or 0)
                if answer.status < 500:
                    return self._accepted(answer)
                failure = Refused(
                    f"{self.name} has a fault (status {answer.status}). Try again later.", answer.status
                )
            pause = next(pauses, None)
            if not smaller() and pause is None:
                raise failure
            time.sleep(RETRY_PAUSES[-1] if pause is None else pause)

    def json(self, answer: Answer) -> Any:
        try:
            return json.loads(answer.content)
        except (ValueError, RecursionError):
            raise GraphdbError(
                f"The answer of {self.name} is no complete JSON. A login page or a proxy may stand in between."
            ) from None

    def quoted(self, text: object) -> str:
        """What the server said, fit to be shown and saved."""
        said = str(text)
        for secret in self._secrets:
            said = said.replace(secret, "***")
        return " ".join(said.split())[:300].rstrip(".")

    def _wait(self) -> None:
        if (wait := self._not_before - time.time()) > self.longest_wait:
            lifts = datetime.fromtimestamp(self._not_before, UTC)
            raise Halt(
                f"The rate limit of {self.name} is used up until {lifts:%Y-%m-%d %H:%M} UTC. What was fetched is "
                "saved, and the next load or sync goes on from there. To wait instead, raise `longest_wait`."
            )
        if wait > 0:
            log.info(f"Waiting {math.ceil(wait):,} s for the rate limit of {self.name}.")
            time.sleep(wait)

    def _accepted(self, answer: Answer) -> Answer:
        # Jira answers a search with an expired token as if nobody had logged in.
        login = answer.headers.get("X-Seraph-LoginReason", "")
        if answer.status == 401 or "FAILED" in login or "DENIED" in login:
            raise Halt(f"{self.name} refuses the login: the token may have expired. {self.renew}")
        if answer.status == 200:
            return answer
        said = ""
        with suppress(ValueError, RecursionError, AttributeError):
            found = json.loads(answer.content)
            said = found.get("errorMessages") or found.get("error_description") or found.get("message") or ""
        said = f": {self.quoted(said[0] if isinstance(said, list) else said)}" if said else ""
        raise Refused(f"{self.name} answered with status {answer.status}{said}.", answer.status)

    def _followed(self, url: str, query: Mapping[str, Any], body: Any) -> Answer:
        start = urlsplit(url)
        for _ in range(MOST_REDIRECTS + 1):
            answer = self._sent(url, query, body)
            if answer.status not in (301, 302, 303, 307, 308) or "Location" not in answer.headers:
                return answer
            try:
                url, query = urljoin(url, answer.headers["Location"]), {}
                there = urlsplit(url)
            except ValueError:
                break
            is_same = (there.scheme, there.netloc.lower()) == (start.scheme, start.netloc.lower())
            if not is_same and (self._authorization or there.scheme != "https"):
                raise Halt(
                    f"{self.name} redirects to another server ({self.quoted(there.hostname)}), where no secret "
                    "is sent. If it has moved, load its new address."
                )
        raise Halt(f"{self.name} redirects more than {MOST_REDIRECTS} times, which is the limit.")

    def _sent(self, url: str, query: Mapping[str, Any], body: Any) -> Answer:
        request = requests.Request(
            "GET" if body is None else "POST", url, params=query, json=body, auth=self._signed
        )
        prepared = self._session.prepare_request(request)
        settings: Any = self._session.merge_environment_settings(prepared.url, {}, True, None, None)
        if is_loopback(urlsplit(url).hostname or ""):  # a proxy would get to see the token
            settings["proxies"] = {}
        deadline, content = time.monotonic() + ANSWER_SECONDS, bytearray()
        # Not the session's `send`, which reads the whole of a redirect, however long it is.
        adapter = self._session.get_adapter(url)
        with adapter.send(prepared, timeout=SILENT_SECONDS, **settings) as response:
            while piece := response.raw.read1(MB, decode_content=True):
                content += piece
                if len(content) > LARGEST_ANSWER:
                    raise GraphdbError(
                        f"An answer of {self.name} is over {LARGEST_ANSWER // MB} MB, which is the limit."
                    )
                if time.monotonic() > deadline:
                    raise TimeoutError
            return Answer(response.status_code, response.headers, bytes(content))

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, this also keeps the logins of ~/.netrc out."""
        if self._authorization:
            request.headers["Authorization"] = self._authorization
        return request

    def _has_no_secret(self, record: logging.LogRecord) -> bool:
        """urllib3 logs each path, and without a token the path is the secret."""
        return bool(self._authorization)


def _asked_wait(answer: Answer) -> float | None:
    """In seconds: as `Retry-After` says, or else until a budget that is spent is renewed."""
    headers = answer.headers
    until = _moment(after := headers.get("Retry-After", ""))
    with suppress(ValueError):
        until = until or answer.time + float(after)
    for prefix in ("X-RateLimit", "RateLimit"):
        if (
            not until
            and headers.get(f"{prefix}-Remaining") == "0"
            and headers.get(f"{prefix}-Reset", "").isdigit()
        ):
            until = float(headers[f"{prefix}-Reset"]) + 1
    return min(max(until - answer.time, 0), 10**8) if until and math.isfinite(until) else None


def _moment(text: str) -> float | None:
    with suppress(ValueError):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None

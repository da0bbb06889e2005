"""Keeping a copy equal to a tracker: what changed, from a cursor; and now and then, what was deleted."""

import logging
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple, Protocol

from graphdb_app.base import progress, wording
from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Refused
from graphdb_app.sources.live.records import Record, Records

log = logging.getLogger(__name__)

OVERLAP = 300
"""Seconds. A server may show an edit some time after it has dated it."""
ROUNDS = 3
"""How often one fetch goes back for what was edited while it ran."""
MOST_PAGES = 10_000
MOST_IDLE_PAGES = 200
FEW = 4
"""More than half of the records cannot be deleted at once, unless they are this few."""
REPORT_SECONDS = 10

Stamps = dict[str, float]
"""By key, when each item was last updated, by the server's clock."""


class Newest(NamedTuple):
    stamps: Stamps
    is_all: bool


class Page(NamedTuple):
    records: list[Record]
    position: str | None
    """Where to go on from, if the fetch ends here."""


class Tracker(Protocol):
    """The issues of one repository or project. Each `kind`, such as "pull request", has a cursor of its own."""

    def newest(self) -> dict[str, Newest]:
        """By kind, the items that were updated last."""

    def changed(self, kind: str, since: float | None, position: str | None, held: Stamps) -> Iterator[Page]:
        """The items that were updated at or after a time. Those that are `held` as they are may be left out."""

    def listed(self, kind: str, since: float | None) -> Iterator[Stamps]:
        """The same by their keys alone, a page at a time."""

    def exists(self, kind: str, key: str) -> bool:
        """False only if the server says that there is no such item here."""


def pages(what: str) -> Iterator[int]:
    """Numbers the pages of a list from 1, and ends one that has no end."""
    for number in count(1):
        if number > MOST_PAGES:
            raise GraphdbError(f"{what} has more than {MOST_PAGES:,} pages, which is the limit.")
        yield number


@dataclass
class Follower:
    name: str
    tracker: Tracker
    records: Records
    since: float | None = None
    expired_before: float | None = None

    def catch_up(self, compare_after: float) -> None:
        records = self.records
        if not (last := records.mark("compared")):
            records.save(compared={"time": time.time(), "since": self.since})
        elif time.time() - last["time"] >= compare_after or last["since"] != self.since:
            records.save(must_compare=True)
        for again in range(ROUNDS):
            newest, lengths = self.tracker.newest(), []
            for kind, listing in newest.items():
                held = records.stamps(kind)
                is_doubtful = _lacks_some(listing, held)
                lengths.append(self._follow(kind, listing.stamps, held))
                if is_doubtful or (again and lengths[-1]):  # an edit in mid-paging may have shifted a page
                    records.save(must_compare=True)
            if max(lengths, default=0) <= 1:
                break
        if records.mark("must_compare"):
            for kind in newest:
                self._compare(kind)
            records.save(must_compare=False, compared={"time": time.time(), "since": self.since})

    def _follow(self, kind: str, newest: Stamps, held: Stamps) -> int:
        """How many pages that took. A walk that was resumed counts as more than one."""
        cursor = self.records.mark(kind) or {}
        if "target" in cursor:
            try:
                return 2 + self._walk(kind, cursor, held, newest)
            except Refused as error:
                if error.status != 400:  # else the server no longer knows the position
                    raise
                return 2 + self._walk(kind, cursor | {"position": None}, held, newest)
        news, latest = self._news(newest, held), max(newest.values(), default=0)
        if "mark" not in cursor:
            start = self.since
        elif news or latest > cursor["mark"]:
            start = max(min([cursor["mark"], *news.values()]) - OVERLAP, self.since or 0)
        else:
            return 0
        # Whatever is edited from now on is later than the target, so the next walk finds it.
        return self._walk(kind, {"since": start, "target": max(latest, cursor.get("mark", 0))}, held, news)

    def _walk(self, kind: str, cursor: dict[str, Any], held: Stamps, newest: Stamps) -> int:
        """The cursor passes the target only if the `newest` items came: a list may end early without a word."""
        due = {
            key: updated
            for key, updated in newest.items()
            if (cursor["since"] or 0) <= updated <= cursor["target"]
        }
        for _ in range(2):
            length = self._save_pages(kind, cursor, held)
            if lacking := self._news(due, self.records.stamps(kind)):
                now = self.tracker.newest()[kind].stamps
                # Those that were edited or deleted meanwhile are not missed.
                lacking = {key: each for key, each in lacking.items() if not now or now.get(key) == each}
            if not lacking:
                self.records.save(**{kind: {"mark": cursor["target"]}})
                return length
            self.records.save(**{kind: (cursor := cursor | {"position": None})})
        raise GraphdbError(f"The list of {kind}s ends before it is complete. Try again later.")

    def _save_pages(self, kind: str, cursor: dict[str, Any], held: Stamps) -> int:
        seen: set[tuple[str, float | None]] = set()
        number, idle, reported = 0, 0, time.monotonic()
        with progress.step(f"Fetching the {kind}s of {self.name}") as advance:
            for page in self.tracker.changed(kind, cursor["since"], cursor.get("position"), held):
                self.records.save(page.records, **{kind: cursor | {"position": page.position}})
                number, before = number + 1, len(seen)
                seen.update((each.key, each.updated) for each in page.records if each.kind == kind)
                idle = idle + 1 if page.records and len(seen) == before else 0
                if idle > MOST_IDLE_PAGES:
                    self.records.save(**{kind: cursor | {"position": None}})
                    raise GraphdbError(f"The list of {kind}s keeps repeating itself.")
                advance(len(seen) - before)
                if time.monotonic() - reported > REPORT_SECONDS:
                    reported = time.monotonic()
                    log.info(f"{self.name}: {wording.count(len(seen), kind)} so far.")
        if seen:
            log.info(f"{self.name}: fetched {wording.count(len(seen), kind)}.")
        return number

    def _compare(self, kind: str) -> None:
        listed: Stamps = {}
        for page in progress.track(self.tracker.listed(kind, self.since), f"Looking for deleted {kind}s"):
            listed |= page
        held = self.records.stamps(kind)
        missing = [key for key in held if key not in listed and held[key] >= (self.since or 0)]
        if len(missing) > max(FEW if listed else 1, len(held) / 2):
            raise GraphdbError(
                f"{len(missing):,} of {wording.count(len(held), kind)} are no longer listed, which looks like lost "
                "access. Check what the token may see. If they were deleted, `unload` the address and load it again."
            )
        self.records.save([Record(kind, key, None) for key in missing if not self.tracker.exists(kind, key)])
        if news := self._news(listed, held):  # such as what the token could not see before
            mark = self.records.mark(kind)["mark"]
            self._walk(kind, {"since": min(news.values()), "target": mark}, held, {})

    def _news(self, listed: Mapping[str, float], held: Stamps) -> Stamps:
        """The items that the copy should have, and has not as they are."""
        earliest = max(self.since or 0, self.expired_before or 0)
        return {
            key: each for key, each in listed.items() if each >= earliest and each > held.get(key, -math.inf)
        }


def _lacks_some(listing: Newest, held: Stamps) -> bool:
    """Whether an item is not among the newest, though it should be."""
    oldest = -math.inf if listing.is_all else min(listing.stamps.values(), default=-math.inf)
    return any(updated > oldest and key not in listing.stamps for key, updated in held.items())

"""An iCalendar file: who met whom, and when. No title, place or description is kept."""

import hashlib
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from itertools import combinations
from pathlib import Path
from typing import Any

import recurring_ical_events
from icalendar import Calendar

from graphdb_app.errors import InputError
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.accounts import LIST, looks_like_list
from graphdb_app.sources.systems.builder import FEW, Builder

Event = Any
Meeting = dict[str, Any]
"""Its `record`, its `time`, and its `guests`, each with a `name` and with their address as the `login`."""
_EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)
_ROOM = "rooms and equipment"
_NO_MEETING = ("SECONDLY", "MINUTELY", "HOURLY")
"""Nobody meets this often, and such a rule could take hours to expand."""


def read(path: Path, options: SourceOptions) -> Reading:
    builder = Builder("iCalendar")
    for meeting in Meetings(read_text(path, options.encoding), path, path.stat().st_mtime, builder).found:
        add_meeting(meeting, builder)
    return builder.reading()


class Meetings:
    """The meetings of a calendar up to when it was `saved`. The `builder` is told what is left out."""

    def __init__(self, text: str, where: Path, saved: float, builder: Builder) -> None:
        if not text.rstrip().upper().endswith("END:VCALENDAR"):
            raise InputError(f"{where} does not end with END:VCALENDAR. Is the file cut short?")
        self.found: list[Meeting] = []
        seen: set[str] = set()
        with limits.expecting("a calendar", where):
            calendars = Calendar.from_ical(text.strip().encode(), multiple=True)
            events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
            # A series may have no end, and the file knows nothing of what happened after it was saved.
            stamps = (_seconds(event["DTSTAMP"].dt) for event in events if "DTSTAMP" in event)
            until = datetime.fromtimestamp(min(time.time(), max([saved, *stamps])), UTC)
            single = (each for each in events if "RRULE" not in each and not _is_unusable(each))
            self.first_single = min((_seconds(each["DTSTART"].dt) for each in single), default=math.inf)
            """When the earliest event that is no series starts."""
            self.series = {_series(event) for event in events if "UID" in event}
            for calendar in calendars:
                calendar.subcomponents = [*calendar.walk("VTIMEZONE"), *_meetings(calendar, builder)]
                for event in recurring_ical_events.of(calendar).between(_EARLIEST, until):
                    self.found += filter(None, [_meeting(event, builder, seen)])
        self.has_guests = any("ATTENDEE" in event for event in events)
        if events and not self.has_guests:
            builder.notes.append(
                f"{where.name} names no guests, so it gives no ties. A calendar that Outlook publishes has none: "
                "export it as a file, with full details."
            )


def add_meeting(meeting: Meeting, builder: Builder) -> None:
    people = [
        builder.person(f"mail:{each['login']}", each["name"], each["login"]) for each in meeting["guests"]
    ]
    present = [person for person in people if person]
    for one, other in combinations(present, 2):
        builder.link(
            one, "MET", other, meeting["time"], meeting["record"], min(1.0, FEW / (len(present) - 1))
        )


def _meetings(calendar: Any, builder: Builder) -> Iterator[Event]:
    """The events of each series that has guests and is not private, ready to be expanded."""
    series = defaultdict(list)
    for event in calendar.walk("VEVENT"):
        if "UID" not in event:
            event["UID"] = hashlib.sha256(event.to_ical()).hexdigest()
        series[str(event["UID"])].append(event)
    for events in series.values():
        masters = [event for event in events if "RECURRENCE-ID" not in event]
        master: Event = max(masters, key=lambda event: int(event.get("SEQUENCE", 0)), default={})
        if not any("ATTENDEE" in event for event in events):
            builder.skipped["events without guests"] += 1
        elif _is_private(master):
            builder.skipped["private events"] += 1
        elif any(_is_unusable(event) for event in events):
            builder.skipped["events without a usable time"] += 1
        else:
            for event in events:
                # A moved occurrence need not repeat the guests of its series.
                for name in ("ORGANIZER", "ATTENDEE") if "RECURRENCE-ID" in event else ():
                    if name not in event and name in master:
                        event[name] = master[name]
                yield event


def _is_private(event: Event) -> bool:
    return str(event.get("CLASS", "")).upper() in ("PRIVATE", "CONFIDENTIAL")


def _is_unusable(event: Event) -> bool:
    broken = {name for name, _ in event.errors} & {"DTSTART", "DTEND", "RRULE", "RECURRENCE-ID"}
    return (
        bool(broken)
        or "DTSTART" not in event
        or any(rule.get("FREQ", [""])[0] in _NO_MEETING for rule in _all(event, "RRULE"))
    )


def _all(event: Event, name: str) -> list[Any]:
    """A property that occurs once is not given as a list."""
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _seconds(moment: date) -> float:
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _meeting(meeting: Event, builder: Builder, seen: set[str]) -> Meeting | None:
    start = meeting["DTSTART"].dt
    # One meeting is in each guest's calendar.
    occurrence = _seconds(meeting.get("RECURRENCE-ID", meeting["DTSTART"]).dt)
    record, found = f"{_series(meeting)}/{occurrence:.0f}", None
    if record in seen:
        builder.skipped["meetings stored twice"] += 1
    elif _is_private(meeting):
        builder.skipped["private events"] += 1
    elif str(meeting.get("STATUS", "")).upper() == "CANCELLED":
        builder.skipped["cancelled meetings"] += 1
    elif not isinstance(start, datetime) and str(meeting.get("TRANSP", "")).upper() == "TRANSPARENT":
        builder.skipped["all-day notices, such as of a holiday"] += 1
    elif (guests := _guests(meeting, builder)) and not builder.is_crowd(list(guests)[1:]):
        present = [{"login": each, "name": guests[each]} for each in sorted(guests)]
        found = {"record": record, "time": _seconds(start), "guests": present}
    seen.add(record)
    return found


def _series(event: Event) -> str:
    """Some programs make the UID of the title, so it is hashed."""
    return f"ics:{hashlib.sha256(str(event['UID']).encode()).hexdigest()[:24]}"


def _guests(meeting: Event, builder: Builder) -> dict[str, str]:
    """The names of those who were expected, by address."""
    guests, absent = {}, set()
    for guest in (*_all(meeting, "ORGANIZER"), *_all(meeting, "ATTENDEE")):
        said = {name: str(value) for name, value in guest.params.items()}
        address = said.get("EMAIL", str(guest)).lower().removeprefix("mailto:").strip()
        kind = said.get("CUTYPE", "").upper()
        if kind in ("ROOM", "RESOURCE") or address.endswith(".calendar.google.com"):
            builder.exclude(f"mail:{address}", _ROOM)
        elif kind == "GROUP" or looks_like_list(address):
            builder.exclude(f"mail:{address}", LIST)
        elif (
            said.get("PARTSTAT", "").upper() in ("DECLINED", "DELEGATED")
            or said.get("ROLE", "").upper() == "NON-PARTICIPANT"
        ):
            absent.add(address)
        elif "@" in address:
            guests[address] = "" if "@" in said.get("CN", "") else said.get("CN", "")
    return {address: name for address, name in guests.items() if address not in absent}

"""A calendar feed. It has no "since", so it is read whole, and only who met when is saved."""

import time
from pathlib import Path
from urllib.parse import urlsplit

from graphdb_app.errors import GraphdbError
from graphdb_app.sources.io.http import Client, Refused
from graphdb_app.sources.live.addresses import is_loopback
from graphdb_app.sources.live.records import Record
from graphdb_app.sources.live.run import Run
from graphdb_app.sources.systems.builder import Builder
from graphdb_app.sources.systems.calendars import Meetings

MEETING = "meeting"


def fetch(run: Run) -> None:
    variable = run.address.path
    name, advice = f"The feed in {variable}", f"Put the feed's current address in {variable}."
    with Client(name, renew=advice, longest_wait=run.settings.longest_wait) as client:
        try:
            content = client.ask(_url(run.settings.environment.get(variable, "").strip(), variable)).content
        except Refused as error:  # whose message may repeat the address
            raise GraphdbError(f"{name} answered with status {error.status}. {advice}") from None
    builder = Builder("calendar feed")
    try:
        calendar = Meetings(content.decode("utf-8-sig", "replace"), Path(name), time.time(), builder)
    except GraphdbError:  # whose message may quote a title
        raise GraphdbError(f"{name} is no complete calendar. {advice}") from None
    run.notes += builder.notes
    with run.records(run.address.name, {"system": "calendar"}) as records:
        if records:
            held = records.stamps(MEETING)
            if held and not calendar.has_guests:
                raise GraphdbError("It has no events with guests any more. Check how the calendar is shared.")
            # A feed may show only the last months. What it lacks from before them was not deleted.
            covered = [
                record
                for record, start in held.items()
                if start >= calendar.first_single or record.partition("/")[0] in calendar.series
            ]
            records.replace(
                MEETING,
                covered,
                [Record(MEETING, each["record"], each, each["time"]) for each in calendar.found],
            )


def _url(given: str, variable: str) -> str:
    if not given:
        raise GraphdbError(
            f"{variable} is not set. Set it to the feed's address, in the environment or in --env-file."
        )
    try:
        parts = urlsplit(given)
    except ValueError:
        raise GraphdbError(f"{variable} holds no address.") from None
    parts = parts._replace(scheme="https") if parts.scheme in ("webcal", "webcals") else parts
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(parts.hostname or "")):
        raise GraphdbError(
            f"The address in {variable} is a secret, so it must start with https:// or webcal://."
        )
    if parts.username is not None:
        raise GraphdbError(
            f"The address in {variable} has a login in it, which is refused. Use the feed's secret link."
        )
    return parts.geturl()

import os

import pytest

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog.core import Catalog
from tests.exports.helpers import events, nodes, pairs, read, stored_text, times, utc, write

TWO = ("ORGANIZER;CN=Ann Ash:mailto:Ann@example.org", "ATTENDEE;CN=Bo:mailto:bo@example.org")
MONDAY = "DTSTART:20240318T090000Z"


def event(uid, *lines):
    return ["BEGIN:VEVENT", f"UID:{uid}", "SUMMARY:secret", "LOCATION:secret", *lines, "END:VEVENT"]


def calendar(path, *found):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", *(line for each in found for line in each), "END:VCALENDAR"]
    return write(path, "\r\n".join(lines) + "\r\n")


def guests(count):
    return [f"ATTENDEE:mailto:p{n}@example.org" for n in range(count)]


def test_a_series_counts_once_per_occurrence_in_its_own_zone(tmp_path):
    def at(name, day, hour="09"):
        return f"{name};TZID=W. Europe Standard Time:2024{day}T{hour}0000"

    series = event("secret", at("DTSTART", "0318"), "RRULE:FREQ=WEEKLY;COUNT=5", at("EXDATE", "0325"), *TWO)
    moved = event("secret", at("RECURRENCE-ID", "0408"), at("DTSTART", "0409", "14"))
    called_off = event("secret", at("RECURRENCE-ID", "0415"), at("DTSTART", "0415"), "STATUS:CANCELLED")
    reading = read(calendar(tmp_path / "a.ics", series, moved, called_off), "calendar")
    assert times(reading, "MET") == [
        utc("2024-03-18 08:00"),
        utc("2024-04-01 07:00"),
        utc("2024-04-09 12:00"),
    ]
    assert nodes(reading, "Person")["mail:ann@example.org"]["name"] == "Ann Ash"
    assert "secret" not in stored_text(reading)


def test_who_was_not_there_has_no_tie(tmp_path):
    others = [
        "ATTENDEE;PARTSTAT=DECLINED:mailto:cy@example.org",
        "ATTENDEE;ROLE=NON-PARTICIPANT:mailto:di@example.org",
        "ATTENDEE;CUTYPE=ROOM:mailto:attic@example.org",
        "ATTENDEE:mailto:c_1@resource.calendar.google.com",
        "ATTENDEE;CUTYPE=GROUP:mailto:ops@example.org",
    ]
    found = [
        event(1, MONDAY, *TWO, *others),
        event(2, MONDAY, "CLASS:PRIVATE", *guests(2)),
        event(3, "DTSTART:29990101T090000Z", *guests(2)),
        event(4, MONDAY, "RRULE:FREQ=SECONDLY", *guests(2)),
        event(5, "DTSTART;VALUE=DATE:20240318", "TRANSP:TRANSPARENT", *guests(2)),
    ]
    reading = read(calendar(tmp_path / "a.ics", *found), "calendar")
    assert pairs(reading, "MET") == {"ann@example.org>bo@example.org": 1}
    assert len(nodes(reading, "Person")) == 2


@pytest.mark.parametrize(("size", "weights"), [(6, [1] * 15), (11, [0.5] * 55), (22, [])])
def test_the_crowd_rule(tmp_path, size, weights):
    reading = read(calendar(tmp_path / "a.ics", event(1, MONDAY, *guests(size))), "calendar")
    assert events(reading, "MET")["weight"].tolist() == weights


def test_an_endless_series_stops_when_the_file_was_saved(tmp_path):
    path = calendar(tmp_path / "a.ics", event(1, MONDAY, "RRULE:FREQ=DAILY", *TWO))
    os.utime(path, (0, utc("2024-03-21").timestamp()))
    assert len(events(read(path, "calendar"), "MET")) == 3


def test_a_meeting_in_two_calendars_counts_once(tmp_path):
    calendar(tmp_path / "ann.ics", event(1, MONDAY, *TWO), event(1, MONDAY, "SEQUENCE:2", *TWO))
    calendar(tmp_path / "bo.ics", event(1, MONDAY, *TWO), event(2, MONDAY, *TWO))
    assert len(Catalog.open(tmp_path).with_paths(["*.ics"]).wanted().edges) == 2


def test_a_feed_without_guests_and_a_cut_file_say_so(tmp_path):
    path = calendar(tmp_path / "a.ics", event(1, MONDAY))
    assert "names no guests" in read(path, "calendar").notes[0]
    with pytest.raises(InputError, match="cut short"):
        read(write(path, path.read_text()[:-30]), "calendar")

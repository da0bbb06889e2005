import json
import zipfile

import pytest

from graphdb_app.errors import InputError
from graphdb_app.sources.systems import EXPORTS
from tests.exports.helpers import each, events, nodes, pairs, read, stored_text, times, utc, write

ROOT = "1700000000.000100"


def said(user, ts, text="secret", **more):
    return {"user": user, "ts": ts, "text": text, **more}


EXPORT = {
    "users.json": [
        {"id": "UA", "profile": {"real_name": "Ada", "email": "Ada@Example.com"}},
        {"id": "UB", "real_name": "Ben \ud83d", "profile": {}},
        {"id": "UC", "deleted": True, "profile": {"real_name": "Cy"}},
        {"id": "UBOT", "is_bot": True, "real_name": "Chime"},
    ],
    "channels.json": [
        {"id": "C1", "name": "general", "members": ["UA", "UB", "UBOT", "UG"]},
        {"id": "C2", "name": "no-folder", "members": [], "is_archived": True},
    ],
    "dms.json": [{"id": "D1", "members": ["UA", "UC"]}],
    "integration_logs.json": [{"user_id": "UA"}],
    "D1/2023-11-14.json": [said("UC", ROOT)],
    "general/2023-11-14.json": [
        said("UB", "1699999000.000100", "<@UB> has joined", subtype="channel_join"),
        said(
            "UA",
            ROOT,
            "<!channel> <@UB|ben> <@UB> <#C2> <@UAPP> secret",
            thread_ts=ROOT,
            replies=[{"user": "UB", "ts": "1700015000.000100"}],
            reactions=[{"users": ["UB", "UA", "UBOT"], "count": 9}, {"users": ["UB"]}],
        ),
        said("UB", "1700015000.000100", thread_ts=ROOT, parent_user_id="UA"),
        {"subtype": "bot_message", "bot_id": "B1", "ts": "1700015001.000100", "text": "<@UA>"},
        said("USLACKBOT", "1700015002.000100"),
    ],
    "general/2023-11-15.json": [
        said(
            "UC",
            "1700050000.000100",
            subtype="thread_broadcast",
            thread_ts=ROOT,
            root=said("UA", ROOT, "<@UB>"),
        ),
        said("UA", "1700050001.000100", thread_ts=ROOT),
        said("UAPP", "1700050002.000100", bot_id="B2"),
        said("UA", "1700050003.000100", "<@UC>", bot_id="B3"),
        said(
            "UG", "1700050004.000100", user_profile={"real_name": "Gus"}, thread_ts="1.0", parent_user_id="UB"
        ),
        {"subtype": "file_comment", "ts": "1700050005.000100", "comment": {"user": "UB", "comment": "<@UG>"}},
    ],
}


def folder(path, export=EXPORT):
    for name, records in export.items():
        write(path / name, json.dumps(records))
    return path


def test_people_and_ties(tmp_path):
    reading = read(folder(tmp_path), "slack")
    assert nodes(reading, "Person") == {
        "slack:UA": {"name": "Ada", "email": "ada@example.com"},
        "slack:UB": {"name": "Ben ?"},
        "slack:UC": {"name": "Cy", "deactivated": True},
        "slack:UG": {"name": "Gus"},
    }
    assert set(nodes(reading, "Channel")) == {"slack:C1", "slack:C2"}
    assert pairs(reading, "IN_CHANNEL") == each("UA>C1 UB>C1 UG>C1")
    assert pairs(reading, "POSTED_IN") == each("UA>C1 UA>C1 UB>C1 UB>C1 UC>C1 UG>C1")
    assert pairs(reading, "REPLIED") == each("UB>UA UC>UA UG>UB")
    assert pairs(reading, "MENTIONED") == each("UA>UB UB>UG")
    assert pairs(reading, "REACTED") == each("UB>UA UB>UA")
    assert pairs(reading, "MESSAGED") == each("UC>UA")
    assert times(reading, "REPLIED")[0] == utc("2023-11-15 02:23:20")
    assert (reading.skipped["messages by bots"], reading.skipped["bots"]) == (4, 4)
    assert "secret" not in stored_text(reading)


@pytest.mark.parametrize("top", ["", "Acme export/"])
def test_a_zip_reads_as_the_folder(tmp_path, top):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, records in EXPORT.items():
            archive.writestr(top + name.replace("users", "org_users"), json.dumps(records))
    assert stored_text(read(tmp_path / "export.zip", "slack")) == stored_text(
        read(folder(tmp_path / "a"), "slack")
    )


def test_an_all_hands_post_ties_nobody(tmp_path):
    crowd = [f"U{n}" for n in range(30)]
    day = [said("UA", ROOT, " ".join(f"<@{user}>" for user in crowd), reactions=[{"users": crowd}])]
    day += [said(user, f"1700000001.{n:06}", thread_ts=ROOT) for n, user in enumerate(crowd)]
    export = {"channels.json": [{"id": "C1", "name": "all", "members": crowd}], "all/2023-11-14.json": day}
    reading = read(folder(tmp_path, export), "slack")
    assert set(reading.tables.edges["target_label"]) == {"Channel"}
    assert len(events(reading, "POSTED_IN")) == 31


@pytest.mark.parametrize(
    "day", ['[{"user": "UA"}]', "[1]", "[{", "[" * 100_000, '[{"user": "UA", "ts": "inf"}]'], ids=len
)
def test_a_damaged_day_is_named(tmp_path, day):
    write(folder(tmp_path) / "general/2023-11-16.json", day)
    with pytest.raises(InputError, match="2023-11-16"):
        read(tmp_path, "slack")


def test_an_archive_that_expands_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("channels.json", b" " * 101 * 2**20)
    with pytest.raises(InputError, match="times its size"):
        read(tmp_path / "export.zip", "slack")


def test_the_fingerprint_follows_the_files(tmp_path):
    before = EXPORTS["slack"].fingerprint(folder(tmp_path))
    assert EXPORTS["slack"].fingerprint(tmp_path) == before
    write(tmp_path / "general/2023-11-16.json", "[]")
    assert EXPORTS["slack"].fingerprint(tmp_path) != before

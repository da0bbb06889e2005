"""Dropped work, discarded mail, and exports that come in several parts."""

import json
import shutil
from pathlib import Path

import pytest

from graphdb_app.sources.catalog.core import Catalog
from tests.exports.helpers import each, nodes, pairs, read, write


def item(number, kind="issues", **fields):
    url = f"https://github.com/acme/api/{kind}/{number}"
    return {"number": number, "url": url, "state": "CLOSED", "author": {"login": "ann"}, **fields}


def test_dropped_work_on_github_is_cancelled(tmp_path):
    items = {
        "cancelled": [
            item(1, stateReason="NOT_PLANNED"),
            item(2, state="closed", state_reason="duplicate"),
            item(3, stateReason="COMPLETED", labels=[{"name": "status: wontfix"}]),
            item(4, "pull"),
            item(5, "pull", state="closed", pull_request={"merged_at": None}),
        ],
        "done": [
            item(6, stateReason="COMPLETED", labels=[{"name": "duplicate detection"}]),
            item(7, "pull", state="MERGED"),
            item(8, "pull", state="closed", merged_at="2026-05-02T10:00:00Z"),
            item(9, "pull", state="closed", pull_request={"url": "says nothing of a merge"}),
            item(10, "pull", labels=[{"name": "Merged"}]),
        ],
        "open": [item(11, state="OPEN", labels=[{"name": "duplicate"}])],
    }
    path = write(tmp_path / "all.json", json.dumps([one for some in items.values() for one in some]))
    found = [task["status"] for task in nodes(read(path, "github"), "Task").values()]
    assert found == [status for status, some in items.items() for _ in some]


def test_the_cap_on_comments_is_named_and_a_full_copy_lifts_it(tmp_path):
    comments = [{"author": {"login": f"u{n}"}, "createdAt": "2026-05-01T10:00:00Z"} for n in range(120)]
    listed = json.dumps([item(7, comments=comments[:100])])
    assert "#7" in read(write(tmp_path / "a.json", listed), "github").notes[0]
    both = read(write(tmp_path / "b.json", listed + json.dumps(item(7, comments=comments))), "github")
    assert (pairs(both, "COMMENTED").total(), both.notes) == (120, [])


@pytest.mark.parametrize("zipped", [False, True])
def test_slack_enterprise_grid(tmp_path, zipped):
    shared = {"id": "C0", "name": "all", "members": ["W1"]}
    files = {
        "org_users.json": [{"id": "W1", "name": "ann"}, {"id": "W2", "name": "bo"}],
        "teams/eng/users.json": [{"id": "U2", "name": "bo", "enterprise_user": {"id": "W2"}}],
        "teams/eng/channels.json": [shared, {"id": "C1", "name": "dev"}],
        "teams/ops/channels.json": [shared, {"id": "C2", "name": "dev"}],
        "teams/eng/dev/2026-05-01.json": [
            {"user": "W1", "ts": "10.1", "text": "<@U2>"},
            {"user": "U2", "ts": "20.1", "thread_ts": "10.1"},
        ],
        "teams/ops/dev/2026-05-01.json": [{"user": "W2", "ts": "10.1"}],
    }
    path = tmp_path / "grid"
    for name, content in files.items():
        write(path / name, json.dumps(content))
    reading = read(Path(shutil.make_archive(path, "zip", path)) if zipped else path, "slack")
    assert pairs(reading, "POSTED_IN") == each("W1>C1 W2>C1 W2>C2")
    assert pairs(reading, "MENTIONED") + pairs(reading, "REPLIED") == each("W1>W2 W2>W1")
    assert pairs(reading, "IN_CHANNEL") == each("W1>C0")


def mail(id, sender, *headers):
    lines = [
        "From x Fri May  1 10:00:00 2026",
        f"From: {sender}@example.org",
        f"Message-ID: <{id}>",
        *headers,
    ]
    return "\n".join([*lines, "", "text", "", ""])


def test_spam_drafts_and_deleted_mail_make_no_ties(tmp_path):
    marks = [
        "X-Gmail-Labels: Spam,Unread",
        "X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe?=",
        "X-Gmail-Labels: Opened,Trash",
        "X-Mozilla-Status: 0009",
        "X-Mozilla-Draft-Info: internal/draft",
        "X-Status: D",
        "X-Spam-Flag: YES",
    ]
    discarded = [mail(n, "eve", "To: bo@example.org", mark) for n, mark in enumerate(marks)]
    live = [
        mail(3, "ann", "To: bo@example.org", "X-Mozilla-Status: 0001"),
        mail(9, "cy", "To: bo@example.org", "X-Gmail-Labels: Inbox,Spam filter project"),
    ]
    reading = read(write(tmp_path / "all.mbox", "".join(discarded + live)), "mbox")
    assert pairs(reading, "EMAILED") == each("ann@example.org>bo@example.org cy@example.org>bo@example.org")
    assert reading.skipped["spam, drafts and deleted messages"] == len(marks)
    assert read(write(tmp_path / "Trash", "".join(live)), "mbox").tables.edges.empty


def test_a_reply_finds_last_months_message_whichever_is_loaded_first(tmp_path):
    def replies(catalog):
        return catalog.wanted().edges.query("type == 'REPLIED'")[["source", "target"]].to_numpy().tolist()

    write(tmp_path / "list/2026-May.mbox", mail(2, "bo", "In-Reply-To: <1>"))
    catalog = Catalog.open(tmp_path).with_paths(["list"])
    assert replies(catalog) == []
    write(tmp_path / "list/2026-April.mbox", mail(1, "ann"))
    catalog = catalog.refreshed()
    assert replies(catalog) == [["mail:bo@example.org", "mail:ann@example.org"]]
    assert replies(catalog.without(["list/2026-April.mbox"])) == []

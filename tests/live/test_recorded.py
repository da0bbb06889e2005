"""Answers that were recorded from real servers. They name real people, so they are not in this repository.

GRAPHDB_RECORDED names the folder tests/data of chaoss/grimoirelab-perceval.
"""

import json
import os
from pathlib import Path

import pytest

from tests.live.copies import Copy, on_disk, ties
from tests.live.services import GitLab, Jira

pytestmark = pytest.mark.skipif(
    "GRAPHDB_RECORDED" not in os.environ, reason="GRAPHDB_RECORDED names no folder"
)


def recorded(name):
    return json.loads(Path(os.environ["GRAPHDB_RECORDED"], name).read_bytes())


def assert_no_text(copy, texts):
    longer, saved = [text for text in texts if text and len(text) > 60], on_disk(copy.folder)
    assert longer and not any(json.dumps(text[-40:])[1:-1].encode() in saved for text in longer)


def test_gitlab(tmp_path):
    issues = [*recorded("gitlab/issue_page_1"), *recorded("gitlab/issue_page_2")]
    merges = [recorded(f"gitlab/merge_{number}") for number in (1, 2, 3)]
    with GitLab() as lab:
        lab.items |= {
            each["iid"]: each | {"notes": recorded(f"gitlab/notes_{each['iid']}")} for each in issues
        }
        lab.merge_requests |= {each["iid"]: each for each in merges}
        copy = Copy(tmp_path, lab)
        assert copy.fetch() == ""
    graph = copy.graph()
    assert sorted(graph.nodes["Task"]["title"]) == sorted(each["title"].strip() for each in issues + merges)
    notes = [note for each in lab.items.values() if each["user_notes_count"] for note in each["notes"]]
    assert len(ties(graph, "COMMENTED")) == sum(not each["system"] for each in notes) > 0
    assert len(ties(graph, "AUTHORED")) == 3
    assert_no_text(copy, [each["description"] for each in issues + merges] + [each["body"] for each in notes])


def test_jira_server(tmp_path):
    pages = [recorded(f"jira/jira_issues_page_{number}.json") for number in (1, 2)]
    issues = pages[0]["issues"] + pages[1]["issues"]
    comments = [recorded(f"jira/jira_comments_issue_page_{number}.json") for number in (1, 2)]
    issues[0]["fields"]["comment"] = comments[0]

    def replay(request):
        if request.path.endswith("/search"):
            page = pages[1] | {"total": 1} if "id >" in request.query["jql"] else pages[0]
            return 200, page, {}
        if request.path.endswith("/comment"):
            return 200, comments[request.query["startAt"] != "0"], {}
        return request.path.endswith("/field") and (200, recorded("jira/jira_fields.json"), {})

    with Jira(cloud=False) as jira:
        jira.fault = replay
        copy = Copy(tmp_path, jira)
        assert copy.fetch() == ""
    graph = copy.graph()
    assert sorted(graph.nodes["Task"]["id"]) == sorted(f"jira:{each['key']}" for each in issues)
    assert len(ties(graph, "REPORTED")) == 3 and len(ties(graph, "COMMENTED")) == sum(
        len(each["comments"]) for each in comments
    )
    assert_no_text(
        copy,
        [each["fields"]["description"] for each in issues]
        + [each["body"] for each in comments[0]["comments"]],
    )

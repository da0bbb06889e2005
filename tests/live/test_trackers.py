"""GitLab, Jira and calendar feeds."""

import csv
import logging

import pytest

from tests.exports.repositories import commit, repository
from tests.live.copies import Copy, on_disk, ties
from tests.live.services import TEXT, TOKEN, Feed, GitLab, Jira


def test_gitlab_gives_reviews_files_bots_and_one_node_with_its_export(tmp_path):
    with GitLab(tmp_path / "served") as lab:
        private = f"{lab.user('ada')['id']}-ada@users.noreply.127.0.0.1"
        repository(tmp_path / "served/acme/api", commit("aq <aq@example.com>", "Fix #1", "a.py"))
        lab.profiles = {
            lab.user("quietly")["id"]: {"bot": True},
            lab.user("ada")["id"]: {"public_email": "aq@example.com"},
        }
        notes = [lab.note("ben", f"{TEXT} @ada. See !1"), lab.note("cy", system=True)]
        lab.add(1, notes=notes + [lab.note(each) for each in ("quietly", "project_7_bot_1f", "ghost1")])
        lab.add(
            1,
            merge_request=True,
            description="Closes #1",
            state="merged",
            merged_at=lab.tick(),
            merge_user=lab.user("cy"),
            notes=[
                lab.note("ben", "approved this merge request", system=True),
                lab.note("cy", type="DiffNote"),
            ],
            approved_by=[{"user": lab.user("ben")}],
            diffs=[{"new_path": "a.py", "diff": TEXT}],
        )
        copy = Copy(tmp_path / "w", lab, f"{lab.url}/acme")
        assert copy.fetch() == "" and copy.fetch() == "" and len(lab.requests) == 3
    (file := tmp_path / "export.csv").write_text(
        "Title,Issue ID,URL,State,Author,Author Username,Created At (UTC),Updated At (UTC)\n"
        f"Item 1,1,{lab.url}/acme/api/-/issues/1,Open,Ada Quill,ada,2025-01-01 01:00:00,2025-01-01 01:00:00\n"
    )
    graph = copy.graph(file)
    assert ties(graph) == ties(copy.graph())
    assert [len(graph.nodes[label]) for label in ("Task", "Person", "Project", "File")] == [3, 3, 1, 1]
    assert ties(graph, "REVIEWED", "CLOSES", "MENTIONED", "COMMENTED", "MERGED") == [
        "gitlab:acme/api!1 CLOSES gitlab:acme/api#1",
        "gitlab:ben COMMENTED gitlab:acme/api#1",
        "gitlab:ben MENTIONED mail:aq@example.com",
        "gitlab:ben REVIEWED gitlab:acme/api!1",
        "gitlab:ben REVIEWED mail:aq@example.com",
        "gitlab:cy COMMENTED gitlab:acme/api!1",
        "gitlab:cy MERGED gitlab:acme/api!1",
        "gitlab:cy REVIEWED gitlab:acme/api!1",
        "gitlab:cy REVIEWED mail:aq@example.com",
    ]
    assert [each.rpartition(" ")[2] for each in ties(graph, "REFERS_TO")] == [
        "gitlab:acme/api#1",
        "gitlab:acme/api!1",
    ]
    assert private in graph.nodes["Person"]["emails"].explode().tolist()
    assert TEXT.encode() not in on_disk(copy.folder)


@pytest.mark.parametrize("cloud", [True, False])
def test_a_jira_issue_is_the_same_whether_it_is_fetched_or_exported(tmp_path, cloud):
    ada, ben, cy = (f"7:{each}" if cloud else each.title() for each in ("ada", "ben", "cy"))
    mention = f"{TEXT} [~{'accountid:' * cloud}{ada}]"
    with Jira(cloud=cloud) as jira:
        comments = [
            {"id": str(n), "author": jira.user("ben"), "body": mention, "created": jira.tick()}
            for n in range(9)
        ]
        jira.add(1, issuelinks=[{"type": {"name": "Blocks"}, "outwardIssue": {"key": "HARB-2"}}])
        jira.add(
            2,
            assignee=jira.user("ben"),
            status={"name": "Closed", "statusCategory": {"key": "done"}},
            resolution={"name": "Won't Do"},
            resolutiondate="2025-01-02T01:00:00.000+0100",
            labels=["radio"],
            timeoriginalestimate=7200,
            customfield_1=[
                {"name": "Sprint 1"} if cloud else "com.atlassian.Sprint@1[id=1,name=Sprint 1,goal=]"
            ],
            customfield_2="HARB-1",
            comments=comments,
        )
        copy = Copy(tmp_path / "w", jira)
        assert copy.fetch() == ""
    header = "Issue key,Summary,Status,Status Category,Resolution,Created,Updated,Resolved,Reporter,Assignee,Labels,"
    header += "Original estimate,Sprint,Epic Link,Outward issue link (Blocks),Project name,Project lead"
    one, two = ([jira.items[number]["created"]] * 2 for number in (1, 2))
    rows = [
        header.split(",") + ["Comment"] * 9,
        [
            "HARB-1",
            "Item 1",
            "To Do",
            "To Do",
            "",
            *one,
            "",
            ada,
            "",
            "",
            "",
            "",
            "",
            "HARB-2",
            "Harbour",
            cy,
        ],
        [
            *(
                "HARB-2",
                "Item 2",
                "Closed",
                "Done",
                "Won't Do",
                *two,
                "2025-01-02T00:00:00Z",
                ada,
                ben,
                "radio",
                7200,
            ),
            *("Sprint 1", "HARB-1", "", "Harbour", cy),
            *(f"{each['created'][:10]} {each['created'][11:16]};{ben};{mention}" for each in comments),
        ],
    ]
    with (file := tmp_path / "Jira.csv").open("w", newline="") as opened:
        csv.writer(opened).writerows(rows)
    catalog = copy.catalog(file)
    fetched, read = catalog.tables("127.0.0.1/HARB/issues"), catalog.tables(f"{tmp_path.name}/Jira.csv")
    assert len(ties(fetched, "MENTIONED")) == 9 and "jira:HARB-2 DEPENDS_ON jira:HARB-1" in ties(fetched)
    assert fetched.edges.equals(read.edges) and fetched.nodes["Task"].equals(read.nodes["Task"])
    assert ties(catalog.wanted()) == ties(copy.graph())
    assert sorted(fetched.nodes["Person"]["name"]) == ["Ada Quill", "Ben Tern", "Cy Wren"]


def test_jira_knows_apps_lagging_searches_and_a_token_that_expires_in_mid_fetch(tmp_path):
    with Jira() as jira:
        for number in range(1, 41):
            jira.add(number, assignee=jira.user("quietly", accountType="app"))
        copy = Copy(tmp_path, jira)
        copy.fetch()
        assert list(copy.catalog().bots) == ["jira:7:quietly"]
        good, jira.hidden = copy.content(), {40}
        assert copy.fetch() == ""
        jira.fault = lambda request: setattr(jira, "token", "new") if len(jira.requests) == 5 else None
        assert "may have expired" in copy.fetch(compare_after=0) or "lost access" in copy.run.problems[0]
        jira.token, empty = TOKEN, {"issues": [], "isLast": True}
        jira.fault = lambda request: (
            "search" in request.path and (200, empty, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
        )
        assert "may have expired" in copy.fetch()
        assert copy.content() == good


def test_data_center_goes_on_when_the_issue_that_it_pages_from_is_deleted(tmp_path):
    with Jira(cloud=False) as jira:
        for number in range(1, 41):
            jira.add(number)
        jira.fault = lambda request: (
            "id >" in request.query.get("jql", "") and jira.items.pop(30, None) and None
        )
        copy = Copy(tmp_path, jira)
        assert copy.fetch() == "" and len(copy.titles()) == 39


def test_a_feed_keeps_meetings_that_it_has_outgrown_and_its_address_is_in_no_file_or_log(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with Feed() as feed:
        for uid, day in {"old": "20240101", "kept": "20250101", "deleted": "20250102"}.items():
            feed.add(uid, day)
        feed.add("private", "20250103", more="CLASS:PRIVATE\r\n")
        feed.add("weekly", "20250106", ("ben", "cy"), "RRULE:FREQ=WEEKLY;COUNT=3\r\n")
        copy = Copy(tmp_path / "w", feed)
        assert copy.fetch() == "" and len(ties(copy.graph(), "MET")) == 6
        (file := tmp_path / "team.ics").write_bytes(feed.answer(None)[1])
        assert ties(copy.graph(file)) == ties(copy.graph())
        del feed.events["old"], feed.events["deleted"]
        assert copy.fetch() == "" and len(ties(copy.graph(), "MET")) == 5
        feed.events.clear()
        problems = [
            copy.fetch(),
            copy.fetch(environment={}),
            copy.fetch(environment={"TEAM": f"ftp://127.0.0.1/{TOKEN}"}),
        ]
        for answer in (
            (404, {"message": TOKEN}, {}),
            (200, f"BEGIN:VCALENDAR\n{TEXT}\nEND:VCALENDAR".encode(), {}),
        ):
            feed.fault = lambda request, answer=answer: answer
            problems.append(copy.fetch())
        assert all(problems) and len(ties(copy.graph(), "MET")) == 5
    told = on_disk(copy.folder).decode(errors="replace") + caplog.text + str(problems)
    assert TOKEN not in told and TEXT not in told


def test_jira_is_read_through_a_gateway_that_has_only_the_search_and_gives_text_as_trees(tmp_path):
    mention = {"type": "mention", "attrs": {"id": "7:ben", "text": "@Ben"}}
    text = {
        "type": "doc",
        "content": [{"type": "paragraph", "content": [{"type": "text", "text": TEXT}, mention]}],
    }
    answers = {
        "myself": (404, {}, {}),
        "HARB": (404, {}, {}),
        "serverInfo": (200, {"deploymentType": "Cloud"}, {}),
    }
    with Jira() as jira:
        jira.fault = lambda request: answers.get(request.path.rpartition("/")[2])
        copy = Copy(tmp_path, jira)
        assert "shows no project HARB" in copy.fetch()
        jira.add(1, description=text)
        assert copy.fetch() == ""
    assert ties(copy.graph(), "MENTIONED") == ["jira:7:ada MENTIONED jira:7:ben"]

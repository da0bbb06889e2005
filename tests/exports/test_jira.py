import pytest

from graphdb_app.errors import InputError
from tests.exports.helpers import each, nodes, pairs, read, stored_text, times, utc, write

CLOUD = """\
Summary,Issue key,Issue id,Status,Status Category,Resolution,Project name,Project lead,Project lead id,\
Assignee,Assignee Id,Reporter,Reporter Id,Created,Resolved,Due date,Original estimate,Σ Original Estimate,\
Labels,Labels,Watchers,Watchers,Watchers Id,Watchers Id,Inward issue link (Blocks),Outward issue link (Blocks),\
Inward issue link (Relates),Outward issue link (Relates),Sprint,Sprint,Attachment,Comment,Comment,Parent,Parent key
Fire,KILN-1,101,Shelved,Done,Won't Do,Kiln,Di,7:d,Sam,a1,"Ray, Cy",7:c,06/May/24 12:10 AM,07/May/24 3:05 PM,,\
5400,9000,glaze,clay,Sam,Automation for Jira,a2,9:z,FAR-7,KILN-2,,KILN-2,One,Two,06/May/24 1:00 PM;other;a.png,\
"06/May/24 12:00 PM;7:e;secret; [~accountid:a2]; [~accountid:9:z]
more",06/May/24 1:00 PM;9:z;[~accountid:a1],,
Cool,KILN-2,102,Done,In Progress,,Kiln,Di,7:d,Sam,a2,Automation for Jira,9:z,07/May/24 9:00 AM,,\
09/May/24 12:00 AM,,,,,,,,,KILN-1,,KILN-1,,Two,,,,,101,
Sell,SHOP-1,103,Open,To Do,,Shop,,,,,Sam,a1,08/May/24 9:00 AM,,,,,,,,,,,,,,,,,,,,55,FAR-1
"""
DATA_CENTER = """\
Exported from the kiln project
Summary;Key;Issue id;Parent id;Issue Type;Status;Resolution;Assignee;Created;Due Date;Component/s;\
Custom field (Epic Link);Outward issue link (Dependency);Comment
Fire;KILN-1;101;;Task;Closed;Fixed;ARay;22/Mar/14 07:59;;Oven;KILN-9;KILN-2;"22/Mar/14 17:00;ben;[~aray] look"
Cool;KILN-2;102;101;Sub-task;Open;Unresolved;Unassigned;23/Mar/14 19:00;25/Mar/14 00:00;;;;\
"23/Mar/14 19:30;jenkins;Built"

Generated at Sun Mar 23 by Ben using Jira 9
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_cloud(tmp_path, encoding):
    reading = read(write(tmp_path / "Jira.csv", CLOUD, encoding), "jira")
    names = {id.removeprefix("jira:"): person.get("name") for id, person in nodes(reading, "Person").items()}
    assert names == {"a1": "Sam", "a2": "Sam", "7:c": "Ray, Cy", "7:d": "Di", "7:e": None}
    assert nodes(reading, "Project") == {
        "jira:KILN": {"name": "Kiln", "lead": "jira:7:d"},
        "jira:SHOP": {"name": "Shop"},
    }
    first, second, _ = nodes(reading, "Task").values()
    assert first == {
        "title": "Fire",
        "status": "cancelled",
        "state": "Shelved",
        "resolution": "Won't Do",
        "estimate": 1.5,
        "created": utc("2024-05-06 00:10"),
        "done": utc("2024-05-07 15:05"),
    }
    assert (second["status"], second["due"], second.get("done")) == ("in progress", utc("2024-05-09"), None)
    for type, expected in {
        "ASSIGNED_TO": "a1>KILN-1 a2>KILN-2",
        "REPORTED": "7:c>KILN-1 a1>SHOP-1",
        "WORKS_ON": "7:d>KILN",
        "WATCHES": "a2>KILN-1",
        "COMMENTED": "7:e>KILN-1",
        "MENTIONED": "7:e>a2",
        "DEPENDS_ON": "KILN-2>KILN-1 KILN-1>FAR-7",
        "RELATES_TO": "KILN-1>KILN-2",
        "PART_OF": "KILN-1>KILN KILN-2>KILN SHOP-1>SHOP KILN-2>KILN-1 SHOP-1>FAR-1",
        "REQUIRES": "KILN-1>glaze KILN-1>clay",
        "IN_SPRINT": "KILN-1>One KILN-1>Two KILN-2>Two",
    }.items():
        assert pairs(reading, type) == each(expected), type
    assert times(reading, "COMMENTED") == [utc("2024-05-06 12:00")]
    assert reading.skipped == {"bots": 1, "comments by bots": 1}
    assert "secret" not in stored_text(reading)


def test_as_a_spreadsheet_saves_it(tmp_path):
    saved = CLOUD.replace("5400,", "5.400,").replace(" (Blocks)", "\uff08Blocks\uff09") + "Total,,306\n"
    clean, edited = (read(write(tmp_path / "Jira.csv", text), "jira") for text in (CLOUD, saved))
    assert stored_text(edited) == stored_text(clean)


def test_a_link_belongs_to_an_issue_of_the_file(tmp_path):
    text = "Summary,Issue key,Outward issue link (Blocks)\nFire,K-1,K-2\n"
    assert set(read(write(tmp_path / "Jira.csv", text), "jira").tables.edges["record"]) == {"jira:K-1"}


def test_data_center(tmp_path):
    reading = read(write(tmp_path / "export.csv", DATA_CENTER), "jira")
    assert set(nodes(reading, "Person")) == {"jira:aray", "jira:ben"}
    assert [task["status"] for task in nodes(reading, "Task").values()] == ["done", "open"]
    assert nodes(reading, "Task")["jira:KILN-2"]["created"] == utc("2014-03-23 19:00")
    assert pairs(reading, "PART_OF", "Task") == each("KILN-1>KILN-9 KILN-2>KILN-1")
    assert pairs(reading, "MENTIONED") == each("ben>aray")
    assert pairs(reading, "DEPENDS_ON") == each("KILN-1>KILN-2")
    assert pairs(reading, "REQUIRES") == each("KILN-1>Oven")


def test_pieces_pasted_together_keep_the_newest_row(tmp_path):
    header = "Summary,Issue key,Assignee,Updated\n"
    text = f"{header}New,K-1,ben,07/May/24 9:00 AM\n{header}Old,K-1,ada,06/May/24 9:00 AM\n"
    assert pairs(read(write(tmp_path / "Jira.csv", text), "jira"), "ASSIGNED_TO") == each("ben>K-1")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("요약,이슈 키,이슈 ID,만듦\n가마,KILN-1,10001,07/10월/26 8:41 오후\n", "language.*English"),
        (
            "Summary,Issue key,Created\nA,K-1,soon\nB,two words,\n",
            "(?s)row 3, column 'Issue key'.*row 2, column 'Created'",
        ),
        ("Summary,Issue key,Created\nA,K-1,05/06/2024 10:00\n", "--date-order"),
    ],
    ids=["translated", "several", "ambiguous"],
)
def test_refusals(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(write(tmp_path / "Jira.csv", text), "jira")

"""Trackers' exports load with their owners, dates, states, parents and dependencies."""

import pandas as pd
import pytest

CREATED, DONE = pd.Timestamp("2026-01-13", tz="UTC"), pd.Timestamp("2026-01-14", tz="UTC")
# In each, Dig is done by Ann; Pour is Ann's and Bo's, is part of Dig and waits for it; and Drop was dropped.
EXPORTS = {
    "GitLab": "Title,Description,Issue ID,URL,State,Author,Author Username,Assignee,Assignee Username,"
    "Created At (UTC),Closed At (UTC),Labels,Time Estimate\n"
    "Dig,secret,1,https://git.example/a/b/-/issues/1,Closed,Mo,mo,Ann,ann,2026-01-13,2026-01-14,earth,7200\n"
    'Pour,,2,https://git.example/a/b/-/issues/2,Open,Mo,mo,"Ann, Bo","ann, bo",2026-01-13,,,0\n'
    'Drop,,1,https://git.example/a/c/-/issues/1,Closed,Mo,mo,,,2026-01-13,2026-01-14,"x,wontfix",0\n',
    "Linear": "ID,Team,Title,Description,Status,Estimate,Project,Creator,Assignee,Labels,Created,Completed,Canceled,"
    "Parent issue,Blocked by\n"
    "K-1,Kite,Dig,secret,Shipped it,2,,Mo,Ann,earth,2026-01-13T00:00:00.000Z,2026-01-14T00:00:00.000Z,,,\n"
    'K-2,Kite,Pour,,Todo,,,Mo,"Ann, Bo",,2026-01-13T00:00:00.000Z,,,K-1,"K-1, FAR-9"\n'
    "K-3,Kite,Drop,,Shelved,,,Mo,,,2026-01-13T00:00:00.000Z,,2026-01-14T00:00:00.000Z,,\n",
    "Azure DevOps": "ID,Work Item Type,Title 1,Title 2,Description,Assigned To,State,Tags,Created Date,Closed Date,"
    "Area Path,Effort\n"
    "11,Epic,Dig,,secret,Ann,Closed,earth,1/13/2026 12:00:00 AM,1/14/2026 12:00:00 AM,Kite\\Web,2\n"
    "12,Task,,Pour,,Ann; Bo,New,,1/13/2026 12:00:00 AM,,Kite,\n"
    "13,Task,Drop,,,,Removed,,1/13/2026 12:00:00 AM,,Kite,\n",
    "Redmine": "#,Project,Tracker,Parent task,Status,Subject,Author,Assignee,Category,Estimated time,% Done,Created,"
    "Closed,Related issues,Description\n"
    "1,Kite,Bug,,Closed,Dig,Mo,Ann,earth,2.00,100,01/13/2026 12:00 AM,01/14/2026 12:00 AM,Blocks #2,secret\n"
    '2,Kite,Bug,Bug #1: Dig,New,Pour,Mo,Ann;Bo,,,0,01/13/2026 12:00 AM,01/14/2026 12:00 AM,"Related to #3, Blocked by #1",\n'
    "3,Kite,Bug,,Rejected,Drop,Mo,,,,0,01/13/2026 12:00 AM,,,\n",
    "ClickUp": "Task ID,Task Name,Task Content,Status,Date Created,Date Done,Parent ID,Assignees,Tags,List Name,"
    "Time Estimated\n"
    "8a,Dig,secret,complete,1768262400000,1768348800000,null,[Ann],[earth],Kite,7200000\n"
    '8b,Pour,,to do,1768262400000,,8a,"[Ann, Bo]",[],Kite,\n'
    "8c,Drop,,won't do,1768262400000,,,[],[],Kite,\n",
    "Pivotal Tracker": "Id,Title,Labels,Type,Estimate,Current State,Created at,Accepted at,Requested By,Description,"
    "Owned By,Owned By,Blocker,Task,Comment\n"
    '101,Dig,earth,feature,2,accepted,"Jan 13, 2026","Jan 14, 2026",Mo,secret,Ann,,,secret,secret\n'
    '102,Pour,,feature,,unstarted,"Jan 13, 2026",,Mo,,Ann,Bo,waits for #101,,\n'
    '103,Drop,,bug,,rejected,"Jan 13, 2026",,Mo,,,,,,\n',
}
PARENTS = ("Linear", "Azure DevOps", "Redmine", "ClickUp")
DEPENDENCIES = ("Linear", "Redmine", "Pivotal Tracker")


@pytest.mark.parametrize("tracker", EXPORTS)
def test_an_export(folder, nodes, tracker):
    catalog = folder.read(export=EXPORTS[tracker])
    assert catalog.sources["export.csv"].format == f"{tracker} export"
    tasks = {each["title"]: each for each in nodes(catalog, "Task").values()}
    titles = {id: each["title"] for id, each in nodes(catalog, "Task").items()}
    ties = catalog.wanted().edges[["source", "type", "target"]].astype("str").replace(titles)
    ties = {" ".join(row) for row in ties.to_numpy()}
    assert {each for each in ties if "ASSIGNED_TO" in each} == {
        "Ann ASSIGNED_TO Dig",
        "Ann ASSIGNED_TO Pour",
        "Bo ASSIGNED_TO Pour",
    }
    assert "Dig REQUIRES earth" in ties
    assert ("Pour PART_OF Dig" in ties) == (tracker in PARENTS)
    assert [each for each in ties if "DEPENDS_ON" in each] == ["Pour DEPENDS_ON Dig"] * (
        tracker in DEPENDENCIES
    )
    assert [tasks["Dig"][name] for name in ("status", "created", "done", "estimate")] == [
        "done",
        CREATED,
        DONE,
        2,
    ]
    assert (tasks["Pour"]["status"], tasks["Pour"].get("done")) == ("open", None)
    # In Pivotal, a rejected story goes back to its owner.
    assert tasks["Drop"]["status"] == ("in progress" if tracker == "Pivotal Tracker" else "cancelled")
    assert "secret" not in str(tasks)


def test_a_newer_export_keeps_what_it_no_longer_lists(folder, nodes, edges):
    header, dig, pour, _ = EXPORTS["Linear"].splitlines()
    folder.write("export.csv", f"{header}\n{dig}\n")
    folder.load("export.csv")
    folder.write("export.csv", f"{header}\n{pour}\n")
    catalog = folder.sync()
    assert list(nodes(catalog, "Task")) == ["K-1", "K-2"]
    assert {"Ann ASSIGNED_TO K-1", "K-2 DEPENDS_ON K-1"} <= set(edges(catalog))

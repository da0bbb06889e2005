"""`forget` and the retention period reach the saved tables."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from graphdb_app.config import read_config
from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.catalog.summary import summary
from graphdb_app.sources.merge import mentions
from graphdb_app.sources.merge.names import short_key
from tests.sources.test_history import JIRA

PEOPLE = "id,name,email,team\np1,Ada Quill,ada@example.com,Optics\n"
ZEBULON = "p4,Zebulon Quixote,zq@example.com,Money\n"
NEW_HIRE = "p4,New Hire,new.hire@example.com,Money\n"
TODAY = datetime.now(UTC)


def stored(folder):
    home = saved.home(folder.path)
    texts = [pd.read_parquet(each).to_csv() for each in home.glob("*.parquet")]
    texts += [each.read_text() for each in (home / saved.INDEX, folder.path / "aliases.csv") if each.exists()]
    return "".join(texts).lower()


@pytest.fixture
def company(folder):
    folder.write("people.csv", PEOPLE + ZEBULON)
    folder.write(
        "edges.csv", "source,target,time,Zebulon Quixote says\np1,p4,2026-12-01,a b\np1,p2,2026-12-02,\n"
    )
    folder.write(
        "tasks.csv",
        "id,title,project,assignee,informed,notes,approved_by\n"
        "t6,Zebulon Quixote's plan,Cover for Zebulon Quixote,p1,Ada Quill;Zebulon Quixote,"
        'ask ZQ@example.com.,"Quixote, Zebulon"\n',
    )
    folder.write("other.csv", "source,target\np1,p2\n")
    folder.write("mail.csv", "source,target,body\np1,p3,as zq@example.com said\n")
    pd.DataFrame({"id": ["r"], "name": "Risk", "seen_by": [["Ada Quill", "Zebulon Quixote"]]}).to_parquet(
        folder.path / "risks.parquet"
    )
    folder.write("aliases.csv", "alias,id,why\naq,p1,says Zebulon Quixote\nzeb,ZQ@example.com,\n")
    folder.load(".")
    return folder


def test_no_stored_text_keeps_the_name_or_address_now_or_later(company, nodes, edges):
    before = stored(company)
    catalog = company.open().forgetting("p4")
    assert stored(company) == before
    catalog.save()
    for catalog in (company.open(), company.load(".")):
        assert not [word for word in ("zeb", "quixote", "zq@") if word in stored(company)]
        assert nodes(catalog, "Task")["t6"] == {
            "title": "[forgotten]'s plan",
            "informed": "Ada Quill;[forgotten]",
            "notes": "ask [forgotten].",
        }
        (project,) = nodes(catalog, "Project")
        assert edges(catalog, "PART_OF") == [f"t6 PART_OF {project}"]
    rows = summary(catalog)
    counted = rows[rows["detail"] == "rows of forgotten people"]
    assert counted[["name", "count"]].to_numpy().tolist() == [["edges.csv", 1], ["people.csv", 2]]


def test_only_the_files_that_know_the_person_are_named(company):
    assert company.open().files_naming("p4") == [
        "edges.csv",
        "mail.csv",
        "people.csv",
        "risks.parquet",
        "tasks.csv",
    ]


def test_a_name_that_someone_else_has_stays_in_text(company, nodes):
    company.load(company.write("staff.csv", "id,name\np7,Zebulon Quixote\n")).forgetting("p4").save()
    task = nodes(company.load("."), "Task")["t6"]
    assert (task["title"], task["notes"]) == ("Zebulon Quixote's plan", "ask [forgotten].")
    company.open().forgetting("p7").save()
    assert "zebulon" not in stored(company)


@pytest.mark.parametrize(
    ("name", "text", "result"),
    [
        ("Zoë O'Quill", "by ZOE O’QUILL, today", "by _, today"),
        ("Ada Quill", "a Quill, Ada M. note", "a _ M. note"),
        ("Ada Quill", "Ada M. Quill and ada.quill", "_ and _"),
        ("Ada Quill", "Ada Quillon; Ada; Quill", "Ada Quillon; Ada; Quill"),
        ("Jan van der Berg", "(Jan van der Berg)", "(_)"),
        ("山田 太郎", "山田太郎さんの計画", "_さんの計画"),
    ],
)
def test_a_name_is_found_however_it_is_written(name, text, result):
    assert mentions.replaced(text, lambda _: False, short_key(name).__eq__, "_") == result


@pytest.mark.parametrize("file", ["people.csv", "staff.csv"])
def test_a_new_person_under_a_forgotten_id_loads_without_the_old_ties(company, nodes, edges, file):
    company.open().forgetting("p4").save()
    company.write(file, PEOPLE + NEW_HIRE)
    company.write("chat.csv", "source,target,time\np4,p2,2027-01-01\n")
    for _ in range(2):
        catalog = company.load(".")
        assert nodes(catalog)["p4"]["name"] == "New Hire"
        assert [each for each in edges(catalog) if "p4" in each] == ["p4 INTERACTED p2", "p4 MEMBER_OF Money"]
    assert "zebulon" not in stored(company)
    catalog.forgetting("p4").save()
    assert "p4" not in nodes(company.load("."))


@pytest.mark.parametrize(
    "row", ["p4,Zeb Q,zq@example.com,", "p4,Zebulon Quixote,new@example.com,", "p4,,,Money"]
)
def test_the_same_person_does_not_pass_for_a_new_one(company, nodes, row):
    company.open().forgetting("p4").save()
    assert "p4" not in nodes(company.load(company.write("people.csv", f"{PEOPLE}{row}\n")))


def test_someone_who_was_only_an_id_stays_out_when_a_table_names_them(company, nodes):
    company.open().forgetting("p2").save()
    assert "p2" not in nodes(company.load(company.write("staff.csv", "id,name\np2,Bo Finch\n")))


def test_retention_reaches_unchanged_sources_and_a_longer_period_reads_them_again(folder, nodes):
    folder.write("edges.csv", f"source,target,time\nada,bo,{TODAY:%F}\nada,ancient.one,2015-01-01\n")
    folder.write(
        "tasks.csv",
        "id,title,assignee,status,created\nt1,Ancient,ancient.two,done,2015-01-01\nt3,Open,ada,open,2015-01-01\n",
    )
    row = "{0},OPS-{1},10{1},Task,{2},{0} Hand,id-{0},{3} 9:00 AM,{4} 9:00 AM\n".format
    recent = row("New", 2, "Done", f"{TODAY:%d/%b/%y}", f"{TODAY:%d/%b/%y}")
    folder.write("Jira.csv", JIRA + row("Ancient", 1, "Open", "05/Jan/15", "05/Jan/15"))
    folder.write("Jira (1).csv", JIRA + row("Ancient", 1, "Done", "05/Jan/15", "06/Jan/15") + recent)
    whole = folder.load(".").digest
    for period in (timedelta(365), timedelta(36500), timedelta(365)):
        catalog = folder.open(retention=period).refreshed()
        catalog.save()
        assert ("ancient" in stored(folder)) == (period.days > 365)
    assert set(nodes(catalog, "Task")) == {"t3", "jira:OPS-2"}
    assert folder.sync().digest == whole


def test_a_retention_period_under_thirty_days_is_refused(folder):
    folder.write("graphdb.toml", 'retention = "6m"')
    with pytest.raises(InputError, match="6m is six minutes; six months is 6mo"):
        read_config(folder.path)
    folder.write("graphdb.toml", 'retention = "30d"')
    assert read_config(folder.path).retention == timedelta(30)

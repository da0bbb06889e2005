"""A newer version of a file loses no history, and files that overlap or clash are neither doubled nor fused."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphdb_app.base.tables import Tables, no_edges
from graphdb_app.errors import InputError
from graphdb_app.facts.work import Work
from graphdb_app.graph.core import Graph
from graphdb_app.sources.catalog import saved
from graphdb_app.sources.catalog.summary import summary
from graphdb_app.sources.formats import read_object
from graphdb_app.sources.merge import history
from graphdb_app.sources.options import SourceOptions

JIRA = "Summary,Issue key,Issue id,Issue Type,Status,Assignee,Assignee Id,Created,Updated\n"


def jira(*issues):
    """Each issue is its number, its status and the month of its last update."""
    return JIRA + "".join(
        f"Job {n},OPS-{n},10{n},Task,{status},Ada Quill,id-a,05/Jan/26 9:00 AM,06/{month}/26 9:00 AM\n"
        for n, status, month in issues
    )


def dated(days):
    """A tie for each `MM-DD` of 2026, or whole date."""
    dates = [each if len(each) > 5 else f"2026-{each}" for each in days.split()]
    return "source,target,time\n" + "".join(f"a,b,{each}\n" for each in dates)


def days(catalog):
    times = pd.to_datetime(catalog.wanted().edges["time"].sort_values(), unit="s")
    return " ".join(times.dt.strftime("%Y-%m-%d").str.removeprefix("2026-"))


def said(catalog, what):
    rows = summary(catalog)
    return rows[rows["what"] == what][["count", "detail"]].to_numpy().tolist()


@pytest.fixture
def replaced(folder):
    """Load the first version of a file, and sync after each later one."""

    def replaced(first, *later, name="data.csv", **options):
        folder.write(name, first)
        catalog = folder.load(name, **options)
        for version in later:
            folder.write(name, version)
            catalog = folder.sync()
        return catalog

    return replaced


@pytest.fixture
def statuses(nodes):
    return lambda catalog: [each["status"] for each in nodes(catalog, "Task").values()]


def test_exports_accumulate_until_told_not_to(folder, replaced, statuses):
    first = jira((1, "Done", "Jul"), (2, "Open", "Aug"), (3, "Open", "Sep"))
    catalog = replaced(first, jira((3, "Done", "Oct"), (4, "Open", "Oct"), (5, "Done", "Nov")))
    assert statuses(catalog) == ["done", "unlisted", "done", "open", "done"]
    assert [2, "Task nodes from earlier versions; --no-accumulate drops them"] in said(catalog, "kept")
    assert [1, "tasks that were open, and now have the status unlisted"] in said(catalog, "kept")
    assert folder.load("data.csv").digest == catalog.digest
    assert statuses(folder.load("data.csv", accumulate=False)) == ["done", "open", "done"]


def test_an_unlisted_task_is_neither_open_nor_finished(replaced):
    catalog = replaced(
        jira((1, "Open", "Jul"), (2, "Open", "Jul")), jira((2, "Open", "Jul"), (3, "Done", "Aug"))
    )
    tasks = catalog.wanted().nodes["Task"].assign(label="Task")
    work = Work(Graph.build(tasks, pd.DataFrame({"source": [0], "target": [1]})))
    assert (work.open.tolist(), work.finished.tolist()) == ([False, True, False], [False, False, True])


def test_a_task_that_is_listed_again_or_elsewhere_is_open(folder, replaced, statuses):
    both, one = jira((1, "Open", "Jul"), (2, "Open", "Jul")), jira((2, "Open", "Jul"))
    assert statuses(replaced(both, one, both)) == ["open", "open"]
    assert statuses(replaced(both, one)) == ["unlisted", "open"]
    assert statuses(folder.load(folder.write("a.csv", jira((1, "Open", "Jul"))))) == ["open", "open"]


def test_an_older_export_undoes_no_update(replaced, statuses):
    assert statuses(replaced(jira((1, "Done", "Oct")), jira((1, "Open", "Jul")))) == ["done"]


def test_a_newer_slack_export_keeps_the_older_ties(folder, edges):
    for day, writer, reader, time in (("07-05", "UA", "UB", 1783245600), ("11-05", "UB", "UC", 1793872800)):
        shutil.rmtree(folder.path / "slack", ignore_errors=True)
        folder.write("slack/channels.json", json.dumps([{"id": "C1", "name": "general"}]))
        folder.write(
            "slack/users.json", json.dumps([{"id": each, "name": each} for each in ("UA", "UB", "UC")])
        )
        message = {"type": "message", "user": writer, "text": f"<@{reader}> hi", "ts": f"{time}.000100"}
        folder.write(f"slack/general/2026-{day}.json", json.dumps([message]))
        catalog = folder.sync({"path": "slack"})
    assert edges(catalog, "MENTIONED") == ["slack:UA MENTIONED slack:UB", "slack:UB MENTIONED slack:UC"]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("07-01 08-01 09-01", "09-01 10-01", "07-01 08-01 09-01 10-01"),
        ("07-01 08-01 08-15 09-01", "08-01 09-01 10-01", "07-01 08-01 09-01 10-01"),
        ("07-01 07-10 07-20 07-21", "07-01 07-20 07-21", "07-01 07-20 07-21"),
        ("07-01 07-02 07-03", "07-01 07-02", "07-01 07-02"),
        ("07-01 07-15 08-01", "07-01 08-01", "07-01 08-01"),
        ("07-01 08-01", "2015-01-01 10-01 10-02", "2015-01-01 07-01 08-01 10-01 10-02"),
        ("07-01 08-01", "2015-01-01 10-01", "2015-01-01 07-01 08-01 10-01"),
        ("07-01 08-01 09-01", "07-15 10-05 10-20 11-05", "07-01 07-15 08-01 09-01 10-05 10-20 11-05"),
        (
            "2015-01-01 07-01 08-01 09-01",
            "2015-01-01 08-01 09-01 10-01",
            "2015-01-01 07-01 08-01 09-01 10-01",
        ),
        ("10-01 11-01", "07-01 08-01 2062-01-01", "07-01 08-01 10-01 11-01 2062-01-01"),
    ],
    ids=[
        "rolls",
        "deleted",
        "gap",
        "last-row",
        "two-left",
        "stray",
        "stray-of-two",
        "near-stray",
        "stray-in-both",
        "late-stray",
    ],
)
def test_a_dated_list_replaces_the_period_that_it_covers(replaced, old, new, result):
    assert days(replaced(dated(old), dated(new))) == result


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    log=st.lists(st.integers(0, 40), min_size=1, max_size=30),
    windows=st.lists(st.tuples(st.integers(0, 10), st.integers(1, 15)), min_size=2, max_size=4),
)
def test_windows_that_move_forward_add_up_to_the_log(log, windows):
    tables, seen, start, end = Tables(), set(), 0, 0
    for step, length in windows:
        start += step
        end = max(end, start + length)
        seen.update(range(start, end))
        times = [float(each) for each in log if start <= each < end]
        rows = no_edges().reindex(range(len(times))).assign(source="a", target="b", time=times)
        tables = history.by_period(tables, Tables(edges=rows))
        assert sorted(tables.edges["time"]) == sorted(each for each in log if each in seen)


def test_reading_the_same_file_another_way_leaves_nothing_of_the_first(folder, replaced):
    replaced("source,target,time\na,b,01/07/2026\na,b,02/07/2026\n", date_order="mdy")
    assert days(folder.load("data.csv", date_order="dmy")) == "07-01 07-02"


def test_a_version_without_rows_or_dates_costs_no_history(folder, replaced):
    replaced(dated("07-01"), dated("08-01"))
    assert days(folder.load(folder.write("data.csv", dated("")))) == "07-01 08-01"
    assert len(folder.load(folder.write("data.csv", "source,target\nc,d\n")).wanted().edges) == 3


def test_history_moves_with_its_file_and_outlasts_it(folder, replaced):
    replaced(dated("07-01"), dated("08-01"), name="in/a.csv")
    (folder.path / "in/a.csv").rename(folder.path / "in/b.csv")
    assert days(folder.load("in")) == "07-01 08-01"
    (folder.path / "in/b.csv").unlink()
    folder.write("in/c.csv", dated("09-01"))
    assert days(folder.load("in")) == "07-01 08-01 09-01"


def test_edited_tables_and_frames_mirror_their_source(folder, replaced, nodes):
    tasks = "id,assignee,created\n{}\n".format
    assert list(
        nodes(replaced(tasks("1,a,2026-07-01"), tasks("2,a,2026-08-01"), name="tasks.csv"), "Task")
    ) == ["2"]
    catalog = folder.open().without(["tasks.csv"])
    for day in ("2026-07-01", "2026-08-01"):
        frame = pd.DataFrame({"source": ["a"], "target": "b", "time": day})
        name, (reading, plain) = read_object(frame, "mail", SourceOptions())
        catalog = catalog.with_reading(name, reading, plain, SourceOptions())
    assert days(catalog) == "08-01"


WHOLE = "source,target\nada,bo\nbo,cy\ncy,eve.lark\n"


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        (WHOLE, WHOLE[:-7]),
        (WHOLE, WHOLE[:-14]),
        (WHOLE, WHOLE + "bo,eve.l"),
        (WHOLE.strip(), WHOLE[:-7]),
        ("source,target,weight\na,b,1\nb,c,12\n", "source,target,weight\na,b,1\nb,c,1"),
        ("source,target,weight\na,b,1\nb,c,12\n", "source,target,weight\na,b,1\nb,c,"),
        ("id,name,team\n1,Ada,X\n", "id,name,team\n1,Ada,X\n2,B"),
        (dated("2026-07-01T09:00"), dated("2026-07-01T09:00 2026-07-02").strip()),
    ],
)
def test_a_file_that_stops_in_a_row_is_held_back_every_time(folder, replaced, whole, cut):
    digest = replaced(whole).digest
    folder.write("data.csv", cut)
    for _ in range(2):
        catalog = folder.sync()
        assert catalog.digest == digest
        assert "half-written" in catalog.stale[0].notes[0]
    with pytest.raises(InputError, match="end it with a line break"):
        folder.load("data.csv")
    assert folder.load(folder.write("data.csv", cut + "\n")).digest != digest


@pytest.mark.parametrize(
    "new", [WHOLE.strip(), WHOLE + "bo,fay", WHOLE + "cy,ada", WHOLE[:-13], WHOLE + "Total"]
)
def test_a_file_without_a_final_line_end_loads(replaced, new):
    assert not replaced(WHOLE, new).stale


def test_an_event_with_a_time_of_day_counts_once_across_files(folder, edges):
    shared = "source,target,time\na,timed,2026-11-01T09:13:27\na,dated,2026-11-01\na,undated,\n"
    twice = "a,twice,2026-11-02T10:00:00\n"
    catalog = folder.read(one=shared + twice * 2, two=shared + twice)
    targets = [each.split()[-1] for each in edges(catalog)]
    assert targets == ["dated", "dated", "timed", "twice", "twice", "undated", "undated"]


def test_sheets_that_each_count_from_one_give_separate_tasks(folder, nodes, edges):
    head = "id,title,project,depends_on\n"
    folder.write("a/tasks.csv", head + "1,Align,Apollo,\n2,Clean,Apollo,1\n")
    folder.write("b/tasks.csv", head + "1,Bill,Borealis,2\n2,Tax,Borealis,\n")
    folder.write("c/tasks.csv", head + "9,Other,Ceres,1\n")
    catalog = folder.load(".")
    assert len(nodes(catalog, "Task")) == len(edges(catalog, "PART_OF")) == 5
    assert edges(catalog, "DEPENDS_ON") == [
        "a/tasks.csv#2 DEPENDS_ON a/tasks.csv#1",
        "b/tasks.csv#1 DEPENDS_ON b/tasks.csv#2",
    ]
    assert said(catalog, "skipped") == [[1, "references that fit a Task in each of several tables"]]


def test_sheets_of_one_workbook_give_separate_tasks(folder, edges):
    with pd.ExcelWriter(folder.path / "tasks.xlsx") as book:
        for sheet in ("Apollo", "Ceres"):
            rows = {"id": ["1", "2"], "title": [f"Plan {sheet}", f"Do {sheet}"], "depends_on": [None, "1"]}
            pd.DataFrame(rows).to_excel(book, sheet_name=sheet, index=False)
    assert edges(folder.load("tasks.xlsx")) == ["Apollo#2 DEPENDS_ON Apollo#1", "Ceres#2 DEPENDS_ON Ceres#1"]


def test_without_projects_titles_tell_tasks_apart(folder, nodes):
    catalog = folder.read(
        tasks="id,title\n1,Align\n", more_tasks="id,title\n1,Bill\n", tasks_2="id,title\n1,Align\n"
    )
    assert list(nodes(catalog, "Task")) == ["more_tasks.csv#1", "tasks.csv#1"]


@pytest.mark.parametrize(
    "other",
    [
        "id,title,project\n1,align,Borealis\n",
        "id,title,project\n1,Renamed,Apollo\n",
        "id,due\n1,2026-01-01\n",
    ],
)
def test_one_id_with_the_same_title_or_project_is_one_task(folder, nodes, other):
    catalog = folder.read(tasks="id,title,project\n1,Align,Apollo\n", more_tasks=other)
    assert list(nodes(catalog, "Task")) == ["1"]


def test_files_that_disagree_about_a_person_are_reported_and_the_loser_adds_no_ties(folder, nodes, edges):
    catalog = folder.read(
        people="id,name,team,role\np1,Ada Quill,Money,Director\np2,Bo,Money,\n",
        people_old="id,name,team,role,skills\np1,Ada Quill,Optics,Intern,lasers\np2,Bo,money,Clerk,tax\n",
    )
    assert edges(catalog) == ["p1 MEMBER_OF Money", "p2 HAS_SKILL tax", "p2 MEMBER_OF Money"]
    assert (list(nodes(catalog, "Team")), list(nodes(catalog, "Skill"))) == (["Money"], ["tax"])
    assert nodes(catalog)["p1"] == {"name": "Ada Quill", "team": "Money", "role": "Director"}
    assert said(catalog, "doubt") == [
        [1, "people on whom people.csv and people_old.csv disagree (role, team): people.csv counts"]
    ]


def test_columns_to_keep_add_up(folder, nodes):
    folder.write("people.csv", "id,name,Tea,Desk,Car\n1,Ada,green,7,red\n")
    folder.load("people.csv", keep=["Tea"])
    assert set(nodes(folder.load("people.csv", keep=["Car"]))["1"]) >= {"Tea", "Car"}


def test_ignore_reaches_the_rows_of_earlier_versions(folder, replaced):
    version = "source,target,time,note\na,b,2026-{}-01,private words\n".format
    assert replaced(version("07"), version("08"), keep=["note"]).wanted().edges["note"].count() == 2
    catalog = folder.sync({"path": "data.csv", "ignore": ["Note"]})
    assert days(catalog) == "07-01 08-01"
    assert "note" not in catalog.tables("data.csv").edges


def test_a_released_workspace_keeps_its_columns_and_gains_history(folder, nodes):
    with tarfile.open(Path(__file__).parents[1] / "released" / "workspace-0.1.0.tar.xz") as archive:
        archive.extractall(folder.path, [each for each in archive if "neo4j" not in each.name], filter="tar")
    before = set(nodes(folder.open(), "Task"))
    folder.write("data/Jira.csv", jira((99, "Open", "Dec")))
    for _ in range(2):
        catalog = folder.load("data")
        assert set(nodes(catalog, "Task")) == before | {"jira:OPS-99"}
        assert nodes(catalog)["p1"]["Favourite tea"] == "green"
        assert catalog.wanted().edges["note"].dropna().tolist() == ["lunch"]
        assert "p4" not in nodes(catalog)
    assert json.loads((saved.home(folder.path) / saved.INDEX).read_text())["format"] == saved.FORMAT
    ignoring = folder.sync({"path": "data/people.csv", "ignore": ["Favourite tea"]})
    assert "Favourite tea" not in nodes(ignoring)["p1"]
    assert "Favourite tea" not in nodes(folder.sync())["p1"]

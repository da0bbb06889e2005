"""From plain tables to the wanted graph."""

import json
import math
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphdb_app.errors import InputError
from graphdb_app.sources.options import SourceOptions

COMPANY = {
    "people": "id,name,email,team,role,manager,skills,left\n"
    "p1,Ada Quill,ada@example.com,Quay,Lead,,python;sql,\n"
    "p2,Bo Ek,bo@example.com,quay,Engineer,p1,Python,2024-05-01\n"
    "p3,Cy Tan,,Quay,Engineer,Ada Quill,python,\n",
    "projects": "id,name,lead,members\nh,Harbour,ADA@example.com,p1;p2\n",
    "tasks": "id,title,project,assignee,status,created,estimate,depends_on,skills,processes\n"
    "t1,Survey,Harbour,p2,done,2024-03-01,2.5,,sql,Billing\n"
    "t2,Build,h,Unassigned,open,2024-03-02,,t1;t99,,\n",
    "processes": "id,name,owner\nb,Billing,p3\n",
    "risks": "id,name,owner,probability,impact,threatens\nr,Flood,p1,30%,high,t2;h;b\n",
    "mail": "source,target,type,time\np1,bo@example.com,emailed,10\np1,p2,Emailed,20\n",
}


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def test_the_tables_of_a_company(folder, nodes, edges):
    catalog = folder.read(**COMPANY)
    assert edges(catalog) == sorted(
        [
            *("p1 MEMBER_OF Quay", "p2 MEMBER_OF Quay", "p3 MEMBER_OF Quay", "p2 REPORTS_TO p1"),
            *("p3 REPORTS_TO p1", "p1 HAS_SKILL python", "p1 HAS_SKILL sql", "p2 HAS_SKILL python"),
            *("p3 HAS_SKILL python", "p1 WORKS_ON h", "p2 WORKS_ON h", "t1 PART_OF h", "t2 PART_OF h"),
            *("p2 ASSIGNED_TO t1", "t2 DEPENDS_ON t1", "t1 REQUIRES sql", "t1 AFFECTS b", "p3 OWNS b"),
            *("p1 OWNS r", "r THREATENS t2", "r THREATENS h", "r THREATENS b", *["p1 EMAILED p2"] * 2),
        ]
    )
    assert nodes(catalog)["p2"] == {
        "name": "Bo Ek",
        "email": "bo@example.com",
        "team": "Quay",
        "role": "Engineer",
        "left": utc("2024-05-01"),
    }
    assert nodes(catalog, "Project") == {"h": {"name": "Harbour", "lead": "p1"}}
    assert nodes(catalog, "Risk") == {"r": {"name": "Flood", "probability": 0.3, "impact": "high"}}
    assert nodes(catalog, "Task")["t1"] == {
        "title": "Survey",
        "status": "done",
        "created": utc("2024-03-01"),
        "estimate": 2.5,
    }
    assigned = catalog.wanted().edges.query("type == 'ASSIGNED_TO'").iloc[0]
    assert (assigned["time"], assigned["origin"]) == (utc("2024-03-01").timestamp(), "tasks.csv")
    assert {what: uses.to_dict() for what, uses in catalog.built.doubts.items()} == {
        "placeholders, left out": {"Unassigned": 1},
        "references to issues or tasks that are not loaded, left out": {"t99": 1},
    }


@settings(max_examples=3, suppress_health_check=list(HealthCheck))
@given(random=st.randoms())
def test_the_order_of_rows_and_files_leaves_no_trace(folder, random):
    def shuffled(text):
        header, *rows = text.splitlines()
        return "\n".join([header, *random.sample(rows, len(rows))])

    expected = folder.read(**COMPANY).wanted()
    found = folder.read(
        **{name: shuffled(COMPANY[name]) for name in random.sample(list(COMPANY), 6)}
    ).wanted()
    events = [each.edges.sort_values(list(each.edges), ignore_index=True) for each in (found, expected)]
    pd.testing.assert_frame_equal(*events)
    for label, table in expected.nodes.items():
        pd.testing.assert_frame_equal(found.nodes[label], table)


def test_ids_stay_exactly_their_text(folder, nodes):
    catalog = folder.read(edges="source,target\n007,7\nNA,null\n1e5,100000\na,A\n")
    assert set(nodes(catalog)) == {"007", "7", "NA", "null", "1e5", "100000", "a", "A"}
    assert set(catalog.built.doubts["ids that differ only in letter case, kept apart"].index) == {"a", "A"}


def test_weights(folder, nodes):
    catalog = folder.read(edges="source,target,weight\na,b,\na,c,0\na,d,-2\na,e,inf\na,f,NaN\n")
    weights = catalog.wanted().edges.set_index("target")["weight"]
    assert weights.drop("f").to_dict() == {"b": 1, "d": -2, "e": math.inf}
    assert math.isnan(weights["f"])
    assert "c" in nodes(catalog)


def test_the_tables_beside_an_edge_list(folder, nodes):
    catalog = folder.read(
        {"label": "Paper"},
        edges="source,target\n1,2\n",
        nodes="id,year,_key\n1,2019,x\n",
        labels="node,label\n1,0\n2,1\n2,0\n3,1\n",
        features="node,feature,value\n1,b,2\n1,a,0.5\n",
        split="node,split\n2,test\n",
    )
    assert nodes(catalog, "Paper") == {
        "1": {
            "class": "0",
            "year": 2019,
            "key": "x",
            "feature_names": ["a", "b"],
            "feature_values": [0.5, 2],
        },
        "2": {"class": ["0", "1"], "split": "test"},
        "3": {"class": "1"},
    }


def test_an_hr_export(folder, nodes, edges):
    catalog = folder.read(
        export="Employee_Name;Employee ID;Department;Job Title;Manager ID;ManagerName;Salary;DOB;FTE\n"
        "Quill, Ada  M;0010;Quay;Chief;1;Board of Directors;9;1/2/80;1\n"
        "Ek, Bo;0011;Quay;Engineer;2;Ada Quill;8;1/2/81;0,8\n"
        "Vacant;0012;Quay;Engineer;2;Ada Quill;;;1\n"
        "Tan, Cy;0013;NA;Engineer;3;NULL;7;1/2/82;1\n"
    )
    assert edges(catalog, "REPORTS_TO") == ["0011 REPORTS_TO 0010"]
    assert set(nodes(catalog)) == {"0010", "0011", "0013"}
    assert nodes(catalog)["0011"] == {"name": "Ek, Bo", "team": "Quay", "role": "Engineer", "FTE": 0.8}
    assert nodes(catalog)["0013"]["team"] == "NA"
    assert catalog.sources["export.csv"].left_out == ("Salary", "DOB")


def test_references_that_are_sloppy_ambiguous_or_outside(folder, nodes, edges):
    catalog = folder.read(
        people="id,name,manager\n007,Sam Lee,\n8,Sam Lee,7\nNA,Di Ng,Sam Lee\n9,Ed Oz,NA\n"
        "10,Flo Yu,10\n11,Gus,Ida Outside\n",
        projects='id,members\nh,"Di Ng, Ed Oz"\n',
    )
    assert edges(catalog) == [
        "11 REPORTS_TO Ida Outside",
        "8 REPORTS_TO 007",
        "9 REPORTS_TO NA",
        "9 WORKS_ON h",
        "NA WORKS_ON h",
    ]
    assert sorted(each.index[0] for each in catalog.built.doubts.values()) == ["Ida Outside", "Sam Lee"]


def test_a_mail_log(folder, edges):
    catalog = folder.read(
        log='From,To,Date\nAda <ada@example.com>,"bo@example.com, cy@example.com",2024-03-01\n'
        "noreply@example.com,bo@example.com,2024-03-02\nADA@example.com,bo@example.com,2024-03-03\n",
        people="id,email\np1,ada@example.com\n",
    )
    assert edges(catalog) == [*["p1 INTERACTED bo@example.com"] * 2, "p1 INTERACTED cy@example.com"]


def test_facts_count_once_and_events_add_up(folder, edges):
    catalog = folder.read(
        people="id,team\na,Quay\na,Quay\na,Ops\n",
        staff="id,team,role\na,Quay,Lead\n",
        one="source,target\na,b\na,b\n",
        two="source,target\na,b\n",
    )
    assert edges(catalog) == [*["a INTERACTED b"] * 3, "a MEMBER_OF Ops", "a MEMBER_OF Quay"]


def test_a_property_of_two_types_becomes_text(folder, nodes):
    catalog = folder.read(people="id,level\na,3\nc,\n", staff="id,level\nb,senior\n")
    assert nodes(catalog) == {"a": {"level": "3"}, "b": {"level": "senior"}, "c": {}}


def test_a_mapping(folder, nodes, edges):
    options = {
        "table": "people",
        "columns": {"id": "Badge", "manager": "Chef", "pay": "Salary", "Bonus": "Bonus"},
        "ignore": ["Note"],
        "links": {"Mentor": {"type": "mentors", "reverse": True}},
    }
    catalog = folder.read(options, x="Badge,id,Chef,Mentor,Note,Salary,Bonus\n1,x,,,n,5,1\n2,y,1,1,n,6,2\n")
    assert edges(catalog) == ["1 MENTORS 2", "2 REPORTS_TO 1"]
    assert nodes(catalog)["1"] == {"pay": 5, "Bonus": 1}
    with pytest.raises(InputError, match=r"'Badeg'.*Nearest: 'Badge'"):
        folder.read({"table": "people", "columns": {"id": "Badeg"}}, x="Badge,a\n1,2\n")


def test_a_workbook(folder, nodes, edges):
    book = openpyxl.Workbook()
    sheets = {
        "Staff": [["Our people"], [], ["ID", "Team"], [7, "Quay"], [8]],
        "Sheet2": [["Task ID", "Assigned to", "Due date"], ["t1", 7, datetime(2024, 2, 1)]],
        "Notes": [["Shopping"], ["milk"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Staff"].merge_cells("B4:B5")
    book.save(folder.path / "plan.xlsx")
    catalog = folder.open().with_paths(["plan.xlsx"])
    assert edges(catalog) == ["7 ASSIGNED_TO t1", "7 MEMBER_OF Quay", "8 MEMBER_OF Quay"]
    assert nodes(catalog, "Task") == {"t1": {"due": utc("2024-02-01")}}
    assert catalog.outcomes[0].skipped == {"unrecognised sheets": 1}
    assert set(folder.load("plan.xlsx", sheet="Staff").wanted().nodes) == {"Person", "Team"}


def test_parquet_and_json_lines(folder, nodes, edges):
    rows = [
        {"id": 1, "manager": None, "skills": ["a", "b"], "tags": ["x"], "left": "2024-03-01T10:00:00Z"},
        {"id": 2, "manager": 1, "skills": [], "tags": None, "left": None},
    ]
    folder.write("people.jsonl", "\n".join(map(json.dumps, rows)))
    frame = pd.DataFrame(rows)
    frame.assign(left=pd.to_datetime(frame["left"])).to_parquet(folder.path / "people.parquet")
    for name in ("people.jsonl", "people.parquet"):
        catalog = folder.open().with_paths([name], SourceOptions(keep=["tags"]))
        assert nodes(catalog) == {
            "1": {"tags": ["x"], "left": utc("2024-03-01 10:00")},
            "2": {"employment": "active"},
        }
        assert edges(catalog) == ["1 HAS_SKILL a", "1 HAS_SKILL b", "2 REPORTS_TO 1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "edges.csv",
            "source,target,weight,time\na,,1,1\na,b,x,soon\n",
            r"(?s)row 3.*'weight'.*row 3.*'time'.*row 2",
        ),
        ("edges.csv", "source,target\n" + "é" * 2_001 + ",b\n", "row 2, column 'source'.*too long"),
        ("edges.csv", "source,target,type\na,b,suggested\n", "row 2.*own results"),
        ("edges.csv", "source;target;weight\na;b;1.200\n", "row 2.*--decimal"),
        ("people.csv", "id,name\n1,Ada\n1,Bo\n", "row 3, column 'id'.*another name"),
        ("people.csv", "name,manager\nSam,Ada\nSam,Bo\n", "row 3.*Add an id"),
        ("tasks.csv", "title,status\na,b\n", "no id column"),
        ("tasks.csv", "id,due\n1,soon\n", "row 2.*not a date"),
        ("tasks.csv", "id\n1.21143E+15\n", "row 2.*long id"),
        ("invoices.csv", "id,amount\n1,2\n", "--table"),
        (
            "nodes.jsonl",
            '{"id": 1}\n{"id": 2, "x": [1, "a"]}',
            "row 2, column 'x'.*only text or only numbers",
        ),
        ("nodes.jsonl", '{"id": 1, "x": [1, null]}', "row 1, column 'x'"),
        ("nodes.jsonl", '{"id": 1, "x": [99999999999999999999]}', "row 1, column 'x'.*too large"),
        ("nodes.jsonl", '{"id": 1, "a\\u0000": 1}', "NUL"),
        ("people.jsonl", '{"id": "\\ud800"}', "Unicode"),
        ("people.jsonl", '{"id": 1}\n{"id":', "line 2: not JSON"),
        ("people.parquet", "id\n1\n", "cannot be read as Parquet"),
        ("people.xlsx", "id\n1\n", "cannot be read as a workbook"),
    ],
    ids=range(18),
)
def test_bad_input_is_refused_with_its_place(folder, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        folder.open().with_paths([folder.write(name, content)])
    assert name in str(error.value)


def test_a_workbooks_name_does_not_make_people_of_its_other_sheets(folder, nodes):
    with pd.ExcelWriter(folder.path / "people.xlsx") as book:
        pd.DataFrame({"Exported in March": ["by HR"]}).to_excel(book, sheet_name="Read me", index=False)
        pd.DataFrame({"id": ["a"]}).to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"Name": ["Lisbon"]}).to_excel(book, sheet_name="Offices", index=False)
    assert nodes(folder.load("people.xlsx")) == {"a": {}}

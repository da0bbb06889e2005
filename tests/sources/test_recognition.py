"""Contents decide what a table is and which column is which; the summary, warnings and drafts say so."""

import tomllib

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog.summary import summary
from graphdb_app.sources.formats import read_object
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.tables.draft import draft

PLAN = "ID,Title,Assignee,Status,Due Date,Depends On\nA,Dig,Ann Ash,done,2026-02-13,\nB,Pour,Bo Ek,open,2026-03-27,A\n"
PLANNED = ["Ann Ash ASSIGNED_TO A", "B DEPENDS_ON A", "Bo Ek ASSIGNED_TO B"]


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def notes(catalog):
    return "\n".join(note for outcome in catalog.outcomes for note in outcome.notes)


def pasted(folder, text):
    """The catalog that the entries of a warning or a draft give."""
    return folder.open(*tomllib.loads(text[text.index("[[source]]") :])["source"]).with_paths([])


@pytest.mark.parametrize("name", ["project-plan", "projects", "people", "risks of the project", "export"])
def test_columns_outrank_the_files_name(folder, edges, name):
    assert edges(folder.read(**{name: PLAN})) == PLANNED


@pytest.mark.parametrize(
    ("name", "content", "label"),
    [
        ("projects", "id,name,owner,status,start,due\nh,Harbour,ann,open,2026-01-05,2026-02-05\n", "Project"),
        ("risks", "ID,Title,Assigned to,Due date\nr,Flood,ann,2026-02-05\n", "Risk"),
        ("processes", "id,name,Team,Manager\nb,Pay Invoices,Ops,Ann Ash\n", "Process"),
        ("tasks", "id,name,Team,Manager,Email\nt,Dig a hole,Ops,Ann Ash,a@example.com\n", "Task"),
        ("tasks", "Employee ID,Name,Job Title,Reports to\n1,Ann Ash,Chief,\n", "Person"),
        ("export", "Name,Email,Project,Status,Manager\nAnn Ash,a@example.com,H,Active,Bo Ek\n", "Person"),
    ],
)
def test_columns_that_any_table_may_have_do_not_make_tasks(folder, name, content, label):
    assert list(folder.read(**{name: content}).tables(f"{name}.csv").nodes) == [label]


@pytest.mark.parametrize(
    ("name", "content", "both"),
    [
        ("projects", "id,name,assignee\n1,Dig,ann\n", "projects .* or of tasks"),
        ("export", "id,name,parent\nx1,Ann Ash,\nx2,Bo Ek,x1\n", "people .* or of tasks"),
    ],
)
def test_two_plausible_readings_are_both_named(folder, name, content, both):
    with pytest.raises(InputError, match=both):
        folder.read(**{name: content})


def test_invoices_and_our_own_answers_are_no_tasks(folder):
    with pytest.raises(InputError, match="not a table"):
        folder.read(x="Invoice No,Name,Due date\n17,Acme,2026-01-05\n")
    with pytest.raises(InputError, match="not a table"):
        folder.read(plan="project,kind,id,name,hours,people,processes,reason\nh,path,t1,Dig,3,Ann,,why\n")
    with pytest.raises(InputError, match="not a table"):
        folder.read(out="task,person,rank,score,reason,name,load,title\nt1,p1,1,0.5,why,Ann Ash,2,Dig\n")


def test_a_plan_as_planning_tools_write_it(folder, nodes, edges):
    catalog = folder.read(
        plan="#,Task Name,% Complete,Predecessors,Resourcing,Start,End Date,Work\n"
        ",Phase 1,,,,,,\n"
        "1,Dig,100%,,Ann,Mon 1/5/26,Fri 2/13/26,1d 4h\n"
        '2,Pour,40%,1,"Ann[50%], Bo",46069,ongoing,2:30\n'
        '3,Cure,0%,"2fs, 1SS+2 days",NA,,,3\n'
    )
    assert edges(catalog) == [
        *("2 DEPENDS_ON 1", "3 DEPENDS_ON 1", "3 DEPENDS_ON 2"),
        *("Ann ASSIGNED_TO 1", "Ann ASSIGNED_TO 2", "Bo ASSIGNED_TO 2"),
    ]
    tasks = nodes(catalog, "Task")
    assert [(each["status"], each["estimate"]) for each in tasks.values()] == [
        ("done", 12),
        ("in progress", 2.5),
        ("open", 3),
    ]
    assert (tasks["1"]["due"], tasks["2"]["start"]) == (utc("2026-02-13"), utc("2026-02-16"))
    assert catalog.wanted().edges.query("lag == 16")["link"].tolist() == ["start-start"]


def test_tasks_without_ids_go_by_their_titles(folder, edges):
    catalog = folder.read(
        todo="Task name,Owner,Due,Predecessors\nDig,Ann,2026-01-05,\nDig,Bo,2026-01-05,\n"
        "Check,Ann,2026-01-06,1\nCheck,Ann,2026-02-06,2\n"
    )
    assert edges(catalog, "DEPENDS_ON") == ["Check (2) DEPENDS_ON Dig", "Check DEPENDS_ON Dig"]
    assert len(edges(catalog, "ASSIGNED_TO")) == 4


def test_a_comma_between_a_surname_and_a_first_name_makes_no_second_person(folder, nodes):
    catalog = folder.read(
        tasks='id,assignee\n1,"Ash, Ann"\n2,"Cy Tan, Di Ng"\n3,"Ed Oz, Jr."\n4,Cy Tan & Flo Yu\n'
    )
    assert set(nodes(catalog)) == {"Ash, Ann", "Cy Tan", "Di Ng", "Ed Oz, Jr.", "Flo Yu"}


def test_dropped_work_in_a_sheet_is_cancelled(folder, nodes):
    catalog = folder.read(
        tasks="id,status,resolution\n1,Not planned,\n2,Closed,Duplicate\n3,Closed,Fixed\n4,Erledigt,\n5,Backlog,\n"
    )
    assert [(each["status"], each.get("state")) for each in nodes(catalog, "Task").values()] == [
        ("cancelled", "Not planned"),
        ("cancelled", "Closed"),
        ("Closed", None),
        ("done", "Erledigt"),
        ("Backlog", None),
    ]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("Issue number,Title,Status,Assignee\n7,Dig,closed,ann\n8,Dig,open,bo\n", ["7", "8"]),
        ("EEID,Full Name,Job Title\nE1,Ann Ash,Clerk\nE2,Ann Ash,Chief\n", ["E1", "E2"]),
        ("Tunnus,Name,Job Title\nE1,Ann Ash,Clerk\nE2,Bo Ek,Chief\n", ["E1", "E2"]),
        ("#,Name,Job Title,Team\n1,Ann Ash,Clerk,A\n2,Bo Ek,Chief,A\n", ["Ann Ash", "Bo Ek"]),
        ("National ID,Name,Job Title,Team\n71,Ann Ash,Clerk,A\n72,Bo Ek,Chief,A\n", ["Ann Ash", "Bo Ek"]),
        ("Name,Job Title,Team,Desk no\nAnn Ash,Clerk,A,11\nBo Ek,Chief,A,12\n", ["Ann Ash", "Bo Ek"]),
        ("#,Task,Assignee\n1,Dig,ann\n2,Pour,bo\n", ["Dig", "Pour"]),
    ],
)
def test_which_column_is_the_id(folder, content, ids):
    (table,) = folder.read(export=content).tables("export.csv").nodes.values()
    assert table["id"].tolist() == ids


@pytest.mark.parametrize(
    "content",
    [
        "name,positionName,id,parentId\nAnn Ash,Chief,1,\nBo Ek,Clerk,2,1\nCy Tan,Clerk,3,1\n",
        '"EmployeeId","FirstName","LastName","ReportsTo"\n1,"Ann","Ash",NA\n2,"Bo","Ek",1\n3,"Cy","Tan",1\n',
        "id,name,mgr\n1,Ann Ash,0\n2,Bo Ek,1.0\n3,Cy Tan,1.0\n",
        "id,Position No,Name,Reports To Position\n1,70,Ann Ash,\n2,71,Bo Ek,70\n3,72,Cy Tan,70\n",
        "PERS_NR;VORNAME;NAME;VORGESETZTER;GEHALT\n1;Ann;Ash;;9\n2;Bo;Ek;1;8\n3;Cy;Tan;Ann Ash;7\n",
        "Matricule;Nom;Prénom;Responsable;Salaire\n1;Ash;Ann;;9\n2;Ek;Bo;1;8\n3;Tan;Cy;1;7\n",
        "ID empleado,Nombre,Apellidos,Jefe,Sueldo\n1,Ann,Ash,,9\n2,Bo,Ek,1,8\n3,Cy,Tan,1,7\n",
        "Matrícula,Nome,Gestor,Salário\n1,Ann Ash,,9\n2,Bo Ek,1,8\n3,Cy Tan,1,7\n",
        "1,Ann Ash,,9\n2,Bo Ek,1,8\n3,Cy Tan,1,7\n",
    ],
    ids=range(9),
)
def test_staff_lists(folder, nodes, edges, content):
    catalog = folder.read(staff=content)
    assert edges(catalog) == ["2 REPORTS_TO 1", "3 REPORTS_TO 1"]
    assert [each["name"] for each in nodes(catalog).values()] == ["Ann Ash", "Bo Ek", "Cy Tan"]
    assert not {7, 8, 9} & {value for each in nodes(catalog).values() for value in each.values()}


@pytest.mark.parametrize(
    "header",
    [
        "Nr;Aufgabe;Verantwortlich;Status;Fällig am;Vorgänger",
        "ID;Tâche;Responsable;Statut;Échéance;Prédécesseurs",
        "TareaID;Nombre de tarea;Asignado a;EstadoTarea;Fecha límite;Predecesoras",
        "ID;Tarefa;Responsável;Situação;Prazo;Depende de",
    ],
)
def test_task_sheets_in_other_languages(folder, nodes, edges, header):
    catalog = folder.read(x=f"{header}\n1;Dig;Ann;Concluído;05.01.2026;\n2;Pour;Bo;Offen;06.01.2026;1\n")
    assert edges(catalog) == ["2 DEPENDS_ON 1", "Ann ASSIGNED_TO 1", "Bo ASSIGNED_TO 2"]
    assert nodes(catalog, "Task")["1"] == {
        "title": "Dig",
        "status": "done",
        "state": "Concluído",
        "due": utc("2026-01-05"),
    }


def test_a_header_over_several_rows(folder, nodes, edges):
    rows = [
        ["Task", "Owner", "Dates", None, "May"],
        [None, None, "Start", "Due", "Mo"],
        ["Dig", "Ann", "2026-01-05", "2026-01-09"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2", "C1:D1"):
        book.active.merge_cells(cells)
    book.save(folder.path / "a.xlsx")
    folder.write("b.csv", "\n".join(",".join(cell or "" for cell in row) for row in rows) + "\n")
    for name in ("a.xlsx", "b.csv"):
        catalog = folder.open().with_paths([name])
        assert nodes(catalog, "Task") == {"Dig": {"start": utc("2026-01-05"), "due": utc("2026-01-09")}}
        assert edges(catalog) == ["Ann ASSIGNED_TO Dig"]


@pytest.mark.parametrize(
    "content",
    [
        "1,2,5\n2,3,-1\n3,1,5\n",
        "1,2,5,1710428700\n2,3,-1,1710428701\n3,1,5,1710428702\n",
        "Id1,Id2,weight\n1,2,5\n2,3,-1\n3,1,5\n",
        "user_a,user_b,rating\n1,2,5\n2,3,-1\n3,1,5\n",
        ",1,2,3\n1,0,5,0\n2,0,0,-1\n3,5,0,0\n",
        "0,5,0\n0,0,-1\n5,0,0\n",
        "3,2,1,Name\n0,5,0,1\n-1,0,0,2\n0,0,5,3\n",
        ",1,2,3,Total\n1,0,5,0,5\n2,0,0,-1,-1\n3,5,0,0,5\nTotal,5,5,-1,9\n",
    ],
    ids=range(8),
)
def test_one_graph_written_in_many_ways(folder, content):
    found = folder.read(x=content).wanted().edges[["source", "target", "weight"]]
    assert sorted(found.to_numpy().tolist()) == [["1", "2", 5], ["2", "3", -1], ["3", "1", 5]]


def test_a_frames_numbered_columns_are_no_row():
    options = SourceOptions(table="edges")
    reading, _ = read_object(pd.DataFrame([[1, 2], [2, 3]]), None, options)[1]
    assert reading.tables.edges["source"].tolist() == ["1", "2"]


def test_years_over_numbers_are_a_header(folder, nodes):
    assert list(nodes(folder.read(people="name,2024,2025\nAnn Ash,3,4\nBo Ek,5,6\n"))) == ["Ann Ash", "Bo Ek"]


def test_the_ends_of_a_network_under_any_headers(folder, edges):
    assert edges(folder.read(advice="Kuka,Kenelle\na,b\nKuka,Kenelle\nb,a\n")) == [
        "a INTERACTED b",
        "b INTERACTED a",
    ]


def test_a_mapping_by_first_cells_loses_no_row(folder, edges):
    catalog = folder.read({"table": "edges", "columns": {"source": "1", "target": "2"}}, x="1,2\n2,3\n")
    assert edges(catalog) == ["1 INTERACTED 2", "2 INTERACTED 3"]


@settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(["", "0", "1", "3", "x"]), min_size=16, max_size=16), st.permutations(range(4))
)
def test_a_matrix_gives_a_tie_for_each_cell(folder, nodes, cells, order):
    names = ["Ann Ash", "Bo Ek", "Cy Tan", "Di Ng"]
    rows = [[names[i], "Ops", *cells[4 * i : 4 * i + 4]] for i in order]
    catalog = folder.read(staff="\n".join(map(",".join, [["Name", "Team", *names], *rows])))
    expected = [
        [names[at // 4], names[at % 4], 3 if cell == "3" else 1]
        for at, cell in enumerate(cells)
        if cell not in ("", "0") and at // 4 != at % 4
    ]
    assert sorted(catalog.wanted().edges[["source", "target", "weight"]].to_numpy().tolist()) == expected
    assert list(nodes(catalog)) == names


def test_a_forms_grid_meets_the_staff_list(folder):
    asked = ",".join(f"Whom do you ask? [{name}]" for name in ("Ann Ash", "Bo Ek", "Cy Tan"))
    catalog = folder.read(
        people="id,name\na,Ann Ash\nb,Bo Ek\nc,Cy Tan\n",
        survey=f"Timestamp,Your name,{asked}\n2026-01-05,ann ash,,Often,Never\n2026-01-06,Bo Ek,Rarely,,Daily\n",
    )
    found = catalog.wanted().edges[["source", "target", "weight"]]
    assert sorted(found.to_numpy().tolist()) == [["a", "b", 3], ["b", "a", 1], ["b", "c", 4]]


def test_a_bad_cell_of_a_matrix_is_named(folder):
    with pytest.raises(InputError, match="row 3, column 'c': 'maybe'"):
        folder.read(x=",a,b,c\na,0,1,1\nb,1,0,maybe\nc,1,1,0\n")


def test_the_summary_shows_its_reading(folder):
    rows = summary(folder.read(x="Task ID,Owner,Due,Colour,State\nt,ann,2026-01-05,red,Valmis\n")).set_index(
        "what"
    )["detail"]
    assert rows["columns"] == "Task ID as id, Owner as assignee, due, State as status"
    assert rows["doubt"].endswith("counts as open unless it has a done date: Valmis")
    assert rows["unused"] == "stored as they are: Colour"


def test_a_warning_has_the_mapping_to_paste(folder, nodes, edges):
    catalog = folder.read(tasks="id,Tekijä,Luotu\nt1,Ann Ash,2026-01-05\nt2,Ann Ash,2026-01-06\n")
    assert "no column says who has each task" in notes(catalog)
    mapped = pasted(folder, notes(catalog))
    assert (len(edges(mapped, "ASSIGNED_TO")), notes(mapped)) == (2, "")
    assert nodes(mapped, "Task")["t1"] == {"created": utc("2026-01-05")}

    catalog = folder.read(people="id,name,Esimies,floor no\n1,Ann Ash,,1\n2,Bo Ek,1,1\n3,Cy Tan,1,2\n")
    assert (edges(catalog), "floor" in notes(catalog)) == ([], False)
    assert edges(pasted(folder, notes(catalog))) == ["2 REPORTS_TO 1", "3 REPORTS_TO 1"]


@pytest.mark.parametrize(
    "content",
    [
        PLAN,
        "Id1,Id2,weight\n1,2,5\n2,3,1\n",
        "1,2\n2,3\n3,1\n",
        "name,positionName,id,parentId,Salary\nAnn Ash,Chief,1,,5\nBo Ek,Clerk,2,1,4\n",
        "Task name,Owner 1,Owner 2,End\nDig,Ann,Bo,2026-01-05\nPour,Bo,,ongoing\n",
        "Name,a,b,c\na,0,1,0\nb,1,0,1\nc,1,0,0\n",
    ],
    ids=range(6),
)
def test_a_draft_loads_what_loading_would(folder, edges, content):
    direct = folder.read(x=content)
    drafted = pasted(folder, draft(folder.path, [SourceOptions(path="x.csv")], []))
    assert edges(drafted) == edges(direct) != []
    for label, table in direct.wanted().nodes.items():
        pd.testing.assert_frame_equal(drafted.wanted().nodes[label], table)


def test_a_draft_proposes_only_what_the_values_support(folder):
    folder.write("a.csv", "Kuka,Kenelle,n\nann,bo,1\nbo,cy,2\ncy,ann,1\nann,cy,1\n")
    folder.write("b.csv", "invoice,amount,paid\n17,20.5,yes\n18,9.5,no\n")
    ties, invoices = (draft(folder.path, [SourceOptions(path=name)], []) for name in ("a.csv", "b.csv"))
    assert 'source = "Kuka", target = "Kenelle"' in ties
    assert "source =" not in invoices
    assert '"amount" (numbers)' in invoices


@pytest.mark.parametrize(
    ("name", "content", "seems"),
    [
        (
            "a.json",
            '[{"body": "", "number": 1, "title": "Dig"}]',
            "output of `gh`.*Add url,state,author,assignees",
        ),
        ("a.mpp", "x", "Microsoft Project.*XML"),
        ("a.xls", "<html><table>", "web page"),
        ("a.csv", "%PDF-1.7\n\0", "PDF"),
        ("a.csv", '[\n{"id": 1}\n]', "JSON"),
        ("a.bin", "x", "not a table"),
    ],
)
def test_an_unreadable_file_is_told_what_it_seems_to_be(folder, name, content, seems):
    with pytest.raises(InputError, match=f"{seems}.*Read are: tables"):
        folder.open().with_paths([folder.write(name, content)])

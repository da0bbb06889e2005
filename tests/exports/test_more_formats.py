"""Trello, GML and Pajek; Jira in other languages; and what spreadsheets and planning tools do to times."""

import json

import networkx as nx
import pytest

from graphdb_app.errors import InputError
from tests.exports.helpers import each, events, nodes, pairs, read, stored_text, utc, write


def test_a_trello_board(tmp_path):
    dig, pour, drop = (f"65f30000{n:016}" for n in range(3))
    board = {
        "id": "b",
        "name": "Kite",
        "lists": [{"id": "todo", "name": "To Do"}, {"id": "done", "name": "Done in March ✅"}],
        "members": [{"id": "a", "fullName": "Ann Ash", "username": "ann"}, {"id": "b", "username": "bo"}],
        "cards": [
            {"id": dig, "shortLink": "D1", "idList": "done", "idMembers": ["a"], "desc": "secret"},
            {
                "id": pour,
                "idList": "todo",
                "idMembers": ["a", "b"],
                "labels": [{"name": "earth"}, {"name": ""}],
            },
            {"id": drop, "shortLink": "D3", "idList": "todo", "closed": True},
        ],
        "checklists": [
            {
                "id": "1",
                "idCard": pour,
                "name": "Blocked by",
                "checkItems": [{"name": "https://trello.com/c/D1"}],
            },
            {
                "id": "2",
                "idCard": pour,
                "name": "Steps",
                "checkItems": [{"name": "https://trello.com/c/D3/x"}],
            },
        ],
        "actions": [
            {
                "id": "1",
                "type": "updateCard",
                "date": "2024-03-20T00:00:00Z",
                "data": {"card": {"id": dig}, "listAfter": {}},
            },
            {"id": "2", "type": "commentCard", "date": "2024-03-19T00:00:00Z", "idMemberCreator": "b"}
            | {"data": {"card": {"id": dig}, "text": "@ann secret"}},
        ],
    }
    reading = read(write(tmp_path / "kite.json", json.dumps(board)), "trello")
    tasks = list(nodes(reading, "Task").values())
    assert [task["status"] for task in tasks] == ["done", "open", "cancelled"]
    assert (tasks[0]["created"], tasks[0]["done"]) == (utc("2024-03-14 13:47:44"), utc("2024-03-20"))
    assert pairs(reading, "ASSIGNED_TO") == each(f"a>{dig} a>{pour} b>{pour}")
    assert pairs(reading, "DEPENDS_ON") + pairs(reading, "PART_OF", "Task") == each(
        f"{pour}>{dig} {drop}>{pour}"
    )
    assert pairs(reading, "MENTIONED") + pairs(reading, "REQUIRES") == each(f"b>a {pour}>earth")
    assert "secret" not in stored_text(reading)


@pytest.mark.parametrize(("format", "name"), [("gml", "a.gml"), ("pajek", "a.net")])
def test_what_networkx_writes_loads_as_that_graph(tmp_path, format, name):
    graph = nx.relabel_nodes(nx.gnm_random_graph(12, 20, seed=1, directed=True), "Zoë {}".format)
    nx.set_edge_attributes(graph, {edge: at + 0.5 for at, edge in enumerate(graph.edges)}, "weight")
    getattr(nx, f"write_{format}")(graph, tmp_path / name)
    reading = read(tmp_path / name, format)
    assert set(nodes(reading, "Person")) == set(graph)
    found = events(reading, "INTERACTED")[["source", "target", "weight"]]
    assert sorted(found.itertuples(index=False, name=None)) == sorted(graph.edges(data="weight"))


def test_gml_with_repeated_edges_and_labels(tmp_path):
    text = """Creator "x" graph [ directed 0
        node [ id 1 label "Sam" club "a" graphics [ x 1 ] ] node [ id 2 label "Sam" ]
        edge [ source 2 target 1 value 3 ] edge [ source 2 target 1 ] ]"""
    reading = read(write(tmp_path / "a.gml", text), "gml")
    assert nodes(reading, "Person")["1"]["club"] == "a"
    assert (pairs(reading, "INTERACTED"), events(reading, "INTERACTED")["weight"].tolist()) == (
        {"2>1": 2},
        [3, 1],
    )
    with pytest.raises(InputError, match="not a readable GML"):
        read(write(tmp_path / "a.gml", text[:-9]), "gml")


def test_pajeks_lists_matrices_and_relations(tmp_path):
    text = '% x\n*Vertices 3\n*Arcslist :1 "advice"\n1 2 3\n*Matrix :2 "trust"\n0 0 0\n0 0 1\n0 0 0\n*Edges\n3 1\n'
    reading = read(write(tmp_path / "a.net", text), "pajek")
    assert [pairs(reading, type) for type in ("ADVICE", "TRUST", "INTERACTED")] == [
        each("1>2 1>3"),
        each("2>3"),
        each("3>1"),
    ]
    with pytest.raises(InputError, match=r"line 11.*from 1 to 3"):
        read(write(tmp_path / "a.net", text + "1 4\n"), "pajek")


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (
            "Summary,Issue key,Status,Resolution,Assignee,Assignee Id,Created,Sprint,Outward issue link (Blocks)",
            "Closed,Fixed,Won't Fix,Oct",
        ),
        (
            "Zusammenfassung,Vorgangsschlüssel,Status,Lösung,Zugewiesene Person,ID der zugewiesenen Person,Erstellt,"
            "Sprint,Ausgehende Vorgangsverknüpfung (Blocks)",
            "Fertig,Erledigt,Wird nicht behoben,Okt",
        ),
        (
            "Résumé,Clé de ticket,État,Résolution,Responsable,ID du responsable,Création,Sprint,"
            "Lien de ticket sortant (Blocks)",
            "Terminé(e),Terminé,Doublon,oct.",
        ),
        (
            "Resumen,Clave de incidencia,Estado,Resolución,Persona asignada,ID de la persona asignada,Creada,Sprint,"
            "Enlace de incidencias saliente (Blocks)",
            "Finalizada,Listo,No se hará,oct",
        ),
        (
            "Resumo,Chave da item,Status,Resolução,Responsável,ID do responsável,Criado,Sprint,"
            "Link externo de item (Blocks)",
            "Concluído,Feito,Duplicado,out",
        ),
    ],
    ids=["en", "de", "fr", "es", "pt"],
)
def test_jira_in_five_languages(tmp_path, header, words):
    closed, fixed, dropped, month = words.split(",")
    rows = [
        f"A,K-1,{closed},{fixed},Ann,a1,02/{month}/26 9:00 AM,Sprint 1,L-1",
        f"B,L-1,{closed},{dropped},Bo,b1,02/{month}/26 9:00 AM,Sprint 1,",
    ]
    reading = read(write(tmp_path / "Jira.csv", "\n".join([header, *rows])), "jira")
    tasks = nodes(reading, "Task").values()
    assert [(task["status"], task["created"]) for task in tasks] == [
        (each, utc("2026-10-02 09:00")) for each in ("done", "cancelled")
    ]
    assert pairs(reading, "ASSIGNED_TO") + pairs(reading, "DEPENDS_ON") == each("a1>K-1 b1>L-1 L-1>K-1")
    assert list(nodes(reading, "Sprint")) == ["jira:K/Sprint 1", "jira:L/Sprint 1"]


def test_asana_saved_by_a_spreadsheet(tmp_path):
    text = "Task ID,Name,Created At,Completed At,Section/Column\n1,Dig,45363,45364.5,Done\n2,Drop,2024-03-12,45364,Won't do\n"
    dig, drop = nodes(read(write(tmp_path / "a.csv", text), "asana"), "Task").values()
    assert (dig["created"], dig["done"]) == (drop["created"], utc("2024-03-13 12:00"))
    assert (dig["status"], drop["status"]) == ("done", "cancelled")


def test_an_elapsed_day_is_one_working_day(tmp_path):
    task = "<Task><UID>1</UID><Duration>PT168H0M0S</Duration><DurationFormat>8</DurationFormat></Task>"
    text = f'<Project xmlns="http://schemas.microsoft.com/project"><Tasks>{task}</Tasks></Project>'
    (found,) = nodes(read(write(tmp_path / "a.xml", text), "msproject"), "Task").values()
    assert (found["duration"], found["estimate"]) == (56, 56)

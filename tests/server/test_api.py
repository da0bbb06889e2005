"""The API and its guards, on a server that was started as a user would."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from graphdb_app.catalogue import QUESTIONS
from graphdb_app.errors import GraphdbError
from graphdb_app.server.access import Site, Tokens
from graphdb_app.server.app import Settings, serve
from tests.server.firm import NAMES, OWNER, READER, serving


@pytest.fixture(scope="module")
def served(firm, environment):
    with serving(firm.folder, os.environ | environment) as served:
        yield served


@pytest.mark.parametrize(
    ("question", "options", "arguments"),
    [
        ("experts", {"text": "zqsrc/radio/"}, ["zqsrc/radio/"]),
        ("what-if", {"leaves": ["zq-p00"]}, ["--leaves", "zq-p00"]),
        ("ownership", {"files": True, "top": 0}, ["--files", "--top", 0]),
        ("rank", {"types": ["ZQ_MAILED"], "top": 3}, ["--type", "ZQ_MAILED", "--top", 3]),
        ("people-list", {}, []),
    ],
)
def test_answers_are_those_of_the_commands(served, firm, cli, question, options, arguments):
    answer = served.ask(question, READER, **options).json()
    printed = cli(firm, *question.replace("people-", "people ").split(), *arguments, "--format", "json")
    assert list(answer) == ["rows", "notes"]
    assert answer["rows"] == json.loads(printed.out) != []
    assert answer["notes"] == getattr(firm, question.replace("-", "_"))(**options).attrs.get("notes", [])


def test_csv_keeps_a_formula_as_text(served):
    reply = served.send("POST", "api/rank", json={"top": 0}, headers={"Accept": "text/csv"})
    names = [row["name"] for row in csv.DictReader(io.StringIO(reply.content.decode()))]
    assert len(names) == 14 and f"'{NAMES[2]}" in names and NAMES[0] in names


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("ozqbrien ZOE", "zq-p00"),
        ("o'zqb", "zq-p00"),
        ("radio", "Ventzq 0:zqsrc/radio/"),
        ("zq-t3", "zq-t3"),
        ("ventzq 1", "Ventzq 1"),
    ],
)
def test_search_ignores_case_accents_apostrophes_and_order(served, text, first):
    assert served.rows("search", text=text)[0]["id"] == first


def test_openapi_has_every_question_and_nothing_local(served):
    described = served.get("openapi.json").json()
    assert described["security"] == [{"token": []}]
    for name, question in QUESTIONS.items():
        schema = described["paths"][f"/api/{name}"]["post"]["requestBody"]["content"]["application/json"][
            "schema"
        ]
        for each in question.parameters():
            assert (each.name in schema["properties"]) != each.option.is_local
        assert not {"threads", "cluster"} & schema["properties"].keys() and "$ref" not in json.dumps(schema)


@pytest.mark.parametrize("token", [None, "wrong", OWNER[:-1], "é"])
def test_every_route_needs_a_token(served, token):
    pages = [
        "",
        "?person=zq-p00",
        "openapi.json",
        "api/status",
        "files/page.js",
        "page/view?roster=",
        "nothing",
    ]
    replies = [
        *(served.get(each, token) for each in pages),
        served.ask("rank", token),
        served.ask("sync", token),
    ]
    assert {each.status_code for each in replies} == {401}
    assert not any("zq" in each.text.lower() for each in replies)


def test_the_printed_link_signs_in_and_leaves_the_address(served):
    reply = served.get(f"?{urlsplit(served.links[1]).query}&person=zq-p00", None)
    assert (reply.status_code, reply.headers["location"]) == (303, "./?person=zq-p00")
    cookie = reply.headers["set-cookie"]
    assert "HttpOnly" in cookie and READER not in cookie and served.links[1][-20:] not in cookie
    signed_in = {"Cookie": cookie.partition(";")[0]}
    assert served.get("api/status", None, headers=signed_in).json()["role"] == "reader"
    own = {"Origin": served.address.rstrip("/")}
    assert served.send("POST", "api/rank", None, headers=signed_in | own).status_code == 200
    assert served.send("POST", "api/rank", None, headers=signed_in).status_code == 401
    assert served.get(f"api/status?token={OWNER}", None).status_code == 401


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "rebound.example", 400),
        ("Host", "localhost.example", 400),
        ("Host", "localhost:80", 200),
        ("Origin", "https://other.example", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
    ],
)
def test_host_and_origin_are_checked(served, header, value, status):
    assert served.send("POST", "api/rank", headers={header: value}).status_code == status


def test_behind_a_proxy_only_the_public_address_is_added():
    site = Site(url="https://people.example.com/graph")
    assert site.has_host("People.example.com") and not site.has_host("example.com") and not site.has_host("[")
    for host in ("people.example.com", "127.0.0.1:8765"):  # a proxy may or may not pass the name on
        assert site.has_origin("https://people.example.com", host)
        assert not site.has_origin("http://people.example.com", host)
    assert Site("0.0.0.0").has_host("192.0.2.7:8765") and not Site().has_host("192.0.2.7")
    assert Tokens.from_environment({"GRAPHDB_TOKEN": " "}).role_of("") is None


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("rank", {"write": True}),
        ("rank", {"write": "yes"}),
        ("sync", {}),
        ("people-mark", {"id": "zq-p03", "mark": "left"}),
        ("people-merge", {"ids": ["zq-p03", "zq-p04"]}),
        ("people-split", {"id": "zq-p03"}),
    ],
)
def test_the_second_token_only_reads(served, cypher, question, options):
    assert served.ask(question, READER, **options).status_code == 403
    assert not cypher("MATCH (p:Person) WHERE p.pagerank IS NOT NULL OR p.roster IS NOT NULL RETURN p")


def test_nothing_takes_a_path_or_cypher(served, tmp_path):
    file = str(tmp_path / "out.csv")
    for name, question in QUESTIONS.items():
        local = [each.name for each in question.parameters() if each.option.is_local]
        for option in (*local, "cluster", "threads"):
            assert "There is no option" in served.ask(name, **{option: file}).json()["error"]
    for name in ("query", "load", "export", "report", "forget", "db-backup", "clean"):
        assert served.ask(name).status_code == 404
    assert served.get("files/..%2Flive.html").status_code != 200 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "not JSON"),
        (b"[]", 400, "JSON object"),
        (b"[" * 5000, 400, "not JSON"),
        (b'{"top": NaN}', 400, "not JSON"),
        (b'{"top": -1}', 400, "top"),
        (b'{"start": ["zq-p0"]}', 400, "Nearest"),
        (b'{"since": "soon"}', 400, "not a time"),
        (b'{"since": "2999-01-01", "types": "ZQ_MAILED"}', 422, "no edges"),
        pytest.param(b" " * (1 << 20) + b"{}", 413, "at most", id="large"),
    ],
)
def test_bad_input_gets_a_plain_error(served, body, status, said):
    reply = served.send("POST", "api/rank", data=body)
    assert reply.status_code == status and said in reply.json()["error"]


def test_the_owner_can_store_and_correct(served, cypher):
    assert served.rows("people-mark", id="zq-p13", mark="left")[0]["status"] == "left"
    assert "zq-p13" not in [row["id"] for row in served.rows("experts", text="zqskill1", top=0)]
    served.rows("rank", write=True, property="asked")
    assert len(cypher("MATCH (p:Person) WHERE p.asked IS NOT NULL RETURN p")) == 14


def test_a_port_in_use_is_explained(firm):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(GraphdbError, match="another --port"):
        serve(firm, Settings(), taken.getsockname()[1], announce=pytest.fail)


def test_help_imports_no_server():
    code = "import sys, graphdb_app.cli; assert not {'fastapi', 'mcp', 'uvicorn'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)

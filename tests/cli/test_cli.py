import csv
import io
import random
import re
import socket
import subprocess
import sys

import networkx as nx
import pandas as pd
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app import Workspace
from graphdb_app.base.spreadsheets import guarded, unguarded
from graphdb_app.cli import app, sections

PEOPLE = 'id,name\n007,"=HYPERLINK(""x"")"\nNA,[red]Nan\x1b[2J\n-5,Minus\n'
MAIL = "source,target\n007,NA\nNA,-5\n"


def test_help_loads_no_heavy_library():
    code = "import sys, graphdb_app.cli; print({'numpy', 'pandas', 'neo4j', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_help_starts_with_the_everyday_commands_and_has_a_place_for_each(cli, tmp_path):
    text = cli(Workspace(tmp_path), "--help").out
    listed = re.findall(r"^  ([a-z][\w-]+)  ", text, re.MULTILINE)
    assert listed[:4] == ["demo", "report", "load", "sync"]
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert sections.OTHERS not in text and "...\n" not in text.partition("\n")[2]


def test_each_format_keeps_users_text_as_text(workspace, load, cli):
    load(people=PEOPLE, mail=MAIL)
    rows = cli(workspace, "rank", "--format", "json").rows
    assert rows[["id", "name"]].values.tolist() == [
        ["NA", "[red]Nan\x1b[2J"],
        ["-5", "Minus"],
        ["007", '=HYPERLINK("x")'],
    ]
    assert rows["score"].tolist() == workspace.rank()["score"].tolist()

    header, *lines = csv.reader(io.StringIO(cli(workspace, "rank", "--format", "csv").out))
    assert header == ["id", "label", "name", "score"]
    assert [(line[0], float(line[3])) for line in lines] == list(zip(rows["id"], rows["score"], strict=True))
    assert lines[2][2] == '\'=HYPERLINK("x")'

    table = cli(workspace, "rank")
    assert "[red]Nan\\x1b[2J" in table.out
    for arguments in (["--verbose", "rank"], ["rank", "--verbose"]):
        detailed = cli(workspace, *arguments)
        assert detailed.out.split()[:4] == header
        assert "rank: 3 nodes and 2 edges (2 events, undated).\n" in detailed.err


@given(st.lists(st.text("='+-@a1\t")))
def test_guarding_cells_can_be_undone(cells):
    text = pd.Series(cells, dtype="str")
    assert not guarded(text).str.match("[=@\t]|[+-].*[^1]").any()
    assert unguarded(guarded(text)).tolist() == cells


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["rank", "--from", "Minuss"], 2, "Nearest: 'Minus'"),
        (["rank", "--method", "pagernak"], 2, "Nearest: 'pagerank'"),
        (["rank", "--set", "damping=2"], 2, "damping"),
        (["rank", "--set", "damping"], 2, "KEY=VALUE"),
        (["rank", "--set", "max_steps=2"], 1, "did not converge"),
        (["rank", "--label", "Robot"], 2, "Unknown label"),
        (["rank", "--source", "people.csv"], 2, "people.csv"),
        (["similar", "NA"], 2, "embed --write"),
        (["load", "nowhere.csv"], 2, "nowhere.csv"),
        (["db", "start"], 2, "NEO4J_URI"),
    ],
)
def test_a_failure_is_one_message_and_the_right_status(workspace, load, cli, arguments, status, message):
    load(people=PEOPLE, mail=MAIL)
    outcome = cli(workspace, *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_wrong_password_and_an_unreachable_server(workspace, cli):
    refused = cli(workspace, "rank", NEO4J_PASSWORD="not the password")
    assert (refused.status, refused.err.count("\n")) == (1, 1)
    assert "refused the user name or password" in refused.err
    assert "not the password" not in refused.err
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        unreachable = cli(workspace, "sync", NEO4J_URI=f"bolt://127.0.0.1:{nobody_listens.getsockname()[1]}")
    assert (unreachable.status, unreachable.err.count("\n")) == (1, 1)
    assert "Cannot reach" in unreachable.err


def test_an_env_file_names_the_server(workspace, load, cli, environment):
    load(mail=MAIL)
    file = workspace.folder / "aura.txt"
    file.write_text(
        "# Wait 60 seconds\r\n" + "".join(f"{key}={value}\r\n" for key, value in environment.items())
    )
    assert (
        len(
            cli(
                workspace, "--env-file", file, "rank", "--format", "json", NEO4J_URI="", NEO4J_PASSWORD=""
            ).rows
        )
        == 3
    )


def test_a_question_in_an_empty_folder_starts_no_server(workspace, cli):
    outcome = cli(workspace, "rank", NEO4J_URI="")
    assert (outcome.status, list(workspace.folder.iterdir())) == (2, [])
    assert "graphdb-app load PATH" in outcome.err


def test_row_order_process_hash_seed_and_threads_change_no_output(workspace, load, wipe, spawn):
    graph = nx.powerlaw_cluster_graph(60, 3, 0.5, seed=1)
    rows = [
        f"n{a},n{b},{time}\n"
        for time, (a, b) in enumerate(random.Random(0).sample(list(graph.edges), len(graph.edges)))
    ]
    outputs = []
    for turn in (1, 2):
        wipe()
        load(mail="source,target,time\n" + "".join(random.Random(turn).sample(rows, len(rows))))
        commands = (["embed", "--dim", "8"], ["links"])
        processes = [
            spawn(workspace, *each, "--threads", turn, "--format", "csv", PYTHONHASHSEED=str(turn))
            for each in commands
        ]
        outputs.append([pd.read_csv(io.StringIO(process.communicate()[0])) for process in processes])
    for one, other in zip(*outputs, strict=True):
        pd.testing.assert_frame_equal(one, other, atol=1e-5)

"""Stale or partial data is said to be so, and is never ranked."""

import threading

import pytest

from graphdb_app import GraphdbError, InputError
from graphdb_app.store import load_edges

QUICK = '[[analysis]]\nrun = "rank"\n[[analysis]]\nrun = "embed"\ndim = 4\n'
MORE = "source,target,time,weight\np6,p1,2026-12-20,50\np6,p2,2026-12-20,50\np6,p3,2026-12-20,50\n"
READERS = [
    ["query", "top-people"],
    ["query", "experts"],
    ["similar", "p1"],
    ["status"],
    ["runs"],
    ["report"],
    ["export"],
]


def test_after_a_load_every_reader_of_results_warns_once_until_the_sync(firm, load, cli, files, configure):
    configure(firm, QUICK)
    firm.sync()
    firm.experts("lasers", write=True)
    assert firm.query("top-people").attrs["notes"] == []
    people = (
        files["people"]
        .replace("skills\n", "skills,left\n")
        .replace("lasers;billing", "lasers;billing,2026-12-15")
    )
    load(more=MORE, people=people)
    for arguments in READERS:
        outcome = cli(firm, *arguments)
        assert outcome.status == 0 and outcome.err.count("out of date. Run `graphdb-app sync`") == 1, (
            arguments
        )
    assert "sync" in firm.similar("p1").attrs["notes"][0]

    firm.sync()
    assert not any("out of date" in cli(firm, *arguments).err for arguments in READERS[:5])
    assert firm.query("top-people")["id"][0] == "p6" and "p2" not in set(firm.query("experts")["id"])


def test_after_a_load_that_stopped_halfway_nothing_answers_until_it_is_finished(
    firm, load, cli, monkeypatch, configure
):
    configure(firm, QUICK)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(load_edges, "write", lambda *arguments: 1 / 0)
        load(more=MORE)
    for arguments in (
        ["rank"],
        ["rank", "--write"],
        ["what-if"],
        ["export"],
        ["report"],
        ["similar", "p1"],
        ["query", "top-people"],
    ):
        outcome = cli(firm, *arguments)
        assert outcome.status == 1 and "stopped halfway" in outcome.err and "graphdb-app sync" in outcome.err
    assert "partial" in firm.query("RETURN 1").attrs["notes"][0]
    firm.sync()
    assert firm.rank()["id"][0] == "p6"


def test_a_question_waits_for_a_load_that_is_under_way(firm, load, monkeypatch):
    halfway, write = threading.Event(), load_edges.write

    def slowly(*arguments):
        halfway.set()
        threading.Event().wait(1)
        write(*arguments)

    monkeypatch.setattr(load_edges, "write", slowly)
    (loading := threading.Thread(target=load, kwargs={"more": MORE})).start()
    assert halfway.wait(60)
    assert firm.rank()["id"][0] == "p6"
    loading.join()


def test_new_code_redoes_each_step_and_trains_each_model_anew(firm, monkeypatch, configure):
    configure(firm, '[[analysis]]\nrun = "assign"\n')
    assert [firm.sync()["state"][1] for _ in range(2)] == ["done", "unchanged"]
    for module in ("asking", "model_store"):
        monkeypatch.setattr(f"graphdb_app.engine.{module}.revision", lambda: "newer")
    assert firm.sync()["state"][1] == "done" and len(list(firm.files.models.glob("assign-stored.*"))) == 2


def test_a_question_starts_over_after_a_lost_connection(firm, monkeypatch):
    from graphdb_app.engine import core, session
    from graphdb_app.store.failures import ConnectionLost

    pull, failures = session.pull, [ConnectionLost("Lost.")]

    def flaky(*arguments, **options):
        if failures:
            raise failures.pop()
        return pull(*arguments, **options)

    monkeypatch.setattr(session, "pull", flaky)
    monkeypatch.setattr(core, "RECONNECT_PAUSES", (0,))
    assert len(firm.rank()) == 6 and not failures


def test_a_sync_that_shares_nobody_with_the_graph_can_be_compared(workspace, load, configure):
    configure(workspace, '[[analysis]]\nrun = "rank"\n')
    load(edges="source,target\nida,jon\n")
    workspace.sync()
    load(edges="source,target\nkim,lou\n")
    assert "kim" in workspace.report().read_text()
    workspace.sync()
    changes = workspace.changes().groupby("change")["id"].agg(list)
    assert changes["gone"] == ["ida", "jon"] and changes["arrived"] == ["kim", "lou"]


@pytest.mark.parametrize("column", ["weight", "rating", "score"])
def test_a_negative_rating_is_never_closeness(workspace, load, column):
    rows = [
        *(f"{each},troll,-10" for each in ("ida", "jon", "kim", "lou")),
        "ida,jon,5",
        "kim,lou,5",
        "jon,max,5",
    ]
    load(edges="\n".join([f"source,target,{column}", *rows, ""]))
    with pytest.raises(GraphdbError, match="negative"):
        workspace.rank()
    ranked = workspace.rank(unweighted=True)
    assert ranked["id"].tolist()[::5] == ["jon", "troll"] and "negative weight" in ranked.attrs["notes"][0]


def test_a_question_about_a_column_that_was_left_out_says_how_to_keep_it(workspace, load, files):
    load(edges=files["edges"], people="id,name,Pay Grade\np1,Ida,a\np2,Jon,b\n")
    for ask in (lambda: workspace.classify("Pay Grade"), lambda: workspace.links(across="pay grade")):
        with pytest.raises(InputError, match=r"graphdb-app load people.csv --keep 'Pay Grade'"):
            ask()


def test_an_id_may_be_given_as_a_number(workspace, load):
    load(edges="source,target\n1001,1002\n1002,1003\n1003,1004\n")
    workspace.embed(dim=2, write=True)
    assert workspace.similar(1001).equals(workspace.similar("1001"))
    assert workspace.rank(start=[1001]).equals(workspace.rank(start="1001"))

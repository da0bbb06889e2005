"""A sync writes what moved, and puts right what another client changed."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.generated import edge_list
from graphdb_app.questions.answer import NodeValues, Ties
from graphdb_app.store import publish
from graphdb_app.store.results import ties
from graphdb_app.store.runs import Run, read_runs

CONFIG = """
analysis = [{run = "rank"}, {run = "communities"}, {run = "embed", dim = 16}, {run = "links", method = "jaccard", top = 3}]
"""
EDGES = edge_list(400, 3_000)
NODES = "MATCH (p:Person) RETURN p {.id, .pagerank, .community, .embedding} AS is ORDER BY p.id"
TIES = "MATCH (a)-[r:SUGGESTED]->(b) RETURN [a.id, b.id] AS ends, properties(r) AS is ORDER BY ends"


@pytest.fixture
def synced(workspace, load):
    (workspace.folder / "graphdb.toml").write_text(CONFIG)
    load(mail=EDGES[:-3].to_csv(index=False))
    workspace.sync()
    return workspace


@pytest.fixture
def changed(cypher):
    """How many values of each result its latest run wrote."""
    statement = "MATCH (run:Run) WHERE run.current RETURN run.changed AS changed"
    return lambda: {name: n for row in cypher(statement) for name, n in json.loads(row["changed"]).items()}


def table(cypher):
    return pd.DataFrame(row["is"] for row in cypher(NODES)).set_index("id")


def top_tens(workspace):
    return {(id, other) for id in range(0, 400, 20) for other in workspace.similar(f"p{id}")["id"]}


def test_a_sync_writes_few_rows_and_agrees_with_a_full_one(synced, load, cypher, changed, cli):
    before = table(cypher)
    load(mail=EDGES.to_csv(index=False))
    synced.sync()
    written, updated, similar, suggested = changed(), table(cypher), top_tens(synced), cypher(TIES)
    assert written["community"] < 20 and 0 < written["SUGGESTED"] < 300
    assert 0 < (before["embedding"] != updated["embedding"]).sum() == written["embedding"] < 200

    assert cli(synced, "sync", "--full", "--format", "json").rows["state"].tolist()[1:] == ["done"] * 4
    fresh = table(cypher)
    assert (updated["pagerank"] - fresh["pagerank"]).abs().sum() < 1e-6
    assert len(similar & top_tens(synced)) >= 0.95 * len(similar)
    assert cypher(TIES) == suggested
    assert fresh["pagerank"].to_dict() == synced.rank(top=0).set_index("id")["score"].to_dict()
    stored, printed = np.stack(fresh["embedding"]), synced.embed(dim=16).iloc[:, 2:].to_numpy()
    np.testing.assert_allclose(stored @ stored.T, printed @ printed.T, atol=1e-4)

    synced.rank(write=True)
    synced.communities(write=True)
    synced.embed(write=True, dim=16)
    synced.links(write=True, method="jaccard", top=3)
    assert changed() == {"pagerank": 0, "community": 0, "embedding": 0, "SUGGESTED": 0}


def test_what_another_client_changed_is_put_right_and_nothing_else_is_written(synced, cypher, changed):
    before = cypher(NODES), cypher(TIES)
    cypher("""
        MATCH (a {id: 'p1'}), (b {id: 'p2'}), (c {id: 'p3'})
        SET a.pagerank = 0.5, b.pagerank = 'high', c.pagerank = null, a.community = date(), b.community = 99,
            a.embedding = b.embedding, b.embedding = [0.0, NaN], c.embedding = null
    """)
    cypher("MATCH ({id: 'p1'})-[r:SUGGESTED {rank: 1}]->() SET r.reason = 'X' + substring(r.reason, 1)")
    cypher("MATCH ({id: 'p2'})-[r:SUGGESTED {rank: 1}]->() REMOVE r.score")
    cypher("MATCH ({id: 'p3'})-[r:SUGGESTED {rank: 1}]->() DELETE r")
    cypher(
        "MATCH (a {id: 'p4'})-[r:SUGGESTED {rank: 1}]->(b) CREATE (a)-[s:SUGGESTED]->(b) SET s = properties(r)"
    )
    assert synced.sync()["state"].tolist() == ["unchanged", *["done"] * 4]
    assert changed() == {"pagerank": 3, "community": 2, "embedding": 3, "SUGGESTED": 4}
    after = table(cypher)
    assert cypher(TIES) == before[1]
    for row in (row["is"] for row in before[0]):
        assert after.loc[row["id"], ["pagerank", "community"]].tolist() == [row["pagerank"], row["community"]]
        assert after["embedding"][row["id"]] == pytest.approx(row["embedding"], abs=1e-5)

    cypher("DROP INDEX Person_embedding")
    assert synced.sync()["state"].tolist() == ["unchanged", "unchanged", "unchanged", "done", "unchanged"]
    assert len(synced.similar("p1")) == 10


def test_ties_are_not_read_back_while_only_we_write(synced, monkeypatch):
    monkeypatch.setattr(ties, "held", lambda *arguments: pytest.fail("read back"))
    synced.rank(write=True)
    assert set(synced.sync()["state"]) == {"unchanged"}


def test_a_damaged_copy_of_the_vectors_only_costs_time(synced, load, cypher, changed):
    [copy] = synced.files.models.glob("vectors.*")
    copy.write_bytes(copy.read_bytes()[:-999] + bytes(999))
    load(mail=EDGES.to_csv(index=False))
    synced.sync()
    assert changed()["embedding"] == 400


@pytest.fixture
def store(workspace, load):
    """Store the parts as a sync's answer; the run, and whether it is then found whole by reading it back."""
    load(mail="source,target\na,b\nb,c\nc,d\n")

    def store(*parts):
        def work(session):
            publish.publish(session.database, Run("x", input_hash="x"), parts)
            [run] = read_runs(session.database, only_current=True)
            run.checked_at = None
            return run, publish.is_whole(session.database, run, [run])

        return workspace.writing("test", work)

    return store


def suggestions(*rows, **options):
    return Ties(
        "SUGGESTED", "Person", "Person", pd.DataFrame(rows, columns=["source", "target", "rank"]), **options
    )


def test_an_answer_can_continue_the_last_one(store, workspace, cypher):
    store(suggestions(("a", "c", 1), ("a", "d", 2), ("b", "d", 1), ("c", "a", 1)))
    run, whole = store(
        suggestions(("a", "d", 1), ("a", "b", 2), only_from=("a", "b", "gone"), continues=True)
    )
    found = [(*row["ends"], row["is"]["rank"]) for row in cypher(TIES)]
    assert found == [("a", "b", 2), ("a", "d", 1), ("c", "a", 1)]
    assert (whole, run.written, run.changed) == (True, {"SUGGESTED": 3}, {"SUGGESTED": 4})
    workspace.writing("test", lambda session: publish.retract(session.database, [run]))
    assert not cypher(TIES)


def test_values_of_every_kind_are_recognised_when_read_back(store, cypher):
    columns = {
        "number": [-0.0, np.nan],
        "count": pd.array([None, 2], "Int64"),
        "flag": [True, False],
        "text": ["é", ""],
        "kind": pd.Categorical(["x", "y"]),
        "list": [np.array([1, 2]), ["a"]],
        "when": pd.to_datetime(["2026-01-02T03:04:05.000006Z", None]),
    }
    nodes = NodeValues(pd.DataFrame({"label": "Person", "id": ["a", "b"], **columns}))
    rows = pd.DataFrame({"source": ["a", "b"], "target": "d", **columns})
    assert store(nodes, Ties("SUGGESTED", "Person", "Person", rows))[1]
    run, whole = store(nodes, Ties("SUGGESTED", "Person", "Person", rows))
    assert whole and not any(run.changed.values())
    assert store(nodes, Ties("SUGGESTED", "Person", "Person", rows[["source", "target"]]))[1]
    assert [list(row["is"]) for row in cypher(TIES)] == [["_result"]] * 2

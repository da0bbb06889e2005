import networkx as nx
import numpy as np
import pytest

from graphdb_app import InputError, Workspace
from graphdb_app.questions import rank as rank_question
from graphdb_app.store import publish

KARATE = nx.karate_club_graph()
EDGES = "source,target,weight\n" + "".join(f"{a},{b},{w}\n" for a, b, w in KARATE.edges(data="weight"))


def stored(cypher, name="pagerank"):
    return {
        row["id"]: row["value"]
        for row in cypher(f"MATCH (p:Person) WHERE p.{name} IS NOT NULL RETURN p.id AS id, p.{name} AS value")
    }


def test_stored_pagerank_matches_networkx_and_has_a_run(workspace, load, cypher):
    load(edges=EDGES)
    workspace.rank(write=True, top=1)
    oracle = nx.pagerank(KARATE, tol=1e-14, max_iter=1000)
    assert stored(cypher) == pytest.approx({str(node): score for node, score in oracle.items()}, abs=1e-8)
    [run] = cypher(
        "MATCH (run:Run) RETURN run.analysis, run.state, run.properties, size(run.input_hash) AS hash"
    )
    assert run == {"run.analysis": "rank", "run.state": "done", "run.properties": ["pagerank"], "hash": 32}


def test_a_dead_end_gives_its_score_back(workspace, load):
    load(edges="source,target\n1,2\n")
    assert workspace.rank(directed=True)["score"].tolist() == pytest.approx([0.649123, 0.350877], abs=1e-6)


@pytest.mark.parametrize("largest", [publish.LARGEST_TRANSACTION, 5])
def test_an_analysis_replaces_its_results_and_leaves_none_stale(
    workspace, load, cypher, monkeypatch, largest
):
    monkeypatch.setattr(publish, "LARGEST_TRANSACTION", largest)
    load(edges=EDGES)
    workspace.rank(write=True)
    workspace.links(method="jaccard", write=True)
    near = workspace.rank(write=True, around="16", hops=1, top=0)
    suggested = workspace.links(method="jaccard", top=1, around="16", hops=2, write=True)
    assert sorted(stored(cypher)) == sorted(near["id"]) == ["16", "5", "6"]
    ties = cypher("MATCH (a)-[s:SUGGESTED]->(b) RETURN [a.id, b.id, s.rank, s.reason] AS tie ORDER BY a.id")
    assert [row["tie"] for row in ties] == suggested[["source", "target", "rank", "reason"]].values.tolist()
    assert workspace.runs()["current"].tolist() == [True, True, False, False]


def test_results_never_feed_a_later_analysis(workspace, load):
    load(edges=EDGES)
    before = workspace.graph().digest
    workspace.rank(write=True)
    workspace.embed(write=True, dim=4)
    workspace.links(method="jaccard", write=True)
    assert workspace.graph().digest == before


def test_a_property_or_tie_of_the_users_is_never_overwritten(workspace, load, cypher):
    load(edges=EDGES)
    workspace.rank(write=True)
    cypher("MATCH (p {id: '0'}) CREATE (p)-[:SUGGESTED {by: 'me'}]->(:Person {id: 'mine', pagerank: 42})")
    before = stored(cypher)
    with pytest.raises(InputError, match=r"'mine' has a property 'pagerank'.*--property"):
        workspace.rank(write=True)
    with pytest.raises(InputError, match="has a property 'id'"):
        workspace.rank(write=True, property="id")
    assert stored(cypher) == before
    workspace.links(method="jaccard", write=True)
    workspace.clean()
    assert stored(cypher) == {"mine": 42}
    assert cypher("MATCH ()-[s:SUGGESTED]->() RETURN s.by") == [{"s.by": "me"}]
    assert not cypher("MATCH (run:Run) RETURN run")


def test_a_node_deleted_after_the_pull_is_reported_and_not_recreated(
    workspace, load, cypher, monkeypatch, caplog
):
    load(edges=EDGES)
    best = rank_question.best

    def delete_meanwhile(*arguments):
        cypher("MATCH (p {id: '33'}) DETACH DELETE p")
        cypher("UNWIND range(1, 20) AS n CREATE (:Person {id: 'new' + n})")
        return best(*arguments)

    monkeypatch.setattr(rank_question, "best", delete_meanwhile)
    scores = workspace.rank(write=True, top=0).set_index("id")["score"]
    assert stored(cypher) == scores.drop("33").to_dict()
    assert "deleted meanwhile and get no result: 33" in caplog.text


def test_similar_finds_the_true_nearest_also_after_a_change_of_dimension(workspace, load):
    load(edges=EDGES, people="id\nloner\n")
    for dim in (8, 16):
        rows = workspace.embed(write=True, dim=dim).set_index("id").drop(columns="label")
        unit = rows.div(np.linalg.norm(rows, axis=1), axis=0)
        cosines = (unit @ unit.loc["0"]).drop("0")
        found = workspace.similar("0", top=0).set_index("id")["score"]
        assert found.to_dict() == pytest.approx(cosines.to_dict(), abs=1e-5)
        assert found.is_monotonic_decreasing
    with pytest.raises(InputError, match="no edges"):
        workspace.similar("loner")


def test_stored_vectors_are_turned_to_match_the_last_run(workspace, load, cypher):
    load(edges=EDGES)
    first = workspace.embed(write=True, dim=8, method="deepwalk")
    old = stored(cypher, "embedding")
    second = workspace.embed(write=True, dim=8, method="deepwalk", seed=1)
    new = stored(cypher, "embedding")

    def median_cosine(a, b):
        return np.median((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))

    printed = median_cosine(first.iloc[:, 2:].to_numpy(), second.iloc[:, 2:].to_numpy())
    assert printed < 0.9 < median_cosine(*(np.array([each[id] for id in old]) for each in (old, new)))


def test_a_driver_that_the_caller_gave_stays_open(load, driver, tmp_path):
    load(edges=EDGES)
    with Workspace(tmp_path, driver=driver) as workspace:
        assert workspace.rank(top=1)["id"].tolist() == ["33"]
    assert driver.execute_query("RETURN 1").records


def test_vectors_whose_halves_have_a_meaning_are_stored_as_they_are(workspace, load, cypher):
    load(edges=EDGES)
    workspace.embed(write=True, dim=8)
    rows = workspace.embed(write=True, dim=8, method="hope", directed=True).set_index("id")
    assert stored(cypher, "embedding")["0"] == pytest.approx(rows.loc["0"].tolist()[1:])

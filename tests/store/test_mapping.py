"""A database that the user already has, under its own names."""

import tomllib

import networkx as nx
import pytest

from graphdb_app import InputError, Workspace
from graphdb_app.store.statements import named_queries

THEIRS = """
UNWIND range(1, 8) AS n
CREATE (:Employee:Active {badge: n, fullName: 'Person ' + n, name: 'unrelated', leftOn: date({year: CASE n WHEN 8 THEN 2020 ELSE 2099 END})})
WITH count(*) AS made
MATCH (boss:Employee {badge: 1}), (e:Employee) WHERE e.badge IN [2, 3, 4]
CREATE (boss)-[:MANAGES]->(e)
WITH count(*) AS made
UNWIND [[2, 5], [3, 5], [5, 6], [6, 7], [7, 8]] AS pair
MATCH (a:Employee {badge: pair[0]}), (b:Employee {badge: pair[1]})
CREATE (a)-[:WORKED_WITH {strength: pair[0], since: date({year: 2015 + pair[0]})}]->(b)
WITH count(*) AS made
MATCH (a:Employee {badge: 4}), (b:Employee {badge: 7})
CREATE (a)-[:SENT]->(:Mail {at: datetime('2023-05-01T10:00:00+02:00')})-[:TO]->(b),
       (a)-[:IN_DEPARTMENT]->(:Department {code: 'R&D'})
"""
MAPPING = """
[mapping.nodes]
Person = { label = "Employee", key = "badge", properties = { name = "fullName", left = "leftOn" } }
Team = { label = "Department", key = "code" }
[mapping.relationships]
REPORTS_TO = { type = "MANAGES", reverse = true }
MEMBER_OF = { type = "IN_DEPARTMENT" }
WORKED_WITH = { weight = "strength", time = "since" }
[mapping.ties]
EMAILED = "MATCH (a)-[:SENT]->(m)-[:TO]->(b) RETURN a.badge AS source, b.badge AS target, 1 AS weight, m.at AS time"
"""
TIES = [(2, 1, 1), (3, 1, 1), (4, 1, 1), (2, 5, 2), (3, 5, 3), (5, 6, 5), (6, 7, 6), (7, 8, 7), (4, 7, 1)]


@pytest.fixture
def mapped(workspace, address, cypher):
    cypher(THEIRS)
    (workspace.folder / "graphdb.toml").write_text(MAPPING)
    with Workspace(workspace.folder, address=address) as mapped:
        yield mapped


def test_analyses_see_their_graph_in_our_names(mapped):
    oracle = nx.DiGraph()
    oracle.add_weighted_edges_from(TIES)
    expected = {f"Person {n}": score for n, score in nx.pagerank(oracle, tol=1e-14, max_iter=999).items()}
    assert mapped.rank(directed=True).set_index("name")["score"].to_dict() == pytest.approx(
        expected, abs=1e-8
    )
    assert mapped.graph(until="2018-06-01", labels="Person").summary().startswith("8 nodes and 5 edges")
    assert mapped.graph().summary().endswith("from 2017-01-01 to 2023-05-01)")
    assert mapped.rank(where={"team": "r&d"}, settings={"damping": 0.1})["id"][0] == "4"


def test_a_sync_adds_only_results_and_the_shipped_queries_read_them(mapped, cypher):
    def theirs():
        nodes = cypher(
            "MATCH (n) WHERE none(l IN labels(n) WHERE l STARTS WITH '_') RETURN n ORDER BY elementId(n)"
        )
        return nodes, cypher("MATCH ()-[r]->() RETURN type(r), properties(r) ORDER BY elementId(r)")

    before = theirs()
    assert "failed" not in mapped.sync()["state"].tolist()
    assert mapped.query("top-people", {"top": 1})["name"].tolist() == mapped.rank(top=1)["name"].tolist()
    assert mapped.query("team-leaders")[["team", "id"]].values.tolist() == [["R&D", 4]]
    nearest = mapped.query("similar-people", {"person": "5", "top": 3})["id"].astype(str).tolist()
    assert nearest == mapped.similar("Person 5", top=3)["id"].tolist()
    suggested = mapped.query("suggestions", {"person": "Person 2"})["id"].tolist()
    assert suggested
    assert 8 not in suggested  # who has left
    mapped.clean()
    assert theirs() == before


def test_shipped_queries_read_the_mapped_weight(mapped, cypher):
    cypher("MATCH (a {badge: 5}), (b {badge: 2}) CREATE (a)-[:MET {weight: 10, strength: 99}]->(b)")
    found = mapped.query("collaborators", {"person": "5"})
    assert found[["id", "weight"]].values.tolist() == [[2, 2 + 10], [6, 5], [3, 3]]
    ends = {"from": "5", "to": "7"}
    assert mapped.query("shortest-path", ends)["id"].tolist() == [5, 6, 7]
    cypher("MATCH ({badge: 6})-[r:WORKED_WITH]->() SET r.strength = 0")
    assert mapped.query("shortest-path", ends).empty


def test_shipped_queries_take_an_id_as_a_number_or_as_text(mapped, cypher):
    mapped.embed(dim=4, write=True)
    mapped.links(method="adamic-adar", write=True)
    cypher(
        "MATCH (e {badge: 2}) CREATE (e)-[:STAKEHOLDER_OF {rank: 1}]->(:Project {id: 70})"
        "<-[:CRITICAL_FOR {step: 1}]-(:Task {id: 1})"
    )
    ids, asked = {"person": 2, "project": 70, "from": 2, "to": 7}, []
    for name, text in named_queries().items():
        if numbers := {key: id for key, id in ids.items() if f":param {key} =>" in text}:
            texts = {key: str(id) for key, id in numbers.items()}
            found = [mapped.query(name, numbers), mapped.query(name, texts), mapped.query(name, typed=texts)]
            assert len(found[0]) and all(found[0].equals(rows) for rows in found), name
            asked.append(name)
    assert len(asked) == 6


def test_shipped_queries_find_results_under_other_names(mapped, cypher):
    cypher("MATCH (e:Employee) SET e.pagerank = e.badge")  # theirs, which is why ours needs another name
    cypher(
        "MATCH (e:Employee WHERE e.badge < 7) SET e.role = CASE WHEN e.badge < 4 THEN 'lead' ELSE 'dev' END"
    )
    ranked = mapped.rank(write=True, property="pr")
    groups = mapped.communities(write=True, property="circle")
    mapped.embed(dim=4, write=True, property="my vector")
    roles = mapped.classify("role", write=True, property="guess")
    # Later results of the same analyses, which answer other questions.
    other = mapped.rank(method="degree", write=True, property="ties")
    mapped.rank(start=["8"], write=True, property="near_8")
    mapped.embed(method="wl", dim=4, write=True, property="shape")

    assert mapped.query("top-people")["pagerank"].tolist() == pytest.approx(ranked["score"].tolist())
    assert mapped.query("team-leaders")["pagerank"][0] == ranked.set_index("id")["score"]["4"]
    members = ranked.merge(groups[["id", "community"]]).groupby("community")["name"].agg(list)
    assert sorted(mapped.query("communities")["members"]) == sorted(each[:5] for each in members)
    nearest = mapped.query("similar-people", {"person": 5})["id"].astype(str).tolist()
    assert nearest == mapped.similar("5", property="my vector")["id"].tolist()
    guessed = mapped.query("predicted-roles").astype({"id": str})
    assert len(guessed) and dict(guessed[["id", "role"]].values) == dict(roles[["id", "value"]].values)

    assert mapped.query("top-people", {"property": "ties"})["pagerank"].tolist() == other["score"].tolist()
    assert mapped.query("top-people", {"property": "pagerank"})["id"][0] == 8
    with pytest.raises(InputError, match="Unknown property 'tise'"):
        mapped.query("top-people", {"property": "tise"})


def test_the_usual_name_wins_and_overlapping_communities_are_listed(workspace, cypher):
    cypher(
        "UNWIND range(0, 2) AS n CREATE (:Person {id: toString(n), circles: [[0], [0, 1], [1]][n]}) "
        "WITH count(*) AS made MATCH (a {id: '1'}), (b:Person) WHERE a <> b CREATE (a)-[:MET]->(b)"
    )
    usual = workspace.rank(write=True)
    workspace.rank(write=True, property="pr", settings={"damping": 0.1})
    assert workspace.query("top-people")["pagerank"].tolist() == usual["score"].tolist()
    assert workspace.query("communities", {"property": "circles"})["members"].tolist() == [
        ["1", "0"],
        ["1", "2"],
    ]


@pytest.mark.parametrize("name", named_queries())
def test_no_shipped_query_keeps_our_names(name):
    from graphdb_app.store.schema import Schema

    text = Schema(**tomllib.loads(MAPPING)["mapping"]).translate(named_queries()[name])
    code = "\n".join(line.partition("//")[0] for line in text.splitlines())
    assert not [ours for ours in (":Person", ":Team", ":REPORTS_TO", ":MEMBER_OF") if ours in code]


def test_a_tie_query_cannot_write(mapped, address, cypher):
    (mapped.folder / "graphdb.toml").write_text(
        MAPPING.replace("RETURN a.badge", "DETACH DELETE m RETURN a.badge")
    )
    with (
        Workspace(mapped.folder, address=address) as workspace,
        pytest.raises(InputError, match="must only read"),
    ):
        workspace.rank()
    assert cypher("MATCH (m:Mail) RETURN m")


def test_printing_writes_nothing(mapped, monkeypatch):
    """Community has no read-only users, but it does refuse writes in a read session."""
    database = mapped.reading(lambda session: type(session.database))
    session = database.session
    monkeypatch.setattr(database, "session", lambda self, write: session(self, write=False))
    for rows in (
        mapped.rank(),
        mapped.embed(dim=2),
        mapped.links(),
        mapped.status(),
        mapped.query("RETURN 1"),
    ):
        assert len(rows)
    with pytest.raises(InputError):
        mapped.rank(write=True)


def test_init_drafts_a_mapping_that_works(workspace, address, cypher):
    cypher(THEIRS)
    workspace.init()
    with Workspace(workspace.folder, address=address) as drafted:
        graph = drafted.graph()
    assert graph.nodes["name"][graph.labelled("Person")].tolist() == [f"Person {n}" for n in range(1, 9)]
    assert set(graph.target[graph.typed("REPORTS_TO")]) == {0}
    assert graph.weight[graph.typed("WORKED_WITH")].sum() == 23
    assert graph.span is not None

"""The commands, on a real database."""

from itertools import combinations

import pytest


def cliques(*groups):
    return "source,target\n" + "".join(f"{u},{v}\n" for group in groups for u, v in combinations(group, 2))


@pytest.fixture
def stored(cypher):
    def stored(name):
        found = cypher(
            "MATCH (p:Person) WHERE p[$name] IS NOT NULL RETURN p.id AS id, p[$name] AS v", name=name
        )
        return {row["id"]: row["v"] for row in found}

    return stored


def test_stored_communities_stay_put_while_printed_ones_follow_the_data(workspace, load, cli, stored):
    load(edges=cliques("abcde", "vwxy", "ev"))
    workspace.communities(write=True)
    workspace.communities(method="overlapping", write=True)
    assert stored("community") == dict.fromkeys("abcde", 0) | dict.fromkeys("vwxy", 1)

    load(edges=cliques("abcde", "stuvwxy", "ev", "klmnopqr"))
    printed = cli(workspace, "communities", "--write", "--format", "json")
    assert list(printed.rows) == ["id", "label", "name", "community"]
    assert "Found 3 groups." in printed.err
    assert printed.rows.groupby("community")["id"].sum().tolist() == ["klmnopqr", "stuvwxy", "abcde"]
    assert printed.out == cli(workspace, "communities", "--format", "json").out
    expected = dict.fromkeys("abcde", 0) | dict.fromkeys("stuvwxy", 1) | dict.fromkeys("klmnopqr", 2)
    assert stored("community") == expected
    workspace.communities(method="overlapping", write=True)
    assert stored("communities") == {id: [group] for id, group in expected.items()}

    workspace.rank(write=True)
    listed = workspace.query("communities")
    assert listed[["community", "people"]].to_numpy().tolist() == [[2, 8], [1, 7], [0, 5]]
    assert listed["members"][2] == ["e", "a", "b", "c", "d"]


def test_storing_communities_does_not_count_as_a_change_of_input(workspace, load, cypher):
    load(edges=cliques("abcd", "wxyz", "dw"))
    for _ in range(2):
        workspace.communities(write=True)
    hashes = [
        row["hash"]
        for row in cypher("MATCH (r:Run) WHERE r.input_hash IS NOT NULL RETURN r.input_hash AS hash")
    ]
    assert workspace.sync().set_index("step")["state"]["communities"] == "unchanged"
    assert len(set(hashes)) == 1


def test_each_command_prints_and_stores(workspace, load, cli, stored):
    load(
        people="id,team\n" + "".join(f"{id},{'xy'[id > 'm']}\n" for id in "abcdwxyz"),
        edges=cliques("abcd", "wxyz", "dw"),
    )

    def run(*arguments):
        return cli(workspace, *arguments, "--format", "json").rows

    assert run("rank", "--method", "constraint", "--top", 2, "--write")["id"].tolist() == ["d", "w"]
    assert stored("constraint")["d"] < stored("constraint")["a"]
    run("rank", "--method", "k-core", "--write")
    assert set(stored("k_core").values()) == {3}

    adopters = run("spread", "--where", "team=x", "--write")
    assert list(adopters) == ["id", "label", "name", "score", "step"]
    assert adopters["id"][0] == "w"
    assert (stored("adoption")["a"], stored("adoption")["w"]) == (1, adopters["score"][0])
    for choose in ("seed", "sensor"):
        chosen = run("spread", "--choose", f"{choose}s", "--top", 2, "--write")
        assert stored(f"{choose}_rank") == dict(zip(chosen["id"], [1, 2], strict=True))
        assert chosen["id"].min() < "m" < chosen["id"].max()

    shape = run("profile", "--graph", "people", "--write").set_index(["section", "measure"])
    assert shape["value"]["triads", "triangles"] == 8
    assert set(stored("bow_tie").values()) == {"core"}

    (file := workspace.folder / "vectors.csv").write_text(
        "id,v0\n" + "".join(f"{id},{1 if id > 'm' else -1}\n" for id in "abcdwxyz")
    )
    marks = run("evaluate", "clusters", "--target", "team", "--method", "leiden", "--vectors", file)
    assert marks[marks["metric"] == "nmi"]["value"].tolist()[:2] == pytest.approx([1, 1])


def test_signed_ties_have_a_profile_but_no_ranking(workspace, load, cli):
    load(edges="source,target,weight\na,b,1\nb,c,-2\nc,a,-1\n")
    assert workspace.profile().set_index("measure")["value"]["balanced share"] == 1
    assert cli(workspace, "rank").status == 2


def test_mistakes_get_a_message(workspace, load, cli):
    load(edges="source,target\nada,bob\n")
    for arguments, message in [
        (["spread", "--from", "adda"], "Nearest: 'ada'"),
        (["spread", "--set", "probability=2"], "less than or equal to 1"),
        (["communities", "--method", "leyden"], "Nearest: 'leiden'"),
        (["communities", "--label", "Nothing"], "Unknown label"),
        (["rank", "--method", "degree", "--from", "ada"], "cannot be personalised"),
        (["evaluate", "clusters", "--target", "team"], "Unknown property"),
    ]:
        outcome = cli(workspace, *arguments)
        assert (outcome.status, message in outcome.err) == (2, True), outcome.err

"""The commands and their named queries, on the demo's company in a real server."""

import pytest

from graphdb_app.algorithms.staffing import assigning

BACKTEST = ["method", "metric", "value", "low", "high"]


@pytest.fixture
def rows(cli, company):
    return lambda *arguments: cli(company, *arguments, "--format", "json").rows


def test_team_is_stored_and_queried(rows):
    found = rows("team", "--join", "fog ruler", "--top", 4, "--write")
    assert list(found)[:5] == ["id", "name", "rank", "score", "reason"]
    stored = rows("query", "team-candidates")
    assert stored[["id", "rank", "reason"]].equals(found[["id", "rank", "reason"]])
    formed = rows("team", "--skills", "lasers, billing", "--skills", "ios", "--write")
    assert set(";".join(formed["covers"]).split(";")) == {"lasers", "billing", "ios"}
    both = rows("query", "team-candidates")
    assert list(both["id"]) == [*found["id"], *formed["id"]]
    assert list(both["question"].unique()) == ["join fog ruler", "skills lasers, billing, ios"]


def test_members_may_follow_one_with_or_several(rows, cli, company, tmp_path):
    (among := tmp_path / "free.txt").write_text("e003\n\ne004\ne050\n")
    options = ("--method", "ppr", "--among", among)
    found = rows("team", "--with", "e010", "e050", *options)
    assert found.equals(rows("team", "--with", "e010", "--with", "e050", *options))
    assert set(found["id"]) == {"e003", "e004"}
    assert cli(company, "team", "--skills", "ios", "billing").status == 2
    assert cli(company, "team").status == 2


def test_adverse_types_come_from_the_configuration_too(cli, company, cypher):
    ask = ("team", "--with", "e003", "--method", "popularity", "--top", 0, "--format", "json")
    (config := company.folder / "graphdb.toml").write_text('adverse = ["met"]')
    try:
        found = cli(company, *ask).rows
    finally:
        config.unlink()
    met = cypher("MATCH (:Person {id: 'e003'})-[:MET]-(p) RETURN p.id AS id")
    assert set(found["id"][found["adverse"]]) == {each["id"] for each in met} & set(found["id"]) != set()


def test_a_stored_embedding_is_used_when_asked_for(company):
    company.embed(dim=8, write=True)
    found = company.team(members=["e010"], method="embedding", max_load=0, top=0).set_index("id")["score"]
    cosines = company.similar("e010", top=5).set_index("id")["score"]
    both = cosines.index.intersection(found.index)
    assert len(both) > 0
    assert list(2 * found[both] - 1) == pytest.approx(list(cosines[both]), abs=1e-3)
    assert len(company.classify("role", method="embedding")) > 0


def test_assign_is_stored_and_its_model_is_kept(rows, company, cypher, monkeypatch):
    found = rows("assign", "--top", 2, "--write")
    assert list(found)[:5] == ["task", "person", "rank", "score", "reason"]
    waiting = cypher("MATCH (t:Task {status: 'open'}) WHERE NOT (t)<-[:ASSIGNED_TO]-() RETURN t.id AS id")
    assert sorted(found["task"]) == sorted(2 * [each["id"] for each in waiting])
    stored = rows("query", "assignees")
    assert (
        stored[["task", "id"]].to_numpy().tolist()
        == found.query("rank == 1")[["task", "person"]].to_numpy().tolist()
    )

    monkeypatch.delattr(assigning, "train")
    new = company.assign(title="Repair the lasers", project="Fog Ruler")
    assert "lasers" in new["reason"][0]
    assert list(new.attrs["backtest"][0]) == BACKTEST
    spread = rows("assign", "--balance", "--cap", 2).groupby("person")["load"]
    assert (spread.size() + spread.first()).max() == 2


def test_experts_are_stored_and_queried(rows):
    found = rows("experts", "embedded", "c", "--write")
    assert list(found)[:4] == ["id", "name", "score", "reason"]
    assert found["reason"].str.contains("embedded-c").all()
    assert list(rows("query", "experts")["id"]) == list(found["id"])


def test_roles_are_predicted_beside_the_known_ones(rows, cypher):
    found = rows("classify", "--target", "role", "--top", 0, "--write")
    assert list(found)[:4] == ["id", "name", "value", "probability"]
    lacking = cypher("MATCH (p:Person) WHERE p.role IS NULL RETURN p.id AS id")
    assert set(found["id"]) == {each["id"] for each in lacking}
    stored = rows("query", "predicted-roles")
    assert stored.set_index("id")["role"].to_dict() == found.set_index("id")["value"].to_dict()


@pytest.mark.parametrize(
    ("arguments", "baseline"),
    [
        (("assign", "--cut", "2026-09-01", "--days", 90), "most-active-in-project"),
        (("team", "--method", "auto", "--cut", "2026-06-01"), "popularity"),
        (("classify", "--target", "role", "--method", "auto"), "neighbours"),
    ],
)
def test_each_backtest_beats_a_baseline(rows, arguments, baseline):
    found = rows("evaluate", *arguments)
    assert list(found) == BACKTEST
    first = found.groupby("method").first()
    assert first["value"]["auto"] > first["high"][baseline]

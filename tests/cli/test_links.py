def test_links_through_the_cli_honours_among_and_across(company, cli, tmp_path):
    teams = company.graph(graph="people").nodes.set_index("id")["team"]
    (tmp_path / "among.txt").write_text("\n".join(teams.index[:40]))
    options = ["--method", "adamic-adar", "--across", "team", "--among", tmp_path / "among.txt", "--top", 3]
    rows = cli(company, "links", "e010", *options, "--format", "json").rows
    assert list(rows)[:5] == ["source", "target", "rank", "score", "reason"]
    assert rows["rank"].tolist() == [1, 2, 3]
    assert set(rows["target"]) <= set(teams.index[:40][teams[:40] != teams["e010"]])


def test_the_backtest_through_the_cli_has_its_baselines(company, cli):
    rows = cli(company, "evaluate", "links", "--method", "srw", "--format", "json").rows
    ndcg = rows[rows["metric"] == "ndcg@10"].set_index("method")
    assert set(ndcg.index) == {"srw", "adamic-adar", "rwr", "popularity"}
    assert ndcg.loc["srw", "low"] > ndcg.loc["popularity", "high"]


def test_a_layer_chooses_the_vectors_that_links_and_team_compare(company, cli):
    def candidates(*arguments):
        return cli(company, *arguments, "--format", "json").rows["score"].tolist()

    for question in (["team", "--with", "e010"], ["links", "e010", "--set", "dim=16"]):
        assert candidates(*question, "--layer", "MET") != candidates(*question, "--layer", "REVIEWED")
    assert cli(company, "team", "--with", "e010", "--layer", "MTE").status == 2


def test_writing_for_one_person_or_task_leaves_the_suggestions_of_the_others(company, cypher):
    def stored(type):
        return {
            row["id"]: row["n"] for row in cypher(f"MATCH (a)-[:{type}]->() RETURN a.id AS id, count(*) AS n")
        }

    def current(analysis):
        return company.runs().query("current and analysis == @analysis")

    company.links(method="jaccard", top=3, write=True)
    everyone = stored("SUGGESTED")
    for top in (5, 1):
        company.links("e010", method="adamic-adar", top=top, write=True)
        assert stored("SUGGESTED") == everyone | {"e010": top} and len(everyone) > 100
    assert len(current("links")) == 2  # the run for everyone, and the last one for e010
    company.links("e010", method="jaccard", among=["e010"], write=True)
    assert stored("SUGGESTED") == {id: n for id, n in everyone.items() if id != "e010"}
    company.links(method="jaccard", top=3, write=True)
    assert stored("SUGGESTED") == everyone and len(current("links")) == 1

    task = company.assign(top=2, write=True)["task"][0]
    waiting = stored("SUGGESTED_ASSIGNEE")
    company.assign(task, top=4, write=True)
    assert stored("SUGGESTED_ASSIGNEE") == waiting | {task: 4}
    [row] = cypher("MATCH (:Task {id: $task})-[:PART_OF]->(p:Project) RETURN p.id AS id", task=task)
    theirs = company.assign(project=row["id"], top=1, write=True)["task"]
    assert stored("SUGGESTED_ASSIGNEE") == waiting | dict.fromkeys(theirs, 1) and len(theirs) < len(waiting)
    company.clean()
    assert not stored("SUGGESTED") and not stored("SUGGESTED_ASSIGNEE")

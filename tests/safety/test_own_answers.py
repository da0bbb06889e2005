"""A write replaces only its own answer, and no output replaces what it should not."""

import pytest

from graphdb_app import InputError

TOPICS = "MATCH (p)-[e:EXPERT_IN]->() RETURN e.topic AS topic, collect(p.id) AS ids ORDER BY topic"
TEAMS = "MATCH ()-[:SUGGESTED_FOR]->(j) RETURN DISTINCT j.id AS id ORDER BY id"
RANK = '[[analysis]]\nrun = "rank"\n'


def topics(cypher):
    return {row["topic"].lower(): sorted(row["ids"]) for row in cypher(TOPICS)}


def test_two_topics_and_two_teams_coexist_and_a_sync_keeps_them_current(firm, load, cypher, files, configure):
    configure(firm, RANK)
    for topic in ("lasers", "billing", "Lasers"):
        firm.experts(topic, write=True)
    for project in ("Apollo", "Borealis"):
        firm.team(join=project, write=True)
    assert topics(cypher) == {"lasers": ["p1", "p2", "p5"], "billing": ["p2", "p3", "p4"]}
    assert cypher(TEAMS) == [{"id": "Apollo"}, {"id": "Borealis"}]
    assert firm.sync()["state"].tolist() == ["unchanged", "done", *["unchanged"] * 4]

    load(people=files["people"].replace("ios", "lasers"))
    assert firm.sync()["state"].tolist()[2:] == ["done"] * 4
    assert topics(cypher) == {"lasers": ["p1", "p2", "p5", "p6"], "billing": ["p2", "p3", "p4"]}
    assert cypher(TEAMS) == [{"id": "Apollo"}, {"id": "Borealis"}]
    assert set(firm.sync()["state"]) == {"unchanged"}


def test_they_coexist_in_the_configuration_too(firm, cypher, configure):
    entries = [
        ("experts", "text", "lasers"),
        ("experts", "text", "billing"),
        ("team", "join", "Apollo"),
        ("team", "join", "Borealis"),
    ]
    configure(
        firm, "".join(f'[[analysis]]\nrun = "{run}"\n{key} = "{value}"\n' for run, key, value in entries)
    )
    assert firm.sync()["state"].tolist() == ["unchanged", *["done"] * 4]
    assert set(topics(cypher)) == {"lasers", "billing"} and len(cypher(TEAMS)) == 2
    assert set(firm.sync()["state"]) == {"unchanged"}


def test_a_stored_answer_whose_subject_is_gone_goes_too(firm, load, cypher, files, configure):
    configure(firm, RANK)
    firm.experts("ios", write=True)
    firm.experts("lasers", write=True)
    load(people=files["people"].replace("ios", "billing"))
    assert firm.sync()["state"].tolist() == ["unchanged", "done", "skipped", "done"]
    assert set(topics(cypher)) == {"lasers"}
    assert len(firm.sync()) == 3


@pytest.mark.parametrize("command", [["embed"], ["export"], ["subgraphs", "embed"]])
def test_no_output_overwrites_a_source(firm, cli, command, load):
    load(**{"more.edges": "source,target\np1,p6\n"})
    (firm.folder / "link.csv").symlink_to(source := firm.folder / "more.edges.csv")
    for name in ["more.csv"] if command == ["export"] else ["more.edges.csv", "link.csv"]:
        outcome = cli(firm, *command, "--out", firm.folder / name)
        assert outcome.status == 2 and "is a source" in outcome.err
    assert source.read_text() == "source,target\np1,p6\n"


@pytest.mark.parametrize("privacy", ["pseudonymise", "groups_only"])
def test_a_page_without_names_stays_so_until_names_are_asked_for(firm, load, configure, privacy):
    configure(firm, 'report = "report.html"\n' + RANK)
    page = firm.report(**{privacy: True})
    before = page.read_text()
    load(more="source,target,time\np1,p6,2026-12-09\n")
    firm.sync()
    assert before != page.read_text() and "Ida Moss" not in page.read_text()
    with pytest.raises(InputError, match="--named"):
        firm.report()
    assert "Ida Moss" in firm.report(named=True).read_text()


def test_groups_only_masks_people_in_the_names_of_teams_and_projects(workspace, load):
    teams = ["Team Łucja Moss", "Team jon.reed"]
    names = ["Łucja Moss", "Jon Reed", *(f"Worker Number{at}" for at in range(10))]
    load(
        people="id,name,team\n" + "".join(f"p{at},{name},{teams[at % 2]}\n" for at, name in enumerate(names)),
        tasks="id,title,project,assignee\n"
        + "".join(f't{at},Job,"Leave cover for REED, Jon",p{at}\n' for at in range(12)),
    )
    text = workspace.report(groups_only=True).read_text().partition("deck.gl")[0]
    assert "Leave cover for [person]" in text and "Team [person] 1" in text and "Team [person] 2" in text
    assert not any(word in text.lower() for word in ("łucja", "moss", "reed", "u0141ucja"))


def test_the_report_uses_the_configured_methods(firm, configure, monkeypatch):
    from graphdb_app.report import writing

    studies = []
    monkeypatch.setattr(writing, "page", lambda study: studies.append(study) or "")
    entries = {"links": "adamic-adar", "communities": "weak-components"}
    configure(
        firm,
        "".join(f'[[analysis]]\nrun = "{run}"\nmethod = "{method}"\n' for run, method in entries.items()),
    )
    firm.report()
    [study] = studies
    assert study.introductions.details["method"] == "adamic-adar" and set(study.partition) == {0}

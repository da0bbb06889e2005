"""The step that an error ends with has to work."""

import re
import shlex

import pytest


@pytest.mark.parametrize(
    ("key", "question"), [("staffNumber", "rank"), ("staffNumber", "people list"), ("id", "what-if")]
)
def test_a_full_database_without_a_mapping_leads_to_init(workspace, cypher, cli, key, question):
    cypher(f"CREATE (:Employee {{{key}: 1, name: 'Ada'}})-[:KNOWS]->(:Employee {{{key}: 2, name: 'Bo'}})")
    refused = cli(workspace, *question.split())
    assert refused.status == 2 and "demo" not in refused.err
    step = re.findall(r"`graphdb-app ([^`]+)`", refused.err.splitlines()[-1])[-1]
    assert cli(workspace, *shlex.split(step)).status == 0
    assert cli(workspace, *question.split()).status == 0


def test_an_empty_database_and_people_without_ties_lead_to_load(workspace, load, cli):
    assert "graphdb-app load PATH" in cli(workspace, "rank").err
    load(people="id,name\nada,Ada\nbo,Bo\n")
    assert "graphdb-app load PATH" in cli(workspace, "rank").err
    load(mail="source,target\nada,bo\n")
    assert cli(workspace, "rank").status == 0

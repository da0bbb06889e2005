"""Every question's answer on the demo, against the recorded one.

To record them anew, run this file with GRAPHDB_RECORD=1, and say in the commit why they changed.
"""

import io
import os
import shlex
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

ANSWERS = Path(__file__).with_name("answers")
EXACT = {
    "rank": "rank",
    "rank-from": "rank --from e010 --top 10",
    "rank-selected": "rank --method betweenness --type REVIEWED --since 2026-01-01 --unweighted --top 10",
    "communities": "communities --around e010 --hops 1",
    "spread": "spread --from e010 --runs 50",
    "spread-seeds": "spread --top 3 --runs 50",
    "profile": "profile --graph people",
    "stakeholders": "stakeholders --top 40",
    "stakeholders-project": "stakeholders 'Fog Ruler'",
    "stakeholders-earlier": "stakeholders --until 2025-12-31 --top 10",
    "what-if": "what-if",
    "what-if-leaves": "what-if --leaves e010 e020 e030",
    "plan": "plan --top 2",
    "experts": "experts lasers",
    "experts-project": "experts Fog Ruler",
    "team-join": "team --join 'Fog Ruler'",
    "team-with": "team --with e010 e020 --method ppr",
    "team-skills": "team --skills lasers,billing,ios",
    "team-replace": "team --replace e010",
    "assign": "assign --project 'Fog Ruler'",
    "assign-new": "assign --title 'Calibrate the lasers'",
    "links-adamic-adar": "links e010 --method adamic-adar",
    "changes": "changes --before 2026-07-01 --top 5",
    "evaluate-assign": "evaluate assign",
    "evaluate-team": "evaluate team --method ppr",
    "evaluate-links": "evaluate links --method adamic-adar",
    "evaluate-clusters": "evaluate clusters --target team --method leiden --repeats 1",
}
ROUGH = {
    "links": ("links e010", "target"),
    "classify": ("classify --target role", "id"),
    "similar": ("similar e010", "id"),
    "evaluate-classify": ("evaluate classify --target team --method properties", "method"),
    "evaluate-labels": ("evaluate labels --target team --repeats 1", "method"),
    "evaluate-reconstruction": ("evaluate reconstruction --graph people", "method"),
    "subgraphs-embed": ("subgraphs embed --dim 2 --set epochs=2", "id"),
}
"""Boosted trees and vectors differ with the libraries' releases, so these need only name much the same rows."""


@pytest.fixture
def answers(company, cli):
    def answers(name, command):
        outcome, file = cli(company, *shlex.split(command), "--format", "csv"), ANSWERS / f"{name}.csv"
        assert outcome.status == 0, outcome.err
        found = pd.read_csv(io.StringIO(outcome.out)).drop(columns="seconds", errors="ignore")
        if os.environ.get("GRAPHDB_RECORD"):
            found.to_csv(file, index=False, float_format="%.6g", lineterminator="\n")
        return found, pd.read_csv(file)

    return answers


@pytest.mark.parametrize("name", EXACT)
def test_the_answer_is_the_recorded_one(answers, name):
    found, recorded = answers(name, EXACT[name])
    assert len(recorded)
    pd.testing.assert_frame_equal(found, recorded, check_dtype=False, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("name", ROUGH)
def test_the_answer_is_close_to_the_recorded_one(answers, company, name):
    command, key = ROUGH[name]
    if name.startswith("subgraphs") and not find_spec("torch_geometric"):
        pytest.skip("needs the extra `neural`")
    if name == "similar":
        company.embed(write=True)
    found, recorded = answers(name, command)
    assert list(found) == list(recorded) and len(found) == len(recorded) > 0
    assert found[key].isin(recorded[key]).mean() >= 0.7

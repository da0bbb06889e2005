"""What the report says, and what it keeps out."""

import html
import json
import re
import stat
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphdb_app.graph.core import Graph
from graphdb_app.graph.people import fold_people
from graphdb_app.graph.selection import Selection
from graphdb_app.report import html as report_html
from graphdb_app.report import opening, sections
from graphdb_app.report import study as report_study
from graphdb_app.report.html import page
from graphdb_app.report.layout import layout
from graphdb_app.report.pseudonyms import Pseudonyms
from graphdb_app.report.study import Study


def ours(text):
    """The page without the library and the scripts' checksums, which are the same in every report."""
    return re.sub(r"'sha256-[^']*'", "", text.replace(report_html.deck(), ""))


def data_of(text):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', text)[1])


def findings_of(text):
    headlines = re.findall(r'<p class="label">.*?<h3>(.*?)</h3>', text, re.DOTALL)
    return [html.unescape(re.sub("<.*?>", "", headline)) for headline in headlines]


def edge_list(graph):
    return Graph.from_edges(nx.to_pandas_edgelist(graph)[["source", "target"]])


def earlier(firm):
    """A sync at which someone was there who has since gone from the data."""
    people = fold_people(firm.until(firm.span[0] + 100 * 86_400))
    nodes = people.describe().replace({"zq-p05": "zq-gone", "Zq Human 05": "Zq Leaver"})
    return lambda: [(1_710_000_000.0, Graph.build(nodes, people.events))]


def test_the_page_leads_with_findings_and_holds_only_what_it_shows(firm):
    text = ours(page(Study(firm, synced=earlier(firm))))
    assert findings_of(text)[0] == "“Zq chore 34” is 57 days late, and delays Zq Venture 0."
    assert "2023-11-14 to 2024-" in text and "Since the sync of 2024-03-09" in text and "Zq Leaver" in text
    for hidden in ("@example.com", "unshown-zq", "zq-p0", "zq-role", "zq-t3", "<img"):
        assert hidden not in text
    assert text == ours(page(Study(replace(firm), synced=earlier(firm))))


def test_figures_agree_with_networkx(firm):
    study = Study(firm)
    graph = nx.from_scipy_sparse_array(fold_people(firm).adjacency)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    first, second = range(8), range(8, 16)
    share = nx.cut_size(graph, first, second, "weight") / nx.volume(graph, first, "weight")
    assert sections.matrix(study)["shares"][0][1] == pytest.approx(share)


@pytest.mark.parametrize("groups_only", [False, True])
def test_pseudonymised_nothing_that_the_user_wrote_is_left(firm, groups_only):
    study = Study(firm, ["zq_fought"], earlier(firm), groups_only=groups_only).pseudonymised()
    text = ours(page(study))
    assert "zq" not in text.lower() and "example.com" not in text
    assert re.search(r"Project \d", findings_of(text)[0])
    for graph in (study.graph, study.synced()[0][1]):
        assert "zq" not in (graph.nodes.to_csv() + graph.events.to_csv()).lower()
    plain = Study(firm, ["zq_fought"])
    assert sorted(study.ties.data) == pytest.approx(sorted(plain.ties.data))
    assert study.plans.overdue.sum() == plain.plans.overdue.sum() == 6


def test_pseudonyms_follow_no_order_and_differ_each_time():
    ids = [f"p{at:03}" for at in range(300)]
    graph = Graph.from_edges(pd.DataFrame({"source": ids, "target": ids, "weight": range(300)}))

    def numbers():
        hidden = Pseudonyms([graph]).graph(graph)
        return (
            hidden.nodes["id"]
            .str.removeprefix("Person ")
            .astype(int)
            .to_numpy()[hidden.source[np.argsort(hidden.weight)]]
        )

    one, other = numbers(), numbers()
    assert abs(np.corrcoef(one, range(300))[0, 1]) < 0.4 and (one == other).mean() < 0.1


@pytest.mark.parametrize("by", ["team", "manager"])
def test_groups_only_shows_no_individual_and_no_small_group(firm, by):
    if by == "manager":
        people = np.flatnonzero(firm.labelled("Person"))
        lines = pd.DataFrame(
            {"source": people, "target": people[np.arange(26) // 8 * 8], "type": "REPORTS_TO", "weight": 1.0}
        )
        firm = Graph.build(firm.nodes.drop(columns="team"), pd.concat([firm.events, lines]))
    study = Study(firm, synced=earlier(firm), groups_only=True)
    text = ours(page(study))
    for hidden in ("Human", "Leaver", "onerror", "zq-p", "chore", "peril", "Crew 3", "Venture 1"):
        assert hidden not in text
    assert data_of(text)["members"] == [8, 8, 8] and "Zq Venture 0" in text
    assert min(part["people"] for row in sections.chart(study)["rows"] for part in row["parts"]) >= 5


def test_beyond_the_limit_the_map_shows_groups_and_says_so(firm, monkeypatch):
    monkeypatch.setattr(report_study, "MOST_ON_MAP", 20)
    text = page(Study(replace(firm)))  # a copy, or the page would be kept for other tests
    assert data_of(text)["members"] == [8, 8, 8, 2] and "so the map shows groups" in text


def test_a_bare_edge_list_has_findings_and_says_what_to_load():
    text = page(Study(edge_list(nx.karate_club_graph())))
    assert (
        findings_of(text)[0] == "5 people are tied to the rest only through 0."
        and "The data has no dates" in text
    )
    for advice in (
        "Load a people table with a <code>team",
        "load tasks with",
        "There is nothing to compare with yet",
    ):
        assert advice in text


@pytest.mark.parametrize("groups_only", [False, True])
def test_the_smallest_graphs_give_a_page(groups_only):
    pair = edge_list(nx.path_graph(2))
    things = Graph.build(pair.nodes.assign(label="Paper"), pair.events)
    untied = Graph.build(pair.nodes.assign(label=["Person", "Task"]), pair.events.assign(type="ASSIGNED_TO"))
    for graph in (pair, things, untied):
        text = ours(page(Study(graph, groups_only=groups_only)))
        assert "</footer>" in text and not re.search(r"\bnan\b|\bNone\b", text)


def test_the_layout_keeps_communities_together():
    graph = nx.planted_partition_graph(4, 25, 0.4, 0.01, seed=1)
    graph.add_node(100)
    points = layout(sparse.csr_array(nx.to_scipy_sparse_array(graph, dtype=float)), np.zeros(101, int))
    distance, block = np.abs(points[:100, None] - points[:100]), np.arange(100) // 25
    np.fill_diagonal(distance, np.inf)
    assert (block[distance.argmin(axis=1)] == block).mean() > 0.9
    assert np.abs(points).argmax() == 100 and np.abs(points).max() <= 1 + 1e-9


def test_the_command_stores_nothing_and_compares_with_the_last_sync(workspace, load, cli, cypher):
    assert cli(workspace, "report").status == 2
    (workspace.folder / "graphdb.toml").write_text('[[analysis]]\nrun = "rank"\n')
    load(mail="source,target\nzq-a,zq-b\nzq-b,zq-c\n")
    outcome, file = cli(workspace, "report"), workspace.folder / "report.html"
    assert outcome.status == 0 and outcome.err.split() == ["Wrote", *f"{file.resolve()}.".split()]
    assert sorted(data_of(file.read_text(encoding="utf-8"))["names"]) == ["zq-a", "zq-b", "zq-c"]
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert cypher("MATCH (r:Run) RETURN count(r) AS runs") == [{"runs": 0}]

    assert cli(workspace, "sync").status == 0
    load(chat="source,target\nzq-c,zq-new\n")
    assert cli(workspace, "sync").status == 0
    assert re.search(
        r"Since the sync of.*Newly connected.*zq-new",
        workspace.report().read_text(encoding="utf-8"),
        re.DOTALL,
    )
    assert cli(workspace, "report", "--pseudonymise", "--source", "mail", "--around", "zq-a").status == 0
    assert "zq" not in ours(file.read_text(encoding="utf-8")).lower()
    assert "must end in .html" in cli(workspace, "report", "--out", workspace.folder / "mail.csv").err


def test_doubts_are_on_the_page_and_an_empty_period_is_refused(workspace, load, cli):
    load(
        zq_old="source,target,time\nzq-a,zq-b,2020-01-01\n",
        people="id,name\nzq-a,Zqa Quill\nzq-b,Zqb Fern\n",
        staff="id,name\nzq-other,Zqb Fern\n",
        mail="source,target,time\nzq-b,zq-c,2021-01-01\nzq-c,zq-d,2021-06-01\n",
    )

    def doubts(selection=None, **privacy):
        def read(session):
            study = opening.study_of(session, selection or Selection(), opening.Privacy(**privacy), live=True)
            return re.search(r'<ul id="doubts".*?</ul>', page(study, later=report_html.SECTIONS), re.DOTALL)[
                0
            ]

        return workspace.reading(read)

    for doubt in ("probably in the data twice", "zq_old.csv ends on 2020-01-01", "ends on 2021-06-01"):
        assert doubt in doubts()
    for private in (doubts(pseudonymous=True), doubts(groups_only=True)):
        assert "1 source is far behind" in private and "zq" not in private
    assert "far behind" not in doubts(Selection(until="2020-06-01"))

    load(tasks="id,title,project,assignee\nt1,Job,Shop,zq-b\n")
    outcome = cli(workspace, "report", "--since", "2022-01-01")
    assert outcome.status == 2 and "runs from 2020-01-01 to 2021-06-01" in " ".join(outcome.err.split())
    text = workspace.report(since="2021-03-01").read_text(encoding="utf-8")
    assert "2021-06-01 to 2021-06-01" in text and "judged on all history" in text

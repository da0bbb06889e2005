"""The ways of moving data that only large graphs take, on small ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphdb_app import Workspace
from graphdb_app.base import memory
from graphdb_app.catalogue.links import Links
from graphdb_app.errors import InputError
from graphdb_app.store import bulk, load_edges, pull
from graphdb_app.store.bulk import Bulk

TIES = "source,target,weight,time\na,b,2,2024-01-01\na,b,3,2024-02-01\nb,c,1,2024-03-01\nc,d,0,2024-03-01\nd,a,1,\nd,a,1,"


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 3000)), max_size=60), st.integers(1, 9))
def test_writers_side_by_side_share_no_node_and_send_each_row_once(pairs, batch):
    ends = np.array(pairs, int).reshape(-1, 2)
    sent = []
    for lanes in Bulk("", len(ends), dict, batch, ends=tuple(ends.T)).rounds():
        rows = [[row for each in lane for row in each] for lane in lanes]
        touched = [set(ends[each].ravel()) for each in rows]
        assert sum(map(len, touched)) == len(set().union(*touched))
        assert all(len(each) <= batch for lane in lanes for each in lane)
        sent += [row for each in rows for row in each]
    assert sorted(sent) == list(range(len(ends)))


def test_a_load_by_two_writers_holds_every_event(workspace, monkeypatch):
    monkeypatch.setattr(bulk, "NEIGHBOURING_IDS", 1)
    monkeypatch.setattr(load_edges, "EVENTS_PER_BATCH", 20)
    ties = pd.DataFrame(np.random.default_rng(0).integers(0, 30, (300, 2)), columns=["source", "target"])
    workspace.load(ties.astype(str))
    graph = workspace.graph(directed=True)
    ids = graph.nodes["id"].astype(int).to_numpy()
    assert sorted(zip(ids[graph.source], ids[graph.target], strict=True)) == sorted(
        map(tuple, ties.to_numpy())
    )


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"unweighted": True}, {"until": "2024-01-15"}])
def test_summed_events_rank_as_single_ones_do(workspace, load, cypher, monkeypatch, options):
    load(ties=TIES, tasks="id,assignee\nt,a;c")
    cypher(
        "MATCH (b {id: 'b'}), (d {id: 'd'}) CREATE (b)-[:MET {weight: 4, weights: [9]}]->(d), (d)-[:MET]->(b), "
        "(b)-[:SUGGESTED {_result: 'run'}]->(d)"
    )
    expected = workspace.rank(**options)
    monkeypatch.setattr(pull, "SUMMED_FROM", 0)
    workspace.files.drop_derived()
    pd.testing.assert_frame_equal(workspace.rank(write=True, **options), expected)
    [run] = cypher("MATCH (run:Run) RETURN run.graph AS seen")
    assert ("of all dates" in run["seen"]) == ("until" not in options)


def test_a_negative_weight_is_not_lost_in_a_sum(workspace, load, monkeypatch):
    load(ties="source,target,weight\na,b,5\na,b,-2")
    monkeypatch.setattr(pull, "SUMMED_FROM", 0)
    with pytest.raises(InputError, match="has weight -2"):
        workspace.rank()


@pytest.mark.parametrize("unusable", ["'strong'", "true"])
def test_a_summed_weight_may_be_text_but_must_be_a_number(workspace, cypher, monkeypatch, unusable):
    cypher(
        "CREATE (a:Person {id: 'a'})-[:MET {weight: '3'}]->(:Person {id: 'b'}), (a)-[:MET]->(:Person {id: 'c'})"
    )
    monkeypatch.setattr(pull, "SUMMED_FROM", 0)
    assert workspace.rank(method="degree")["score"].tolist() == [4, 3, 1]
    cypher("MATCH ()-[r]->({id: 'c'}) SET r.weight = " + unusable)
    with pytest.raises(InputError, match=r"a -\[MET\]-> c has weight nan"):
        workspace.rank()


def test_work_that_cannot_fit_is_refused_with_an_estimate(workspace, load, cli, monkeypatch):
    load(ties=TIES)
    monkeypatch.setattr(Links, "declared", replace(Links.declared, bytes_per_item=1e15))
    refused = cli(workspace, "links")
    assert refused.status == 2 and "links on 4 nodes and 5 events needs about 9,000,000.0 GB" in refused.err
    monkeypatch.setattr(pull, "BYTES_PER_RELATIONSHIP", 1e15)
    with pytest.raises(memory.WouldNotFit, match=r"Reading \d+ nodes and 3 relationships"):
        workspace.rank()
    for constant, work in (
        ("catalog.core.BYTES_PER_ROW", "Loading"),
        ("io.files.BYTES_PER_BYTE", "Reading more.csv"),
    ):
        monkeypatch.setattr(f"graphdb_app.sources.{constant}", 1e15)
        with pytest.raises(InputError, match=f"{work}.* needs about"):
            load(more="source,target\nx,y")
    assert workspace.query("MATCH (p:Person) RETURN count(p) AS people")["people"][0] == 4


def test_a_routing_address_reads_what_it_has_just_written(workspace, address):
    routing = replace(address, uri=address.uri.replace("bolt://", "neo4j://"))
    with Workspace(workspace.folder, address=routing) as routed:
        routed.load(pd.DataFrame({"source": ["a", "a"], "target": ["b", "c"]}))
        routed.rank(write=True)
        assert routed.query("top-people")["id"].tolist() == ["a", "b", "c"]

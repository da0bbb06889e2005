"""The ways of moving data that only large graphs take, on small ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    pd.testing.assert_frame_equal(workspace.rank(write=True, **options), expected)
    [run] = cypher("MATCH (run:Run) RETURN run.graph AS seen")
    assert ("of all dates" in run["seen"]) == ("until" not in options)


def test_a_negative_weight_is_not_lost_in_a_sum(workspace, load, monkeypatch):
    load(ties="source,target,weight\na,b,5\na,b,-2")
    monkeypatch.setattr(pull, "SUMMED_FROM", 0)
    with pytest.raises(InputError, match="has weight -2"):
        workspace.rank()

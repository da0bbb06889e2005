"""A sync redoes only some people's suggestions, and what is stored stays close to a fresh answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from graphdb_app.algorithms.links import forecast, ranker
from graphdb_app.base import models
from graphdb_app.base.times import DAY
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.questions.links import updating

links = on_graph("links")
PEOPLE, FIRST, STEP = 900, 9000, 12


@pytest.fixture(scope="module")
def history():
    """Most ties stay within a team of 30, and a few people are very outgoing. The last ones join late."""
    random, count = np.random.default_rng(0), FIRST + 50 * STEP
    outgoing = random.pareto(2, PEOPLE) + 1
    source, far = random.choice(PEOPLE, (2, count), p=outgoing / outgoing.sum())
    target = np.where(random.random(count) < 0.8, source // 30 * 30 + random.integers(30, size=count), far)
    joins = np.where(np.arange(PEOPLE) % 50 == 0, FIRST + np.arange(PEOPLE) // 2, 0)
    events = pd.DataFrame({"source": source, "target": target, "time": np.arange(count) * DAY / 200})
    events = events[np.maximum(joins[source], joins[target]) <= np.arange(count)]
    return events.assign(**{end: "p" + events[end].astype("str") + "x" for end in ("source", "target")})


def after(history, events):
    return Graph.from_edges(history[history.index < events])


@pytest.fixture(scope="module")
def trained(history):
    with models.kept_in(store := models.InMemory()):
        links(after(history, FIRST), person="p1x", settings={"sources": 100})
    return store.models


class Syncs:
    """Stands in for the database, which holds `rows`."""

    def __init__(self, trained):
        self.store, self.rows, self.redone = models.InMemory(dict(trained)), None, None

    def fresh(self, graph, **options):
        with models.kept_in(self.store):
            return links(graph, settings={"sources": 100}, **options)

    def sync(self, graph):
        [ties] = self.fresh(graph, storing=True).stored
        assert ties.continues == (ties.only_from is not None)
        self.redone = ties.only_from
        standing = [self.rows[~self.rows["source"].isin(ties.only_from)]] if ties.continues else []
        self.rows = pd.concat([*standing, ties.rows], ignore_index=True)


@pytest.fixture
def syncs(trained, history, monkeypatch):
    monkeypatch.setattr(updating, "SAMPLE", 200)
    monkeypatch.setattr(updating, "STALE", 0.04)  # so small a sample needs a wider margin
    (found := Syncs(trained)).sync(after(history, FIRST))
    return found


def pairs(rows):
    return set((rows["source"] + rows["target"]).tolist())


def naming(rows, person):
    return rows[(rows["source"] == person) | (rows["target"] == person) | rows["reason"].str.contains(person)]


def test_fifty_small_syncs_do_not_drift(syncs, history):
    redone, agreeing, first = [], [], pairs(syncs.rows)
    for step in range(1, 51):
        syncs.sync(graph := after(history, FIRST + step * STEP))
        redone.append(len(syncs.redone))
        met = history.loc[FIRST : FIRST + step * STEP - 1]
        for ends in (["source", "target"], ["target", "source"]):
            assert syncs.rows.merge(met, left_on=["source", "target"], right_on=ends).empty
        assert syncs.rows["source"].value_counts().tolist() == [10] * graph.size
        if step % 5 == 0:
            fresh = pairs(syncs.fresh(graph).rows)
            agreeing.append(len(fresh & pairs(syncs.rows)) / len(fresh))
    assert min(agreeing) >= 0.95 and len(fresh & first) / len(fresh) < 0.9
    assert np.mean(redone) < PEOPLE / 3


@pytest.mark.parametrize("change", ["leaves", "is renamed", "is removed", "loses their ties"])
def test_all_that_named_someone_is_exact_at_once(syncs, history, change):
    graph, person = after(history, FIRST), syncs.rows["target"].value_counts().index[100]
    is_them, concerned = (graph.nodes["id"] == person).to_numpy(), set(naming(syncs.rows, person)["source"])
    if change == "leaves":
        graph = replace(graph, nodes=graph.nodes.assign(roster=np.where(is_them, "left", None)))
    elif change == "is renamed":
        graph = replace(graph, nodes=graph.nodes.assign(name=graph.nodes["name"].mask(is_them, "Kim")))
    elif change == "is removed":
        graph = graph.with_nodes(~is_them)
    else:
        graph = graph.with_events(~is_them[graph.source] & ~is_them[graph.target])
    syncs.sync(graph)
    assert change == "is removed" or len(concerned) <= len(syncs.redone) < PEOPLE
    stored, fresh = (
        rows[rows["source"].isin(concerned)].iloc[:, :5].sort_values(["source", "rank"], ignore_index=True)
        for rows in (syncs.rows, syncs.fresh(graph).rows)
    )
    pd.testing.assert_frame_equal(stored, fresh)
    assert change == "leaves" or not syncs.rows["reason"].str.contains(person).any()


def test_a_model_is_trained_anew_when_new_ties_belie_its_forecast(trained, history, monkeypatch):
    model = next(each for each in trained.values() if "forecast" in each)
    assert forecast.is_borne_out(model, after(history, FIRST + 600))
    later = history[history.index >= FIRST]
    strangers = later.assign(target=np.random.default_rng(0).permutation(later["target"]))
    changed = Graph.from_edges(pd.concat([history[history.index < FIRST], strangers]))
    assert not forecast.is_borne_out(model, changed)
    monkeypatch.delattr(ranker, "fit")
    with pytest.raises(AttributeError, match="fit"):
        Syncs(trained).fresh(changed)

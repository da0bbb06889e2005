"""`--cluster`, on a scheduler and two worker processes on loopback."""

import os
import signal
import sys

import dask
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

from graphdb_app.base import cluster
from graphdb_app.errors import GraphdbError, InputError

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def scheduler():
    # The memory manager would drop an idle worker's copies at moments of its own.
    settled = dask.config.set({"distributed.scheduler.active-memory-manager.start": False})
    with settled, LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
        yield running


@pytest.fixture
def at(scheduler):
    with Client(scheduler, set_as_default=False) as client:
        client.wait_for_workers(2)
    return scheduler.scheduler_address


@pytest.mark.parametrize(
    "arguments",
    [
        ["links", "--top", 3],
        ["assign"],
        ["evaluate", "links", "--method", "jaccard"],
        ["evaluate", "assign", "--cut", "2026-06-01", "--cut", "2026-09-01"],
        ["evaluate", "team", "--method", "ppr"],
        ["evaluate", "classify", "--target", "role"],
        ["evaluate", "labels", "--target", "team", "--repeats", 2],
    ],
    ids=lambda arguments: " ".join(map(str, arguments[:2])),
)
def test_the_workers_give_the_local_answer(company, cli, scheduler, at, monkeypatch, arguments):
    monkeypatch.setattr("graphdb_app.algorithms.links.pairs.BATCH", 32)
    monkeypatch.setattr("graphdb_app.algorithms.staffing.assigning.PLACES_PER_BATCH", 1000)
    local = cli(company, *arguments, "--format", "json").rows
    before = scheduler.scheduler.n_tasks
    pd.testing.assert_frame_equal(cli(company, *arguments, "--cluster", at, "--format", "json").rows, local)
    assert len(local) and scheduler.scheduler.n_tasks > before


def test_what_the_function_holds_reaches_each_worker_once(at, tmp_path):
    class Freight:
        def __setstate__(self, state):
            vars(self).update(state)
            with (tmp_path / "arrivals").open("a") as file:
                print(os.getpid(), file=file)

    freight = Freight()
    freight.size = 10
    with cluster.connected(at):
        assert list(cluster.cluster_map(lambda item: item + freight.size, range(600))) == list(range(10, 610))
    workers = [pid for pid in (tmp_path / "arrivals").read_text().split() if int(pid) != os.getpid()]
    assert len(workers) == len(set(workers)) == 2


def test_a_mistake_found_on_a_worker_is_the_users_message(at):
    def refuse(item):
        raise InputError("No such thing.")

    with cluster.connected(at), pytest.raises(InputError, match="No such thing"):
        list(cluster.cluster_map(refuse, range(2)))


@pytest.mark.parametrize("deaths", [1, 2])
def test_workers_killed_midway_change_nothing(company, at, tmp_path, monkeypatch, deaths):
    monkeypatch.setattr("graphdb_app.algorithms.links.pairs.BATCH", 8)
    with Client(at, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:deaths]
    local, apply, calls = company.links(method="adamic-adar"), cluster._apply, tmp_path / "calls"

    def dying(sent, items):
        with calls.open("a") as file:
            file.write(".")
        if calls.stat().st_size >= 4 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            for pid in sorted(victims, key=lambda pid: pid == os.getpid()):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        return apply(sent, items)

    monkeypatch.setattr(cluster, "_apply", dying)
    pd.testing.assert_frame_equal(company.links(method="adamic-adar", cluster=at), local)
    assert not any(map(psutil.pid_exists, victims))


def test_a_cluster_that_cannot_work_is_refused(at, monkeypatch):
    def refusal(address):
        with pytest.raises(GraphdbError) as raised, cluster.connected(address):
            pass
        return str(raised.value)

    assert "needs the address" in refusal(" ")
    assert "not a usable address" in refusal("pigeon://127.0.0.1:1")
    with monkeypatch.context() as patch:
        here = os.getpid()
        patch.setattr(cluster, "version", lambda name: "2" if os.getpid() == here else "1")
        assert "needs graphdb-app 2" in refusal(at)
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        idle = empty.scheduler_address
        assert "no workers" in refusal(idle)
    assert "Cannot reach" in refusal(idle)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in refusal(at)

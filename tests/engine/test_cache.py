"""The kept graph: used while the database stands, and never after."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from graphdb_app import Workspace
from graphdb_app.base import notes
from graphdb_app.base.memo import Memo
from graphdb_app.engine import cache_backing, cache_files, session
from graphdb_app.graph.core import Graph
from graphdb_app.store.version import version

MAIL = "source,target,time\n" + "".join(f"p{n},p{(n * n + 1) % 9},2024-01-{n + 1:02}\n" for n in range(20))


@pytest.fixture
def pulls(monkeypatch):
    """A list that grows with each reading of the graph."""
    made, pull = [], session.pull
    monkeypatch.setattr(session, "pull", lambda *given, **parts: made.append(parts) or pull(*given, **parts))
    return made


@pytest.fixture
def reopened(workspace, address):
    """The same question in a workspace that holds nothing in memory."""

    def ask(question, **options):
        with Workspace(workspace.folder, address=address) as other:
            return getattr(other, question)(**options)

    return ask


def files(workspace):
    return [file for file in workspace.files.cache.glob("graphs/**/*") if file.is_file()]


def test_the_graph_is_read_once_for_all_threads_and_processes(workspace, load, pulls, reopened):
    load(mail=MAIL)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: workspace.rank(), range(8)))
    for answer in [*answers, reopened("rank")]:
        pd.testing.assert_frame_equal(answer, answers[0])
        assert answer.attrs == answers[0].attrs
    assert len(pulls) == 1


def test_after_a_sync_no_question_reads_the_graph_even_if_results_are_stored(
    workspace, load, pulls, reopened
):
    load(mail=MAIL)
    workspace.sync()
    for _ in range(2):  # the first write of a new property name counts as a change
        pulls.clear()
        reopened("rank", start="p1", property="near", write=True)
        reopened("links", person="p1")
        reopened("stakeholders")
    assert not pulls


@pytest.mark.parametrize(
    "edit",
    [
        "MATCH (a:Person {id: 'p0'}), (b:Person {id: 'p7'}) CREATE (a)-[:MET {weight: 9}]->(b)",
        "MATCH (a:Person {id: 'p1'}) SET a.name = 'Renamed'",
        "MATCH (a:Person {id: 'p2'}) DETACH DELETE a",
    ],
)
def test_a_write_by_another_client_is_seen_at_once(workspace, load, cypher, reopened, edit):
    load(mail=MAIL)
    before = workspace.rank(write=True)
    cypher(edit)
    after = reopened("rank")
    assert not after.equals(before)
    pd.testing.assert_frame_equal(workspace.rank(), after)


def test_a_write_during_a_pull_or_between_our_own_is_seen(workspace, load, cypher, monkeypatch):
    load(mail=MAIL)
    pull = session.pull

    def overtaken(*given, **parts):
        graph = pull(*given, **parts)
        monkeypatch.setattr(session, "pull", pull)
        cypher("MATCH (a:Person {id: 'p1'}) SET a.name = 'Renamed'")
        return graph

    monkeypatch.setattr(session, "pull", overtaken)
    assert "Renamed" not in workspace.rank(write=True)["name"].tolist()
    assert "Renamed" in workspace.rank()["name"].tolist()


def test_only_commits_of_results_leave_the_graphs_version(workspace, load):
    load(mail=MAIL)
    touch = "MERGE (n:_GraphdbLock {id: 'test'}) SET n.held = randomUUID()"

    def versions(session):
        session.database.for_results().write(touch)
        found = [version(session.database), version(session.database)]
        for database in (session.database.for_results(), session.database):
            database.write(touch)
            found.append(version(database))
        return found

    first, again, results, other = workspace.reading(versions)
    assert first == again
    assert first.graph == results.graph != other.graph
    assert len({first.everything, results.everything, other.everything}) == 3


def test_a_new_mapping_and_a_new_day_are_seen(workspace, load, monkeypatch):
    tomorrow = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 86_400))
    load(mail=MAIL, people=f"id,left\np1,{tomorrow}\n")
    assert workspace.rank().attrs["absent"] == {}
    later = time.time() + 3 * 86_400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        assert workspace.rank().attrs["absent"] == {"p1": "left"}
    before = workspace.rank()
    (workspace.folder / "graphdb.toml").write_text(
        "[mapping.ties]\nKNOWS = \"RETURN 'p0' AS source, 'p7' AS target, 9 AS weight\"\n"
    )
    assert not workspace.rank().equals(before)


@pytest.mark.parametrize("damage", ["cut", "flipped", "emptied", "deleted", "swapped"])
def test_a_damaged_cache_is_discarded(workspace, load, reopened, damage):
    load(mail=MAIL)
    right, chance = workspace.rank(start="p1"), np.random.default_rng(0)
    for share in (0.3, 0.6, 1):
        for file in (file for file in files(workspace) if chance.random() < share):
            content, at = bytearray(file.read_bytes()), chance.integers(max(file.stat().st_size, 1))
            content[at : at + 1] = bytes(~byte & 255 for byte in content[at : at + 1])
            other = files(workspace)[0].read_bytes()
            file.write_bytes({"cut": content[:at], "flipped": content, "swapped": other}.get(damage, b""))
            if damage == "deleted":
                file.unlink()
        pd.testing.assert_frame_equal(reopened("rank", start="p1"), right)


def test_a_file_that_was_signed_by_someone_else_is_not_unpickled(tmp_path, monkeypatch):
    cache_files.write(tmp_path / "kept", {"numbers": np.arange(5)})
    assert cache_files.read(tmp_path / "kept")["numbers"].tolist() == [0, 1, 2, 3, 4]
    monkeypatch.setattr(cache_files, "_key", lambda: b"another user's")
    with pytest.raises(cache_files.Unreadable):
        cache_files.read(tmp_path / "kept")


def test_its_size_is_bounded_on_disk_and_in_memory(workspace, load, cypher, monkeypatch):
    monkeypatch.setattr(cache_backing, "LEAST_ROOM", 0)
    load(mail=MAIL)
    for day in range(1, 15):
        workspace.rank(since=f"2024-01-{day:02}")
    sizes = [file.stat().st_size for file in files(workspace) if file.suffix != ".label"]
    assert sum(sizes) <= cache_backing.ROOM * max(sizes)
    assert len(workspace.cache._selections) <= 8
    cypher("MATCH (a:Person {id: 'p2'}) DETACH DELETE a")
    workspace.rank(since="2024-01-02")
    assert len(list(workspace.files.cache.glob("graphs/*/"))) == 1


def test_what_a_caller_does_to_an_answer_stays_theirs(workspace, load):
    load(mail=MAIL)
    right, graph = workspace.stakeholders().copy(), workspace.graph()
    graph.nodes["name"], graph.events["weight"] = "changed", 0.0
    rows = workspace.stakeholders()
    rows["name"] = "changed"
    pd.testing.assert_frame_equal(workspace.stakeholders(), right)


def test_facts_come_back_from_disk_with_their_notes_and_their_graph(tmp_path):
    def opened():
        memo = Memo()
        memo.backing = cache_backing.OnDisk(tmp_path, memo)
        return memo

    graph = opened().once("graph", lambda: Graph.from_edges(pd.DataFrame({"source": ["a"], "target": ["b"]})))
    graph.once("fact", lambda: notes.warn("Mind the gap.") or (graph, np.ones(3)))
    graph = opened().once("graph", pytest.fail)
    with notes.collecting() as made:
        its_graph, numbers = graph.once("fact", pytest.fail)
    assert its_graph is graph and numbers.tolist() == [1, 1, 1] and list(made) == ["Mind the gap."]

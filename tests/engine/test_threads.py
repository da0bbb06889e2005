"""Threads share one workspace."""

import threading
from concurrent.futures import ThreadPoolExecutor

from graphdb_app.engine import asking

EDGES = "source,target,time\n" + "".join(
    f"p{at},p{at * 7 % 13},2026-01-{at + 1:02}\np{at},p{at + 1},2026-02-01\n" for at in range(13)
)
QUESTIONS = [
    ("rank", {}),
    ("rank", {"until": "2026-01-09"}),
    ("communities", {}),
    ("stakeholders", {}),
    ("what_if", {"leaves": ["p3"]}),
]


def test_questions_during_a_sync_get_their_own_answers_and_notes_and_a_writer_waits(
    workspace, load, monkeypatch
):
    load(edges=EDGES)
    expected = [getattr(workspace, name)(**options) for name, options in QUESTIONS]
    assert expected[1].attrs["notes"] and not expected[0].attrs["notes"]
    paused, go_on, publish, order = threading.Event(), threading.Event(), asking.publish, []

    def pausing(database, run, *arguments, **options):
        paused.set()
        assert go_on.wait(60)
        order.append(run.settings.get("property") == "mine")
        publish(database, run, *arguments, **options)

    monkeypatch.setattr(asking, "publish", pausing)
    with ThreadPoolExecutor(8) as pool:
        sync = pool.submit(workspace.sync)
        assert paused.wait(60)
        writer = pool.submit(workspace.rank, property="mine", write=True)
        asked = [pool.submit(getattr(workspace, name), **options) for name, options in QUESTIONS * 4]
        workspace.close()  # which must not cut anyone short
        for future, rows in zip(asked, expected * 4, strict=True):
            assert future.result().equals(rows) and future.result().attrs == rows.attrs
        go_on.set()
        assert "failed" not in set(sync.result()["state"]) and writer.result().equals(expected[0])
    assert order.index(True) == len(order) - 1

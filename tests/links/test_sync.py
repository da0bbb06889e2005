"""Through the database: a sync keeps its model, and stores only the lists that it redid."""

import numpy as np
import pandas as pd

from graphdb_app.algorithms.links import ranker
from graphdb_app.questions.links import updating

STORED = """MATCH (a)-[s:SUGGESTED]->(b)
RETURN a.id AS source, b.id AS target, s.score AS score, s.reason AS reason ORDER BY source, s.rank"""


def test_a_sync_after_new_events_and_a_departure(workspace, events, monkeypatch):
    monkeypatch.setattr(updating, "SAMPLE", 55)
    (workspace.folder / "graphdb.toml").write_text('[[analysis]]\nrun = "links"\n')
    file, events = workspace.folder / "edges.csv", events.assign(time=events["time"] + 1_700_000_000)
    events[:-8].to_csv(file, index=False)
    workspace.load(file)
    workspace.sync()
    before = workspace.query(STORED)

    monkeypatch.delattr(ranker, "fit")
    events.to_csv(file, index=False)
    leaver = before["target"].value_counts().index[-20]
    workspace.people_mark(leaver, "left")
    assert workspace.sync().set_index("step")["state"]["links"] == "done"
    stored, fresh = workspace.query(STORED), workspace.links()
    assert len(stored) == len(fresh) and leaver not in {*stored["source"], *stored["target"]}
    assert len(stored.merge(fresh, on=["source", "target"])) > 0.93 * len(fresh)
    assert 0.2 < np.isin(stored["score"], before["score"]).mean() < 0.99
    concerned = before["source"][before["target"] == leaver]
    pd.testing.assert_frame_equal(
        *(
            rows.loc[rows["source"].isin(concerned), list(stored)].reset_index(drop=True)
            for rows in (stored, fresh)
        )
    )
    assert workspace.sync().set_index("step")["state"]["links"] == "unchanged"

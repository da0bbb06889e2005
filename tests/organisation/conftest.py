"""Small organisations, written as text."""

import numpy as np
import pandas as pd
import pytest

from graphdb_app.base.times import to_seconds
from graphdb_app.graph.core import Graph

LABELS = {"t": "Task", "p": "Project", "s": "Skill", "c": "Process", "r": "Risk", "g": "Team"}
DATES = ("created", "done", "due", "start", "left")


def _build(facts, **properties):
    """`facts` are lines of `source TYPE target [date] [column=value]`, or just an id.

    An id of a letter and digits has the label in `LABELS`; any other is a person's. `properties` are by id.
    """
    lines = [line.split() for line in facts.replace(";", "\n").splitlines() if line.strip()]
    ids = list(dict.fromkeys([*(word for line in lines for word in line[:3:2]), *properties]))
    nodes = pd.DataFrame(
        {"id": id, "label": LABELS[id[0]] if id[1:].isdigit() else "Person", **properties.get(id, {})}
        for id in ids
    )
    for name in nodes.columns.intersection(DATES):
        nodes[name] = pd.to_datetime(nodes[name], utc=True, format="ISO8601")
    rows = [
        {"source": ids.index(source), "type": type, "target": ids.index(target), "weight": 1, "time": np.nan}
        | dict(word.split("=") if "=" in word else ("time", to_seconds(word)) for word in rest)
        for source, type, target, *rest in (line for line in lines if len(line) > 1)
    ]
    return Graph.build(nodes, pd.DataFrame(rows))


@pytest.fixture(scope="session")
def build():
    return _build

"""Histories of files as graphs in memory, from a list of changes or from a real repository."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.times import DAY, to_seconds
from graphdb_app.graph.core import Graph
from graphdb_app.questions.dispatch import on_graph
from graphdb_app.sources.merge import wanted
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems.git import commits

START = to_seconds("2024-01-01")


def history(changes, *more, **nodes):
    """A change is (day, author, paths[, reviewer]) in the project `shop`.

    `more` are undated ties, and `nodes` properties. Both name nodes as `Label:id`, and people by id alone.
    """
    table, events = {"Project:shop": {}}, []
    for number, (day, author, paths, *reviewers) in enumerate(changes):
        task, time = f"Task:c{number:04}", START + day * DAY
        moment = pd.Timestamp(time, unit="s", tz="UTC")
        table[task] = {"name": "Work", "kind": "commit", "status": "done", "created": moment, "done": moment}
        events += [(author, "ASSIGNED_TO", task, time), (task, "PART_OF", "Project:shop", time)]
        events += [(each, "REVIEWED", task, time) for each in reviewers]
        for path in paths.split():
            table[f"File:{path}"] = {"path": path, "project": "shop", "exists": True}
            events.append((task, "CHANGED", f"File:{path}", time))
    events += [(*tie.split(), np.nan) for tie in more]
    keys = dict.fromkeys([*table, *nodes, *(end for event in events for end in event[:3:2])])
    rows = (
        {"label": key.rpartition(":")[0] or "Person", "id": key.rpartition(":")[2]}
        | table.get(key, {})
        | nodes.get(key, {})
        for key in keys
    )
    place = {key: at for at, key in enumerate(keys)}
    ties = [(place[source], type, place[target], time) for source, type, target, time in events]
    return Graph.build(pd.DataFrame(rows), pd.DataFrame(ties, columns=["source", "type", "target", "time"]))


def usual(days=40):
    """Ada makes three changes in five, in core/. Bo has ui/ and Cy docs/."""
    turns = [("bo", "ui/v"), ("cy", "docs/p"), *[("ada", "core/m")] * 3]
    return [(day, turns[day % 5][0], f"{turns[day % 5][1]}{day % 3}.py") for day in range(days)]


def read_repository(path):
    tables = wanted.build({"repository": commits.read(path, SourceOptions()).tables}, []).tables
    nodes = pd.concat([table.assign(label=label) for label, table in tables.nodes.items()], ignore_index=True)
    keys, edges = pd.MultiIndex.from_frame(nodes[["label", "id"]]), tables.edges
    ends = {
        end: keys.get_indexer(pd.MultiIndex.from_frame(edges[[f"{end}_label", end]]))
        for end in ("source", "target")
    }
    return Graph.build(
        nodes.assign(name=nodes["name"].fillna(nodes["title"])),
        edges[["type", "weight", "time"]].assign(**ends),
    )


def ask(question, graph, **options):
    """The rows, and the notes as one text."""
    with notes.collecting() as made:
        found = on_graph(question)(graph, **options)
    return getattr(found, "rows", found), " ".join(made)

"""The people graph: direct ties, plus the ties that shared tasks and projects imply."""

from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
import pandas as pd

from graphdb_app.graph.core import PERSON, Graph, in_order

LARGEST_GROUP = 50
"""People who share something larger than this do not thereby know each other."""
SHARED_TYPES = {"Task": "SHARED_TASK", "Project": "SHARED_PROJECT"}


@dataclass(frozen=True, eq=False, kw_only=True)
class PeopleGraph(Graph):
    whole: Graph
    """What it was folded from, which alone shows who did what and when."""


def unfolded(graph: Graph) -> Graph:
    if not isinstance(graph, PeopleGraph):
        return graph
    return (
        graph.whole
        if graph.as_of is None or graph.as_of == graph.whole.as_of
        else graph.whole.until(graph.as_of)
    )


def with_ids_of(earlier: Graph, later: Graph) -> Graph:
    """The earlier graph with each person under their later id and name, as one node if they were merged since."""
    if "aliases" not in later.nodes:
        return earlier
    aliases = later.nodes["aliases"][later.labelled(PERSON)].explode().dropna().drop_duplicates()
    now = (
        earlier.nodes["id"]
        .map(pd.Series(aliases.index, aliases.astype("str")))[earlier.labelled(PERSON)]
        .dropna()
    )
    if now.empty:
        return earlier
    nodes = earlier.describe()
    nodes.loc[now.index, ["id", "name"]] = later.nodes[["id", "name"]].iloc[now.astype(int)].to_numpy()
    merged = nodes.groupby(["label", "id"], sort=False).ngroup().to_numpy()
    events = earlier.events.assign(source=merged[earlier.source], target=merged[earlier.target])
    events = events[events["source"] != events["target"]]
    return Graph.build(nodes.drop_duplicates(["label", "id"]), events, summed=earlier.summed)


def fold_people(graph: Graph) -> Graph:
    """Each pair in a group of n people gets an event of weight 1/(n-1), dated when the second joined.

    A group therefore gives each member a total weight of 1, whatever its size. Group sizes change with
    time, so `until` on the result folds again: nothing later than its time can show through.
    """
    people = graph.labelled(PERSON)
    if people.all():
        return graph
    direct = graph.events[people[graph.source] & people[graph.target]]
    shared = _shared_events(graph)
    events = direct
    if len(shared):
        events = in_order(pd.concat([direct, shared], ignore_index=True).astype({"type": "category"}))
    folded = replace(graph, events=events.reset_index(drop=True), rebuild=None).with_nodes(people)
    folded = replace(folded, rebuild=partial(_folded_until, graph))
    parts = {each.name: getattr(folded, each.name) for each in fields(Graph) if each.init}
    return PeopleGraph(**parts, whole=graph)


def _folded_until(graph: Graph, time: float) -> Graph:
    return fold_people(graph.until(time))


def memberships(graph: Graph) -> pd.DataFrame:
    """Every event that puts a `person` in a task or project (`group`), with its `time`.

    Having a part in a task is having a part in the tasks and the project that it is part of.
    """
    people, groups = graph.labelled(PERSON), graph.labelled(*SHARED_TYPES)
    events, real = graph.events, graph.weight > 0
    joined = events[people[graph.source] & groups[graph.target] & real]
    found = joined[["source", "target", "time"]].set_axis(["person", "group", "time"], axis=1)
    found = level = found.drop_duplicates()
    inside = events[groups[graph.source] & groups[graph.target] & graph.typed("PART_OF") & real]
    parents = inside[["source", "target", "time"]].set_axis(["group", "parent", "since"], axis=1)
    parents = parents.groupby(["group", "parent"], as_index=False)["since"].min()
    # A task may be part of itself by way of others, so climbing stops when it finds nothing new.
    while len(level):
        above = level.merge(parents, on="group")
        above = above.assign(group=above["parent"], time=np.fmax(above["time"], above["since"]))
        grown = pd.concat([found, above[found.columns]], ignore_index=True).drop_duplicates()
        found, level = grown, grown.iloc[len(found) :]
    return found.reset_index(drop=True)


def _shared_events(graph: Graph) -> pd.DataFrame:
    members = memberships(graph).fillna({"time": -np.inf})
    members = members.groupby(["group", "person"], as_index=False)["time"].min()
    members["size"] = members.groupby("group")["person"].transform("size")
    members = members[members["size"].between(2, LARGEST_GROUP)]
    pairs = members.merge(members.drop(columns="size"), on="group", suffixes=("", "_other"))
    # Sharing has no direction: a directed graph gets both ways, an undirected one mirrors it later.
    pairs = pairs[(np.not_equal if graph.directed else np.less)(pairs["person"], pairs["person_other"])]
    return pd.DataFrame(
        {
            "source": pairs["person"].to_numpy(np.int32),
            "target": pairs["person_other"].to_numpy(np.int32),
            "type": graph.nodes["label"].iloc[pairs["group"]].map(SHARED_TYPES).to_numpy(),
            "weight": 1 / (pairs["size"].to_numpy() - 1),
            "time": np.maximum(pairs["time"], pairs["time_other"]).replace(-np.inf, np.nan).to_numpy(),
        }
    )

"""From Neo4j into a `Graph`, as a few long lists per statement."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from graphdb_app.base import memory, notes
from graphdb_app.base.arrays import Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.graph.core import PERSON, Graph, key_order
from graphdb_app.store.columns import numbers
from graphdb_app.store.database import Database
from graphdb_app.store.keys import node_keys
from graphdb_app.store.pull_events import (
    NODES_PER_STATEMENT,
    queried_ties,
    seconds_of,
    stored_events,
)
from graphdb_app.store.state import OWN_LABELS
from graphdb_app.store.statements import statement

MODEL_LABELS = (PERSON, "Team", "Skill", "Project", "Task", "Process", "Risk")
NAMES = ("name", "title")
"""The properties that give a node its name."""
DATE_PROPERTIES = ("created", "done", "due", "start", "left")
BYTES_PER_NODE, BYTES_PER_RELATIONSHIP = 400, 110
SUMMED_FROM = 500_000
"""With fewer relationships, reading every event takes too little time to be worth giving up their dates."""


def pull(
    database: Database,
    *,
    labels: Collection[str] | None = None,
    ids: Collection[str] | None = None,
    described: Collection[str] | None = None,
    properties: Collection[str] | None = None,
    results: Collection[str] = (),
    columns: Sequence[str] = (),
    edges: bool = True,
    timeless: bool = False,
    without: Collection[str] = (),
) -> Graph:
    """The graph among `labels` and `ids`, with these `properties` of the `described` ones; by default all of each.

    Our own results are left out, except those named in `results`. `columns` are relationship properties to
    bring along; `origin` is the source of each event. A `timeless` reader needs only each pair's total weight.
    Labels and types in `without` are not read.
    """
    with database.session(write=False) as session, session.begin_transaction() as transaction:
        # While this transaction is open, no internal id that we read can pass to another node.
        [tokens] = transaction.run(statement("labels_and_types"))
        present = [name for name in ordered_labels(database, tokens["labels"]) if name not in without]

        def of_label(label: str) -> pd.DataFrame:
            names = database.schema.our_properties(label, tokens["keys"])
            names = [name for name in names if name != "id" and (properties is None or name in properties)]
            names = names if described is None or label in described else []
            return _nodes(database, label, node_keys(database, label, ids), names, results)

        summed = False
        if edges:
            [count] = transaction.run(statement("count_all"))
            _check_size(count["nodes"], count["relationships"])
            summed = timeless and not columns and count["relationships"] >= SUMMED_FROM
        frames = [of_label(label) for label in present if labels is None or label in labels]
        found = pd.concat([_NO_NODES, *frames], ignore_index=True)
        found = found.drop_duplicates("_node") if len(frames) > 1 else found
        nodes, position = _distinct(found.drop(columns="_node"))
        events: list[pd.DataFrame] = []
        if edges:
            types = [name for name in database.schema.our_types(tokens["types"]) if name not in without]
            internal = found["_node"].to_numpy()
            events += stored_events(database, internal, position, types, columns, tokens["keys"], summed)
            events += queried_ties(database, nodes)
    table = pd.concat(events, ignore_index=True) if events else _NO_EVENTS.copy()
    for name in columns:
        table[name] = table[name].infer_objects() if name in table else np.nan
    return _with_teams(Graph.build(_tidy(nodes), table, summed=summed))


def _distinct(nodes: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """Nodes that share a key are one node to us. Returns the first of each, sorted, and where each row went."""
    order = key_order(nodes)
    label, id = (nodes[name].array.take(order) for name in ("label", "id"))
    first = np.ones(len(nodes), bool)
    first[1:] = (id[1:] != id[:-1]) | (label[1:] != label[:-1])
    position = np.empty(len(nodes), np.int32)
    position[order] = np.cumsum(first) - 1
    return nodes.iloc[order[first]], position


def _check_size(nodes: int, relationships: int) -> None:
    memory.require(
        BYTES_PER_NODE * nodes + BYTES_PER_RELATIONSHIP * relationships,
        f"Reading {nodes:,} nodes and {relationships:,} relationships",
        "Run the command on a machine with more memory; NEO4J_URI lets it reach the same database.",
    )


def ordered_labels(database: Database, theirs: Collection[str]) -> list[str]:
    """A node with several labels goes by the first of these."""
    ours = database.schema.our_labels(label for label in theirs if label not in OWN_LABELS)
    return sorted(ours, key=lambda label: label not in MODEL_LABELS)


_NO_NODES = pd.DataFrame(
    {"_node": np.empty(0, np.int64), "label": pd.array([], "str"), "id": pd.array([], "str")}
)
_NO_EVENTS = pd.DataFrame({"source": [], "target": [], "type": [], "weight": [], "time": []}).astype(
    {"source": int, "target": int, "type": "str"}
)


def _nodes(
    database: Database, label: str, keys: pd.DataFrame, names: Sequence[str], results: Collection[str]
) -> pd.DataFrame:
    schema = database.schema
    if keyless := keys.attrs.pop("keyless"):
        notes.warn(
            f"{keyless:,} {schema.label(label)} nodes have no `{schema.property(label, 'id')}` and are "
            "left out. Name their key in graphdb.toml; `graphdb-app init` drafts that."
        )
    nodes = pd.DataFrame({"_node": keys["node"], "label": label, "id": keys["id"]}).astype(_NO_NODES.dtypes)
    # The graph's own `label` column is the node's label, so a property of that name makes way.
    stored_as = {"label_" if name == "label" else name: schema.property(label, name) for name in names}
    wanted = [name for name in stored_as.values() if not name.startswith("_")]
    if not wanted or nodes.empty:
        return nodes

    def read(rows: slice) -> pd.DataFrame:
        chosen = keys["node"].to_numpy()[rows].tolist()
        records = database.read(
            statement("node_properties"), nodes=chosen, wanted=wanted, results=list(results)
        )
        stored = {
            row["key"]: _typed(pd.Series(row["values"], numbers(row["nodes"]), dtype=object), row["dated"])
            for row in records
        }
        return pd.DataFrame({ours: stored[name] for ours, name in stored_as.items() if name in stored})

    return nodes.join(pd.concat(parallel_map(read, chunks(len(nodes), NODES_PER_STATEMENT))), on="_node")


def _typed(values: pd.Series, dated: bool) -> pd.Series:
    return pd.to_datetime(values.astype(float), unit="ms", utc=True) if dated else values.infer_objects()


def _tidy(nodes: pd.DataFrame) -> pd.DataFrame:
    if "title" in nodes:
        nodes["name"] = (
            nodes["name"].astype(object).fillna(nodes["title"]) if "name" in nodes else nodes["title"]
        )
    for name in DATE_PROPERTIES:  # other people's databases keep dates as text or numbers too
        if name in nodes and not isinstance(nodes[name].dtype, pd.DatetimeTZDtype):
            dates = pd.to_datetime(seconds_of(nodes[name]), unit="s", utc=True, errors="coerce")
            if dates.count() == nodes[name].count():
                nodes[name] = dates
    return nodes


def _with_teams(graph: Graph) -> Graph:
    """People of a database that has teams only as nodes get the `team` property too."""
    member = graph.typed("MEMBER_OF") & graph.labelled("Team")[graph.target]
    if "team" in graph.nodes or not member.any():
        return graph
    teams = pd.Series(graph.nodes["name"].to_numpy()[graph.target[member]], graph.source[member], dtype="str")
    return replace(graph, nodes=graph.nodes.assign(team=teams[~teams.index.duplicated()]))

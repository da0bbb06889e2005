"""From nodes and edges with free attributes to the common tables: the same rules for every graph file."""

from collections.abc import Collection

import pandas as pd

from graphdb_app.base.tables import EDGE_COLUMNS, Tables, no_edges
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.graphs.attributes import as_lists
from graphdb_app.sources.graphs.exact import take_exact, with_exact, without_results
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import privacy, values
from graphdb_app.sources.tables.properties import free_name, stack
from graphdb_app.sources.tables.ratings import with_ratings

KEY, SOURCE, TARGET = "\0key", "\0source", "\0target"
"""Columns for how the file refers to its nodes. No attribute can have these names."""
DIRECTIONS = ("directed", "undirected", "mutual")
DATES = ("created", "updated", "done", "due", "start", "left")


def graph_reading(
    format: str,
    where: str,
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    options: SourceOptions,
    beside: bool = False,
) -> Reading:
    """`beside` says that the nodes are another file's, and only say what the edges' ends are."""
    nodes, results = without_results(nodes)
    nodes, exact = take_exact(nodes, f"{where}, nodes")
    first = exact.columns.intersection(["node_id", "node_label", "name"])
    nodes, exact = with_exact(nodes, exact[first]), exact.drop(columns=first)
    problems = values.Problems(f"{where}, nodes")
    known, properties = _identities(nodes, options, problems)
    problems.check()
    problems = values.Problems(f"{where}, edges")
    events = _events(edges, known, options, problems) if len(edges) else no_edges()
    problems.check()

    by_label = () if beside else properties.groupby(known["label"].array)
    found = {label: [with_exact(rows, exact)] for label, rows in by_label}
    for end in ("source", "target"):
        for label, ids in events[end].groupby(events[f"{end}_label"]):
            found.setdefault(label, []).append(ids.drop_duplicates().to_frame("id"))
    tables = {
        label: stack(frames).drop_duplicates("id").dropna(axis=1, how="all").reset_index(drop=True)
        for label, frames in found.items()
    }
    left_out = _leave_out_private(tables, events, options, ours="node_id" in nodes)
    reading = Reading(format, Tables(tables, events), left_out=left_out)
    if len(known) and not beside and (unlisted := sum(map(len, tables.values())) - len(known)):
        reading.notes.append(
            f"In {where}, {unlisted:,} ends of edges are not among the nodes, and were added."
        )
    if results:
        reading.skipped["results, which `sync` computes anew"] = len(results)
    return reading


def _leave_out_private(
    nodes: dict[str, pd.DataFrame], events: pd.DataFrame, options: SourceOptions, ours: bool
) -> tuple[str, ...]:
    """Drop and name sensitive attributes, and free text on edges unless our own export shows it was chosen."""
    private = [
        (table, name) for label, table in nodes.items() for name in table if privacy.is_sensitive(name, label)
    ]
    for name in events.columns.drop(EDGE_COLUMNS):
        if privacy.is_sensitive(name, "") if ours else privacy.is_private_on_events(name, events[name]):
            private.append((events, name))
    private = [each for each in private if not privacy.is_kept([*options.keep, *options.columns], each[1])]
    for table, name in private:
        del table[name]
    return tuple(dict.fromkeys(name for _, name in private))


def _take(table: pd.DataFrame, *names: str) -> pd.Series:
    """Remove the first of these attributes that is there, in any letter case, and return it."""
    spelled = {str(name).lower(): name for name in reversed(table.columns)}
    for name in names:
        if name.lower() in spelled:
            return table.pop(spelled[name.lower()])
    return pd.Series(index=table.index, dtype="str", name=names[0])


def _text(column: pd.Series) -> pd.Series:
    text = column.astype("str")
    return text.where(text != "")


def _identities(
    nodes: pd.DataFrame, options: SourceOptions, problems: values.Problems
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Label and id by the file's key; and id and properties, in the same order."""
    nodes, ours = nodes.copy(), "node_id" in nodes
    keys = _text(_take(nodes, KEY)).rename("id")
    known = pd.DataFrame(
        {
            "label": _text(_take(nodes, "labelV", "node_label")).fillna(options.label or PERSON),
            "id": _text(_take(nodes, "node_id")).fillna(keys),
        }
    )
    problems.add(keys[keys.isna()], "is empty")
    problems.add(
        keys[(keys.duplicated() | known.duplicated()) & keys.notna()], "is the id of an earlier node too"
    )
    name, shown = _text(_take(nodes, "name")), _text(_take(nodes, "label"))
    if ours:  # an export shows the title or the id of a node that has no name
        name = name.mask((name == known["id"]) | (name == _text(nodes.get("title", known["id"]))))
    # Most programs mean a display name by `label`; data sets for learning mean a class.
    if 2 * shown.nunique() > shown.count():
        name = name.fillna(shown.where(shown != known["id"]))
    elif shown.count():
        nodes[free_name("class", nodes.columns)] = shown
    for each in nodes.columns.intersection(DATES):
        if nodes[each].dtype == "str" and nodes[each].dropna().str.match(r"\d{4}-\d\d-\d\d").all():
            nodes[each] = values.dates(nodes[each], problems)
    if "emails" in nodes and nodes["emails"].dtype != object:
        nodes["emails"] = as_lists(_text(nodes["emails"]), "string", ";", problems)
    nodes = _renamed(nodes, ("id", "aliases"))
    return known.set_axis(keys.array), known[["id"]].assign(name=name).join(nodes)


def _events(
    edges: pd.DataFrame, known: pd.DataFrame, options: SourceOptions, problems: values.Problems
) -> pd.DataFrame:
    edges, exact = take_exact(edges, problems.where)
    first = exact.columns.intersection(["labelE"])
    edges, exact, events = with_exact(edges, exact[first]), exact.drop(columns=first), {}
    for end, column in (("source", SOURCE), ("target", TARGET)):
        keys = _text(_take(edges, column)).rename(end)
        problems.add(keys[keys.isna()], "is empty")
        found = known[~known.index.duplicated()].reindex(keys.array).set_axis(keys.index)
        label = options.target_label if end == "target" else None
        events[f"{end}_label"] = found["label"].fillna(label or options.label or PERSON)
        events[end] = found["id"].fillna(keys)
    named = _text(_take(edges, "type"))
    named = named.mask(named.str.lower().isin(DIRECTIONS)).fillna(_text(_take(edges, "kind")))
    named = _text(_take(edges, "labelE")).fillna(named)
    events["type"] = named.fillna(options.type or "INTERACTED").str.upper()
    weight = _take(edges, "weight")
    weighted = bool(weight.count())
    if weight.dtype.kind not in "iuf":
        stated = _text(weight).str.fullmatch(values.NOT_FINITE)
        weight = values.numbers(_text(weight), problems, options.decimal)
        events["weight"] = weight.mask(weight.isna() & ~stated, 1.0)
    else:
        events["weight"] = weight.astype(float).fillna(1.0)
    time = _take(edges, "time", "timestamp")
    if time.dtype.kind != "M":
        time = values.dates(_text(time), problems, options.date_order)
    events["time"] = values.seconds(time)
    further = _renamed(
        with_exact(edges, exact).dropna(axis=1, how="all"), (*EDGE_COLUMNS, "origin", "record")
    )
    as_text = {name: "str" for name, column in further.items() if column.dtype.kind not in "iuf"}
    table = pd.concat([pd.DataFrame(events)[EDGE_COLUMNS], further.astype(as_text)], axis=1)
    return with_ratings(table, weighted, options.decimal).reset_index(drop=True)


def _renamed(table: pd.DataFrame, taken: Collection[str]) -> pd.DataFrame:
    return table.rename(columns={name: free_name(name, [*taken, *table]) for name in taken if name in table})

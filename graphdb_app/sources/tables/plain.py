"""Plain tables as nodes and relationships: people, projects, tasks, edge lists and the rest of `LAYOUTS`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from graphdb_app.base.tables import EDGE_COLUMNS, Tables, no_edges
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.merge.names import addresses
from graphdb_app.sources.options import Link
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import layouts, links, lists, privacy, tasks, values
from graphdb_app.sources.tables.files_column import changed_files
from graphdb_app.sources.tables.layouts import DATES, LAYOUTS
from graphdb_app.sources.tables.ratings import with_ratings
from graphdb_app.sources.tables.recognition import explaining
from graphdb_app.sources.tables.recognition.kinds import Recognised
from graphdb_app.sources.tables.row_by_row import is_row_by_row
from graphdb_app.sources.tables.storable import check_keys, check_names
from graphdb_app.sources.tables.table import Table

REFERENCE = "_reference"
"""On an edge from a cell of a table: which end the cell named, by id, name or e-mail."""
MODEL_TYPES = {link.type for layout in LAYOUTS.values() for link in layout.links.values()}
TAKEN_ON_NODES = ("id", "aliases", "emails", "updated")
TAKEN_ON_EDGES = (*EDGE_COLUMNS, "origin", "record")


def read_table(recognised: Recognised, path: str) -> Reading:
    """`path` is the file's, for the mapping that a warning proposes."""
    table = Table(recognised)
    if missing := table.assigned.missing:
        raise InputError(
            f"{table.grid.where} has no {' or '.join(missing)} column, which a table of {table.kind} needs. Its "
            f"columns are {', '.join(table.grid.header[:20])}. Rename one, or map it: `graphdb-app init PATH` "
            "writes a draft."
        )
    if table.kind == "edges":
        tables = _edge_list(table)
    elif table.kind in layouts.BESIDE_EDGES:
        tables = Tables({table.label: _beside_edges(table)})
    else:
        tables = _entities(table)
    table.problems.check()
    lines = [
        *explaining.lines(recognised, table.unused),
        *table.lines,
        *privacy.keep_lines(table.options.keep, table.grid.header),
    ]
    notes = [*table.notes, *explaining.warnings(recognised, path)]
    return Reading(
        recognised.format,
        tables,
        +table.skipped,
        notes,
        tuple(dict.fromkeys(table.left_out)),
        lines,
        row_by_row=table.kind == "edges" and is_row_by_row(recognised, table, tables.edges),
    )


def _edge_list(table: Table) -> Tables:
    options = table.options
    label = options.label or PERSON
    weight = table.numbers("weight")
    edges = pd.DataFrame(
        {
            "source_label": check_names(table["source_label"], table.problems).fillna(label),
            "source": table.keys(table["source"]),
            "type": _types(check_names(table["type"], table.problems).fillna(options.type or "INTERACTED")),
            "target_label": check_names(table["target_label"], table.problems).fillna(
                options.target_label or label
            ),
            "target": table["target"],
            "weight": weight.mask(weight.isna() & ~table["weight"].str.fullmatch(values.NOT_FINITE), 1.0),
            "time": values.seconds(table.dates("time")),
            **table.extras(TAKEN_ON_EDGES),
        }
    )
    edges = with_ratings(edges, "weight" in table.found, options.decimal)
    targets = table["target"]
    if folded(targets.name) in ("to", "recipients"):
        listed = targets.str.replace(r"(@[^\s,;]+)\s*,", r"\1;", regex=True)
        targets = pd.concat([values.items(listed), targets[targets.isna()]])
        edges = edges.loc[targets.index].assign(target=targets.array)
    table.keys(targets)
    return Tables(edges=edges.reset_index(drop=True))


def _types(given: pd.Series) -> pd.Series:
    """Upper case; and `reports to` is the graph model's REPORTS_TO."""
    upper = given.str.upper()
    return upper.replace({each.replace("_", " "): each for each in MODEL_TYPES if "_" in each})


def _beside_edges(table: Table) -> pd.DataFrame:
    ids = table.keys(table["node"])
    if table.kind == "split":
        return _one_row_each(table, pd.DataFrame({"id": ids, "split": table["split"]}))
    if table.kind == "labels":
        given = values.items(table["label"])
        rows = pd.DataFrame({"id": ids.loc[given.index].array, "class": given.array})
    else:
        value = table.numbers("value")
        table.problems.add(table["value"][np.isinf(value)], "is not a finite number")
        rows = pd.DataFrame(
            {"id": ids, "feature_names": table.keys(table["feature"]), "feature_values": value}
        )
        rows = (
            rows.dropna() if "value" in table.found else rows.assign(feature_values=1.0)
        ).drop_duplicates()
        again = rows.index[rows.duplicated(["id", "feature_names"])]
        table.problems.add(table["feature"][again], "already has another value for this node")
    rows = rows.dropna().drop_duplicates().sort_values(list(rows))
    starts = np.flatnonzero(~rows["id"].duplicated())
    offsets = np.append(starts, len(rows))
    lists = {
        name: pd.Series(pa.LargeListArray.from_arrays(offsets, rows[name].tolist()).to_pylist(), dtype=object)
        for name in rows.columns[1:]
    }
    nodes = pd.DataFrame({"id": rows["id"].array[starts], **lists})
    return ids.drop_duplicates().to_frame("id").merge(nodes, how="left")


def _entities(table: Table) -> Tables:
    layout = table.assigned.layout
    _drop_headings(table)
    ids = tasks.ids(table) if table.kind == "tasks" else table["id"]
    if "id" not in table.found and table.kind != "tasks":
        ids = addresses(table["email"]).reindex(ids.index).fillna(table.names()).rename(table["name"].name)
        _check_namesakes(table, ids)
    nodes = pd.DataFrame({"id": table.keys(ids)})
    if table.kind != "nodes":
        mangled = ids[ids.str.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]{2}")]
        table.problems.add(mangled, "is what a spreadsheet makes of a long id. Export it again, as text")
    ours = [*layouts.columns(table.kind), *(table.tracker.columns if table.tracker else ())]
    for name in dict.fromkeys(ours):
        if name in table.found and name not in ("id", "name", "status", "progress", *layout.links):
            nodes[name] = _property(table, name)
    if "name" in ours:
        nodes["name"] = table.names()
    if table.kind == "tasks":
        nodes = tasks.with_status(table, nodes)
    for at, header in enumerate(table.grid.header if table.kind == "people" else ()):
        states = privacy.employment(header, table.grid.at(at))
        if states is not None and not privacy.is_kept(table.options.ignore, header):
            nodes["employment"] = states
    if (
        table.kind == "people"
        and "left" in nodes
        and "employment" not in nodes
        and nodes["left"].isna().all()
    ):
        nodes["employment"] = "active"  # an empty column of leaving dates says that nobody has left
    nodes = nodes.dropna(axis=1, how="all").assign(id=ids)
    nodes = nodes.assign(**table.extras((*TAKEN_ON_NODES, *nodes.columns)))
    created = (
        values.seconds(nodes["created"])
        if "created" in table.found.keys() & set(nodes) and layout.label == "Task"
        else None
    )
    facts = [_facts(table, ids, link, named, created) for link, named in links.references(table, ids)]
    files = {}
    if "files" in table.found and "files" in layout.links and len(changed := changed_files(table, nodes)):
        facts.append(_facts(table, ids, layout.links["files"], changed[["id"]], created))
        files = {"File": changed.drop_duplicates("id", ignore_index=True)}
    edges = pd.concat([no_edges(), *facts], ignore_index=True)
    nodes = _one_row_each(table, nodes)
    for name in ("team", "lead"):
        if name in layout.links and name in table.found:
            named = values.items(table[name]) if name == "team" else lists.people(table[name], always=False)
            first = named.groupby(level=0).first()
            nodes[name] = nodes["id"].map(first.groupby(ids).min()).astype("str")
    if table.tracker:  # an export: what a newer one lacks is kept, and of two copies the newer counts
        is_reversed = edges.reindex(columns=[REFERENCE])[REFERENCE] == "source"
        edges["record"] = edges["source"].mask(is_reversed, edges["target"])
    return Tables({table.label: nodes, **files}, edges)


def _drop_headings(table: Table) -> None:
    """A plan has rows such as `Phase 1` between its tasks."""
    cells = table.grid.cells
    if table.kind != "tasks" or cells.shape[1] < 3:
        return
    key = table["id" if "id" in table.found else "title"]
    is_heading = key.isna()
    if "id" in table.found and table.assigned["id"].shape in ("numbers", "codes"):
        is_heading |= key.str.contains("[A-Za-z] ")
    rows = cells.index[is_heading][cells[is_heading].count(axis=1) == 1]
    if len(rows):
        table.skipped["headings between tasks"] += len(rows)
        kept = {at: column.drop(rows) for at, column in table.grid.lists.items()}
        table.grid = replace(table.grid, cells=cells.drop(rows), lists=kept)


def _property(table: Table, name: str) -> pd.Series:
    column = table[name]
    if name in DATES:
        return table.dates(name)
    if name == "estimate":
        return tasks.estimates(table)
    if name in ("probability", "impact"):  # numbers, or grades such as "high"
        return table.numbers(name) if values.given(column).str.match(r"[0-9.,]+ ?%?$").all() else column
    return values.given(column, except_for="na")


def _check_namesakes(table: Table, ids: pd.Series) -> None:
    """Without an id column, one name with two managers is probably two people."""
    bosses = pd.DataFrame({"id": ids, "manager": table["manager"]}).dropna().drop_duplicates()
    again = bosses.index[bosses["id"].duplicated()]
    table.problems.add(ids[again], "is in an earlier row with another manager. Add an id or e-mail column")


def _one_row_each(table: Table, nodes: pd.DataFrame) -> pd.DataFrame:
    """A node may have several rows, as with one for each assignee, if they agree on its properties."""
    nodes = nodes.dropna(axis=1, how="all").assign(id=nodes["id"])
    repeated = nodes[nodes["id"].duplicated(keep=False) & nodes["id"].notna()]
    if repeated.empty:
        return nodes.reset_index(drop=True)
    for name in repeated.columns.drop("id"):
        stated = repeated[["id", name]].dropna().astype("str").drop_duplicates()
        again = stated["id"][stated["id"].duplicated()].rename(
            table["id" if "id" in table.found else "name"].name
        )
        table.problems.add(again, f"is in an earlier row too, with another {name}")
    return nodes.groupby("id", as_index=False, sort=False).first()


def _facts(
    table: Table, ids: pd.Series, link: Link, named: pd.DataFrame, created: pd.Series | None
) -> pd.DataFrame:
    check_keys(named["id"], table.problems)
    own, other = ("target", "source") if link.reverse else ("source", "target")
    return pd.DataFrame(
        {
            f"{own}_label": table.label,
            own: ids.loc[named.index].array,
            "type": link.type.upper(),
            f"{other}_label": link.to,
            other: named["id"].array,
            "weight": 1.0,
            "time": np.nan if created is None else created.loc[named.index].array,
            REFERENCE: other,
            **{name: named[name].array for name in named.columns[1:]},
        }
    )

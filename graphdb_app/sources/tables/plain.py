"""Plain tables as nodes and relationships: people, projects, tasks, edge lists and the rest of `LAYOUTS`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from graphdb_app.base.tables import EDGE_COLUMNS, Tables, no_edges
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.io.grid import Grid, folded
from graphdb_app.sources.merge.names import addresses, short_key
from graphdb_app.sources.options import Link, SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import layouts, privacy, values
from graphdb_app.sources.tables.layouts import LAYOUTS
from graphdb_app.sources.tables.properties import free_name, typed
from graphdb_app.sources.tables.ratings import with_ratings
from graphdb_app.sources.tables.storable import check_keys, check_names, checked_lists

REFERENCE = "_reference"
"""On an edge from a cell of a table: which end the cell named, by id, name or e-mail."""
DATES = ("created", "done", "due", "start", "left", "time")
NUMBERS = ("estimate",)
MODEL_TYPES = {link.type for layout in LAYOUTS.values() for link in layout.links.values()}
TAKEN_ON_NODES = ("id", "aliases", "emails", "updated")
TAKEN_ON_EDGES = (*EDGE_COLUMNS, "origin", "record")


def read_table(grid: Grid, kind: str, options: SourceOptions) -> Reading:
    layouts.check_mapping(grid.where, grid.header, options)
    if missing := layouts.missing_columns(kind, grid.header, options):
        raise InputError(
            f"{grid.where} has no {' or '.join(missing)} column, which a table of {kind} needs. Its columns are "
            f"{', '.join(grid.header[:20])}. Rename one, or map it: `graphdb-app init PATH` writes a draft."
        )
    table = _Table(grid, kind, options)
    if kind == "edges":
        tables = _edge_list(table)
    elif kind in layouts.BESIDE_EDGES:
        tables = Tables({options.label or PERSON: _beside_edges(table)})
    else:
        tables = _entities(table)
    table.problems.check()
    format = "edge list" if kind == "edges" else f"{kind} table"
    lines = privacy.keep_lines(options.keep, grid.header)
    return Reading(format, tables, +table.skipped, table.notes, tuple(table.left_out), lines)


@dataclass
class _Table:
    """A grid being read: its columns by our names, and what has been found wrong with it."""

    grid: Grid
    kind: str
    options: SourceOptions
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    passed_over: list[int] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.problems = values.Problems(self.grid.where)
        self.found = layouts.assign_columns(self.kind, self.grid.header, self.options)
        self.grid, self.skipped["footers and repeats of the header"] = self.grid.data_rows()
        if "manager" in self.found and "manager" not in self.options.columns:
            self.found["manager"], self.passed_over = self._best_manager_column()

    def __getitem__(self, name: str) -> pd.Series:
        if name in self.found:
            return self.grid.at(self.found[name][0])
        return pd.Series(index=self.grid.cells.index, dtype="str", name=name)

    def keys(self, column: pd.Series) -> pd.Series:
        self.problems.add(column[column.isna()], "is empty, and every row needs it")
        check_keys(column, self.problems)
        return column

    def dates(self, name: str) -> pd.Series:
        order = self.options.date_order or values.date_order(
            self[each] for each in DATES if each in self.found
        )
        return values.dates(self[name], self.problems, order)

    def numbers(self, name: str) -> pd.Series:
        column = self[name]
        if self.grid.semicolons and not self.options.decimal:
            marked = column[column.str.contains("[.,]")]
            if marked.str.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}").all():
                self.problems.add(marked[:1], "could be thousands: give --decimal ',' or --decimal '.'")
        return values.numbers(column, self.problems, self.options.decimal)

    def extras(self, taken: tuple[str, ...]) -> dict[str, pd.Series]:
        """The columns that the layout has no place for, under their own headers."""
        known = LAYOUTS[self.kind].columns
        renamed = {at[0]: name for name, at in self.found.items() if name not in known}
        used = {at for positions in self.found.values() for at in positions} - set(renamed) | set(
            self.passed_over
        )
        ignored = set(map(folded, (*self.options.ignore, *self.options.links)))
        names = {*taken, *(self.found.keys() & known)}
        extras: dict[str, pd.Series] = {}
        for at, header in enumerate(self.grid.header):
            if not header:
                self.skipped["columns without a header"] += 1
            elif at not in used and folded(header) not in ignored:
                name = free_name(renamed.get(at, header), names)
                names.add(name)
                chosen = at in renamed or privacy.is_kept(self.options.keep, header, name)
                if self.kind == "people" and not chosen and not privacy.is_organisational(header):
                    column = None
                else:
                    column = self._typed(at)
                if column is not None and (chosen or not self._is_private(header, column)):
                    extras[name] = column
                elif self.grid.at(at).count():
                    self.left_out.append(header)
        return extras

    def _is_private(self, header: str, column: pd.Series) -> bool:
        if self.kind == "edges":
            return privacy.is_private_on_events(header, column)
        return privacy.is_sensitive(header, LAYOUTS[self.kind].label or self.options.label or PERSON)

    def _typed(self, at: int) -> pd.Series:
        if at in self.grid.lists:
            return checked_lists(self.grid.lists[at], self.problems)
        column = self.grid.at(at)
        commas = self.grid.semicolons and column.str.contains(r",(?:[0-9]{1,2}|[0-9]{4,})$").any()
        return typed(column, self.options.decimal or ("," if commas else None))

    def names(self) -> pd.Series:
        parts = self["first_name"].fillna("") + " " + self["last_name"].fillna("")
        name = self["name"].fillna(parts.str.strip()).str.replace(r"\s+", " ", regex=True)
        return name.where(name != "")

    def _best_manager_column(self) -> tuple[list[int], list[int]]:
        """And the others. HR exports name the manager twice, and the ids may be of another numbering."""
        headers = [folded(each) for each in self.grid.header]
        usable = set(map(folded, layouts.spellings(LAYOUTS["people"], "manager")))
        usable -= set(map(folded, self.options.ignore))
        others = [
            [at] for at, each in enumerate(headers) if each in usable and at not in self.found["manager"]
        ]
        if not others:
            return self.found["manager"], []
        people = pd.concat([self["id"], self["email"], self.names()]).dropna().map(short_key)

        def matches(positions: list[int]) -> int:
            return int(values.among(self.grid.at(positions[0]).dropna().map(short_key), people).sum())

        best, *rest = sorted([self.found["manager"], *others], key=matches, reverse=True)
        return best, [at for positions in rest for at in positions]


def _edge_list(table: _Table) -> Tables:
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


def _beside_edges(table: _Table) -> pd.DataFrame:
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


def _entities(table: _Table) -> Tables:
    layout = LAYOUTS[table.kind]
    label = layout.label or table.options.label or PERSON
    ids = table["id"]
    if "id" not in table.found:
        ids = addresses(table["email"]).reindex(ids.index).fillna(table.names()).rename(table["name"].name)
        _check_namesakes(table, ids)
    nodes = pd.DataFrame({"id": table.keys(ids)})
    if table.kind != "nodes":
        mangled = ids[ids.str.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]{2}")]
        table.problems.add(mangled, "is what a spreadsheet makes of a long id. Export it again, as text")
    for name in layout.columns:
        if name in table.found and name not in ("id", "name", *layout.links):
            nodes[name] = _property(table, name)
    if "name" in layout.columns:
        nodes["name"] = table.names()
    for at, header in enumerate(table.grid.header if table.kind == "people" else ()):
        if (
            header not in table.options.ignore
            and (states := privacy.employment(header, table.grid.at(at))) is not None
        ):
            nodes["employment"] = states
    nodes = nodes.assign(**table.extras(TAKEN_ON_NODES))
    created = values.seconds(nodes["created"]) if table.kind == "tasks" and "created" in nodes else None
    edges = [_facts(table, label, ids, link, cells, created) for link, cells in _link_columns(table)]
    nodes = _one_row_each(table, nodes)
    for name in ("team", "lead"):
        if name in layout.links and name in table.found:
            first = values.items(table[name]).groupby(level=0).first()
            nodes[name] = nodes["id"].map(first.groupby(ids).min()).astype("str")
    return Tables({label: nodes}, pd.concat([no_edges(), *edges], ignore_index=True))


def _property(table: _Table, name: str) -> pd.Series:
    column = table[name]
    if name in DATES:
        return _calendar_dates(table, name)
    if name in NUMBERS:
        return table.numbers(name)
    if name in ("probability", "impact"):  # numbers, or grades such as "high"
        return table.numbers(name) if values.given(column).str.match(r"[0-9.,]+ ?%?$").all() else column
    return values.given(column, except_for="na")


def _calendar_dates(table: _Table, name: str) -> pd.Series:
    """In a task's or a person's dates, 45363 or 20240312 would otherwise pass for a moment in 1970."""
    text = values.given(table[name])
    if len(text) and text.str.fullmatch(r"(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]").all():
        return values.dates(table[name].str.replace(r"^(....)(..)", r"\1-\2-", regex=True), table.problems)
    if len(text) and text.str.fullmatch(r"[345][0-9]{4}(?:[.,][0-9]+)?").all():
        table.problems.add(text[:1], "looks like a spreadsheet's day number. Format the column as dates")
    return table.dates(name)


def _check_namesakes(table: _Table, ids: pd.Series) -> None:
    """Without an id column, one name with two managers is probably two people."""
    bosses = pd.DataFrame({"id": ids, "manager": table["manager"]}).dropna().drop_duplicates()
    again = bosses.index[bosses["id"].duplicated()]
    table.problems.add(ids[again], "is in an earlier row with another manager. Add an id or e-mail column")


def _one_row_each(table: _Table, nodes: pd.DataFrame) -> pd.DataFrame:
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


def _link_columns(table: _Table) -> Iterator[tuple[Link, pd.Series]]:
    for name, link in LAYOUTS[table.kind].links.items():
        for at in table.found.get(name, []):
            yield link, table.grid.at(at)
    for header, link in table.options.links.items():
        for column in table.grid.columns(header):
            yield link, column


def _facts(
    table: _Table, label: str, ids: pd.Series, link: Link, cells: pd.Series, created: pd.Series | None
) -> pd.DataFrame:
    commas = link.to == "Skill" and not cells.str.contains(";").any() and cells.str.contains(",").any()
    if commas:
        table.notes.append(
            f"{table.grid.where}: column {cells.name!r} has no semicolons, so it was split on commas."
        )
        cells = cells.str.replace(r"(\([^()]*\))|,", lambda found: found[1] or ";", regex=True)
    named = values.items(cells)
    check_keys(named, table.problems)
    own, other = ("target", "source") if link.reverse else ("source", "target")
    return pd.DataFrame(
        {
            f"{own}_label": label,
            own: ids.loc[named.index].array,
            "type": link.type.upper(),
            f"{other}_label": link.to,
            other: named.array,
            "weight": 1.0,
            "time": np.nan if created is None else created.loc[named.index].array,
            REFERENCE: other,
        }
    )

"""What Neo4j cannot store, and what should not be stored, is stopped before anything is written."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables.properties import free_name, is_sensitive
from graphdb_app.sources.tables.values import Problems

LONGEST_KEY = 4_000
"""Bytes in an id. A Neo4j index takes about twice that."""
LONGEST_NAME = 1_000
"""Characters in a label, type or property name."""
MOST_TYPES = 2_000
RESERVED = ("SUGGESTED", "Run")


def check_keys(column: pd.Series, problems: Problems) -> None:
    sizes = pc.binary_length(pa.array(column, pa.large_string())).to_numpy(zero_copy_only=False)
    problems.add(column[sizes > LONGEST_KEY], f"is too long for an id: the limit is {LONGEST_KEY:,} bytes")


def check_names(column: pd.Series, problems: Problems) -> pd.Series:
    """The column, which holds labels or types, after noting those that cannot be."""
    names = column.dropna().drop_duplicates()
    unfit = ~names.str.len().between(1, LONGEST_NAME) | names.str.contains("\0", regex=False)
    problems.add(
        names[unfit], f"cannot be a name in Neo4j: it takes 1 to {LONGEST_NAME:,} characters, none NUL"
    )
    reserved = names.isin(RESERVED) | names.str.upper().eq(RESERVED[0]) | names.str.startswith("_Graphdb")
    problems.add(names[reserved], "is kept for the application's own results; use another name")
    problems.add(
        names[MOST_TYPES : MOST_TYPES + 1],
        f"takes the column past {MOST_TYPES:,} different names, which is the limit. If it holds no "
        "relationship types, rename it or `ignore` it",
    )
    return column


def checked_lists(column: pd.Series, problems: Problems) -> pd.Series:
    """Neo4j keeps lists of one type, without gaps."""
    lists = column.dropna()
    kinds = lists.map(lambda cell: frozenset(map(type, cell)))
    fit = kinds.map(lambda each: each <= {int, float} or each <= {str}).astype(bool)
    problems.add(
        lists[~fit],
        "is not a list of only text or only numbers, which is all that Neo4j can store; `ignore` leaves a column out",
    )
    items = lists[fit].explode().dropna()
    huge = items.map(lambda item: isinstance(item, int) and abs(item) >= 2**63).astype(bool)
    problems.add(items[huge], "is too large a number for Neo4j; write it as text")
    if {str} < frozenset().union(*kinds):
        lists = lists.map(lambda cell: [str(item) for item in cell])
    return lists[lists.map(len) > 0]


def storable(reading: Reading, where: str, options: SourceOptions) -> Reading:
    """Any reader's result, checked, without sensitive columns and with property names that are free."""
    problems = Problems(where)
    left_out: set[str] = set()

    def cleaned(table: pd.DataFrame, personal: bool) -> pd.DataFrame:
        sensitive = [
            name for name in table if personal and is_sensitive(name) and name not in options.columns
        ]
        left_out.update(sensitive)
        table = table.drop(columns=sensitive)
        for name in table.columns:
            if len(name) > LONGEST_NAME or "\0" in name:
                raise InputError(
                    f"{where}: {name[:60]!r} is too long for a property's name, or contains NUL."
                )
            if name != "_reference" and name[:1] in ("", "_"):
                table = table.rename(columns={name: free_name(name, table.columns)})
        return table

    def numbered(column: pd.Series) -> pd.Series:
        return column.astype("str").set_axis(range(1, len(column) + 1))

    edges = reading.tables.edges
    labels = [*reading.tables.nodes, *edges["source_label"].unique(), *edges["target_label"].unique()]
    check_names(numbered(pd.Series(labels, name="label")), problems)
    check_names(numbered(edges["type"]), problems)
    for column in (edges["source"], edges["target"], *(each["id"] for each in reading.tables.nodes.values())):
        ids = numbered(column)
        problems.add(ids[ids.isna() | ids.eq("")], "is empty")
        check_keys(ids, problems)
    problems.check()
    nodes = {label: cleaned(table, label == PERSON) for label, table in reading.tables.nodes.items()}
    tables = Tables(nodes, cleaned(edges, PERSON in labels))
    notes = list(reading.notes)
    if left_out:
        notes.append(
            f"{where}: left out as sensitive: {', '.join(sorted(left_out))}. "
            "To load one, name it under `columns` in graphdb.toml."
        )
    skipped = reading.skipped + Counter({"sensitive columns": len(left_out)})
    return replace(reading, tables=tables, skipped=skipped, notes=notes)

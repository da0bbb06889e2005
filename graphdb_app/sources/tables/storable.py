"""What Neo4j cannot store is stopped before anything is written."""

import shlex
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.base.tables import Tables
from graphdb_app.errors import InputError
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables.privacy import keep_lines
from graphdb_app.sources.tables.properties import free_name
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
    """Any reader's result, checked, and with property names that are free."""
    problems = Problems(where)

    def cleaned(table: pd.DataFrame) -> pd.DataFrame:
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
    nodes = {label: cleaned(table) for label, table in reading.tables.nodes.items()}
    stored = [name for table in (edges, *nodes.values()) for name in table]
    lines = [*reading.lines, *keep_lines(options.keep, stored)]
    if left_out := reading.left_out:
        advice = f"To store one: --keep {shlex.quote(left_out[0])}"
        lines.append(
            ("skipped", len(left_out), f"columns that may be personal: {', '.join(left_out)}. {advice}")
        )
    return replace(reading, tables=Tables(nodes, cleaned(edges)), lines=lines)

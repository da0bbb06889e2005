"""The relationships' part of a pull: a row per event, between positions in the table of nodes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import notes, progress
from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.parallel import chunks, parallel_map
from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.store.columns import numbers
from graphdb_app.store.database import Database
from graphdb_app.store.failures import Refused
from graphdb_app.store.schema import Cypher, any_of
from graphdb_app.store.statements import statement

NODES_PER_STATEMENT = 10_000
STORED_AS = {"origin": "sources"}
LARGEST_SECONDS = 1e11
"""Beyond the year 5000 as seconds, so a larger time is in milliseconds, as Cypher's timestamp() gives."""


def stored_events(
    database: Database,
    nodes: Ints,
    positions: Ints,
    types: Sequence[str],
    columns: Sequence[str],
    keys: Collection[str],
    summed: bool,
) -> Iterator[pd.DataFrame]:
    """The events among these internal ids; `summed` gives one undated event per relationship.

    `keys` are the names of all the database's properties.
    """
    schema, codes = database.schema, {ours: code for code, ours in enumerate(sorted(types))}
    # The same in every frame, so that joining them spells out no text.
    kinds = pd.CategoricalDtype(list(codes))
    alike: dict[tuple[str, str], dict[str, str]] = {}
    for ours in types:
        mapping = schema.relationship(ours)
        alike.setdefault((mapping.weight, mapping.time), {})[schema.type(ours)] = ours
    columns = [name for name in columns if STORED_AS.get(name, name) in keys]
    stored_as = [STORED_AS.get(name, name) for name in columns]
    # By internal id: the position plus one. Pages that stay zero take no memory. The last stands for all beyond.
    known = np.zeros(nodes.max(initial=0) + 2, np.int32)
    known[nodes] = positions + 1

    def table(row: Any, ours: str) -> pd.DataFrame:
        ends = [known.take(numbers(row[end]), mode="clip") - 1 for end in ("sources", "targets")]
        source, target = ends[::-1] if schema.relationship(ours).reverse else ends
        events = {
            "source": source,
            "target": target,
            "type": pd.Categorical.from_codes(np.full(len(source), codes[ours]), dtype=kinds),
            "weight": numbers(
                row["weights"], float
            ),  # NaN for what is no number, which an analysis then refuses
            "time": np.nan if summed else _times(ours, row["times"]),
        }
        further = pd.DataFrame(row["columns"], columns=columns) if columns else {}
        frame, inside = pd.DataFrame({**further, **events}, copy=False), (source >= 0) & (target >= 0)
        return frame if inside.all() else frame[inside]

    def read(job: tuple[tuple[str, str], slice]) -> list[pd.DataFrame]:
        (weight, time), rows = job
        named = alike[weight, time]
        flags = {"marked": "_result" in keys, "uneven": "weights" in keys, "mapped": weight != "weight"}
        text = statement(
            "summed_events" if summed else "events",
            types=any_of(named),
            by_type=Cypher("type(r) AS type," * (len(named) > 1)),  # grouping is a sixth of the time
            weight=weight,
            time=time,
            **{name: Cypher(flag) for name, flag in flags.items()},
        )
        found = database.read(text, nodes=nodes[rows].tolist(), columns=stored_as)
        return [table(row, named[row.get("type", next(iter(named)))]) for row in found if row["sources"]]

    jobs = [(names, rows) for names in alike for rows in chunks(len(nodes), NODES_PER_STATEMENT)]
    for frames in progress.track(parallel_map(read, jobs), "Reading the graph", len(jobs)):
        yield from frames


def seconds_of(times: pd.Series) -> pd.Series:
    """Numbers and ISO 8601 text as Unix seconds; anything else is NaN."""
    seconds = pd.to_numeric(times, errors="coerce").astype(float)
    if len(text := times[seconds.isna() & times.notna()]):
        dates = pd.to_datetime(text.astype("str"), format="ISO8601", utc=True, errors="coerce")
        seconds[text.index] = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return pd.Series(_in_seconds(seconds.to_numpy()), times.index)


def _in_seconds(times: Floats) -> Floats:
    return np.where(np.abs(times) > LARGEST_SECONDS, times / 1000, times)


def _times(type: str, values: list[Any]) -> Floats:
    try:
        return _in_seconds(np.array(values, float))
    except (TypeError, ValueError):
        times = pd.Series([each.iso_format() if hasattr(each, "iso_format") else each for each in values])
    seconds = seconds_of(times)
    if len(unreadable := times[seconds.isna() & times.notna()]):
        raise InputError(
            f"A {type} relationship has the time {unreadable.iloc[0]!r}, which is neither a date, ISO 8601 text "
            f"nor Unix seconds. Name the right property as `time` in [mapping.relationships.{type}]."
        )
    return np.asarray(seconds)


def queried_ties(database: Database, nodes: pd.DataFrame) -> Iterator[pd.DataFrame]:
    if not database.schema.ties:
        return
    people = pd.Series(np.arange(len(nodes)), nodes["id"])[(nodes["label"] == PERSON).to_numpy()]
    for type, query in database.schema.ties.items():
        try:
            records = database.read(query)
        except Refused as error:
            raise InputError(
                f"The query of mapping.ties.{type} must only read, and it failed: {error}"
            ) from None
        if not records:
            continue
        rows = pd.DataFrame(records, columns=records[0].keys(), dtype=object)
        if not {"source", "target"} <= set(rows):
            raise InputError(f"The query of mapping.ties.{type} must return `source` and `target`.")
        ties = pd.DataFrame({end: rows[end].astype("str").map(people) for end in ("source", "target")})
        ties["type"] = type
        ties["weight"] = pd.to_numeric(rows["weight"].fillna(1), errors="coerce") if "weight" in rows else 1.0
        ties["time"] = _times(type, rows["time"].tolist()) if "time" in rows else np.nan
        known = ties.dropna(subset=["source", "target"])
        if strangers := len(ties) - len(known):
            notes.warn(f"{strangers:,} rows of mapping.ties.{type} do not join the keys of two people.")
        yield known.astype({"source": np.int32, "target": np.int32})

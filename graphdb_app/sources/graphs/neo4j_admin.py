"""The CSV files of `neo4j-admin database import`. Each is a source; those beside it say what its ids mean."""

import io
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pandas as pd

from graphdb_app.errors import InputError
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.graphs.assemble import KEY, SOURCE, TARGET, graph_reading
from graphdb_app.sources.graphs.attributes import as_declared, as_lists
from graphdb_app.sources.io import limits
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.io.grid import SEPARATORS, Grid, read_grid, tidy
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.systems.signatures import admin_header, tables_beside
from graphdb_app.sources.tables import values

_FIELD = re.compile(r"(.*?)(?::(\w+(?:\[\])?)\s*(?:\((.*)\))?\s*(?:\{(.*)\})?)?", re.DOTALL)
_STRUCTURE = ("id", "start_id", "end_id", "label", "type", "ignore")


class _Field(NamedTuple):
    name: str
    kind: str
    space: str
    settings: str
    cells: pd.Series

    def setting(self, name: str) -> str | None:
        found = re.search(rf"""{name}\s*:\s*['"]?([^,'"]+)""", self.settings, re.IGNORECASE)
        return found[1].strip() if found else None


def fingerprint(path: Path) -> str:
    return limits.stamp(tables_beside(path))


def read(path: Path, options: SourceOptions) -> Reading:
    fields = _fields(path, options)
    kinds = {field.kind: field for field in fields}
    if fields[0].cells.empty:
        return graph_reading("neo4j-admin header", path.name, pd.DataFrame(), pd.DataFrame(), options)
    problems = values.Problems(path.name)
    table = pd.DataFrame(
        {field.name: _property(field, problems) for field in fields if field.kind not in _STRUCTURE},
        index=fields[0].cells.index,
    )
    problems.check()
    everyone = _nodes_beside(path.parent, fingerprint(path), options.model_dump_json())
    if "start_id" not in kinds or "end_id" not in kinds:
        nodes = _nodes(fields, options, path)
        nodes["node_id"] = _ids(nodes, everyone)
        if "label" in kinds and kinds["label"].cells.str.contains(";").any():
            table["labels"] = as_lists(kinds["label"].cells, "string", ";", problems)
        table = table.drop(columns=["node_id", "node_label"], errors="ignore").join(
            nodes.drop(columns="space")
        )
        reading = graph_reading("neo4j-admin nodes", path.name, table, pd.DataFrame(), options)
        if not ("label" in kinds or _label(kinds["id"]) or options.label):
            reading.notes.append(
                f"{path.name} names no label, so its nodes are people. --label gives another."
            )
        return reading
    ends = [_keyed(kinds[kind], kinds[kind].cells, options) for kind in ("start_id", "end_id")]
    table[SOURCE], table[TARGET] = ends[0][KEY], ends[1][KEY]
    if "type" in kinds:
        table["labelE"] = kinds["type"].cells
    known = pd.concat([everyone, *ends], ignore_index=True).dropna(subset=KEY).drop_duplicates(KEY)
    known = known.assign(node_id=_ids(known, everyone)).drop(columns="space")
    reading = graph_reading("neo4j-admin relationships", path.name, known, table, options, beside=True)
    if len(everyone) and (absent := len(known) - everyone[KEY].nunique()):
        reading.notes.append(f"{absent:,} ids in {path.name} are in no node file beside it, and were added.")
    return reading


def _fields(path: Path, options: SourceOptions) -> list[_Field]:
    header = admin_header(path)
    grid = read_grid(path, options) if header in (None, path) else _under_header(path, header, options)
    parts = (_FIELD.fullmatch(each) for each in grid.header)
    return [
        _Field(found[1], (found[2] or "string").lower(), found[3] or "", found[4] or "", grid.at(at))
        for at, found in enumerate(parts)
        if found
    ]


def _under_header(path: Path, header: Path, options: SourceOptions) -> Grid:
    names = read_grid(header, options).header
    separator = max(SEPARATORS, key=limits.head(header).count)
    text = io.StringIO(read_text(path, options.encoding))
    with limits.expecting(f"a table under the header in {header.name}", path):
        cells = pd.read_csv(text, sep=separator, header=None, dtype="str", na_filter=False)
        return tidy(path.name, names, cells.set_axis(cells.index + 1))


def _property(field: _Field, problems: values.Problems) -> pd.Series:
    cells = field.cells
    if field.kind.endswith("[]"):
        return as_lists(cells, field.kind.removesuffix("[]"), ";", problems)
    if field.kind == "boolean":
        return cells.eq("true").astype("boolean").where(cells.notna())
    if field.kind != "datetime":
        return as_declared(cells, field.kind, problems)
    # A time with no offset is in the zone named after it, or else in that of the header.
    zones = cells.str.extract(r"\[(.+)\]$")[0].fillna(field.setting("timezone") or "UTC")
    cells = cells.str.replace(r"\[.+\]$", "", regex=True)
    times = as_declared(cells, field.kind, problems)
    local = ~cells.str.contains(r"T.*[Z+-]") & times.notna()
    for zone, each in times[local].groupby(zones[local]):
        try:
            place = zone if re.fullmatch(r"[+-]\d\d:\d\d", zone) else ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            raise InputError(
                f"{problems.where}, column {cells.name!r}: {zone!r} is not a time zone."
            ) from None
        placed = each.dt.tz_localize(None).dt.tz_localize(place, ambiguous=True, nonexistent="shift_forward")
        times[each.index] = placed.dt.tz_convert("UTC")
    return times


def _label(field: _Field) -> str | None:
    return field.setting("label") or re.sub(r"[-_](?i:id)$", "", field.space) or None


def _keyed(field: _Field, ids: pd.Series, options: SourceOptions) -> pd.DataFrame:
    """An id is unique only within its space."""
    label = _label(field) or options.label or PERSON
    return pd.DataFrame(
        {KEY: f"{field.space}:" + ids, "space": field.space, "node_label": label, "node_id": ids}
    )


def _nodes(fields: list[_Field], options: SourceOptions, path: Path) -> pd.DataFrame:
    ids = [field for field in fields if field.kind == "id"]
    if len(ids) != 1:
        raise InputError(f"{path.name} needs exactly one :ID column, or else :START_ID and :END_ID.")
    nodes = _keyed(ids[0], ids[0].cells, options)
    for field in reversed(fields):
        if field.kind == "label":
            nodes["node_label"] = field.cells.str.replace(r"\s*;.*", "", regex=True).fillna(
                nodes["node_label"]
            )
    return nodes


def _ids(nodes: pd.DataFrame, everyone: pd.DataFrame) -> pd.Series:
    """Ids stay as they are, unless several spaces share a label."""
    spaces = pd.concat([each[["node_label", "space"]] for each in (nodes, everyone)]).drop_duplicates()
    shared = spaces["node_label"][spaces["node_label"].duplicated()]
    return nodes["node_id"].mask(nodes["node_label"].isin(shared) & (nodes["space"] != ""), nodes[KEY])


@lru_cache(maxsize=1)
def _nodes_beside(folder: Path, stamp: str, settings: str) -> pd.DataFrame:
    """Kept until a file of the folder changes, so that loading all of them reads each only twice."""
    options = SourceOptions.model_validate_json(settings)
    found = [pd.DataFrame(columns=[KEY, "space", "node_label", "node_id"], dtype="str")]
    for path in tables_beside(folder / "any"):
        if (header := admin_header(path)) and not re.search(":START_ID", limits.head(header), re.IGNORECASE):
            found.append(_nodes(_fields(path, options), options, path))
    return pd.concat(found, ignore_index=True)

"""Edges a line each, split by white space, as SNAP, KONECT and NetworkX write them."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.errors import InputError
from graphdb_app.sources.graphs.assemble import SOURCE, TARGET, graph_reading
from graphdb_app.sources.io.files import read_text
from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.reading import Reading
from graphdb_app.sources.tables import values

_HEADER = re.compile(
    r"[#%\s]*(?:source|src|from)\w*\s+(?:target|tgt|dst|dest|to)\w*((?:\s+\w+){0,2})", re.IGNORECASE
)
_TIME_HEADER = re.compile(r"time|ts|date", re.IGNORECASE)
_EARLIEST = 1e8
"""March 1973, in Unix seconds. No weight is as large."""


def read(path: Path, options: SourceOptions) -> Reading:
    split = pc.split_pattern_regex(
        pa.array([read_text(path, options.encoding)], pa.large_string()), r"\r\n?|\n"
    )
    lines = pd.Series(split.flatten(), dtype="str").str.strip()
    lines = lines.set_axis(pd.RangeIndex(1, len(lines) + 1))[lambda each: each != ""]
    comment = lines.str.startswith(("#", "%"))
    top = [*lines[comment].head(100), *lines[~comment].head(1)]
    header = next(filter(None, map(_HEADER.fullmatch, reversed(top))), None)
    lines = lines[~comment & (lines != (header[0] if header else ""))]
    if lines.empty:
        raise InputError(f"{path.name} holds no edges.")
    # NetworkX appends a dictionary, of which the weight is all that can be used.
    lines = lines.str.replace(r"\s\{.*'weight': ([^,}]+).*\}$", r" \1", regex=True).str.replace(
        r"\s+(\{.*\}|#\s.*)$", "", regex=True
    )
    fields = pc.utf8_split_whitespace(pa.array(lines))
    problems = values.Problems(path.name)
    odd = ~pd.Series(pc.list_value_length(fields).to_numpy(), lines.index).between(2, 4)
    problems.add(lines[odd].rename("edge"), "is not a source and a target, with a weight and a time at most")
    problems.check()
    padded = pc.list_slice(fields, 0, 4, return_fixed_size_list=True)
    source, target, third, fourth = (
        pd.Series(pc.list_element(padded, at), dtype="str").set_axis(lines.index) for at in range(4)
    )

    named = header[1].split() if header else []
    timed = bool(_TIME_HEADER.search(named[0])) if named else fourth.isna().all() and _are_times(third)
    weight, time = (fourth, third) if timed else (third, fourth)
    edges = pd.DataFrame({SOURCE: source, TARGET: target, "weight": weight, "time": time})
    reading = graph_reading("edge list", path.name, pd.DataFrame(), edges, options)
    if third.count() and fourth.isna().all() and not named:
        reading.notes.append(
            f"The third column of {path.name} was read as the {'time' if timed else 'weight'}. If it is "
            f"not, put the line `# source target {'weight' if timed else 'time'}` above the edges."
        )
    return reading


def _are_times(column: pd.Series) -> bool:
    """Dates; numbers as large as Unix seconds; or a long log of seconds that count up from its start."""
    if column.str.match(r"[0-9]{4}-[0-9]{2}-").any():
        return True
    if not column.str.fullmatch(r"[0-9]+(\.[0-9]+)?").all():
        return False
    seconds = column.astype("float64[pyarrow]")
    return bool(
        seconds.min() >= _EARLIEST
        or (seconds.nunique() > 1000 and seconds.max() > 1e5 and seconds.is_monotonic_increasing)
    )

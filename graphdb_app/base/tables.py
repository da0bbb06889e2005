"""Node and relationship tables: what every source gives, and what the store loads."""

from dataclasses import dataclass, field

import pandas as pd

ENDS = ("source", "target")
EDGE_KEY = ["source_label", "source", "type", "target_label", "target"]
EDGE_COLUMNS = [*EDGE_KEY, "weight", "time"]
FORMER_IDS = "_former"
"""A column of the wanted nodes that is not stored: the ids that a database may still hold each one under."""


def no_edges() -> pd.DataFrame:
    return pd.DataFrame(columns=EDGE_COLUMNS, dtype="str").astype({"weight": float, "time": float})


@dataclass(frozen=True)
class Tables:
    nodes: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By label: `id` (text), then a column per property. A column holds text, numbers, booleans, UTC
    datetimes, or lists of text or of numbers. A missing value is no property."""
    edges: pd.DataFrame = field(default_factory=no_edges)
    """A row per event: the `EDGE_COLUMNS`, where `time` is Unix seconds or NaN, then any further columns of
    text or numbers. In the wanted graph, `origin` names the source that each event came from, and it and the
    `EDGE_KEY` may be categories."""

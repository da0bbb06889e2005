from collections import Counter

import pandas as pd

from graphdb_app.sources.options import SourceOptions
from graphdb_app.sources.systems import EXPORTS


def recognised(path):
    return next((name for name, export in EXPORTS.items() if export.recognises(path)), None)


def read(path, format, **options):
    assert recognised(path) == format
    return EXPORTS[format].read(path, SourceOptions(**options))


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def nodes(reading, label):
    """Properties by id, without the missing ones."""
    return {
        row.pop("id"): {
            name: value for name, value in row.items() if isinstance(value, list) or pd.notna(value)
        }
        for row in reading.tables.nodes[label].to_dict("records")
    }


def events(reading, type, target_label=None):
    edges = reading.tables.edges
    return edges[(edges["type"] == type) & (edges["target_label"] == (target_label or edges["target_label"]))]


def pairs(reading, type, target_label=None, short=lambda id: id.partition(":")[2] or id):
    """How often each `source>target` occurs, without the system's prefix."""
    found = events(reading, type, target_label)
    return Counter(f"{short(a)}>{short(b)}" for a, b in zip(found["source"], found["target"], strict=True))


def each(text):
    return Counter(text.split())


def utc(text):
    return pd.Timestamp(text, tz="UTC")


def times(reading, type):
    return sorted(pd.to_datetime(events(reading, type)["time"], unit="s", utc=True).dt.floor("s"))


def stored_text(reading):
    return "".join(table.to_csv() for table in (*reading.tables.nodes.values(), reading.tables.edges))

"""A model's own backtest, kept beside the model and told to the user."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.models import Model
from graphdb_app.base.times import DAY, Moment, to_seconds
from graphdb_app.errors import InputError

Backtest = list[dict[str, Any]]


def packed(rows: pd.DataFrame) -> Model:
    return {"backtest": np.array(json.dumps(rows.to_dict("records")))}


def reported(model: Model, metric: str, what: str) -> Backtest:
    """The model's backtest, with one metric of it logged after `what`."""
    rows: Backtest = json.loads(str(model["backtest"]))
    if told := [f"{row['method']} {row['value']:.3g}" for row in rows if row["metric"] == metric]:
        notes.note(f"{what}: {', '.join(told)}.")
    return rows


def spans(
    cuts: Sequence[Moment],
    days: float | None,
    usual_days: float,
    latest: Callable[[], list[tuple[float, float]]],
) -> list[tuple[float, float]]:
    """The start and end of each period to test: after each cut that was given, or else the latest ones."""
    if not cuts and days:
        raise InputError("--days goes with --cut DATE.")
    starts = sorted(set(map(to_seconds, cuts)))
    return [(start, start + (days or usual_days) * DAY) for start in starts] or latest()

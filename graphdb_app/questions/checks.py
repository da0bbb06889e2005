"""A model's own backtest, kept beside the model and told to the user."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.models import Model
from graphdb_app.base.times import DAY, Moment, to_seconds
from graphdb_app.errors import InputError

Backtest = list[dict[str, Any]]
IN_WORDS = {
    "hit@5": "whoever took a task was among the first five suggestions in {share} of past cases",
    "recall@10": "{share} of those who joined next were among the first ten suggestions",
    "accuracy": "with known values hidden, it guessed {share} right",
    "micro-f1": "with known values hidden, its guesses and the truth overlapped by {share}",
    "absolute-error": "with known values hidden, it was off by {error} on average",
}
"""What each metric means, as the middle of a sentence."""


def packed(rows: pd.DataFrame) -> Model:
    return {"backtest": np.array(json.dumps(rows.to_dict("records")))}


def reported(model: Model, metric: str, what: str) -> Backtest:
    """The model's backtest. The user gets one plain sentence of it; `metric`, after `what`, is for the log."""
    rows: Backtest = json.loads(str(model["backtest"]))
    if told := [f"{row['method']} {row['value']:.3g}" for row in rows if row["metric"] == metric]:
        notes.log.debug(f"{what}: {', '.join(told)}.")
    plain = "hit@5" if metric == "mrr@10" else metric
    tell_trust(rows, IN_WORDS[plain], plain)
    return rows


def tell_trust(rows: Iterable[Mapping[str, Any]], outcome: str, metric: str) -> None:
    """Note how the first method of a backtest did, beside the best of the others, which are its baselines.

    `outcome` has a place for a `share` or for an `error`.
    """
    values = [row["value"] for row in rows if row["metric"] == metric]
    if not values:
        return
    is_error = "{error}" in outcome
    shown = ("{:.3g}" if is_error else "{:.0%}").format
    said = outcome.format(share=shown(values[0]), error=shown(values[0]))
    if baselines := values[1:]:
        said += f"; the best simple rule {'is off by' if is_error else 'gets'} "
        said += shown(min(baselines) if is_error else max(baselines))
    notes.note(f"Tried on your own data: {said}.")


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

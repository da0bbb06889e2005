"""Each project's bus factor over the last year."""

import numpy as np
import pandas as pd

from graphdb_app.base.times import DAY, day
from graphdb_app.facts.core import Facts
from graphdb_app.questions.what_if.bus_factor import bus_factors
from graphdb_app.report.digest.period import DAYS, Period

LOOKS_BACK = (365, DAYS["quarter"])
"""In days. A week alone seldom shows a trend."""
NOTABLE = 0.2
"""Of the higher of two values. So any change up to 5 counts."""


def bus_factor_trend(period: Period) -> pd.DataFrame:
    """By project name, a column for each date, as `what-if --until` gives it. The last two frame the period.

    What fell notably comes first, then what rose, and the lowest first among each.
    """
    span, org = period.span, period.after.organisation()
    now = bus_factors(org).set_index("id")
    midnights = (((span.end + 1) // DAY - days) * DAY for days in LOOKS_BACK)
    earlier = {moment: period.just_before(moment) for moment in midnights if moment < span.start - DAY}
    columns = {
        day(moment - 1): _factors(facts, period.after)
        for moment, facts in {**earlier, span.start: period.before}.items()
        if len(now) and facts.work.recency.dated
    }
    table = pd.DataFrame(columns, index=now.index, dtype=float)
    table.insert(len(columns), day(span.end), now["bus_factor"], allow_duplicates=True)
    moved = movement(table).to_numpy()
    return table.set_axis(now["name"]).iloc[np.lexsort((now["bus_factor"], moved >= 0, moved == 0))]


def movement(trend: pd.DataFrame) -> pd.Series:
    """How much each bus factor changed in the period; 0 where that is no news, as from 11 to 10."""
    last_two = trend.iloc[:, -2:]
    change = last_two.diff(axis=1).iloc[:, -1].fillna(0)
    return change.where(change.abs() >= NOTABLE * last_two.max(axis=1), 0)


def _factors(facts: Facts, today: Facts) -> pd.Series:
    """Without the projects whose first task was still to come."""
    org = facts.organisation()
    had_tasks, has_tasks = (each.tasks @ each.in_project > 0 for each in (org, today.work))
    factors = bus_factors(org).set_index("id")["bus_factor"]
    return factors.drop(org.ids[has_tasks & ~had_tasks], errors="ignore")

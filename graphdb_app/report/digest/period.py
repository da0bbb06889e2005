"""The days that a digest covers, and the organisation before and after them."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Bools, Floats, Ints
from graphdb_app.base.times import DAY, Moment, day, to_seconds
from graphdb_app.errors import InputError
from graphdb_app.facts.activity import acts
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import roster
from graphdb_app.graph.dates import dates

Length = Literal["week", "quarter"]
DAYS = {"week": 7, "quarter": 91}


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    name: str
    """`week`, `quarter`, or `period` for any other length."""

    @classmethod
    def of(cls, length: Length, since: Moment | None = None, until: Moment | None = None) -> "Span":
        """It starts at midnight, so that weekly digests leave no hours out."""
        if length not in DAYS:
            raise InputError(
                f"A digest's period is week or quarter, not {length!r}. For others, give --since."
            )
        end = time.time() if until is None else min(to_seconds(until, end_of_day=True), time.time())
        start = ((end + 1) // DAY - DAYS[length]) * DAY if since is None else to_seconds(since)
        if start > end:
            raise InputError(f"The digest would start after it ends, on {day(end)}. Give an earlier --since.")
        return cls(start, end, length if since is None else "period")


@dataclass(frozen=True)
class Period:
    """Every graph here has the same nodes, so positions can be compared."""

    after: Facts
    span: Span

    @cached_property
    def before(self) -> Facts:
        return self.just_before(self.span.start)

    def just_before(self, moment: float) -> Facts:
        """A departure without a date is put at the person's last activity. Else it would be news in every digest."""
        graph, now = self.after.graph, roster(self.after.work)
        if (undated := (now.status == "left") & (now.rule != "date")).any():
            left = np.where(undated, np.nan_to_num(now.last_active), dates(graph, "left"))
            graph = replace(graph, nodes=graph.nodes.assign(left=pd.to_datetime(left, unit="s", utc=True)))
        return Facts(graph.until(math.nextafter(moment, -math.inf)), self.after.adverse)

    def holds(self, times: Floats) -> Bools:
        return (times >= self.span.start) & (times <= self.span.end)

    @cached_property
    def active_days(self) -> pd.DataFrame:
        """Each `day` on which each `person` did something, in all history; sorted."""
        who, when = acts(self.after.work)
        days = pd.DataFrame({"person": who, "day": when // DAY})
        days = days[~roster(self.after.work).only_coauthor[who]]
        return days.drop_duplicates().sort_values(["person", "day"], ignore_index=True)

    @cached_property
    def days_in_period(self) -> Ints:
        """By node: on how many of its days the person did something."""
        days = self.active_days
        inside = days["person"][days["day"] >= self.span.start // DAY]
        return np.bincount(inside, minlength=self.after.graph.size)

    @cached_property
    def has_past(self) -> bool:
        """Whether there is anything to compare with."""
        return self.before.work.recency.dated

"""Who went quiet and who is new."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphdb_app.base.arrays import Floats, Ints
from graphdb_app.base.matrices import counts, flipped, keep_rows, row
from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import count, listing
from graphdb_app.catalogue.staffing import Team
from graphdb_app.errors import InputError
from graphdb_app.facts.activity import BUILT_ON, acts
from graphdb_app.facts.presence import roster
from graphdb_app.questions.dispatch import answer
from graphdb_app.report.digest.period import Period

REGULAR_DAYS = 10
"""A regular was active on this many days of their last year. A passer-by who stays away is no news."""
LEAST_SILENCE = 30
"""In days, so that a holiday raises no alarm."""
MENTORED = 5


class Quiet(NamedTuple):
    id: str
    name: str
    told: str
    """The rest of a sentence that starts with the name."""
    alone: str
    """What only they know, if they can still be asked to hand it over."""


class Newcomer(NamedTuple):
    name: str
    told: str
    mentor: str


def went_quiet(period: Period) -> list[Quiet]:
    """Those who left, came to count as gone, or passed twice their longest pause, in this period."""
    org, earlier = period.after.organisation(), period.before.organisation()
    people = roster(org)
    days, pause = _habits(period)
    overdue = people.last_active + np.fmax(2 * pause, LEAST_SILENCE) * DAY
    # By the data's own clock: sources that are not up to date silence nobody.
    paused = org.here & (overdue > earlier.recency.now) & (overdue <= org.recency.now)
    away = (earlier.here | (period.days_in_period > 0)) & ~org.here
    mattered = (days >= REGULAR_DAYS) | (earlier.holders.sum(axis=0) > 0)
    left = people.status == "left"
    chosen = np.flatnonzero((away & (left | mattered)) | (paused & (days >= REGULAR_DAYS)))
    sole = flipped(keep_rows(org.holders, counts(org.holders) == 1))

    def quiet(person: int) -> Quiet:
        last, own = people.last_active[person], row(sole, person)
        if np.isnan(last):
            told = "has left" if left[person] else "has no activity on record"
        elif left[person]:
            told = f"has left, and was last active on {day(last)}"
        else:
            told = f"was last active on {day(last)}, after {count(days[person], 'active day')} in a year"
            told += "" if org.here[person] else ", and now counts as gone"
        alone = listing(org.names[own[np.argsort(-org.demand[own], kind="stable")]])
        return Quiet(org.ids[person], org.names[person], told, alone)

    return [quiet(each) for each in chosen[np.lexsort((-days[chosen], counts(sole)[chosen] == 0))]]


def _habits(period: Period) -> tuple[Ints, Floats]:
    """By node: on how many days of their last year each person was active, and their longest pause in it."""
    days, nodes = period.active_days, pd.RangeIndex(period.after.graph.size)
    days = days[days["day"] > days.groupby("person")["day"].transform("max") - 365]
    pauses = days.groupby("person")["day"].diff().groupby(days["person"]).max()
    return np.bincount(days["person"], minlength=len(nodes)), pauses.reindex(nodes).to_numpy(float)


def newcomers(period: Period, quiet: list[Quiet]) -> list[Newcomer]:
    """Those of whom there is no earlier trace, the most active first. The first few get a mentor."""
    org, past = period.after.organisation(), period.before.graph
    dated, seen = ~np.isnan(past.time), np.zeros(past.size, bool)
    seen[past.source[dated]] = seen[acts(period.before.work)[0]] = True
    # A commit that lay unmerged for months may build on work that was done after its own date.
    seen[past.target[dated & ~past.typed(BUILT_ON)]] = True
    new = np.flatnonzero(org.here & ~seen & (period.days_in_period > 0))
    new = new[np.argsort(-period.days_in_period[new], kind="stable")]
    unfit = [*org.ids[new], *(each.id for each in quiet)]
    first = period.active_days.groupby("person")["day"].min()

    def newcomer(place: int, person: int) -> Newcomer:
        told = f"was first active on {day(first[person] * DAY)}"
        if (active := period.days_in_period[person]) > 1:
            told += f", and on {active:,} days in all"
        mentor = _mentor(period, org.ids[person], unfit) if place < MENTORED else ""
        return Newcomer(org.names[person], told, mentor)

    return [newcomer(place, person) for place, person in enumerate(new.tolist())]


def _mentor(period: Period, id: str, unfit: list[str]) -> str:
    """The first suggestion of `team --mentor` who is neither new nor quiet, with the first of its reasons."""
    try:
        rows = answer(period.after, Team(mentor=id, top=MENTORED)).rows
    except InputError:  # the rest of the digest stands without a mentor
        return ""
    for mentor in rows[~rows["id"].isin(unfit)].head(1).itertuples():
        return f"{mentor.name}. Why: {str(mentor.reason).partition('; ')[0]}"
    return ""

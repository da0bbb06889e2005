"""Mends the dates that a wrong clock gave."""

import math
from collections import defaultdict

from graphdb_app.base.times import DAY
from graphdb_app.sources.systems.git.history import Commit

UNSET_CLOCK = 365 * DAY
"""A date in 1970 is that of a clock that was never set."""
SLACK = DAY
"""By how much two clocks may differ through their time zones alone."""


def mend_dates(commits: list[Commit], now: float) -> int:
    """No commit is later than today or than its children, nor written after it was committed.

    One whose dates are both impossible takes its child's, or else that of its latest ancestor.
    `commits` are newest first. Returns how many were changed.
    """
    children = defaultdict(list)
    for commit in commits:
        for parent in commit.parents:
            children[parent].append(commit.committed)
    reached: dict[str, float] = {}
    mended = 0
    for commit in reversed(commits):
        earliest = max((reached.get(parent, UNSET_CLOCK) for parent in commit.parents), default=UNSET_CLOCK)
        # A child that is older than this commit's ancestors has the wrong clock itself.
        latest = min([now, *(time for time in children.pop(commit.sha, ()) if time >= earliest)])
        possible = [time for time in (commit.committed, commit.time) if UNSET_CLOCK < time <= latest + SLACK]
        nearest = latest if latest < now else earliest if earliest > UNSET_CLOCK else math.nan
        committed = possible[0] if possible else nearest
        time = possible[-1] if possible else committed
        if time > committed + SLACK and committed >= earliest:
            time = committed
        mended += time != commit.time
        commit.time, commit.committed = min(time, now), min(committed, now)
        reached[commit.sha] = max(earliest, commit.committed)
    return mended

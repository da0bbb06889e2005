"""Sources that end long before the others, so that their people may count as gone."""

import shlex
import time

from graphdb_app.base.times import DAY, day
from graphdb_app.base.wording import listing
from graphdb_app.sources.catalog.saved import Index

FAR_BEHIND = 90 * DAY
"""Half the silence after which someone counts as gone."""


def far_behind(index: Index) -> str | None:
    """What to tell someone who asks about all sources at once."""
    ends = {
        name: each.newest
        for name, each in index.sources.items()
        if each.newest and each.newest <= time.time()
    }
    latest = max(ends.values(), default=0)
    if not (
        behind := sorted(
            (name for name in ends if ends[name] < latest - FAR_BEHIND), key=lambda name: -ends[name]
        )
    ):
        return None
    first, ending = behind[0], listing(f"{name} ends on {day(ends[name])}" for name in behind)
    return (
        f"Far behind the latest event, of {day(latest)}: {ending}. People known only from there may count as gone. "
        f"To ask as of its own last day, add `--source {shlex.quote(first)}` or `--until {day(ends[first])}`."
    )

"""Times are Unix seconds in memory, NaN when unknown, and UTC wherever they are shown."""

import math
from datetime import UTC, date, datetime, timedelta

from graphdb_app.errors import InputError

DAY = 86_400.0
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Moment = str | float | datetime | date


def to_seconds(moment: Moment, *, end_of_day: bool = False) -> float:
    """A time that the user gave: ISO 8601, or a number of Unix seconds. No zone means UTC."""
    text = moment.isoformat() if isinstance(moment, date) else str(moment).strip()
    try:
        if math.isfinite(seconds := float(text)):
            return seconds
    except ValueError:
        pass
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"{text!r} is not a time: write 2024-03-12, 2024-03-12T14:05 or Unix seconds."
        ) from None
    seconds = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    return math.nextafter(seconds + DAY, 0) if end_of_day and len(text) <= len("2024-03-12") else seconds


def day(seconds: float) -> str:
    """The UTC date, as 2024-03-12."""
    return (EPOCH + timedelta(seconds=math.floor(seconds))).date().isoformat()

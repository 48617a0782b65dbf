"""Times of day, which mean nothing without their zone."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd

from riskpremia.errors import DataError, OptionError

NEW_YORK = "America/New_York"


def in_zone(times: pd.Index, timezone: str) -> pd.DatetimeIndex:
    """`times` on the clock of `timezone`. Times without a zone are taken to be on it already."""
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise OptionError(
            f"'{timezone}' is not a time zone. Name one like America/New_York or UTC."
        ) from None
    if not isinstance(times, pd.DatetimeIndex):
        raise DataError("The rows are not labelled by time. Give them a DatetimeIndex.")
    if times.tz is not None:
        return times.tz_convert(zone)
    local = times.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    if local.hasnans:
        raise DataError(
            f"{times[local.isna()][0]} is skipped or repeated when the clocks change in "
            f"{timezone}. Check the time zone, or write the times with their UTC offsets."
        )
    return local

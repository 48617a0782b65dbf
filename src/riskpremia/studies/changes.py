"""What moved in some dated series over the last day, week and month, and since any date."""

from collections.abc import Mapping, Sequence

import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.data.dates import When, span
from riskpremia.errors import OptionError

_HORIZONS = {  # each with its length in days
    "day": (pd.DateOffset(days=1), 1),
    "week": (pd.DateOffset(weeks=1), 7),
    "month": (pd.DateOffset(months=1), 31),
    "quarter": (pd.DateOffset(months=3), 92),
    "year": (pd.DateOffset(years=1), 366),
}
_LONGEST_CLOSURE = 4  # days, as at Easter


def period_changes(series: pd.DataFrame, since: Mapping[str, When] | None = None) -> pd.DataFrame:
    """The change in each column up to the last date, in basis points, and the date it is `from`.

    There is a row for each of day, week, month, quarter and year that the data's frequency,
    length and gaps allow, and one for each named date in `since`. A date without data stands for
    the last one before it that has some.
    """
    series = series.dropna()
    dates = series.index
    spacing = dates.diff().median().days
    starts = {}
    for name, (offset, days) in _HORIZONS.items():
        if days >= spacing and (target := dates[-1] - offset) >= dates[0]:
            # Month-ends fall on different days, so in sparse data the nearest date is meant.
            method = "pad" if spacing == 1 else "nearest"
            start = dates[:-1][dates[:-1].get_indexer([target], method=method)[0]]
            if abs(start - target).days <= max(_LONGEST_CLOSURE, days / 4):
                starts[name] = start
    starts |= {name: last_date_in(dates, when) for name, when in (since or {}).items()}
    table = 100 * (series.iloc[-1] - series.loc[list(starts.values())])
    return table.rename_axis("from").reset_index().set_axis(pd.Index(starts, name="over"))


def last_date_in(dates: pd.DatetimeIndex, when: When) -> pd.Timestamp:
    """The last of `dates` up to the end of a day, a month, a quarter or a year."""
    first, last = span(when, when)
    if last < dates[0] or first > dates[-1]:
        raise OptionError(
            f"There is no change since or until {when}: the series run from {dates[0]:%Y-%m-%d} "
            f"to {dates[-1]:%Y-%m-%d}. Give a date between them."
        )
    return dates.asof(last)


def episode_dates(dates: pd.DatetimeIndex, since: When, until: When) -> pd.DatetimeIndex:
    """The two of `dates` that bound an episode; without `until`, it runs to the last."""
    span(since, until)
    first, last = last_date_in(dates, since), last_date_in(dates, until)
    if first >= last:
        raise OptionError(
            f"The episode from {since} starts and ends on {first:%Y-%m-%d}, since each end stands "
            "for the last date with data up to it. Give a longer one: start earlier, or end later."
        )
    return pd.DatetimeIndex([first, last])


def episode_table(
    changes: Mapping[str, ArrayLike], dates: pd.DatetimeIndex, maturities: Sequence[str]
) -> pd.DataFrame:
    """Changes in points as basis points by maturity, after the dates `from` and `to`."""
    table = 100 * pd.DataFrame(changes, pd.Index(maturities, name="maturity"))
    return pd.DataFrame({"from": dates[0], "to": dates[1], **table}, table.index)

"""Sentences on inputs that have stopped, or have fallen behind the others."""

from datetime import date

import pandas as pd

from riskpremia.data.curve import Curve
from riskpremia.data.maturities import maturity_label
from riskpremia.data.surveys import Surveys
from riskpremia.results import Fit

_FEWEST_DAYS = 14  # the Board publishes its daily curve once a week


def usual_age(dates: pd.DatetimeIndex) -> int:
    """The most days by which the last of these dates would trail today, given publication lags."""
    return max(_FEWEST_DAYS, round(2.5 * dates.diff().median().days))


def too_old(dates: pd.DatetimeIndex, today: date, days: int | None = None) -> list[str]:
    """A sentence if the last date is more than `days` old; by default, older than is usual."""
    age = (today - dates[-1].date()).days
    if age <= (usual_age(dates) if days is None else days):
        return []
    return [f"The data are stale: they end on {dates[-1]:%Y-%m-%d}, {age:,} days ago."]


def lagging_yields(fit: Fit) -> list[str]:
    """`lagging`, for a fit whose `datasets` are a "curve" and perhaps "surveys"."""
    return lagging(fit.datasets["curve"], fit.datasets.get("surveys"))


def lagging(curve: Curve, surveys: Surveys | None) -> list[str]:
    """A sentence on maturities, and one on survey series, that stop well before the curve does."""
    last, notes = curve.dates[-1], []
    ends = curve.yields.apply(pd.Series.last_valid_index).dropna()
    ends = ends[last - ends > pd.Timedelta(days=usual_age(curve.dates))]
    if not ends.empty:
        names = ", ".join(map(maturity_label, ends.index))
        notes.append(
            f"The {names} yields are stale: there are none after {ends.max():%Y-%m-%d}. Later "
            "estimates rest on the other maturities."
        )
    if surveys is not None:
        releases = surveys.between(None, last).rows.drop_duplicates(["series", "date"])
        dates = releases.groupby("series")["date"]
        longest_waits = dates.agg(lambda days: days.diff().median()) * 1.5 + pd.Timedelta(days=30)
        ends = dates.max()[last - dates.max() > longest_waits]
        if not ends.empty:
            notes.append(
                f"The surveys {', '.join(ends.index)} are stale: none was released after "
                f"{ends.max():%Y-%m-%d}."
            )
    return notes

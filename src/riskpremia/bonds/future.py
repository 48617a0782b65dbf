"""Dates after a fit's last one, on the models' monthly clock."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.arrays import Array
from riskpremia.data.parsing.table import TextTable


def months_on(days: ArrayLike, months: ArrayLike) -> pd.DatetimeIndex:
    """Days moved by whole months, forward or back. The end of a month stays one."""
    day = np.asarray(days, dtype="M8[D]")
    own = day.astype("M8[M]")
    target = own + np.asarray(months)
    last = (target + 1).astype("M8[D]") - 1
    moved = np.minimum(target.astype("M8[D]") + (day - own.astype("M8[D]")), last)
    return pd.DatetimeIndex(np.where((day + 1).astype("M8[M]") > own, last, moved), name="date")


def months_until(today: pd.Timestamp, days: pd.DatetimeIndex) -> Array:
    """The months from `today` to each later day; its anniversaries are whole numbers."""
    steps = np.arange(12 * max(days.year.max() - today.year, 0) + 13)
    clock = months_on(today, steps)
    return np.interp((days - today).days, (clock - today).days, steps)


def future_dates(table: TextTable, today: pd.Timestamp) -> pd.DatetimeIndex:
    """A table's dates, where a year of two digits lies ahead: 35 is 2035."""
    dates = table.dates()
    short = ~table.text(table.date_column).str.contains(r"\d{4}").to_numpy(bool)
    return dates.where(~short | (dates.year > today.year - 20), dates + pd.DateOffset(years=100))

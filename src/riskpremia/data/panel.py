"""Yields as quoted, by date and maturity, and their conversion to continuously compounded zeros."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.data.checks import Place, yields_in_percent
from riskpremia.data.conventions import PAYMENTS_PER_YEAR, to_continuous
from riskpremia.data.frequency import Frequency, periods, years_between
from riskpremia.data.maturities import maturity_label
from riskpremia.data.source import Source
from riskpremia.data.zeros import bootstrap_par
from riskpremia.errors import DataError


@dataclass(frozen=True)
class Panel:
    """Yields that are yet to be checked and converted, each of which can be traced to its cell.

    Attributes
    ----------
    name
        The file or frame, for messages.
    values
        A row for each of `dates` and a column for each of `maturities`. Both ascend.
    conventions
        Each maturity's quote and compounding.
    """

    name: str
    dates: pd.DatetimeIndex
    frequency: Frequency
    maturities: Array
    values: Array
    conventions: list[tuple[str, str]]
    place: Place
    source: Source


def zero_panel(panel: Panel, units: str | None) -> Panel:
    """The panel checked, and as continuously compounded zero yields in percent."""
    _check_ends(panel)
    percent = yields_in_percent(panel.values, units, panel.name, panel.place)
    source = replace(panel.source, units=units or "percent")
    return _converted(replace(panel, values=percent, source=source))


def usual_compounding(quote: str | None) -> str:
    return "semiannual" if quote == "par" else "continuous"


def calendar(
    days: np.ndarray, frequency: Frequency, name: str
) -> tuple[pd.DatetimeIndex, Indices, tuple[str, ...]]:
    """A date per period from ascending, distinct days; each day's row, -1 for none; and notes."""
    kept = np.ones(len(days), bool)
    if frequency == "daily":  # in an early, monthly stretch a weekend stands for its Friday
        apart = np.r_[True, np.diff(days).astype(int) > 14, True]
        days = np.where(apart[:-1] & apart[1:], np.busday_offset(days, 0, "backward"), days)
        kept = np.is_busday(days)
    if not kept.any():
        raise DataError(f"{name} has yields only on weekends. Check its dates.")
    dates = pd.DatetimeIndex(days[kept].astype("datetime64[us]"))
    numbers = periods(dates, frequency)
    last = np.r_[np.diff(numbers) > 0, True]  # a period takes its latest date
    rows = np.full(len(days), -1)
    rows[kept] = np.searchsorted(numbers[last], numbers)
    if not kept.all():
        return dates[last], rows, (f"Left out {(~kept).sum():,} dates that fall on weekends.",)
    return dates[last], rows, ()


def _check_ends(panel: Panel) -> None:
    """A first or last date that lies years from all others has a mistyped year."""
    gaps = years_between(panel.dates[:-1], panel.dates[1:])
    for row in (0, -1) if len(gaps) > 2 else ():
        if gaps[row] > 5 and gaps[row] > 10 * np.median(gaps):
            place = panel.place(row % len(panel.dates), int(np.isnan(panel.values[row]).argmin()))
            raise DataError(
                f"{place}: this date lies {gaps[row]:.0f} years from the nearest other. "
                "Correct it, or remove the row."
            )


def _converted(panel: Panel) -> Panel:
    if set(panel.conventions) == {("zero", "continuous")}:
        return panel
    values, coupons = panel.values.copy(order="K"), np.zeros(len(panel.maturities), dtype=int)
    for column, (quote, compounding) in enumerate(panel.conventions):
        quoted = values[:, column]
        if quote != "par" or compounding == "discount":
            values[:, column] = to_continuous(quoted, compounding, panel.maturities[column])
        elif compounding == "continuous":  # a coupon paid all the time is close to a monthly one
            values[:, column], coupons[column] = 1200 * np.expm1(quoted / 1200), 12
        else:
            coupons[column] = PAYMENTS_PER_YEAR[compounding]
    source = panel.source
    if coupons.any():
        seen = ~np.isnan(values)
        lone = (seen.sum(axis=1) == 1) & seen[:, coupons * panel.maturities > 1].any(axis=1)
        values = bootstrap_par(values, panel.maturities, coupons)
        source = source.noting("Par yields were bootstrapped to zero-coupon yields.")
        if lone.any():
            source = source.noting(
                f"On {lone.sum():,} dates with one par yield, the curve was taken as flat."
            )
    if (failed := np.argwhere(np.isinf(values))).size:
        row, column = failed[-1]
        raise DataError(
            f"{panel.place(row, column)}: no zero curve up to "
            f"{maturity_label(panel.maturities[column])} gives this date's quotes. "
            "Correct them, or check --quote and --compounding."
        )
    return replace(panel, values=values, source=source)

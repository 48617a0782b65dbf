"""A consumer price index, and the day on which each of its values became known."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from riskpremia.data.dates import When, span
from riskpremia.data.frequency import infer_frequency
from riskpremia.data.jumps import find_jumps
from riskpremia.data.source import LeftOut, Source, Sourced
from riskpremia.errors import DataError, OptionError

# Days from a period's end. The US, the euro area, the UK and Japan publish a month within about
# three weeks, and Australia a quarter within five.
RELEASE_LAGS = {1: 25, 3: 35}
SMALLEST_JUMP = 0.025  # in logs; most rises in a sales tax stay under it
WILDEST = 0.02  # a typical surprise, in logs, beyond which a series is no price level


class PriceIndex(Sourced):
    """A monthly or quarterly price level, on any base. Models read only its changes.

    Parameters
    ----------
    levels
        The index, dated by any day of the period that it measures.
    release_lag
        Days from the end of a period until its value is published. By default 25 for a month and
        35 for a quarter.
    keep_outliers
        Use every change. By default, one far beyond the others, as a slip or a new base gives, is
        left out and listed in `left_out`.
    source
        Where the data came from, for reports.
    """

    def __init__(
        self,
        levels: pd.Series | pd.DataFrame,
        *,
        release_lag: int | None = None,
        keep_outliers: bool = False,
        source: Source | None = None,
    ) -> None:
        source = source or Source()
        self._levels, self._months = _checked(levels, source.file_list() or "The price index")
        if release_lag is not None and not 0 <= release_lag <= 366:
            raise OptionError("`release_lag` is a number of days. Give one from 0 to 366.")
        self._lag = RELEASE_LAGS[self._months] if release_lag is None else int(release_lag)
        cells = () if keep_outliers else _jumps(self._levels, source.file_list())
        self._source = replace(source, left_out=cells, outliers_kept=keep_outliers)

    @property
    def levels(self) -> pd.Series:
        """The index, by period."""
        return self._levels.copy()

    @property
    def months(self) -> int:
        """The length of a period."""
        return self._months

    @property
    def release_lag(self) -> int:
        """Days from the end of a period until its value is known."""
        return self._lag

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The day on which each value is taken to be known."""
        return _ends(self._levels) + pd.Timedelta(days=self._lag)

    @property
    def rows(self) -> pd.DataFrame:
        """By period: its `middle`, its `date` of release, and `inflation` since the last period.

        Inflation is percent a year, continuously compounded, and NaN after a gap or a jump.
        `log_level` is 100 times the log of the index, with usual inflation in place of any jump.
        """
        return self._rows.copy()

    def between(self, start: When = None, end: When = None) -> Self:
        """The values released in a range of dates; there may be none.

        Parameters
        ----------
        start, end
            The first and the last. A year, quarter or month counts whole.
        """
        first, last = span(start, end)
        levels = self._levels[(self.dates >= first) & (self.dates <= last)]
        kept = set(_ends(levels).strftime("%Y-%m-%d"))
        return self._with(levels, self._source.about(lambda cell: cell.date in kept))

    def extended(self, new: "PriceIndex") -> "PriceIndex":
        """This index, continued and revised by another, which may be on a new base.

        Parameters
        ----------
        new
            The latest values, or a whole history.
        """
        old, fresh = self._levels, new._levels
        if fresh.empty:
            return self
        if new.months != self.months:
            raise DataError("The new price index has another frequency. Give the model's own.")
        ratios = (fresh / old).dropna()
        if np.log(ratios).diff().abs().median() > WILDEST / 10:
            raise DataError(
                "The new price index moves differently from the model's, over the periods that "
                "both have. Give the same index, or estimate the model again."
            )
        if len(ratios) > 2 and abs(np.log(rebased := ratios.median())) > SMALLEST_JUMP / 5:
            old = old * rebased
        source = replace(new.source, recipe=new.source.recipe or self._source.recipe)
        kept = self._source.outliers_kept or new.source.outliers_kept
        return PriceIndex(
            fresh.combine_first(old), release_lag=self._lag, keep_outliers=kept, source=source
        )

    def describe(self) -> dict[str, str]:
        """What was understood, as labelled lines of plain text."""
        periods = self._levels.index
        lines = {
            "Source": self._source.name,
            "Files": self._source.file_list(),
            "Periods": f"{periods[0]} to {periods[-1]} ({len(self):,})" if len(self) else "none",
            "Released": f"taken as {self._lag} days after each period's end",
            **self._source.left_out_lines(),
            "Notes": " ".join(self._source.notes),
        }
        return {label: text for label, text in lines.items() if text}

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {
            "periods": self._levels.index.astype(str).tolist(),
            "levels": self._levels.tolist(),
            "months": self._months,
            "release_lag": self._lag,
            "source": self._source.to_dict(),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        index = cls.__new__(cls)
        periods = pd.PeriodIndex(saved["periods"], freq="M" if saved["months"] == 1 else "Q")
        index._months, index._lag = saved["months"], saved["release_lag"]
        levels = pd.Series(saved["levels"], periods, float)
        return index._with(levels, Source.from_dict(saved["source"]))

    def __len__(self) -> int:
        return len(self._levels)

    def __repr__(self) -> str:
        return f"<PriceIndex: {self.describe()['Periods']}>"

    def _with(self, levels: pd.Series, source: Source) -> Self:
        index = copy.copy(self)
        vars(index).pop("_rows", None)
        index._levels, index._source = levels, source
        return index

    @cached_property
    def _rows(self) -> pd.DataFrame:
        periods, ends = self._levels.index, _ends(self._levels)
        steps = pd.Series(periods.asi8, periods).diff()
        changes = 100 * np.log(self._levels).diff()
        changes = changes.mask(ends.isin(pd.to_datetime([cell.date for cell in self.left_out])))
        usual = (changes / steps).expanding().median().fillna(0)
        columns = {
            "middle": ends - pd.Timedelta(days=15 * self._months),
            "date": self.dates,
            "inflation": 12 / self._months * changes.where(steps == 1),
            "log_level": changes.fillna(steps * usual).fillna(0).cumsum(),
        }
        return pd.DataFrame(columns, periods)


def _ends(levels: pd.Series) -> pd.DatetimeIndex:
    return levels.index.end_time.normalize()


def _checked(given: pd.Series | pd.DataFrame, name: str) -> tuple[pd.Series, int]:
    """The levels by ascending period, and the months in a period."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    dated = isinstance(given, pd.Series) and isinstance(
        given.index, pd.DatetimeIndex | pd.PeriodIndex
    )
    if not dated or not pd.api.types.is_numeric_dtype(given):
        raise DataError(f"{name} is not one series of numbers by date. Give a dated pandas Series.")
    levels = given.dropna().astype(float).sort_index()
    if levels.empty:
        raise DataError(f"{name} has no values. Check it.")
    days = _ends(levels) if isinstance(levels.index, pd.PeriodIndex) else levels.index
    days = days.tz_localize(None)
    frequency = infer_frequency(days.unique()) if len(days) > 1 else "monthly"
    if frequency not in ("monthly", "quarterly"):
        raise DataError(f"{name} is {frequency}. Give a monthly or a quarterly price index.")
    levels = levels.set_axis(days.to_period(frequency[0].upper()))
    if len(twice := levels.index[levels.groupby(level=0).transform("nunique") > 1]):
        raise DataError(f"{name} has different values for {twice[0]}. Keep one of them.")
    levels = levels[~levels.index.duplicated()]
    remedy = "Give the level of the price index, not a rate of inflation"
    if len(impossible := levels[~(np.isfinite(levels) & (levels > 0))]):
        raise DataError(
            f"{name} is {impossible.iloc[0]:g} in {impossible.index[0]}. {remedy}, with empty "
            "cells for missing values."
        )
    changes = np.log(levels).diff()
    if len(levels) > 12 and (surprise := changes.diff().abs().median()) > WILDEST:
        raise DataError(f"{name} swings by {surprise:.0%} from one period to the next. {remedy}.")
    return levels, 1 if frequency == "monthly" else 3


def _jumps(levels: pd.Series, place: str) -> tuple[LeftOut, ...]:
    jumps = find_jumps(levels.set_axis(levels.index.asi8), SMALLEST_JUMP)[1].to_numpy()
    return tuple(
        LeftOut(
            f"{day:%Y-%m-%d}",
            "price index",
            float(level),
            f"it moves by {change:+.1%}, far beyond its other moves, as with a slip or a new base. "
            "This one change is not used.",
            place,
        )
        for day, level, change in zip(
            _ends(levels)[jumps], levels[jumps], levels.pct_change()[jumps], strict=True
        )
    )

"""What follows from a screen for outliers: cells are left out and named, or the data refused."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.dates import When, span
from riskpremia.data.maturities import SAME_MATURITY, maturity_label
from riskpremia.data.outliers import Doubt, Outliers
from riskpremia.data.source import LeftOut
from riskpremia.errors import OutlierError

Place = Callable[[int, int], str]  # where the user finds the cell at (row, column)
OVERRIDE = "If it is right, give `keep_outliers=True`."


@dataclass(frozen=True)
class Screening:
    """The part of the data that is wanted, outside which nothing is refused, and the override."""

    start: When = None
    end: When = None
    maturities: tuple[float, ...] | None = None
    keep_outliers: bool = False

    def rows(self, dates: pd.DatetimeIndex) -> np.ndarray:
        if self.start is None and self.end is None:
            return np.ones(len(dates), bool)
        first, last = span(self.start, self.end)
        return np.asarray((dates >= first) & (dates <= last))

    def columns(self, maturities: Array) -> np.ndarray:
        if self.maturities is None:
            return np.ones(len(maturities), bool)
        return np.abs(maturities[:, None] - self.maturities).min(axis=1) < SAME_MATURITY


def left_out_yields(
    found: Outliers,
    dates: pd.DatetimeIndex,
    maturities: Array,
    yields: Array,
    place: Place | None = None,
) -> list[LeftOut]:
    """A record of each date and cell that the screen found."""

    def record(row: int, column: int | None, reason: str) -> LeftOut:
        day, first = f"{dates[row]:%Y-%m-%d}", int(np.isnan(yields[row]).argmin())
        where = place(row, first if column is None else column) if place else ""
        where = where.removesuffix(f" ({day})")
        if column is None:
            return LeftOut(day, None, None, reason, where.rpartition(", column")[0])
        label = maturity_label(maturities[column])
        return LeftOut(day, label, float(yields[row, column]), reason, where)

    return [
        *(record(row, None, reason) for row, reason in found.dates.items()),
        *(record(row, column, reason) for (row, column), reason in found.cells.items()),
    ]


def refuse_doubts(doubts: Iterable[Doubt], yields: Array, place: Place) -> None:
    """Stop at the first place where a slip cannot be told from news."""
    for doubt in doubts:
        row = doubt.last if doubt.is_break else doubt.first
        column = int(np.isnan(yields[row]).argmin()) if doubt.column is None else doubt.column
        remedy = (
            "Put all rows in the same units, with empty cells for missing yields"
            if doubt.is_break
            else f"Correct or empty the {'row' if doubt.column is None else 'cell'}"
        )
        raise OutlierError(
            f"{place(row, column)}: {doubt.problem}. {remedy}, or leave it out with `start` or "
            f"`end`. {OVERRIDE}"
        )
